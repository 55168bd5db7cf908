"""Where each kind of record lives in this repository, and whether that store takes writes."""

import os
import posixpath
import re
from pathlib import Path
from typing import NamedTuple

from compound_kb.errors import KbError
from compound_kb.repo import files, settings
from compound_kb.repo.location import Location
from compound_kb.tables.clients import CLIENTS, DEFAULT, MEMORY_FILES, RULE_FOLDERS, SKILL_FOLDERS, Client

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
LOOP_KINDS = ("failure", "guard", "hold", "prediction", "conflict")
STORE_TABLES = {"solution": "solutions", "decision": "decisions", "checklist": "checklists"}


class Store(NamedTuple):
    folder: str
    off: str  # why it takes no writes, with the remedy; empty if it does


class Layout:
    def __init__(self, location: Location, chosen: settings.Settings) -> None:
        self._location = location
        self._settings = chosen
        docs_root = re.search(r"(?m)^docs_root:[ \t]*[\"']?([^\s\"'#]+)", self._read(_PLUGIN_CONFIG))
        usual = {
            "solution": (f"{docs_root[1] if docs_root else 'docs'}/solutions", _PLUGIN_CONFIG),
            "decision": (self._read(_ADR_DIR).strip() or self._usual_adr_folder(), _ADR_DIR),
            "checklist": ("docs/strategies", ""),
        }
        self.stores = {kind: self._store(STORE_TABLES[kind], *where) for kind, where in usual.items()}
        loops = self._store("loops", "docs/kb", "")
        # Nobody has this folder before kb, so it is on wherever lessons are, unless it is switched off by name.
        if not self.stores["solution"].off and not chosen.speaks_of("loops"):
            loops = loops._replace(off="")
        self.loops = {kind: Store(self._inside(f"{loops.folder}/{kind}s", "loops"), loops.off) for kind in LOOP_KINDS}
        self.folders = [(store.folder, kind) for kind, store in (self.stores | self.loops).items()]
        self.folders += [(folder, "rule") for folder in self._real(RULE_FOLDERS)]
        self.folders += [(folder, "skill") for folder in self._real(SKILL_FOLDERS)]
        self.folders.sort(key=lambda entry: -len(entry[0]))  # a store inside another wins
        self.memory_files = self._real(MEMORY_FILES)  # each link followed to its target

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
        in_use = [name for name in present if any(Path(self._location.root, name).glob("*[0-9]*.md"))]
        return (in_use or [name for name in present if "/" in name] or USUAL_ADR_FOLDERS)[0]

    def _store(self, table: str, usual: str, named_by: str) -> Store:
        chosen = self._settings.get(table, "path")
        folder = self._inside((chosen or usual).replace("\\", "/"), table, "" if chosen else named_by)
        return Store(folder, self._why_off(table, folder))

    def _inside(self, written: str, table: str, source: str = "") -> str:
        folder = self._location.relative(written) if written.isprintable() else None
        if folder is None:
            raise KbError(
                f"The {table} folder `{written}` lies outside the repository or inside .git. "
                f"Name another in {source or settings.FILE}, or remove the link that leads there."
            )
        return folder

    def _why_off(self, table: str, folder: str) -> str:
        if self._settings.speaks_of(table):
            enabled = self._settings.get(table, "enabled")
            return "" if enabled else f"{folder} is off; set `enabled = true` under [{table}] in {settings.FILE}"
        item = rf"(?im)^\s*(?:[-*+]|\d+\.)\s[^\n]*?(?<![\w/-]){re.escape(folder)}/?(?![\w/-])"
        if said := re.search(
            rf"{item}(?:[^\n]|\n[ \t]+(?![-*+\s]))*?\*\*(enabled|disabled)\W?\*\*", self._read(_CANTRIPS)
        ):
            return "" if said[1].lower() == "enabled" else f"{folder} is off; mark it **enabled** in {_CANTRIPS}"
        if os.path.isdir(os.path.join(self._location.root, folder)):
            return ""
        if os.path.exists(os.path.join(self._location.root, settings.FILE)):
            return f"{folder} does not exist; create it, or add a [{table}] line to {settings.FILE}"
        return f"{folder} does not exist; run `kb init`"

    def silenced_by_cantrips(self, kind: str) -> bool:
        return _CANTRIPS in self.stores[kind].off
