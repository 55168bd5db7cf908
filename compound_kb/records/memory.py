"""Memory files: the pointer block, and the one-line records around it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from compound_kb.errors import KbError
from compound_kb.records import markup, tidy
from compound_kb.records.document import Document, Line, Section
from compound_kb.records.record import LEAD, Facets, Parsed, Record
from compound_kb.text import plain_words, printable, slugify

BEGIN, END = "<!-- kb:begin -->", "<!-- kb:end -->"
TITLE = "# Notes for coding agents\n"  # of a memory file that kb starts
CODEX_LIMIT = 32 * 1024

# A line under any other heading is an `instruction`: the gate knows it, and lists leave it out.
_KIND_BY_HEADING = {
    "regression": r"^(known )?regressions$",
    "term": r"glossary|^(domain |key )?(terms|terminology|vocabulary|concepts)$",
    "convention": r"conventions?|preferences|style|\brules\b|guidelines|gotchas|pitfalls",
}
# In the words that lead in to a list, these narrow its items or turn them around.
CONDITION = r"(?i)\W*(?:when(?:ever)?|if|unless|only|for|in|on|inside|under|during|while|before|after)\b"
PROHIBITION = r"(?i)\b(?:never|not|don['’]?ts?|avoid|forbidden|prohibited|banned|anti-? ?patterns?|bad|wrong)\b"
_LEADING_HEADING = (
    r"(what |things )?(never( do)?|do not|donts?|not to do|(to )?avoid|forbidden|prohibited|anti ?patterns?)( \w+)?"
    r"|(when|if|while|during|before|after) .*"
)
_ITEM = re.compile(r"\s*([-*+]|\d+[.)])\s+(?:\[[ xX]\]\s+)?")
_TERM = re.compile(r"\*\*(.+?):?\*\*\s*[:–—-]?\s*(.+)|([^:]{1,60}?)(?::|\s[–—-])\s+(.+)")

_FENCED = re.compile(
    r"(?s)(?P<head>(?:(?!```|~~~).)*\n)(?P<fence>`{3,}|~{3,}) ?text\n(?P<list>.*\n)(?P=fence)\s*<!--[^>]*>"
)
_CONFLICT = re.compile(r"(?m)^[<=>|]{7}")
_OUR_HEADINGS = r"## (Regressions|Rules|Conventions|Glossary)\s+"
_DATED = re.compile(r"(\d{4}-\d\d-\d\d)(?: \(recurred ([0-9]{1,6})×\))?: (.*?)(?: → `([^`]+)`)?")


class Statement(NamedTuple):
    kind: str
    text: str
    first: Line
    last: Line
    lead: str = ""  # what a list item continues: a line that ends in a colon, or a heading such as "Don't"


def block_span(document: Document, name: str) -> tuple[int, int] | None:
    """From the start of the opening marker to the end of the closing one."""
    marks = [line for line in document.lines if line.prose and _marker(line)]
    if not marks:
        return None
    if [_marker(line) for line in marks] != ["begin", "end"]:
        lines = ", ".join(str(line.number) for line in marks)
        raise KbError(f"{name}: keep exactly one `{BEGIN}` and, below it, one `{END}` (markers are on lines {lines}).")
    return marks[0].start, marks[1].end


def _marker(line: Line) -> str:
    found = re.fullmatch(r"(?i)\s*<!--\s*kb:\s*(begin|end)\s*-->\s*", line.text) if "<!--" in line.text else None
    return found[1].lower() if found else ""


def _own_sections(document: Document) -> list[Section]:
    """The user's sections, as if the block were not there."""
    sections = [Section(0, "", None, [])]
    inside = False
    for section in document.sections:
        if section.level and not inside:
            sections.append(Section(section.level, section.heading, section.heading_line, []))
        for line in section.lines:
            mark = _marker(line) if line.prose else ""
            inside = mark == "begin" or (inside and not mark)
            if not inside and not mark:
                sections[-1].lines.append(line)
    return sections


def _kind_under(heading: str) -> str:
    words = plain_words(heading)
    return next((kind for kind, pattern in _KIND_BY_HEADING.items() if re.search(pattern, words)), "")


def statements(document: Document) -> Iterator[Statement]:
    """Each list item and paragraph, with its wrapped lines joined."""
    parents: list[tuple[int, str]] = []
    for section in _own_sections(document):
        parents = [parent for parent in parents if parent[0] < section.level]
        kind = _kind_under(section.heading) or (parents[-1][1] if parents else "")
        parents.append((section.level, kind if section.level > 1 else ""))
        groups: list[list[Line]] = []
        for line in section.lines:
            said = line.text.replace(tidy.LONG_LINE.strip(), ".")  # a formatter may move it to a line's start
            if not line.prose or not said.strip() or re.match(r"\s*(\||<!--|---|@\S+\s*$)", said):
                continue
            if groups and groups[-1][-1].number == line.number - 1 and not _ITEM.match(line.text):
                groups[-1].append(line)
            else:
                groups.append([line])
        is_lead = re.fullmatch(_LEADING_HEADING, plain_words(section.heading))
        leads = [(-2, section.heading if is_lead else "")]  # each with its indentation
        for group in groups:
            item = _ITEM.match(group[0].text)
            text = (
                " ".join(line.text.strip() for line in group)
                if not item
                else " ".join([group[0].text[item.end() :], *(line.text.strip() for line in group[1:])])
            )
            text, indent = printable(text.replace(tidy.LONG_LINE.strip(), "")).strip(), item.start(1) if item else -1
            leads = [lead for lead in leads if lead[0] < indent]
            if plain_words(text):
                yield Statement(kind if kind and item else "instruction", text, group[0], group[-1], leads[-1][1])
            if text.rstrip("*_ ").endswith(":"):
                leads.append((indent, text))


def read(path: str, name_in_store: str, document: Document) -> list[Parsed]:
    found: dict[str, Parsed] = {}
    for statement in statements(document):
        dated = _DATED.fullmatch(statement.text)
        # Only a line that the ladder wrote loses its date and its link; anyone else's is all title.
        day, count, said, lesson = dated.groups("") if dated else ("", "", statement.text, "")
        title, gist = markup.prose(tidy.unescaped(said)), ""
        if statement.kind == "term" and (term := _TERM.fullmatch(statement.text)):
            title, gist = (markup.prose(tidy.unescaped(part)) for part in (term[1] or term[3], term[2] or term[4]))
        ref = f"{path}#{slugify(title)}"
        if ref in found and plain_words(found[ref].record.title) != plain_words(title):
            ref = f"{ref}-{sum(known.startswith(ref) for known in found) + 1}"
        record = Record(ref, statement.kind, title, line=statement.first.number, gist=gist, date=day, lesson=lesson)
        if lesson or (day and statement.kind == "regression"):
            record.facts["after_recurrences"] = [count or "0"]
        if statement.lead:
            record.facts[LEAD] = [markup.prose(statement.lead)]
        found.setdefault(ref, Parsed(record, Facets(title=title, remedy=gist)))
    return list(found.values())


def dated_line(day: str, recurrences: int, words: str, lesson: str) -> str:
    """A promoted lesson as one line, in a memory file or a spec."""
    count = f" (recurred {recurrences}×)" if recurrences else ""
    return f"{day}{count}: {markup.memory_line(words)}" + (f" → `{lesson}`" if lesson else "")


def add_line(text: str, heading: str, line: str) -> str:
    """Add an item to the section with this heading, which is created if need be."""
    document = Document(text)
    sections = _own_sections(document)[1:]
    named = [section for section in sections if plain_words(section.heading) == plain_words(heading)]
    alike = [section for section in sections if _kind_under(heading) == "term" == _kind_under(section.heading)]
    alike += [
        section
        for section in sections
        if section.level > 1 and plain_words(section.heading).endswith(plain_words(heading))
    ]
    line = markup.list_item(line)
    if not (fitting := named or alike):
        new_section = f"## {heading}\n\n{tidy.item('-', line)}"
        position = early_position(document, len(new_section))
        if position is None and (position := _closing_block(document)) is None:
            return document.appended(new_section)
        return document.replaced(position, position, f"{new_section}\n\n")
    present = [each for each in statements(document) if each.first in fitting[0].lines]
    last = present[-1] if present else None
    if lead := next(filter(_qualifies_its_list, present), None):
        # At the end of the section, the line would become one more item under "Never:".
        return document.replaced(lead.first.start, lead.first.start, f"{tidy.item('-', line)}\n\n")
    items = [found for each in fitting[0].lines if each.prose and (found := re.match(r"([-*+]|\d+[.)])\s", each.text))]
    marker = items[-1][1] if items else "-"
    if marker[0].isdigit():
        marker = f"{int(marker[:-1]) + 1}{marker[-1]}"
    position = document.end_of(fitting[0])
    in_list = last and last.last.end == position and _ITEM.match(last.first.text)
    return document.replaced(position, position, ("\n" if in_list else "\n\n") + tidy.item(marker, line))


def _closing_block(document: Document) -> int | None:
    """The start of a pointer block that ends the file. What people read goes above that long list."""
    marks = [line for line in document.lines if line.prose and _marker(line)]
    is_last = len(marks) == 2 and not document.text[marks[1].end :].strip()
    return marks[0].start if is_last and document.text[document.body_start : marks[0].start].strip() else None


def _qualifies_its_list(statement: Statement) -> bool:
    is_lead = statement.text.rstrip("*_ ").endswith(":") and not _ITEM.match(statement.first.text)
    return is_lead and bool(re.match(CONDITION, statement.text) or re.search(PROHIBITION, statement.text))


def replace_line(text: str, title: str, line: str | None) -> str:
    """Reword the statement with this title, or with None remove it."""
    document = Document(text)
    numbers = [
        parsed.record.line
        for parsed in read("", "", document)
        if plain_words(parsed.record.title) == plain_words(title)
    ]
    for statement in statements(document):
        if statement.first.number in numbers:
            if line is None:
                return _without(document, statement)
            item = _ITEM.match(statement.first.text)
            opening = item[0] if item else ""
            return document.replaced(
                statement.first.start, statement.last.end, tidy.after(opening, markup.list_item(line))
            )
    return text


def _without(document: Document, statement: Statement) -> str:
    """A section that `add_line` may have made goes with its last item, so that adding and removing cancel out."""
    text, blank = document.text, document.newline * 2
    start, end = statement.first.start, text.find("\n", statement.last.end) + 1 or len(text)
    section = next(each for each in _own_sections(document) if statement.first in each.lines)
    alone = all(statement.first.start <= line.start < end for line in section.lines if line.text.strip())
    if alone and section.heading_line and re.fullmatch(_OUR_HEADINGS, text[section.heading_line.start : start]):
        start = section.heading_line.start
        if not text[end:].lstrip().startswith("###") and text[:start].endswith(blank):
            return text[: start - len(document.newline)] + text[end:]
        start = statement.first.start
    return text[:start] + text[end:]


def early_position(document: Document, growth: int) -> int | None:
    """Where to put new text in a file whose end Codex would cut off; None if the end is safe."""
    if len(document.text.encode()) + growth < CODEX_LIMIT:
        return None
    headings = [section.heading_line for section in _own_sections(document)[1:] if section.heading_line]
    below_title = [
        line for line in headings if not (document.title_section and line == document.title_section.heading_line)
    ]
    if below_title and below_title[0].start < CODEX_LIMIT // 4:
        return below_title[0].start
    return document.body_start


def marked(block: str) -> str:
    return f"{BEGIN}\n\n{block}\n\n{END}"


def with_block(text: str, name: str, block: str, budget: int) -> str:
    document = Document(text)
    span = block_span(document, name)
    above = text[document.body_start : span[0] if span else None]
    if not above.strip() and not document.value("title") and all(s.level != 1 for s in _own_sections(document)):
        block = re.sub("^## ", "# ", block)  # a file opens with its title
    if span:
        return document.replaced(*span, _as_formatted(marked(block), text[slice(*span)].replace("\r\n", "\n")))
    if (position := early_position(document, budget)) is None:
        return document.appended(marked(block))
    return document.replaced(position, position, f"{marked(block)}\n\n")


def _as_formatted(new: str, old: str) -> str:
    """The new block, with each part that still says the same as a formatter left it."""

    def paths(entries: str) -> list[str]:
        return re.findall(r"(?m)^[-+] .*", entries)

    fresh, present = _FENCED.fullmatch(new), _FENCED.fullmatch(old)
    if not fresh or not present:
        return old if not fresh and not present and new.split() == old.split() else new
    if re.findall(r"[\w#/]+", present["head"]) != re.findall(r"[\w#/]+", fresh["head"]) or _CONFLICT.search(old):
        return new
    # A hint quotes its record, whose signs the formatter may have changed.
    if plain_words(present["list"]) == plain_words(fresh["list"]) and paths(present["list"]) == paths(fresh["list"]):
        return old
    if present["fence"] in fresh["list"] or (present["fence"][0] == "`" and present["fence"] != fresh["fence"]):
        return new
    return old[: present.start("list")] + fresh["list"] + old[present.end("list") :]


def has_conflict_in_block(text: str) -> bool:
    return bool(_CONFLICT.search(text.partition(BEGIN)[2].partition(END)[0]))


def without_block(text: str, name: str) -> str:
    document = Document(text)
    if not (span := block_span(document, name)):
        return text
    before, after = text[: span[0]], text[span[1] :].removeprefix(document.newline)
    if after.strip():
        return before + after.removeprefix(document.newline)
    return before.removesuffix(document.newline) if before.endswith(document.newline * 2) else before


def imports(text: str, target: str) -> bool:
    """Whether Claude Code would load `target` from this text."""
    lines = (re.sub(r"`[^`]*`", "", line.text) for line in Document(text).lines if line.prose)
    return any(re.search(rf"(?:^|\s)@(?:\.\.?/)?{re.escape(target)}(?![\w/-])", line) for line in lines)
