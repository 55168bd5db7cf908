"""Where each lesson is on the ladder, and when its mistake came back."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import NamedTuple

from compound_kb.ladder.observation import error_key
from compound_kb.records import common, lineage
from compound_kb.records.catalog import Catalog
from compound_kb.records.lineage import RUNGS, rung_of
from compound_kb.records.record import Record
from compound_kb.repo.repository import Repo
from compound_kb.search.terms import identifying_shapes
from compound_kb.search.usage import HANDED_IN, RECURRED, SAID_AGAIN, Usage
from compound_kb.tables.kinds import is_in_force, names
from compound_kb.text import slugify

LESSON_KINDS = names(lambda row: row.rung not in ("", "guard"))


class Recurrence(NamedTuple):
    day: str
    conversation: str
    local: bool = False  # only this clone saw it


@dataclass
class Track:
    """One error class."""

    repo: Repo
    lessons: list[Record]  # the oldest first, and failures last
    promotions: list[Record]  # its rules, boot line and working guards, the lowest first
    recurrences: list[Recurrence]

    @property
    def lesson(self) -> Record:
        return self.lessons[0]

    @property
    def error_class(self) -> str:
        return slugify(self.lesson.error_class or self.lesson.title)

    @property
    def level(self) -> str:
        return max(map(rung_of, [self.lesson, *self.promotions]), key=RUNGS.index)

    @property
    def latest(self) -> Record | None:
        """The promotion that the lesson is now judged by."""
        return self.promotions[-1] if self.promotions else None

    @property
    def unanswered(self) -> list[Recurrence]:
        return self.after(self.latest) if self.latest else self.recurrences

    def after(self, promotion: Record) -> list[Recurrence]:
        """Dates cannot order one day, so a promotion says how many recurrences it was made after."""
        day = promotion.date or added_in(self.repo, promotion).partition(" ")[2] or "9999"
        earlier = sum(each.day < day for each in self.recurrences)
        by_that_day = sum(each.day <= day for each in self.recurrences)
        stated = promotion.fact("after_recurrences")
        return self.recurrences[max(earlier, min(int(stated), by_that_day)) if stated else by_that_day :]


def added_in(repo: Repo, record: Record) -> str:
    """The commit that brought a file or a line, and its day; empty if none has yet."""
    if not repo.git.commit("HEAD"):
        return ""
    line = repo.read(record.file).split("\n")[record.line - 1].strip() if record.is_line else ""
    return repo.git.log("-1", "--format=%H %cs", f"-S{line}" if line else "--diff-filter=A", "--", record.file).strip()


class Tracks:
    def __init__(self, repo: Repo, catalog: Catalog) -> None:
        self._repo, self._catalog = repo, catalog
        self._linked, self._seen_here = lineage.by_lesson(catalog), Usage(repo).all_of(RECURRED)
        self._handed_in = Usage(repo).all_of(HANDED_IN)
        self._said_again = Usage(repo).all_of(SAID_AGAIN)
        self._classes = defaultdict(list)
        # A guard that was learned from failures, or added by hand, is its own lesson.
        for record in catalog.of_kind(*LESSON_KINDS, "guard"):
            if record.live and not catalog.lesson_of(record):
                self._classes[_class_of(record)].append(record)

    def all(self) -> list[Track]:
        """Every solution and unlinked failure, and any other record that has recurred or been promoted."""
        found = map(self._gathered, self._classes.values())
        return [
            each for each in found if each.lesson.kind in ("solution", "failure") or each.promotions or each.recurrences
        ]

    def of(self, record: Record) -> Track:
        """Of the lesson itself, or of the one that a failure, a rule or a guard links to."""
        lesson = lineage.root_of(self._catalog, record)
        track = self._gathered(self._classes.get(_class_of(lesson), [lesson]) if lesson.live else [lesson])
        if lesson.kind != "failure":
            track.lessons = [lesson, *(other for other in track.lessons if other.path != lesson.path)]
        return track

    def _gathered(self, members: list[Record]) -> Track:
        first, *others = lessons = sorted(members, key=lambda each: (each.kind == "failure", each.date, each.path))
        own = [record for lesson in lessons for record in self._linked.get(lineage.key_of(lesson), ())]
        failures = [record for record in own if record.kind == "failure"]
        own += [record for failure in failures for record in self._linked.get(failure.path, ())]
        # The failure that a lesson was written about is not its recurrence.
        failures += [r for r in others if r.kind == "failure" and (first.kind == "failure" or r.date > first.date)]

        promotions = [r for r in own if r.kind != "failure" and is_in_force(self._repo, r)]
        promotions += [line for lesson in lessons for line in lineage.spec_lines(self._repo, lesson)]
        promotions += [first] if self._is_its_own_promotion(first) else []
        promotions.sort(key=lambda each: (RUNGS.index(rung_of(each)), each.date))

        sightings = [Recurrence(each.date, each.source if is_hash(each.source) else each.path) for each in failures]
        sightings += [_noted(entry, lesson) for lesson in lessons for entry in lesson.recurred]
        sightings += self._local([*lessons, *failures], [first.date, *(each.day for each in sightings)])
        once: dict[str, Recurrence] = {}
        for sighting in sightings:
            if sighting.conversation != first.source:
                once.setdefault(sighting.conversation, sighting)
        return Track(self._repo, lessons, promotions, sorted(once.values(), key=lambda each: each.day))

    def _is_its_own_promotion(self, record: Record) -> bool:
        return is_in_force(self._repo, record) if record.kind == "guard" else bool(record.fact("after_recurrences"))

    def _local(self, records: list[Record], stored_days: list[str]) -> list[Recurrence]:
        """The conversations that met their errors, or in which the user had to say them again.

        What `kb add` stores names no conversation, so one that ran it is taken for an entry of that day.
        """
        found = []
        for record in records if self._seen_here else ():
            shapes = identifying_shapes(record.symptoms)
            # An earlier release counted a wrapper's line too.
            for key in [record.path, *map(error_key, shapes)] if shapes else ():
                met = self._seen_here.get(key, {}).items()
                found += [Recurrence(day, conversation, True) for conversation, day in met if day >= record.date]
        for record in records:
            said = self._said_again.get(record.path, {}).items()
            found += [Recurrence(day, conversation, True) for conversation, day in said]
        handed_in = {name: day for record in records for name, day in self._handed_in.get(record.path, {}).items()}
        entries, stored = Counter(stored_days), set()
        for conversation, day in handed_in.items():
            if entries[day]:
                entries[day] -= 1
                stored.add(conversation)
        return [each for each in found if each.conversation not in stored]


def _class_of(record: Record) -> str:
    """A lesson that names no class is one of its own."""
    return slugify(record.error_class) if record.error_class else lineage.key_of(record)


def is_hash(source: str) -> bool:
    return bool(re.fullmatch("[0-9a-f]{8}", source))


def _noted(entry: str, lesson: Record) -> Recurrence:
    """A date and a conversation. One that was typed by hand may be a date alone, or have a remark."""
    when, _, conversation = entry.rpartition(" ")
    day = common.date_in(when, entry) or lesson.date
    return Recurrence(day, conversation if is_hash(conversation) else entry)
