"""The records of shared stores. They lie in the index and in no catalog, so nothing that writes sees them."""

import re
from dataclasses import replace
from typing import NamedTuple

from compound_kb.errors import KbError
from compound_kb.records import readers
from compound_kb.records.catalog import AmbiguousRef, Catalog
from compound_kb.records.decisions.forms import views
from compound_kb.records.document import Document
from compound_kb.records.record import Parsed, Record
from compound_kb.repo.log_files import file_of
from compound_kb.repo.repository import Repo
from compound_kb.repo.settings import SharedStore
from compound_kb.shared_stores import copies

# `*.tf` or `**/Dockerfile` holds in any repository. `src/**` is about the store's own tree, and `**` about nothing.
_GENERIC_GLOB = r"(?:\*\*/|\*(?!.*/)).*\w"


class SharedFile(NamedTuple):
    origin: str
    path: str
    kind: str
    name: str
    blob: str
    text: str

    @property
    def signature(self) -> str:
        return f"{self.blob} {self.kind} {self.name}"

    def read(self) -> list[Parsed]:
        return [
            Parsed(self._marked(record), facets)
            for record, facets in readers.read(self.kind, self.path, self.name, Document(self.text))
        ]

    def _marked(self, record: Record) -> Record:
        generic = [glob for glob in record.paths if re.match(_GENERIC_GLOB, glob)]
        # A flaw is for its owners to mend, and `kb check` here would not list it.
        return replace(
            record, path=f"{self.origin}:{record.path}", origin=self.origin, paths=generic, cited=[], flaw=""
        )


def files(repo: Repo) -> dict[str, SharedFile]:
    """By ref, the last fetch of each store that the settings name."""
    return {
        f"{name}:{path}": SharedFile(name, path, **file)
        for name, store in repo.settings.shared.items()
        for path, file in copies.load(repo, store).files.items()
    }


def store_of(repo: Repo, ref: str) -> SharedStore | None:
    name, colon, _ = ref.strip().partition(":")
    return repo.settings.shared.get(name) if colon else None


def refuse_change(repo: Repo, ref: str, cure: str = "") -> None:
    if store := store_of(repo, ref):
        raise KbError(f"{ref} is in a shared store, which is read-only here. Change it in {store.url}{cure}.")


def look_up(repo: Repo, store: SharedStore, indexed: list[Record], ref: str) -> tuple[Record, list[str], str]:
    """The record that `NAME:path`, `NAME:slug` or `NAME:number` names, the refs of its successors, and its text."""
    copy, prefix = copies.load(repo, store), f"{store.name}:"
    if not copy.fetched:
        raise KbError(f"The shared store {store.name} has not been fetched. Run `kb sync`.")
    marked = {record.path.removeprefix(prefix): record for record in indexed}
    # Its records name each other as they do at home, without the prefix.
    catalog = Catalog(replace(record, path=path) for path, record in marked.items() if file_of(path) in copy.files)
    try:
        found = catalog.find(ref.strip().removeprefix(prefix))
    except AmbiguousRef as error:
        raise AmbiguousRef(ref, [marked[record.path] for record in error.records]) from None
    except KbError:
        raise KbError(f"No record is called `{ref}`. `kb search` shows the paths of shared records.") from None
    successors = [prefix + other.path for other in catalog.successors(found)]
    return (
        marked[found.path],
        successors,
        views.source(found.path, copy.files[found.file]["text"]).removeprefix("\ufeff"),
    )
