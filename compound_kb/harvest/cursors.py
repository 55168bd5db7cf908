"""How far each conversation has been harvested, and which of them no model has read."""

import os
from pathlib import Path

from compound_kb.harvest.ledger import Ledger
from compound_kb.repo import files
from compound_kb.repo.repository import Repo
from compound_kb.transcripts.events import Transcript

FILE = "cursors.json"

# By conversation. A fork shares its conversation's hash and its early events, so each copy leaves marks of its own.
Marks = dict[str, list[str]]


class Cursors:
    def __init__(self, repo: Repo) -> None:
        self._path, self._sandboxed = repo.shared_state(FILE), repo.sandboxed
        state = files.load_state(self._path)
        self.first_day: str = state.get("first_day", "")  # older conversations are left out, unless asked for
        self._files: dict[str, str] = state.get("files", {})
        self._marks: Marks = state.get("marks", {})
        self._model_marks: Marks = state.get("model_marks", {})
        self._passed_over: set[str] = set(state.get("passed_over", ()))
        if self._files and "model_marks" not in state:
            # Release 1 did not note who read a conversation. A clone that has spent tokens must not pay twice.
            if Ledger(repo).tokens:
                self._model_marks = dict(self._marks)
            else:
                self._passed_over = set(self._files)

    def is_unchanged(self, path: Path) -> bool:
        return self._files.get(str(path)) == files.signature(path)

    def was_passed_over(self, path: Path) -> bool:
        """Whether only the offline extractor has seen some of it."""
        return str(path) in self._passed_over

    def start(self, transcript: Transcript, by_model: bool) -> int:
        """The position of the first event that no harvest, or no model, has seen."""
        marks = set((self._model_marks if by_model else self._marks).get(transcript.conversation, ()))
        return max((position for position, event in enumerate(transcript.events, 1) if event.id in marks), default=0)

    def advance(self, path: Path, read_as: str, conversation: str, marks: list[str], by_model: bool) -> None:
        self._files[str(path)] = read_as
        for table in (self._marks, self._model_marks) if by_model else (self._marks,):
            table[conversation] = list(dict.fromkeys([*table.get(conversation, ()), *marks]))
        if by_model:
            self._passed_over.discard(str(path))
        else:
            self._passed_over.add(str(path))

    def save(self) -> None:
        if self._sandboxed:
            return  # the next harvest outside reads these conversations again
        present = {path: read_as for path, read_as in self._files.items() if os.path.exists(path)}
        state = {"first_day": self.first_day, "files": present, "marks": self._marks, "model_marks": self._model_marks}
        files.save_state(self._path, state | {"passed_over": sorted(self._passed_over & present.keys())})


def marks_of(transcript: Transcript) -> list[str]:
    """The last event, and the last before each human turn, since that is where a fork may branch off."""
    events = transcript.events
    return [
        event.id
        for event, following in zip(events, [*events[1:], None], strict=False)
        if following is None or following.role == "human"
    ]
