"""What every source of lessons offers to a harvest."""

from typing import Protocol

from compound_kb.records.candidate import Candidate
from compound_kb.transcripts.events import Transcript


class Extractor(Protocol):
    def __call__(self, transcript: Transcript, start: int) -> list[Candidate]:
        """The lessons in the events from `start` on. Earlier ones were harvested before, and are only context."""
        ...
