"""One reader for each kind of file."""

import posixpath
from collections.abc import Callable
from functools import partial

from compound_kb.guards import reader as guards
from compound_kb.records import common, memory, open_items, roles
from compound_kb.records.decisions import reader as decisions
from compound_kb.records.decisions import status
from compound_kb.records.document import MAX_BYTES, Document, Flaw
from compound_kb.records.record import RETIRED, Parsed
from compound_kb.repo.layout import Layout

Reader = Callable[[str, str, Document], list[Parsed]]

OWN_SKILL = "kb-retro"  # part of the tool, and nothing that the repository has learned


def _lesson(kind: str, path: str, name_in_store: str, document: Document) -> list[Parsed]:
    if not common.may_be_record(name_in_store):
        return []
    parsed = common.parse(path, kind, document, roles.text_by_role(document))
    record, stated = parsed.record, document.value("status")
    record.superseded_by = [name for said in record.superseded_by for name in status.references(said) or [said]]
    if record.superseded_by:
        record.status = "superseded"
    elif (meant := status.meaning(stated)) in RETIRED:
        record.status, record.superseded_by = meant, status.references(stated.partition(" by ")[2])
    elif stated.lower() == "stale":
        record.status = "stale"
    return [parsed]


def _skill(path: str, name_in_store: str, document: Document) -> list[Parsed]:
    if name_in_store.count("/") != 1 or posixpath.basename(path) != "SKILL.md":
        return []
    if posixpath.dirname(name_in_store) == OWN_SKILL:
        return []
    title = "" if document.title_section else document.value("name")
    return [common.parse(path, "skill", document, roles.text_by_role(document), title)]


def _guard(path: str, name_in_store: str, document: Document) -> list[Parsed]:
    found = _lesson("guard", path, name_in_store, document)
    for record, _ in found:
        guards.complete(record, document)
    return found


READERS: dict[str, Reader] = {
    "solution": partial(_lesson, "solution"),
    "checklist": partial(_lesson, "checklist"),
    "rule": partial(_lesson, "rule"),
    "decision": decisions.read,
    "skill": _skill,
    "memory": memory.read,
    "guard": _guard,
    **{kind: partial(open_items.read, kind) for kind in ("failure", "hold", "prediction", "conflict")},
}


def read_file(layout: Layout, path: str, content: bytes) -> list[Parsed]:
    """The records in a file. A damaged one is still read as far as possible, and says what is wrong."""
    kind = layout.kind_at(path)
    if kind is None:
        return []
    text = content[:MAX_BYTES].decode("utf-8", "replace")
    document = Document(text)
    if len(content) > MAX_BYTES:
        document.flaw = Flaw(1, f"it is larger than {MAX_BYTES:,} bytes")
    elif "\0" in text or text.encode() != content:
        document.flaw = Flaw(document.line_at(max(text.find("\ufffd"), 0)), "it is not saved as UTF-8")
    folder = next((folder for folder, _ in layout.folders if path.startswith(f"{folder}/")), "")
    return READERS[kind](path, path.removeprefix(f"{folder}/"), document)
