"""How far each conversation has been harvested."""

import os
from pathlib import Path

from compound_kb.repo import files
from compound_kb.repo.location import Location
from compound_kb.transcripts.events import Transcript

FILE = "cursors.json"


def signature(path: Path) -> str:
    stat = path.stat()
    return f"{stat.st_size} {stat.st_mtime_ns}"


class Cursors:
    def __init__(self, location: Location) -> None:
        self._path = location.shared_state(FILE)
        state = files.load_state(self._path)
        self.first_day: str = state.get("first_day", "")  # older conversations are left out, unless asked for
        self._files: dict[str, str] = state.get("files", {})
        # A fork shares its conversation's hash and its early events, so each copy leaves a mark of its own.
        self._marks: dict[str, list[str]] = state.get("marks", {})

    def is_unchanged(self, path: Path) -> bool:
        return self._files.get(str(path)) == signature(path)

    def start(self, transcript: Transcript) -> int:
        """The position of the first event that no harvest has seen."""
        marks = set(self._marks.get(transcript.conversation, ()))
        return max((position for position, event in enumerate(transcript.events, 1) if event.id in marks), default=0)

    def advance(self, path: Path, read_as: str, conversation: str, marks: list[str]) -> None:
        self._files[str(path)] = read_as
        self._marks[conversation] = list(dict.fromkeys([*self._marks.get(conversation, ()), *marks]))

    def save(self) -> None:
        present = {path: read_as for path, read_as in self._files.items() if os.path.exists(path)}
        files.save_state(self._path, {"first_day": self.first_day, "files": present, "marks": self._marks})


def marks_of(transcript: Transcript) -> list[str]:
    """The last event, and the last before each human turn, since that is where a fork may branch off."""
    events = transcript.events
    return [
        event.id
        for event, following in zip(events, [*events[1:], None], strict=False)
        if following is None or following.role == "human"
    ]
