"""A set of records, and the references between them."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cache
from itertools import islice
from operator import attrgetter

from compound_kb.errors import KbError
from compound_kb.records.decisions import annexes
from compound_kb.records.decisions.names import home_of, name_of, place_of, series_of
from compound_kb.records.record import Record
from compound_kb.records.succession import Succession
from compound_kb.repo import evidence
from compound_kb.repo.log_files import file_of
from compound_kb.text import composed, plain_words

_NEIGHBOURS = 8


class AmbiguousRef(KbError):
    def __init__(self, ref: str, records: list[Record]) -> None:
        choices = " or ".join(record.path for record in records)
        elsewhere = "" if len(records) > 1 else ", which is in another package's log"
        super().__init__(f"`{ref}` could be {choices}{elsewhere}. Give the path.")
        self.records = records


class Stored(list[Record]):
    """A repository's records, with what a catalog of them needs in order to tell whose number is meant."""

    def __init__(
        self, records: Iterable[Record], log_of: Callable[[str], str], content: Callable[[str], bytes | None]
    ) -> None:
        super().__init__(records)
        self.log_of = log_of  # the decision log that holds a file
        self.content = content  # asked only where decisions share a number


class Catalog:
    def __init__(self, records: Iterable[Record]) -> None:
        stored = records if isinstance(records, Stored) else Stored([], lambda _: "", lambda _: None)
        self._log_of = stored.log_of
        self._signs = cache(lambda path: evidence.signs_in(stored.content(path) or b""))
        self._annexes: dict[tuple[str, ...], dict[str, annexes.Annex]] = {}
        self._records = {record.path: record for record in records}
        self._by_kind: dict[str, dict[str, Record]] = defaultdict(dict)
        for path, record in self._records.items():
            self._by_kind[record.kind][path] = record
        self._lines = {path: record for path, record in self._records.items() if "#" in path and record.file != path}
        self._aliases: dict[str, list[Record]] | None = None
        self._succession: Succession | None = None
        self._by_folder: dict[str, dict[str, dict[str, Record]]] = {}  # of the kinds that were asked about

    def __iter__(self) -> Iterator[Record]:
        return iter(self._records.values())

    def get(self, path: str) -> Record | None:
        return self._records.get(path)

    def of_kind(self, *kinds: str) -> list[Record]:
        """In order of path, and once only where two memory files hold the same line."""
        records = [record for kind in dict.fromkeys(kinds) for record in self._by_kind[kind].values()]
        if not any(line.kind in kinds and line.is_line for line in self._lines.values()):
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
        added, was = list(records), self.get(file)
        lines = [path for path, line in self._lines.items() if line.file == file]
        for path in [file, *lines, *(record.path for record in added)]:
            if old := self._records.pop(path, None):
                del self._by_kind[old.kind][path]
                self._lines.pop(path, None)
                if old.kind in self._by_folder:
                    del self._by_folder[old.kind][path.rpartition("/")[0]][path]
        for record in added:
            self._records[record.path] = self._by_kind[record.kind][record.path] = record
            if record.file != record.path:
                self._lines[record.path] = record
            if record.kind in self._by_folder:
                self._by_folder[record.kind][record.path.rpartition("/")[0]][record.path] = record
        self._aliases = self._succession = None
        self._annexes.clear()
        if any(each and each.kind == "decision" and (was or each.supersedes) for each in (was, *added)):
            self.settle()

    def settle(self) -> list[Record]:
        """Retire each decision that a later one replaces outright, or bring it back. Returns those that changed."""
        decisions = self._by_kind["decision"]
        if not any(record.supersedes or record.own_status for record in decisions.values()):
            return []
        claims = Succession(decisions.values(), self.linked)
        changed = [new for old in decisions.values() if (new := claims.settled(old)) is not old]
        for record in changed:
            self._records[record.path] = decisions[record.path] = record
        if changed:
            self._aliases = self._succession = None
            self._by_folder.pop("decision", None)
        return changed

    def find(self, ref: str, log: str = "") -> Record:
        """The one record that a path, a slug or a decision's number names. One in `log` is meant before any other."""
        found = self._named(ref)
        found = [record for record in found if log and self._log_of(record.path) == log] or found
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
            beside = self._at(posixpath.normpath(posixpath.join(posixpath.dirname(record.file), written)))
            if not beside and record.kind == "decision" and file_of(written) != written:
                file, _, anchor = written.rpartition("#")
                written = anchor if self._named(anchor) else file
            named = [beside] if beside else self._named(written) or self._named(posixpath.basename(written))
            if not beside and (log := self._log_of(record.file)):
                # A number means nothing outside its own log. A name may.
                own = [other for other in named if self._log_of(other.path) == log]
                named = own if number_in(written) is not None else own or named
                named = [exact] if (exact := self.get(written)) else named
            if len(named) > 1:
                named = [
                    other
                    for other in named
                    if other.kind == record.kind and home_of(other.path) == home_of(record.path)
                ] or named
            found += [other for other in named if other is not record]
        return found

    def annexes_among(self, namesakes: list[Record]) -> dict[str, annexes.Annex]:
        """Of decisions with one number in one log, those that are annexes."""
        if any(record.is_entry for record in namesakes):
            return {}
        paths = tuple(record.path for record in namesakes)
        if paths not in self._annexes:
            beside = self.by_folder("decision").get(posixpath.dirname(min(paths, key=lambda path: path.count("/"))), ())
            latest = sorted((record.path for record in beside), reverse=True)
            near = islice((path for path in latest if path not in paths and series_of(path)), _NEIGHBOURS)
            self._annexes[paths] = annexes.find(namesakes, list(near), self._signs)
        return self._annexes[paths]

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
        """What replaced a retired record, by its own word and then by theirs."""
        if record.live:
            return []
        return _distinct(*self.linked(record, record.superseded_by), *self._claims().replacing.get(record.path, ()))

    def amenders(self, record: Record) -> list[Record]:
        """The decisions that change or replace a part of a live one, by its word or by theirs."""
        if not record.live or record.kind != "decision":
            return []
        return _distinct(*self.linked(record, record.amended_by), *self._claims().changing.get(record.path, ()))

    def _claims(self) -> Succession:
        self._succession = self._succession or Succession(self, self.linked)
        return self._succession

    def live_successor(self, record: Record) -> Record | None:
        seen = set()
        while not record.live:
            seen.add(record.path)
            following = [other for other in self.successors(record) if other.path not in seen]
            if not following:
                return None
            record = following[0]
        return record

    def _at(self, path: str) -> Record | None:
        """An anchor in a record that is a whole file means that record."""
        return self.get(path) or (whole if (whole := self.get(file_of(path))) and whole.kind == "decision" else None)

    def _named(self, ref: str) -> list[Record]:
        ref = ref.strip().replace("\\", "/").removeprefix("./").rstrip("/")
        if exact := self.get(ref):
            return [exact]
        if self._aliases is None:
            self._aliases = defaultdict(list)
            for record in self.of_kind(*self._by_kind):
                for alias in _aliases(record):
                    self._aliases[alias].append(record)
        by_name, number = self._aliases.get(composed(ref).lower().removesuffix(".md"), []), number_in(ref)
        if number is None:
            return by_name
        # A file that is called `0007.md` must not hide the seventh decision of another log.
        if by_name and not all(record in self._aliases.get(f"#{number}", []) for record in by_name):
            return by_name
        by_log = defaultdict(list)
        for record in self._aliases.get(f"#{number}", []):
            by_log[self._log_of(record.path)].append(record)
        found = []
        for namesakes in by_log.values():
            attached = self.annexes_among(namesakes) if len(namesakes) > 1 else {}
            decisions = [record for record in namesakes if record.path not in attached]
            found += [record for record in decisions if record in by_name] or decisions
        return found


def number_in(ref: str) -> int | None:
    """The number, if that is all that a reference gives: `7`, `ADR-0007`."""
    number = re.fullmatch(r"(?i)(?:[a-z]++[- _]?){0,3}?#?0*(\d{1,6})", ref.strip())
    return int(number[1]) if number and re.match(r"(?i)\s*[#\d]|.*(dr|decision|rfc)", ref) else None


def _distinct(*records: Record) -> list[Record]:
    return list({record.path: record for record in records}.values())


def _aliases(record: Record) -> set[str]:
    path = composed(record.path).lower()
    if record.is_line:
        return {path, path.rpartition("#")[2]}
    stem = path.removesuffix("/skill.md").rpartition("/")[2].partition(".md")[0]
    aliases = {path.removesuffix(".md"), stem}
    if record.kind == "decision" and not (place := place_of(path)).is_markdown_file:
        aliases = {path, path.removesuffix(".md"), place.stem, place.stem + place.ending, place.folder}
    if record.kind == "decision" and (name := name_of(record.path)):
        aliases |= {composed(name.words).lower(), name.mark if name.number is None else f"#{name.number}"}
    return aliases - {""}
