"""Did the mistake stop? Only exposure without recurrence says so."""

from collections import defaultdict
from functools import cache
from typing import Any

from compound_kb.ladder import promotion
from compound_kb.ladder.track import Track, Tracks, added_in
from compound_kb.records import globs, lineage
from compound_kb.records.catalog import Catalog
from compound_kb.records.record import Record
from compound_kb.repo import changes
from compound_kb.repo.repository import Repo
from compound_kb.search.usage import CAUGHT, EXPOSED, OVERRIDDEN, Usage

MAX_COMMITS = 20_000
_ORDER = ("recurring", "holding", "no evidence yet")


class History:
    """Which commits touched which files. A commit is known by its age: 0 is the newest."""

    def __init__(self, repo: Repo) -> None:
        self._repo = repo
        self._ages: dict[str, int] = {}
        self._days: list[str] = []
        self._added: dict[str, int] = {}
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
                self._touches[path].add(age)
        # Work on the store itself gives the mistake no chance to happen.
        for path in (path for path in self._touches if not self._repo.layout.kind_at(path)):
            parts = path.split("/")
            for length in range(len(parts) + 1):
                self._under["/".join(parts[:length])].append(path)


def receipts(repo: Repo, catalog: Catalog) -> list[dict[str, Any]]:
    """Those that recur come first."""
    everything = Tracks(repo, catalog).all()
    if not everything:
        return []
    history, usage = History(repo), Usage(repo)
    exposed, caught = usage.all_of(EXPOSED), usage.all_of(CAUGHT)
    for guard, conversations in usage.all_of(OVERRIDDEN).items():  # the agent went past it, so nothing was stopped
        caught[guard] = {key: day for key, day in caught.get(guard, {}).items() if key not in conversations}
    found = [_receipt(track, history, exposed, caught) for track in everything]
    return sorted(found, key=lambda r: (_ORDER.index(r["verdict"]), -r["recurrences"], -r["exposures"], r["path"]))


def _receipt(
    track: Track, history: History, exposed: dict[str, dict[str, str]], caught: dict[str, dict[str, str]]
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
    catches = [key for record in track.promotions for key in caught.get(record.path, ())]
    # A guard catches only work on its paths, so each catch was a chance for the mistake.
    exposed_here = len({*conversations, *catches})
    if latest:
        newer = history.stored(latest)[0]
        known = {each.conversation for each in recurrences}
        tried = any(each < newer for each in commits) or any(
            day >= latest.date and conversation not in known for conversation, day in conversations.items()
        )
    else:
        tried = bool(commits or conversations)
    return {
        "path": lesson.path,
        "title": lesson.title,
        "error_class": track.error_class,
        "level": track.level,
        "since": since or None,
        "exposures": len(commits) + exposed_here,
        "recurrences": len(recurrences),
        "caught": len(catches),
        "verdict": _verdict(track, tried or bool(catches)),
        "recurred_on": [each.day for each in recurrences],
        "promotions": [_promotion(track, record, history) for record in track.promotions],
        "local": {
            "exposures": exposed_here,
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
