"""A new entry in a log that is one file, written like the latest one."""

import re
from collections.abc import Sequence
from datetime import date

from compound_kb.records import roles
from compound_kb.records.decisions import editing
from compound_kb.records.decisions.fields import read_fields
from compound_kb.records.decisions.forms.entries import DATE, Entry, Heading, Linked, entries_in
from compound_kb.records.decisions.forms.view import Unfaithful
from compound_kb.records.document import Document

_DATE_FORMS = ("%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%Y-%m")
_REASONS = ("rationale", "reason", "reasoning", "because")


def oldest_first(entries: Sequence[Entry]) -> list[Entry]:
    keys = [(int(entry.heading.digits or 0), entry.heading.date or _date_of(entry)) for entry in entries]
    known = [key for key in keys if key != (0, "")]
    return list(reversed(entries) if known and known[0] > known[-1] else entries)


def _date_of(entry: Entry) -> str:
    return next(iter(re.findall(r"(?i)date\W+(\d{4}-\d\d-\d\d)", entry.markdown)), "")


def heading_after(entries: Sequence[Entry], title: str, last_number: int, today: str) -> str:
    """The title with a number and a date, where the latest entry has them."""
    if not entries:
        return f"{last_number + 1}. {title}"
    model = oldest_first(entries)[-1].heading
    lead = model.lead
    if model.number:
        number = str(last_number + 1).zfill(len(model.digits))
        lead = lead[: model.number[0]] + number + lead[model.number[1] :]

    def dated(written: re.Match[str]) -> str:
        shape = re.sub(r"\d", "0", written[0])
        form = next((form for form in _DATE_FORMS if re.sub(r"\d", "0", date(2000, 1, 1).strftime(form)) == shape), "")
        return date.fromisoformat(today).strftime(form) if form else today

    lead = DATE.sub(dated, re.sub(r"^[^\w\[(#]+", "", lead))
    return lead + (": " if lead[-1:].isalnum() else "") + title + DATE.sub(dated, model.tail)


def with_entry(text: str, file: str, markdown: str) -> str:
    """`markdown` is the decision as a file of its own."""
    document, entries = Document(text), entries_in(text, file)
    if not entries:
        if any(line.text.strip() for section in document.sections[2:] for line in section.lines):
            raise Unfaithful("kb cannot tell its decisions apart")
        return (document if text.strip() else Document("# Decisions\n")).appended(_lowered(markdown, 1, file))
    latest = oldest_first(entries)[-1]
    if not latest.level:
        raise Unfaithful("its decisions are rows or list items, which have no room for a whole record")
    if latest.group and (Heading.of(latest.group).date or any(each.group != latest.group for each in entries)):
        raise Unfaithful("its decisions are sorted under headings, and only its keeper can choose one")
    added = _lowered(_with_parts_like(Document(latest.markdown), markdown), latest.level - 1, file)
    lines = {line.number - 1: line for line in document.lines}
    between = range(entries[-2].stop, entries[-1].start) if entries[1:] else ()
    rules = [lines[at].text for at in between if re.fullmatch(r"[-*_]{3,}\s*", lines[at].text)]
    joint = "\n\n".join(["", *rules[:1], ""])
    if latest is not entries[-1]:
        return document.replaced(lines[latest.start].start, lines[latest.start].start, added + joint)
    return document.replaced(lines[latest.stop - 1].end, lines[latest.stop - 1].end, joint + added)


def _lowered(markdown: str, levels: int, file: str) -> str:
    lines = Document(markdown.strip()).lines
    lowered = ("#" * levels * bool(line.prose and re.match("#+ ", line.text)) + line.text for line in lines)
    return Linked("", file).inline("\n".join(lowered))


def _with_parts_like(model: Document, markdown: str) -> str:
    """Where entries have no headings inside them, each part gets a label like theirs, or is a plain paragraph."""
    if model.sections[2:]:
        return markdown
    fields = [field for field in read_fields(model) if field.form == "line" and field.line]
    by_role = {"context" if each.label in _REASONS else roles.role_of(each.name): each for each in reversed(fields)}
    document = Document(markdown)
    text = markdown[: document.end_of(document.sections[1])]
    labelled = by_role.get("decision") or by_role.get("context")
    parts = [(by_role.get(roles.role_of(section.heading)), section) for section in document.sections[2:]]
    for own, section in sorted(parts, key=lambda part: part[0].start if part[0] else len(model.text)):
        if not labelled or not labelled.line:
            text += f"\n\n{section.text}"
            continue
        label = own.name if own else section.heading
        is_item = bool(re.match(r"[-*+] ", labelled.line.text))
        words = re.sub(r"\n(?=.)", "\n  ", section.text) if is_item else section.text
        opens_block = re.match(r"```|~~~|[-*+] |\d+\. ", words)
        line = editing.like(labelled, label, ("\n\n" + "  " * is_item if opens_block else "") + words)
        follows_facts = bool(document.sections[1].text) and (is_item or editing.separator(model, labelled) == "\n")
        text += ("\n" if follows_facts and "\n\n" not in section.text else "\n\n") + line
    return text
