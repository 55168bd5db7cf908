"""Conflict markers: reading them in any of git's styles, making them, and writing them back."""

import re
import tempfile
from pathlib import Path
from typing import NamedTuple

from compound_kb.repo.git import Git

_OWN_SIZE = 41  # longer than any marker that a text is likely to quote
_CONFLICT_COUNTS = range(128)  # `git merge-file` exits with their number


class Conflict(NamedTuple):
    ours: list[str]
    base: list[str]
    theirs: list[str]


Piece = list[str] | Conflict


class Style(NamedTuple):
    """The marker lines as git wrote them. Only diff3 has one for the base."""

    ours: str
    base: str
    middle: str
    theirs: str


def parse(text: str, shortest: int = 7) -> tuple[list[Piece], Style | None]:
    """The lines of a text with LF endings, agreed and disputed in turn. The style is None if there is no dispute."""
    lines, position, style = split(text), 0, None
    pieces: list[Piece] = []

    def find(pattern: str, start: int, end: int) -> int:
        return next((at for at in range(start, end) if re.fullmatch(pattern, lines[at])), end)

    while (opening := find(rf"<{{{shortest},}}( .*)?", position, len(lines))) < len(lines):
        size = len(lines[opening].partition(" ")[0])
        closing = find(rf">{{{size}}}( .*)?", opening, len(lines))
        middle = find(f"={{{size}}}", opening, closing)
        if middle == closing or closing == len(lines):
            break
        base = find(rf"\|{{{size}}}( .*)?", opening, middle)
        disputed = Conflict(lines[opening + 1 : base], lines[base + 1 : middle], lines[middle + 1 : closing])
        pieces += [lines[position:opening], disputed]
        style = Style(lines[opening], lines[base] if base < middle else "", lines[middle], lines[closing])
        position = closing + 1
    return [*pieces, lines[position:]], style


def split(text: str) -> list[str]:
    return text.removesuffix("\n").split("\n") if text else []


def text_of(lines: list[str]) -> str:
    return "".join(f"{line}\n" for line in lines)


def side(pieces: list[Piece], name: str) -> list[str]:
    """The whole file as it would be if `ours` or `theirs` won each conflict."""
    return [line for piece in pieces for line in (getattr(piece, name) if isinstance(piece, Conflict) else piece)]


def merge(git: Git, versions: Conflict) -> list[Piece]:
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, name) for name in Conflict._fields]
        for path, lines in zip(paths, versions, strict=True):
            path.write_bytes(text_of(lines).encode())
        options = ("--stdout", "--diff3", f"--marker-size={_OWN_SIZE}")
        merged = git.output("merge-file", *options, *map(str, paths), fine=_CONFLICT_COUNTS)
    return parse(merged.decode(), _OWN_SIZE)[0]


def marked(conflict: Conflict, style: Style) -> list[str]:
    """The conflict for a person to resolve, without the lines at its edges that both sides share."""
    ours, base, theirs = (list(lines) for lines in conflict)

    def taken_from(edge: int) -> list[str]:
        taken = []
        while ours and theirs and ours[edge] == theirs[edge]:
            if base and base[edge] == ours[edge]:
                base.pop(edge)
            theirs.pop(edge)
            taken.append(ours.pop(edge))
        return taken

    above, below = taken_from(0), taken_from(-1)
    old = [style.base, *base] if style.base else []
    return [*above, style.ours, *ours, *old, style.middle, *theirs, style.theirs, *reversed(below)]
