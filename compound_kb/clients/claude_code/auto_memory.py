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
    for path in sorted(path for folder in _folders(repo) for path in folder.rglob("*.md")):
        if path.name == _INDEX or not path.is_file() or path.stat().st_size > MAX_NOTE_BYTES:
            continue
        document = Document(path.read_text("utf-8-sig", errors="replace"))
        metadata = document.meta.get("metadata")
        nested = metadata.get("type") if isinstance(metadata, dict) else ""
        note_type = str(nested or document.value("type")).strip().lower()
        yield Note(path, note_type, document.value("description"), document.text[document.body_start :].strip())


def _folders(repo: Repo) -> set[Path]:
    home, main = BY_NAME["claude"].personal_folder(), _main_tree(repo)
    # A repository must not choose what is read outside it, so settings that it ships do not count.
    local = [tree / _LOCAL_SETTINGS for tree in dict.fromkeys([Path(repo.root), main])]
    for settings in [*local, home / "settings.json"]:
        if (moved := _moved_by(settings)) and not (settings in local and _is_shipped(settings)):
            return {moved}
    if name := os.environ.get("CLAUDE_CODE_PROJECT_DIR_NAME"):
        return {home / "projects" / name / "memory"}
    name = transcripts.folder_name(str(main))
    if len(name) < transcripts.NAME_LIMIT:
        return {home / "projects" / name / "memory"}
    # The name ends in a hash, so only the conversations in a folder show whose it is.
    return {
        path.parent / "memory" for path in transcripts.find(Project(str(main))) if path.parent.name.startswith(name)
    }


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
