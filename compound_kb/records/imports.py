"""The files that `@path` makes Claude Code load."""

import os
import re
from collections.abc import Callable, Iterable

from compound_kb.records import markup
from compound_kb.records.document import MAX_BYTES, Document

HOPS = 4
_MOST_FILES = 200
_IMPORT = re.compile(r"(?<!\S)[*_]{0,2}@((?:\\ |[^\s\\#\0]){1,400})")
# Code and data can be imported too, and instruct nobody.
_PROSE = re.compile(r"(?i)(?:^|[/\\])(?:[^./\\]+|\.\w+rules)$|\.(?:md[cx]?|markdown|txt|rst|adoc)$")


def written_in(text: str) -> list[str]:
    """The paths as they are written, but for those in code or in a comment."""
    if "@" not in text:
        return []
    lines = (line.text for line in Document(text).lines if line.prose and "@" in line.text)
    bare = (markup.without_code(re.sub(r"^\s*<!--.*-->", "", line)) for line in lines)
    found = (path.replace("\\ ", " ").rstrip(".,;:!?)*_") for line in bare for path in _IMPORT.findall(line))
    return list(filter(None, found))


def text_of(file: str) -> str:
    """Empty if there is none to read: a broken import stops no agent."""
    try:
        if os.path.isfile(file):
            with open(file, "rb") as opened:
                return opened.read(MAX_BYTES).decode("utf-8-sig", "replace")
    except OSError:
        pass
    return ""


def reached(root: str, starts: Iterable[str], resolve: Callable[[str], str | None]) -> list[str]:
    """These files, and the prose that they import, present or not. `resolve` refuses a file with None."""
    waiting = list(filter(None, map(resolve, starts)))
    found = dict.fromkeys(waiting)
    for _ in range(HOPS):
        named = (
            resolve(os.path.join(os.path.dirname(file), os.path.expanduser(path) if path[:2] == "~/" else path))
            for file in waiting
            for path in written_in(text_of(os.path.join(root, file)))
        )
        fresh = dict.fromkeys(file for file in named if file and file not in found and _PROSE.search(file))
        waiting = list(fresh)[:_MOST_FILES]
        found |= dict.fromkeys(waiting)
    return list(found)
