"""Commits and their patches, read by GitPython. Its import is slow, so the daily commands do not load this module.

Lists of changed files come from `changes.py` instead: GitPython starts a process for each commit's diff, and its
reader of such lists fails on a name that starts with a colon, has a line break or is not UTF-8.
"""

import codecs
import io
import re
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
    day: str
    subject: str
    body: str


def commits(repo: Repo, revisions: str, most: int, paths: Sequence[str] = (), by_date: bool = False) -> list[Commit]:
    """Newest first, without merges."""
    with _opened(repo) as opened:
        options: dict[str, Any] = {"no_merges": True, "max_count": most, "date_order": by_date}
        found = list(opened.iter_commits(revisions, list(paths), abbrev_commit=True, abbrev=_ID_LENGTH, **options))
        names = [commit.hexsha for commit in found]
        opened.odb.contents = dict(zip(names, repo.git.blobs(names), strict=True))
        # `Commit.parents` knows nothing of grafts or of where a shallow clone ends, so git is asked.
        ids, parents = repo.git.ids(names), repo.git.ids([f"{name}^" for name in names])
        return [
            Commit(id, parent, commit.committed_datetime.date().isoformat(), *_subject_and_body(str(commit.message)))
            for commit, id, parent in zip(found, ids, parents, strict=True)
        ]


def changed_lines(repo: Repo, old: str, new: str, paths: Sequence[str]) -> list[bytes]:
    """The lines that were added or removed, each with its sign. A change of white space alone is none."""
    with _opened(repo) as opened:
        start = _Commit(opened, bytes.fromhex(old[:_ID_LENGTH]))
        diffs = start.diff(new, list(paths), create_patch=True, unified=0, ignore_all_space=True, no_renames=True)
    patches = (diff.diff for diff in diffs if isinstance(diff.diff, bytes))
    return [line for patch in patches for line in patch.split(b"\n") if line.startswith((b"+", b"-"))]


class _Objects(git.GitCmdObjectDB):
    """Commits that were fetched in one batch, which is faster than asking git for each."""

    contents: dict[str, bytes | None]

    def stream(self, binsha: bytes) -> Any:
        headers, gap, message = (self.contents[binsha.hex()] or b"").partition(b"\n\n")
        headers = re.sub(rb"(?m)^((?:tree|parent) \w{%d})\w+$" % _ID_LENGTH, rb"\1", headers)
        content = re.sub(rb"\nencoding (.*)", _if_known, headers) + gap + message
        return binsha, b"commit", len(content), io.BytesIO(content)


class _Commit(git.Commit):
    def _process_diff_args(self, args: list[Any]) -> list[Any]:
        """Leave the blobs' ids abbreviated."""
        return [argument for argument in args if argument != "--full-index"]


class _Repository(git.Repo):
    odb: _Objects

    @property
    def submodules(self) -> Any:
        """None are entered. GitPython would list them anew for each file of a diff."""
        return []


@contextmanager
def _opened(repo: Repo) -> Iterator[_Repository]:
    # Not closed: that would run the garbage collector twice, and no process outlives a call here.
    opened = _Repository(repo.root, odbt=_Objects, expand_vars=False)
    opened.git.update_environment(GIT_LITERAL_PATHSPECS="1", GIT_OPTIONAL_LOCKS="0")
    try:
        yield opened
    except git.GitCommandError as error:
        raise KbError(f"git failed: {error.stderr.strip().removeprefix('stderr: ')[1:-1].strip()}") from None


def _if_known(encoding: re.Match[bytes]) -> bytes:
    """Like git, take a message in an unknown encoding as it is."""
    try:
        codecs.lookup(encoding[1].decode(errors="replace"))
    except LookupError:
        return b""
    return encoding[0]


def _subject_and_body(message: str) -> tuple[str, str]:
    """To git the subject is the first paragraph, where `Commit.summary` is only the first line."""
    subject, *body = re.split(r"\n(?:[ \t\r]*\n)+", message.lstrip("\r\n"), maxsplit=1)
    return " ".join(line.rstrip() for line in subject.rstrip().split("\n")), "".join(body)
