"""The decisions in a log that is one file: under headings, in the rows of a table, or in the items of a list."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from compound_kb.records import common, markup, roles
from compound_kb.records.decisions.fields import TABLE_RULE, cells
from compound_kb.records.decisions.forms.view import Row, View, pieces
from compound_kb.records.decisions.reader import TEMPLATE_WORDS
from compound_kb.records.document import Document, Line, Section
from compound_kb.text import composed, shorten

DATE = re.compile(
    r"(?:19|20)\d\d[-/.]\d\d?[-/.]\d\d?|\d\d?[/.]\d\d?[/.]\d{4}|(?:19|20)\d\d-\d\d\b"
    r"|(?:\d\d? [A-Z][a-z]{2,8}\.?|(?:Jan|Feb|Ma[ry]|Apr|Ju[nl]|Aug|Sep|Oct|Nov|Dec)[a-z]*\.? \d\d?,?) \d{4}"
)
_APART = r"[\])*:.|·–—\s-]"
_NUMBER = r"(?P<prefix>[A-Z]{1,6}(?:-[A-Z]+)?[-_]|(?:ADR|DR|RFC|DEC|Decision) ?#?|D|#)?(?P<number>\d{1,6})"
# After a bare number only a mark makes it a label: "3 replicas" is a title.
_LEAD = re.compile(
    rf"[^\w`]*?(?:[\[(]?(?:{DATE.pattern}|{_NUMBER}(?(prefix)|(?=\s?[\])*:.|·–—-](?!\w)|(?<=0\d)|(?<=0\d\d)|$)))"
    rf"(?:{_APART}+|$)){{1,2}}"
)
_TAIL = re.compile(rf"\s*(?:[(\[]|[–—-] )(?:{DATE.pattern})[)\]]?$")
_FACT = re.compile(r"\W*([^\W\d][\w ]{1,24}?)[*_]*\s*[:|]")
_PLACEHOLDER = re.compile(r"(?i)YYYY|\b(?:adr|dr|d|dec)[- ]?(?:n{1,4}|x{2,4})\b|^\W*(?:entry )?(?:format|how to \w+)")
_TITLE_COLUMNS = ("title", "decision", "summary", "what", "choice")


class Heading(NamedTuple):
    lead: str  # its number, its date or both, with their punctuation
    title: str
    tail: str  # a date after the title
    number: tuple[int, int] | None  # the span in `lead`
    has_prefix: bool

    @classmethod
    def of(cls, text: str) -> "Heading":
        lead, tail = _LEAD.match(text), _TAIL.search(text)
        start = lead.end() if lead else 0
        end = max(tail.start(), start) if tail else len(text)
        number = lead.span("number") if lead and lead["number"] else None
        return cls(text[:start], text[start:end], text[end:], number, bool(lead and lead["prefix"]))

    @property
    def digits(self) -> str:
        return self.lead[slice(*self.number)] if self.number else ""

    @property
    def date(self) -> str:
        return common.date_in(*DATE.findall(f"{self.lead} {self.tail}"))


class Entry(NamedTuple):
    anchor: str
    heading: Heading
    start: int  # its lines in the file, from 0
    stop: int
    markdown: str  # as if it were a file
    level: int = 0  # of its heading; 0 for a row or an item
    group: str = ""  # the heading that it lies under


def anchor_of(heading: str) -> str:
    """As GitHub makes it, so that a record's path is a link to it."""
    return re.sub(r"[^\w -]", "", composed(markup.prose(heading)).lower()).replace(" ", "-")


@lru_cache(maxsize=8)
def entries_in(text: str, file: str) -> tuple[Entry, ...]:
    document, view = Document(text), Linked(text, file)
    headed, is_sure = _headed(document, view)
    found = headed if is_sure else list(_tabled(document, view)) or _listed(document, view, bool(headed)) or headed
    seen: Counter[str] = Counter()
    entries = []
    for entry in found:
        words = entry.heading
        if not (
            TEMPLATE_WORDS.fullmatch(words.title.strip("<>[]{} ")) or _PLACEHOLDER.search(words.lead + words.title)
        ):
            entries.append(entry._replace(anchor=f"{entry.anchor}-{count}") if (count := seen[entry.anchor]) else entry)
        seen[entry.anchor] += 1
    return tuple(entries)


class Linked(View):
    """Markdown in which a link within the file names the file, as a link between two records does."""

    def read(self) -> list[Row]:
        name = posixpath.basename(self.path)

        def seen(link: re.Match[str]) -> str:
            return link[0].replace("](#", f"]({name}#")

        return [Row(line, pieces(line, markup.LINK, seen) if "](" in line else [(line, line)]) for line in self.lines]

    def inline(self, markdown: str) -> str:
        return markdown.replace(f"]({posixpath.basename(self.path)}#", "](#")

    def raise_headings(self, document: Document, start: int, stop: int, levels: int) -> None:
        """See these lines as a file of their own, with a title of the first level."""
        for line in document.lines[max(start - document.lines[0].number + 1, 0) : stop - document.lines[0].number + 1]:
            row = self.rows[line.number - 1]
            if line.prose and re.match(rf"#{{{levels + 1},6}}\s", line.text):
                row.pieces = [("", "#" * levels), (row.pieces[0][0][levels:],) * 2, *row.pieces[1:]]


def _names_a_part(heading: str) -> bool:
    """`Context` does, and `Context travels in headers` does not."""
    return bool(roles.role_of(heading)) and len(heading.split()) == 1


def _strength(section: Section, family: list[Section], is_title: bool) -> int:
    """How surely a heading opens a decision, and neither a group of them nor a part of one."""
    heading = Heading.of(markup.prose(section.heading))
    if heading.has_prefix:
        return 3
    if is_title or not heading.title or _names_a_part(heading.title):
        return 0
    labels = [found[1] for line in section.lines if line.prose and (found := _FACT.match(line.text))]
    labels += [each.heading for each in family if each.level == section.level + 1]
    states = any(roles.role_of(label) in ("status", "decision") for label in labels if label.lower() != "decisions")
    lists_others = any(TABLE_RULE.fullmatch(line.text) and line.text.count("|") > 3 for line in section.lines)
    return 2 if states and not lists_others else int(bool(heading.lead or heading.tail))


def _headed(document: Document, view: Linked) -> tuple[list[Entry], bool]:
    """Also whether any heading is surely a decision's. If none is, the innermost headings are taken."""
    sections = document.sections[1:]
    ends, parents, open_ones = [len(sections)] * len(sections), [-1] * len(sections), list[int]()
    for at, section in enumerate(sections):
        while open_ones and sections[open_ones[-1]].level >= section.level:
            ends[open_ones.pop()] = at
        parents[at] = open_ones[-1] if open_ones else -1
        open_ones.append(at)
    title = 0 if sections and (ends[0] == len(sections) or not sections[0].text) and sections[0].level == 1 else -1
    strengths = [_strength(each, sections[at + 1 : ends[at]], at == title) for at, each in enumerate(sections)]
    chosen = [at for at, each in enumerate(strengths) if each and each >= max(strengths[at : ends[at]])]
    is_sure = bool(chosen)
    if not any(Heading.of(markup.prose(sections[at].heading)).lead for at in chosen):
        levels = {sections[at].level for at in chosen} or {max((each.level for each in sections), default=0)}
        plain = (at for at, each in enumerate(sections) if each.level in levels and each.text and at != title)
        chosen = sorted({*chosen, *(at for at in plain if not _names_a_part(sections[at].heading))})
    starts = [*(each.heading_line.number - 1 for each in sections if each.heading_line), len(view.rows)]
    entries: list[Entry] = []
    for at in chosen:
        section, start, stop = sections[at], starts[at], starts[ends[at]]
        if entries and start < entries[-1].stop:
            continue
        # What parts it from the next: blank lines, a rule, and what a link needs.
        while stop > start + 1 and re.fullmatch(
            r"\s*([-*_]{3,}|<!--.*-->|<a .*>|\[.+\]: \S+)?\s*", view.lines[stop - 1]
        ):
            stop -= 1
        view.raise_headings(document, start, stop, section.level - 1)
        text = "\n".join(row.seen for row in view.rows[start:stop])
        group = sections[parents[at]].heading if parents[at] not in (-1, title) else ""
        entries.append(
            Entry(anchor_of(section.heading), Heading.of(section.heading), start, stop, text, section.level, group)
        )
    return entries, is_sure


def _tabled(document: Document, view: Linked) -> Iterator[Entry]:
    columns: list[str] = []
    above: list[str] = []
    for line in document.lines:
        seen = Line(line.number, 0, view.rows[line.number - 1].seen, line.prose)
        values = [seen.text[slice(*span)] for span in cells(seen)] if line.prose and "|" in line.text else []
        if TABLE_RULE.fullmatch(line.text) or not values:
            columns = [markup.prose(name) for name in above] if values else []
        elif columns:
            row = {name.lower(): value for name, value in zip(columns, values, strict=False)}
            title = next((row[name] for name in _TITLE_COLUMNS if row.get(name)), "")
            # A row that links to a record only lists it.
            if title and not any(markup.LINK.fullmatch(each) for each in (title, values[0])):
                label = markup.prose(values[0])
                heading = f"{label}: " * bool(_LEAD.fullmatch(label)) + shorten(markup.prose(title), 120)
                facts = (f"- {name}: {value}" for name, value in zip(columns, values, strict=False) if value)
                yield _short(heading, "\n".join(facts), line.number - 1, line.number)
        above = values


def _listed(document: Document, view: Linked, has_headings: bool) -> list[Entry]:
    """Under headings that may be decisions themselves, an item counts only if it or its heading has a label."""
    entries = []
    for section in document.sections:
        group = Heading.of(section.heading)
        items: list[list[Line]] = []
        for line in section.lines:
            if line.prose and re.match(r"(?:[-*+]|\d+\.)\s+\S", line.text):
                items.append([line])
            elif items and line.text[:1].isspace() and line.text.strip():
                items[-1].append(line)
        for first, *more in items:
            lines = [row.seen for row in view.rows[first.number - 1 : (more or [first])[-1].number]]
            words = markup.prose(re.sub(r"^[-*+]\s+", "", lines[0]))
            heading = Heading.of(words)
            is_link = markup.LINK.match(lines[0].split(maxsplit=1)[1])
            is_group = not group.title or re.search(r"(?i)decisions\b|\blog\b", group.title)
            if not is_link and (
                DATE.search(heading.lead + heading.tail) or heading.has_prefix or is_group or not has_headings
            ):
                title = shorten(re.split(r"(?<=\w{2})\.(?:\s|$)", heading.title)[0], 120)
                text = "\n".join([heading.title, *lines[1:]])
                entry = _short(
                    heading.lead + title + heading.tail, text, first.number - 1, first.number - 1 + len(lines)
                )
                entries.append(entry._replace(group=section.heading))
    return entries


def _short(heading: str, body: str, start: int, stop: int) -> Entry:
    return Entry(anchor_of(heading)[:80].strip("-"), Heading.of(heading), start, stop, f"# {heading}\n\n{body}")
