"""Putting people's words into markdown so that they stay words."""

import re
from collections.abc import Callable, Iterable
from itertools import islice

from compound_kb.records.document import Document
from compound_kb.text import one_line, printable

_CODE_SPAN = re.compile(r"((?<![`\\])(`+)(?!`).{1,2000}?(?<!`)\2(?!`))")
_STRUCTURE = re.compile(r"^(\s{0,3})(#{1,6}(?:\s|$)|[-=]{3,}\s*$|\.{3}\s*$|[>|]{7})")
LINK = re.compile(r"\[((?:[^\[\]\\]|\\.|\[[^\[\]]*\]){0,400})\]\(<?([^()<>]{0,400}?)>?(?: \"[^\"]*\")?\)")
_LONGEST_PROSE = 1000
_LONGEST_SEARCHED, _MOST_LINKS = 30_000, 200  # so that a megabyte line stays cheap


def split_code(line: str) -> list[tuple[str, bool]]:
    """A line's parts, each with whether it is a code span."""
    parts = _CODE_SPAN.split(line)
    return [(part, index % 3 == 1) for index, part in enumerate(parts) if index % 3 != 2]


def without_code(line: str) -> str:
    return _CODE_SPAN.sub("`", line)


def shortened(line: str) -> str:
    """As much of a line as is worth matching. Links are not counted, so that a list of them is read whole."""
    if len(line) <= _LONGEST_PROSE:
        return line
    end = _LONGEST_PROSE
    for found in islice(LINK.finditer(line[:_LONGEST_SEARCHED]), _MOST_LINKS):
        if found.start() >= end:
            break
        end += len(found[0])
    return line[:end]


def inline(text: str) -> str:
    """One line in which nothing is a tag, an image or a comment. `literal` reverses it."""
    return _inert(one_line(text))


def _inert(line: str) -> str:
    def escaped(part: str) -> str:
        part = re.sub(r"&(?=lt;|amp;|#33;)", "&amp;", part)
        return re.sub(r"<(?=[A-Za-z/!?]|<{6})", "&lt;", part).replace("![", "&#33;[")

    return "".join(part if code else escaped(part) for part, code in split_code(line))


def literal(line: str) -> str:
    def unescaped(part: str) -> str:
        return part.replace("&lt;", "<").replace("&#33;", "!").replace("&amp;", "&")

    return "".join(part if code else unescaped(part) for part, code in split_code(line)) if "&" in line else line


def memory_line(text: str) -> str:
    """A line for a file that agents load: no `@path` in it imports a file, and no marker closes our block."""

    def without_imports(part: str) -> str:
        part = re.sub(r"[`\\]", r"\\\g<0>", part) if re.search(r"`|\\$|\\@", part) else part
        # A link that is left open would swallow a backtick, and turn the code spans after it inside out.
        part = re.sub(r"\]\((?![^\s()\\@]*\))", r"]\\(", part)
        return re.sub(r"(?<![^\W_])@[^\s`\\<>]*[^\s`\\<>.,;:!?)]", r"`\g<0>`", part)

    parts = [""]
    for part, code in split_code(inline(printable(text))):
        in_address = code and re.search(r"://|www\.|<", parts[-1].rpartition(" ")[2])  # which would swallow one too
        part = part if code else without_imports(part)
        fences_touch = parts[-1].endswith("`") and part.startswith("`")
        parts.append(f" {part}" if in_address or fences_touch else part)
    return re.sub(r"<(?=!--\s*kb:)", "&lt;", "".join(parts))


def skill_line(text: str) -> str:
    """In a skill, a code span after `!` is also run as the skill loads."""
    return memory_line(text).replace("!`", "! `")


def paragraphs(text: str) -> str:
    """Several lines that cannot open a section or swallow the ones that follow."""
    document = Document("\n".join(["text", *text.strip().replace("<!--", "<\0!--").splitlines()]))
    lines = [(line.text.replace("\0", ""), line.prose) for line in document.lines[1:]]
    kept = [_STRUCTURE.sub(r"\1\\\2", _inert(line)) if prose else line for line, prose in lines]
    return "\n".join([*kept, document.unclosed]).strip()


def bullets(items: Iterable[str], marker: str = "-", worded: Callable[[str], str] = inline) -> str:
    return "\n".join(f"{marker} {list_item(worded(item))}" for item in items)


def list_item(line: str) -> str:
    return re.sub(r"^(?=#+\s|`{3,}[^`]*$|~~~)", r"\\", line)


def link(text: str, target: str) -> str:
    label = re.sub(r"[\[\]|\\]", r"\\\g<0>", inline(text))
    return f"[{label}]({re.sub(r'[ ()<>]', lambda found: f'%{ord(found[0]):02X}', target)})"


def links(line: str) -> list[re.Match[str]]:
    """The links in a line, but for those that are shown as code."""
    code = [found.span() for found in _CODE_SPAN.finditer(line)]
    return [found for found in LINK.finditer(line) if not any(start <= found.start() < end for start, end in code)]


def prose(text: str) -> str:
    """Markdown as a plain sentence: links become their words, and emphasis and comments go."""
    bare = LINK.sub(r"\1", re.sub(r"<!--.{0,500}?-->", "", text))
    return one_line(literal(re.sub(r"\*\*(?=\w|`)|(?<=[\w`:.)])\*\*(?!/)", "", bare)))
