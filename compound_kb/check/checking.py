"""`kb check`. Most commits touch no record, and for those nothing heavy is loaded."""

import os

from compound_kb.errors import KbError
from compound_kb.findings import Finding
from compound_kb.repo import changes, settings
from compound_kb.repo.layout import CONFIG_FILES
from compound_kb.repo.repository import Repo


def staged(repo: Repo, run_scripts: bool = False) -> list[Finding]:
    changed = changes.staged(repo.git)
    touched = {path for change in changed for path in (change.path, change.before)}
    try:
        # The commit is judged by the settings that it holds.
        if (text := repo.git.blobs([f":{settings.FILE}"])[0]) is not None:
            repo.settings = settings.Settings(text.decode("utf-8", "replace"))
        relevant = any(path in CONFIG_FILES or repo.layout.kind_at(path) for path in touched)
    except KbError as error:
        introduced = touched.intersection(CONFIG_FILES)
        return [
            Finding(
                "bad-settings",
                "error" if introduced else "warning",
                min(introduced, default=settings.FILE),
                1,
                str(error),
            )
        ]
    found = []
    if relevant or (changed and _may_have_guards(repo)):
        from compound_kb.guards import enforcement

        found = enforcement.staged(repo, changed, run_scripts)
    if not relevant:
        return found

    from compound_kb.check import store

    return store.staged(repo, changed, changes.parents(repo)) + found


def _may_have_guards(repo: Repo) -> bool:
    is_sparse = os.path.exists(os.path.join(repo.git_dir, "info", "sparse-checkout"))
    return is_sparse or repo.path(repo.layout.folder_of("guard")).is_dir()


def whole(repo: Repo, since: str | None = None, run_scripts: bool = False) -> list[Finding]:
    """Problems from before `since`, or else from before the repository adopted kb, are warnings."""
    from compound_kb.check import store
    from compound_kb.guards import enforcement

    baseline = changes.merge_base(repo.git, since) if since else changes.adoption(repo)
    folders = [folder for folder, _ in repo.layout.folders]
    found = store.whole(repo, changes.since(repo.git, baseline or repo.git.commit("HEAD"), folders), baseline)
    return found + (enforcement.since(repo, baseline, run_scripts) if since else enforcement.whole(repo, run_scripts))
