"""A model's judgment holds only for the records that it saw."""

from collections.abc import Sequence
from dataclasses import replace

from compound_kb.records.candidate import Judgment
from compound_kb.records.record import Record
from compound_kb.text import short_hash


def pinned(judgment: Judgment, seen: Sequence[Record]) -> Judgment:
    return replace(judgment, seen=[_mark(record) for record in seen])


def holding(judgment: Judgment | None, nearest: Sequence[Record]) -> Judgment | None:
    """The judgment as it applies now. None if it saw no record, and unsure if it saw others than those at stake."""
    if not judgment or not judgment.seen or not nearest:
        return None
    seen = [record.path for record in nearest if _mark(record) in judgment.seen]
    if nearest[0].path not in seen or (judgment.path and judgment.path not in seen):
        return Judgment("unsure", "", "")
    return judgment


def is_outdated(judgment: Judgment, nearest: Sequence[Record]) -> bool:
    """Whether a record that it did not see has come to be the nearest."""
    return bool(judgment.seen) and _mark(nearest[0]) not in judgment.seen


def _mark(record: Record) -> str:
    """By its advice, which outlasts a new number, a new tag or another recurrence."""
    return short_hash(f"{record.title}\n{record.gist}")
