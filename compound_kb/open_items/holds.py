"""The holds that bind today. Light enough for the agent hook."""

from __future__ import annotations

from compound_kb import clock
from compound_kb.search.index import Index
from compound_kb.text import one_line, printable, shorten

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

CREATIVE = "creative"
_ASK_FOR_ALTERNATIVES = (
    "Creative mode: offer two or three different approaches before you choose one. "
    "Past lessons and decisions are held back; guards still apply."
)


def status(record: dict[str, Any]) -> str:
    """A record's status today, which for a hold depends on the clock."""
    if record["kind"] != "hold" or record["status"] != "active":
        return str(record["status"])
    expires = _fact(record, "expires")
    if len(expires) != 10 or expires[4] != "-":
        return "unknown"  # `kb check` says what is wrong with it
    if expires < clock.today():
        return "expired"
    return "waiting" if record["date"] > clock.today() else "active"


def active(index: Index) -> list[dict[str, Any]]:
    holds = (index.fields(key) for (key,) in index.rows("select id from kinds where kind = 'hold' and live"))
    return sorted((hold for hold in holds if status(hold) == "active"), key=lambda hold: str(hold["path"]))


def creative(index: Index) -> dict[str, Any] | None:
    return next((hold for hold in active(index) if _fact(hold, "mode") == CREATIVE), None)


def worded(hold: dict[str, Any]) -> str:
    early = f", or sooner when: {shorten(when, 150)}" if (when := _fact(hold, "release_when")) else ""
    scope = f" For {shorten(', '.join(hold['paths']), 150)}." if hold["paths"] else ""
    more = _ASK_FOR_ALTERNATIVES if _fact(hold, "mode") == CREATIVE else hold["gist"]
    title = shorten(hold["title"], 200).rstrip(".")
    return printable(one_line(f"Hold: {title} (until {_fact(hold, 'expires')}{early}).{scope} {more}"))


def _fact(record: dict[str, Any], key: str) -> str:
    return str(record["facts"].get(key, [""])[0])
