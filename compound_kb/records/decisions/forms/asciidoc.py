"""AsciiDoc, as far as decision records use it."""

import posixpath
import re
from collections.abc import Callable

from compound_kb.records import markup
from compound_kb.records.decisions.forms.view import FIELD, Markup, Piece, Row, pieces, spans

_HEADING = re.compile(r"(={1,6}|#{1,6})\s+(?=\S)")
_UNDERLINES = "=-~^"
_VERBATIM = re.compile(r"-{4,}|\.{4,}|\+{4,}|/{4,}|```")
_ONLY_MARKUP = re.compile(r"//.*|\[.*\]|[=*_]{4,}|--|\+|'''|<<<|\|={3,}|\w+::\S*\[.*\]|:!?[\w-]+!?:")
_ATTRIBUTE = re.compile(r":([\w-]+):[ \t]+")
_RENDERING = re.compile(
    r"toc|sect|icons|images|source-|doctype|experimental|nav|lang|id(prefix|separator)|ur[il]|.*url"
)
_TERM = re.compile(r"([*_]*)(\w[\w /-]{0,40})\1::(?:[ \t]+|$)")
_CHARACTERS = {"empty": "", "plus": "+", "two-colons": "::"}
_CELL = re.compile(r"[ahs]?\|\s*")
_INLINE = re.compile(
    r"`\+(?P<code>.+?)\+`|`[^`]+`|\{(?P<named>empty|plus|two-colons)\}|\\(?P<escaped>\{|<<|\w+:)|(?P<break> \+$)"
    r"|(?:(?:xref|link):|(?=https?://))(?P<target>[^\s\[]+)\[(?P<words>(?:\\\]|[^\]])*)\]"
    r"|<<(?P<place>[^\s,<>]+)(?:,\s*(?P<label>[^<>]*))?>>"
)


def _attribute(label: str, value: str) -> str:
    return f":{label.lower().replace(' ', '-')}: {value}"


class AsciiDoc(Markup):
    def read(self) -> list[Row]:
        lines, rows, fence, at = self.lines, [Row(line) for line in self.lines], "", 0
        while at < len(lines):
            line, below = [*lines[at : at + 2], ""][:2]
            bare, rule = line.rstrip(), below.rstrip()
            if fence or _VERBATIM.fullmatch(bare) or bare.startswith("```"):
                opened, fence = fence, "" if bare == fence else fence or ("```" if bare[0] == "`" else bare)
                if not (opened or fence).startswith("/"):
                    rows[at].pieces = [(line if opened and fence else "~~~~~~", line)]
            elif not bare or _ONLY_MARKUP.fullmatch(bare):
                pass
            elif heading := _HEADING.match(line):
                rows[at].pieces = [("#" * len(heading[1]) + " ", heading[0]), *self._seen(line[heading.end() :])]
            elif re.fullmatch(r"([=~^-])\1+", rule) and abs(len(rule) - len(bare)) < 2 and bare[0].isalnum():
                rows[at].pieces = [("#" * (_UNDERLINES.index(rule[0]) + 1) + " ", ""), *self._seen(line)]
                at += 1
            elif label := _label_above(bare, below):
                at += 1
                lead = re.findall(r"^(?:[ahs]?\|)?\s*", below)[0]
                like = None if "|" in lead else lambda label, value: f"{label}::\n{value}"
                rows[at] = Row(below, [(f"{FIELD}{label}: ", lead), *self._seen(below[len(lead) :])], like)
            else:
                rows[at] = self._row(line)
            at += 1
        return rows

    def _row(self, line: str) -> Row:
        if found := _ATTRIBUTE.match(line):
            if _RENDERING.match(found[1]):
                return Row(line)
            label = "date" if found[1] == "revdate" else found[1].removeprefix("page-")
            return Row(line, [(f"{FIELD}{label}: ", found[0]), *self._seen(line[found.end() :])], _attribute)
        if term := _TERM.match(line):
            seen = [(f"{FIELD}{term[2]}: ", term[0]), *self._seen(line[term.end() :])]
            return Row(line, seen, lambda label, value: f"{term[1]}{label}{term[1]}:: {value}")
        if cell := re.match(r"[ahs]?\|\s*[*_]*(\w[\w /-]{0,40}?)[*_:]*\s*\|\s*(?=[^|]*$)", line):
            return Row(line, [(f"{FIELD}{cell[1]}: ", cell[0]), *self._seen(line[cell.end() :])])
        if found := re.match(r"(\.+ )|\.(?=\w)|\{empty\}(?=\W)", line):
            lead = "1. " if found[1] else "" if found[0] == "." else "\\"
            return Row(line, [(lead, found[0]), *self._seen(line[found.end() :])])
        return Row(line, self._seen(line))

    def _seen(self, text: str) -> list[Piece]:
        def seen(found: re.Match[str]) -> str:
            target, words = found["target"] or found["place"], found["words"] or found["label"] or ""
            if not target:
                plain = _CHARACTERS.get(found["named"], "\\" if found["break"] else found["escaped"])
                return f"`{found['code']}`" if found["code"] else found[0] if plain is None else plain
            if "://" not in target:
                file = target.partition("#")[0].rpartition(":")[2]  # Antora puts a module first
                if "." not in posixpath.basename(file) and "#" not in target and not found[0].startswith("link"):
                    return words or target  # a place on this page
                target = re.sub(r"(\.html)?$", "", file) + ("" if re.search(r"\.(?!html)\w+$", file) else ".adoc")
            return markup.link(words.replace("\\]", "]") or target, target)

        return pieces(text, _INLINE, seen)

    def inline(self, markdown: str) -> str:
        written = ""
        for kind, words, target in spans(markdown):
            if kind == "code" and "+" not in words:
                written += f"`{words}`" if re.fullmatch(r"[\w ./=-]+", words) else f"`+{words}+`"
                continue
            # No attribute, macro or passthrough, with which words could become raw HTML.
            words = re.sub(r"\{(?=[\w-]+[}:])|<<(?=\w.*>>)|\b(?!https?:)[a-z]+:(?=(?!:)[^\s\[]*\[)", r"\\\g<0>", words)
            words = re.sub(r"\+{2,}|(?<!\w)\+(?=\S)", lambda found: "{plus}" * len(found[0]), words)
            words = re.sub(r"(?<=\S)::(?=\s|$)", "{two-colons}", words)
            if kind == "link":
                label = words.replace("]", "\\]")
                words = f"{'xref' if target.endswith('.adoc') else 'link'}:{target}[{label}]"
            written += f"`{words}`" if kind == "code" else words
        return re.sub(r"\s*\\$", " +", written)

    def heading(self, level: int, words: str) -> list[str]:
        return [f"{'=' * level} {words}"]

    def code(self, language: str, lines: list[str]) -> list[str]:
        rule = "-" * max([4, *(len(line) + 1 for line in lines if set(line.strip()) == {"-"})])
        inert = (re.sub(r"^(?=(include|ifn?def|ifeval|endif)::)", r"\\", line) for line in lines)
        return [*([f"[source,{language}]"] if language else []), rule, *inert, rule]

    def prose(self, line: str, above: str) -> list[str]:
        words = self.inline(re.sub(r"^\\(?=[-#=.>|])", "", line.strip()))
        if re.match(r"([-*]|\d+\.) ", words):
            opens_list = above.strip() and not re.match(r"\s*([-*]|\d+\.) ", above)
            return [*([""] if opens_list else []), words]
        is_markup = re.match(r"[=#.:/|\[<>'~^+-]|[*_]{3}|\w+::", words)
        ends_list = re.match(r"([-*]|\d+\.) ", above) and not line[0].isspace()
        return [*([""] if ends_list else []), f"{{empty}}{words}" if is_markup else words]

    def joins_title(self, like: Callable[[str, str], str]) -> bool:
        return like is _attribute


def _label_above(line: str, below: str) -> str:
    """The label of a value on the next line: in a description list, or a table that has a line for each cell."""
    if (term := _TERM.fullmatch(line)) and below.strip():
        return term[2]
    cell = re.fullmatch(r"[ahs]?\|\s*[*_]*(\w[\w /-]{0,40}?)[*_:]*", line)
    return cell[1] if cell and _CELL.match(below) and below.count("|") == 1 and "|===" not in below else ""
