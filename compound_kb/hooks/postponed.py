"""Guards' warnings, kept from before a tool call until its result, for a client that shows nothing earlier."""

import os

from compound_kb.clients.event import Event


def keep(event: Event, warnings: str) -> None:
    if warnings:
        file = _file(event)
        os.makedirs(os.path.dirname(file), exist_ok=True)
        with open(file, "a", encoding="utf-8", errors="replace") as target:
            target.write(f"{warnings}\n\n")


def take(event: Event) -> str:
    mine = f"{_file(event)}.{os.getpid()}"
    try:
        os.rename(_file(event), mine)  # hooks run in parallel
    except FileNotFoundError:
        return ""
    with open(mine, encoding="utf-8") as source:
        warnings = source.read()
    os.remove(mine)
    return warnings.strip()


def _file(event: Event) -> str:
    return event.location.shared_state(f"postponed/{event.listener.encode(errors='replace').hex()[:120]}.txt")
