"""Lessons that the code has left behind: their fix was undone, or the code that they name is gone."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple

from compound_kb.records.document import Document
from compound_kb.repo.repository import Repo
from compound_kb.staleness import phrases
from compound_kb.staleness.claims import Claims, claims_of, is_telling
from compound_kb.staleness.notes import GONE, UNDONE
from compound_kb.staleness.phrases import Finder, Phrase, phrase
from compound_kb.staleness.timeline import Commit, Timeline
from compound_kb.text import printable, shorten

_MOST = 0.8  # the share of a fix's lines that are gone
_LARGEST_FIX = 150  # lines; a larger commit is more than the fix
_REWORDED = 0.6  # the share of words that a line has in common with the one that took its place
_MINOR = 0.2  # a smaller share of its names is a detail; one that its fix explains counts twice
_FEW_STARTS = 3
_LISTED = 3
_IMPORT = re.compile(rb" (?:import|from|use|using|include|require) ")


class Lapse(NamedTuple):
    code: str
    evidence: str  # a sentence that says what is gone, and since which commit
    shown: str  # the lesson's own words for it, if it has any


class Lesson(NamedTuple):
    claims: Claims
    since: int  # a place in the timeline
    commits: list[str]  # of its fix


class Loss(NamedTuple):
    place: int
    lost: int  # how many more were removed than added
    reworded: bool


def lapses(repo: Repo, head: str, paths: Iterable[str], read: Callable[[str], Document]) -> dict[str, Lapse]:
    """By the path of each lesson that has one. Only commits count, since other changes are work in progress."""
    timeline = Timeline(repo, head)
    lessons = _lessons(repo, timeline, paths, read)
    added = _added_lines(repo, {commit for lesson in lessons.values() for commit in lesson.commits})
    fixes = {
        path: {k: v for each in lesson.commits for k, v in added[each].items()} for path, lesson in lessons.items()
    }
    sought = {key for path, (claims, *_) in lessons.items() for key in (*claims.names, *claims.quotes, *fixes[path])}
    alive = phrases.present(repo, head, sought)
    losses = _losses(repo, timeline, sought - alive, {lesson.since for lesson in lessons.values()})
    found = {}
    for path, lesson in lessons.items():
        claims = lesson.claims
        gone = {}
        for key in losses.keys() & {*claims.names, *claims.quotes, *fixes[path]}:
            later = [loss for loss in losses[key] if loss.place > lesson.since]
            # It was there at the start if more went than came. Whoever edited the lesson as it went knew of it.
            if sum(loss.lost for loss in later) > 0 and timeline.commits[later[0].place].id not in timeline.edits[path]:
                gone[key] = later[0]
        if lapse := (
            _reverted(timeline, lesson, fixes[path], alive)
            or _removed(timeline, "shows", claims.quotes, gone, alive)
            or _removed(timeline, "added", _heart(claims, fixes[path], alive), gone, alive)
            or _unnamed(timeline, claims, gone, alive)
        ):
            found[path] = lapse
    return found


def _lessons(
    repo: Repo, timeline: Timeline, paths: Iterable[str], read: Callable[[str], Document]
) -> dict[str, Lesson]:
    """Those that some commit has followed."""
    stated = {path: claims_of(read(path)) for path in paths}
    named = sorted({name for claims in stated.values() for name in claims.commits})
    ids = dict(zip(named, repo.git.ids([f"{name}^{{commit}}" for name in named]), strict=True))
    found = {}
    for path, claims in stated.items():
        since = timeline.written(path, claims.day, ids.get(claims.source, ""), claims.confirmed)
        credited = [ids[name] for name in claims.commits if ids[name]]
        if since < len(timeline.commits) - 1:
            found[path] = Lesson(claims, since, credited or list(filter(None, [timeline.came_with(path)])))
    return found


def _added_lines(repo: Repo, commits: set[str]) -> dict[str, dict[Phrase, str]]:
    added: dict[str, dict[Phrase, str]] = {commit: {} for commit in commits}
    size: Counter[str] = Counter()
    # A first commit adds everything, and fixes nothing.
    children = [
        each for each, parent in zip(added, repo.git.ids([f"{each}^" for each in added]), strict=True) if parent
    ]
    for patch in phrases.patches(repo, "--no-walk", *children) if children else ():
        if phrases.TEST_FILE.search(patch.heading):
            continue  # a test may outlive its fix
        size[patch.commit] += len(patch.added)
        if size[patch.commit] > _LARGEST_FIX:
            added[patch.commit] = {}
            continue
        before = phrase(b"\n".join(patch.removed))
        lines = {phrase(line): line.decode("utf-8", "replace").strip() for line in patch.added}
        added[patch.commit] |= {key: line for key, line in lines.items() if _is_own(key) and key not in before}
    return added


def _is_own(line: Phrase) -> bool:
    """An import or a `return None` lives on in any case."""
    return len(line.split()) > 1 and not _IMPORT.match(line) and (is_telling(line) or bool(re.search(rb"[\d_]", line)))


def _losses(repo: Repo, timeline: Timeline, missing: set[Phrase], starts: set[int]) -> dict[Phrase, list[Loss]]:
    """Each commit that changed how often a missing phrase occurs, newest first."""
    if len(starts) <= _FEW_STARTS:  # most never were in the repository, and a tree is read faster than a history
        missing = {key for start in starts for key in phrases.present(repo, timeline.commits[start].id, missing)}
    if not missing:
        return {}
    finder = Finder(missing)
    lost: dict[Phrase, Counter[int]] = defaultdict(Counter)
    reworded = set()
    for patch in phrases.patches(repo, f"{timeline.commits[min(starts)].id}..{timeline.commits[-1].id}"):
        place = timeline.places[patch.commit]
        removed = finder.counts(b"\n".join(patch.removed))
        successors = [set(phrase(line).split()) for line in patch.added] if any(map(is_telling, removed)) else []
        for key, count in removed.items():
            lost[key][place] += count
            if is_telling(key) and _is_reworded(set(key.split()), successors):
                reworded.add((key, place))
        for key, count in finder.counts(b"\n".join(patch.added)).items():
            lost[key][place] -= count
    return {
        key: [Loss(place, count, (key, place) in reworded) for place, count in counts.items() if count]
        for key, counts in lost.items()
    }


def _is_reworded(words: set[bytes], successors: list[set[bytes]]) -> bool:
    """A line that gained an argument, or had a variable renamed, lives on. One with another value does not."""
    values = {word for word in words if word.isdigit() or word.lower() in (b"true", b"false")}
    return any(values <= other and len(words & other) >= _REWORDED * len(words) for other in successors)


def _heart(claims: Claims, added: dict[Phrase, str], alive: set[Phrase]) -> dict[Phrase, str]:
    """The added lines that the lesson shows. Else all of them, unless most of what it shows is other, living code."""
    shown = {key: line for key, line in claims.quotes.items() if key in added}
    elsewhere = [key for key in claims.quotes if key in alive and not any(key in line for line in added)]
    return shown or ({} if len(elsewhere) > len(added) else added)


def _reverted(timeline: Timeline, lesson: Lesson, lines: dict[Phrase, str], alive: set[Phrase]) -> Lapse | None:
    if len(lines.keys() & alive) * 2 > len(lines):
        return None  # it was made again
    for commit in lesson.commits:
        revert = timeline.reverts.get(commit[:7])
        if revert and _is_later(timeline, revert, lesson):
            return Lapse(UNDONE, f"Its fix, {commit[:7]}, was reverted in {revert}.", "")
    return None


def _is_later(timeline: Timeline, commit: Commit, lesson: Lesson) -> bool:
    if commit.id in timeline.places:
        return timeline.places[commit.id] > lesson.since
    return commit.day >= timeline.commits[lesson.since].day and commit.day > lesson.claims.confirmed


def _removed(
    timeline: Timeline, verb: str, lines: dict[Phrase, str], gone: dict[Phrase, Loss], alive: set[Phrase]
) -> Lapse | None:
    went = [key for key in lines if key in gone and not gone[key].reworded]
    if not went or len(went) < _MOST * sum(key in gone or key in alive for key in lines):
        return None
    place = Counter(gone[key].place for key in went).most_common(1)[0][0]
    sample = max((lines[key] for key in went if gone[key].place == place), key=lambda line: min(len(line), 40))
    code = shorten(printable(sample), 70)
    what = f"The code that its fix {verb}, {'such as ' if len(went) > 1 else ''}`{code}`,"
    return Lapse(UNDONE, f"{what} was removed in {timeline.commits[place]}.", sample)


def _unnamed(timeline: Timeline, claims: Claims, gone: dict[Phrase, Loss], alive: set[Phrase]) -> Lapse | None:
    went = [key for key in claims.names if key in gone]
    weight = len(went) + len(claims.central.intersection(went))
    if not went or weight < _MINOR * (len(went) + len(claims.names.keys() & alive)):
        return None
    place = gone[went[0]].place
    names = [claims.names[key] for key in went if gone[key].place == place]
    others = [claims.names[key] for key in went if gone[key].place != place]
    evidence = f"It names {_listed(names)}, gone since {timeline.commits[place]}."
    return Lapse(GONE, evidence + (f" {_listed(others)} went too." if others else ""), names[0])


def _listed(names: list[str]) -> str:
    more = f" and {len(names) - _LISTED} more" if len(names) > _LISTED else ""
    return ", ".join(f"`{name}`" for name in names[:_LISTED]) + more
