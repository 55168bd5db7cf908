"""Markdown tables with their columns lined up, as Prettier writes them."""

import re
import unicodedata
from itertools import groupby

_RULE_CELL = re.compile(r"(:?)-+(:?)")


def _cells(row: str) -> list[str]:
    return [cell.strip() for cell in re.split(r"(?<!\\)\|", re.sub(r"^\||(?<!\\)\|$", "", row.strip()))]


def _width(cell: str) -> int:
    if cell.isascii():
        return len(cell)
    shown = (sign for sign in cell if unicodedata.category(sign) not in ("Mn", "Cf"))
    return sum(2 if unicodedata.east_asian_width(sign) in "WF" else 1 for sign in shown) + _widened_emoji(cell)


def _widened_emoji(cell: str) -> int:
    return sum(unicodedata.east_asian_width(sign) not in "WF" for sign in re.findall("(.)\ufe0f", cell))


def is_table(rows: list[str]) -> bool:
    is_even = len({len(_cells(row)) for row in rows}) == 1
    return len(rows) > 1 and is_even and all(map(_RULE_CELL.fullmatch, _cells(rows[1])))


def aligned(rows: list[str]) -> list[str]:
    head, rule, *body = map(_cells, rows)
    widths = [max(3, *map(_width, column)) for column in zip(head, *body, strict=True)]
    sides = [(cell.startswith(":"), cell.endswith(":")) for cell in rule]

    def padded(cell: str, width: int, side: tuple[bool, bool]) -> str:
        spare = width - _width(cell)
        before = 0 if not side[1] else spare // 2 if side[0] else spare
        return " " * before + cell + " " * (spare - before)

    lines = [list(map(padded, row, widths, sides)) for row in (head, *body)]
    lines.insert(1, [f"{':' * a}{'-' * (width - a - b)}{':' * b}" for width, (a, b) in zip(widths, sides, strict=True)])
    return [f"| {' | '.join(cells)} |" for cells in lines]


def _is_aligned(rows: list[str]) -> bool:
    bare = [row.rstrip("\r") for row in rows]
    return len(bare) > 1 and _width(bare[0]) == len(bare[1]) and is_table(bare) and aligned(bare) == bare


def kept_aligned(before: str, after: str) -> str:
    """The edited text, with each table that was lined up before the edit lined up again."""

    def runs(text: str) -> list[list[str]]:
        return [list(run) for _, run in groupby(text.split("\n"), lambda line: line.startswith("|"))]

    neat = list(filter(_is_aligned, runs(before)))
    lines = []
    for rows in runs(after):
        if any(rows[:2] == old[:2] for old in neat) and is_table(rows):
            rows = [new + "\r" * old.endswith("\r") for old, new in zip(rows, aligned(rows), strict=True)]
        lines += rows
    return "\n".join(lines)
