"""Which records are about a file. Light enough for the agent hook."""

from __future__ import annotations

from compound_kb.records import globs
from compound_kb.search.index import Index
from compound_kb.search.schema import OWN
from compound_kb.tables.kinds import RECALLED_KINDS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

_MAX_CITERS = 3  # a file that more records mention says little about any of them


def by_path(index: Index, paths: Sequence[str], among: str = OWN) -> list[tuple[int, float]]:
    found = []
    for path in paths:
        parts = path.split("/")
        starts = ["/".join(parts[:length]) for length in range(len(parts) + 1)]
        rows = index.rows(
            f"""select id, pattern, declared, start from places join kinds using (id)
                where start in ({", ".join("?" * len(starts))}) and live and kind in {RECALLED_KINDS} and {among}""",
            *starts,
        )
        fitting = [
            (key, declared, start)
            for key, pattern, declared, start in rows
            if start == path or globs.matches(pattern, path)
        ]
        # The narrower the claim, the likelier it is about this file.
        found += [(key, 0.7 + 0.2 * len(start) / len(path)) for key, declared, start in fitting if declared]
        citers = [key for key, declared, _ in fitting if not declared]
        found += [(key, 0.6) for key in citers if len(citers) <= _MAX_CITERS]
    return found
