"""A markdown file with optional frontmatter, parsed so that every part can be found again by offset."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import yaml
from frontmatter.default_handlers import YAMLHandler

from compound_kb.errors import KbError
from compound_kb.text import plain_words

MAX_BYTES = 1_000_000
MAX_YAML_DEPTH = 20
MAX_YAML_ALIASES = 50
MAX_ALIASED_CHARACTERS = 10_000

_OPENING = re.compile(r"\ufeff?\s*?^\ufeff?(---)[ \t]*\r?\n", re.M)
_KEY_LINE = re.compile(r"^[\"']?([A-Za-z_][\w-]*)[\"']?[ \t]*:(.*)", re.M)
_FENCE = re.compile(r"\s*(?:[-*+>]\s+|\d+\.\s+)?(`{3,}(?=[^`]*$)|~{3,})")
_HEADING = re.compile(r" {0,3}(#{1,6})[ \t\xa0]+(.*)")
_DIRECTIVES = ("<!-- markdownlint-", "<!-- prettier-ignore")  # for tools, and no part of what a section says
_UNDERLINE = re.compile(r"(={3,}|-{3,})\s*")
# Keeps `no`, `0012` and `1.10` as the text that was typed.
_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


class Line(NamedTuple):
    number: int
    start: int
    text: str  # without its line ending
    prose: bool  # false inside a code fence or an HTML comment

    @property
    def end(self) -> int:
        return self.start + len(self.text)


class Flaw(NamedTuple):
    line: int
    message: str
    cure: str


@dataclass
class Section:
    level: int  # 0 for the text before any heading
    heading: str
    heading_line: Line | None
    lines: list[Line]  # up to the next heading of any level

    @property
    def text(self) -> str:
        return "\n".join(line.text for line in self.lines).strip()


def normal_key(key: str) -> str:
    return re.sub(r"[\s-]+", "_", key.strip().lower())


class TextHandler(YAMLHandler):
    """Frontmatter whose values stay the text that was typed.

    Its steps are called one by one: `frontmatter.parse` trims the text and changes its line endings, which would
    lose the offsets, and it passes over a fault in silence.
    """

    FM_BOUNDARY = re.compile(r"^(?:---|\.\.\.)[ \t]*(?:\r?\n|\Z)", re.M)

    def load(self, fm: str, **kwargs: object) -> dict[str, Any]:
        _check_size(fm)
        loaded = super().load(fm, Loader=_LOADER) or {}
        if not isinstance(loaded, dict):
            raise yaml.YAMLError("it should be `key: value` lines")
        return {normal_key(key): value for key, value in loaded.items()}


_HANDLER = TextHandler()


def ends_lines_in_cr(text: str) -> bool:
    return "\n" not in text.rstrip() and "\r" in text.rstrip()


def require_lines(text: str, name: str) -> None:
    if ends_lines_in_cr(text):
        raise KbError(f"kb cannot edit {name}, because its lines end in CR alone. Save it with LF or CRLF.")


class Document:
    def __init__(self, text: str) -> None:
        self.text = text
        self.newline = "\r\n" if "\r\n" in text[: text.find("\n") + 1] else "\n"
        self.header: tuple[int, int] | None = None  # the span of the YAML, between its delimiters
        self.body_start = 1 if text.startswith("\ufeff") else 0
        self.meta: dict[str, Any] = {}
        self.flaw: Flaw | None = None
        self.unclosed = ""  # what would close a fence or comment left open; known once `lines` is read
        self._read_header()
        if ends_lines_in_cr(text):
            self.flaw = Flaw(1, "its lines end in CR alone, not in LF or CRLF", "Save it with one of those.")

    def value(self, *keys: str) -> str:
        """The first of these keys that has a value; of a list, its first item."""
        return next(iter(self.values(*keys)), "")

    def values(self, *keys: str) -> list[str]:
        """Every item under these keys, whether each is written as one value or as a list."""
        found = []
        for key in keys:
            value = self.meta.get(key, [])
            for item in value if isinstance(value, list) else [value]:
                if isinstance(item, dict):  # `- Error: x` without quotes
                    found += [f"{name}: {said}" for name, said in item.items() if isinstance(said, str)]
                elif isinstance(item, str) and item.strip():
                    found.append(item.strip())
        return found

    def line_at(self, offset: int) -> int:
        return self.text.count("\n", 0, offset) + 1

    @cached_property
    def lines(self) -> list[Line]:
        """The lines after the frontmatter."""
        lines = []
        start, fence, in_comment = self.body_start, "", False
        for number, raw in enumerate(self.text[start:].split("\n"), self.line_at(start)):
            text = raw.removesuffix("\r")
            mark = _FENCE.match(text) if "```" in text or "~~~" in text else None
            if in_comment or (not fence and text.lstrip().startswith("<!--") and "-->" not in text):
                prose, in_comment = False, "-->" not in text
            elif fence:
                prose = False
                if mark and mark[1].startswith(fence) and text.strip() == mark[1]:
                    fence = ""
            else:
                prose, fence = not mark, mark[1] if mark else ""
            lines.append(Line(number, start, text, prose))
            start += len(raw) + 1
        self.unclosed = fence or ("-->" if in_comment else "")
        return lines

    @cached_property
    def sections(self) -> list[Section]:
        sections = [Section(0, "", None, [])]
        for line in self.lines:
            if line.prose and line.text.startswith(_DIRECTIVES) and line.text.endswith("-->"):
                continue
            above = sections[-1].lines
            if line.prose and (heading := _HEADING.match(line.text)):
                sections.append(Section(len(heading[1]), heading[2].strip(), line, []))
            elif line.prose and _UNDERLINE.fullmatch(line.text) and _ends_with_lone_phrase(above):
                phrase = above.pop()
                sections.append(Section(1 if line.text[0] == "=" else 2, phrase.text.strip(), phrase, []))
            else:
                above.append(line)
        return sections

    @cached_property
    def title_section(self) -> Section | None:
        """The first heading, if no other heading outranks or equals it, or it is a first-level one."""
        if len(self.sections) < 2:
            return None
        first, *others = self.sections[1:]
        if (
            first.level > 1
            and self.value("title")
            and plain_words(self.value("title")) not in plain_words(first.heading)
        ):
            return None  # the only section of a record that has its title in the frontmatter
        return first if first.level == 1 or all(other.level > first.level for other in others) else None

    def with_subsections(self, section: Section) -> list[Section]:
        position = next(index for index, other in enumerate(self.sections) if other is section)
        family = [section]
        for other in self.sections[position + 1 :]:
            if other.level <= section.level:
                break
            family.append(other)
        return family

    def end_of(self, section: Section) -> int:
        """The offset just after the last words of a section, subsections aside."""
        filled = [line for line in section.lines if line.text.strip()]
        last = filled[-1] if filled else section.heading_line
        return last.end if last else self.body_start

    def replaced(self, start: int, end: int, new: str) -> str:
        """The text with one span replaced, in the file's own line endings."""
        return self.text[:start] + new.replace("\n", self.newline) + self.text[end:]

    def appended(self, paragraphs: str) -> str:
        """The text with more at its end, after one blank line."""
        if not self.text.strip("\ufeff\r\n"):
            return self.replaced(len(self.text), len(self.text), f"{paragraphs}\n")
        ending = self.text[len(self.text.rstrip("\r\n")) :].count("\n")
        closing = f"{self.unclosed}\n\n" if self.lines and self.unclosed else ""
        return self.replaced(len(self.text), len(self.text), "\n" * max(2 - ending, 0) + f"{closing}{paragraphs}\n")

    def _read_header(self) -> None:
        opening = _OPENING.match(self.text)
        if not opening:
            return
        start = opening.end()
        try:
            source, body = _HANDLER.split(self.text[opening.start(1) :])
        except ValueError:
            if _opens_with_key(self.text[start:]):
                self.flaw = Flaw(self.line_at(start) - 1, "the frontmatter is never closed with `---`", "Close it.")
            return
        if not _opens_with_key(source) and not _KEY_LINE.search(source.split("\n\n")[0]):
            return  # a horizontal rule above prose
        self.header, self.body_start = (start, start + len(source)), len(self.text) - len(body)
        try:
            self.meta = _HANDLER.load(source)
        except yaml.YAMLError as error:
            line = self.line_at(start) + _faulty_line(error)
            message = f"the frontmatter is not valid YAML ({getattr(error, 'problem', None) or error})"
            self.flaw = Flaw(line, message, "Put quotes around a value that holds `: ` or starts with a symbol.")
            self.meta = {normal_key(key): said.strip().strip("\"'") for key, said in _KEY_LINE.findall(source)}


def _opens_with_key(source: str) -> bool:
    """True also if it has nothing but comments."""
    first = next((line for line in source.splitlines() if line.strip() and not line.startswith("#")), "")
    return not first or bool(_KEY_LINE.match(first.strip(" \t{")))


def _faulty_line(error: yaml.YAMLError) -> int:
    """An unclosed quote or bracket is at fault where it opens; anything else, where the parser stopped."""
    if not isinstance(error, yaml.MarkedYAMLError):
        return 0
    mark = error.problem_mark if "block" in (error.context or "block") else error.context_mark or error.problem_mark
    return mark.line if mark else 0


def _check_size(source: str) -> None:
    depth = aliases = 0
    for event in yaml.parse(source, Loader=_LOADER):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        aliases += isinstance(event, yaml.AliasEvent)
        if depth > MAX_YAML_DEPTH or aliases > MAX_YAML_ALIASES:
            raise yaml.YAMLError(f"over {MAX_YAML_DEPTH} levels of nesting or {MAX_YAML_ALIASES} aliases")
        if aliases and len(source) > MAX_ALIASED_CHARACTERS:  # each alias multiplies what it names
            raise yaml.YAMLError(f"aliases in over {MAX_ALIASED_CHARACTERS:,} characters")


def _ends_with_lone_phrase(lines: list[Line]) -> bool:
    """Whether an underline here makes a heading; under a longer paragraph it is meant as a rule."""
    if not lines or (len(lines) > 1 and lines[-2].text.strip()):
        return False
    return (
        lines[-1].prose
        and bool(re.fullmatch(r"\w.{0,100}[^.\s]\s*", lines[-1].text))
        and ": " not in lines[-1].text[:8]
    )
