"""Records that fetch most of their fields from the index only when one is read.

A write or a check looks at a few fields of every record, and at the rest of a handful.
"""

import json
from dataclasses import fields
from typing import Any

from compound_kb.records.record import Record
from compound_kb.search.index import Index
from compound_kb.search.schema import OWN

_OUTLINE = ("path", "kind", "title", "status", "date", "topic", "fingerprint", "flaw", "lesson", "supersedes", "tags")


def outline(record: Record) -> str:
    return json.dumps([getattr(record, name) for name in _OUTLINE])


def own_records(index: Index) -> list[Record]:
    """In order of path."""
    rows = index.rows(f"select outline from records where {OWN} order by path")
    return [_Outlined(index, *values) for values in json.loads(f"[{','.join([row[0] for row in rows])}]")]


class _Outlined(Record):
    def __init__(self, index: Index, *values: Any) -> None:
        self._index = index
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
        ) = values

    def as_fields(self) -> dict[str, Any]:
        if index := vars(self).pop("_index", None):
            rows = index.rows("select fields from records where path = ?", self.path)
            # Another process may have seen the file go since the outline was read.
            whole = json.loads(rows[0][0]) if rows else vars(Record(self.path, self.kind, self.title))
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
