"""Lessons that the code has left behind: their fix was undone, or the code that they name is gone."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from itertools import compress
from typing import NamedTuple

from compound_kb.records.document import Document
from compound_kb.repo import changes
from compound_kb.repo.repository import Repo
from compound_kb.staleness import phrases
from compound_kb.staleness.claims import Claims, claims_of, is_telling
from compound_kb.staleness.notes import GONE, UNDONE
from compound_kb.staleness.phrases import Finder, Phrase, phrase
from compound_kb.staleness.timeline import Commit, Timeline
from compound_kb.text import printable, shorten

_LARGEST_FIX = 150  # lines; a larger commit is more than the fix
_REWORDED = 0.6  # the share of words that a line has in common with the one that took its place
_MINOR = 0.2  # a smaller share of its names is a detail; one that its fix explains counts twice
_FEW_STARTS = 3
_LISTED = 3
_SET = re.compile(rb"""\s*(?:\w+ )?["']?([\w.]*(?:\w[_-]|[a-z][A-Z])[\w.-]*)["']?\s*[:=]""")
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
    successors: frozenset[Phrase]  # the like lines that took its place


class Fix(NamedTuple):
    added: dict[Phrase, str]
    replaced: set[Phrase]


def lapses(repo: Repo, head: str, paths: Iterable[str], read: Callable[[str], Document]) -> dict[str, Lapse]:
    """By the path of each lesson that has one. Only commits count, since other changes are work in progress."""
    timeline = Timeline(repo, head)
    lessons = _lessons(repo, timeline, paths, read)
    made = _fixes(repo, {commit for lesson in lessons.values() for commit in lesson.commits})
    fixes = {
        path: {k: v for each in lesson.commits for k, v in made[each].added.items() if k not in lesson.claims.wrong}
        for path, lesson in lessons.items()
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
        # A line that was adjusted lives on, unless it went back to what the fix replaced.
        replaced = claims.wrong.union(*(made[each].replaced for each in lesson.commits))
        undone = {key: loss for key, loss in gone.items() if not loss.successors or loss.successors & replaced}
        standing = alive | (gone.keys() - undone.keys())
        if lapse := (
            _reverted(timeline, lesson, fixes[path], alive)
            or _removed(repo, timeline, "shows", claims.quotes, undone, standing)
            or _removed(repo, timeline, "added", _heart(claims, fixes[path], alive), undone, standing)
            or _unnamed(repo, timeline, lesson, gone, alive)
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


def _fixes(repo: Repo, commits: set[str]) -> dict[str, Fix]:
    fixes = {commit: Fix({}, set()) for commit in commits}
    size: Counter[str] = Counter()
    # A first commit adds everything, and fixes nothing.
    children = [
        each for each, parent in zip(fixes, repo.git.ids([f"{each}^" for each in fixes]), strict=True) if parent
    ]
    for patch in phrases.patches(repo, *phrases.MAIN_LINE, "--no-walk", *children) if children else ():
        if phrases.TEST_FILE.search(patch.heading):
            continue  # a test may outlive its fix
        size[patch.commit] += len(patch.added)
        if size[patch.commit] > _LARGEST_FIX:
            fixes[patch.commit] = Fix({}, set())
            continue
        before = phrase(b"\n".join(patch.removed))
        lines = {phrase(line): line.decode("utf-8", "replace").strip() for line in patch.added}
        fix = fixes[patch.commit]
        fix.added.update({key: line for key, line in lines.items() if _is_own(key) and key not in before})
        fix.replaced.update(set(map(phrase, patch.removed)) - lines.keys())
    return fixes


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
    successors: dict[tuple[Phrase, int], frozenset[Phrase]] = defaultdict(frozenset)
    span = f"{timeline.commits[min(starts)].id}..{timeline.commits[-1].id}"
    for patch in phrases.patches(repo, *phrases.MAIN_LINE, span):
        place = timeline.places[patch.commit]
        removed = finder.counts(b"\n".join(patch.removed))
        added = {phrase(line): line for line in patch.added} if any(len(key.split()) > 1 for key in removed) else {}
        for key, count in removed.items():
            lost[key][place] += count
            successors[key, place] |= _successors(key, added)
        for key, count in finder.counts(b"\n".join(patch.added)).items():
            lost[key][place] -= count
    return {
        key: [Loss(place, count, successors[key, place]) for place, count in counts.items() if count]
        for key, counts in lost.items()
    }


def _successors(line: Phrase, added: dict[Phrase, bytes]) -> frozenset[Phrase]:
    """The line with another argument, variable or value. One whose switch was flipped is its opposite."""
    words = set(line.split())
    numbers = {word for word in words if word.isdigit()}
    switches = {word for word in words if word.lower() in (b"true", b"false")}

    def is_like(other: Phrase) -> bool:
        others, setting = set(other.split()), _SET.match(added[other][:200])
        sets_the_same = bool(setting and line.startswith(phrase(setting[1])))
        kept = len(words & (others | numbers)) if words & others - numbers else 0
        return switches <= others and (sets_the_same or kept >= _REWORDED * len(words))

    return frozenset(filter(is_like, added))


def _heart(claims: Claims, added: dict[Phrase, str], alive: set[Phrase]) -> dict[Phrase, str]:
    """The added lines that the lesson shows. Else all of them, unless most of what it shows is other, living code."""
    shown = {key: line for key, line in claims.quotes.items() if any(key in each for each in added)}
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
    repo: Repo, timeline: Timeline, verb: str, lines: dict[Phrase, str], gone: dict[Phrase, Loss], alive: set[Phrase]
) -> Lapse | None:
    """Recall withholds such a fix, so no line of it may stand, and most of it must have been in the code."""
    went = [key for key in lines if key in gone]
    if len(went) * 2 <= len(lines) or not alive.isdisjoint(lines):
        return None
    place = Counter(gone[key].place for key in went).most_common(1)[0][0]
    sample = max((key for key in went if gone[key].place == place), key=lambda key: min(len(lines[key]), 40))
    code = shorten(printable(lines[sample]), 70)
    what = f"The code that its fix {verb}, {'such as ' if len(went) > 1 else ''}`{code}`,"
    return Lapse(UNDONE, f"{what} was removed in {_removers(repo, timeline, [sample], gone)[sample]}.", lines[sample])


def _unnamed(
    repo: Repo, timeline: Timeline, lesson: Lesson, gone: dict[Phrase, Loss], alive: set[Phrase]
) -> Lapse | None:
    claims = lesson.claims

    def matter(went: list[Phrase]) -> bool:
        weight = len(went) + len(claims.central.intersection(went))
        return bool(went) and weight >= _MINOR * (len(went) + len(claims.names.keys() & alive))

    went = [key for key in claims.names if key in gone]
    if not matter(went) or not matter(went := _at_home(repo, timeline, lesson, went)):
        return None
    removers = _removers(repo, timeline, went, gone)
    names = [claims.names[key] for key in went if removers[key] == removers[went[0]]]
    others = [claims.names[key] for key in went if removers[key] != removers[went[0]]]
    evidence = f"It names {_listed(names)}, gone since {removers[went[0]]}."
    return Lapse(GONE, evidence + (f" Other commits removed {_listed(others)}." if others else ""), names[0])


def _at_home(repo: Repo, timeline: Timeline, lesson: Lesson, names: list[Phrase]) -> list[Phrase]:
    """Those that lived in a file which the lesson cites or changed, if it has any. Others may be namesakes."""
    start = timeline.commits[lesson.since].id
    steps = (
        changes.by_commit(repo.git, "--no-walk", "--no-renames", *phrases.MAIN_LINE, *lesson.commits, "--")
        if lesson.commits
        else []
    )
    changed = {change.path for step in steps for change in step.changes}
    homes = changed | _cited(list(repo.git.listing([], start)), lesson.claims.places)
    if not any(map(phrases.is_code, homes)):
        return names
    return [key for key in names if homes.intersection(phrases.holders(repo, start, lesson.claims.names[key]))]


def _cited(files: list[str], places: set[str]) -> set[str]:
    """By a path from the root or a package, or by a folder. A file may have moved, or been split into a folder."""
    counts = Counter(map(posixpath.basename, files))
    endings = places | {name for name in map(posixpath.basename, places) if counts[name] == 1}
    folders = places | {posixpath.splitext(place)[0] for place in places if "/" in place}

    def is_cited(parts: list[str]) -> bool:
        cuts = range(len(parts))
        return any("/".join(parts[cut:]) in endings or (cut and "/".join(parts[:cut]) in folders) for cut in cuts)

    return {file for file in files if is_cited(file.split("/"))}


def _removers(repo: Repo, timeline: Timeline, keys: list[Phrase], gone: dict[Phrase, Loss]) -> dict[Phrase, Commit]:
    """Where a merge took a phrase away, the commit of the merged branch that did it."""
    found = {key: timeline.commits[gone[key].place] for key in keys}
    commits = list(set(found.values()))
    for merge in compress(commits, repo.git.ids([f"{commit.id}^2" for commit in commits])):
        finder = Finder(key for key in keys if found[key] == merge)
        lost: dict[Phrase, Counter[str]] = defaultdict(Counter)
        for patch in phrases.patches(repo, "--no-merges", "--topo-order", f"{merge.id}^..{merge.id}"):
            for sign, lines in ((1, patch.removed), (-1, patch.added)):
                for key, count in finder.counts(b"\n".join(lines)).items():
                    lost[key][patch.commit] += sign * count
        found |= {key: timeline.named(next(iter(+counts), merge.id)) for key, counts in lost.items()}
    return found


def _listed(names: list[str]) -> str:
    more = f" and {len(names) - _LISTED} more" if len(names) > _LISTED else ""
    return ", ".join(f"`{name}`" for name in names[:_LISTED]) + more
