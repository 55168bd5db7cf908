"""The records as they are in the working tree, in the git index, or in a commit."""

import json
import os
from functools import cached_property

from compound_kb.records import loaded, readers
from compound_kb.records.catalog import Catalog, Stored
from compound_kb.records.record import Record
from compound_kb.repo.git import SYMLINK_MODE, Entry
from compound_kb.repo.repository import Repo
from compound_kb.search import outlines
from compound_kb.search.index import Index


class WorkingView:
    def __init__(self, repo: Repo, thorough: bool = False) -> None:
        self.repo = repo
        self.index = Index(repo, thorough, finds_logs=True)

    @cached_property
    def records(self) -> list[Record]:
        return Stored(outlines.own_records(self.index.rows), self.repo.layout.log_of, self.content)

    @cached_property
    def catalog(self) -> Catalog:
        return Catalog(self.records)

    @cached_property
    def reaches(self) -> dict[str, loaded.Reach]:
        """Of each file that an agent loads, but for the plain rules."""
        [(stored,)] = self.index.rows("select value from meta where key = 'reaches'")
        return {file: loaded.Reach(*reach) for file, reach in json.loads(stored).items()}

    def content(self, path: str) -> bytes | None:
        inside = self.repo.relative(path)
        is_file = inside and (os.path.isfile(self.repo.path(inside)) or inside in self.repo.left_out)
        return self.repo.content(inside) if inside and is_file else None

    def exists(self, path: str) -> bool:
        return self.repo.relative(path) is not None and (
            os.path.exists(self.repo.path(path)) or path in self.repo.left_out
        )


class GitView:
    """The git index, or a commit. Files that equal the working copy are not parsed again."""

    def __init__(self, working: WorkingView, revision: str | None = None) -> None:
        self.repo = working.repo
        self._working = working
        self._revision = revision
        self._places = [*(folder for folder, _ in self.repo.layout.folders), *self.repo.layout.line_files()]

    @cached_property
    def _listing(self) -> dict[str, str]:
        return self.repo.git.listing(self._places, self._revision)

    @cached_property
    def catalog(self) -> Catalog:
        return Catalog(self.records)

    @cached_property
    def records(self) -> list[Record]:
        git, layout = self.repo.git, self.repo.layout
        with git.names_meanwhile("diff-files", "--name-only", "--", *self._places) as differing:
            working, listing = self._working.records, self._listing
            same = listing.keys() & {row[0] for row in self._working.index.rows("select path from files")}
            # Git reports no edit of a hidden file. One that is not checked out was read from its blob.
            differing += git.hidden(self._places).keys() - self.repo.left_out.keys()
        if self._revision:
            differing += git.names("diff-index", "--cached", "--name-only", self._revision, "--", *self._places)
        same.difference_update(differing)
        entries = {
            path: Entry.listed_as(listing[path]) for path in filter(layout.kind_at, sorted(listing.keys() - same))
        }
        others = {path: entry.blob for path, entry in entries.items() if entry.mode != SYMLINK_MODE}
        records = [record for record in working if record.path in same or record.file in same]
        for path, content in git.texts(others).items():
            records += [parsed.record for parsed in readers.read_file(layout, path, content)]
        stored = Stored(records, layout.log_of, self.content)
        differs = others or len(records) < len(working)  # then so may the claims that decisions make
        if differs and (settled := {record.path: record for record in Catalog(stored).settle()}):
            stored[:] = [settled.get(record.path, record) for record in records]
        return stored

    @cached_property
    def paths(self) -> list[str]:
        """Of every file, in a store or not."""
        return list(self.repo.git.listing([], self._revision))

    def entry(self, path: str) -> Entry | None:
        is_listed = any(path == place or path.startswith(f"{place}/") for place in self._places)
        facts = (self._listing if is_listed else self.repo.git.listing([path], self._revision)).get(path)
        return Entry.listed_as(facts) if facts else None

    def content(self, path: str) -> bytes | None:
        entry = self.entry(path)
        return self.repo.git.texts({path: entry.blob})[path] if entry and entry.mode != SYMLINK_MODE else None

    def exists(self, path: str) -> bool:
        if path in self._listing:
            return True
        return self.repo.relative(path) is not None and bool(self.repo.git.entries([path], self._revision))


View = WorkingView | GitView
