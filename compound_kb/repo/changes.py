"""Which files a commit in the making, or a branch, changes."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from compound_kb.errors import KbError
from compound_kb.repo.git import Git
from compound_kb.repo.repository import Repo

_USUAL_BASES = ("origin/HEAD", "origin/main", "origin/master", "main", "master")
_BRINGING_IN = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REBASE_HEAD")


class Change(NamedTuple):
    status: str  # A, M, D, R or T
    path: str
    before: str  # its earlier path, if it was renamed


def _parsed(fields: list[str]) -> list[Change]:
    changes, remaining = [], iter(fields)
    for status in remaining:
        before = next(remaining)
        changes.append(Change(status[0], next(remaining) if status[0] == "R" else before, before))
    return changes


def staged(git: Git) -> list[Change]:
    return _parsed(git.names("diff", "--cached", "--name-status", "--find-renames", "--no-relative"))


def since(git: Git, commit: str, folders: Sequence[str] = ()) -> list[Change]:
    """From a commit to the working tree, untracked files included."""
    untracked = git.names(
        "ls-files", "--others", "--exclude-standard", *([] if commit else ["--cached"]), "--", *folders
    )
    tracked = _parsed(git.names("diff", "--name-status", "--find-renames", commit, "--", *folders)) if commit else []
    return [*tracked, *(Change("A", path, path) for path in untracked)]


def parents(repo: Repo) -> list[str]:
    """HEAD, and whatever a merge, a cherry-pick or a rebase is bringing in."""
    names = [name for name in _BRINGING_IN if os.path.exists(os.path.join(repo.git_dir, name))]
    return list(filter(None, map(repo.git.commit, ["HEAD", *names])))


def default_branch(git: Git) -> str:
    """The branch that work is merged into; empty if none is known."""
    return next((name for name in _USUAL_BASES if git.commit(name)), "")


def branch_start(git: Git) -> str:
    """The commit at which this branch left the default one; failing that, HEAD."""
    head = git.commit("HEAD")
    base = default_branch(git) if head else ""
    return (base and git.value("merge-base", base, "HEAD")) or head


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
