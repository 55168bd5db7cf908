"""The harvest that nobody watches: after a conversation, or nightly. It fills the inbox and touches nothing else."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from filelock import FileLock

from compound_kb.errors import KbError
from compound_kb.harvest import arrivals, gathering, ledger, sources
from compound_kb.harvest.gathering import Gathered, Selection
from compound_kb.harvest.modelled import second_opinion
from compound_kb.model.client import Model
from compound_kb.repo.repository import Repo
from compound_kb.writing import approval
from compound_kb.writing.apply import exclusive
from compound_kb.writing.approval import Outcome
from compound_kb.writing.inbox import Inbox
from compound_kb.writing.plan import Proposal

DAILY_TOKENS = 1_000_000
_SPENT = "Today's tokens are spent. Harvesting goes on tomorrow, or raise `git config kb.dailyTokens`."
_SPENT_PART_WAY = "The day's tokens ran out part way. If that keeps happening, raise `git config kb.dailyTokens`."


class _Capped(Model):
    def __init__(self, model: Model, allowed: int) -> None:
        super().__init__(model.name)
        self._model, self._allowed = model, allowed
        self._at_start = 0

    def start_conversation(self) -> None:
        self._at_start = self.tokens

    def ask(self, system: str, prompt: str, schema: dict[str, Any]) -> dict[str, Any]:
        if self.tokens >= self._allowed:
            # Running out part way counts as an attempt, or one long conversation would use up every day's tokens.
            raise KbError(_SPENT if self.tokens == self._at_start else _SPENT_PART_WAY)
        try:
            return self._model.ask(system, prompt, schema)
        finally:
            self.tokens = self._model.tokens


def daily_cap(repo: Repo) -> int:
    """The user's own setting, since it is their money."""
    given = repo.preference("dailyTokens") or str(DAILY_TOKENS)
    if not given.isdecimal():
        raise KbError(f"git config kb.dailyTokens is `{given}`. Set it to a whole number, such as {DAILY_TOKENS}.")
    return int(given)


def run(repo: Repo, extractor: str | None, also: Sequence[Path], since: str) -> tuple[Gathered, Outcome]:
    lock = Path(repo.shared_state("background.lock"))
    lock.parent.mkdir(parents=True, exist_ok=True)
    model, gathered, stopped = None, Gathered(Selection([])), ""
    with FileLock(lock):  # two conversations that end together must not both pay for the same transcript
        try:
            book = ledger.Ledger(repo)
            models = sources.Models(repo, extractor)
            if models.only:
                models.only = model = _Capped(models.only, daily_cap(repo) - book.tokens_today)
            selection = gathering.select(repo, since=since)
            paths = dict.fromkeys([*selection.paths, *(path.absolute() for path in also)])
            selection = selection._replace(paths=[path for path in paths if not book.gave_up_on(path)])
            extract = sources.extractor_for(repo, model)
            gathered = gathering.gather(
                repo, selection, extract, lambda *_: model.start_conversation() if model else None
            )
            if _SPENT in gathered.failures.values():
                stopped = _SPENT
                gathered.failures = {path: why for path, why in gathered.failures.items() if why != _SPENT}
            planned, _ = second_opinion.planned(repo, gathering.deposit(repo, gathered, on_their_branches=True), models)
            _hold(repo, planned)
        except (KbError, OSError) as error:
            stopped = str(error)
            raise
        finally:
            done = [read.path for read in gathered.read]
            ledger.enter(repo, model.tokens if model else 0, done, gathered.failures, stopped)
    return gathered, Outcome(planned)


def _hold(repo: Repo, planned: list[Proposal]) -> None:
    """The user may have answered some while the gate was at work, and those must not come back."""
    with exclusive(repo, recover=False):
        unanswered = {each.id for each in Inbox(repo).waiting(everything=True)}
        held = [each for each in planned if each.submission.id in unanswered]
        approval.hold(repo, held)
        arrivals.add(repo, [each.submission.id for each in held if each.waits])
