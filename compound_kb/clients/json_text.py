"""Adding to and removing from a JSON file by span, so that the rest of it stays as its owner formatted it."""

import json
import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

_GAP = re.compile(r"[\s,:\ufeff]*")
_STRING_OR_COMMENT = re.compile(r'("(?:[^"\\]|\\.)*+")|//[^\r\n]*|/\*(?s:.*?)(?:\*/|\Z)')
_read = json.JSONDecoder().raw_decode

Step = str | int


class _Member(NamedTuple):
    key: Step
    start: int
    value_start: int
    end: int


def without_comments(text: str) -> str:
    """With spaces in their place, so that every position stays the same."""
    return _STRING_OR_COMMENT.sub(lambda found: found[1] or re.sub(r"[^\r\n]", " ", found[0]), text)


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
    bare = without_comments(text)
    opening = _opening(bare, path)
    members = _members(bare, opening)
    indented = re.search(r'\n([ \t]+)["\[\]{}]', text)
    unit, newline = indented[1] if indented else "  ", "\r\n" if "\r\n" in text else "\n"
    inside = newline + unit * (len(path) + 1)
    written = inside + (f"{json.dumps(key)}: " if key else "") + json.dumps(value, indent=unit).replace("\n", inside)
    end = members[-1].end if members else opening + 1
    closing = _past_gap(bare, end)
    comments = text[end:closing].rstrip()  # they stay with what they follow
    if members or comments:
        return f"{text[:end]}{',' if members else ''}{comments}{written}{text[end + len(comments) :]}"
    return f"{text[:end]}{written}{newline}{unit * len(path)}{text[closing:]}"


def replaced(text: str, path: Sequence[Step], value: Any) -> str:
    start = _opening(text, path)
    return text[:start] + json.dumps(value) + text[_read(text, start)[1] :]


def blanks(text: str, path: Sequence[Step] = (), depth: int = 2) -> dict[str, str]:
    """The empty objects and lists near the top, each with the white space inside it."""
    text = without_comments(text)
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
    bare = without_comments(text)
    opening = _opening(bare, path[:-1])
    members = _members(bare, opening)
    at = [member.key for member in members].index(path[-1])
    member = members[at]
    start, end = members[at - 1].end if at else opening + 1, _past_gap(bare, member.end)
    if len(members) == 1 and not (text[start : member.start] + text[member.end : end]).strip():
        gap = kept.get(json.dumps(path[:-1]))
        if gap is None and path[:-1]:
            return removed(text, path[:-1], kept)
        return text[:start] + (gap or "") + text[end:]
    if not at and len(members) > 1:
        comma = bare.index(",", member.end)
        return text[: member.start] + (text[member.end : comma] + text[comma + 1 :]).lstrip()
    before, rest = text[start : member.start], text[member.end :]
    if at:
        comma = bare.index(",", start) - start
        before = before[:comma] + before[comma + 1 :]
    # A comment that runs to the end of its line must not swallow what follows.
    needs_its_newline = before.strip() and not re.match(r"[ \t]*\r?\n", rest)
    return text[:start] + (before if needs_its_newline else before.rstrip()) + rest
