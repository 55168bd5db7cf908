"""Lessons from a repository's own history: the fixes and reverts whose messages explain a cause."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from compound_kb.errors import KbError
from compound_kb.harvest import quality
from compound_kb.harvest.offline.commits import lesson_in
from compound_kb.harvest.offline.solutions import MAX_PATHS, area_of
from compound_kb.records import intake
from compound_kb.records.candidate import Sighting, Submission
from compound_kb.repo import changes
from compound_kb.repo.repository import Repo
from compound_kb.staleness.phrases import TEST_FILE

MAX_COMMITS = 5000
SWEEPING_FILES = 30  # a commit that changes more is about none of them

_EXAMPLES = "Give a range such as HEAD, main..HEAD or v1.0..v2.0."
_UNDOES = re.compile(r"(?i)\breverts\s+commit\s+([0-9a-f]{7})")
_PROSE_FILE = re.compile(r"(?i)\.(?:md|mdx|rst|adoc)$")


class Commit(NamedTuple):
    id: str
    parent: str  # empty if it has none here
    day: str
    subject: str
    body: str


def mine(repo: Repo, revision_range: str) -> list[Submission]:
    """One submission for each commit that has a lesson, oldest first."""
    found = []
    # A commit that was picked onto another branch is in the history twice.
    distinct = {(each.subject, each.body): each for each in _not_reverted(_commits(repo, revision_range))}
    for commit in distinct.values():
        if not (lesson := lesson_in(commit.subject, commit.body)):
            continue
        changed = _changed(repo, commit)
        paths = [path for path in changed if not _PROSE_FILE.search(path)]
        mended = [path for path in paths if not TEST_FILE.search(path)] or paths  # a test may outlive its fix
        if (changed and not paths) or _is_undone(repo, commit, mended[:SWEEPING_FILES]):
            continue
        lesson.paths = paths[:MAX_PATHS] if len(paths) <= SWEEPING_FILES else []
        lesson.area = lesson.area or area_of(lesson.paths)
        source = f"commit {commit.id[:8]}"
        candidate, _ = intake.parse(lesson.filled(), source, repo.root)
        found.append(
            Submission(candidate, [Sighting(commit.day, commit.id[:8])], source, objection=quality.objection(candidate))
        )
    return found[::-1]


def _commits(repo: Repo, revision_range: str) -> list[Commit]:
    """Newest first, from one `git log`: GitPython's objects read thousands of messages over ten times slower."""
    if not revision_range.strip() or revision_range.startswith("-"):
        raise KbError(f"`{revision_range}` is not a range of commits. {_EXAMPLES}")
    shape = ("-z", "--format=%H%x00%P%x00%cs%x00%s%x00%b", "--encoding=UTF-8", "--no-merges", "--date-order")
    try:
        output = repo.git.log(*shape, f"--max-count={MAX_COMMITS + 1}", "--end-of-options", revision_range, "--")
    except KbError as error:
        if not repo.git.commit("HEAD"):
            raise KbError("This branch has no commits yet, so --from-git has no history to read.") from None
        raise KbError(f"Cannot read the commits in `{revision_range}`. {_EXAMPLES}\n{error}") from None
    if not output and ".." not in revision_range and not repo.git.commit(revision_range):
        raise KbError(f"`{revision_range}` names no commit. {_EXAMPLES}")
    fields, width = output.split("\0")[:-1], len(Commit._fields)
    commits = [Commit(*fields[start : start + width]) for start in range(0, len(fields), width)]
    if len(commits) > MAX_COMMITS:
        raise KbError(
            f"`{revision_range}` has more than {MAX_COMMITS:,} commits, the most that one run reads. "
            f"Take it in parts, such as {commits[MAX_COMMITS // 5].id[:12]}..{commits[0].id[:12]}."
        )
    return commits


def _not_reverted(newest_first: list[Commit]) -> Iterator[Commit]:
    """A fix that was reverted is no fix, and a revert that was reverted undid nothing."""
    undone: set[str] = set()
    for commit in newest_first:
        if commit.id[:7] not in undone:
            undone.update(_UNDOES.findall(commit.body))
            yield commit


def _is_undone(repo: Repo, commit: Commit, paths: list[str]) -> bool:
    """Whether later commits on this branch, whatever they are called, left nothing of the change."""
    if not paths or not commit.parent or repo.git.value("merge-base", commit.id, "HEAD") != commit.id:
        return False
    change = _worded_lines(repo, commit.parent, commit.id, paths)
    return bool(change) and change.isdisjoint(_worded_lines(repo, commit.parent, "HEAD", paths))


def _worded_lines(repo: Repo, old: str, new: str, paths: list[str]) -> set[bytes]:
    """A changed line without a word, such as a closing brace, could be any commit's."""
    from compound_kb.repo import history  # loads GitPython, which any other harvest does without

    return {b"".join(line.split()) for line in history.changed_lines(repo, old, new, paths) if re.search(rb"\w", line)}


def _changed(repo: Repo, commit: Commit) -> list[str]:
    steps = changes.by_commit(repo.git, "-1", "--no-renames", commit.id, "--")
    return [change.path for step in steps for change in step.changes]
