"""Where each lesson stands on the ladder, and when its mistake came back."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from compound_kb.records import common
from compound_kb.records.catalog import Catalog
from compound_kb.records.guards.standing import protects
from compound_kb.records.record import Record
from compound_kb.repo.repository import Repo
from compound_kb.search.usage import RECURRED, Usage
from compound_kb.text import slugify
from compound_kb.writing.homes import derived
from compound_kb.writing.homes.derived import RUNGS
from compound_kb.writing.homes.failures import INSTRUCTIONS

LESSON_KINDS = ("solution", "failure", "decision", "checklist", *INSTRUCTIONS)


class Recurrence(NamedTuple):
    day: str
    conversation: str
    file: str  # where git has it; empty if only this clone saw it


@dataclass
class Standing:
    """One error class. `lessons` holds its records, the oldest first."""

    repo: Repo
    lessons: list[Record]
    promotions: list[Record] = field(default_factory=list)  # its rules, boot line and working guards, lowest first
    recurrences: list[Recurrence] = field(default_factory=list)

    @property
    def lesson(self) -> Record:
        return self.lessons[0]

    @property
    def error_class(self) -> str:
        return error_class(self.lesson)

    @property
    def level(self) -> str:
        return max(map(derived.rung_of, [self.lesson, *self.promotions]), key=RUNGS.index)

    @property
    def latest(self) -> Record | None:
        """The promotion that the lesson is now judged by."""
        return self.promotions[-1] if self.promotions else None

    @cached_property
    def unanswered(self) -> list[Recurrence]:
        return self.after(self.latest) if self.latest else self.recurrences

    def after(self, promotion: Record) -> list[Recurrence]:
        day = promotion.date or self._added(promotion)[1]
        tied = [each for each in self.recurrences if each.day == day and each.file]
        # Within one day, git tells what was known when the promotion was made.
        commit = self._added(promotion)[0] if tied else ""
        then = self.repo.git.blobs([f"{commit}:{each.file}" for each in tied]) if commit else []
        later = [
            each
            for each, text in zip(tied, then, strict=False)
            if text is None or (each.conversation != each.file and each.conversation.encode() not in text)
        ]
        return [each for each in self.recurrences if each.day >= day and (each not in tied or each in later)]

    def _added(self, promotion: Record) -> tuple[str, str]:
        commit, _, day = added_in(self.repo, promotion).partition(" ")
        return commit, day or "9999"


def error_class(record: Record) -> str:
    """A lesson that names no class is one of its own."""
    return slugify(record.error_class or record.title)


def added_in(repo: Repo, record: Record) -> str:
    """The commit that brought a file or a line, and its day; empty if none has yet."""
    if not repo.git.commit("HEAD"):
        return ""
    line = repo.read(record.file).split("\n")[record.line - 1].strip() if record.is_line else ""
    return repo.git.log("-1", "--format=%H %cs", f"-S{line}" if line else "--diff-filter=A", "--", record.file).strip()


def standings(repo: Repo, catalog: Catalog) -> list[Standing]:
    """Every solution and unlinked failure, and any other record that has recurred or been promoted."""
    linked, seen_here = derived.by_lesson(catalog), Usage(repo).all_of(RECURRED)
    classes = defaultdict(list)
    for record in catalog.of_kind(*LESSON_KINDS):
        if record.live and not catalog.lesson_of(record):
            classes[slugify(record.error_class) if record.error_class else record.path].append(record)
    found = []
    for lessons in classes.values():
        standing = Standing(repo, sorted(lessons, key=lambda each: (each.kind == "failure", each.date, each.path)))
        _fill(standing, linked, seen_here)
        if standing.lesson.kind in ("solution", "failure") or standing.promotions or standing.recurrences:
            found.append(standing)
    return found


def standing_of(repo: Repo, catalog: Catalog, record: Record) -> Standing:
    """Of the lesson itself, or of the one that a failure, a rule or a guard links to."""
    lesson = record
    for _ in range(2):  # a guard may link to a failure, and that to its lesson
        lesson = catalog.lesson_of(lesson) or lesson
    standing = Standing(repo, [lesson])
    _fill(standing, derived.by_lesson(catalog), Usage(repo).all_of(RECURRED))
    return standing


def _fill(standing: Standing, linked: dict[str, list[Record]], seen_here: dict[str, dict[str, str]]) -> None:
    repo, first = standing.repo, standing.lesson
    own = [record for lesson in standing.lessons for record in linked.get(derived.key_of(lesson), ())]
    failures = [record for record in [*standing.lessons[1:], *own] if record.kind == "failure"]
    own += [record for failure in failures if failure.lesson for record in linked.get(failure.path, ())]
    promotions = [r for r in own if r.kind != "failure" and (r.kind != "guard" or protects(repo, r))]
    promotions += [line for lesson in standing.lessons for line in derived.spec_lines(repo, lesson)]
    promotions += [first] if first.kind == "regression" else []
    standing.promotions = sorted(promotions, key=lambda each: (RUNGS.index(derived.rung_of(each)), each.date))

    sightings = [Recurrence(failure.date, failure.source or failure.path, failure.path) for failure in failures]
    for lesson in standing.lessons:
        sightings += [_noted(entry, lesson) for entry in lesson.recurred]
    for record in [*standing.lessons, *failures]:
        local = seen_here.get(record.path, {}).items()
        sightings += [Recurrence(day, conversation, "") for conversation, day in local if day >= record.date]
    once: dict[str, Recurrence] = {}
    for sighting in sightings:
        if sighting.conversation != first.source:
            once.setdefault(sighting.conversation, sighting)
    standing.recurrences = sorted(once.values())


def _noted(entry: str, lesson: Record) -> Recurrence:
    """A date and a conversation. One that was typed by hand may be a date alone."""
    when, _, conversation = entry.rpartition(" ")
    day = common.date_in(when)
    return Recurrence(day or common.date_in(entry) or lesson.date, conversation if day else entry, lesson.path)
