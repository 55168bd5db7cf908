"""Which records are about a file. Light enough for the agent hook."""

from __future__ import annotations

import os

from compound_kb.records import globs
from compound_kb.search.index import Index
from compound_kb.search.schema import ABOUT, IN_SCOPE, NAMED, OWN, TOPIC
from compound_kb.tables.kinds import RECALLED_KINDS
from compound_kb.text import composed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

_MAX_CITERS = 3  # a file that more records dwell on says little about any of them
_LARGE_FILE = 40_000  # bytes. A lesson is about one part of such a file, and most work in it is elsewhere
_LARGE_FOLDER = 40  # files


def by_path(index: Index, paths: Sequence[str], among: str = OWN) -> list[tuple[int, float]]:
    """The records that someone who works on these files would want to know of, each with a score."""
    found = []
    for path in paths:
        tied = [row for row in ties(index, path, among) if row[3] > IN_SCOPE]
        is_crowded = sum(not declared for _, _, declared, _ in tied) > _MAX_CITERS
        for key, start, declared, tie in tied:
            if is_crowded and not declared and tie == ABOUT:
                continue
            if tie >= (TOPIC if declared else NAMED) or not is_large(index.location.root, start):
                # The narrower the claim, the likelier it is about this file.
                found.append((key, 0.7 + 0.2 * len(start) / len(path) if declared else 0.57 + 0.03 * tie))
    return found


def ties(index: Index, path: str, among: str = OWN) -> list[tuple[int, str, bool, int]]:
    """The records that declare a file or dwell on it: each key, where its pattern starts, if declared, and the tie."""
    path = composed(path)
    parts = path.split("/")
    starts = ["/".join(parts[:length]) for length in range(len(parts) + 1)]
    rows = index.rows(
        f"""select pattern, id, start, declared, tie from places join kinds using (id)
            where start in ({", ".join("?" * len(starts))}) and live and kind in {RECALLED_KINDS} and {among}""",
        *starts,
    )
    return [row[1:] for row in rows if row[2] == path or globs.matches(row[0], path)]


def is_large(root: str, start: str) -> bool:
    if not start:
        return False  # a sort of file, such as `*.tf`
    place = os.path.join(root, start)
    if os.path.isfile(place):
        return os.path.getsize(place) > _LARGE_FILE
    count = 0
    for _, folders, files in os.walk(place):
        folders[:] = [name for name in folders if not name.startswith((".", "__pycache__"))]
        if (count := count + len(files)) > _LARGE_FOLDER:
            return True
    return False
