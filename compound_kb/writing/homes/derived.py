"""What was derived from a lesson: its rules, its boot line and its guards."""

from collections import defaultdict
from functools import partial

from compound_kb.records import header, memory
from compound_kb.records.catalog import Catalog
from compound_kb.records.document import Document
from compound_kb.records.record import Record
from compound_kb.repo.repository import Repo
from compound_kb.text import plain_words
from compound_kb.writing.homes import lines
from compound_kb.writing.workspace import Workspace

RUNGS = ("lesson", "rule", "boot", "guard")
_RUNG_BY_KIND = {"rule": "rule", "convention": "rule", "instruction": "rule", "regression": "boot", "guard": "guard"}


def rung_of(record: Record) -> str:
    return _RUNG_BY_KIND.get(record.kind, "lesson")


def key_of(record: Record) -> str:
    """One name for a line, whichever memory file it was found in."""
    return plain_words(record.title) if record.is_line else record.path


def by_lesson(catalog: Catalog) -> dict[str, list[Record]]:
    """The live records that link to each lesson, failures included."""
    found = defaultdict(list)
    for record in Catalog(record for record in catalog if record.lesson and record.live).of_kind(
        "failure", *_RUNG_BY_KIND
    ):
        if lesson := catalog.lesson_of(record):
            found[key_of(lesson)].append(record)
    return found


def spec_lines(repo: Repo, lesson: Record) -> list[Record]:
    """A spec lies outside the stores, so the lesson names it."""
    parsed = (
        each for spec in lesson.facts.get("spec", ()) for each in memory.read(spec, "", Document(repo.read(spec)))
    )
    return [record for record, _ in parsed if record.lesson == lesson.path]


def retire(workspace: Workspace, lesson: Record, above: str = "lesson") -> None:
    """Remove what stands on a higher rung than this."""
    linked = by_lesson(workspace.catalog)
    own = linked.get(key_of(lesson), [])
    through_failures = [each for record in own if record.kind == "failure" for each in linked.get(record.path, ())]
    for record in [*own, *through_failures]:
        if RUNGS.index(rung_of(record)) > RUNGS.index(above):
            lines.remove(workspace, record)
    if above == "lesson" and lesson.facts.get("spec"):
        for line in spec_lines(workspace.repo, lesson):
            workspace.draft.edit(line.file, partial(memory.replace_line, title=line.title, line=None))
        workspace.draft.edit(lesson.path, partial(header.set_value, key="spec", value=[]))
