"""Where each kind of record lives in this repository, and whether that store takes writes."""

import os
import posixpath
import re
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from compound_kb.errors import KbError
from compound_kb.repo import files, generators, logs, settings, sparse
from compound_kb.repo.git import Git
from compound_kb.repo.location import Location
from compound_kb.repo.log_files import SUFFIXES, is_named_as_a_log
from compound_kb.tables.clients import CLIENTS, DEFAULT, MEMORY_FILES, RULE_FOLDERS, SKILL_FOLDERS, Client
from compound_kb.tables.kinds import COMMON_FOLDER, KINDS, KINDS_WITH_A_STORE, names

_CANTRIPS = "docs/agents/cantrips-loop.md"
_PLUGIN_CONFIG = ".compound-engineering/config.yaml"
CONFIG_FILES = (settings.FILE, logs.ADR_DIR, _CANTRIPS, _PLUGIN_CONFIG)

GLOSSARY = "CONCEPTS.md"
USUAL_ADR_FOLDERS = logs.USUAL_FOLDERS


class Store(NamedTuple):
    folder: str
    off: str = ""  # why it takes no writes, with the remedy; empty if it does
    off_by_cantrips: bool = False


class Layout:
    def __init__(
        self, location: Location, chosen: settings.Settings, left_out: Mapping[str, str] | None = None
    ) -> None:
        """`left_out` has the blob of each file that a sparse checkout lacks."""
        self._left_out = left_out or {}
        self._location = location
        self._settings = chosen
        self.statuses = chosen.statuses
        docs_root = re.search(r"(?m)^docs_root:[ \t]*[\"']?([^\s\"'#]+)", self._read(_PLUGIN_CONFIG))
        # Where other tools, or the files themselves, say that a store is; and which file says so.
        found = {
            "solution": (f"{docs_root[1]}/solutions" if docs_root else "", _PLUGIN_CONFIG),
            "decision": (self._read(logs.ADR_DIR).strip() or self._usual_adr_folder(), logs.ADR_DIR),
        }
        self.named_by_plugin = bool(docs_root)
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
        self._named = [(store.folder, kind) for kind, store in self._by_kind.items()]
        self._named += [(folder, "rule") for folder in self._real(RULE_FOLDERS)]
        self._named += [(folder, "skill") for folder in self._real(SKILL_FOLDERS)]
        self._named.sort(key=lambda entry: -len(entry[0]))  # a store inside another wins
        self.memory_sources = generators.sources(location, chosen, self._left_out)
        self.memory_files = self._real((*self.memory_sources, *MEMORY_FILES))  # each link followed to its target

    @cached_property
    def logs(self) -> list[str]:
        """Every decision log: the main one, then those that are called a log, then the rest."""
        others = [
            log for log in logs.found(self._location) if not any(logs.holds(folder, log) for folder, _ in self._named)
        ]
        others = [
            log for log in others if not any(logs.is_named_so(top) and log.startswith(f"{top}/") for top in others)
        ]
        return [self.folder_of("decision"), *sorted(others, key=lambda log: not logs.is_named_so(log))]

    @cached_property
    def folders(self) -> list[tuple[str, str]]:
        """Each folder, or log in one file, that holds records, with their kind."""
        return sorted([*self._named, *((log, "decision") for log in self.logs[1:])], key=lambda entry: -len(entry[0]))

    def log_of(self, path: str) -> str:
        """The decision log that holds this file, if one does."""
        return max((log for log in self.logs if logs.holds(log, path)), key=len, default="")

    def is_one_file(self, path: str) -> bool:
        """Whether this file is a whole log."""
        return logs.is_one_file(path) and path in self.logs

    def log_near(self, place: str) -> str:
        """The log of the package around this file or folder. Empty where the place speaks for none."""
        return logs.nearest(self.logs, place)

    def why_no_log(self) -> str:
        """Release 1 could take a folder of tickets for the log, and its settings still say so."""
        folder = self.folder_of("decision")
        if self._settings.states("decisions", "enabled") or not logs.holds_work(self._location, folder):
            return ""
        return (
            f"{folder} holds tickets, plans or the like, so no decision is written there; change `path` under "
            f"[decisions] in {settings.FILE}, or add `enabled = true` there if it is your decision log"
        )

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
            for folder, kind in self._named:
                if path.startswith(f"{folder}/"):
                    return kind
        may_be_in_a_log = "/" in path or is_named_as_a_log(path) or path == self.folder_of("decision")
        if may_be_in_a_log and path.lower().endswith(SUFFIXES) and self.log_of(path):
            return "decision"
        return "memory" if posixpath.basename(path) in MEMORY_FILES else None

    def line_files(self) -> list[str]:
        """The files at the top that may hold one-line records."""
        return list(dict.fromkeys([*MEMORY_FILES, *self.memory_files, GLOSSARY]))

    def reader_of(self, memory_file: str) -> Client:
        """The client that loads this file. Of several that share it through a link, the last."""
        if self.memory_sources:  # a generator gives every client the same text
            return next(client for client in reversed(CLIENTS) if "AGENTS.md" in client.memory_files)
        readers = (client for client in reversed(CLIENTS) if memory_file in self._real(client.memory_files))
        return next(readers, DEFAULT)

    def _real(self, paths: tuple[str, ...]) -> list[str]:
        return list(dict.fromkeys(filter(None, map(self._location.relative, paths))))

    def _read(self, name: str) -> str:
        inside = self._location.relative(name)
        if inside and inside in self._left_out:
            content = sparse.contents(Git(self._location.root), {inside: self._left_out[inside]})[inside]
            return files.decode(content, name).removeprefix("\ufeff")
        return files.read_text(Path(self._location.root, inside), name) if inside else ""

    def _left_out_of(self, folder: str) -> list[str]:
        return [path for path in self._left_out if path.startswith(f"{folder}/")]

    def _is_folder(self, folder: str) -> bool:
        return os.path.isdir(os.path.join(self._location.root, folder)) or bool(self._left_out_of(folder))

    def _usual_adr_folder(self) -> str:
        if self._settings.get("decisions", "path"):
            return ""
        here = self._location
        present = [name for name in USUAL_ADR_FOLDERS if self._is_folder(name)]
        present = [name for name in present if not logs.holds_work(here, name)]
        held = {name: [*logs.files_in(here, name), *self._left_out_of(name)] for name in present}
        in_use = [name for name in present if any(re.search(r"\d", path) for path in held[name])]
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
        if said == "enabled" or self._is_folder(folder):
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
