"""The SQLite index of the working tree's records. It is a cache: it refreshes itself, and is rebuilt if damaged.

Opening a fresh index loads nothing heavy, because the agent hook does it on every prompt.
"""

from __future__ import annotations

import json
import os
import sqlite3

from compound_kb.repo.location import Location
from compound_kb.repo.signatures import signatures
from compound_kb.search.schema import ANY, SHARED, TABLES, VERSION

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence
    from typing import Any

_WAIT_SECONDS = 120


class Index:
    def __init__(self, location: Location, thorough: bool = False, finds_logs: bool = False) -> None:
        """`thorough` also searches the tree for memory files that have appeared, which no signature shows.

        Nor does one show a new decision log. `finds_logs` asks git about those, which the agent hook has no time for.
        """
        self.location, self._thorough, self._finds_logs = location, thorough, finds_logs
        self._path = location.worktree_state("index.db")
        try:
            self._open()
        except sqlite3.DatabaseError:
            self._rebuild()

    def rows(self, query: str, *parameters: object) -> list[Any]:
        try:
            return self.db.execute(query, parameters).fetchall()
        except sqlite3.DatabaseError:
            self._rebuild()
            return self.db.execute(query, parameters).fetchall()

    def fields(self, record_id: int) -> dict[str, Any]:
        found: dict[str, Any] = json.loads(self.rows("select fields from records where id = ?", record_id)[0][0])
        return found

    def matching(
        self,
        terms: Iterable[str],
        weights: Sequence[float],
        kinds: Sequence[str],
        limit: int,
        live_only: bool = True,
        among: str = ANY,
    ) -> list[tuple[int, float]]:
        """The records that hold any of these terms, with their BM25 scores, best first."""
        query = " OR ".join(f'"{term}"' for term in terms)
        if not query:
            return []
        return self.rows(
            f"""select words.rowid, -bm25(words, {", ".join(map(str, weights))}) as score
                from words cross join kinds on kinds.id = words.rowid
                where words match ? and kind in ({", ".join("?" * len(kinds))}) and live >= ? and {among}
                order by score desc, words.rowid limit ?""",
            *(query, *kinds, live_only, limit),
        )

    def holders(self, terms: Sequence[str]) -> dict[str, int]:
        """How many records hold each term; one that none holds is left out."""
        return dict(
            self.rows(f"select term, doc from vocabulary where term in ({', '.join('?' * len(terms))})", *terms)
        )

    def has_term(self, term: str) -> bool:
        """Unlike `holders`, it stops at the first record."""
        return bool(self.rows("select 1 from words where words match ? limit 1", f'"{term}"'))

    def terms_of(self, record_id: int) -> list[list[str]]:
        """A record's terms, facet by facet."""
        return [facet.split() for facet in self.rows("select * from words where rowid = ?", record_id)[0]]

    def shared_counts(self) -> dict[str, int]:
        return dict(self.rows(f"select origin, count(*) from records where {SHARED} group by origin"))

    def flaws(self) -> list[tuple[str, str]]:
        return sorted(self.rows("select path, flaw from records where flaw != ''"))  # `order by` would scan them all

    def _open(self, path: str | None = None) -> None:
        if path is None:
            try:
                os.makedirs(os.path.dirname(self._path), exist_ok=True)
            except OSError:
                return self._open(":memory:")
        self.db = sqlite3.connect(path or self._path, timeout=_WAIT_SECONDS, isolation_level=None)
        has_tables = self.db.execute("select count(*) from sqlite_master where name = 'meta'").fetchone()[0]
        meta = dict(self.db.execute("select key, value from meta")) if has_tables else {}
        if meta and meta.get("version") != VERSION:
            raise sqlite3.DatabaseError("written by another version")
        lines = signatures(self.location, *json.loads(meta["watched"])) if meta else []
        if meta and not self._thorough and "\n".join(lines) == meta["signatures"] and self._knows_logs(meta):
            return None

        from compound_kb.search.refresh import refresh

        self.db.executescript(f"pragma synchronous = off; begin immediate; {TABLES}")
        try:
            refresh(self.db, self.location, meta, lines, self._thorough)
            self.db.execute("insert or replace into meta values ('logs', ?)", (self._logs(),))
            self.db.execute("commit")
        except BaseException:
            self.db.close()
            raise
        return None

    def _knows_logs(self, meta: dict[str, str]) -> bool:
        return not self._finds_logs or meta.get("logs") == self._logs()

    def _logs(self) -> str:
        from compound_kb.repo import logs

        return json.dumps(logs.found(self.location))

    def _rebuild(self) -> None:
        if hasattr(self, "db"):
            self.db.close()
        try:
            os.remove(self._path)
            self._open()
        except (OSError, sqlite3.DatabaseError):
            self._open(":memory:")  # a read-only checkout can still be searched
