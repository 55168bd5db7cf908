"""Changing a decision's status and links in its own dialect, and nothing else."""

import posixpath
import re
from typing import NamedTuple

from compound_kb.errors import KbError
from compound_kb.records import header, markup, tables
from compound_kb.records.decisions import status
from compound_kb.records.decisions.fields import LETTER, Field, read_fields
from compound_kb.records.decisions.languages import ENGLISH, Wording
from compound_kb.records.document import Document
from compound_kb.records.roles import find_section


class Mention(NamedTuple):
    """How one record names another."""

    path: str
    label: str  # the words of a link to it
    short: str  # its number, or its file's stem where a number would not be unique

    def link_from(self, path: str) -> str:
        return markup.link(self.label, posixpath.relpath(self.path, posixpath.dirname(path)))


def retire(text: str, path: str, successor: Mention | None, word: str) -> str:
    """Flip the status in every place that keeps it. `word` is the log's "Superseded", or else "Deprecated"."""
    changed = Document(_with_flipped_status(text, path, successor, word))
    if status.status_of(changed, read_fields(changed)) != ("superseded" if successor else "deprecated"):
        raise KbError(f"{path} keeps its status in a form that kb cannot change. Give it a `Status:` line first.")
    return tables.kept_aligned(text, changed.text)


def _with_flipped_status(text: str, path: str, successor: Mention | None, word: str) -> str:
    document = Document(text)
    fields = read_fields(document)
    places = status.places(fields)
    if not places:
        words = status.wording_of([document], [])
        phrase = _retired(words, word, bool(successor))
        if successor:
            return add_field(text, path, words.status, phrase, [successor])
        return header.set_value(text, "status", phrase.lower())
    link, short = (successor.link_from(path), successor.short) if successor else ("", "")
    blanks = [field for field in fields if link and re.fullmatch(r"super[sc]eded_by", field.label) and is_blank(field)]
    changes = [(field, link) for field in blanks]
    changes += [(field, flipped(field.value, word, link, document)) for field in places]
    for field, value in sorted(changes, key=lambda change: -change[0].start):
        if field.form != "frontmatter":
            padding = " " if text[field.start - 1] == ":" else ""
            text = text[: field.start] + padding + value + _realigned(text[field.end :], field, value)
        elif field in blanks:
            text = header.set_value(text, field.name, short)
        else:
            text = header.set_value(text, field.name, flipped(field.value, word, short, document))
    return text


def _realigned(rest: str, field: Field, value: str) -> str:
    """What follows a value. In a table, a longer value takes up its cell's padding."""
    if field.form not in ("table", "columns") or not (padding := re.match(r" +(?=\|)", rest)):
        return rest
    return " " * max(len(field.value) + padding.end() - len(value), 1) + rest[padding.end() :]


def is_blank(field: Field) -> bool:
    return field.at_top and bool(re.fullmatch(r"(?i)\W*(n/?a|none|null|tbd)?\W*", field.value))


def _retired(words: Wording, word: str, has_successor: bool) -> str:
    """With `{}` for the successor. In English, `word` gives the log's spelling."""
    if words == ENGLISH:
        return f"{word} by {{}}" if has_successor else word
    return words.superseded_by if has_successor else words.deprecated


def flipped(old: str, word: str, successor: str, document: Document) -> str:
    """The new status in the old one's language and letter case. Whatever the old one said beyond its word is kept."""
    found, words = status.word_in(old), status.wording_of([document], [old])
    phrase = _retired(words, word, bool(successor))
    sample = next(iter(re.findall(f"{LETTER}+", old)), word)
    if found and found[0].isupper():
        first, space, rest = phrase.partition(" ")
        phrase = first.upper() + space + rest
    new = (phrase.lower() if sample.islower() else phrase).format(successor)
    says_more = not status.is_one_word(old) if found else len(old.split()) > 2
    return f"{new}{words.was}{old}" if says_more else new


def add_field(text: str, path: str, label: str, lead: str, others: list[Mention]) -> str:
    """Add a fact such as `Amended by`, beside the status and in its form. `lead` is a status, `{}` its links."""
    document = Document(text)
    fields = read_fields(document)
    places = status.places(fields)
    links = (lead or "{}").format(", ".join(other.link_from(path) for other in others))
    key = "status" if lead else label.lower().replace(" ", "_")
    words = status.wording_of([document], [place.value for place in places])
    label = in_words(label, words)
    # A line in the text can hold a real link, so it is preferred to frontmatter.
    beside = next((field for field in reversed(places) if field.line), None)
    beside = beside or next(
        (field for field in fields if field.form in ("line", "table") and field.at_top and not places), None
    )
    if beside is None and document.header:
        names = [other.short for other in others]
        return (
            header.set_value(text, key, lead.lower().format(*names)) if lead else header.extend_list(text, key, names)
        )
    section = find_section(document, "status")
    if section and (beside is None or beside.form == "section"):
        position = document.end_of(section)
        return document.replaced(position, position, f"\n\n{links}" if lead else f"\n\n{label} {links}")
    if beside is None or beside.line is None or beside.form not in ("line", "table"):
        title = document.title_section
        if title and title.heading_line:
            underlined = not title.heading_line.text.lstrip().startswith("#")
            position = next(
                line.end for line in document.lines if line.number == title.heading_line.number + underlined
            )
            return document.replaced(position, position, f"\n\n{label}{words.colon}{links}")
        return document.replaced(document.body_start, document.body_start, f"{label}{words.colon}{links}\n\n")
    return document.replaced(beside.line.end, beside.line.end, separator(document, beside) + like(beside, label, links))


def in_words(label: str, words: Wording) -> str:
    """An English label for a link, in a log's language."""
    if words == ENGLISH:
        return label
    known = {"Amends": words.amends, "Amended by": words.amended_by}
    return words.supersedes if re.fullmatch("Super[sc]edes", label) else known.get(label, label)


def like(model: Field, label: str, value: str) -> str:
    """A line in the form of another field's."""
    assert model.line
    before = model.line.text[: model.start - model.line.start]
    after = model.line.text[model.end - model.line.start :]
    opening, _, closing = before.rpartition(model.name)
    if re.search(LETTER, opening):  # one of several fields on a line
        opening = re.findall(r"[*_]*$", opening)[0]
    if model.form == "table":
        padded = f"{opening}{label}{closing.partition('|')[0].rstrip()} ".ljust(before.rindex("|"))
        return f"{padded}| {value}{_realigned(after, model, value) if re.match(' +[|]', after) else after.strip()}"
    ending = re.match(r"\*\*|\s*<br\s*/?>|\s*\\$|  +$|", after)
    assert ending
    return f"{opening}{label}{closing if closing.endswith((' ', '：', '：**')) else closing + ' '}{value}{ending[0]}"


def separator(document: Document, field: Field) -> str:
    """Plain lines that stand apart need a blank line between them; list items and table rows do not."""
    assert field.line
    around = [line for line in document.lines if abs(line.number - field.line.number) == 1 and line.text.strip()]
    return "\n" if around or re.match(r"\s*([-*+]\s|\|)", field.line.text) else "\n\n"
