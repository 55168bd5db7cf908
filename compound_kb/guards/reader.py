"""A guard's file as a record. Its status is never taken from the file: its examples are run each time it is read."""

import difflib
import re

import yaml

from compound_kb.guards import definition
from compound_kb.guards.definition import BROKEN, KEYS, Facts, Fault
from compound_kb.guards.types.guard import Guard
from compound_kb.records import common, readers, roles
from compound_kb.records.candidate import VERBATIM
from compound_kb.records.document import Document, normal_key
from compound_kb.records.record import Parsed, Record
from compound_kb.repo.layout import Layout

# A near miss of a later key only warns, since a guard that was written before that key must keep running.
_FIRST_KEYS = [key for key in KEYS if key not in ("branches", "error", "scope")]


def read(kind: str, path: str, name_in_store: str, document: Document) -> list[Parsed]:
    found = readers.read_lesson(kind, path, name_in_store, document)
    for record, _ in found:
        _complete(record, document)
    return found


def _complete(record: Record, document: Document) -> None:
    """Add what only a guard has to a record that was read like any other."""
    facts = definition.tidied({key: _values(document, key) for key in KEYS})
    for key in _meaningless_later_keys(facts):
        del facts[key]
    parts = roles.text_by_role(document)
    record.facts |= facts | {"reason": [common.summary(parts.get("problem") or parts.get("", ""))]}
    record.facts["cure"] = [common.summary(parts.get("fix", ""))]
    if not record.live:
        return
    if record.flaw:
        record.facts["fault"] = [f"It cannot be read: {record.flaw}. Correct that.", str(record.flaw_line)]
    elif fault := _misnamed(document) or definition.first_fault(facts):
        record.facts["fault"] = [fault.message, str(line_of(document, fault.key, fault.item))]
    record.status = BROKEN if record.fact("fault") else definition.status_of(facts)


def _meaningless_later_keys(facts: Facts) -> set[str]:
    """An older guard may have used these names for notes of its own, and must keep running."""
    if facts.get("type") != ["command"] or len(facts.get("error", ())) != 1:
        return facts.keys() & {"error", "scope"}
    return set()


def guard_of(record: Record, layout: Layout) -> Guard:
    if record.fact("fault"):
        fault, line = record.facts["fault"]
        return Guard({"path": record.path, "facts": {}, "places": {}, "fault": fault, "fault_line": int(line)})
    guard = ready({key: record.facts[key] for key in KEYS if key in record.facts}, layout, record.path)
    guard.title, guard.lesson = record.title, record.lesson
    guard.reason, guard.cure = record.fact("reason"), record.fact("cure")
    return guard


def ready(facts: Facts, layout: Layout, path: str = "") -> Guard:
    """Lessons quote their mistakes, so a guard reads a store only if one of its globs starts there."""
    guard = definition.built(facts, path)
    stores = [
        *(place if layout.is_one_file(place) else f"{place}/" for place, _ in layout.folders),
        *layout.line_files(),
    ]
    named = [f"{glob.lstrip('/')}/" for glob in facts.get("paths", ())]
    guard.spared = [store for store in stores if not any(glob.startswith(store) for glob in named)]
    return guard


def line_of(document: Document, key: str, item: int | None = 0) -> int:
    """Of that item of its list; with None, of the key itself."""
    root = document.header and yaml.compose(document.text[slice(*document.header)], Loader=yaml.BaseLoader)
    if not document.header or not isinstance(root, yaml.MappingNode):
        return 1
    for name, node in reversed(root.value):
        if normal_key(str(name.value)) == key:
            items = node.value if isinstance(node, yaml.SequenceNode) else []
            place = items[item] if item is not None and item < len(items) else name
            return document.line_at(document.header[0]) + int(place.start_mark.line)
    return 1


def _values(document: Document, key: str) -> list[str]:
    said = document.meta.get(key, [])
    items = said if isinstance(said, list) else [said]
    if key in VERBATIM and all(isinstance(item, str) for item in items):
        return [item.strip("\n") for item in items]
    return document.values(key)


def _misnamed(document: Document) -> Fault | None:
    """A misspelt key or an unquoted value would change what the guard does without a word."""
    for key, said in document.meta.items():
        if key not in KEYS and (meant := difflib.get_close_matches(key, _FIRST_KEYS, 1, 0.82)):
            return Fault(key, f"`{key}` is not a key of a guard. Did you mean `{meant[0]}`?")
        nested = isinstance(said, list) and (key in ("pattern", "unless") or any(isinstance(i, list) for i in said))
        if key in KEYS and (nested or isinstance(said, dict)):
            return Fault(key, f"YAML does not read `{key}` as text. Put single quotes around its value.")
    written = re.findall(r"(?m)^(\w+) *:", document.text[slice(*document.header)]) if document.header else []
    twice = next((key for key in KEYS if list(map(normal_key, written)).count(key) > 1), "")
    return Fault(twice, f"`{twice}` is given twice, and only the last would count. Keep one.") if twice else None
