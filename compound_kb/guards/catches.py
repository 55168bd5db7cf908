"""A refusal is a catch only while the refused change stays out. Git shows whether it got in by another way."""

import re
from collections.abc import Iterator

from compound_kb.guards import cache, diffs
from compound_kb.guards.subjects import Change, File
from compound_kb.guards.types.guard import EXEMPTION, Guard, Hit
from compound_kb.guards.types.script import Script
from compound_kb.ladder.receipts import Overrides
from compound_kb.repo import changes
from compound_kb.repo.repository import Repo
from compound_kb.search.usage import BEFORE_MERGE, CAUGHT, EXAMINED, LANDED, OVERRIDDEN, REFUSED, Usage
from compound_kb.text import short_hash

_MOST_COMMITS = 200  # examined for one guard in one run
_EXEMPTION = re.compile(rf"[ \t]*(?:#|//|/\*|--|<!--|;|%|\{{/\*)*[ \t]*{EXEMPTION}\b.*")


def overrides(repo: Repo) -> dict[str, Overrides]:
    """For each guard that has refused something in this clone."""
    usage = Usage(repo)
    caught, refused = usage.all_of(CAUGHT), usage.all_of(REFUSED)
    found = {path: Overrides(set(keys), set()) for path, keys in usage.all_of(OVERRIDDEN).items()}
    for guard in cache.working(repo) if caught and repo.git.commit("HEAD") else ():
        if guard.path not in caught or guard.fault or not (guard.EXEMPTS or isinstance(guard, Script)):
            continue
        _examine_new_commits(repo, guard, usage)
        landed = [entry.split() for entry in usage.events(guard.path, LANDED)]
        committed = {mark for mark, _ in landed}
        written, excused = _uncommitted(repo, guard)
        # A change that the commit hook refused still lies in the working tree. One that the agent's did should not.
        catches = committed | excused
        if on_branch := committed.intersection(usage.events(guard.path, BEFORE_MERGE)):
            catches -= on_branch - _merged(repo, guard)
        for entry in refused.get(guard.path, ()):
            mark, _, catch = entry.partition(" ")
            if mark in committed or mark in written:
                catches.add(catch)
        found[guard.path] = Overrides(catches, {commit for _, commit in landed})
    return found


def note_refused_content(repo: Repo, guard: Script, paths: list[str], hit: Hit) -> None:
    Usage(repo).note(REFUSED, [guard.path], f"{_content_mark(repo, paths)} {hit.mark}")


def _content_mark(repo: Repo, paths: list[str], commit: str = "") -> str:
    """Of these files as they are staged, or in a commit. A script does not say which lines it objects to."""
    entries = repo.git.entries(paths, commit) if commit else repo.git.entries(paths)
    return short_hash(" ".join(sorted(entry.blob for entry in entries.values())))


def _first_commit(repo: Repo, guard: Guard) -> str:
    return "".join(repo.git.log("--format=%H", "--diff-filter=A", "--", guard.path).split()[-1:])


def _merged(repo: Repo, guard: Guard) -> set[str]:
    """The marks of what the default branch has gained since the guard."""
    trunk = changes.default_branch(repo.git) or "HEAD"
    change = diffs.of_commit(repo, trunk, guard.covers, parent=_first_commit(repo, guard))
    return set(_marks(guard, _unexcused(change)))


def _examine_new_commits(repo: Repo, guard: Guard, usage: Usage) -> None:
    if not (born := _first_commit(repo, guard)):
        return
    examined = usage.events(guard.path, EXAMINED)
    steps = changes.by_commit(repo.git, "--no-merges", "HEAD", "--not", f"{born}^@")
    covered = ((step.commit, [each.path for each in step.changes if guard.covers(each.path)]) for step in steps)
    fresh = [(commit, paths) for commit, paths in covered if paths and commit not in examined]
    for commit, paths in fresh[:_MOST_COMMITS]:
        if isinstance(guard, Script):
            mark = _content_mark(repo, paths, commit)
            marks = {mark} & {entry.split()[0] for entry in usage.events(guard.path, REFUSED)}
        else:
            marks = set(_marks(guard, _unexcused(diffs.of_commit(repo, commit, guard.covers))))
        for mark in marks:
            usage.note(LANDED, [guard.path], f"{mark} {commit}")
        usage.note(EXAMINED, [guard.path], commit)


def _uncommitted(repo: Repo, guard: Guard) -> tuple[set[str], set[str]]:
    """The marks of what breaks the guard in the working tree, and of the part of it that is exempted."""
    if isinstance(guard, Script):
        return set(), set()
    change = diffs.between(repo, ["HEAD"], diffs.WORKING, guard.covers)
    written = set(_marks(guard, _unexcused(change)))
    return written, written.difference(_marks(guard, change))


def _marks(guard: Guard, change: Change) -> Iterator[str]:
    return (hit.mark for hit in guard.on_change(change))


def _unexcused(change: Change) -> Change:
    def bare(file: File) -> File:
        text = _EXEMPTION.sub("", file.text) if EXEMPTION in file.text else file.text
        return File(file.path, text, [bare(earlier) for earlier in file.earlier])

    return Change([bare(file) for file in change.files], change.paths, change.merging)
