"""The offline extractor."""

from itertools import chain

from compound_kb.harvest.offline.notes import notes
from compound_kb.harvest.offline.solutions import solutions
from compound_kb.harvest.offline.statements import statements
from compound_kb.records.candidate import Candidate
from compound_kb.text import plain_words
from compound_kb.transcripts.events import Transcript

SOURCES = (statements, solutions, notes)


def extract(transcript: Transcript, start: int) -> list[Candidate]:
    """The lessons in the events from `start` on, each once. Earlier events are only context."""
    found: dict[str, Candidate] = {}
    for candidate in chain.from_iterable(source(transcript.events, start) for source in SOURCES):
        found.setdefault(plain_words(f"{candidate.title} {candidate.root_cause}"), candidate)
    return list(found.values())
