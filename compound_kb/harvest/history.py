"""Lessons from a repository's own history: the fixes and reverts whose messages explain a cause."""

import re
from collections.abc import Iterator

from compound_kb.errors import KbError
from compound_kb.harvest import quality
from compound_kb.harvest.offline.commits import lesson_in
from compound_kb.harvest.offline.solutions import MAX_PATHS, area_of
from compound_kb.records import intake
from compound_kb.records.candidate import Sighting, Submission
from compound_kb.repo.repository import Repo

MAX_COMMITS = 5000
SWEEPING_FILES = 30  # a commit that changes more is about none of them

_EXAMPLES = "Give a range such as HEAD, main..HEAD or v1.0..v2.0."
_UNDOES = re.compile(r"(?i)\breverts\s+commit\s+([0-9a-f]{7})")
_PROSE_FILE = re.compile(r"(?i)\.(?:md|mdx|rst|adoc)$")


def mine(repo: Repo, revision_range: str) -> list[Submission]:
    """One submission for each commit that holds a lesson, oldest first."""
    found = []
    for commit, date, subject, body in _standing(_commits(repo, revision_range)):
        if not (lesson := lesson_in(subject, body)):
            continue
        changed = _changed(repo, commit)
        paths = [path for path in changed if not _PROSE_FILE.search(path)]
        if (changed and not paths) or _is_undone(repo, commit, paths[:SWEEPING_FILES]):
            continue
        lesson.paths = paths[:MAX_PATHS] if len(paths) <= SWEEPING_FILES else []
        lesson.area = lesson.area or area_of(lesson.paths)
        source = f"commit {commit[:8]}"
        candidate, _ = intake.parse(lesson.filled(), source, repo.root)
        found.append(
            Submission(candidate, [Sighting(date, commit[:8])], source, objection=quality.objection(candidate))
        )
    return found[::-1]


def _commits(repo: Repo, revision_range: str) -> list[list[str]]:
    """The id, date, subject and body of each commit, newest first."""
    if not revision_range.strip() or revision_range.startswith("-"):
        raise KbError(f"`{revision_range}` is not a range of commits. {_EXAMPLES}")
    shape = ("-z", "--format=%H%x00%cs%x00%s%x00%b", "--encoding=UTF-8", "--no-merges", "--date-order")
    try:
        output = repo.git.log(*shape, f"--max-count={MAX_COMMITS + 1}", "--end-of-options", revision_range, "--")
    except KbError as error:
        if not repo.git.commit("HEAD"):
            raise KbError("This branch has no commits yet, so --from-git has no history to read.") from None
        raise KbError(f"Cannot read the commits in `{revision_range}`. {_EXAMPLES}\n{error}") from None
    if not output and ".." not in revision_range and not repo.git.commit(revision_range):
        raise KbError(f"`{revision_range}` names no commit. {_EXAMPLES}")
    fields = output.split("\0")[:-1]
    commits = [fields[start : start + 4] for start in range(0, len(fields), 4)]
    if len(commits) > MAX_COMMITS:
        raise KbError(
            f"`{revision_range}` holds more than {MAX_COMMITS:,} commits, the most that one run reads. "
            f"Take it in parts, such as {commits[MAX_COMMITS // 5][0][:12]}..{commits[0][0][:12]}."
        )
    return commits


def _standing(newest_first: list[list[str]]) -> Iterator[list[str]]:
    """A fix that was reverted is no fix, and a revert that was reverted undid nothing."""
    undone: set[str] = set()
    for commit in newest_first:
        if commit[0][:7] not in undone:
            undone.update(_UNDOES.findall(commit[3]))
            yield commit


def _is_undone(repo: Repo, commit: str, paths: list[str]) -> bool:
    """Whether later commits on this branch, whatever they are called, left nothing of the change."""
    if not paths or not repo.git.commit(f"{commit}^") or repo.git.value("merge-base", commit, "HEAD") != commit:
        return False
    change = _changed_lines(repo, f"{commit}^", commit, paths)
    return bool(change) and change.isdisjoint(_changed_lines(repo, f"{commit}^", "HEAD", paths))


def _changed_lines(repo: Repo, old: str, new: str, paths: list[str]) -> set[bytes]:
    """Each line with its sign. One without a word, such as a closing brace, could be any commit's."""
    patch = repo.git.output("diff-tree", "-r", "-U0", "--ignore-all-space", old, new, "--", *paths)
    return {b"".join(line.split()) for line in patch.split(b"\n") if re.match(rb"(?!\+\+\+ |--- )[+-].*\w", line)}


def _changed(repo: Repo, commit: str) -> list[str]:
    names = repo.git.log("-1", "-z", "--format=", "--name-only", "--root", "--no-renames", commit, "--")
    return [name for name in names.split("\0") if name]
