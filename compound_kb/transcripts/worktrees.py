"""A clone's linked worktrees, present and past, and the paths that lie in them."""

import os
import re
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from compound_kb.errors import KbError
from compound_kb.repo import files
from compound_kb.repo.location import Location

FILE = "worktrees.json"
_CUSTOMARY = r"\.(?:claude/)?worktrees/[\w.+@-]+"


def remember(location: Location) -> list[str]:
    """Every worktree known so far. Git forgets one on its removal, so those that it lists now are noted."""
    seen = _seen(location)
    known = sorted({*seen, *_listed(location)})
    if known != seen:
        with suppress(OSError, KbError):  # an agent's sandbox may have made `.git` read-only
            files.save_state(location.shared_state(FILE), {"folders": known})
    return known


def _seen(location: Location) -> list[str]:
    return list(files.load_state(location.shared_state(FILE)).get("folders", ()))


def _listed(location: Location) -> list[str]:
    return [
        os.path.dirname(os.path.normpath(link.parent / target))
        for link in Path(location.common_dir).glob("worktrees/*/gitdir")
        if (target := os.fsdecode(link.read_bytes()).strip())
    ]


def _folder(path: str) -> str:
    return path.replace("\\", "/").rstrip("/") + "/"


class Checkouts:
    """The copies of the project that one conversation worked in. A path in any of them is the repository's."""

    def __init__(self, root: str) -> None:
        self._root = root
        self._project = _folder(root)
        self._launched = False
        self._visited: list[str] = []  # worktrees, the innermost first

    @cached_property
    def _worktrees(self) -> list[str]:
        if not os.path.exists(os.path.join(self._root, ".git")):
            return []
        location = Location(self._root)
        return sorted({*map(_folder, _seen(location) + _listed(location))}, key=len, reverse=True)

    def launched_in(self, path: str) -> None:
        """A conversation held in another clone has its paths read against that one."""
        if path.strip("/") and not self._launched:
            self._launched = True
            self.visit(path)
            if not self._visited and (customary := re.search(f"/{_CUSTOMARY}/", _folder(path))):
                self._visited = [self._top_of_worktree(_folder(path), customary.end())]
            if not _folder(path).startswith(self._project) and not _folder(path).startswith(tuple(self._worktrees)):
                self._project = _folder(re.sub(f"/{_CUSTOMARY}.*", "", path))

    def _top_of_worktree(self, folder: str, end: int) -> str:
        """Its name may hold slashes, as a branch's does, so it ends where a folder of the project's begins."""
        while end < len(folder) and not os.path.isdir(f"{self._root}/{folder[end:]}"):
            end = folder.index("/", end) + 1
        return folder[:end]

    def visit(self, path: str) -> None:
        worktree = next(filter(_folder(path).startswith, self._worktrees), "")
        if worktree and worktree not in self._visited:
            self._visited = sorted([*self._visited, worktree], key=len, reverse=True)

    def relative(self, path: str) -> str:
        self.visit(path)
        for worktree in self._visited:
            for spelling in (worktree, worktree.removeprefix(self._project)):
                if spelling and path.startswith(spelling):
                    return path.removeprefix(spelling)
        return re.sub(f"^{_CUSTOMARY}/", "", path.removeprefix(self._project))

    def shortened(self, text: str) -> str:
        for worktree in self._visited:
            if not worktree.startswith(self._project) and worktree[:-1] in text:
                text = _without(re.escape(worktree[:-1]), text)
        if len(self._project) > 1:
            text = text.replace(self._project, "")
        if self._visited or "worktrees/" in text:
            nested = [each.removeprefix(self._project)[:-1] for each in self._visited if each.startswith(self._project)]
            found = [re.escape(each) for each in nested if each and each in text]
            if found or "worktrees/" in text:
                text = _without("|".join(found) or _CUSTOMARY, text)
        return text


def _without(worktree: str, text: str) -> str:
    """The worktree's own name stays where it is the subject, as in `git worktree remove`."""
    text = re.sub(rf"(\bcd |-C )([\"']?)(?:\./)?(?:{worktree})/?\2(?![^\s;&|)])", r"\1.", text)
    return re.sub(rf"(?<![\w/.~-])(?:\./)?(?:{worktree})/(?=[\w.@\[(])", "", text)
