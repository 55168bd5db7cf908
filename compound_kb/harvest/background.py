"""The harvest that nobody watches: after a conversation, or nightly. It fills the inbox and touches nothing else."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from filelock import FileLock

from compound_kb.errors import KbError
from compound_kb.harvest import gathering, ledger, sources, unrecorded
from compound_kb.harvest.gathering import Gathered
from compound_kb.model.client import Model
from compound_kb.records.candidate import Candidate
from compound_kb.repo import arrivals
from compound_kb.repo.repository import Repo
from compound_kb.transcripts.events import Transcript
from compound_kb.writing import approval
from compound_kb.writing.approval import Outcome

DAILY_TOKENS = 1_000_000


class _Capped(Model):
    def __init__(self, model: Model, allowed: int) -> None:
        super().__init__(model.name)
        self._model, self._allowed = model, allowed
        self.refusal = "Today's tokens are spent. Harvesting goes on tomorrow, or raise `git config kb.dailyTokens`."

    def ask(self, system: str, prompt: str, schema: dict[str, Any]) -> dict[str, Any]:
        if self.tokens >= self._allowed:
            raise KbError(self.refusal)
        try:
            return self._model.ask(system, prompt, schema)
        finally:
            self.tokens = self._model.tokens


def daily_cap(repo: Repo) -> int:
    """The user's own setting, since it is their money."""
    return int(repo.git.value("config", "--type=int", "--get", "kb.dailyTokens") or DAILY_TOKENS)


def run(repo: Repo, extractor: str | None, also: Sequence[Path], since: str) -> tuple[Gathered, Outcome]:
    lock = Path(repo.shared_state("background.lock"))
    lock.parent.mkdir(parents=True, exist_ok=True)
    model, gathered, stopped = None, Gathered(gathering.Selection([])), ""
    with FileLock(lock):  # two conversations that end together must not both pay for the same transcript
        try:
            book = ledger.Ledger(repo)
            if chosen := sources.model_for(repo, sources.chosen(repo, extractor)):
                model = _Capped(chosen, daily_cap(repo) - book.tokens_today)
            selection = gathering.select(repo, since=since)
            paths = dict.fromkeys([*selection.paths, *(path.absolute() for path in also)])
            selection = selection._replace(paths=[path for path in paths if not book.gave_up_on(path)])
            find = sources.extractor_for(repo, model)

            def extract(transcript: Transcript, start: int) -> list[Candidate]:
                found = find(transcript, start)
                return found + unrecorded.decisions(repo, transcript, start, found)

            gathered = gathering.gather(repo, selection, extract, lambda *_: None)
            if model and model.refusal in gathered.failures.values():
                stopped = model.refusal
                gathered.failures = {path: why for path, why in gathered.failures.items() if why != stopped}
            planned, _ = sources.planned(repo, gathering.deposit(repo, gathered, on_their_branches=True), model)
            outcome = approval.hold(repo, planned)
            arrivals.add(repo, [proposal.submission.id for proposal in planned if proposal.waits])
        except KbError as error:
            stopped = str(error)
            raise
        finally:
            done = [read.path for read in gathered.read]
            ledger.enter(repo, model.tokens if model else 0, done, gathered.failures, stopped)
    return gathered, outcome
