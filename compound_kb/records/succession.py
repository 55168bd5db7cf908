"""What later decisions say of earlier ones, which counts even where the earlier file was never changed."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace

from compound_kb.records.decisions.names import number_of
from compound_kb.records.record import Record
from compound_kb.text import plain_words

Linked = Callable[[Record, list[str]], list[Record]]  # `Catalog.linked`


class Succession:
    """The claims among some records, by the path of the record that each is about."""

    def __init__(self, records: Iterable[Record], linked: Linked) -> None:
        self._linked = linked
        self.replacing: dict[str, list[Record]] = defaultdict(list)  # wholly or in part
        self.changing: dict[str, list[Record]] = defaultdict(list)  # those, and the ones that amend it
        self._outright: dict[str, list[Record]] = defaultdict(list)
        for record in records:
            if record.supersedes or record.amends:
                self._note(record)

    def _note(self, new: Record) -> None:
        if new.kind == "decision" and (new.own_status or new.status) in ("proposed", "rejected"):
            return  # it changes nothing until it is accepted
        for written in dict.fromkeys([*new.supersedes, *new.amends]):
            named = self._linked(new, [written])
            for old in named:
                is_whole = written not in new.amends
                if is_whole or written in new.supersedes_in_part:
                    self.replacing[old.path].append(new)
                if len(named) == 1 and old.kind == new.kind == "decision":
                    self.changing[old.path].append(new)
                    if is_whole:
                        self._outright[old.path].append(new)

    def settled(self, record: Record) -> Record:
        """The record itself, or a copy with the status that the claims give it. Views share their records."""
        if record.path not in self._outright and not record.own_status:
            return record
        is_replaced = (record.live or bool(record.own_status)) and any(
            self._retires(new, record) for new in self._outright.get(record.path, ())
        )
        if is_replaced == bool(record.own_status):
            return record
        status, own_status = ("superseded", record.status) if is_replaced else (record.own_status, "")
        return replace(Record(**record.as_fields()), status=status, own_status=own_status)

    def _retires(self, new: Record, old: Record) -> bool:
        """A claim that says more than whom may mean a part, and to retire the record would hide the rest."""
        is_plain = set(new.proviso.split()) <= set(plain_words(old.title).split())
        is_disputed = any(other.path == new.path for other in self._linked(old, old.amended_by))
        return is_plain and not is_disputed and _is_later(new, old)


def _is_later(new: Record, old: Record) -> bool:
    numbers = number_of(new.path) or 0, number_of(old.path) or 0
    if all(numbers) and new.path.rpartition("/")[0] == old.path.rpartition("/")[0]:
        return numbers[0] > numbers[1]
    return new.date > old.date if new.date and old.date and new.date != old.date else not old.supersedes
