"""The decisions in a file of any form, as records."""

import posixpath
import re

from compound_kb.records import common, markup, roles
from compound_kb.records.decisions import reader, status
from compound_kb.records.decisions.fields import read_fields
from compound_kb.records.decisions.forms import views
from compound_kb.records.decisions.forms.entries import Entry, Heading, entries_in
from compound_kb.records.decisions.names import name_of, place_of
from compound_kb.records.document import Document, ends_lines_in_cr
from compound_kb.records.record import Parsed
from compound_kb.repo.log_files import is_named_as_a_log, reads_as_a_log


def read(kind: str, path: str, name_in_store: str, document: Document) -> list[Parsed]:
    """`name_in_store` is the whole path where the store is that one file."""
    place = place_of(path)
    text = views.as_markdown(
        path, document.text.replace("\r", "\n") if ends_lines_in_cr(document.text) else document.text
    )
    if name_in_store == path or (is_named_as_a_log(path) and reads_as_a_log(path, text)):
        found = [each for entry in entries_in(text, path) for each in _read_entry(kind, path, entry)]
        if found or name_in_store == path:
            if found and document.flaw:
                record = found[0].record
                record.flaw_line, record.flaw, record.flaw_cure = document.flaw
            return found
    if place.is_markdown_file:
        return reader.read(kind, path, name_in_store, document)
    seen = document if text is document.text else Document(text)
    seen.flaw = document.flaw
    has_folder = place.ending.startswith("/")
    if has_folder and ("/" not in name_in_store or _heads_a_group(path, seen)):
        return []
    found = reader.read(kind, path, f"{posixpath.splitext(name_in_store)[0]}.md", seen)
    for record, _ in found if has_folder else ():
        record.date = record.date or common.date_in(common.date_in_name(place.stem))
        if not seen.title_section and not seen.value("title"):
            record.title = common.title_of(seen, place.stem)
    return found


def _heads_a_group(path: str, page: Document) -> bool:
    """`02-storage/README.md` may introduce the decisions in that folder, and be none itself."""
    if status.places(read_fields(page)) or roles.find_section(page, "decision", "context"):
        return False
    name = name_of(path)
    lists_them = any("/" not in target and name_of(target) for _, target in markup.LINK.findall(page.text))
    return lists_them or not name or len(name.mark) < 3


def _read_entry(kind: str, file: str, entry: Entry) -> list[Parsed]:
    document, path = Document(entry.markdown), f"{file}#{entry.anchor}"
    # It is read as a numbered file, which is a record whatever it says.
    found = reader.read(kind, "0.md", "0.md", document)
    parts = roles.text_by_role(document)
    told = {roles.role_of(field.name): field.value for field in reversed(read_fields(document))}
    for record, facets in found:
        record.path, record.line = path, entry.start + 1
        title = markup.prose(entry.heading.title)
        flag = re.search(r"(?i)\s*[(\[]([^()\[\]]+)[)\]]$", title)
        if flag and status.opens_with_status(flag[1]) and (len(flag[1].split()) == 1 or " by " in flag[1].lower()):
            title = title[: flag.start()]
            if record.live and (meant := status.meaning(flag[1])) != "unknown":
                record.status, record.superseded_by = meant, status.references(flag[1].lower().partition(" by ")[2])
        if record.status == "unknown" and (title.startswith("~~") or _is_retired_group(entry.group)):
            record.status = "deprecated"
        record.title = title.strip("~") or record.title
        record.date = record.date or entry.heading.date or Heading.of(entry.group).date
        if "decision" not in parts and told.get("decision"):
            record.gist = common.summary(told["decision"])
        return [Parsed(record, facets._replace(title=record.title))]
    return []


def _is_retired_group(heading: str) -> bool:
    return status.opens_with_status(heading) and status.meaning(heading) in ("superseded", "deprecated", "rejected")
