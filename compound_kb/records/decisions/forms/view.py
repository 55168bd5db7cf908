"""A text seen as markdown, line for line, and the way back for an edit that is made to what is seen."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from difflib import SequenceMatcher

from compound_kb.records import markup
from compound_kb.records.document import Document

Piece = tuple[str, str]  # as it is seen, and as it is written
FIELD = "+ "  # opens the view of a field in the markup's own syntax
FIELD_LINE = re.compile(r"\+ ([^:]+): (.*)")


class Unfaithful(Exception):
    """An edit has no sure counterpart in the source. The message completes “because …”."""


@dataclass
class Row:
    source: str
    pieces: list[Piece] = field(default_factory=list)  # none for a line that is only markup
    like: Callable[[str, str], str] | None = None  # writes another label and value in this row's form
    is_rigid: bool = False  # its columns must stay aligned

    @property
    def seen(self) -> str:
        return "".join(seen for seen, _ in self.pieces)


def pieces(text: str, pattern: re.Pattern[str], seen: Callable[[re.Match[str]], str]) -> list[Piece]:
    found, position = [], 0
    for match in pattern.finditer(text):
        found += [(text[position : match.start()],) * 2, (seen(match), match[0])]
        position = match.end()
    return [*found, (text[position:],) * 2]


def spans(line: str) -> Iterator[tuple[str, str, str]]:
    """A line of markdown as `text`, `code` and `link` spans, each with its words and a link's target."""
    position = 0
    for link in [*markup.links(line), None]:
        for part, is_code in markup.split_code(line[position : link.start() if link else None]):
            yield ("code", part.strip("`").strip(), "") if is_code else ("text", markup.literal(part), "")
        if link:
            yield "link", re.sub(r"\\(.)", r"\1", markup.literal(link[1])), link[2]
            position = link.end()


class View:
    def __init__(self, text: str, path: str) -> None:
        self.path = path
        self._mark = "\ufeff" if text.startswith("\ufeff") else ""
        self._raw = text.removeprefix(self._mark).split("\n")
        self._return = "\r" if self._raw[0].endswith("\r") else ""
        self.lines = [line.removesuffix("\r") for line in self._raw]
        self.rows = self.read()

    def read(self) -> list[Row]:
        raise NotImplementedError

    def inline(self, markdown: str) -> str:
        """Words and links in this markup."""
        raise NotImplementedError

    @property
    def markdown(self) -> str:
        return "\n".join(row.seen for row in self.rows)

    def edited(self, change: Callable[[str], str], start: int = 0, stop: int | None = None) -> str:
        """The source, after a change to the view of these rows. Only what the change touched is written anew."""
        before = [row.seen for row in self.rows[start:stop]]
        changed = change("\n".join(before))
        if Document(changed).header and not Document("\n".join(before)).header:
            raise Unfaithful("it has no place for frontmatter")
        after, raw = changed.split("\n"), list(self._raw)
        for step, a, b, c, d in reversed(SequenceMatcher(None, before, after, autojunk=False).get_opcodes()):
            if step == "equal":
                continue
            if b - a > d - c:
                raise Unfaithful("lines would be lost")
            if added := after[c + b - a : d]:
                at, lines = self._addition(start + b, added)
                if at == len(raw):  # the file has no final newline, and gets none
                    raw[-1] += self._return
                    raw += "\n".join(line + self._return for line in lines).removesuffix("\r").split("\n")
                else:
                    raw[at:at] = [line + self._return for line in lines]
            for at, seen in zip(range(start + a, start + b), after[c:d], strict=False):
                raw[at] = self._rewritten(self.rows[at], seen) + raw[at][len(self.lines[at]) :]
        return self._mark + "\n".join(raw)

    def _rewritten(self, row: Row, seen: str) -> str:
        if row.is_rigid or "".join(written for _, written in row.pieces) != row.source:
            raise Unfaithful("a table there is drawn in columns that must stay aligned")
        atoms: list[Piece] = []
        for shown, written in row.pieces:
            is_plain = shown == written and not markup.LINK.fullmatch(shown)
            atoms += [(each, each) for each in re.findall(r"\w+|.", shown)] if is_plain else [(shown, written)]
        inside_links = {at for link in markup.links(seen) for at in range(link.start() + 1, link.end())}
        head, tail, left, right = "", "", 0, len(seen)
        while atoms and seen.startswith(atoms[0][0], left) and left + len(atoms[0][0]) not in inside_links:
            left, head = left + len(atoms[0][0]), head + atoms.pop(0)[1]
        while atoms and seen.endswith(atoms[-1][0], left, right) and right - len(atoms[-1][0]) not in inside_links:
            right, tail = right - len(atoms[-1][0]), atoms.pop()[1] + tail
        return head + self.inline(seen[left:right]) + tail

    def _addition(self, at: int, added: list[str]) -> tuple[int, list[str]]:
        """Where new lines go, and how they are written. A paragraph waits for the end of the source's own."""
        above = next((n for n in reversed(range(at)) if self.rows[n].seen.strip()), None)
        filled = [line for line in added if line.strip()]
        if above is None:
            raise Unfaithful("it has no title to write under")
        model = self.rows[above]
        if len(filled) < len(added):
            end = next((n for n in range(above, len(self.lines)) if not self.lines[n].strip()), len(self.lines))
            return end, [each for line in filled for each in ("", self.inline(line))]
        if model.is_rigid or (model.seen.startswith(FIELD) and not model.like):
            raise Unfaithful("a table there would need another row")
        fields = (FIELD_LINE.fullmatch(line) if model.like else None for line in filled)
        return at, [
            model.like(found[1], self.inline(found[2])) if found and model.like else self.inline(line)
            for line, found in zip(filled, fields, strict=True)
        ]


class Markup(View):
    """A language other than markdown, in which a whole new record can be written like this one."""

    def heading(self, level: int, words: str) -> list[str]:
        raise NotImplementedError

    def code(self, language: str, lines: list[str]) -> list[str]:
        raise NotImplementedError

    def prose(self, line: str, above: str) -> list[str]:
        """A line of someone's words, which must not turn into markup."""
        raise NotImplementedError

    def imitated(self, markdown: str) -> str:
        document, written = Document(markdown), [""]
        like = next((row.like for row in self.rows if row.like), None)
        headings = {section.heading_line: section for section in document.sections}
        first_section = next((each.heading_line for each in document.sections if each.level > 1), None)
        fence, above = list[str](), ""
        for line in document.lines:
            at_top = not first_section or line.number < first_section.number
            if not line.prose:
                fence.append(line.text)
                continue
            if fence:
                language = "".join(re.findall(r"[`~]\s*([\w+-]+)\s*$", fence[0]))
                written += [*([""] if written[-1] else []), *self.code(language, fence[1:-1])]
                written += [""] if line.text.strip() else []
                fence, above = [], ""
            if section := headings.get(line):
                written += self.heading(section.level, self.inline(section.heading))
            elif at_top and (found := FIELD_LINE.fullmatch(line.text)) and like:
                if self.joins_title(like) and not above and not written[-1]:
                    written.pop()
                written.append(like(found[1], self.inline(found[2])))
            elif at_top and line.text.startswith(("|", FIELD)):
                raise Unfaithful("its records keep their status in a table")
            else:
                written += self.prose(line.text, above) if line.text.strip() else [""]
            above = line.text
        return f"{self._return}\n".join(written[1:])

    def joins_title(self, like: Callable[[str, str], str]) -> bool:
        """Whether fields of this form follow the title without a blank line."""
        return False
