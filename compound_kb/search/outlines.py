"""Records that fetch most of their fields from the index only when one is read.

A write or a check looks at a few fields of every record, and at the rest of a handful.
"""

import json
from collections.abc import Callable
from dataclasses import fields
from typing import Any

from compound_kb.records.record import Record
from compound_kb.search.schema import OWN

Rows = Callable[..., list[Any]]  # of the index, for a query and its parameters
_OUTLINE: tuple[str, ...] = (
    "path",
    "kind",
    "title",
    "status",
    "date",
    "topic",
    "fingerprint",
    "flaw",
    "lesson",
    "supersedes",
    "tags",
)
_OUTLINE += ("amends", "own_status", "written_status", "recurred")


def outline(record: Record) -> str:
    return json.dumps([getattr(record, name) for name in _OUTLINE])


def own_records(rows: Rows, condition: str = "true") -> list[Record]:
    """In order of path."""
    found = rows(f"select outline from records where {OWN} and {condition} order by path")
    return [_Outlined(rows, *values) for values in json.loads(f"[{','.join([row[0] for row in found])}]")]


class _Outlined(Record):
    def __init__(self, rows: Rows, *values: Any) -> None:
        self._rows = rows
        (
            self.path,
            self.kind,
            self.title,
            self.status,
            self.date,
            self.topic,
            self.fingerprint,
            self.flaw,
            self.lesson,
            self.supersedes,
            self.tags,
            self.amends,
            self.own_status,
            self.written_status,
            self.recurred,
        ) = values

    def as_fields(self) -> dict[str, Any]:
        if rows := vars(self).pop("_rows", None):
            found = rows("select fields from records where path = ?", self.path)
            # Another process may have seen the file go since the outline was read.
            whole = json.loads(found[0][0]) if found else vars(Record(self.path, self.kind, self.title))
            self.__dict__ = whole | vars(self)
        return vars(self)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Record) and self.path == other.path and self.as_fields() == other.as_fields()


class _Unfetched:
    """Stands for a field until the record has a value of its own."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __get__(self, record: _Outlined, owner: type) -> Any:
        return record.as_fields()[self._name]


for _field in fields(Record):
    if _field.name not in _OUTLINE:
        setattr(_Outlined, _field.name, _Unfetched(_field.name))
