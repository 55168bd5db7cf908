"""A plan is a value: what each candidate becomes, and the file edits that do it."""

import difflib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from compound_kb.records.candidate import Submission
from compound_kb.records.record import Record
from compound_kb.repo.git import Entry

WRITING_ACTIONS = ("create", "fold", "supersede")


@dataclass(frozen=True)
class Edit:
    path: str  # from the root, or absolute for a personal file
    before: str | None  # None where the file does not exist
    after: str | None
    stage: bool
    entry: Entry | None = None  # the file in the index when the plan was made
    # Set where the index differs from the working copy, so that the user's unstaged edits stay unstaged.
    staged_apart: str | None = None
    executable: bool = False
    as_stored: bool = False  # `staged_apart` is in the index's own form, and must not pass git's filters again
    repository: str = ""  # the submodule or nested repository that the file belongs to

    @property
    def is_personal(self) -> bool:
        return Path(self.path).is_absolute()

    @property
    def text_to_stage(self) -> str | None:
        return self.after if self.staged_apart is None else self.staged_apart


class Change(NamedTuple):
    """One proposal's step in the text of one file."""

    path: str
    before: str | None
    after: str | None


class Match(NamedTuple):
    path: str
    title: str
    score: float
    origin: str | None = None


@dataclass
class Proposal:
    submission: Submission
    action: str
    rationale: str
    path: str | None = None
    matches: list[Match] = field(default_factory=list)
    changes: list[Change] = field(default_factory=list)  # its own first, then those that follow from it
    doubt: str = ""  # for `ask`: unsure or opposite; empty where a name fits several records
    to_judge: list[Record] = field(default_factory=list)  # the nearest, if a model may settle the case or check it
    # Of those, the ones that are not stored yet, by path, with the proposal whose words they are.
    authors: dict[str, "Proposal"] = field(default_factory=dict)
    builds_on: "Proposal | None" = None  # the earlier one of the batch whose record is its first match
    rival: Submission | None = None  # the candidate of the same batch that it contradicts
    amends: bool = False  # a new decision that changes part of its first match
    remark: str = ""  # what the user should hear even if all goes well
    written: bool = False

    @property
    def diff(self) -> str:
        return "".join(unified_diff(*change) for change in self.changes)

    @property
    def creates_file(self) -> bool:
        return self._at_home.before is None

    @property
    def added_lines(self) -> list[str]:
        """What it adds to the file that holds the lesson."""
        held = set((self._at_home.before or "").splitlines())
        return [line for line in (self._at_home.after or "").splitlines() if line not in held]

    @property
    def _at_home(self) -> Change:
        at_path = (change for change in self.changes if shown(change.path) == self.path)
        return next(at_path, self.changes[0] if self.changes else Change("", "", ""))

    @property
    def writes(self) -> bool:
        return self.action in WRITING_ACTIONS

    @property
    def waits(self) -> bool:
        return not self.written and self.action not in ("known", "discard")

    @property
    def personal(self) -> bool:
        return self.submission.candidate.kind == "personal"

    def as_json(self) -> dict[str, Any]:
        submission = self.submission
        return {
            "id": submission.id,
            "kind": submission.candidate.kind,
            "title": submission.candidate.title,
            "action": self.action,
            "path": self.path,
            "rationale": f"{self.rationale} {self.remark}".strip(),
            "matches": [match._asdict() for match in self.matches],
            "source": submission.source,
            "evidence": submission.candidate.evidence,
            "diff": self.diff,
            "written": self.written,
        }


@dataclass
class Plan:
    proposals: list[Proposal]
    edits: list[Edit]

    @property
    def diff(self) -> str:
        return "".join(unified_diff(edit.path, edit.before, edit.after) for edit in self.edits)


def shown(path: str) -> str:
    """A personal file's path without the user's name in it."""
    inside_home = Path(path).is_absolute() and Path(path).is_relative_to(Path.home())
    return f"~/{Path(path).relative_to(Path.home()).as_posix()}" if inside_home else path


def unified_diff(path: str, before: str | None, after: str | None) -> str:
    name = shown(path).lstrip("/")
    lines = difflib.unified_diff(
        (before or "").splitlines(),
        (after or "").splitlines(),
        "/dev/null" if before is None else f"a/{name}",
        "/dev/null" if after is None else f"b/{name}",
        n=2,
        lineterm="",
    )
    return "".join(f"{line}\n" for line in lines)
