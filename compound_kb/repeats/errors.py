"""The errors that keep returning, whatever the command was."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from compound_kb.repeats.mistakes import Mistake, by_complaint
from compound_kb.repeats.outcomes import Outcome, Result

MIN_CONVERSATIONS = 3
_FEWEST_WORDS = 3  # fewer could be any error


class RecurringError(NamedTuple):
    complaint: str
    failures: list[Outcome]

    @property
    def conversations(self) -> int:
        return len({each.conversation for each in self.failures})


def find(history: Sequence[Outcome], mistakes: Sequence[Mistake]) -> Iterator[RecurringError]:
    """Most conversations first. A failure counts for one error, and for none if a mistake explains it."""
    taken = {id(failure) for mistake in mistakes for failure in mistake.failures}
    groups = by_complaint(history)
    for shape, met in sorted(groups.items(), key=lambda group: -len({history[at].conversation for at in group[1]})):
        positions = [at for at in met if history[at].result == Result.FAILED and id(history[at]) not in taken]
        failures = [history[at] for at in positions]
        if len(shape.split()) >= _FEWEST_WORDS and len({each.conversation for each in failures}) >= MIN_CONVERSATIONS:
            taken.update(map(id, failures))
            yield RecurringError(met[positions[-1]], failures)
