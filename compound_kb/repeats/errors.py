"""The errors that keep returning, whatever the command was."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from compound_kb.repeats import cures, forms
from compound_kb.repeats.mistakes import Mistake, by_complaint
from compound_kb.repeats.outcomes import Outcome, Result, is_from_the_shell
from compound_kb.transcripts.output import is_error_line

MIN_CONVERSATIONS = 3
_FEWEST_WORDS = 3  # fewer could be any error
_VARIES = "…"


class RecurringError(NamedTuple):
    complaint: str  # with a mark where it differs from one time to the next
    failures: list[Outcome]
    cure: str = ""

    @property
    def conversations(self) -> int:
        return len({each.conversation for each in self.failures})

    @property
    def symptom(self) -> str:
        """The longest part that is always the same."""
        return max(map(str.strip, self.complaint.split(_VARIES)), key=len)


def find(history: Sequence[Outcome], mistakes: Sequence[Mistake]) -> Iterator[RecurringError]:
    """Most conversations first. A failure counts for one error, and for none if a mistake explains it."""
    taken = {id(failure) for mistake in mistakes for failure in mistake.failures}
    for met in sorted(by_complaint(history).values(), key=lambda met: -len({history[at].conversation for at in met})):
        positions = [at for at in met if history[at].result == Result.FAILED and id(history[at]) not in taken]
        latest = {history[at].conversation: met[at] for at in positions}
        if len(latest) < MIN_CONVERSATIONS or not _is_an_obstacle(met[positions[-1]]):
            continue
        error = RecurringError(_common_to(list(latest.values())), [history[at] for at in positions])
        if len(error.symptom.split()) >= _FEWEST_WORDS:
            taken.update(map(id, error.failures))
            yield error._replace(cure=cures.retry_that_worked(history, positions))


def _is_an_obstacle(complaint: str) -> bool:
    """Not a line of code or of a log that came with the failure, nor a look for a file that was not there."""
    if is_from_the_shell(complaint):
        return True
    is_aside = "warning" in complaint.lower() or complaint.endswith(("{", ";"))
    return is_error_line(complaint) and not is_aside and not forms.is_bystander((complaint.partition(":")[0],))


def _common_to(complaints: list[str]) -> str:
    uses = Counter(word for complaint in complaints for word in set(complaint.split()))
    runs = groupby(complaints[-1].split(), key=lambda word: uses[word] * 2 > len(complaints))
    return " ".join(" ".join(words) if is_common else _VARIES for is_common, words in runs)
