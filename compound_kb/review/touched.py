"""The stored records that speak of the code that a branch changes, the most telling first."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from compound_kb.open_items import holds
from compound_kb.records import globs
from compound_kb.records.record import Record
from compound_kb.repo.changes import Change
from compound_kb.review.model import Entry, file_name
from compound_kb.search import places
from compound_kb.search.views import WorkingView
from compound_kb.tables.kinds import RECALLED_KINDS
from compound_kb.text import counted

_IDENTIFIER = re.compile(r"\b(?=\w{8,60}\b)\w*(?:[a-z][A-Z]|[A-Za-z]_[A-Za-z])\w*")
_MAX_NAMERS = 3  # an enclosing name that more of a file's lessons use is its everyday vocabulary
_GONE, _NAMED, _UNDER_HOLD = 3, 2, 4  # above any score of `places.by_path`


class _Touch(NamedTuple):
    weight: float
    change: Change
    name: str = ""  # something in the changed lines that the record speaks of


def entries(view: WorkingView, base: str, changes: Sequence[Change], listed: set[str]) -> list[Entry]:
    layout = view.repo.layout
    code = [change for change in changes if not layout.kind_at(change.path) and not layout.kind_at(change.before)]
    records: dict[str, Record] = {}
    touches: dict[str, list[_Touch]] = defaultdict(list)
    for record, touch in (*_by_path(view, code), *_by_name(view, base, code), *_under_holds(view, code)):
        if record.path not in listed:
            records[record.path] = record
            touches[record.path].append(touch)

    def importance(path: str) -> tuple[float, int, int, str]:
        return max(t.weight for t in touches[path]), len(records[path].recurred), len(touches[path]), records[path].date

    ranked = sorted(sorted(records), key=importance, reverse=True)
    return [Entry("touched", records[path], _reason(touches[path])) for path in ranked]


def _reason(touches: list[_Touch]) -> str:
    _, change, name = max(touches, key=lambda touch: touch.weight)
    others = len({touch.change for touch in touches}) - 1
    fate = {"D": ", deleted", "R": f", now {file_name(change.path)}"}.get(change.status, "")
    more = f"; {counted(others, 'more file')}" if others else ""
    place = f"`{name}` in " if name else ""
    return f"{place}{file_name(change.before)}{fate}{more}"


def _by_path(view: WorkingView, code: list[Change]) -> Iterator[tuple[Record, _Touch]]:
    record_of = cache(lambda key: Record(**view.index.fields(key)))
    for change in code:
        for key, score in places.by_path(view.index, list({change.path, change.before})):
            yield record_of(key), _Touch(score, change)


def _by_name(view: WorkingView, base: str, code: list[Change]) -> Iterator[tuple[Record, _Touch]]:
    """Of the many records that may cite a busy file, those that speak of the very lines, or that lose the file."""
    citers = defaultdict(list)
    for record in view.catalog.of_kind(*RECALLED_KINDS):
        for path in {*record.cited, *record.paths} if record.live else ():
            citers[path].append(record)
    names_in = cache(lambda path: set(_IDENTIFIER.findall((view.content(path) or b"").decode(errors="replace"))))
    for change in code:
        records = citers.get(change.before, [])
        if change.status in "DR":
            yield from ((record, _Touch(_GONE, change)) for record in records)
        elif records and change.status == "M":
            on_lines, around = _changed_names(view, base, change.path)
            namers = defaultdict(list)
            for record in records:
                for name in (on_lines | around) & names_in(record.path):
                    namers[name].append(record)
            for name, naming in sorted(namers.items()):
                if name in on_lines or len(naming) <= _MAX_NAMERS:
                    weight = _NAMED + 0.5 / len(naming) + len(name) / 1000
                    yield from ((record, _Touch(weight, change, name)) for record in naming)


def _changed_names(view: WorkingView, base: str, path: str) -> tuple[set[str], set[str]]:
    """The identifiers on changed lines, and those in the headings of their hunks."""
    diff = view.repo.git.output("diff", "-U0", "--no-ext-diff", "--no-textconv", "--no-color", base, "--", path)
    lines = re.findall(r"(?m)^(?!--- |\+\+\+ )([-+@])(.*)", diff.decode(errors="replace"))
    names = [(sign, name) for sign, line in lines for name in _IDENTIFIER.findall(line)]
    return {name for sign, name in names if sign != "@"}, {name for sign, name in names if sign == "@"}


def _under_holds(view: WorkingView, code: list[Change]) -> Iterator[tuple[Record, _Touch]]:
    for hold in (Record(**fields) for fields in holds.active(view.index)):
        if pattern := "|".join(filter(None, map(globs.pattern, hold.paths))):
            for change in code:
                if globs.matches(pattern, change.path) or globs.matches(pattern, change.before):
                    yield hold, _Touch(_UNDER_HOLD, change)
