"""`together`: a change to these paths needs a change to those. An example lists the paths of one change."""

from compound_kb.guards.subjects import Call, Change, File
from compound_kb.guards.types.guard import EXEMPTION, Guard, Hit


class Together(Guard):
    NEEDS = ("paths", "requires")
    GLOBS = ("paths", "requires")
    EXEMPTS = True

    def fires_on(self, example: str) -> bool:
        named = example.split("\n") if "\n" in example.strip() else example.replace(",", " ").split()
        return bool(self.on_change(Change([], [path.strip() for path in named if path.strip()])))

    def on_change(self, change: Change) -> list[Hit]:
        # Each side of a merge was judged when it was committed.
        if change.merging or any(self.covers(path, "requires") for path in change.paths):
            return []
        exempt = {file.path for file in change.files if self.covers(file.path) and self._gains_exemption(file)}
        alone = [path for path in change.paths if self.covers(path) and path not in exempt]
        return [Hit(path, 1, f"{path} changes, and nothing in {self._others} does") for path in alone[:1]]

    def on_call(self, call: Call) -> list[Hit]:
        """One call cannot make both changes, so the agent is only reminded."""
        return [
            Hit(hit.path, 1, f"a commit with {hit.path} must change {self._others} too", once=True, advisory=True)
            for hit in self.on_change(call.change)
        ]

    @property
    def _others(self) -> str:
        return " or ".join(self.facts["requires"])

    def _gains_exemption(self, file: File) -> bool:
        stated = set(filter(self.exempts, file.lines)) if EXEMPTION in file.text else set()
        return bool(stated and stated.difference(*(earlier.lines for earlier in file.earlier)))
