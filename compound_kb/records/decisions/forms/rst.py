"""reStructuredText, as far as decision records use it."""

import posixpath
import re
import unicodedata
from functools import cached_property

from compound_kb.records import markup
from compound_kb.records.decisions.forms.view import FIELD, Markup, Piece, Row, pieces, spans

_ADORNMENT = re.compile(r"([!-/:-@\[-`{-~])\1+\s*")
_FIELD = re.compile(r":([^:`]{1,40}):(?:\s+|$)")
_DIRECTIVE = re.compile(r"\s*\.\.(?:\s+([\w:-]+)::\s*|\s|$)")
_CODE = ("code", "code-block", "sourcecode", "parsed-literal", "math", "raw", "uml", "graphviz", "mermaid")
_INLINE = re.compile(
    r"``.+?``|\\(?P<escaped>.)|(?::(?P<role>[\w:-]+):)?`(?P<words>[^`<]*)(?:<(?P<target>[^`<>]+)>)?`(?P<link>__?)?"
)
_ITEM = re.compile(r"\s*(?:[-*+]|\d+[.)])\s+")
_TOCTREE = re.compile(r"(?m)^\.\. toctree::.*\n(?:(?:[ \t]+.*|\r?)(?:\n|\Z))*")


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _width(words: str) -> int:
    return sum(2 if unicodedata.east_asian_width(letter) in "WF" else 1 for letter in words)


class Rst(Markup):
    is_sphinx = False  # there a link names a page; elsewhere, a file

    def read(self) -> list[Row]:
        self._styles: list[tuple[str, bool]] = []  # of each level: its character, and whether it has an overline
        lines, rows, at = self.lines, [Row(line) for line in self.lines], 0
        while at < len(lines):
            line, below = lines[at], lines[at + 1] if at + 1 < len(lines) else ""
            directive = _DIRECTIVE.match(line)
            if not line.strip() or _ADORNMENT.fullmatch(line) or re.fullmatch(r"\s*(\+[-=+]+|=+( +=+)+)\s*", line):
                pass
            elif _ADORNMENT.fullmatch(below) and len(below.rstrip()) >= min(len(line.strip()), 4) and not directive:
                style = below[0], at > 0 and lines[at - 1].rstrip() == below.rstrip() and not self._closes(rows, at - 1)
                self._styles += [] if style in self._styles else [style]
                rows[at].pieces = [("#" * min(self._styles.index(style) + 1, 6) + " ", ""), *self._seen(line)]
            elif directive and (not directive[1] or directive[1] in (*_CODE, "toctree", "contents")):
                at = self._block(rows, at, is_shown=directive[1] in _CODE)
            elif directive:  # such as a note, whose words count
                rows[at].pieces = [("", directive[0]), *self._seen(line[directive.end() :])]
            elif line.rstrip().endswith("::") and not below.strip():
                rows[at].pieces = self._seen(line.rstrip()[:-1].rstrip(":"))
                at = self._block(rows, at, is_shown=True)
            elif pair := self._pair(at):
                at += 1
                lead = re.findall(r"^\s*(?:- +)?", below)[0]
                rows[at].pieces = [(f"{FIELD}{pair}: ", lead), *self._seen(below[len(lead) :])]
            else:
                rows[at] = self._row(at)
            at += 1
        return rows

    def _closes(self, rows: list[Row], at: int) -> bool:
        return at > 0 and rows[at - 1].seen.startswith("#")

    def _pair(self, at: int) -> str:
        """The label of a value on the next line: in a field, a definition list or a two-column list-table."""
        line, below, after = [*self.lines[at : at + 3], "", ""][:3]
        if (cell := re.fullmatch(r"\s+\* +- +(.{1,40})", line)) and re.match(r"\s+- ", below):
            return "" if re.match(r"\s+- ", after) else cell[1].strip("*: ")
        term = re.fullmatch(r"[:*]*(\w[\w -]{1,24}?)[:*]*\s*", line)
        return term[1] if term and _indent(below) and below.strip() and not _ITEM.match(below) else ""

    def _row(self, at: int) -> Row:
        line = self.lines[at]
        if found := _FIELD.match(line):
            lead = (f"{FIELD}{found[1]}: ", found[0].rstrip() + " " if found.end() == len(line) else found[0])
            return Row(line, [lead, *self._seen(line[found.end() :])], lambda label, value: f":{label}: {value}")
        if re.match(r"\s+:[\w-]+:(\s|$)", line):
            return Row(line)  # a directive's option
        if (width := self._first_column(at)) and line[:width].strip() and line[width:].strip():
            label = line[:width].strip("*: ")  # the last column of a simple table may outgrow its rule
            return Row(line, [(f"{FIELD}{label}: ", line[:width]), *self._seen(line[width:])])
        if re.fullmatch(r"\s*\|.*\|\s*", line):
            return Row(line, self._seen(line), is_rigid=True)
        for written, seen in (("#. ", "1. "), ("+ ", "- "), ("| ", ""), ("#", "\\#"), ("\\ ", "\\")):
            if line.startswith(written):
                return Row(line, [(seen, written), *self._seen(line[len(written) :])])
        return Row(line, self._seen(line))

    def _first_column(self, at: int) -> int:
        """Its width, inside a simple table of two columns."""
        for line in reversed(self.lines[max(at - 30, 0) : at]):
            if not line.strip():
                break
            if rule := re.fullmatch(r"(=+ +)=+\s*", line):
                return len(rule[1])
        return 0

    def _block(self, rows: list[Row], at: int, is_shown: bool) -> int:
        """Pass over what is indented below a line, and return its last line. Code is shown, between fences."""
        last = at
        for number in range(at + 1, len(rows)):
            if self.lines[number].strip():
                if _indent(self.lines[number]) <= _indent(self.lines[at]):
                    break
                last = number
        opening = next((n for n in range(at + 1, last) if not self.lines[n].strip()), None)
        if is_shown and opening:
            rows[opening].pieces = [("~~~~", "")]
            for row in rows[opening + 1 : last + 1]:
                row.pieces = [(row.source, row.source)]
            if last + 1 < len(rows) and not self.lines[last + 1].strip():
                rows[last + 1].pieces = [("~~~~", "")]
            else:
                rows[last].pieces = [("~~~~", "")]
        return last

    @cached_property
    def _targets(self) -> dict[str, str]:
        found = re.findall(r"(?m)^\.\. _`?([^`:\n]+)`?:[ \t]+(\S+)", "\n".join(self.lines))
        return {name.lower(): target for name, target in found}

    def _seen(self, text: str) -> list[Piece]:
        def seen(found: re.Match[str]) -> str:
            if found["words"] is None:
                return (found["escaped"] or found[0]).strip()
            words, target = found["words"].strip(), found["target"]
            if found["role"] == "doc":
                return markup.link(words or target, f"{target or words}.rst")
            if found["link"] and (target := target or self._targets.get(words.lower())):
                return markup.link(words or target, re.sub(r"^([^:]*)\.html(#.*)?$", r"\1.rst", target))
            if found["role"] == "ref" and target and re.search(r"\d", target) and not re.search(r"\d", words):
                return f"{target} ({words})"
            return words if found["link"] or found["role"] == "ref" else f"`{words}`"

        return pieces(text, _INLINE, seen)

    def inline(self, markdown: str) -> str:
        written = ""
        for kind, words, target in spans(markdown):
            if kind == "text":
                # Bold stays bold. Any other mark that could open emphasis, a reference or a role is escaped.
                marks = r"(\*\*\w[^*`\\|]*(?<!\s)\*\*)|[\\`]|\*(?!\s)|(?<=\w)_(?![^\W_])|(?<=\])_|\|(?=\S)|:(?=:\s*$)"
                words = re.sub(marks, lambda found: found[1] or f"\\{found[0]}", words)
                written += ("\\ " if written.endswith(("`", "`__")) and re.match(r"[\w(]", words) else "") + words
                continue
            written += "\\ " if re.search(r"[^\s(\[\"'/-]$", written) else ""
            label = re.sub(r"[\\<]", r"\\\g<0>", words.replace("`", ""))
            if kind == "code":
                written += f"``{words}``"
            elif self.is_sphinx and target.endswith(".rst") and ":" not in target:
                written += f":doc:`{label} <{target.removesuffix('.rst')}>`"
            else:
                written += f"`{label} <{target}>`__"
        return written

    def heading(self, level: int, words: str) -> list[str]:
        spare = [(mark, False) for mark in "=-~^\"'" if (mark, False) not in self._styles]
        mark, has_overline = [*self._styles, *spare][level - 1]
        rule = mark * max(_width(words), 4)
        return [*([rule] if has_overline else []), f"\\ {words}" if words.startswith("..") else words, rule]

    def code(self, language: str, lines: list[str]) -> list[str]:
        return [f".. code:: {language}" if language else "::", "", *(f"   {line}".rstrip() for line in lines)]

    def prose(self, line: str, above: str) -> list[str]:
        item = _ITEM.match(line)
        lead = item[0].lstrip() if item else ""
        words = self.inline(re.sub(r"^\\(?=[-#=.>|])", "", line[item.end() if item else 0 :].strip()))
        if re.match(r"\.\.|__ |>>>|[|+]|:[^:`]+:(\s|$)", words) or _ADORNMENT.fullmatch(words):
            words = f"\\ {words}"
        # A list needs a blank line on each side.
        return [*([""] if above.strip() and bool(item) != bool(_ITEM.match(above)) else []), lead + words]


def with_toctree_entry(text: str, page: str, path: str, neighbours: list[str]) -> str:
    """List a new page next to the latest of its neighbours, which come oldest first. A `:glob:` needs nothing."""

    def name(each: str) -> str:
        return posixpath.relpath(each, posixpath.dirname(page) or ".").removesuffix(".rst")

    trees = [tree.span() for tree in _TOCTREE.finditer(text)]
    listed: list[re.Match[str]] = []
    for neighbour in reversed(neighbours):
        entry = re.compile(rf"(?m)^([ \t]+)(?:.*<)?(?:\./)?{re.escape(name(neighbour))}(\.rst)?>?[ \t]*(?=\r?$)")
        listed += filter(None, (entry.search(text, *tree) for tree in trees))
        if len(listed) > 1:
            break
    if not listed:
        return text
    latest, newline = listed[0], "\r\n" if "\r\n" in text else "\n"
    added = latest[1] + name(path) + (latest[2] or "")
    if listed[-1].start() > latest.start():
        return text[: latest.start()] + added + newline + text[latest.start() :]
    return text[: latest.end()] + newline + added + text[latest.end() :]
