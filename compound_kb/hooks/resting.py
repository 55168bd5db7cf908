"""A busy file would bring its lesson into most conversations, so one that goes unused there takes a rest."""

from __future__ import annotations

from compound_kb import clock
from compound_kb.search import deliveries
from compound_kb.search.usage import READ, RECURRED, Usage

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_CONVERSATIONS, _DAYS = 3, 14


def rests(usage: Usage, record: dict[str, Any], conversation: str) -> bool:
    """Of a lesson that only files bring. The rest ends by itself, as the earlier occasions grow old."""
    given = [each for each in deliveries.latest(usage) if each["path"] == record["path"] and _is_recent(each["time"])]
    if any(each["why"] == "error" for each in given):
        return False
    if any(_is_recent(day) for event in (READ, RECURRED) for day in usage.events(record["path"], event).values()):
        return False
    # Its own subagents, whose names start with its name, must not use up a conversation's turn.
    elsewhere = [each for each in given if not each["conversation"].startswith(conversation)]
    return all(
        len({each["conversation"] for each in elsewhere if file in each["clues"].get("path", ())}) >= _CONVERSATIONS
        for file in record["clues"]["path"]
    )


def _is_recent(day: str) -> bool:
    return clock.days_since(day) < _DAYS
