"""Joining two versions of a record's frontmatter key by key, each key in the form that its writer gave it."""

import re

from compound_kb.records import header
from compound_kb.records.common import PATH_KEYS, SYMPTOM_KEYS
from compound_kb.records.document import Document, normal_key
from compound_kb.sync.markers import split, text_of

_LISTS = (*SYMPTOM_KEYS, *PATH_KEYS, "tags", "keywords", "applies_when", "recurred", "distinct_from", "amended_by")
_KEY = re.compile(r"[\"']?(\w[\w -]*+)[\"']?[ \t]*:")


def apart(lines: list[str]) -> tuple[list[str], list[str]]:
    """The lines down to the one that closes the frontmatter, and the rest."""
    document = Document(text_of(lines))
    count = document.line_at(document.body_start) - 1 if document.header else 0
    return lines[:count], lines[count:]


def join(first: list[str], base: list[str], second: list[str]) -> list[str] | None:
    """None if it takes a person."""
    if base in (first, second) or first == second:
        return second if first == base else first
    mine, old, other = _by_key(first), _by_key(base), _by_key(second)
    joined: list[str] = []
    for key in mine | other:
        versions = [each.get(key, []) for each in (mine, old, other)]
        if (lines := _key_joined(key, *versions)) is None:
            return None
        joined += lines
    return [*joined, (first or second)[-1]]


def _by_key(lines: list[str]) -> dict[str, list[str]]:
    """What stands above the first key is under ""."""
    keyed: dict[str, list[str]] = {"": []}
    key = ""
    for line in lines[:-1]:
        key = normal_key(found[1]) if (found := _KEY.match(line)) else key
        keyed.setdefault(key, []).append(line)
    return keyed


def _key_joined(key: str, first: list[str], base: list[str], second: list[str]) -> list[str] | None:
    if base in (first, second) or first == second:
        return second if first == base else first
    mine, old, other = (Document(text_of(["---", *lines, "---"])) for lines in (first, base, second))
    if key == "superseded_by" or all("supersede" in each.value(key).lower() for each in (mine, other)):
        return first if key in ("superseded_by", "status") else None
    kept = all(item in each.values(key) for item in old.values(key) for each in (mine, other))
    if key not in _LISTS or not kept or mine.flaw or other.flaw or not first:
        return None
    added = [item for item in other.values(key) if item not in mine.values(key)]
    try:
        return split(header.extend_list(mine.text, key, added))[1:-1] if added else first
    except header.SpliceError:
        return None
