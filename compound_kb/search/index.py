"""The SQLite index of the working tree's records. It is a cache: it refreshes itself, and is rebuilt if damaged.

Opening a fresh index loads nothing heavy, because the agent hook does it on every prompt.
"""

from __future__ import annotations

import json
import os
import sqlite3

from compound_kb import __version__
from compound_kb.repo.location import SHARED_COPIES, Location

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence
    from typing import Any

VERSION = f"{__version__}/7"
FACETS = ("title", "head", "problem", "remedy", "rest")
# Whose records a query is about, as a condition on `records` or `kinds`.
OWN, SHARED, ANY = "origin is null", "origin is not null", "true"
_WAIT_SECONDS = 120
_SCHEMA = f"""
create table if not exists meta (key text primary key, value text);
create table if not exists files (path text primary key, signature text);
create table if not exists records (id integer primary key, path text unique, file text, kind text, live integer,
                                    flaw text, fields text, origin text);
create index if not exists records_by_file on records (file);
create index if not exists flawed_records on records (flaw) where flaw != '';
create table if not exists kinds (id integer primary key, kind text, live integer, origin text);
create table if not exists texts (id integer primary key, text text);
create table if not exists errors (id integer, shape text);
create index if not exists errors_by_record on errors (id);
create table if not exists places (id integer, start text, pattern text, declared integer);
create index if not exists places_by_record on places (id);
create index if not exists places_by_start on places (start);
create virtual table if not exists words using fts5 ({", ".join(FACETS)}, tokenize = 'ascii');
create virtual table if not exists vocabulary using fts5vocab (words, row);
"""


class Index:
    def __init__(self, location: Location) -> None:
        self.location = location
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

    def terms_of(self, record_id: int) -> list[list[str]]:
        """A record's terms, facet by facet."""
        return [facet.split() for facet in self.rows("select * from words where rowid = ?", record_id)[0]]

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
        if meta and "\n".join(signatures(self.location, *json.loads(meta["watched"]))) == meta["signatures"]:
            return None

        from compound_kb.search.refresh import refresh

        self.db.executescript(f"pragma synchronous = off; begin immediate; {_SCHEMA}")
        try:
            refresh(self.db, self.location)
            self.db.execute("commit")
        except BaseException:
            self.db.close()
            raise
        return None

    def _rebuild(self) -> None:
        if hasattr(self, "db"):
            self.db.close()
        try:
            os.remove(self._path)
            self._open()
        except (OSError, sqlite3.DatabaseError):
            self._open(":memory:")  # a read-only checkout can still be searched


def signatures(location: Location, folders: list[str], files: list[str]) -> list[str]:
    """A line for each watched file, and each copy of a shared store, that changes whenever the file does."""
    return file_signatures(location.root, folders, files) + file_signatures(
        location.shared_state(""), [SHARED_COPIES], []
    )


def file_signatures(root: str, folders: list[str], files: list[str]) -> list[str]:
    """Links inside a store are not followed."""
    found = []
    waiting = []
    for folder in folders:
        # It may have become a link since it was first watched.
        is_real = os.path.realpath(f"{root}/{folder}") == os.path.normpath(f"{os.path.realpath(root)}/{folder}")
        waiting += [folder] if is_real else []
        found += [] if is_real else [f"{folder}\tlink"]
    while waiting:
        folder = waiting.pop()
        try:
            with os.scandir(f"{root}/{folder}") as entries:
                for entry in entries:
                    if entry.is_file(follow_symlinks=False):
                        stat = entry.stat()
                        found.append(f"{folder}/{entry.name}\t{stat.st_size ^ stat.st_mtime_ns + stat.st_ctime_ns}")
                    elif entry.is_dir(follow_symlinks=False) and entry.name != ".git":
                        waiting.append(f"{folder}/{entry.name}")
        except OSError:
            continue
    for name in files:
        try:
            stat = os.stat(f"{root}/{name}")
        except OSError:
            continue
        found.append(f"{name}\t{stat.st_size ^ stat.st_mtime_ns + stat.st_ctime_ns}")
    # A name that is not valid Unicode cannot be stored, or written in a pointer.
    return [line for line in found if line.isascii() or line.replace("\t", "").isprintable()]
