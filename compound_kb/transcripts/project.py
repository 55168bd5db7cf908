"""Whether a conversation took place in this project."""

import os
from collections.abc import Callable
from itertools import islice
from pathlib import Path

from compound_kb.errors import KbError
from compound_kb.repo.location import Location
from compound_kb.transcripts import worktrees
from compound_kb.transcripts.lines import Json, Records, lines_of


class Project:
    """One working tree, and the worktrees of its clone that are gone."""

    def __init__(self, root: str) -> None:
        self.root = root
        tree = Path(root).resolve()
        linked = worktrees.remember(Location(root)) if (tree / ".git").exists() else []
        self.trees = [tree, *(Path(os.path.realpath(each)) for each in linked if not os.path.exists(f"{each}/.git"))]

    def contains(self, launched: str) -> bool:
        """True for the trees and their subfolders, short of a repository or live worktree nested there."""
        if not os.path.isabs(launched) or not launched.isprintable():
            return False
        folder = Path(os.path.realpath(launched))
        for each in (folder, *folder.parents):
            if each in self.trees:
                return True
            if os.path.exists(each / ".git"):
                break
        return False


def launch_folder(path: Path, folder_of: Callable[[Json], str], records: int) -> str:
    """The first folder that is named in the opening records of a JSON Lines file."""
    try:
        return next(filter(None, map(folder_of, islice(Records(lines_of(path)), records))), "")
    except KbError:  # it may be another project's, so it is no reason to stop
        return ""
