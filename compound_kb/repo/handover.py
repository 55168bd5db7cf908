"""What kb leaves for itself where a sandbox has made `.git` read-only: inbox changes, files to stage, dismissals.

It lies in the working tree, the one place that is writable inside the sandbox and has the same address outside.
Anything in the sandbox can write it, so every reader checks it as it would a stranger's input.
"""

import os
import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from compound_kb.errors import KbError
from compound_kb.repo import files
from compound_kb.repo.git import Entry, Git
from compound_kb.repo.location import HANDED_OVER, HANDOVER, Location

INBOX, STAGE, DISMISSALS = HANDED_OVER


class Deferred(NamedTuple):
    """One file as it is to be staged."""

    base: str  # its blob in the real index at the time; empty if it had none
    blob: str  # empty if it is to be removed
    mode: str
    text: str
    filtered: bool  # whether the text has yet to pass git's filters


def is_ours(location: Location) -> bool:
    """Not so if it is a link, or came with the repository."""
    folder = location.handover()
    return os.path.isdir(folder) and not os.path.islink(folder) and not Git(location.root).entries([HANDOVER])


def prepare(location: Location) -> None:
    folder = location.handover()
    if os.path.lexists(folder) and not is_ours(location):
        raise KbError(f"{HANDOVER} is a file, a link or in git, and kb needs that name. Remove it.")
    try:
        os.makedirs(folder, mode=0o700, exist_ok=True)
        if not os.path.exists(location.handover(".gitignore")):
            files.replace(Path(location.handover(".gitignore")), b"*\n")
    except OSError:
        raise KbError(
            "Neither .git nor the repository's top folder can be written here, so nothing was kept. "
            "Run the same command outside the sandbox."
        ) from None


def load(location: Location, name: str) -> dict[str, Any]:
    path = location.handover(name)
    return files.load_state(path) if os.path.isfile(path) and not os.path.islink(path) and is_ours(location) else {}


def save(location: Location, name: str, state: dict[str, Any]) -> None:
    prepare(location)
    files.save_state(location.handover(name), state)


def discard(location: Location, name: str) -> None:
    if os.path.lexists(location.handover(name)) and is_ours(location):
        os.remove(location.handover(name))


def remove_if_done(location: Location) -> None:
    if is_ours(location) and not any(name.endswith(".json") for name in os.listdir(location.handover())):
        shutil.rmtree(location.handover(), ignore_errors=True)


def damaged(location: Location, name: str) -> KbError:
    return KbError(f"{location.handover(name)} is damaged. Move it away; no record is kept in it.")


def deferred(location: Location) -> dict[str, Deferred]:
    """Without the files that were staged some other way since, as by `git add`."""
    try:
        found = {path: Deferred(**each) for path, each in load(location, STAGE).items()}
    except TypeError:
        raise damaged(location, STAGE) from None
    if not all(isinstance(value, str | bool) for each in found.values() for value in each):
        raise damaged(location, STAGE)
    found = {path: each for path, each in found.items() if path.isprintable() and location.relative(path) == path}
    blobs = {path: entry.blob for path, entry in Git(location.root).entries(found).items()} if found else {}
    return {path: each for path, each in found.items() if blobs.get(path, "") == each.base}


class DeferringGit(Git):
    """Stages into the handover, and reads the index as if that were done, so that one write can build on another."""

    def __init__(self, location: Location) -> None:
        super().__init__(location.root)
        self._location = location
        self._stored: dict[str, tuple[str, bool]] = {}

    def listing(self, paths: Iterable[str], revision: str | None = None) -> dict[str, str]:
        paths = list(paths)
        found = super().listing(paths, revision)
        for path, each in ({} if revision else deferred(self._location)).items():
            if not each.blob:
                found.pop(path, None)
            elif not paths or any(path == asked or path.startswith(f"{asked}/") for asked in paths):
                found[path] = f"{each.mode} {each.blob} 0"
        return found

    def blobs(self, names: Sequence[str]) -> list[bytes | None]:
        texts = {each.blob: each.text.encode() for each in deferred(self._location).values()}
        return [texts.get(name, content) for name, content in zip(names, super().blobs(names), strict=True)]

    def checked_out(self, path: str, blob: str) -> bytes:
        waiting = deferred(self._location).get(path)
        return waiting.text.encode() if waiting and waiting.blob == blob else super().checked_out(path, blob)

    def store(self, content: bytes, filtered_as: str | None) -> str:
        filters = f"--path={filtered_as}" if filtered_as else "--no-filters"
        blob = self.output("hash-object", "--stdin", filters, stdin=content).decode().strip()
        self._stored[blob] = (content.decode(), filtered_as is not None)
        return blob

    def stage(self, entries: dict[str, Entry | None]) -> None:
        waiting, real = deferred(self._location), Git(self.root).entries(entries)
        for path, entry in entries.items():
            base = real[path].blob if path in real else ""
            if entry:
                text, filtered = self._stored[entry.blob]
                filtered = filtered or (path in waiting and waiting[path].filtered)
                waiting[path] = Deferred(base, entry.blob, entry.mode, text, filtered)
            else:
                waiting[path] = Deferred(base, "", "", "", False)
        save(self._location, STAGE, {path: each._asdict() for path, each in waiting.items()})
