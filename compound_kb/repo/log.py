"""The log of faults, kept where a user can find it and attach it to a report."""

import os
import sys
import time
import traceback

from compound_kb.errors import KbError
from compound_kb.repo.location import Location

FILE = "faults.log"
_MAX_BYTES = 200_000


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
