"""Resolving as much of one conflicted file as kb can.

It starts from the working copy, so what the user has resolved already stays. The two sides are read from the markers
and merged again, without the pointer block, which is made afresh afterwards.
"""

import re
from typing import NamedTuple

from compound_kb.errors import KbError
from compound_kb.records import memory
from compound_kb.records.document import Document
from compound_kb.repo.git import Git
from compound_kb.sync import headers, hunks, markers
from compound_kb.sync.markers import Conflict

_BOM = "\ufeff"
# An item, a row, the line that continues one, or a decision's link to another.
_RECORD_ENTRY = re.compile(
    r"(?i)\s*([-*+]\s|\d+[.)]\s|\|)|\s+\S|\W*(status\W+)?(super[sc]eded|amended|replaced)\W+by\b"
)


class Joined(NamedTuple):
    text: str
    whole: bool  # false if a conflict is left in it, or it has no markers to go by


def join(git: Git, text: str, base: str, is_memory: bool, theirs_first: bool) -> Joined:
    pieces, style = markers.parse(plain(text))
    if style is None:
        return Joined(text, False)
    versions = Conflict(markers.side(pieces, "ours"), markers.split(plain(base)), markers.side(pieces, "theirs"))
    lines: list[str] = []
    is_entry: hunks.IsEntry = _is_record_entry
    if is_memory:
        try:
            versions = Conflict(*map(_without_block, versions))
        except KbError:
            return Joined(text, False)
        is_entry = (_memory_entries(versions.ours) | _memory_entries(versions.theirs)).__contains__
    else:
        tops, bodies = zip(*map(headers.apart, versions), strict=True)
        if (joined := headers.join(*_in_order(Conflict(*tops), theirs_first))) is not None:
            lines, versions = joined, Conflict(*bodies)
        else:
            is_entry = _never
    whole = True
    for piece in markers.merge(git, versions):
        if not isinstance(piece, Conflict):
            lines += piece
        elif (joined := hunks.join(*_in_order(piece, theirs_first), is_entry)) is not None:
            lines += joined
        else:
            lines, whole = lines + markers.marked(piece, style), False
    return Joined(with_endings_of(text, _with_empty_block(lines)), whole)


def _in_order(sides: Conflict, theirs_first: bool) -> tuple[list[str], list[str], list[str]]:
    """The side that came first, the base, and the other side."""
    return (sides.theirs, sides.base, sides.ours) if theirs_first else (sides.ours, sides.base, sides.theirs)


def _is_record_entry(line: str) -> bool:
    return bool(_RECORD_ENTRY.match(line))


def _never(line: str) -> bool:
    return False


def _memory_entries(lines: list[str]) -> set[str]:
    """The lines of conventions, terms and regressions."""
    found = (each for each in memory.statements(Document(markers.text_of(lines))) if each.kind != "instruction")
    return {line for each in found for line in lines[each.first.number - 1 : each.last.number]}


def _without_block(lines: list[str]) -> list[str]:
    document = Document(markers.text_of(lines))
    span = memory.block_span(document, "")
    return markers.split(document.replaced(*span, hunks.BLOCK)) if span else lines


def _with_empty_block(lines: list[str]) -> list[str]:
    """Where the sides put it in different places, the first is kept."""
    if hunks.BLOCK not in lines:
        return lines
    at = lines.index(hunks.BLOCK)
    return [*lines[:at], memory.BEGIN, memory.END, *(line for line in lines[at:] if line != hunks.BLOCK)]


def plain(text: str) -> str:
    """A conflict on the first line leaves a byte order mark at the start of each side."""
    return re.sub(f"(?m)^{_BOM}", "", text.replace("\r\n", "\n"))


def with_endings_of(original: str, lines: list[str]) -> str:
    """The lines with the endings that they had, and new ones with the file's usual ending."""
    had = [line.removeprefix(_BOM) for line in original.split("\n")[:-1]]
    usual = "\r" if sum(line.endswith("\r") for line in had) * 2 > len(had) else ""
    endings = {line.removesuffix("\r"): "\r" if line.endswith("\r") else "" for line in had if line.strip()}
    text = markers.text_of([line + endings.get(line, usual) for line in lines])
    if not original.endswith("\n"):
        text = text.rstrip("\r\n")
    return _BOM + text if _BOM in original else text
