"""The words that come up all the time in this clone's conversations, so that recall does not take them for clues."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from compound_kb.repeats.history import History
from compound_kb.repo import files
from compound_kb.repo.repository import Repo
from compound_kb.search import background
from compound_kb.search.terms import terms

_NOTE = "turns counted"
_FEWEST, _MOST = 30, 1000  # messages
_GROWTH = 0.1
_CHARACTERS = 600  # of a message; recall too goes by the opening of a long one
_TO_A_CONVERSATION = 2


def recount(repo: Repo, history: History) -> None:
    """If the user has said a tenth more since the last count."""
    latest, counted = history.last_turn, int(history.note(_NOTE) or 0)
    if latest - counted <= min(counted, _MOST) * _GROWTH:
        return
    prompts = _shares((turn.conversation, turn.text) for turn in history.turns()[-_MOST:])
    failed = [outcome for outcome in history.outcomes() if outcome.complaints][-_MOST:]
    errors = _shares((outcome.conversation, "\n".join(outcome.complaints)) for outcome in failed)
    rows = [(term, max(prompts.get(term, 0), errors.get(term, 0))) for term in prompts | errors]
    table = background.Table.written("# In thousandths, the share of messages that hold each term.", rows)
    with suppress(OSError):  # a read-only `.git`
        files.replace(Path(repo.shared_state(background.LOCAL_FILE)), table.encode(errors="replace"))
        history.set_note(_NOTE, str(latest))


def _shares(messages: Iterable[tuple[str, str]]) -> dict[str, float]:
    """The conversation that taught a lesson is full of its words, so each term's first conversation does not count."""
    distinct = {text[:_CHARACTERS]: conversation for conversation, text in messages}
    if len(distinct) < _FEWEST:
        return {}
    uses: dict[str, Counter[str]] = defaultdict(Counter)
    for text, conversation in distinct.items():
        for term in set(terms(text)):
            uses[term][conversation] += 1
    return {
        term: min(each.total(), (len(each) - 1) * _TO_A_CONVERSATION) / len(distinct)
        for term, each in uses.items()
        if len(each) > 2
    }
