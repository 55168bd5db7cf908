"""The time, and dates as people write them."""

import os
import re
from datetime import date, datetime

from compound_kb.errors import KbError


class AmbiguousDate(KbError):
    """It names a day, but which is the month is not clear."""


def now() -> datetime:
    """Local time, or `KB_NOW` where a test or a replay fixes it."""
    fixed = os.environ.get("KB_NOW")
    try:
        return (datetime.fromisoformat(fixed) if fixed else datetime.now()).astimezone()
    except ValueError:
        raise KbError(f"KB_NOW={fixed} is not an ISO date such as 2027-03-01. Correct it or unset it.") from None


def today() -> str:
    return now().date().isoformat()


def days_since(day: str) -> int:
    return (now().date() - date.fromisoformat(day[:10])).days


def parse_date(text: str) -> str:
    """The ISO form of a date in any common spelling, provided that it has only one reading."""
    unreadable = KbError(f"`{text}` is not a date. Write it as YYYY-MM-DD.")
    if year_first := re.search(r"(?<![\d/.-])(\d{4})([-/.]?)(\d\d?)\2(\d\d?)(?!\d)", text):
        year, separator, month, day = year_first.groups()
        if separator or len(month + day) == 4:
            try:
                return date(int(year), int(month), int(day)).isoformat()
            except ValueError:
                raise unreadable from None

    from dateutil.parser import parse

    try:
        # Defaults that differ in every part expose a date with a part missing.
        first, second = (
            parse(text[:80], dayfirst=day_first, default=default, ignoretz=True).date()
            for day_first, default in ((False, datetime(2000, 1, 1)), (True, datetime(2004, 3, 3)))
        )
    except (ValueError, OverflowError):
        raise unreadable from None
    if first == second:
        return first.isoformat()
    if (first.year, first.month, first.day) == (second.year, second.day, second.month):
        raise AmbiguousDate(f"`{text}` could be {first} or {second}. Write it as YYYY-MM-DD.")
    raise unreadable


def parse_since(text: str) -> str:
    """The first day of a period such as `7d`, `2w` or `2027-03-01`."""
    return _day_or_period(text, -1)


def parse_until(text: str) -> str:
    """The last day of a period that starts today."""
    return _day_or_period(text, 1)


def _day_or_period(text: str, direction: int) -> str:
    if period := re.fullmatch(r"(\d{1,4}) ?(d|days?|w|weeks?)", text.strip().lower()):
        days = int(period[1]) * (7 if period[2][0] == "w" else 1)
        return date.fromordinal(now().date().toordinal() + days * direction).isoformat()
    return parse_date(text)
