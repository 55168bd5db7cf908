"""Laying out new markdown as Prettier would, and within markdownlint's default rules. The words stay the same."""

import re
from collections.abc import Iterator
from itertools import groupby

from compound_kb.records import markup, tables
from compound_kb.records.document import Document, Line

WIDTH = 80
LONG_LINE = " <!-- markdownlint-disable-line MD013 -->"
_LEAVE_ALONE = "<!-- prettier-ignore -->"
_ENDINGS = (".", "!", "?")
_ITEM = re.compile(r"( *)(?:[-*+]|(\d{1,9})[.)]) +(?=\S)")
_RULE = re.compile(r" *([-*_])(?: *\1){2,} *")
# At the start of a line, such a word would open a list, a heading, a quote, a fence, a table or a block of HTML.
_OPENS_A_BLOCK = re.compile(r"(?:[-+*=_:|]+|#+|\d+[.)])$|[>|#]|```|~~~|<!--|\$\$|@|\[.*\]:")
# Prettier rewrites the code in a fence that names one of these.
_REFORMATTED = re.compile(
    r"(?i)(?:[cm]?[jt]sx?|javascript|typescript|flow|json\w*|ya?ml|s?css|less|html|vue|graphql|gql|mdx?|markdown"
    r"|handlebars|hbs)\b"
)
_LINK_OR_ADDRESS = r"!?\[[^\[\]]*\]\([^\s()]+\)"
_ADDRESS = re.compile(
    rf"{_LINK_OR_ADDRESS}|(?<![\w<`])(?:(https?://[^\s<>`]*[^\s<>`.,;:!?)'\"”*]|[\w.+-]+@[\w-]+(?:\.[\w-]+)*\.[A-Za-z]+\b)"
    r"|(www\.[^\s<>`]*[\w/]))"
)
_EMPHASIS = re.compile(
    r"(?<![^\s(“\"])(\*\*|[*_])(?=[^\W_]|[\0“(])([^*_]*?(?:(?<=\w)_(?=\w)[^*_]*?)*)(?<=[^\s/])\1(?=[.,;:!?)”\"]*(?:\s|$))"
)
# Signs that markdown takes for emphasis or a link, where the writer meant a glob, a name or an index.
_MISREAD = re.compile(r"\*|(?<![^\W_])_|_(?![^\W_])|[\])]\[|\]\(#?\)|~~")
_ESCAPABLE = r"[*_\[\]#<~]"
_HELD = re.compile("\0(\\d+)\0")


def _split_code(line: str) -> list[tuple[str, bool]]:
    return [(part, at % 3 == 1) for at, part in enumerate(markup._CODE_SPAN.split(line)) if at % 3 != 2]


def wrapped(text: str, opening: str = "", indent: str = "") -> str:
    """One line as several, never broken inside a code span or a link."""
    words = [""]
    for part, is_code in _split_code(text):
        first, *others = [part] if is_code else re.sub(_LINK_OR_ADDRESS, _unbreakable, part).split(" ")
        words[-1] += first
        words += others
    units: list[str] = []
    for word in filter(None, words):
        if units and (_OPENS_A_BLOCK.match(word) or units[-1].endswith("\\")):
            units[-1] += f" {word}"
        else:
            units.append(word)
    lines = [opening + "".join(units[:1])]
    for position, unit in enumerate(units[1:], 1):
        # A sentence that fits a line is kept on one, where grep finds it.
        sentence = _sentence_at(units, position)
        needed = sentence if _length(indent + sentence) <= WIDTH else unit
        is_closing_path = position == len(units) - 1 and "/" in unit and not _is_too_long(f"{lines[-1]} {unit}")
        if is_closing_path or _length(f"{lines[-1]} {needed}") <= WIDTH:
            lines[-1] += f" {unit}"
        else:
            lines.append(indent + unit)
    return "\n".join(lines).replace("\0", " ")


def _sentence_at(words: list[str], start: int) -> str:
    """The sentence that starts at this word, or else the word."""
    if not words[start - 1].endswith(_ENDINGS):
        return words[start]
    ahead = words[start : start + WIDTH]
    return " ".join(ahead[: next((at + 1 for at, word in enumerate(ahead) if word.endswith(_ENDINGS)), WIDTH)])


def _unbreakable(found: re.Match[str]) -> str:
    return found[0].replace(" ", "\0")


def _length(line: str) -> int:
    """As markdownlint counts."""
    return len(line.encode("utf-16-le", "replace")) // 2


def _is_too_long(line: str) -> bool:
    """Its last word may run over."""
    return _length(line[: len(line) - len("".join(line.split()[-1:]))]) >= WIDTH


def fence_for(code: str) -> str:
    return "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])


def phrase(line: str) -> str:
    """Emphasis in one style, addresses as links, and as code each word that would be misread."""
    held: list[str] = []

    def hold(text: str) -> str:
        held.append(text)
        return f"\0{len(held) - 1}\0"

    def released(text: str) -> str:
        return _HELD.sub(lambda found: released(held[int(found[1])]), text)

    def address(found: re.Match[str]) -> str:
        return hold(f"<{found[1]}>" if found[1] else f"`{found[2]}`" if found[2] else found[0])

    def emphasis(found: re.Match[str]) -> str:
        sign = hold("**" if found[1] == "**" else "_")
        return f"{sign}{found[2]}{sign}"

    def word(found: re.Match[str]) -> str:
        if not _MISREAD.search(re.sub(r"\\.", "", found[0])):
            return found[0]
        before, core, after = re.findall(r"^([“\"']*)(.+?)([.,;:!?”\"']*)$", found[0])[0]
        if re.fullmatch(r"[*_]+", core) or re.search("[\0`]", core):
            return re.sub(r"\\.|[*~]|(?<![^\W_])_|_(?![^\W_])|(?<=[\])])\[", _escaped, found[0])
        return f"{before}`{markup.literal(core)}`{after}"

    text = "".join(hold(_trimmed(part)) if is_code else part for part, is_code in _split_code(line.replace("\0", "")))
    text = re.sub(r"(?:<|&lt;)(https?://[^\s<>\0]+)>", lambda found: hold(f"<{found[1]}>"), text)
    text = _EMPHASIS.sub(emphasis, _ADDRESS.sub(address, " ".join(text.split())))
    return released(re.sub(r"\S+", word, text))


def _escaped(found: re.Match[str]) -> str:
    return found[0] if len(found[0]) > 1 else f"\\{found[0]}"


def _trimmed(span: str) -> str:
    code = span.strip("`")
    return span if "`" in code or not code.strip() else f"`{code.strip()}`"


def heading(line: str) -> str:
    """With escapes alone, since a title is read back from it."""
    signs = rf"\\(?={_ESCAPABLE})|(?<=\\){_ESCAPABLE}|\*|(?<![^\W_])_|_(?![^\W_])|(?<=[\])])\[|(?<= )#(?=#*$)"
    escaped = "".join(part if code else re.sub(signs, r"\\\g<0>", part) for part, code in _split_code(line))
    return re.sub(r"(?<=[^.\s])[.。]$", "", escaped)


def unescaped(line: str) -> str:
    """Without the backslashes that `heading`, or a formatter, puts before a sign."""
    if "\\" not in line:
        return line
    escape = rf"\\({_ESCAPABLE}|\\(?=\\{_ESCAPABLE}))"
    return "".join(part if code else re.sub(escape, r"\1", part) for part, code in _split_code(line))


def item(marker: str, line: str) -> str:
    return after(f"{marker} ", line)


def after(opening: str, line: str) -> str:
    """A list item or a paragraph for a file that exists, where an exception is made for one line alone."""
    lines = wrapped(phrase(line), opening, re.sub(r"\S", " ", opening)).split("\n")
    return "\n".join(each + LONG_LINE * _is_too_long(each) for each in lines)


def blocks(text: str) -> str:
    """Paragraphs, lists, quotes, tables and code."""
    return "\n\n".join(_blocks(Document(f".\n{text}").lines[1:]))


def _blocks(lines: list[Line]) -> Iterator[str]:
    prose: list[str] = []
    position = 0
    while position < len(lines):
        line, position = lines[position], position + 1
        if line.prose:
            if not line.text.startswith(_LEAVE_ALONE):
                prose.append(line.text.expandtabs(4).rstrip())
            continue
        yield from _prose(prose)
        prose = []
        rest = Document("\n".join([".", line.text, ""]))
        closing = rest.unclosed if rest.lines else ""
        ends = (at for at in range(position, len(lines)) if re.fullmatch(rf"\s*{closing}[`~]*\s*", lines[at].text))
        end = next(ends, len(lines))
        yield _code(line.text, [each.text for each in lines[position:end]])
        position = end + 1
    yield from _prose(prose)


def _code(opening: str, lines: list[str]) -> str:
    before, language = re.findall(r"^(.*?)(?:`{3,}|~{3,}|$)\s*(.*)", opening)[0]
    code = "\n".join(re.sub(f"^ {{0,{len(before)}}}", "", line).rstrip() for line in lines)
    fence = fence_for(code) if "`" not in language else "~~~~"
    left_alone = f"{_LEAVE_ALONE}\n" if _REFORMATTED.match(language) else ""
    return f"{left_alone}{fence}{language.strip() or 'text'}\n{code}\n{fence}"


def _prose(lines: list[str]) -> Iterator[str]:
    listed: list[str] = []  # the list so far, which may go on after a blank line
    for is_filled, group in groupby(lines, bool):
        run = list(group) if is_filled else []
        first_item = next((at for at, line in enumerate(run) if _opens_list(line, at, bool(listed))), len(run))
        if listed and run and run[0].startswith("  ") and not run[0].startswith(" " * 6):
            first_item = 0
        if first_item:
            yield from _list(listed)
            listed = []
            yield from _paragraph(run[:first_item])
        listed += run[first_item:]
    yield from _list(listed)


def _opens_list(line: str, position: int, goes_on: bool) -> bool:
    found = None if _RULE.fullmatch(line) else _ITEM.match(line)
    return bool(found and (goes_on or len(found[1]) < 4) and (not position or found[2] in (None, "1")))


def _list(lines: list[str]) -> Iterator[str]:
    done: list[str] = []
    levels: list[tuple[int, int, str]] = []  # each open list's indentation as typed, its count, and its items' indent
    for line in lines:
        if not (found := _ITEM.match(line)):
            done.append(wrapped(phrase(line), levels[-1][2], levels[-1][2]))
            continue
        depth, count = len(found[1]), 0
        while levels and depth < levels[-1][0] + 2:
            count = levels.pop()[1]
        if done and not levels and bool(count) != bool(found[2]):
            done.append("")
        count = count + 1 if found[2] else 0
        opening = (levels[-1][2] if levels else "") + (f"{count}. " if count else "- ")
        levels.append((depth, count, " " * len(opening)))
        box = 4 if re.match(r"\[[ x]\] ", line[found.end() :]) else 0
        done.append(wrapped(phrase(line[found.end() :]), opening, levels[-1][2] + " " * box))
    if done:
        yield "\n".join(done)


def _paragraph(lines: list[str]) -> Iterator[str]:
    # Indented lines are code or pasted output, such as a traceback, whose layout a formatter would flatten.
    if any(line.startswith("  ") for line in lines):
        margin = min(len(line) - len(line.lstrip()) for line in lines)
        yield _code("```", [markup.literal(line[margin:]) for line in lines])
        return
    for sign, group in groupby(lines, lambda line: "".join(re.findall(r"^ ?([>|])", line))):
        run = list(group)
        if sign == ">":
            quoted = (phrase(re.sub(r"^[> ]+", "", line)) for line in run)
            yield "\n".join(wrapped(line, "> ", "> ").rstrip() for line in quoted)
        elif sign == "|" and tables.is_table(run):
            yield "\n".join(tables.aligned([*map(phrase, run)]))
        else:
            yield "\n".join(wrapped(phrase(line)) for line in run)


def edited(before: str, after: str) -> str:
    """A page with a new or changed row. One that passed both tools before still does."""
    text = tables.kept_aligned(before, after)
    was_long, is_long = (any(_is_too_long(line.text) for line in Document(each).lines) for each in (before, text))
    if was_long or not is_long or "MD013" in text:
        return text
    return Document(text).appended("<!-- markdownlint-disable-file MD013 -->")


def finished(text: str) -> str:
    """A new file, with a directive at its end if it needs one for its headings, code or tables, which stay as typed."""
    lines = Document(text).lines
    headings = [line.text for line in lines if line.prose and re.match("#+ ", line.text)]
    broken = {
        "MD010": any("\t" in line.text for line in lines),
        "MD013": any(_is_too_long(line.text) for line in lines),
        "MD014": bool(re.search(r"(?m)^```.*\n(?:\s*\$ .*\n)+```", text)),
        "MD026": any(re.search(r"(?<!&lt)(?<!&amp)[.,;:!。，；：！]$", each) for each in headings),
        "MD034": any(
            found[1] or found[2] for each in headings for found in _ADDRESS.finditer(markup.without_code(each))
        ),
        "MD036": bool(re.search(r"\n\n(\*\*|_)[^*\n]*[^.,;:!?*\n]\1\n(?:\n|\Z)", text)),
    }
    rules = " ".join(rule for rule, is_broken in broken.items() if is_broken)
    return text.rstrip("\n") + (f"\n\n<!-- markdownlint-disable-file {rules} -->\n" if rules else "\n")
