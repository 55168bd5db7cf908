"""A set of records, and the references between them."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from operator import attrgetter

from compound_kb.errors import KbError
from compound_kb.records.decisions.names import name_of
from compound_kb.records.record import Record
from compound_kb.text import plain_words


class AmbiguousRef(KbError):
    def __init__(self, ref: str, records: list[Record]) -> None:
        super().__init__(f"`{ref}` could be {' or '.join(record.path for record in records)}. Give the path.")
        self.records = records


class Catalog:
    def __init__(self, records: Iterable[Record]) -> None:
        self._records = {record.path: record for record in records}
        self._by_kind: dict[str, dict[str, Record]] = defaultdict(dict)
        for path, record in self._records.items():
            self._by_kind[record.kind][path] = record
        self._lines = {path: record for path, record in self._records.items() if "#" in path and record.is_line}
        self._aliases: dict[str, list[Record]] | None = None
        self._by_folder: dict[str, dict[str, dict[str, Record]]] = {}  # of the kinds that were asked about

    def __iter__(self) -> Iterator[Record]:
        return iter(self._records.values())

    def get(self, path: str) -> Record | None:
        return self._records.get(path)

    def of_kind(self, *kinds: str) -> list[Record]:
        """In order of path, and once only where two memory files hold the same line."""
        records = [record for kind in dict.fromkeys(kinds) for record in self._by_kind[kind].values()]
        if not any(line.kind in kinds for line in self._lines.values()):
            return sorted(records, key=attrgetter("path"))
        distinct: dict[str, Record] = {}
        for record in sorted(records, key=lambda r: (r.file != "CLAUDE.md", r.file, r.line)):
            distinct.setdefault(plain_words(record.title) if record.is_line else record.path, record)
        return list(distinct.values())

    def by_folder(self, kind: str) -> dict[str, Collection[Record]]:
        """Kept up to date, since each new record of a batch asks where the others lie."""
        if kind not in self._by_folder:
            self._by_folder[kind] = defaultdict(dict)
            for path, record in self._by_kind[kind].items():
                self._by_folder[kind][path.rpartition("/")[0]][path] = record
        return {folder: held.values() for folder, held in self._by_folder[kind].items() if held}

    def replace_file(self, file: str, records: Iterable[Record]) -> None:
        added = list(records)
        lines = [path for path, line in self._lines.items() if line.file == file]
        for path in [file, *lines, *(record.path for record in added)]:
            if old := self._records.pop(path, None):
                del self._by_kind[old.kind][path]
                self._lines.pop(path, None)
                if old.kind in self._by_folder:
                    del self._by_folder[old.kind][path.rpartition("/")[0]][path]
        for record in added:
            self._records[record.path] = self._by_kind[record.kind][record.path] = record
            if record.is_line:
                self._lines[record.path] = record
            if record.kind in self._by_folder:
                self._by_folder[record.kind][record.path.rpartition("/")[0]][record.path] = record
        self._aliases = None

    def find(self, ref: str) -> Record:
        """The one record that a path, a slug or a decision's number names."""
        found = self._named(ref)
        # A rule or a guard often has its lesson's slug, which still means the lesson.
        found = [record for record in found if not record.lesson] or found
        if len(found) > 1:
            raise AmbiguousRef(ref, found)
        if not found:
            from rapidfuzz import fuzz, process

            names = {record.path: posixpath.basename(record.path) for record in self if record.kind != "instruction"}
            near = process.extractOne(posixpath.basename(ref)[:200], names, scorer=fuzz.partial_ratio, score_cutoff=85)
            cure = f"Did you mean {near[2]}?" if near and len(ref) > 4 else "`kb list` shows their paths."
            raise KbError(f"No record is called `{ref}`. {cure}")
        return found[0]

    def linked(self, record: Record, references: list[str]) -> list[Record]:
        """The records that these references, written in `record`, lead to."""
        found = []
        for written in references:
            beside = self.get(posixpath.normpath(posixpath.join(posixpath.dirname(record.file), written)))
            named = [beside] if beside else self._named(written) or self._named(posixpath.basename(written))
            if len(named) > 1:
                named = [
                    other
                    for other in named
                    if other.kind == record.kind and posixpath.dirname(other.path) == posixpath.dirname(record.path)
                ] or named
            found += [other for other in named if other is not record]
        return found

    def lesson_of(self, record: Record) -> Record | None:
        """A line is found by its slug too, since it may lie in either memory file."""
        written = [record.lesson, record.lesson.partition("#")[2]] if record.lesson else []
        named = (found for ref in filter(None, written) for found in self.linked(record, [ref]))
        # A rule often has its lesson's slug, and does not stand in for the lesson when that is gone.
        return next((found for found in named if found.lesson != record.lesson), None)

    def told_apart(self, one: Record, other: Record) -> bool:
        """Whether either says, with `distinct_from`, that it is not a duplicate of the other."""
        pairs = ((one, other), (other, one))
        return any(b.path == named.path for a, b in pairs for named in self.linked(a, a.distinct_from))

    def successors(self, record: Record) -> list[Record]:
        """What replaced a retired record, by its own word or else by theirs."""
        if record.live:
            return []
        claimants = (other for other in self if other.supersedes and record in self.linked(other, other.supersedes))
        return self.linked(record, record.superseded_by) or list(claimants)

    def live_successor(self, record: Record) -> Record | None:
        seen = set()
        while not record.live:
            seen.add(record.path)
            following = [other for other in self.successors(record) if other.path not in seen]
            if not following:
                return None
            record = following[0]
        return record

    def _named(self, ref: str) -> list[Record]:
        ref = ref.strip().replace("\\", "/").removeprefix("./")
        if exact := self.get(ref):
            return [exact]
        if self._aliases is None:
            self._aliases = defaultdict(list)
            for record in self.of_kind(*self._by_kind):
                for alias in _aliases(record):
                    self._aliases[alias].append(record)
        number = re.fullmatch(r"(?i)(?:[a-z]++[- _]?){0,3}?#?0*(\d{1,6})", ref)
        by_name = self._aliases.get(ref.lower().removesuffix(".md"), [])
        is_number = number and re.match(r"(?i)[#\d]|.*(dr|decision|rfc)", ref)
        return by_name or (self._aliases.get(f"#{number[1]}", []) if number and is_number else [])


def _aliases(record: Record) -> set[str]:
    path = record.path.lower()
    if record.is_line:
        return {path, path.rpartition("#")[2]}
    stem = path.removesuffix("/skill.md").rpartition("/")[2].partition(".md")[0]
    aliases = {path.removesuffix(".md"), stem}
    if record.kind == "decision" and (name := name_of(record.path)):
        aliases |= {name.words.lower(), name.mark if name.number is None else f"#{name.number}"}
    return aliases - {""}
