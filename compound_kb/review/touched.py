"""The stored records that a reviewer should check the branch's code against, the most telling first."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from compound_kb.open_items import holds
from compound_kb.records import globs
from compound_kb.records.decisions.forms import views
from compound_kb.records.record import Record
from compound_kb.repo.changes import Change
from compound_kb.repo.log_files import file_of
from compound_kb.review.changed_code import Diff, Edit, names_in, names_in_prose
from compound_kb.review.model import Entry, file_name
from compound_kb.search import places, schema, subjects
from compound_kb.search.terms import COMMON_WORDS, terms
from compound_kb.search.views import WorkingView
from compound_kb.tables.kinds import RECALLED_KINDS
from compound_kb.text import counted

_NAMED, _GONE, _UNDER_HOLD = 2, 3, 4  # above any score of `places.by_path`
_MAX_NAMERS = 3  # a name that more of a file's lessons use is its everyday vocabulary
_MAX_USERS = 8  # and one that more files use is the project's, unless the lesson says it more often than that
# What a name counts for, by where the change has it. This is multiplied by how often the lesson says it.
_TAKEN_OUT, _ALTERED, _AROUND, _ADDED = 1.0, 0.7, 0.5, 0.3
_MAX_MENTIONS, _IN_TITLE = 3, 8
_FEW_NAMES = 8  # a lesson with no more than these has no need to repeat one
_ENOUGH, _ENOUGH_IF_ABOUT = 3, 1  # the second where the lesson is about the file as a whole
_SMALL_EDIT = 30  # lines. A larger one has any two words by chance


class _Touch(NamedTuple):
    weight: float
    change: Change
    name: str = ""  # something in the changed lines that the record speaks of


class _Lead(NamedTuple):
    """A record that declares or cites a changed file."""

    record: Record
    change: Change
    edit: Edit
    names: dict[str, float]  # what each name that the two share counts for
    score: float  # from `places.by_path`, or 0
    is_declared: bool


def entries(view: WorkingView, base: str, changes: Sequence[Change], listed: set[str]) -> list[Entry]:
    layout = view.repo.layout
    code = [change for change in changes if not layout.kind_at(change.path) and not layout.kind_at(change.before)]
    records: dict[str, Record] = {}
    touches: dict[str, list[_Touch]] = defaultdict(list)
    for record, touch in (*_Evidence(view, base).touches(code), *_losing_files(view, code), *_under_holds(view, code)):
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


class _Evidence:
    """Whether the changed lines touch what a record names."""

    def __init__(self, view: WorkingView, base: str) -> None:
        self._view, self._base, self._diff = view, base, Diff(view.repo.git, base)
        self._said_in = cache(lambda path: Counter(names_in_prose(self._text(path))))
        self._record = cache(lambda key: Record(**view.index.fields(key)))
        self._citers: dict[str, list[Record]] = defaultdict(list)
        for record in view.catalog.of_kind(*RECALLED_KINDS):
            for path in record.cited if record.live else ():
                self._citers[path].append(record)

    def touches(self, code: list[Change]) -> Iterator[tuple[Record, _Touch]]:
        leads = [lead for change in code if change.status != "D" for lead in self._leads(change)]
        users = self._users({name for lead in leads for name in lead.names})
        for lead in leads:
            said = self._said_in(lead.record.path)
            names = {name: worth for name, worth in lead.names.items() if users[name] <= max(_MAX_USERS, said[name])}
            evidence = self._summed(lead, names)
            # A long lesson quotes much code, so one name of a file that it only cites may be chance.
            is_backed = (
                len(names) > 1 or lead.is_declared or not names.keys().isdisjoint(names_in_prose(lead.record.title))
            )
            if evidence >= _ENOUGH_IF_ABOUT if lead.score else evidence >= _ENOUGH and is_backed:
                best = max(sorted(names), key=lambda name: (names[name], -users[name]))
                yield lead.record, _Touch(_NAMED + evidence / (evidence + _ENOUGH), lead.change, best)
            elif lead.score and (_echoes_title(lead) or self._cannot_be_ruled_out(lead)):
                yield lead.record, _Touch(lead.score, lead.change)

    def _text(self, path: str) -> str:
        return views.source(path, (self._view.content(file_of(path)) or b"").decode(errors="replace"))

    def _leads(self, change: Change) -> Iterator[_Lead]:
        index, paths = self._view.index, list({change.path, change.before})
        tied = [(self._record(key), declared) for path in paths for key, _, declared, _ in places.ties(index, path)]
        records = {record.path: record for record, _ in tied}
        if not subjects.is_prose(change.path) and not subjects.is_test(change.path):
            records |= {record.path: record for record in self._citers.get(change.before, ())}
        if not records:
            return
        edit = self._diff.of(change.path)
        if not edit.added and not edit.removed and change.status != "A":
            return
        worth = _worth_of_names(edit)
        namers = Counter(name for path in records for name in worth.keys() & self._said_in(path).keys())
        scores = {self._record(key).path: score for key, score in places.by_path(index, paths)}
        declaring = {record.path for record, declared in tied if declared}
        for path, record in records.items():
            said, titled = self._said_in(path), names_in_prose(record.title)
            least = _MAX_MENTIONS if len(said) <= _FEW_NAMES else 1
            names = {
                name: worth[name] * (_IN_TITLE if name in titled else min(max(said[name], least), _MAX_MENTIONS))
                for name in worth.keys() & said.keys()
                if namers[name] <= _MAX_NAMERS
            }
            yield _Lead(record, change, edit, names, scores.get(path, 0), path in declaring)

    def _users(self, names: set[str]) -> Counter[str]:
        """In how many files each name stood before the branch, documents aside."""
        if not names:
            return Counter()
        options = ("-IowFz", "--no-color", "--no-line-number", "--no-column", "-f", "-")
        asked = ("--no-literal-pathspecs", "grep", *options, self._base, "--", ":!*.md")
        found = self._view.repo.git.output(*asked, stdin="\n".join(names).encode(), fine=(0, 1))
        return Counter(line.rpartition(b"\0")[2].decode(errors="replace") for line in set(found.splitlines()))

    def _summed(self, lead: _Lead, names: dict[str, float]) -> float:
        """New code uses much of what is there, so mere use is never enough, but for a name in the title."""
        removed = {*names_in("\n".join(lead.edit.removed)), *lead.edit.around, *names_in_prose(lead.record.title)}
        used = sum(worth for name, worth in names.items() if name not in removed)
        return sum(worth for name, worth in names.items() if name in removed) + min(used, _ENOUGH / 2)

    def _cannot_be_ruled_out(self, lead: _Lead) -> bool:
        """A record that declares a place and names no code in it is about all of it."""
        record, path = lead.record, lead.change.path
        if path in record.paths:
            return self._said_in(record.path).keys().isdisjoint(names_in(self._text(path)))
        return lead.is_declared and not names_in(" ".join(re.findall(r"`([^`\n]+)`", record.gist)))


def _worth_of_names(edit: Edit) -> dict[str, float]:
    removed, added = (set(names_in("\n".join(lines))) for lines in (edit.removed, edit.added))
    worth = dict.fromkeys(added, _ADDED) | dict.fromkeys(edit.around, _AROUND)
    return worth | {name: _ALTERED if name in added else _TAKEN_OUT for name in removed}


def _echoes_title(lead: _Lead) -> bool:
    lines = [*lead.edit.removed, *lead.edit.added]
    telling = set(terms(lead.record.title)).difference(terms(f"{COMMON_WORDS} {lead.change.path}"))
    return len(lines) <= _SMALL_EDIT and len(telling.intersection(terms("\n".join(lines)))) > 1


def _losing_files(view: WorkingView, code: list[Change]) -> Iterator[tuple[Record, _Touch]]:
    for change in (change for change in code if change.status in "DR"):
        least = schema.NAMED if places.is_large(view.repo.root, change.path) else schema.ABOUT
        for key, start, _, tie in places.ties(view.index, change.before):
            if start == change.before and tie >= least:
                yield Record(**view.index.fields(key)), _Touch(_GONE, change)


def _under_holds(view: WorkingView, code: list[Change]) -> Iterator[tuple[Record, _Touch]]:
    for hold in (Record(**fields) for fields in holds.active(view.index)):
        if pattern := "|".join(filter(None, map(globs.pattern, hold.paths))):
            for change in code:
                if globs.matches(pattern, change.path) or globs.matches(pattern, change.before):
                    yield hold, _Touch(_UNDER_HOLD, change)
