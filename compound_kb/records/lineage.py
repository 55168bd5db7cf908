"""What hangs on a lesson: its failures, its rules, its boot line and its guards.

This is the low part of `ladder`, which the writers need when they retire a lesson.
"""

from collections import defaultdict

from compound_kb.records import memory
from compound_kb.records.catalog import Catalog
from compound_kb.records.document import Document
from compound_kb.records.record import Record
from compound_kb.repo.repository import Repo
from compound_kb.tables.kinds import KINDS, is_in_force, names
from compound_kb.text import plain_words

RUNGS = ("lesson", "rule", "boot", "guard")
_PROMOTIONS = names(lambda row: row.rung in RUNGS[1:])


def rung_of(record: Record) -> str:
    return KINDS[record.kind].rung or "lesson"


def key_of(record: Record) -> str:
    """One name for a line, whichever memory file it was found in."""
    return plain_words(record.title) if record.is_line else record.path


def by_lesson(catalog: Catalog) -> dict[str, list[Record]]:
    """The live records that link to each lesson."""
    found = defaultdict(list)
    for record in Catalog(each for each in catalog if each.lesson and each.live).of_kind("failure", *_PROMOTIONS):
        if lesson := catalog.lesson_of(record):
            found[key_of(lesson)].append(record)
    return found


def root_of(catalog: Catalog, record: Record) -> Record:
    """The lesson that a record is about today: itself, the one that it links to, or what replaced that."""
    lesson = record
    for _ in range(2):  # a guard may link to a failure, and that to its lesson
        lesson = catalog.lesson_of(lesson) or lesson
    return lesson if lesson is record else catalog.live_successor(lesson) or record


def spec_lines(repo: Repo, lesson: Record) -> list[Record]:
    """A spec lies outside the stores, so the lesson names it."""
    specs = (spec for spec in lesson.facts.get("promoted_to", ()) if spec.endswith(".md"))
    parsed = (each for spec in specs for each in memory.read(spec, "", Document(repo.read(spec))))
    return [record for record, _ in parsed if record.lesson == lesson.path]


def failure_statuses(repo: Repo, catalog: Catalog) -> dict[str, str]:
    """Only a proven guard, on the failure or on its lesson, makes it embedded."""
    linked = by_lesson(catalog)
    statuses = {}
    for failure in catalog.of_kind("failure"):
        owners = (failure, root_of(catalog, failure))
        guards = (each for owner in owners for each in linked.get(key_of(owner), ()) if each.kind == "guard")
        statuses[failure.path] = "embedded" if any(is_in_force(repo, guard) for guard in guards) else "pending"
    return statuses
