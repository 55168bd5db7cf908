"""Choosing among the records that fit, and wording them for an agent."""

from __future__ import annotations

import os
import re

from compound_kb.search import recall
from compound_kb.search.index import Index
from compound_kb.search.usage import Usage
from compound_kb.tables import kinds, load
from compound_kb.text import one_line, printable, shorten
from compound_kb.wrappers import without_wrappers

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

OPENING = "kb: what this repository has learned"
_TRUST = {"observed": 1.1, "assumed": 0.85}
_NAMED_PATHS = 5
_SHARED = 0.9  # of two lessons that fit as well, this repository's own comes first


def chosen(index: Index, text: str, paths: Sequence[str] = (), limit: int = recall.LIMIT) -> list[dict[str, Any]]:
    """Fit decides whether a record is given at all. Trust and use decide only the order."""
    if any(load(row.mutes_recall)(index) for row in kinds.ROWS if row.mutes_recall):
        return []
    found = recall.recall(index, text, [*paths, *_files_named(without_wrappers(text[:2000]), index.location.root)])
    if not found:
        return []

    from compound_kb.search import deliveries

    usage = Usage(index.location)
    found = deliveries.without_dismissed(usage, found, text)
    if len(found) > 1:
        found.sort(key=lambda each: -each["score"] * priority(each, usage))
    return _with_warnings(index, found[:limit]) if found else []


def _with_warnings(index: Index, records: list[dict[str, Any]]) -> list[dict[str, Any]]:
    from compound_kb.staleness import notes  # most calls give nothing, and so do without it

    return notes.with_warnings(index.location, records)


def _files_named(text: str, root: str) -> list[str]:
    """A name without a folder must exist, or `Node.js` would pass for a file."""
    if "." not in text:
        return []
    # Parentheses and `@` end a name, but for a router's folders: `app/(shop)/@modal/page.tsx`.
    spelled = re.findall(r"(?:\([\w.-]+\)(?=/)|(?<=/)(?:@|\(\.+\))|[^\s'\"`,;:()@])+", text)
    words = (word.removeprefix("./").rstrip(".?!") for word in spelled)
    named = [word for word in words if "." in word[1:] and ("/" in word or os.path.isfile(f"{root}/{word}"))]
    return named[:_NAMED_PATHS]


def priority(record: dict[str, Any], usage: Usage) -> float:
    """A lesson that was seen to work, or that agents use, outranks one that fits as well."""
    trust = _TRUST.get(record["basis"], 1) * (_SHARED if record["origin"] else 1)
    return trust * usage.weight(record["path"], record["date"])


def described(record: dict[str, Any]) -> dict[str, Any]:
    facts = {key: record[key] for key in ("path", "kind", "title", "status", "basis", "gist", "why", "origin")}
    return facts | {"score": round(record["score"], 2), "warning": record.get("warning", "")}


def worded(records: Sequence[dict[str, Any]]) -> str:
    """For each: its rule, its fix and its path."""
    lines = []
    for record in records:
        status = "" if record["status"] in ("active", "accepted", "unknown") else record["status"]
        status = record.get("written_status") or status
        origin = record["origin"] and f"from the shared store {record['origin']}"
        remarks = ", ".join(filter(None, (record["kind"], status, record["basis"], origin)))
        lines.append(f"- {shorten(record['title'], 200)} ({remarks})")
        if record.get("warning"):
            lines.append(f"  Warning: {one_line(record['warning'])}")
        if record["gist"]:
            lines.append(f"  {kinds.KINDS[record['kind']].gist_label}: {one_line(record['gist'])}")
        lines.append(f"  Read: {_command_to_show(record['path']) if origin else one_line(record['path'])}")
    return printable("\n".join(lines))


def _command_to_show(ref: str) -> str:
    """A shared record is no file here. An agent will run this, so a stranger's file name must stay one word."""
    word = ref if re.fullmatch(r"[\w:./-]+", ref) else "'" + ref.replace("'", "'\\''") + "'"
    return f"kb show {word}"
