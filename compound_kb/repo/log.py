"""The log of faults, kept where a user can find it and attach it to a report."""

import os
import sys
import time
import traceback

from compound_kb.errors import KbError
from compound_kb.repo.location import Location

FILE = "faults.log"
_MAX_BYTES = 200_000
_UNREAD = "unread.log"
_MAX_UNREAD = 20


def record_fault(start: str = ".") -> str:
    """Log the exception that is being handled, and say where."""
    from compound_kb.redact import redact

    try:
        path = Location(start).shared_state(FILE)
        os.makedirs(os.path.dirname(path), exist_ok=True)
        full = os.path.exists(path) and os.path.getsize(path) > _MAX_BYTES
        with open(path, "w" if full else "a", encoding="utf-8", errors="replace") as log:
            log.write(
                redact(f"{time.strftime('%Y-%m-%d %H:%M:%S')} kb {' '.join(sys.argv[1:2])}\n{traceback.format_exc()}\n")
            )
    except (KbError, OSError):
        return ""
    return f"The details are in {path}."


def record_unread(location: Location, what: str) -> None:
    """One line for each kind of payload that the hook did not understand, with the time at which it last came."""
    from compound_kb.redact import redact

    what, path = redact(what), location.shared_state(_UNREAD)
    others = [(when, each) for when, each in unread(location) if each != what]
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with open(path, "w", encoding="utf-8") as log:
        log.writelines(f"{when}\t{each}\n" for when, each in [*others, (_minute(time.time()), what)][-_MAX_UNREAD:])


def unread(location: Location, since: float = 0) -> list[tuple[str, str]]:
    try:
        with open(location.shared_state(_UNREAD), encoding="utf-8", errors="replace") as log:
            lines = [line.strip().partition("\t") for line in log]
    except FileNotFoundError:
        return []
    return [(when, what) for when, _, what in lines if what and when >= _minute(since)]


def _minute(seconds: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(seconds))
