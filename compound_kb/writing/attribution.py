"""Giving each proposal its part of the edits that are worked out once for a whole plan, such as the pointer block."""

from collections.abc import Callable, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from compound_kb.records.catalog import Catalog
from compound_kb.writing import pointer_reading
from compound_kb.writing.plan import Change, Proposal


class _Line(NamedTuple):
    text: str
    added_by: int | None = None  # a proposal's position in the plan
    removed_by: int | None = None

    def stands_after(self, position: int) -> bool:
        arrived = self.added_by is None or self.added_by <= position
        return arrived and (self.removed_by is None or self.removed_by > position)


def share_out(changes: Sequence[Change], proposals: Sequence[Proposal], catalog: Catalog) -> None:
    """Every changed line goes to exactly one proposal: the one that it is about, or else the first that writes."""
    writers = [proposal for proposal in proposals if proposal.changes and not proposal.personal]
    if not writers:
        return
    first_to_touch: dict[str, int] = {}
    for position, proposal in enumerate(writers):
        for change in proposal.changes:
            first_to_touch.setdefault(change.path, position)
    with_own_file = {path: position for path, position in first_to_touch.items() if catalog.get(path)}

    def pointed_at(line: str) -> int | None:
        return next((at for path, at in with_own_file.items() if pointer_reading.leads_to(line, path)), None)

    for change in changes:
        if record := catalog.get(change.path):  # a failure, whose status follows its lesson
            lesson = catalog.lesson_of(record)
            position = first_to_touch.get(change.path, first_to_touch.get(lesson.file if lesson else "", 0))
            _append(writers[position], change)
            continue
        lines = _attributed(change, pointed_at, min(with_own_file.values(), default=0))
        positions = sorted({each for line in lines for each in (line.added_by, line.removed_by) if each is not None})
        before = change.before
        for position in positions:
            after = "".join(f"{line.text}\n" for line in lines if line.stands_after(position))
            _append(writers[position], Change(change.path, before, after))
            before = after


def _attributed(change: Change, owner_of: Callable[[str], int | None], default: int) -> list[_Line]:
    """The lines of both texts, in order."""
    old, new = (change.before or "").splitlines(), (change.after or "").splitlines()
    lines: list[_Line] = []
    for verb, old_start, old_end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
        removed, added = old[old_start:old_end], new[new_start:new_end]
        if verb == "equal":
            lines += map(_Line, removed)
            continue
        lines += [_Line(text, removed_by=owner) for text, owner in _owned(removed, owner_of, default)]
        lines += [_Line(text, added_by=owner) for text, owner in _owned(added, owner_of, default)]
    return lines


def _owned(run: list[str], owner_of: Callable[[str], int | None], default: int) -> list[tuple[str, int]]:
    """An entry brings its hint and its blank line. Other lines go with the entry below, or else with the last."""
    owners = [owner_of(text) for text in run]
    for index, text in enumerate(run[1:], 1):
        if not text[:1].strip():
            owners[index] = owners[index - 1]
    current = next((owner for owner in reversed(owners) if owner is not None), default)
    owned = []
    for text, owner in zip(reversed(run), reversed(owners), strict=True):
        current = current if owner is None else owner
        owned.append((text, current))
    return owned[::-1]


def _append(proposal: Proposal, change: Change) -> None:
    """As one step with the proposal's own change of that file, if nothing came between them."""
    for index, own in enumerate(proposal.changes):
        if own.path == change.path and own.after == change.before:
            proposal.changes[index] = own._replace(after=change.after)
            return
    proposal.changes.append(change)
