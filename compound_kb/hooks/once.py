"""One answer to an event, where a client runs both its own file of hooks and Claude Code's."""

from __future__ import annotations

import hashlib
import json
import os
import time
from contextlib import suppress

from compound_kb.clients.event import Event

_REMEMBERED_FOR = 60  # seconds; longer than the first hook may run


def is_first(event: Event) -> bool:
    """The two calls may run at the same time, so the one that creates the event's file has it."""
    folder = event.location.worktree_state("events")
    name = hashlib.sha256(json.dumps(event.identity, sort_keys=True).encode()).hexdigest()[:32]
    try:
        os.makedirs(folder, exist_ok=True)
        _forget_old(folder)
        os.close(os.open(os.path.join(folder, name), os.O_CREAT | os.O_EXCL, 0o600))
    except OSError as error:
        # Where nothing can be written, two answers are better than none.
        return not (isinstance(error, FileExistsError) and os.path.isdir(folder))
    return True


def _forget_old(folder: str) -> None:
    for entry in list(os.scandir(folder)):
        with suppress(FileNotFoundError):
            if time.time() - entry.stat().st_mtime > _REMEMBERED_FOR:
                os.unlink(entry.path)
