"""The commits of this branch, and where each record came in. Its git calls do not grow with the records."""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from datetime import date, timedelta
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from compound_kb.repo import changes
from compound_kb.repo.repository import Repo
from compound_kb.text import printable, shorten

_LONG_BEFORE = timedelta(days=7)  # within a week, its own fix may still have been on the way
_BATCH = 4  # records
_UNDOES = re.compile(r"(?i)\breverts\s+commit\s+([0-9a-f]{7})")


class Commit(NamedTuple):
    id: str
    day: str
    subject: str

    def __str__(self) -> str:
        return f"{self.id[:7]} on {self.day} (“{shorten(printable(self.subject), 90)}”)"


class Timeline:
    def __init__(self, repo: Repo, head: str) -> None:
        self._repo, self._head = repo, head
        self.commits = [commit for commit, _ in self._log("--first-parent", "--reverse")]
        self.places = {commit.id: place for place, commit in enumerate(self.commits)}
        self._days = list(accumulate((commit.day for commit in self.commits), max))
        self._births, self.edits = self._records("--first-parent", "-m")

    def written(self, path: str, day: str, source: str, confirmed: str) -> int:
        """The place of the last commit that a record can have known.

        That is the one that added it, unless it was made from an earlier commit, was dated long before it was
        committed, or has been confirmed since.
        """
        place = self.places[self._births.get(path, self._head)]
        dated = bisect_right(self._days, day) - 1
        if dated >= 0 and date.fromisoformat(self._days[place]) - date.fromisoformat(day) > _LONG_BEFORE:
            place = dated
        return max(min(place, self.places.get(source, place)), bisect_right(self._days, confirmed) - 1)

    def came_with(self, path: str) -> str:
        """The commit that added a record, on whatever branch, unless it brought in a batch of them."""
        born, brought = self._own_births
        return born[path] if path in born and brought[born[path]] < _BATCH else ""

    def named(self, commit: str) -> Commit:
        """One of any branch that was merged."""
        return self.commits[self.places[commit]] if commit in self.places else self._everywhere[commit]

    @cached_property
    def _everywhere(self) -> dict[str, Commit]:
        return {commit.id: commit for commit, _ in self._log()}

    @cached_property
    def reverts(self) -> dict[str, Commit]:
        """By the first seven digits of the commit undone. A revert that was reverted undid nothing."""
        found: dict[str, Commit] = {}
        for commit, body in self._log("--date-order", "-i", "--grep=reverts"):
            if commit.id[:7] not in found:
                found |= dict.fromkeys(_UNDOES.findall(body), commit)
        return found

    @cached_property
    def _own_births(self) -> tuple[dict[str, str], Counter[str]]:
        born = self._records("--no-merges", "--topo-order")[0]
        return born, Counter(born.values())

    def _records(self, *walk: str) -> tuple[dict[str, str], dict[str, set[str]]]:
        """The commit that first added each file of the stores, and all that wrote it."""
        folders = [folder for folder, _ in self._repo.layout.folders]
        births: dict[str, str] = {}
        edits: dict[str, set[str]] = defaultdict(set)
        for step in changes.by_commit(self._repo.git, *walk, "--reverse", "-M", self._head, "--", *folders):
            for status, path, before in step.changes:
                births.setdefault(path, births.get(before, step.commit))
                if status in "AM":
                    edits[path].add(step.commit)
        return births, edits

    def _log(self, *selection: str) -> list[tuple[Commit, str]]:
        rows = self._repo.git.log(
            "-z", "--encoding=UTF-8", "--format=%H %cs %s%n%b", *selection, self._head, "--"
        ).split("\0")[:-1]
        return [(Commit(*opening.split(" ", 2)), body) for opening, _, body in (row.partition("\n") for row in rows)]
