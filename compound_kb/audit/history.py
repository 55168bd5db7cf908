"""What became of files since the store began, along the first parents and on into the working tree."""

import os
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from compound_kb import clock
from compound_kb.repo import changes
from compound_kb.repo.changes import Change
from compound_kb.repo.repository import Repo
from compound_kb.staleness.phrases import is_vendored


class Step(NamedTuple):
    number: int
    commit: str  # empty for the working tree
    day: str

    def __str__(self) -> str:
        return f"in {self.commit[:7]} on {self.day}" if self.commit else "in the working tree"


class Fate(NamedTuple):
    step: Step
    now: str  # empty if it was deleted


class History:
    def __init__(self, repo: Repo) -> None:
        self._repo = repo
        self._steps: list[Step] = []
        self._births: dict[str, Step] = {}
        self._departures: dict[str, list[Fate]] = defaultdict(list)
        self._fates: dict[str, Fate | None] = {}
        self._merged: dict[str, list[changes.Step]] = {}
        for commit, day, changed in self._walk():
            self._steps.append(step := Step(len(self._steps), commit, day))
            for status, path, before in changed:
                if status in "DR":
                    self._departures[before].append(Fate(step, path if status == "R" else ""))
                if status in "AR":
                    self._births[path] = self._births.get(before, step) if status == "R" else step

    def written(self, path: str, confirmed: str = "") -> Step:
        """When a record was added, or the end of the later day on which someone confirmed it."""
        born = self._births.get(path, self._steps[0])
        passed = bisect_right(self._days, confirmed)
        return max(born, self._steps[passed - 1]) if passed else born

    def fate(self, path: str) -> Fate | None:
        """Where a file or folder went. None if it is still there, or never was."""
        if path not in self._fates:
            was_there = path in self._departures or path in self._folders
            self._fates[path] = self._followed(path) if was_there and not self._exists(path) else None
        return self._fates[path]

    def maker(self, path: str) -> Step:
        """The step of its fate, for a message. Of a merge, it is the merged commit that made the change."""
        fate = self.fate(path)
        assert fate
        merge = fate.step.commit
        if merge not in self._merges:
            return fate.step
        if merge not in self._merged:
            options = ("--no-merges", "--topo-order", "--find-renames", "--diff-filter=DR")
            self._merged[merge] = changes.by_commit(self._repo.git, *options, f"{merge}^..{merge}", "--")
        for commit, day, changed in self._merged[merge]:
            if any(f"{each.before}/".startswith(f"{path}/") or each.path == fate.now for each in changed):
                return Step(fate.step.number, commit, day)
        return fate.step

    def namesakes(self, path: str) -> set[str]:
        """The tracked files or folders whose path ends with this one, as when it is written from a package."""
        found = {file for file in self._tracked if file.endswith(f"/{path}")}
        if "/" in path:  # a folder's bare name could be anyone's
            found |= {f"{file.partition(f'/{path}/')[0]}/{path}" for file in self._tracked if f"/{path}/" in file}
        return set(filter(self._exists, found))

    @cached_property
    def _tracked(self) -> list[str]:
        return [file for file in self._repo.git.names("ls-files") if not is_vendored(file)]

    @cached_property
    def _merges(self) -> set[str]:
        git = self._repo.git
        return set(git.log("--first-parent", "--merges", "--format=%H").split()) if git.commit("HEAD") else set()

    def _followed(self, path: str) -> Fate | None:
        if path not in self._departures:
            return self._folder_fate(path)
        fate = self._departures[path][-1]
        while later := next((each for each in self._departures.get(fate.now, ()) if each.step > fate.step), None):
            fate = later
        return fate if self._exists(fate.now) else fate._replace(now="")

    def _folder_fate(self, folder: str) -> Fate | None:
        """A folder went where most of its last files did."""
        fates = {path[len(folder) :]: fate for path in self._folders[folder] if (fate := self.fate(path))}
        moved = {name: fate.now for name, fate in fates.items() if fate.now}
        destinations = Counter(now.removesuffix(name) for name, now in moved.items() if now.endswith(name))
        last = max((fate.step for fate in fates.values()), default=None)
        if last and not moved:
            return Fate(last, "")
        return next((Fate(last, now) for now, count in destinations.items() if last and count * 2 > len(moved)), None)

    @cached_property
    def _folders(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for path in self._departures:
            for folder in accumulate(path.split("/")[:-1], "{}/{}".format):
                found[folder].append(path)
        return found

    @cached_property
    def _days(self) -> list[str]:
        return list(accumulate((step.day for step in self._steps), max))

    def _exists(self, path: str) -> bool:
        return bool(path) and os.path.lexists(self._repo.path(path))

    def _walk(self) -> Iterator[tuple[str, str, list[Change]]]:
        git, layout = self._repo.git, self._repo.layout
        head = git.commit("HEAD")
        places = [*(folder for folder, _ in layout.folders), *layout.line_files()]
        if touched := head and git.log("--first-parent", "--format=%H", head, "--", *places).split():
            options = ("--first-parent", "-m", "--reverse", "--find-renames")
            yield from changes.by_commit(git, *options, head, "--not", f"{touched[-1]}^@", "--")
        # A sparse checkout lacks files that nobody deleted, and `git diff` knows that.
        yield "", clock.today(), changes.since(git, head)
