"""A model's judgment holds only for the records that it saw, so its `path` is pinned to them: `PATH@MARK,MARK`."""

from collections.abc import Sequence
from dataclasses import replace

from compound_kb.records.candidate import Judgment
from compound_kb.records.record import Record
from compound_kb.text import short_hash


def pinned(judgment: Judgment, seen: Sequence[Record]) -> Judgment:
    return replace(judgment, path=f"{judgment.path}@{','.join(map(_mark, seen))}")


def holding(judgment: Judgment | None, nearest: Sequence[Record]) -> Judgment | None:
    """The judgment as it applies now. None if it saw no record, and unsure if it saw others than those at stake."""
    path, pin, marks = judgment.path.rpartition("@") if judgment else ("", "", "")
    if not judgment or not pin or not nearest:
        return None
    seen = [record.path for record in nearest if _mark(record) in marks.split(",")]
    if nearest[0].path not in seen or (path and path not in seen):
        return Judgment("unsure", "", "")
    return replace(judgment, path=path)


def is_outdated(judgment: Judgment, nearest: Sequence[Record]) -> bool:
    """Whether a record that it did not see has come to be the nearest."""
    _, pin, marks = judgment.path.rpartition("@")
    return bool(pin) and _mark(nearest[0]) not in marks.split(",")


def _mark(record: Record) -> str:
    """By its advice, which outlasts a new number, a new tag or another recurrence."""
    return short_hash(f"{record.title}\n{record.gist}")
