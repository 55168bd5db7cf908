"""The notes that Claude Code keeps for itself about a repository. They are only ever read."""

import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from compound_kb.clients.claude_code import transcripts
from compound_kb.records.document import Document
from compound_kb.repo import files
from compound_kb.repo.repository import Repo
from compound_kb.tables.clients import BY_NAME
from compound_kb.transcripts.project import Project

MAX_NOTE_BYTES = 100_000

_INDEX = "MEMORY.md"
_LOCAL_SETTINGS = ".claude/settings.local.json"


class Note(NamedTuple):
    path: Path
    type: str  # user, feedback, project or reference; empty if it does not say
    description: str
    body: str


def notes(repo: Repo) -> Iterator[Note]:
    folders, is_shared = _folders(repo)
    sessions = {path.stem for path in transcripts.find(Project(repo.root))} if is_shared else set()
    for path in sorted(path for folder in folders for path in folder.rglob("*.md")):
        if path.name == _INDEX or not path.is_file() or path.stat().st_size > MAX_NOTE_BYTES:
            continue
        document = Document(path.read_text("utf-8-sig", errors="replace"))
        if not is_shared or _field(document, "originSessionId") in sessions:
            body = document.text[document.body_start :].strip()
            yield Note(path, _field(document, "type").lower(), document.value("description"), body)


def _field(document: Document, key: str) -> str:
    metadata = document.meta.get("metadata")
    nested = metadata.get(key) if isinstance(metadata, dict) else ""
    return str(nested or document.value(key)).strip()


def _folders(repo: Repo) -> tuple[set[Path], bool]:
    """And whether other projects' notes may lie there too."""
    home, main = BY_NAME["claude"].personal_folder(), _main_tree(repo)
    # A repository must not choose what is read outside it, so settings that it ships do not count.
    for settings in (tree / _LOCAL_SETTINGS for tree in dict.fromkeys([Path(repo.root), main])):
        if settings.is_file() and not _is_shipped(settings) and (moved := _moved_by(settings)):
            return {moved}, False
    if moved := _moved_by(home / "settings.json"):
        return {moved}, True
    if name := os.environ.get("CLAUDE_CODE_PROJECT_DIR_NAME"):
        return {home / "projects" / name / "memory"}, True
    name = transcripts.folder_name(str(main))
    if len(name) < transcripts.NAME_LIMIT:
        return {home / "projects" / name / "memory"}, False
    # The name ends in a hash, so only the conversations in a folder show whose it is.
    used = {path.parent for path in transcripts.find(Project(str(main)))}
    return {folder / "memory" for folder in used if folder.name.startswith(name)}, False


def _main_tree(repo: Repo) -> Path:
    """All worktrees share its memory."""
    common = Path(repo.common_dir)
    if repo.git_dir == repo.common_dir:
        return Path(repo.root)
    return common.parent if common.name == ".git" else common


def _moved_by(settings: Path) -> Path | None:
    """Claude Code passes over settings that it cannot read, and a folder that is relative or holds everything."""
    try:
        given = json.loads(files.read_capped(settings) or b"{}")["autoMemoryDirectory"]
        folder = Path(os.path.expanduser(given))
    except (ValueError, TypeError, KeyError, RecursionError, OSError):
        return None
    return folder if folder.is_absolute() and not Path.home().is_relative_to(os.path.normpath(folder)) else None


def _is_shipped(settings: Path) -> bool:
    tree = Repo(str(settings.parents[1]))
    return settings.resolve() != settings or bool(tree.git.entries([_LOCAL_SETTINGS]))
