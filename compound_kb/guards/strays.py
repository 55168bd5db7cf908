"""Frontmatter that a guard ignores, although whoever wrote it meant the guard to act on it."""

import difflib
from collections.abc import Iterator

from compound_kb.guards.definition import KEYS, Fault
from compound_kb.guards.types.guard import Guard
from compound_kb.records import common
from compound_kb.records.decisions import status
from compound_kb.records.document import Document

_OF_ANY_RECORD = (
    *common.DATE_KEYS,
    *common.SYMPTOM_KEYS,
    *("title", "summary", "description", "applies_when", "area", "module", "component", "components", "tags"),
    *("keywords", "error_class", "basis", "checklist", "promoted_to", "source", "recurred", "distinct_from"),
    *("status", "supersedes", "superseded_by", "lesson", "after_recurrences"),
    *("author", "authors", "owner", "updated", "last_updated", "category"),
)
_LIVE = ("active", "enabled", "live", "stale", "proven", "unproven")
_TO_SWITCH_OFF = "To switch it off, write `status: deprecated`; to make it only warn, `action: warn`."
_FOR_EXCEPTIONS = ("exclude", "excludes", "except", "exceptions", "ignore", "skip", "allow", "exclude_paths")


def ignored(guard: Guard, document: Document) -> Iterator[Fault]:
    """Of a live guard that runs."""
    for key in document.meta:
        if key not in KEYS and key not in _OF_ANY_RECORD:
            yield Fault(key, f"`{key}` is not a key of a guard, so it changes nothing. {_cure(guard, key)}")
        elif key in ("error", "scope") and not guard.fact(key):
            yield Fault(key, f"`{key}` changes nothing here. It is for a command guard with one `error`. Remove it.")
    said = document.value("status")
    if said and said.lower() not in _LIVE and status.meaning(said) != "accepted":
        yield Fault("status", f"`status: {said}` means nothing to a guard, so it still runs. {_TO_SWITCH_OFF}")


def _cure(guard: Guard, key: str) -> str:
    own = (*guard.NEEDS, *guard.TAKES, "branches", "action", "bad", "good")
    if key in ("enabled", "disabled", "active", "severity", "level"):
        return _TO_SWITCH_OFF
    if key in _FOR_EXCEPTIONS:
        ways = {"paths": "files with a `!` glob in `paths`", "unless": "matches with a pattern in `unless`"}
        if offered := [way for name, way in ways.items() if name in own]:
            return f"Leave out {', or '.join(offered)}."
    if key in (*common.PATH_KEYS, "include") and "paths" in own:
        return "Did you mean `paths`?"
    if meant := difflib.get_close_matches(key, (*own, *_OF_ANY_RECORD), 1, 0.7):
        return f"Did you mean `{meant[0]}`?"
    return f"Remove it, or move it into the text. A {guard.fact('type')} guard takes: {', '.join(own)}."
