"""Reading a file by the reader that its kind names, and the stock readers."""

import posixpath

from compound_kb.records import common, memory, roles
from compound_kb.records.decisions import reader, status
from compound_kb.records.decisions.forms import views
from compound_kb.records.document import MAX_BYTES, Document, Flaw
from compound_kb.records.record import RETIRED, Parsed
from compound_kb.repo.layout import Layout
from compound_kb.tables import load
from compound_kb.tables.kinds import KINDS
from compound_kb.text import printable

OWN_SKILL = "kb-retro"  # part of the tool, and nothing that the repository has learned
_READ_FOR_ANY_KIND = ("area", "tags", "paths", "symptoms", "applies_when", "basis", "error_class", "lesson")


def read_lesson(kind: str, path: str, name_in_store: str, document: Document) -> list[Parsed]:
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


def read_skill(kind: str, path: str, name_in_store: str, document: Document) -> list[Parsed]:
    if name_in_store.count("/") != 1 or posixpath.basename(path) != "SKILL.md":
        return []
    if posixpath.dirname(name_in_store) == OWN_SKILL:
        return []
    title = "" if document.title_section else document.value("name")
    return [common.parse(path, kind, document, roles.text_by_role(document), title)]


def read_note(kind: str, path: str, name_in_store: str, document: Document) -> list[Parsed]:
    """As a lesson, with the row's own fields as its facts."""
    found = read_lesson(kind, path, name_in_store, document)
    for record, _ in found:
        for key in KINDS[kind].flags:
            if document.values(key) and key not in _READ_FOR_ANY_KIND:
                record.facts[key] = list(map(printable, document.values(key)))
    return found


def read(kind: str, path: str, name_in_store: str, document: Document) -> list[Parsed]:
    if kind == "memory":
        return memory.read(path, name_in_store, document)
    found: list[Parsed] = load(KINDS[kind].reader)(kind, path, name_in_store, document)
    return found


def read_file(layout: Layout, path: str, content: bytes) -> list[Parsed]:
    """The records in a file. A damaged one is still read as far as possible, and says what is wrong."""
    kind = layout.kind_at(path)
    if kind is None:
        return []
    text = content[:MAX_BYTES].decode("utf-8", "replace")
    document = Document(text)
    if len(content) > MAX_BYTES:
        document.flaw = Flaw(1, f"it is larger than {MAX_BYTES:,} bytes", "Split it.")
    elif "\0" in text or text.encode() != content:
        line = document.line_at(max(text.find("\ufffd"), 0))
        document.flaw = Flaw(line, "it is not saved as UTF-8", "Save it as UTF-8.")
    folder = next((folder for folder, _ in layout.folders if path.startswith(f"{folder}/")), "")
    found = read(kind, path, path.removeprefix(f"{folder}/"), document)
    for record, _ in found if kind == "decision" and layout.statuses else ():
        reader.map_status(record, views.document(record.path, text), layout.statuses)
    return found
