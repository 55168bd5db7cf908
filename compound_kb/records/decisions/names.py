"""How a log names its files: by number, by prefix and number, or by date."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterable
from datetime import date
from typing import NamedTuple

from compound_kb.repo.log_files import SUFFIXES, as_one_file, file_of

_DATE_FORMS = {
    r"(?:19|20)\d\d-[01]\d-[0-3]\d": "%Y-%m-%d",
    r"(?:19|20)\d\d[01]\d[0-3]\d": "%Y%m%d",
    r"(?:19|20)\d\d-[01]\d": "%Y-%m",
}
_NAME = re.compile(
    rf"(?P<prefix>(?:[A-Za-z]+[-_ ]){{0,3}}?[A-Za-z]{{0,4}}?)(?P<mark>{'|'.join(_DATE_FORMS)}|\d{{1,6}})"
    r"(?:(?P<joint>[-_. ]+)(?P<words>.*))?",
    re.I,
)
_USUAL_PREFIX = re.compile(r"(?i)|.*(adr|dr|decision|rfc|ad)[-_ ]?([a-z]+[-_])?")
_ENTRY_PREFIX = re.compile(r"(?i)d(ec)?-?")
# A number is taken by a record that kb cannot read, too.
_UNREAD = (".markdown", ".mdx", ".txt", ".org", ".tex", ".html", ".pdf", ".docx", ".odt")


class Place(NamedTuple):
    """Where a decision lies. Its stem holds the number, and names a file, a folder, or an entry in a file."""

    home: str  # the folder, or the one file, that it shares with its neighbours
    stem: str
    ending: str  # `.md`, `.rst`, `/README.md`; empty for an entry

    @property
    def path(self) -> str:
        return posixpath.join(self.home, self.stem + self.ending) if self.ending else f"{self.home}#{self.stem}"

    @property
    def folder(self) -> str:
        """Its own, if it has one."""
        return posixpath.join(self.home, self.stem) if self.ending.startswith("/") else ""

    @property
    def is_markdown_file(self) -> bool:
        return self.ending.lower() == ".md"

    def named(self, stem: str) -> "Place":
        return Place(self.home, stem, self.ending.replace(f"/{self.stem}.", f"/{stem}."))


class Name(NamedTuple):
    prefix: str = ""
    mark: str = "0000"  # the number or the date, as written
    joint: str = "-"
    words: str = ""

    @property
    def date_form(self) -> str:
        if len(self.mark) < len("2000-01"):
            return ""
        return next((form for pattern, form in _DATE_FORMS.items() if re.fullmatch(pattern, self.mark)), "")

    @property
    def number(self) -> int | None:
        return None if self.date_form else int(self.mark)

    @property
    def file_name(self) -> str:
        return f"{self.prefix}{self.mark}{self.joint}{self.words}.md"


def place_of(path: str) -> Place:
    if "#" in path and (file := file_of(path)) != path:
        return Place(file, path[len(file) + 1 :], "")
    folder, _, name = path.rpartition("/")
    stem, dot, suffix = name.rpartition(".") if "." in name else (name, "", "")
    home, _, own = folder.rpartition("/")
    if as_one_file(path) != path and _parsed(own):
        return Place(home, own, f"/{name}")
    return Place(folder, stem, dot + suffix or "/")


def home_of(path: str) -> str:
    return place_of(path).home


def name_of(path: str) -> Name | None:
    _, stem, ending = place_of(path)
    if not ending:
        return _parsed(stem.lstrip("-"), is_entry=True)
    name = _parsed(stem)
    if name and not ending.lower().endswith(SUFFIXES):
        return name if ending.lower().endswith(_UNREAD) and (name.prefix or name.mark[0] == "0") else None
    return name


def linked_record(target: str) -> str:
    """What a link names, if that may be a record: a file, an entry in one, or a decision's folder."""
    file = target.partition("#")[0]
    if file.lower().endswith(SUFFIXES):
        return file if name_of(file) else target.rstrip("#")
    is_folder = ":" not in file and "." not in posixpath.basename(file)
    return file.rstrip("/") if is_folder and name_of(f"{file.rstrip('/')}/index.md") else ""


def _parsed(stem: str, is_entry: bool = False) -> Name | None:
    found = _NAME.fullmatch(stem)
    if not found:
        return None
    is_usual = _USUAL_PREFIX.fullmatch(found["prefix"]) or (is_entry and _ENTRY_PREFIX.fullmatch(found["prefix"]))
    if not (is_usual or found["mark"].startswith("0")):
        return None
    return Name(found["prefix"], found["mark"], found["joint"] or "", found["words"] or "")


def number_of(path: str) -> int | None:
    name = name_of(path)
    return name.number if name else None


def series_of(path: str) -> tuple[str, str, int] | None:
    """What must be unique in a log: the number, within its folder and prefix."""
    name = name_of(path)
    if not name or (number := name.number) is None:
        return None
    return home_of(path), name.prefix.lower(), number


def next_name(paths: Iterable[str], slug: str, today: str) -> str:
    """The file name that continues a log with these files."""
    files = list(paths)
    names = [name for name in map(name_of, files) if name]
    if files and not names:
        return f"{slug}.md"
    schemes = Counter((name.prefix, name.date_form) for name in names)
    prefix, date_form = schemes.most_common(1)[0][0] if names else ("", "")
    alike = [name for name in names if (name.prefix, name.date_form) == (prefix, date_form)] or [Name()]
    latest = max(alike, key=lambda name: (name.number or 0, name.mark))
    if date_form:
        mark = date.fromisoformat(today).strftime(date_form)
    else:
        mark = str(max((name.number or 0 for name in names), default=0) + 1).zfill(len(latest.mark))
    if sum("_" in name.words and "-" not in name.words for name in alike) * 2 > len(alike):
        slug = slug.replace("-", "_")
    return Name(prefix, mark, latest.joint or "-", slug).file_name
