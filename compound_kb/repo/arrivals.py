"""The lessons that a background harvest brought and nobody has been told of yet."""

import os
from collections.abc import Iterable
from pathlib import Path

from compound_kb.repo import files
from compound_kb.repo.location import Location

_FILE = "arrivals"


def add(location: Location, ids: Iterable[str]) -> None:
    with open(location.shared_state(_FILE), "a", encoding="ascii") as file:
        file.writelines(f"{each}\n" for each in ids)


def take(location: Location) -> int:
    """How many of them still wait. After this they count as mentioned."""
    path = location.shared_state(_FILE)
    ids = set((files.read_bytes(Path(path)) or b"").decode("ascii", "replace").split())
    if not ids:
        return 0
    os.remove(path)
    return len(ids & files.load_state(location.shared_state("inbox.json")).get("waiting", {}).keys())
