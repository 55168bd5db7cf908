"""Every file from which an agent takes instructions, and for whom and where each holds.

kb writes to the memory files and the rules. The others are only read, so `Layout.kind_at` does not know them.
"""

import os
import posixpath
import re
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from compound_kb.records import common, imports, memory, readers
from compound_kb.records.document import MAX_BYTES, Document
from compound_kb.records.record import APPLIES_TO, PRIVATE, Parsed
from compound_kb.repo.layout import Layout
from compound_kb.repo.repository import Repo
from compound_kb.tables import clients
from compound_kb.text import plain_words

_NAMES = (*clients.MEMORY_FILES, *clients.OTHER_MEMORY_FILES)
# A memory file here is test data, or another project's.
_NOT_OURS = re.compile(r"(?i)(?:^|/)_*(?:(?:[^/]*[-_])?fixtures?|test[-_]?data|node_modules|vendor|third[-_]?party)_*/")
_IMPORTERS = [client for client in clients.CLIENTS if client.follows_imports]


class Reach(NamedTuple):
    paths: list[str]  # globs; empty for the whole repository
    is_private: bool  # no teammate has the file
    hidden_lines: Sequence[str] = ()  # no teammate has these, and git was told to overlook them


def memory_files(repo: Repo, untracked_too: bool) -> list[str]:
    """At any depth. To find the untracked ones git has to walk the tree, though it enters no ignored folder."""
    even_if_ignored = [f"--exclude=!{posixpath.basename(name)}" for name in _NAMES]
    others = ["--others", "--exclude-standard", *even_if_ignored] if untracked_too else []
    listed = ("--no-literal-pathspecs", "ls-files", "-z", "--cached", *others, "--")
    found = repo.git.output(*listed, *_NAMES, *(f"*/{name}" for name in _NAMES))
    return [name for name in found.decode(errors="replace").split("\0")[:-1] if not _NOT_OURS.search(name)]


def reaches(repo: Repo, named: list[str]) -> dict[str, Reach]:
    """Of these memory files and of what they and the rules import. Nothing outside the repository is opened."""
    ways: dict[str, list[Reach]] = {}
    for start, reach, follows_imports in _starts(repo, named):
        files = imports.reached(repo.root, [start], repo.relative) if follows_imports else [repo.relative(start) or ""]
        for file in filter(None, files):
            ways.setdefault(file, []).append(reach)
    ignored = repo.git.ignored([file for file in ways if file not in repo.layout.memory_files and _is_ours(repo, file)])
    found, hidden = {}, _hidden_lines(repo, [file for file in ways if _is_file(repo, file)])
    for file, every_way in sorted(ways.items()):
        shared = [way for way in every_way if not way.is_private]
        scopes = [way.paths for way in shared or every_way]
        paths = sorted({glob for scope in scopes for glob in scope}) if all(scopes) else []
        found[file] = Reach(paths, not shared or file in ignored, hidden.get(file, []))
    return found


def _hidden_lines(repo: Repo, files: list[str]) -> dict[str, list[str]]:
    def lines(content: bytes | None) -> set[str]:
        return set(map(_bare, (content or b"").decode(errors="replace").split("\n")))

    hidden = repo.git.hidden(files)
    staged = repo.git.texts({file: entry.blob for file, entry in repo.git.entries(hidden).items()}) if hidden else {}
    return {file: sorted(lines(repo.content(file)) - lines(content)) for file, content in staged.items()}


def _bare(line: str) -> str:
    return line.lstrip("\ufeff").strip()


def _is_file(repo: Repo, name: str) -> bool:
    return os.path.isfile(repo.path(name))


def _is_ours(repo: Repo, name: str) -> bool:
    """Git refuses a question about a file in a submodule."""
    folders = PurePosixPath(name).parents[:-1]
    return _is_file(repo, name) and not any(os.path.exists(repo.path(f"{folder}/.git")) for folder in folders)


def _starts(repo: Repo, named: list[str]) -> Iterator[tuple[str, Reach, bool]]:
    """Each file that a client opens by itself, its reach, and whether its imports are followed."""
    importing = [*(name for client in _IMPORTERS for name in client.memory_files), clients.PRIVATE_MEMORY_FILE]
    for file in dict.fromkeys([*clients.MEMORY_FILES, *named]):
        name = max((name for name in _NAMES if f"/{file}".endswith(f"/{name}")), key=len, default="")
        if name and _is_file(repo, file):
            folder = file.removesuffix(name)
            # Claude Code falls back on AGENTS.md where it finds no file of its own.
            is_fallback = name in clients.MEMORY_FILES and not any(_is_file(repo, folder + own) for own in importing)
            reach = Reach([f"{folder}**"] if folder else [], name == clients.PRIVATE_MEMORY_FILE)
            yield file, reach, name in importing or is_fallback
    for folder in filter(None, (repo.relative(client.rules.folder) for client in _IMPORTERS if client.rules)):
        for rule in repo.path(folder).rglob("*.md"):
            text = repo.relative(str(rule)) and imports.text_of(str(rule))
            if text and (rule.is_symlink() or imports.written_in(text)):
                yield str(rule), Reach(_scope(Document(text)), False), True


def _scope(rule: Document) -> list[str]:
    paths = common.comma_separated(rule.values(*common.PATH_KEYS))[: common.MAX_PATHS]
    is_everywhere = rule.value("alwaysapply") == "true" or {"**", "**/*"}.intersection(paths)
    return [] if is_everywhere else paths


def read(layout: Layout, path: str, content: bytes, reach: Reach | None) -> list[Parsed]:
    """A file's records and, if an agent loads it, each of its lines."""
    found, kind = readers.read_file(layout, path, content), layout.kind_at(path)
    if kind == "memory":
        lines, found = found, []
    elif kind == "rule" or reach:
        document = Document(content[:MAX_BYTES].decode("utf-8", "replace"))
        lines = memory.read(path, "", document)
        if kind == "rule":
            reach = reach or Reach(_scope(document), False)
            lines = [] if found and _is_one_rule(found[0], lines) else lines
    else:
        return found
    written = content.decode(errors="replace").split("\n") if reach and reach.hidden_lines else []
    for line, _ in lines:
        if reach and reach.paths:
            line.facts[APPLIES_TO] = reach.paths
        if reach and (reach.is_private or (written and _bare(written[line.line - 1]) in reach.hidden_lines)):
            line.facts[PRIVATE] = ["yes"]
        if line.is_private or kind not in ("memory", None):
            line.kind = "instruction"  # which no list shows
    is_in_force = all(record.live or kind == "rule" for record, _ in found)
    return [*found, *lines] if is_in_force else found


def _is_one_rule(rule: Parsed, lines: list[Parsed]) -> bool:
    """Whether the file's own record says it all."""
    said = [plain_words(line.title) for line, _ in lines]
    return bool(rule.record.lesson) or said in ([], [plain_words(rule.record.gist)])


def personal(client: clients.Client) -> list[str]:
    """The user's own files, which count only for a personal preference."""
    starts = [str(client.personal_file())]
    if client.rules:
        starts += map(str, sorted((client.personal_folder() / posixpath.basename(client.rules.folder)).rglob("*.md")))
    others = imports.reached("", starts, os.path.normpath)[1:] if client.follows_imports else starts[1:]
    return [starts[0], *others]
