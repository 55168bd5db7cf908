"""One time axis for every receipt. Places are percentages of its width."""

import math
from collections import Counter
from datetime import date
from typing import Any, NamedTuple

Receipt = dict[str, Any]

_MIN_WEEKS, _MAX_BARS, _MAX_TICKS = 4, 30, 5
_LABEL_WIDTH = 16.0  # of a promotion's label on a phone
_CROSS_WIDTH = 3.0


class Bar(NamedTuple):
    x: float
    width: float
    total: int
    first_day: str


class Cross(NamedTuple):
    x: float
    days: list[str]  # more than one where they lie too close to be told apart


class Flag(NamedTuple):
    x: float
    label_x: float
    level: str
    day: str


class Lane(NamedTuple):
    stored: float
    judged_from: float  # where the stretch that earned its verdict begins
    crosses: list[Cross]
    flags: list[Flag]


class Timeline:
    """Whole periods of one or more weeks, the last of which ends today."""

    def __init__(self, receipts: list[Receipt], today: str) -> None:
        self._today = today
        days = [day for each in receipts for day in (each["since"], *each["recurred_on"])]
        weeks = max(_MIN_WEEKS, max(map(self._age, days), default=0) // 7 + 1)
        self.weeks_per_bar = math.ceil(weeks / _MAX_BARS)
        self._bars = math.ceil(weeks / self.weeks_per_bar)
        self._days_per_bar = self.weeks_per_bar * 7
        self._span = self._bars * self._days_per_bar

    def bars(self, receipts: list[Receipt]) -> list[Bar]:
        totals = Counter(self._age(day) // self._days_per_bar for each in receipts for day in each["recurred_on"])
        width = 100 / self._bars
        return [
            Bar(100 - (ago + 1) * width, width, total, self._date((ago + 1) * self._days_per_bar - 1).isoformat())
            for ago, total in sorted(totals.items(), reverse=True)
        ]

    def ticks(self) -> list[tuple[float, str]]:
        """But for today's, which ends the axis."""
        step = math.ceil(self._bars / _MAX_TICKS) * self._days_per_bar
        spelling = "{0:%b} {0.year}" if self._span > 365 else "{0.day} {0:%b}"
        ages = range(step, self._span + 1, step)
        return [(100 - 100 * age / self._span, spelling.format(self._date(age - 1))) for age in ages]

    def lane(self, receipt: Receipt) -> Lane:
        crosses: list[Cross] = []
        for day in sorted(receipt["recurred_on"], key=self._x):
            if not crosses or self._x(day) - crosses[-1].x > _CROSS_WIDTH:
                crosses.append(Cross(self._x(day), []))
            crosses[-1].days.append(day)
        flags = self._flags(receipt["promotions"])
        stored = self._x(receipt["since"])
        return Lane(stored, flags[-1].x if flags else stored, crosses, flags)

    def _flags(self, promotions: list[dict[str, Any]]) -> list[Flag]:
        """One for each rung, with labels moved aside where they would overlap."""
        days = {step["level"]: step["date"] or self._today for step in promotions}
        flags: list[Flag] = []
        for before, (level, day) in reversed(list(enumerate(sorted(days.items(), key=lambda each: each[1])))):
            rightmost = flags[0].label_x - _LABEL_WIDTH if flags else 100 - _LABEL_WIDTH / 3
            leftmost = (before + 1 / 3) * _LABEL_WIDTH
            flags.insert(0, Flag(self._x(day), max(min(self._x(day), rightmost), leftmost), level, day))
        return flags

    def _age(self, day: str | None) -> int:
        """What has no date, or one still to come, is drawn at today."""
        return max((date.fromisoformat(self._today) - date.fromisoformat(day or self._today)).days, 0)

    def _date(self, age: int) -> date:
        return date.fromordinal(max(date.fromisoformat(self._today).toordinal() - age, 1))

    def _x(self, day: str | None) -> float:
        return 100 - 100 * min(self._age(day) + 0.5, self._span) / self._span
