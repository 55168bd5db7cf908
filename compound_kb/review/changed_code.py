"""What a branch really changes in a file: not comments, imports or formatting, nor lines moved to another file."""

import re
from collections import Counter
from functools import cached_property
from typing import NamedTuple

from compound_kb.repo.git import Git

# No plain word: snake_case, camelCase, and the kebab-case of flags, packages and settings.
_NAME = re.compile(r"\b(?=\w{7,60}\b)\w*(?:[a-z][A-Z]|[A-Za-z]_[A-Za-z])\w*|\b[a-z]{2,30}(?:-[a-z]{2,30}){1,5}\b")
_ASIDE = re.compile(r"\s*(//|#(\s|$)|/\*|\*(\s|/|$)|--\s|<!--|(pub(\(\w+\))? )?use |import |from \S+ import |$)")
_DEFINED = re.compile(r"(\w+)\s*(?:<[^(]*>)?\(|\b(?:class|struct|enum|type|interface|const)\s+(\w+)")

_Hunks = list[tuple[str, list[str]]]  # each heading, with its lines and their signs


class Edit(NamedTuple):
    removed: list[str]
    added: list[str]
    around: set[str]  # the names of the definitions that hold these lines


def names_in(code: str) -> list[str]:
    return _NAME.findall(code)


def names_in_prose(markdown: str) -> list[str]:
    """Outside backticks, a hyphen joins plain words."""
    parts = re.split(r"(?s)(```.*?```|`[^`\n]+`)", markdown)
    return [name for part in parts for name in names_in(part) if part[0] == "`" or "-" not in name]


class Diff:
    """From a commit to the working tree. Git is asked once, and only if some record may speak of a file."""

    def __init__(self, git: Git, base: str) -> None:
        self._git, self._base = git, base

    def of(self, path: str) -> Edit:
        edit, hunks = Edit([], [], set()), self._files.get(path, [])
        own = _counted(hunks)

        def is_moved(line: str) -> bool:
            """To or from another file. Within one, the order of two lines may be the very point."""
            other_side = ("-" if line[0] == "+" else "+") + line[1:].strip()
            return self._everywhere[other_side] > own[other_side]

        for heading, lines in hunks:
            real = [line for line in lines if not _ASIDE.match(line, 1) and not is_moved(line)]
            if _tokens(real, "-") == _tokens(real, "+"):
                continue
            for line in real:
                (edit.added if line[0] == "+" else edit.removed).append(line[1:])
            # Git heads a new definition with the one above it, whose body is not touched.
            if real[0][1].isspace():
                edit.around.update(names_in(" ".join(map("".join, _DEFINED.findall(heading[:300])))))
        return edit

    @cached_property
    def _everywhere(self) -> Counter[str]:
        return _counted([hunk for hunks in self._files.values() for hunk in hunks])

    @cached_property
    def _files(self) -> dict[str, _Hunks]:
        options = ("-U0", "--inter-hunk-context=0", "-b", "--find-renames", "--no-prefix", "--no-relative")
        plain = ("--no-ext-diff", "--no-textconv", "--no-color")
        diff = self._git.output("diff", *options, *plain, self._base, "--").decode(errors="replace")
        files = {}
        for part in re.split(r"(?m)^diff --git ", diff):
            if named := re.search(r"(?m)^--- (.*?)\t?\n\+\+\+ (.*?)\t?$", part):
                hunks = re.findall(r"(?m)^@@ [^@]*@@(.*)\n((?:[-+\\].*\n)*)", part)
                path = named[1] if named[2] == "/dev/null" else named[2]
                files[path] = [(heading, re.findall(r"(?m)^[-+].*", body)) for heading, body in hunks]
        return files


def _counted(hunks: _Hunks) -> Counter[str]:
    return Counter(line[0] + line[1:].strip() for _, lines in hunks for line in lines)


def _tokens(lines: list[str], sign: str) -> str:
    """What is left when a formatter has had its way."""
    return re.sub(r"\bf(?=['\"])|[\s,;()'\"]", "", " ".join(line[1:] for line in lines if line[0] == sign))
