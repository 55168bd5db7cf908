"""What a writer is asked to write."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from compound_kb.records.candidate import Candidate, Submission
from compound_kb.records.record import Record
from compound_kb.search.similarity import Neighbour


@dataclass
class Assignment:
    submission: Submission
    neighbours: Sequence[Neighbour] = ()
    supersedes: list[Record] = field(default_factory=list)
    amends: list[Record] = field(default_factory=list)
    distinct_from: list[Record] = field(default_factory=list)

    @property
    def candidate(self) -> Candidate:
        return self.submission.candidate

    def bookkeeping(self) -> dict[str, Any]:
        """The frontmatter that ties a new file to its conversations and to other records."""
        taught, *repeats = self.submission.sightings
        return {
            "supersedes": [record.path for record in self.supersedes],
            "distinct_from": [record.path for record in self.distinct_from],
            "source": taught.conversation,
            "recurred": [str(sighting) for sighting in repeats],
        }
