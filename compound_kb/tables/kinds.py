"""The kinds of record, one row each. The agent hook reads this table, so it imports nothing heavy."""

from __future__ import annotations

from compound_kb.tables import load

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any


# The settings table of the folder (docs/kb) that is shared by the kinds with no store of their own.
COMMON_FOLDER = "loops"


class Kind:
    """A row. The defaults give a plain note in docs/kb/NAMEs, which people add on purpose and search for."""

    def __init__(
        self,
        name: str,
        *,
        # Where it lives.
        setting: str = COMMON_FOLDER,  # its table in .kb.toml; empty if it lives in the agents' own files
        folder: str = "",  # the usual place, if it has a table to itself; such a store can also be shared
        # Its code, as `module:name`.
        reader: str = "records.readers:read_note",  # empty for a line of a memory file
        gate: str = "writing.gate.named:judge_by_title",
        writer: str = "writing.writers.notes:create",  # empty if it cannot be proposed
        fold: str = "",  # takes a repeat in; without it, a repeat is `known`
        faults: str = "",  # what `kb check` finds wrong with one
        status_today: str = "",  # where its status depends on the clock
        in_force: str = "",  # where being live is not enough
        mutes_recall: str = "",  # finds a record that tells recall to stay silent
        # As a candidate.
        fields: tuple[str, ...] = ("text", "area", "tags", "paths"),  # what a form offers, beyond the title
        more_flags: tuple[str, ...] = (),  # the other fields that `kb add KIND --help` shows
        rivals: tuple[str, ...] = (),  # the kinds that it may repeat or replace; its own, unless given
        harvested: bool = False,  # a model is asked for it
        is_statement: bool = False,  # its title and its text are one piece of advice
        # As a record.
        listed: bool = True,  # in list, search, status and the report
        pointed_to: bool = False,  # in the pointer block
        recalled: bool = False,  # offered to an agent unasked; needless for what it loads anyway
        rung: str = "",  # its place on the ladder
        keeps_file: bool = True,  # once retired it stays, with a status; otherwise it is removed
        marks_replaced: bool = True,  # one that is superseded in a store is given that status by the planner
        merges: bool = False,  # `kb merge` joins two
        cites_code: bool = False,  # `kb audit` looks whether the files that it names have moved
        # In words.
        noun: str = "",  # in a review; its name, unless given
        gist_label: str = "Says",  # what introduces its gist to an agent
        review_rank: int = 100,  # what binds agents most is named first
    ) -> None:
        self.name, self.setting, self.folder = name, setting, folder
        self.reader, self.gate, self.writer, self.fold, self.faults = reader, gate, writer, fold, faults
        self.status_today, self.in_force, self.mutes_recall = status_today, in_force, mutes_recall
        self.fields, self.flags = fields, fields + more_flags
        self.rivals, self.harvested, self.is_statement = rivals or (name,), harvested, is_statement
        self.listed, self.pointed_to, self.recalled, self.rung = listed, pointed_to, recalled, rung
        self.keeps_file, self.marks_replaced = keeps_file, marks_replaced and bool(setting)
        self.merges, self.cites_code = merges, cites_code
        self.noun, self.gist_label, self.review_rank = noun or name, gist_label, review_rank


# What an agent is told outright. Any of them may repeat or contradict another.
INSTRUCTIONS = ("convention", "rule", "instruction", "regression")

ROWS = (
    Kind(
        "solution",
        setting="solutions",
        folder="docs/solutions",
        reader="records.readers:read_lesson",
        gate="writing.gate.solutions:judge",
        writer="writing.writers.lessons:create_solution",
        fold="writing.writers.folding:fold_solution",
        fields=("problem", "symptoms", "failed_attempts", "root_cause", "fix", "verify", "area", "tags", "paths"),
        more_flags=("prevention", "error_class", "basis"),
        harvested=True,
        pointed_to=True,
        recalled=True,
        rung="lesson",
        merges=True,
        cites_code=True,
        noun="lesson",
        gist_label="Fix",
        review_rank=8,
    ),
    Kind(
        "decision",
        setting="decisions",
        folder="docs/adr",
        reader="records.decisions.forms.reading:read",
        gate="writing.gate.decisions:judge",
        writer="writing.writers.decisions:create",
        fields=("context", "decision", "consequences", "reverses"),
        harvested=True,
        pointed_to=True,
        recalled=True,
        rung="lesson",
        marks_replaced=False,  # its writer does, in the log's own dialect
        gist_label="Decided",
        review_rank=1,
    ),
    Kind(
        "checklist",
        setting="checklists",
        folder="docs/strategies",
        reader="records.readers:read_lesson",
        gate="writing.gate.named:judge_procedure",
        writer="writing.writers.lessons:create_checklist",
        fold="writing.writers.folding:fold_steps",
        fields=("steps", "area"),
        harvested=True,
        pointed_to=True,
        recalled=True,
        rung="lesson",
        merges=True,
        cites_code=True,
        gist_label="Steps",
        review_rank=10,
    ),
    Kind(
        "convention",
        setting="",
        reader="",
        gate="writing.gate.statements:judge",
        writer="writing.writers.lines:create_convention",
        fields=("text", "paths"),
        rivals=INSTRUCTIONS,
        harvested=True,
        is_statement=True,
        rung="rule",
        keeps_file=False,
        review_rank=6,
    ),
    Kind(
        "term",
        setting="",
        reader="",
        gate="writing.gate.named:judge_term",
        writer="writing.writers.lines:create_term",
        fields=("text",),
        harvested=True,
        keeps_file=False,
        review_rank=13,
    ),
    Kind(
        "rule",
        setting="",
        reader="records.readers:read_lesson",
        gate="writing.gate.statements:judge",
        writer="writing.writers.rules:create",
        fold="writing.writers.rules:widen",
        fields=("text", "paths"),
        rivals=INSTRUCTIONS,
        harvested=True,
        is_statement=True,
        pointed_to=True,
        rung="rule",
        keeps_file=False,
        cites_code=True,
        review_rank=7,
    ),
    Kind(
        "skill",
        setting="",
        reader="records.readers:read_skill",
        gate="writing.gate.named:judge_procedure",
        writer="writing.writers.skills:create",
        fold="writing.writers.folding:fold_steps",
        fields=("text", "steps", "applies_when"),
        harvested=True,
        pointed_to=True,
        keeps_file=False,
        cites_code=True,
        review_rank=9,
    ),
    Kind(
        "personal",
        setting="",
        reader="",
        gate="writing.gate.statements:judge",
        writer="writing.writers.skills:create_personal",
        fields=("text",),
        rivals=("personal", *INSTRUCTIONS),
        harvested=True,
        is_statement=True,
        listed=False,
        keeps_file=False,
    ),
    Kind(
        "regression", setting="", reader="", writer="", rung="boot", keeps_file=False, noun="boot line", review_rank=4
    ),
    # Any other line of a memory file.
    Kind("instruction", setting="", reader="", writer="", listed=False, rung="rule", keeps_file=False, review_rank=14),
    Kind(
        "failure",
        reader="records.open_items:read",
        gate="writing.gate.named:judge_failure",
        writer="writing.writers.failures:create",
        faults="records.open_items:faults",
        fields=("scene", "error_type", "problem", "tool_calls", "root_cause", "fix_rule", "lesson"),
        more_flags=("time",),
        harvested=True,
        rung="lesson",
        marks_replaced=False,
        review_rank=11,
    ),
    Kind(
        "guard",
        reader="guards.reader:read",
        gate="guards.writer:judge",
        writer="guards.writer:create",
        fold="guards.writer:add_examples",
        in_force="guards.protection:protects",
        fields=("type", "pattern", "paths", "bad", "good", "text", "fix", "lesson"),
        more_flags=("action", "branches", "unless", "requires", "tools", "script", "time_limit", "error", "scope"),
        rung="guard",
        keeps_file=False,
        cites_code=True,
        review_rank=2,
    ),
    Kind(
        "hold",
        reader="records.open_items:read",
        gate="open_items.writer:judge",
        writer="open_items.writer:create_hold",
        faults="records.open_items:faults",
        status_today="open_items.holds:status",
        mutes_recall="open_items.holds:creative",
        fields=("text", "expires", "release_when"),
        more_flags=("mode",),
        review_rank=3,
    ),
    Kind(
        "prediction",
        reader="records.open_items:read",
        gate="open_items.writer:judge",
        writer="open_items.writer:create_prediction",
        faults="records.open_items:faults",
        fields=("text", "confidence", "due", "area"),
        review_rank=12,
    ),
    Kind(
        "conflict",
        reader="records.open_items:read",
        gate="open_items.writer:judge",
        writer="writing.writers.conflicts:create",
        fields=("sides",),
        review_rank=5,
    ),
)
KINDS = {row.name: row for row in ROWS}


def names(wanted: Callable[[Kind], object]) -> tuple[str, ...]:
    return tuple(row.name for row in ROWS if wanted(row))


PROPOSED_KINDS = names(lambda row: row.writer)
HARVESTED_KINDS = names(lambda row: row.harvested)
LISTED_KINDS = names(lambda row: row.listed)
RECALLED_KINDS = names(lambda row: row.recalled)
STATEMENT_KINDS = names(lambda row: row.is_statement)
POINTED_KINDS = names(lambda row: row.pointed_to)
KINDS_WITH_A_STORE = names(lambda row: row.folder)


def status_today(record: dict[str, Any]) -> str:
    """Of a record as the index holds it, or of `record.as_fields()`."""
    reference = KINDS[record["kind"]].status_today
    return str(load(reference)(record) if reference else record["status"])


def is_in_force(repo: Any, record: Any) -> bool:
    """Of a live `Record`, in its `Repo`."""
    reference = KINDS[record.kind].in_force
    return not reference or bool(load(reference)(repo, record))
