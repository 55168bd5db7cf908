"""Joining the two sides of one conflict, where what they did is what kb does: adding items, and flipping a status."""

import re
from collections.abc import Callable, Iterator
from difflib import SequenceMatcher
from itertools import pairwise

from compound_kb.records import markup, memory

BLOCK = f"{memory.BEGIN}{memory.END}"  # stands for the whole pointer block while the rest is merged
_HEADING = re.compile(r"#{1,6} ")
_SUPERSEDED = re.compile(r"(?i)(super[sc]eded|replaced)(?!\W*by\W*(n/?a|none|null|tbd)?\W*$)")

IsEntry = Callable[[str], bool]


def join(first: list[str], base: list[str], second: list[str], is_entry: IsEntry) -> list[str] | None:
    """Both sides' lines, the first's first; None if it takes a person."""

    def only_entries(lines: list[str]) -> bool:
        return all(_is_blank(line) or _opens_section(line) or is_entry(line) for line in lines)

    sides = [dict(_changes(base, lines)) for lines in (first, second)]
    shared = {span for span, lines in sides[0].items() if sides[1].get(span) == lines}
    # Prose may lie next to the other side's entries, but two people's prose is never put together.
    own_changes = ([side[span] for span in side.keys() - shared] for side in sides)
    if not any(all(map(only_entries, own)) for own in own_changes):
        return None
    changes = sides[1] | sides[0]
    for start, end in (sides[0].keys() & sides[1].keys()) - shared:
        mine, other = (side[start, end] for side in sides)
        if start == end and (both := _both(mine, other, only_entries)):
            changes[start, end] = both
        elif start == end or not (_flips(base[start], mine) and _flips(base[start], other)):
            return None
    if any(end > next_start for (_, end), (next_start, _) in pairwise(sorted(changes))):
        return None
    joined, position = [], 0
    for (start, end), lines in sorted(changes.items()):
        joined += [*base[position:start], *lines]
        position = end
    return [*joined, *base[position:]]


def _flips(old: str, new: list[str]) -> bool:
    """Of two successors the first stays in the status. Each still names what it replaces, and `kb check` tells."""
    return len(new) == 1 and bool(_SUPERSEDED.search(new[0])) and not _SUPERSEDED.search(old)


def _identity(line: str) -> str:
    """What stays the same about a line when its status is flipped."""
    if re.match(r"(?i)\W*status\b", line):
        return "status"
    link = markup.LINK.search(line) if re.match(r"\s*(\||[-*+]\s|\d+\.\s)", line) else None
    return link[2] if link else line


def _changes(base: list[str], lines: list[str]) -> Iterator[tuple[tuple[int, int], list[str]]]:
    """Spans of the base with what takes their place; single lines where possible, so that neighbours do not clash."""
    matcher = SequenceMatcher(None, list(map(_identity, base)), list(map(_identity, lines)), autojunk=False)
    for _, start, end, new_start, new_end in matcher.get_opcodes():
        new = lines[new_start:new_end]
        if 0 < len(new) < end - start:
            yield (start, end), new
            continue
        for offset, at in enumerate(range(start, end)):
            if new[offset : offset + 1] != [base[at]]:
                yield (at, at + 1), new[offset : offset + 1]
        if added := new[end - start :]:
            yield (end, end), added


def _opens_section(line: str) -> bool:
    return line == BLOCK or bool(_HEADING.match(line))


def _sections(lines: list[str]) -> dict[str, list[str]] | None:
    """The lines under each heading, with those before any under ""."""
    sections: dict[str, list[str]] = {"": []}
    for line in lines:
        if not _opens_section(line):
            sections[next(reversed(sections))].append(line)
        elif line in sections:
            return None
        else:
            sections[line] = []
    return sections


def _both(first: list[str], second: list[str], only_entries: Callable[[list[str]], bool]) -> list[str] | None:
    """Two insertions at one place. A section that both create is there once."""
    mine, other = _sections(first), _sections(second)
    if mine is None or other is None:
        return None
    joined: list[str] = []
    for heading in mine | other:
        lines, more = _trimmed(mine.get(heading, [])), _trimmed(other.get(heading, []))
        if more[: len(lines)] == lines:
            lines = more
        elif lines[: len(more)] != more:
            same = next(at for at, pair in enumerate(zip(lines, more, strict=False)) if pair[0] != pair[1])
            if not only_entries(lines[same:] + more[same:]):
                return None
            present = _items(lines[same:])
            for item in _items(more[same:]):
                if item not in present:
                    lines += item
        if heading:
            if joined or _is_blank(first[0]):
                joined.append("")
            joined.append(heading)
        joined += lines
    joined = _trimmed(joined)
    if _is_blank(first[-1]):
        joined.append("")
    return joined


def _is_blank(line: str) -> bool:
    return not line.strip()


def _items(lines: list[str]) -> list[list[str]]:
    """Each line with the indented ones that continue it."""
    items: list[list[str]] = []
    for line in lines:
        if items and line[:1].isspace():
            items[-1].append(line)
        else:
            items.append([line])
    return items


def _trimmed(lines: list[str]) -> list[str]:
    return lines[: max((at + 1 for at, line in enumerate(lines) if line.strip()), default=0)]
