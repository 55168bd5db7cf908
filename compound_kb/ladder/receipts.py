"""Did the mistake stop? Only exposure without recurrence says so, and only of a mistake that had come back."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from typing import Any, NamedTuple

from compound_kb.ladder import promotion
from compound_kb.ladder.track import Track, Tracks, added_in, is_hash
from compound_kb.records import globs, lineage
from compound_kb.records.catalog import Catalog
from compound_kb.records.record import Record
from compound_kb.repo import changes
from compound_kb.repo.repository import Repo
from compound_kb.search.usage import CAUGHT, EXPOSED, HANDED_IN, Usage

MAX_COMMITS = 20_000
_ORDER = ("recurring", "holding", "no evidence yet")


class Overrides(NamedTuple):
    """What got past one guard."""

    catches: set[str]  # the refusals that came to nothing
    commits: set[str]


class History:
    """Which commits touched which files. A commit is known by its age: 0 is the newest."""

    def __init__(self, repo: Repo) -> None:
        self._repo = repo
        self._ages: dict[str, int] = {}
        self._days: list[str] = []
        self._added: dict[str, int | None] = {}
        self._touches: dict[str, set[int]] = defaultdict(set)
        self._under: dict[str, list[str]] = defaultdict(list)
        self.touching = cache(self._touching)
        if repo.git.commit("HEAD"):
            self._read()

    def stored(self, record: Record) -> tuple[int, str]:
        """How many commits came after the one that stored it, and that one's day."""
        if record.is_line:
            age = self._ages.get(added_in(self._repo, record).partition(" ")[0])
        else:
            age = self._added.get(record.path, len(self._days) - 1 if len(self._days) == MAX_COMMITS else None)
        return (0, "") if age is None else (age, self._days[age])

    def ages_of(self, commits: Iterable[str]) -> set[int]:
        return {self._ages[commit] for commit in commits if commit in self._ages}

    def _touching(self, glob: str) -> set[int]:
        files = self._under.get(globs.fixed_start(glob), ())
        pattern = globs.pattern(glob) if files else ""
        return {age for file in files if pattern and globs.matches(pattern, file) for age in self._touches[file]}

    def _read(self) -> None:
        steps = changes.by_commit(self._repo.git, "--date-order", "--find-renames", f"--max-count={MAX_COMMITS}")
        renamed: dict[str, str] = {}
        for age, step in enumerate(steps):
            self._ages[step.commit] = age
            self._days.append(step.day)
            for status, path, before in step.changes:
                if status == "R":
                    renamed[before] = renamed.get(path, path)
                elif status == "A":
                    self._added.setdefault(renamed.get(path, path), age)
                elif status == "D":  # if it is there now, it is back and not yet committed
                    self._added.setdefault(path, None)
                self._touches[path].add(age)
        # Work on the store itself gives the mistake no chance to happen.
        for path in (path for path in self._touches if not self._repo.layout.kind_at(path)):
            parts = path.split("/")
            for length in range(len(parts) + 1):
                self._under["/".join(parts[:length])].append(path)


def receipts(repo: Repo, catalog: Catalog, overrides: dict[str, Overrides]) -> list[dict[str, Any]]:
    """Those that recur come first."""
    everything = Tracks(repo, catalog).all()
    if not everything:
        return []
    history, usage = History(repo), Usage(repo)
    exposed, caught = usage.all_of(EXPOSED), usage.all_of(CAUGHT)
    for path, conversations in usage.all_of(HANDED_IN).items():  # its mistake was made there
        exposed[path] = {key: day for key, day in exposed.get(path, {}).items() if key not in conversations}
    found = [_receipt(track, history, exposed, caught, overrides) for track in everything]
    return sorted(found, key=_place)


def _place(receipt: dict[str, Any]) -> tuple[int, bool, int, int, str]:
    rank = _ORDER.index(receipt["verdict"])
    return rank, not receipt["stopped"], -receipt["recurrences"], -receipt["exposures"], receipt["path"]


def _receipt(
    track: Track,
    history: History,
    exposed: dict[str, dict[str, str]],
    caught: dict[str, dict[str, str]],
    overrides: dict[str, Overrides],
) -> dict[str, Any]:
    lesson, recurrences, latest = track.lesson, track.recurrences, track.latest
    age, committed_on = history.stored(lesson)
    since = lesson.date or committed_on
    commits = {each for glob in promotion.scope(track) for each in history.touching(glob) if each < age}
    conversations = {
        conversation: day
        for record in track.lessons
        for conversation, day in exposed.get(record.path, {}).items()
        if day >= since
    }
    catches, overridden_on, got_past = [], set(), set()
    for record in track.promotions:
        past = overrides.get(record.path, Overrides(set(), set()))
        got_past |= history.ages_of(past.commits)
        for key, day in caught.get(record.path, {}).items():
            if key in past.catches:
                overridden_on.add(day)
            else:
                catches.append((key, day))
    # A guard catches only work on its paths, so each catch was a chance for the mistake.
    exposed_here = {*conversations, *(key for key, _ in catches)}
    # A recurrence is one too, though `exposures` was released without it.
    uncounted = [each for each in recurrences if each.conversation not in exposed_here]
    changes_refused = sum(is_hash(key) for key, _ in catches)  # an agent's own id for a conversation is longer
    if latest:
        newer, promoted_on = history.stored(latest)
        known = {each.conversation for each in recurrences}
        # Dates cannot order one day, so a conversation of the promotion's own day may have come before it.
        days = {day for conversation, day in conversations.items() if conversation not in known} - overridden_on
        tried = (
            any(each < newer for each in commits - got_past)
            or any(day > (latest.date or promoted_on or "9999") for day in days)
            or any(day >= latest.date for _, day in catches)
        )
    else:
        tried = bool(commits or conversations)
    verdict = _verdict(track, tried)
    return {
        "path": lesson.path,
        "title": lesson.title,
        "error_class": track.error_class,
        "level": track.level,
        "since": since or None,
        "exposures": len(commits) + len(exposed_here),
        "all_exposures": len(commits) + len(exposed_here) + len(uncounted),
        "recurrences": len(recurrences),
        "caught": len(catches),
        "caught_in": {"conversations": len(catches) - changes_refused, "changes": changes_refused},
        "verdict": verdict,
        # A mistake that never came back may have been cured before its lesson was written.
        "stopped": verdict == "holding" and bool(recurrences or catches),
        "recurred_on": [each.day for each in recurrences],
        "promotions": [_promotion(track, record, history) for record in track.promotions],
        "local": {
            "exposures": len(exposed_here),
            "all_exposures": len(exposed_here) + sum(each.local for each in uncounted),
            "recurrences": sum(each.local for each in recurrences),
            "caught": len(catches),
        },
    }


def _verdict(track: Track, was_exposed: bool) -> str:
    if track.unanswered:
        return "recurring"
    return "holding" if was_exposed else "no evidence yet"


def _promotion(track: Track, record: Record, history: History) -> dict[str, Any]:
    after = len(track.after(record))
    return {
        "level": lineage.rung_of(record),
        "date": record.date or history.stored(record)[1] or None,
        "path": record.file,
        "recurrences_before": len(track.recurrences) - after,
        "recurrences_after": after,
    }
