"""Adding to and removing from a JSON file by span, so that the rest of it stays as its owner formatted it."""

import json
import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

_GAP = re.compile(r"[\s,:\ufeff]*")
_read = json.JSONDecoder().raw_decode

Step = str | int


class _Member(NamedTuple):
    key: Step
    start: int
    value_start: int
    end: int


def _past_gap(text: str, position: int) -> int:
    found = _GAP.match(text, position)
    return found.end() if found else position


def _members(text: str, opening: int) -> list[_Member]:
    members: list[_Member] = []
    position = _past_gap(text, opening + 1)
    while text[position] not in "]}":
        key, value_start = _read(text, position) if text[opening] == "{" else (len(members), position)
        value_start = _past_gap(text, value_start)
        members.append(_Member(key, position, value_start, _read(text, value_start)[1]))
        position = _past_gap(text, members[-1].end)
    return members


def _opening(text: str, path: Sequence[Step]) -> int:
    position = _past_gap(text, 0)
    for step in path:
        position = {member.key: member.value_start for member in _members(text, position)}[step]
    return position


def added(text: str, path: Sequence[Step], key: str | None, value: Any) -> str:
    """With one more member at the end of the object or, if `key` is None, of the list at `path`."""
    opening = _opening(text, path)
    members = _members(text, opening)
    indented = re.search(r"\n([ \t]+)", text)
    unit, newline = indented[1] if indented else "  ", "\r\n" if "\r\n" in text else "\n"
    inside = newline + unit * (len(path) + 1)
    written = inside + (f"{json.dumps(key)}: " if key else "") + json.dumps(value, indent=unit).replace("\n", inside)
    if members:
        return f"{text[: members[-1].end]},{written}{text[members[-1].end :]}"
    return f"{text[: opening + 1]}{written}{newline}{unit * len(path)}{text[_past_gap(text, opening + 1) :]}"


def replaced(text: str, path: Sequence[Step], value: Any) -> str:
    start = _opening(text, path)
    return text[:start] + json.dumps(value) + text[_read(text, start)[1] :]


def blanks(text: str, path: Sequence[Step] = (), depth: int = 2) -> dict[str, str]:
    """The empty objects and lists near the top, each with the white space inside it."""
    opening = _opening(text, path)
    if text[opening] not in "{[":
        return {}
    members = _members(text, opening)
    if not members:
        return {json.dumps(path): text[opening + 1 : _past_gap(text, opening + 1)]}
    inner = (blanks(text, [*path, member.key], depth - 1) for member in members if depth)
    return {where: gap for found in inner for where, gap in found.items()}


def removed(text: str, path: Sequence[Step], kept: Mapping[str, str]) -> str:
    """Without the member at `path`, or any object or list that it leaves empty, unless that is in `kept` blanks."""
    opening = _opening(text, path[:-1])
    members = _members(text, opening)
    if len(members) == 1:
        gap = kept.get(json.dumps(path[:-1]))
        if gap is None and path[:-1]:
            return removed(text, path[:-1], kept)
        return text[: opening + 1] + (gap or "") + text[_past_gap(text, members[0].end) :]
    at = [member.key for member in members].index(path[-1])
    start, end = (members[at - 1].end, members[at].end) if at else (members[0].start, members[1].start)
    return text[:start] + text[end:]
