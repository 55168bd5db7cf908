"""A decision's labelled facts (status, date, links), in each of the forms that logs keep them."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from compound_kb.records.decisions import translation
from compound_kb.records.document import Document, Line, normal_key
from compound_kb.records.roles import role_of

LETTER = r"(?:[^\W\d_]|[\u0300-\u036f\u3099\u309a])"  # with the accents that NFD sets apart
_LABEL = rf"(?P<label>{LETTER}(?:{LETTER}|[ /_-]){{1,24}}?)"
_EMPHASIS = r"[*_]{0,2}"
_LABELLED_LINE = re.compile(rf"[\s>]*(?:[-*+]\s+)?{_EMPHASIS}{_LABEL}{_EMPHASIS}\s*[:：]{_EMPHASIS}\s*")
_NEXT_FIELD = re.compile(r"\s*(?:[|·•]\s*[*_]{0,2}[^\W\d_a-z][\w ]{1,20}[*_]{0,2}[:：]|<br\s*/?>|<!--|\\$|$)")
_LABELLED_CELL = re.compile(rf"{_EMPHASIS}{_LABEL}[:：]?{_EMPHASIS}[:：]?")
TABLE_RULE = re.compile(r"\s*+\|?\s*+:?-+:?\s*\|[-:|\s]*")


class Field(NamedTuple):
    form: str
    label: str  # as an English key: `superseded_by`
    value: str
    start: int = 0  # the value's span; unused in frontmatter, which is spliced by key
    end: int = 0
    line: Line | None = None
    at_top: bool = True  # false for a line in the running text, which may be about something else
    name: str = ""  # the label as it is written


def _key(name: str) -> str:
    return translation.label(name) or normal_key(name)


def cells(line: Line) -> list[tuple[int, int]]:
    """The span of each cell's text in a table row."""
    spans = []
    for cell in re.finditer(r"(?:\\.|[^|\\])+", line.text.rstrip()):
        text = cell[0]
        start = line.start + cell.start() + min(len(text) - len(text.lstrip()), len(text) if text.strip() else 1)
        if text.strip() or cell.start():
            spans.append((start, start + len(text.strip())))
    return spans


def _lines(document: Document) -> Iterator[tuple[Line, bool]]:
    """Prose lines, each with whether it lies above the record's first real section."""
    for section in document.sections:
        at_top = not section.level or section is document.title_section
        at_top = at_top or bool(re.match(r"(?i)\W*(meta ?dat|header|info|status)", section.heading))
        at_top = at_top or role_of(section.heading) == "status"
        yield from ((line, at_top) for line in section.lines if line.prose)


def _frontmatter(document: Document) -> Iterator[Field]:
    return (Field("frontmatter", _key(key), ", ".join(document.values(key)), name=key) for key in document.meta)


def _labelled_lines(document: Document) -> Iterator[Field]:
    for line, at_top in _lines(document):
        position = 0
        while label := _LABELLED_LINE.match(line.text, position):
            stop = _NEXT_FIELD.search(line.text[: label.end() + 1000], label.end())
            assert stop
            start, end = line.start + label.end(), line.start + stop.start()
            if label[0].count("**") == 1 and document.text[start:end].endswith("**"):  # **Status: Accepted**
                end -= 2
            name = label["label"].rstrip()
            yield Field("line", _key(name), document.text[start:end], start, end, line, at_top, name)
            if not stop[0].endswith((":", "：")):
                break
            position = stop.start() + len(stop[0]) - len(stop[0].lstrip(" \t|·•"))


def _tables(document: Document) -> Iterator[Field]:
    rows = [(line, at_top) for line, at_top in _lines(document) if "|" in line.text]
    for index, (line, at_top) in enumerate(rows):
        spans = cells(line)
        heads_columns = at_top and index + 2 < len(rows) and TABLE_RULE.fullmatch(rows[index + 1][0].text)
        single_row = heads_columns and (index + 3 == len(rows) or rows[index + 3][0].number > line.number + 3)
        if single_row and len(spans) > 2:
            form, holder = "columns", rows[index + 2][0]
            pairs = list(zip(spans, cells(holder), strict=False))
        elif len(spans) == 2 and not _LABELLED_LINE.match(line.text):
            form, holder, pairs = "table", line, [(spans[0], spans[1])]
        else:
            continue
        for name, (start, end) in pairs:
            if label := _LABELLED_CELL.fullmatch(document.text[slice(*name)]):
                written = label["label"].rstrip()
                yield Field(form, _key(written), document.text[start:end], start, end, holder, at_top, written)


def _status_section(document: Document) -> Iterator[Field]:
    """Each line under a Status heading is a status of its own: adr-tools lists links there, others a history."""
    for section in document.sections[1:]:
        line = section.heading_line
        assert line
        inline = re.match(r"#+\s*+([^:：]{2,20}?)\s*+[:：]\s*+(.*\S)", line.text)
        if inline and _key(inline[1]) == "status":
            start, end = line.start + inline.start(2), line.start + inline.end(2)
            yield Field("heading", "status", inline[2], start, end, line, name=inline[1])
        elif role_of(section.heading) == "status" and section.level <= 3:
            for line in section.lines:
                said = re.match(
                    r"[\s>]*(?:[-*+]\s+)?(?:\[[xX]\]\s+)?(?!\[ \]|[-*+]\s|<!--|---)(\S.*)", line.text.rstrip()
                )
                if said and line.prose and not TABLE_RULE.fullmatch(line.text):
                    whole = [(line.start + said.start(1), line.start + said.end(1))]
                    for start, end in cells(line) if said[1].startswith("|") else whole:
                        yield Field("section", "status", document.text[start:end], start, end, line)
            return


FORMS: tuple[Callable[[Document], Iterator[Field]], ...] = (_frontmatter, _labelled_lines, _tables, _status_section)


def read_fields(document: Document) -> list[Field]:
    fields = [field for form in FORMS for field in form(document)]
    # `Status: x` under a Status heading is one fact, not two.
    labelled = {field.line for field in fields if field.form != "section" and field.label == "status"}
    return [field for field in fields if field.form != "section" or field.line not in labelled]
