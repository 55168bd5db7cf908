"""Two instructions that disagree, each with its place."""

from typing import NamedTuple

from compound_kb import clock
from compound_kb.errors import KbError
from compound_kb.records import header, markup
from compound_kb.records.candidate import Candidate, Submission
from compound_kb.records.catalog import Catalog
from compound_kb.records.open_items import SIDE_KEYS
from compound_kb.records.record import Record
from compound_kb.tables.kinds import INSTRUCTIONS
from compound_kb.text import plain_words, shorten
from compound_kb.writing.gate import statements
from compound_kb.writing.workspace import Workspace
from compound_kb.writing.writers import notes
from compound_kb.writing.writers.assignment import Assignment

UNSTORED = "a conversation"


class Side(NamedTuple):
    words: str
    place: str  # a file, or UNSTORED

    @classmethod
    def of(cls, record: Record) -> "Side":
        return cls(record.title, record.file)


def sides_of(conflict: Record) -> tuple[Side, Side]:
    facts = [conflict.fact(key) for key in SIDE_KEYS]
    return Side(*facts[:2]), Side(*facts[2:])


def open_between(catalog: Catalog, *sides: Side) -> Record | None:
    wanted = {plain_words(side.words) for side in sides}
    still_open = (record for record in catalog.of_kind("conflict") if record.status == "open")
    return next((each for each in still_open if {plain_words(side.words) for side in sides_of(each)} == wanted), None)


def create(workspace: Workspace, assignment: Assignment) -> str:
    """Two stored sides, or one and the candidate's own words. With none, the gate finds what those contradict."""
    candidate = assignment.candidate
    stored = [workspace.catalog.find(ref) for ref in candidate.sides]
    if not stored:
        verdict = statements.judge(workspace.corpus(*INSTRUCTIONS), Candidate("convention", candidate.statement))
        stored = [each.record for each in verdict.neighbours[:1] if verdict.answer == "opposite"]
    if len({record.path for record in stored}) not in (1, 2):
        raise KbError("A conflict has two sides. Name the stored instruction, or both, with --side REF.")
    if other := next((record for record in stored if record.kind not in INSTRUCTIONS), None):
        raise KbError(f"{other.path} is a {other.kind}, not an instruction. To replace it, use --supersedes.")
    first, second = [*map(Side.of, stored), Side(candidate.statement, UNSTORED)][:2]
    if known := open_between(workspace.catalog, first, second):
        raise KbError(f"{known.path} records it, and is still open. End it with `kb resolve`.")
    return record(workspace, first, second, candidate.title if len(stored) == 2 else "")


def between_stored(workspace: Workspace, submission: Submission, old: Record, new_file: str) -> str:
    """Returns what to tell the user."""
    candidate = submission.candidate
    new = Side(markup.prose(candidate.statement) if candidate.kind == "convention" else candidate.title, new_file)
    if (
        old.is_private
        or workspace.repo.layout.why_off("conflict")
        or open_between(workspace.catalog, Side.of(old), new)
    ):
        return ""
    path = record(workspace, Side.of(old), new)
    return f"It contradicts “{shorten(old.title, 60)}”. If both can stand: kb resolve {path} --keep both"


def record(workspace: Workspace, first: Side, second: Side, title: str = "") -> str:
    meta = {"status": "open", "date": header.day(clock.today()), **dict(zip(SIDE_KEYS, (*first, *second), strict=True))}
    text = "\n".join(
        f"{number}. {markup.inline(f'“{side.words}”, in {side.place}')}"
        for number, side in enumerate((first, second), 1)
    )
    return notes.write(
        workspace, "conflict", title or f"“{shorten(first.words, 60)}” or “{shorten(second.words, 60)}”", meta, text
    )
