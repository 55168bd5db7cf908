"""What a pointer block names, in today's form or in release 1's, also once a formatter has been over it."""

import posixpath
import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator

from compound_kb.records.document import Document
from compound_kb.writing.pointer_forms import name_of

_ENTRY = re.compile(r"- (.+?(?:\*|\.\w+(?:#\S+)?))(?: \(\w+\))?\s*$", re.I)
_LEAVES_SOME_OUT = re.compile(r"(?m)^\+ more in |`grep\s+-ril(?:E\s|\s+WORD)|`git\s+grep\s")
# Release 1 wrote a markdown list: of paths, or of names under their folder.
_ITEM = re.compile(r"[-*+] ")
_PATH_AT_THE_END = re.compile(r"→ (`+)(?!`) ?((?:(?!→ `).)+?) ?\1\s*$")
_FOLDER_OF_NAMES = re.compile(r"In (`+) ?(.+/) ?\1:")
_NAME = re.compile(r"[-*+] (?:([\w./-]+(?:\.mdc?|\*))|`([^`]+(?:\.mdc?|\*))`)(?: \(\w+\))?(?::|\s*$)", re.I)


def targets(block: str, *known: Iterable[str]) -> dict[str, int]:
    """Each file that a block names, with its line's offset.

    A bare name or a glob stands for its matches in the first of the `known` groups of paths that has any.
    """
    groups = [sorted({(name, path) for path in paths for name in (path, name_of(path))}) for paths in known]
    found: dict[str, int] = {}
    for offset, written in _names(block):
        meant = next(filter(None, (_matches(written, by_name) for by_name in groups)), [written])
        found |= dict.fromkeys(meant, offset)
    return found


def _matches(written: str, by_name: list[tuple[str, str]]) -> list[str]:
    start = written.removesuffix("*")
    alike = by_name[bisect_left(by_name, (start, "")) : bisect_left(by_name, (f"{start}\U0010ffff", ""))]
    return [path for _, path in alike if _means(written, path)]


def is_whole(block: str) -> bool:
    """Whether it sets out to name every record."""
    return not _LEAVES_SOME_OUT.search(block)


def leads_to(line: str, path: str) -> bool:
    entry = _ENTRY.match(line)
    return bool(entry and _means(entry[1], path))


def _means(written: str, path: str) -> bool:
    names = path, name_of(path)
    return any(name.startswith(written[:-1]) for name in names) if written.endswith("*") else written in names


def _names(block: str) -> Iterator[tuple[int, str]]:
    unwrapped: list[tuple[int, str]] = []
    for offset, line in enumerate(Document(block).lines):
        if not line.prose:
            if entry := _ENTRY.match(line.text[:1000]):
                yield offset, entry[1]
        elif unwrapped and unwrapped[-1][1] and line.text.strip() and not re.match(r"[-*+] |<!--", line.text):
            unwrapped[-1] = unwrapped[-1][0], f"{unwrapped[-1][1][-1000:]} {line.text.strip()}"
        else:
            unwrapped.append((offset, line.text.strip()))
    folder = ""
    for offset, text in unwrapped:
        if heading := _FOLDER_OF_NAMES.match(text[:1000]):
            folder = heading[2]
        elif folder and (name := _NAME.match(re.sub(r"\\([*_])", r"\1", text[:1000]))):
            yield offset, posixpath.normpath(folder + (name[1] or name[2]))
        elif not folder and _ITEM.match(text) and (path := _PATH_AT_THE_END.search(text[-1000:])):
            yield offset, path[2]
