"""Which files a commit, one in the making, or a branch changes."""

import os
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from compound_kb.errors import KbError
from compound_kb.repo import settings
from compound_kb.repo.git import Git
from compound_kb.repo.repository import Repo

_USUAL_BASES = ("origin/HEAD", "origin/main", "origin/master", "main", "master")
_COMMIT_MARK = "\x01"


class Change(NamedTuple):
    status: str  # A, M, D, R or T
    path: str
    before: str  # its earlier path, if it was renamed


class Step(NamedTuple):
    commit: str
    day: str
    changes: list[Change]


def parsed(fields: Iterable[str]) -> list[Change]:
    remaining = iter(fields)
    return [_change(status, remaining) for status in remaining]


def _change(status: str, names: Iterator[str]) -> Change:
    before = next(names)
    return Change(status[0], next(names) if status[0] == "R" else before, before)


def by_commit(git: Git, *selection: str) -> list[Step]:
    """What each commit changed, from one `git log` however long the history is."""
    listing = git.log("-z", "--name-status", "--root", f"--format={_COMMIT_MARK}%H %cs", *selection)
    steps: list[Step] = []
    fields = filter(None, listing.split("\0"))
    for field in fields:
        opening = field.lstrip("\n")
        if opening.startswith(_COMMIT_MARK):
            commit, _, day = opening[1:].partition(" ")
            steps.append(Step(commit, day, []))
        elif opening:
            steps[-1].changes.append(_change(opening, fields))
    return steps


def staged(git: Git, *commit: str) -> list[Change]:
    """From HEAD, or from this commit, to the index."""
    return parsed(git.names("diff", "--cached", "--name-status", "--find-renames", "--no-relative", *commit, "--"))


def since(git: Git, commit: str, folders: Sequence[str] = ()) -> list[Change]:
    """From a commit to the working tree, untracked files included."""
    untracked = git.names(
        "ls-files", "--others", "--exclude-standard", *([] if commit else ["--cached"]), "--", *folders
    )
    tracked = parsed(git.names("diff", "--name-status", "--find-renames", commit, "--", *folders)) if commit else []
    return [*tracked, *(Change("A", path, path) for path in untracked)]


def parents(repo: Repo) -> list[str]:
    """HEAD, and whatever a merge, a cherry-pick or a rebase is bringing in."""
    names = ["HEAD", "MERGE_HEAD", "CHERRY_PICK_HEAD"]  # asked of git, since in a reftable they need not be files
    if {"rebase-merge", "rebase-apply"}.intersection(os.listdir(repo.git_dir)):
        names.append("REBASE_HEAD")  # git leaves it behind when a rebase ends
    return list(filter(None, repo.git.ids(names)))


def lately_met(repo: Repo, marker: str) -> list[Change]:
    """The lessons of this branch, of its latest merge, and of the time since a memory file gained kb's marker."""
    git = repo.git
    if not git.commit("HEAD"):
        return []
    merge = git.value("rev-list", "-1", "--first-parent", "--merges", "HEAD", "--")
    spans = [(branch_start(git), "HEAD"), *([(f"{merge}^", merge)] if merge else [])]
    # A rebase or a squash leaves no merge to go by.
    if marked := git.log("--format=%H", f"-S{marker}", "HEAD", "--", *repo.layout.memory_files).split():
        spans.append((git.commit(f"{marked[-1]}^") or marked[-1], "HEAD"))
    folder = repo.layout.stores["solution"].folder
    compared = (git.names("diff", "--name-status", "--find-renames", *span, "--", folder) for span in spans)
    return [change for fields in compared for change in parsed(fields)]


def default_branch(git: Git) -> str:
    """The branch that work is merged into; empty if none is known."""
    return next((name for name in _USUAL_BASES if git.commit(name)), "")


def branch_start(git: Git) -> str:
    """The commit at which this branch left the default one; failing that, HEAD."""
    head = git.commit("HEAD")
    base = default_branch(git) if head else ""
    return (base and git.value("merge-base", base, "HEAD")) or head


def adoption(repo: Repo) -> str:
    """The last commit from before the repository set up kb; empty if none is known."""
    head = repo.git.commit("HEAD")
    if not head or not repo.has(settings.FILE):
        return ""
    added = repo.git.log("--diff-filter=A", "--format=%H", "--", settings.FILE).split()
    # In a shallow clone the oldest commit seems to add everything, and has no parent.
    return repo.git.commit(f"{added[-1]}^") if added else head


def merge_base(git: Git, revision: str) -> str:
    commit = git.commit(revision)
    base = git.value("merge-base", commit, "HEAD") if commit and git.commit("HEAD") else ""
    if base:
        return base
    if git.value("rev-parse", "--is-shallow-repository") == "true":
        raise KbError(
            f"This clone is shallow, so where the branch left `{revision}` is unknown. "
            "Run `git fetch --unshallow`, or in GitHub Actions check out with `fetch-depth: 0`."
        )
    raise KbError(
        f"`{revision}` {'shares no history with HEAD' if commit else 'is not a commit here'}. "
        "Name the branch that this one started from."
    )
