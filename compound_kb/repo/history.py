"""Commits and their patches, read by GitPython. Its import is slow, so the daily commands do not load this module.

Lists of changed files come from `changes.py` instead: GitPython starts a process for each commit's diff, and its
reader of such lists fails on a name that starts with a colon, has a line break or is not UTF-8.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import git

from compound_kb.errors import KbError
from compound_kb.repo.repository import Repo

# GitPython takes only ids of this length. In a SHA-256 repository git accepts them as abbreviations.
_ID_LENGTH = 40


class Commit(NamedTuple):
    id: str
    parent: str  # the first; empty if it has none here


def commits(repo: Repo, tip: str, most: int) -> list[Commit]:
    """Newest first, without merges."""
    with _opened(repo) as opened:
        found = opened.iter_commits(tip, no_merges=True, max_count=most, abbrev_commit=True, abbrev=_ID_LENGTH)
        names = [commit.hexsha for commit in found]
    # GitPython's `parents` knows nothing of grafts or of where a shallow clone ends, so git is asked.
    return list(map(Commit, repo.git.ids(names), repo.git.ids([f"{name}^" for name in names])))


def changed_lines(repo: Repo, old: str, new: str, paths: Sequence[str]) -> list[bytes]:
    """The lines that were added or removed, each with its sign. A change of white space alone is none."""
    with _opened(repo) as opened:
        start = _Commit(opened, bytes.fromhex(old[:_ID_LENGTH]))
        diffs = start.diff(new, list(paths), create_patch=True, unified=0, ignore_all_space=True, no_renames=True)
    patches = (diff.diff for diff in diffs if isinstance(diff.diff, bytes))
    return [line for patch in patches for line in patch.split(b"\n") if line.startswith((b"+", b"-"))]


class _Commit(git.Commit):
    def _process_diff_args(self, args: list[Any]) -> list[Any]:
        """Leave the blobs' ids abbreviated."""
        return [argument for argument in args if argument != "--full-index"]


class _Repository(git.Repo):
    @property
    def submodules(self) -> Any:
        """None are entered. GitPython would list them anew for each file of a diff."""
        return []


@contextmanager
def _opened(repo: Repo) -> Iterator[_Repository]:
    # Not closed: that would run the garbage collector twice, and no process outlives a call here.
    opened = _Repository(repo.root, expand_vars=False)
    opened.git.update_environment(GIT_LITERAL_PATHSPECS="1", GIT_OPTIONAL_LOCKS="0")
    try:
        yield opened
    except git.GitCommandError as error:
        raise KbError(f"git failed: {error.stderr.strip().removeprefix('stderr: ')[1:-1].strip()}") from None
