"""How a log names its files: by number, by prefix and number, or by date."""

import re
from collections import Counter
from collections.abc import Iterable
from datetime import date
from typing import NamedTuple

_DATE_FORMS = {
    r"(?:19|20)\d\d-[01]\d-[0-3]\d": "%Y-%m-%d",
    r"(?:19|20)\d\d[01]\d[0-3]\d": "%Y%m%d",
    r"(?:19|20)\d\d-[01]\d": "%Y-%m",
}
_NAME = re.compile(
    rf"(?P<prefix>(?:[A-Za-z]+[-_ ]){{0,3}}?[A-Za-z]{{0,4}}?)(?P<mark>{'|'.join(_DATE_FORMS)}|\d{{1,6}})"
    r"(?:(?P<joint>[-_. ]+)(?P<words>.*))?\.md",
    re.I,
)
_USUAL_PREFIX = re.compile(r"(?i)|.*(adr|dr|decision|rfc|ad)[-_ ]?([a-z]+[-_])?")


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


def name_of(path: str) -> Name | None:
    found = _NAME.fullmatch(path.rpartition("/")[2])
    if not found or not (_USUAL_PREFIX.fullmatch(found["prefix"]) or found["mark"].startswith("0")):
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
    return path.rpartition("/")[0], name.prefix.lower(), number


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
