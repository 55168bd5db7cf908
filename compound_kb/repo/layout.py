"""Where each kind of record lives in this repository, and whether that store takes writes."""

import os
import posixpath
import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from compound_kb.errors import KbError
from compound_kb.repo import files, settings
from compound_kb.repo.location import Location
from compound_kb.tables.clients import CLIENTS, DEFAULT, MEMORY_FILES, RULE_FOLDERS, SKILL_FOLDERS, Client
from compound_kb.tables.kinds import COMMON_FOLDER, KINDS, KINDS_WITH_A_STORE, names

_ADR_DIR = ".adr-dir"
_CANTRIPS = "docs/agents/cantrips-loop.md"
_PLUGIN_CONFIG = ".compound-engineering/config.yaml"
CONFIG_FILES = (settings.FILE, _ADR_DIR, _CANTRIPS, _PLUGIN_CONFIG)

GLOSSARY = "CONCEPTS.md"
USUAL_ADR_FOLDERS = tuple(
    f"{parent}{name}"
    for parent in ("docs/", "doc/", "docs/architecture/", "doc/architecture/", "")
    for name in ("adr", "adrs", "decisions")
)


class Store(NamedTuple):
    folder: str
    off: str = ""  # why it takes no writes, with the remedy; empty if it does
    off_by_cantrips: bool = False


def _has_numbered_file(folder: str) -> bool:
    with suppress(OSError), os.scandir(folder) as entries:
        return any(re.search(r"\d.*\.md$", entry.name) for entry in entries)
    return False


class Layout:
    def __init__(self, location: Location, chosen: settings.Settings) -> None:
        self._location = location
        self._settings = chosen
        docs_root = re.search(r"(?m)^docs_root:[ \t]*[\"']?([^\s\"'#]+)", self._read(_PLUGIN_CONFIG))
        # Where other tools, or the files themselves, say that a store is; and which file says so.
        found = {
            "solution": (f"{docs_root[1]}/solutions" if docs_root else "", _PLUGIN_CONFIG),
            "decision": (self._read(_ADR_DIR).strip() or self._usual_adr_folder(), _ADR_DIR),
        }
        self.stores: dict[str, Store] = {}  # of the kinds that have a table of settings to themselves
        for kind in KINDS_WITH_A_STORE:
            folder, named_by = found.get(kind, ("", ""))
            self.stores[kind] = self._store(KINDS[kind].setting, folder or KINDS[kind].folder, named_by)
        common = self._store(COMMON_FOLDER, "docs/kb", "")
        # Nobody has this folder before kb, so it is on wherever lessons are, unless it is switched off by name.
        if not self.stores["solution"].off and not chosen.speaks_of(COMMON_FOLDER):
            common = Store(common.folder)
        self._by_kind = dict(self.stores)
        for kind in names(lambda row: row.setting == COMMON_FOLDER):
            self._by_kind[kind] = common._replace(folder=self._inside(f"{common.folder}/{kind}s", COMMON_FOLDER))
        self.folders = [(store.folder, kind) for kind, store in self._by_kind.items()]
        self.folders += [(folder, "rule") for folder in self._real(RULE_FOLDERS)]
        self.folders += [(folder, "skill") for folder in self._real(SKILL_FOLDERS)]
        self.folders.sort(key=lambda entry: -len(entry[0]))  # a store inside another wins
        self.memory_files = self._real(MEMORY_FILES)  # each link followed to its target

    def folder_of(self, kind: str) -> str:
        return self._by_kind[kind].folder

    def why_off(self, kind: str) -> str:
        """Empty if it takes writes, as the agents' own files always do."""
        return self._by_kind[kind].off if kind in self._by_kind else ""

    def kind_at(self, path: str) -> str | None:
        """The kind of record that a file here would hold; `memory` for a file of one-line records."""
        if path == GLOSSARY or path in self.memory_files:
            return "memory"
        if path.lower().endswith((".md", ".mdc")):
            for folder, kind in self.folders:
                if path.startswith(f"{folder}/"):
                    return kind
        return "memory" if posixpath.basename(path) in MEMORY_FILES else None

    def line_files(self) -> list[str]:
        """The files at the top that may hold one-line records."""
        return list(dict.fromkeys([*MEMORY_FILES, *self.memory_files, GLOSSARY]))

    def reader_of(self, memory_file: str) -> Client:
        """The client that loads this file. Of several that share it through a link, the last."""
        readers = (client for client in reversed(CLIENTS) if memory_file in self._real(client.memory_files))
        return next(readers, DEFAULT)

    def _real(self, paths: tuple[str, ...]) -> list[str]:
        return list(dict.fromkeys(filter(None, map(self._location.relative, paths))))

    def _read(self, name: str) -> str:
        inside = self._location.relative(name)
        return files.read_text(Path(self._location.root, inside), name) if inside else ""

    def _usual_adr_folder(self) -> str:
        present = [name for name in USUAL_ADR_FOLDERS if os.path.isdir(os.path.join(self._location.root, name))]
        in_use = [name for name in present if _has_numbered_file(os.path.join(self._location.root, name))]
        return (in_use or [name for name in present if "/" in name] or USUAL_ADR_FOLDERS)[0]

    def _store(self, table: str, usual: str, named_by: str) -> Store:
        chosen = self._settings.get(table, "path")
        folder = self._inside((chosen or usual).replace("\\", "/"), table, "" if chosen else named_by)
        if self._settings.speaks_of(table):
            if self._settings.get(table, "enabled"):
                return Store(folder)
            return Store(folder, f"{folder} is off; set `enabled = true` under [{table}] in {settings.FILE}")
        said = self._cantrips_word_on(folder)
        if said == "disabled":
            return Store(folder, f"{folder} is off; mark it **enabled** in {_CANTRIPS}", off_by_cantrips=True)
        if said == "enabled" or os.path.isdir(os.path.join(self._location.root, folder)):
            return Store(folder)
        if os.path.exists(os.path.join(self._location.root, settings.FILE)):
            return Store(folder, f"{folder} does not exist; create it, or add a [{table}] line to {settings.FILE}")
        return Store(folder, f"{folder} does not exist; run `kb init`")

    def _inside(self, written: str, table: str, source: str = "") -> str:
        folder = self._location.relative(written) if written.isprintable() else None
        if folder is None:
            raise KbError(
                f"The {table} folder `{written}` lies outside the repository or inside .git. "
                f"Name another in {source or settings.FILE}, or remove the link that leads there."
            )
        return folder

    def _cantrips_word_on(self, folder: str) -> str:
        """`enabled` or `disabled`, as the list item that names the folder has it; empty if none does."""
        item = rf"(?im)^\s*(?:[-*+]|\d+\.)\s[^\n]*?(?<![\w/-]){re.escape(folder)}/?(?![\w/-])"
        said = re.search(rf"{item}(?:[^\n]|\n[ \t]+(?![-*+\s]))*?\*\*(enabled|disabled)\W?\*\*", self._read(_CANTRIPS))
        return said[1].lower() if said else ""
