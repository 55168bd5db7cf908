"""Conversations whose client may report their end only after the next commit, as Codex does a minute after quitting.

Each is a file that holds its transcript's path. The hook writes one on each prompt, so the rest is imported when used.
"""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathlib import Path

    from compound_kb.repo.location import Location
    from compound_kb.repo.repository import Repo

_FOLDER = "unended"


def note(location: Location, transcript: str) -> None:
    folder = location.worktree_state(_FOLDER)
    os.makedirs(folder, exist_ok=True)
    with open(os.path.join(folder, os.path.basename(transcript)), "wb") as mark:
        mark.write(os.fsencode(transcript))


def catch_up(repo: Repo) -> int:
    """Harvest them, unless a commit would have to wait for that. Returns how many are left, each counted once."""
    if repo.sandboxed or not os.path.isdir(repo.worktree_state(_FOLDER)):
        return 0

    from compound_kb.errors import KbError

    try:
        paths = _unharvested(repo)
        return _harvest(repo, paths) if paths else 0
    except (KbError, OSError):
        return 0  # the harvest at their end meets the same fault, and reports it


def _unharvested(repo: Repo) -> list[Path]:
    from pathlib import Path

    from compound_kb.harvest.cursors import Cursors

    seen, paths = Cursors(repo), []
    for mark in list(Path(repo.worktree_state(_FOLDER)).iterdir()):
        path = Path(os.fsdecode(mark.read_bytes()))
        if path.is_file() and not seen.is_unchanged(path):
            paths.append(path)
        else:
            mark.unlink(missing_ok=True)
    return paths


def _harvest(repo: Repo, paths: list[Path]) -> int:
    from contextlib import suppress

    from filelock import FileLock, Timeout

    from compound_kb.harvest import pipeline, selection, sources
    from compound_kb.harvest.ledger import Ledger
    from compound_kb.search.usage import ANNOUNCED, Usage
    from compound_kb.tables.extractors import OFFLINE

    if sources.chosen(repo) == OFFLINE:
        book = Ledger(repo)
        chosen = selection.Selection([path for path in paths if not book.gave_up_on(path)], named=False)
        with suppress(Timeout), FileLock(repo.shared_state(pipeline.BACKGROUND_LOCK), timeout=0):
            pipeline.Harvest(repo, sources.Models(repo), chosen, pipeline.Goal.BACKGROUND, mines_guards=False).run()
            return 0
    return len(Usage(repo).note(ANNOUNCED, map(str, paths), ""))
