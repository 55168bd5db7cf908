"""What a review contains. All its text is plain: `comment` makes markdown of it."""

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from compound_kb.findings import Finding
from compound_kb.records.record import Record
from compound_kb.text import printable, shorten

Change = Literal["reversed", "retired", "removed", "new", "fold", "edited", "touched"]


@dataclass
class Entry:
    change: Change
    record: Record
    detail: str = ""
    other: Record | None = None  # what it replaces, or for a new record the nearest one
    likeness: float = 0  # to the nearest one

    def as_json(self) -> dict[str, Any]:
        record = self.record
        return {
            "change": self.change,
            "path": record.path,
            "kind": record.kind,
            "title": record.title,
            "basis": record.basis or None,
            "detail": self.detail,
            "other": self.other.path if self.other else None,
        }


class Load(NamedTuple):
    """The bytes that an agent reads at the start of every session."""

    agent: str
    before: int
    after: int


@dataclass
class Review:
    base: str
    files: set[str]  # all that the branch changes
    entries: list[Entry] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    loads: list[Load] = field(default_factory=list)


def clipped(text: str, limit: int) -> str:
    """Shortened, with no open code span to swallow what follows."""
    short = shorten(printable(text), limit)
    return "".join(short.rsplit("`", 1)) if short.count("`") % 2 else short


def quoted(text: str, limit: int = 70) -> str:
    return f"“{clipped(text, limit)}”"


def file_name(path: str) -> str:
    return f"`{printable(path).replace('`', 'ˋ')}`"
