"""Patterns, which RE2 runs in linear time. Loading it costs more than a hook may, so plain text is tried first."""

from __future__ import annotations

import re
from functools import lru_cache

from compound_kb.errors import KbError
from compound_kb.text import composed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    Clues = list[list[str]]  # every match holds one text of each inner list

_TOKEN = (
    r"(?s)\\Q.*?(?:\\E|\Z)|\\[pPx]\{[^}]*\}|\\[pP].|\\x..|\\\d+|\\.|\[\^?\]?(?:\[:\^?\w+:\]|\\.|[^\]])*\]"
    r"|\(\?[\w-]*\)|\((?:\?(?:P?<\w+>|[\w-]*:))?|(?:[*+?]|\{\d+(?:,\d*)?\})\??|."
)


@lru_cache(maxsize=1024)
def compiled(pattern: str) -> Any:
    import re2

    options = re2.Options()
    options.log_errors, options.never_capture = False, True
    try:
        return re2.compile(f"(?m){composed(pattern)}".encode(errors="replace"), options)
    except re2.error as error:
        said = error.args[0].decode(errors="replace") if isinstance(error.args[0], bytes) else str(error)
        lacking = re.search(r"\(\?<?[=!]|\\[1-9]", pattern)
        cure = "RE2 has no lookaround or backreference; put exceptions in `unless`" if lacking else "Correct it"
        raise KbError(f"`{pattern}` is not a valid pattern ({said.replace('(?m)', '', 1)}). {cure}.") from None


def found(pattern: str, text: str) -> bool:
    return compiled(pattern).search(composed(text).encode(errors="replace")) is not None


def may_match(needed: Clues, folded: str) -> bool:
    """False only if the pattern with these clues cannot match this case-folded text."""
    return all(any(clue in folded for clue in choices) for choices in needed)


def clues(pattern: str) -> Clues:
    """The plain texts that every match of a valid pattern holds, the most telling first."""
    tokens = re.findall(_TOKEN, composed(pattern))
    # These two stand for no single item, so a repetition after them reaches further back.
    if any(token.startswith("\\Q") or re.fullmatch(r"\(\?[\w-]*\)", token) for token in tokens[1:]):
        return []
    return _group(iter(tokens))


def _group(tokens: Iterator[str]) -> Clues:
    branches: list[list[str | Clues]] = [[]]
    for token in tokens:
        items = branches[-1]
        if token == ")":
            break
        if token == "|":
            branches.append([])
        elif token[0] == "(":
            items.append([] if token[-1] == ")" else _group(tokens))
        elif token[0] in "*+?" or (token[0] == "{" and token[1:]):
            items[-1:] = [*items[-1:], []] if token[0] == "+" else [[]]
        else:
            plain = re.fullmatch(r"\\([^\w])|([^.^$])", token) if token.isascii() else None
            items.append(token[-1].lower() if plain else [])
    each = [_sequence(items) for items in branches]
    if len(each) == 1:
        return each[0]
    return [[clue for needed in each for clue in needed[0]]] if all(each) else []


def _sequence(items: list[str | Clues]) -> Clues:
    needed: Clues = []
    run = ""
    for item in [*items, []]:
        if isinstance(item, str):
            run += item
        else:
            needed += [[run], *item] if run else item
            run = ""
    return sorted(needed, key=lambda choices: -min(map(len, choices)))
