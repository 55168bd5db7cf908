"""Keeping the index true to what decisions say of each other, which no one file shows."""

import json
import sqlite3

from compound_kb.records.catalog import Catalog, Stored
from compound_kb.repo import files
from compound_kb.repo.repository import Repo
from compound_kb.search import outlines


def settle(db: sqlite3.Connection, repo: Repo) -> None:
    decisions = outlines.own_records(lambda query, *given: db.execute(query, given).fetchall(), "kind = 'decision'")

    def content(path: str) -> bytes | None:
        inside = repo.relative(path)
        return files.read_capped(repo.path(inside)) if inside and repo.path(inside).is_file() else None

    for record in Catalog(Stored(decisions, repo.layout.log_of, content)).settle():
        row = (record.live, json.dumps(record.as_fields()), outlines.outline(record), record.path)
        db.execute("update records set live = ?, fields = ?, outline = ? where path = ?", row)
        db.execute("update kinds set live = ? where id = (select id from records where path = ?)", (row[0], row[-1]))
