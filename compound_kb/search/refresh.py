"""Bringing the index up to date with the files that changed."""

import json
import sqlite3
import sys
from collections.abc import Iterable

from compound_kb.errors import KbError
from compound_kb.records import loaded
from compound_kb.records.document import MAX_BYTES
from compound_kb.records.record import Parsed
from compound_kb.repo import generators, layout, sparse
from compound_kb.repo.location import Location
from compound_kb.repo.repository import Repo
from compound_kb.repo.signatures import signatures
from compound_kb.search import schema, settling, subjects
from compound_kb.search.outlines import outline
from compound_kb.search.terms import identifying_shapes, openings, terms
from compound_kb.shared_stores import records

_MANY_FILES = 100


def refresh(
    db: sqlite3.Connection, location: Location, meta_seen: dict[str, str], lines_seen: list[str], thorough: bool
) -> None:
    """What the caller saw before it took the lock spares a second look at every file."""
    repo = Repo(location.root)
    before = dict(db.execute("select key, value from meta"))
    thorough = thorough or not before
    found_earlier = [] if thorough else json.loads(before["memory_files"])
    named = sorted({*found_earlier, *loaded.memory_files(repo, untracked_too=thorough)})
    reaches = loaded.reaches(repo, named)
    folders = (*layout.USUAL_ADR_FOLDERS, *generators.FOLDERS)
    watched = (
        sorted({folder for folder, _ in repo.layout.folders}),
        # A folder counts as a file here, so that a decision log or a generator which appears later is noticed.
        sorted({*layout.CONFIG_FILES, *folders, *repo.layout.line_files(), *named, *reaches}) + sparse.watched(repo),
    )
    is_as_seen = meta_seen == before and before.get("watched") == json.dumps(watched)
    lines = lines_seen if is_as_seen else signatures(repo, *watched)
    fetched = records.files(repo)
    absent = _left_out(repo)
    meanings = repo.layout.statuses
    arrangement = json.dumps(
        [repo.layout.folders, meanings, repo.layout.memory_files, reaches, bool(fetched or absent)]
    )
    if not fetched and not absent and arrangement == before.get("arrangement"):
        # Each path is of the kind that it was, so only the lines that differ need a look.
        earlier = set(before["signatures"].split("\n"))
        current = _signed(repo, reaches, set(lines) - earlier)
        stored = _signed(repo, reaches, earlier.difference(lines))
    else:
        current = {ref: file.signature for ref, file in fetched.items()} | (own := _signed(repo, reaches, lines))
        fetched = {ref: file for ref, file in fetched.items() if ref not in own}
        stored = dict(db.execute("select path, signature from files"))
    current |= absent
    try:
        unread = {path: repo.left_out[path] for path in absent if stored.get(path) != absent[path]}
        contents = sparse.contents(repo.git, unread)
    except KbError as error:
        print(f"kb: some records are not searched. {error}", file=sys.stderr)
        contents, current = {}, {path: signature for path, signature in current.items() if path not in unread}
    for path in stored:
        if stored[path] != current.get(path):
            _forget(db, path)
    for path in sorted(current):
        if stored.get(path) != current[path]:
            db.execute("insert into files values (?, ?)", (path, current[path]))
            if path in contents:
                found = loaded.read(repo.layout, path, contents[path], None)
            else:
                found = fetched[path].read() if path in fetched else _read(repo, path, reaches.get(path))
            for parsed in found:
                _store(db, parsed)
    if any(repo.layout.kind_at(path) == "decision" for path, _ in current.items() ^ stored.items()):
        settling.settle(db, repo)
    if len(current.items() - stored.items()) > _MANY_FILES:
        db.execute("insert into words (words) values ('optimize')")  # a lookup costs as much again for each segment
    if fetched:
        _hide_shared_copies(db)
    meta = {
        "version": schema.VERSION,
        "watched": json.dumps(watched),
        "arrangement": arrangement,
        "memory_files": json.dumps(named),
        "reaches": json.dumps(reaches),
        "signatures": "\n".join(lines),
    }
    db.executemany("insert or replace into meta values (?, ?)", meta.items())


def _left_out(repo: Repo) -> dict[str, str]:
    """The signature of each record that a sparse checkout lacks. A package's memory file matters only with its code."""
    kinds = {path: repo.layout.kind_at(path) for path in repo.left_out}
    return {
        path: f"{repo.left_out[path]} {kind}"
        for path, kind in kinds.items()
        if kind and (kind != "memory" or path in repo.layout.line_files())
    }


def _signed(repo: Repo, reaches: dict[str, loaded.Reach], lines: Iterable[str]) -> dict[str, str]:
    """The signature of each file that may hold records."""
    return {
        path: f"{signature} {kind} {reaches.get(path)} {repo.layout.statuses if kind == 'decision' else ''}"
        for path, _, signature in (line.rpartition("\t") for line in lines)
        if (kind := repo.layout.kind_at(path)) or path in reaches
    }


def _read(repo: Repo, path: str, reach: loaded.Reach | None) -> list[Parsed]:
    if (repo.layout.kind_at(path) == "memory" or repo.path(path).is_symlink()) and repo.relative(path) != path:
        return []  # a link: its target is read under its own name, or lies outside
    if not repo.path(path).is_file():
        return []
    try:
        with repo.path(path).open("rb") as file:
            return loaded.read(repo.layout, path, file.read(MAX_BYTES + 1), reach)
    except OSError:
        return []


def _hide_shared_copies(db: sqlite3.Connection) -> None:
    """A lesson that was copied to or from a shared store is found once, as ours. Every search goes through `kinds`."""
    fingerprint = "json_extract(fields, '$.fingerprint')"
    db.execute(f"delete from kinds where {schema.SHARED}")
    db.execute(
        f"""insert into kinds select id, kind, live, origin from records where {schema.SHARED} and {fingerprint} not in
            (select {fingerprint} from records where {schema.OWN} and live and {fingerprint} != '')"""
    )


def _forget(db: sqlite3.Connection, path: str) -> None:
    ids = db.execute("select id from records where file = ?", (path,)).fetchall()
    db.executemany("delete from words where rowid = ?", ids)
    for table in ("records", "kinds", "texts", "errors", "places"):
        db.executemany(f"delete from {table} where id = ?", ids)
    db.execute("delete from files where path = ?", (path,))


def _store(db: sqlite3.Connection, parsed: Parsed) -> None:
    record, facets = parsed
    fields = json.dumps(record.as_fields())
    row = (record.path, record.file, record.kind, record.live, record.flaw, fields, record.origin, outline(record))
    key = db.execute("insert into records values (null, ?, ?, ?, ?, ?, ?, ?, ?)", row).lastrowid
    db.execute("insert into kinds values (?, ?, ?, ?)", (key, record.kind, record.live, record.origin))
    db.execute("insert into texts values (?, ?)", (key, "\n".join([*facets[2:], *facets[:2]])))
    db.execute(
        f"insert into words (rowid, {', '.join(schema.FACETS)}) values (?, ?, ?, ?, ?, ?)",
        (key, *(" ".join(terms(facet)) for facet in facets)),
    )
    errors = [(key, shape, openings(shape)[0]) for shape in identifying_shapes(record.symptoms)]
    db.executemany("insert into errors values (?, ?, ?)", errors)
    db.executemany("insert into places values (?, ?, ?, ?, ?)", [(key, *place) for place in subjects.places(parsed)])
