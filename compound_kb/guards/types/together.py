"""`together`: a change to these paths needs a change to those. An example lists the paths of one change."""

from compound_kb.guards.subjects import Call, Change, File
from compound_kb.guards.types.guard import EXEMPTION, Guard, Hit


class Together(Guard):
    NEEDS = ("paths", "requires")
    GLOBS = ("paths", "requires")
    EXEMPTS = True

    def fires_on(self, example: str) -> bool:
        return bool(self.on_example(example))

    def on_example(self, example: str) -> list[Hit]:
        named = example.split("\n") if "\n" in example.strip() else example.replace(",", " ").split()
        return self.on_change(Change([], [path.strip() for path in named if path.strip()]))

    def on_change(self, change: Change) -> list[Hit]:
        # Each side of a merge was judged when it was committed.
        if change.merging or any(self.covers(path, "requires") for path in change.paths):
            return []
        exempt = {file.path for file in change.files if self.covers(file.path) and self._gains_exemption(file)}
        alone = [path for path in change.paths if self.covers(path) and path not in exempt]
        if not alone:
            return []
        hit = Hit(alone[0], 1, f"{alone[0]} changes, and nothing in {self._others} does")
        tried = (line for file in change.files if file.path == hit.path for line in _new_exemptions(file))
        hit.unexcused = next(map(self.objection_to, tried), "")
        return [hit]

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
        return any(map(self.exempts, _new_exemptions(file)))


def _new_exemptions(file: File) -> list[str]:
    stated = [line for line in file.lines if EXEMPTION in line] if EXEMPTION in file.text else []
    return [line for line in stated if not any(line in earlier.lines for earlier in file.earlier)]
