"""Finding the stores that a repository has already, and the settings file that names them."""

import json
import re

from compound_kb.repo import evidence, logs, settings
from compound_kb.repo.log_files import SUFFIXES
from compound_kb.repo.repository import Repo
from compound_kb.tables.kinds import KINDS

_OWN_SOLUTIONS = "docs/kb/solutions"
_HEAD = f"# Settings for kb. Each has a default.\nformat = {settings.FORMAT}\n"


def settings_text(repo: Repo) -> str:
    """Naming a store turns it on, so one that cantrips has turned off is left out."""
    folders = {kind: store.folder for kind, store in repo.layout.stores.items() if not store.off_by_cantrips}
    if "decision" in folders and not _files(repo, folders["decision"]) and not repo.read(logs.ADR_DIR).strip():
        folders["decision"] = _decision_log(repo) or folders["decision"]
    if "solution" in folders and _holds_no_lessons(repo, folders["solution"]):
        folders["solution"] = _OWN_SOLUTIONS
    tables = (
        f"\n[{KINDS[kind].setting}]\npath = {json.dumps(folder, ensure_ascii=False)}\n"
        for kind, folder in folders.items()
    )
    return _HEAD + "".join(tables)


def is_as_written(text: str) -> bool:
    return bool(re.fullmatch(re.escape(_HEAD) + r'(\n\[\w+\]\npath = ".*"\n)*', text.replace("\r\n", "\n")))


def adoptions(repo: Repo) -> list[str]:
    """What the first `kb init` made of the folders that were there, and how to overrule it."""
    layout, said = repo.layout, []
    for kind, store in layout.stores.items():
        change = f"`path` under [{KINDS[kind].setting}] in {settings.FILE}"
        if store.folder == _OWN_SOLUTIONS:
            said.append(
                f"Left {KINDS[kind].folder} alone, since its files do not read as lessons. If they are, set {change}."
            )
        elif not store.off and _files(repo, store.folder):
            said.append(f"Adopted {store.folder} for {kind}s. To use another folder, change {change}.")
    if others := layout.logs[1:]:
        said.append(f"Also reading {', '.join(others)}. A new decision goes to the nearest log.")
    return said


def _files(repo: Repo, folder: str) -> list[str]:
    if repo.path(folder).is_file():
        return [folder]
    found = (path for path in repo.path(folder).rglob("*") if path.name.lower().endswith(SUFFIXES))
    return sorted(path.relative_to(repo.root).as_posix() for path in found)


def _holds_no_lessons(repo: Repo, folder: str) -> bool:
    """The usual name is also that of a product's sales pages, and of the answers to exercises."""
    files = evidence.read(repo.root, evidence.sample(_files(repo, folder)))
    return bool(files) and not repo.layout.named_by_plugin and not evidence.are_lessons(files)


def _decision_log(repo: Repo) -> str:
    """The largest log that is about the whole repository. A package's log takes only that package's decisions."""
    found = logs.among(repo, logs.listed(repo, "--others", "--exclude-standard"), {})
    general = [log for log in found if not logs.package_of(log)]
    if len(found) == 1 and "/" not in logs.package_of(found[0]):
        general = found  # such as handbook/decisions
    return max(general, key=lambda log: (logs.is_named_so(log), len(_files(repo, log))), default="")
