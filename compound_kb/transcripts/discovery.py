"""Finding the conversations that were held in one working tree, or in a worktree of its clone that is gone."""

import os
import re
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path

from compound_kb.errors import KbError
from compound_kb.repo.location import Location
from compound_kb.transcripts import claude_code, codex, worktrees
from compound_kb.transcripts.lines import Json, Records, lines_of

CLAUDE_NAME_LIMIT = 200  # a longer folder name is cut there, and a hash is added
CLAUDE_OPENING_RECORDS = 200


def find(root: str) -> list[Path]:
    """Oldest first, by the time of the last write."""
    tree = Path(root).resolve()
    linked = worktrees.remember(Location(root)) if (tree / ".git").exists() else []
    trees = [tree, *(Path(os.path.realpath(each)) for each in linked if not os.path.exists(f"{each}/.git"))]
    found = [*_claude_code(root, trees), *_codex(trees), *_specstory(tree)]
    return [path for _, path in sorted(_dated(found))]


def _dated(paths: list[Path]) -> Iterator[tuple[float, Path]]:
    for path in paths:
        try:
            status = path.stat()
        except OSError:  # its agent has just cleaned it up
            continue
        if status.st_size:
            yield status.st_mtime, path


def _home(variable: str, default: str) -> Path:
    return Path(os.environ.get(variable) or Path.home() / default).expanduser()


def _claude_name(folder: str) -> str:
    """Claude Code counts UTF-16 units, so an emoji becomes two dashes."""
    return re.sub("[^A-Za-z0-9]", lambda other: "--" if ord(other[0]) > 0xFFFF else "-", folder)[:CLAUDE_NAME_LIMIT]


def _claude_code(root: str, trees: list[Path]) -> Iterator[Path]:
    names = tuple(map(_claude_name, (root, *map(str, trees))))
    for folder in _home("CLAUDE_CONFIG_DIR", ".claude").glob("projects/*"):
        if folder.name.startswith(names) or folder.name == os.environ.get("CLAUDE_CODE_PROJECT_DIR_NAME"):
            for path in folder.glob("*.jsonl"):
                if not path.name.startswith("agent-") and _held_in(
                    trees, _launch_folder(path, claude_code.launch_folder, CLAUDE_OPENING_RECORDS)
                ):
                    yield path


def _codex(trees: list[Path]) -> Iterator[Path]:
    for store in ("sessions", "archived_sessions"):
        for path in (_home("CODEX_HOME", ".codex") / store).rglob("rollout-*.jsonl"):
            if _held_in(trees, _launch_folder(path, codex.launch_folder, 1)):
                yield path


def _specstory(tree: Path) -> Iterator[Path]:
    """These come with the repository, so a link among them could name any file of the user's."""
    return (path for path in tree.glob(".specstory/history/*.md") if Path(os.path.realpath(path)) == path)


def _launch_folder(path: Path, folder_of: Callable[[Json], str], records: int) -> str:
    try:
        return next(filter(None, map(folder_of, islice(Records(lines_of(path)), records))), "")
    except KbError:  # it may be another project's, so it is no reason to stop
        return ""


def _held_in(trees: list[Path], launched: str) -> bool:
    """True for the trees and their subfolders, short of a repository or live worktree nested there."""
    if not os.path.isabs(launched) or not launched.isprintable():
        return False
    folder = Path(os.path.realpath(launched))
    for each in (folder, *folder.parents):
        if each in trees:
            return True
        if os.path.exists(each / ".git"):
            break
    return False
