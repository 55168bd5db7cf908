"""The store as a plan in the making would leave it."""

import os
import posixpath
import re
from collections.abc import Sequence
from functools import cached_property, lru_cache
from itertools import islice
from pathlib import Path
from typing import Any

from compound_kb.errors import KbError
from compound_kb.records import header, loaded, memory, readers
from compound_kb.records.catalog import Catalog
from compound_kb.records.common import may_be_record
from compound_kb.records.decisions.forms import views
from compound_kb.records.decisions.names import name_of, place_of
from compound_kb.records.document import Document
from compound_kb.records.record import Parsed, Record
from compound_kb.records.template import Body
from compound_kb.repo import nested, settings
from compound_kb.repo.git import SYMLINK_MODE, Git
from compound_kb.repo.repository import Repo
from compound_kb.search.schema import SHARED
from compound_kb.search.similarity import Corpus
from compound_kb.search.views import GitView, WorkingView
from compound_kb.writing.draft import Draft
from compound_kb.writing.plan import Edit

_parsed = lru_cache(maxsize=64)(views.document)  # each new record of a batch imitates the same few neighbours


class Workspace:
    def __init__(self, repo: Repo, thorough: bool = False) -> None:
        self.repo = repo
        # A partial clone may have failed to fetch some records when it was last searched.
        self.view = WorkingView(repo, thorough or bool(repo.left_out))
        self.staged = GitView(self.view)
        self.draft = Draft(self.staged)
        self.catalog = Catalog(self.view.records)
        self._planned: dict[str, list[Parsed]] = {}
        self._corpora: dict[tuple[str, ...], Corpus] = {}
        self._shared_corpora: dict[str, Corpus] = {}

    def corpus(self, *record_kinds: str) -> Corpus:
        if record_kinds not in self._corpora:
            self._corpora[record_kinds] = corpus = Corpus(self.view.index, record_kinds)
            for file, parsed in self._planned.items():
                corpus.replace_file(file, parsed)
        return self._corpora[record_kinds]

    def shared_corpus(self, kind: str) -> Corpus:
        if kind not in self._shared_corpora:
            self._shared_corpora[kind] = Corpus(self.view.index, (kind,), SHARED)
        return self._shared_corpora[kind]

    def absorb(self, earlier: dict[str, Edit]) -> None:
        """Let later candidates see what the draft has gained since `earlier`."""
        for path, edit in self.draft.state.items():
            if edit is not earlier.get(path) and not os.path.isabs(path):
                layout, reach = self.repo.layout, self.view.reaches.get(path)
                self.pretend(path, [] if edit.after is None else loaded.read(layout, path, edit.after.encode(), reach))

    def pretend(self, file: str, parsed: list[Parsed]) -> None:
        self._planned[file] = parsed
        self.catalog.replace_file(file, [record for record, _ in parsed])
        for corpus in self._corpora.values():
            corpus.replace_file(file, parsed)

    def parse(self, path: str, text: str | None) -> list[Parsed]:
        return [] if text is None else readers.read_file(self.repo.layout, path, text.encode())

    def document(self, record: Record) -> Document:
        return _parsed(record.path, self.draft.read(record.file) or "")

    def neighbours(self, records: list[Record], count: int) -> list[tuple[str, Document]]:
        """The last few of these records that are sound enough to imitate, newest first."""
        sound = [record for record in records if not record.flaw]
        return [(record.path, self.document(record)) for record in reversed(sound[-count:])]

    def create(self, path: str, meta: dict[str, Any], body: Body, neighbours: Sequence[Document] = ()) -> None:
        front = header.render(meta | {key: value for key, value in body.meta.items() if not meta.get(key)})
        windows = sum(document.newline == "\r\n" for document in neighbours) * 2 > len(neighbours)
        self.draft.create(path, f"{front}\n{body.text}".lstrip().replace("\n", "\r\n" if windows else "\n"))

    def names_elsewhere(self, folder: str) -> list[str]:
        """The numbered files and folders that any known branch or working tree has had in this folder."""
        inner = nested.holder(self.repo.git, f"{folder}/*")
        added = ("--all", "--root", "--format=", "--name-only", "--no-renames", "--diff-filter=A")
        listed = Git(str(self.repo.path(inner))).log(*added, "--", posixpath.relpath(folder, inner or "."))
        paths = (posixpath.join(inner, path) for path in listed.splitlines())
        inside = {path[len(folder) + 1 :] for path in paths if path.startswith(f"{folder}/")}
        for tree in self.working_trees():
            for _, folders, files in islice(os.walk(tree / folder), 1):
                inside.update(files, (f"{name}/" for name in folders))
        found = set()
        for own, is_folder, _ in (each.partition("/") for each in inside):
            # A folder has taken its number, whatever its files are called. A short one only sorts a group.
            path = f"{folder}/{own}/README.md" if is_folder else f"{folder}/{own}"
            name = None if self.catalog.get(path) else name_of(path)
            if name and name.number is not None and (not is_folder or name.prefix or len(name.mark) > 2):
                found |= {path} if may_be_record(f"{place_of(path).stem}.md") else set()
        return sorted(found)

    def working_trees(self) -> list[Path]:
        listed = self.repo.git.value("worktree", "list", "--porcelain")
        return list(map(Path, re.findall(r"(?m)^worktree (.*)", listed)))

    def free_name(self, folder: str, stem: str, ending: str = ".md", guard_name: bool = True) -> str:
        if guard_name and not may_be_record(f"{stem}.md"):
            stem = f"{stem}-notes"  # `readme` or `mail-template` would be taken for something else
        path, attempt = f"{folder}/{stem}{ending}", 1
        while self.draft.is_taken(path):
            attempt += 1
            path = f"{folder}/{stem}-{attempt}{ending}"
        return path

    @cached_property
    def memory_files(self) -> list[str]:
        """The files that get the pointers and the conventions: each that exists, but once for a linked pair.

        A generator's source comes first. What it generated gets them too, so that agents see them at once.
        """
        repo, sources = self.repo, self.repo.layout.memory_sources
        if repo.settings.get("pointers", "source") and not repo.has(sources[0]):
            raise KbError(f"{settings.FILE}: `pointers.source` names {sources[0]}, which is not there. Correct it.")
        present = []
        for name in repo.layout.memory_files:
            if repo.path(name).is_file() and (entry := self.staged.entry(name)) and entry.mode == SYMLINK_MODE:
                # A checkout without symbolic links leaves the target's name in a plain file.
                name = repo.relative(posixpath.join(posixpath.dirname(name), repo.read(name).strip()) or name) or ""
            if name and repo.path(name).is_file() and name not in present:
                present.append(name)
        if {"CLAUDE.md", ".claude/CLAUDE.md"} <= set(present):
            present.remove("CLAUDE.md" if memory.BEGIN in repo.read(".claude/CLAUDE.md") else ".claude/CLAUDE.md")
        targets = dict.fromkeys([*sources, *self.without_importers(present)])
        return list(targets) or [name for name in [repo.relative("CLAUDE.md")] if name]

    def without_importers(self, names: list[str]) -> list[str]:
        """A memory file that imports another has that one's text already."""
        kept = list(names)
        for name in names:
            text = self.repo.read(name)
            if any(memory.imports(text, posixpath.basename(other)) for other in kept if other != name):
                kept.remove(name)
        return kept
