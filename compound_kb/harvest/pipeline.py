"""One harvest, watched or not: gather, deposit, gate, and then preview, queue or write."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path

from filelock import FileLock

from compound_kb.errors import KbError
from compound_kb.harvest import announcements, borrowed, gathering, ledger
from compound_kb.harvest.gathering import Gathered, Gatherer
from compound_kb.harvest.modelled import second_opinion
from compound_kb.harvest.selection import Selection, select
from compound_kb.harvest.sources import Models
from compound_kb.records.candidate import Submission
from compound_kb.repeats import guarding, usual_words
from compound_kb.repeats.history import Digests, History
from compound_kb.repo.lock import locked
from compound_kb.repo.repository import Repo
from compound_kb.tables.extractors import OFFLINE
from compound_kb.text import counted
from compound_kb.writing import approval
from compound_kb.writing.approval import Outcome
from compound_kb.writing.inbox import Inbox
from compound_kb.writing.plan import Proposal

BACKGROUND_LOCK = "background.lock"
_OUT_OF_TOKENS = "Today's tokens are spent. Harvesting goes on tomorrow, or raise `git config kb.dailyTokens`."
_MINED = "last command mined"


class Goal(Enum):
    PREVIEW = auto()  # change nothing
    QUEUE = auto()  # leave the proposals in the inbox, for an answer
    WRITE = auto()  # write those that need no answer
    BACKGROUND = auto()  # queue each on its conversation's branch, and announce it at the next commit


@dataclass
class Harvest:
    repo: Repo
    models: Models
    selection: Selection
    goal: Goal
    handed_in: Sequence[Submission] = ()
    progress: Callable[[str], None] = lambda _: None
    mines_guards: bool = True  # which reads every conversation that has not been counted yet
    borrowed_from: Sequence[borrowed.Source] = ()
    judge_failure: str = ""
    taken: list[borrowed.Taken] = field(default_factory=list)
    gathered: Gathered = field(init=False)

    def __post_init__(self) -> None:
        self.gathered = Gathered(self.selection)

    def run(self) -> Outcome:
        stopped = ""
        try:
            self._gather()
            return self._conclude(self._submissions())
        except (KbError, OSError) as error:
            stopped = str(error)
            raise
        finally:
            self.progress("")
            self._account(_OUT_OF_TOKENS if self.gathered.out_of_tokens else stopped)

    def _gather(self) -> None:
        def progress(done: int, total: int) -> None:
            spent = f" ({self.models.tokens:,} tokens so far)" if self.models.tokens else ""
            self.progress(f"Reading conversation {min(done + 1, total)} of {total}{spent}")

        if self.mines_guards and not self.selection.named and not self.repo.layout.why_off("guard"):
            self.gathered.digests = {}
        unsaved = []
        for read in Gatherer(self.repo, self.models, self.gathered, progress).reads() if self.selection.paths else ():
            unsaved.append(read)
            if read.by_model:  # it was paid for, so it must outlive a Ctrl-C
                self._deposit(unsaved)
                unsaved = []
        self._deposit(unsaved, self.handed_in)
        if self.goal != Goal.PREVIEW:
            gathering.note_waiting_errors(self.repo, self.gathered.read)
        if self.gathered.digests is not None:
            self._gather_guards(self.gathered.digests)
        for source in self.borrowed_from:
            self._borrow(source)

    def _borrow(self, source: borrowed.Source) -> None:
        self.progress(f"Reading {source.name}")
        try:
            taken = borrowed.take(self.repo, source, self.models)
        except KbError as error:
            self.gathered.failures[Path(source.name)] = str(error)
            return
        self.taken.append(taken)
        self.handed_in = [*self.handed_in, *taken.submissions]
        if taken.done and self.goal != Goal.PREVIEW:
            self._deposit([], taken.submissions)
            with locked(self.repo):
                borrowed.settle(self.repo, taken)

    def _gather_guards(self, digests: Digests) -> None:
        """For the mistakes that repeat across conversations, if any conversation is new."""
        history = History(self.repo)
        history.catch_up(
            lambda done, total: self.progress(f"Counting commands in conversation {done + 1} of {total}"), digests
        )
        usual_words.recount(self.repo, history)
        last = history.last_command
        made_in = history.with_commands_after(int(history.note(_MINED) or 0))
        if not made_in:
            return
        guards = guarding.propose(self.repo, history, made_in)
        self.handed_in = [*self.handed_in, *guards]
        if self.goal != Goal.PREVIEW:
            self._deposit([], guards)
            history.set_note(_MINED, str(last))

    def _deposit(self, reads: list[gathering.Read], handed_in: Sequence[Submission] = ()) -> None:
        if self.goal != Goal.PREVIEW:
            gathering.deposit(self.repo, reads, handed_in, self.selection.first_day, self.goal == Goal.BACKGROUND)

    def _submissions(self) -> list[Submission]:
        found = [submission for read in self.gathered.read for submission in read.submissions]
        inbox = Inbox(self.repo)
        merged = gathering.without_outdone([inbox.merged(each) for each in [*found, *self.handed_in]])
        if self.selection.named or self.goal == Goal.BACKGROUND:
            return merged
        waiting = {each.id: each for each in [*inbox.waiting(), *merged]}
        return sorted(waiting.values(), key=lambda each: -len(each.sightings))

    def _conclude(self, submissions: list[Submission]) -> Outcome:
        self.progress(f"Comparing {counted(len(submissions), 'candidate')} with the store")
        if self.goal == Goal.WRITE and self.models.name == OFFLINE:
            return approval.write(self.repo, submissions, outside=False)
        planned, self.judge_failure = second_opinion.planned(self.repo, submissions, self.models)
        if self.goal == Goal.WRITE:
            return approval.write(self.repo, [each.submission for each in planned], outside=False)
        if self.goal == Goal.QUEUE:
            return approval.queue(self.repo, planned)
        if self.goal == Goal.BACKGROUND:
            self._announce(planned)
        return Outcome(planned)

    def _announce(self, planned: list[Proposal]) -> None:
        """The user may have answered some while the gate was at work, and those must not come back."""
        with locked(self.repo):
            unanswered = {each.id for each in Inbox(self.repo).waiting(everything=True)}
            queued = [each for each in planned if each.submission.id in unanswered]
            approval.queue(self.repo, queued)
            announcements.add(self.repo, [each.submission.id for each in queued if each.waits])

    def _account(self, stopped: str) -> None:
        done = [] if self.goal == Goal.PREVIEW else [read.path for read in self.gathered.read]
        if self.goal == Goal.BACKGROUND:
            ledger.enter(self.repo, self.models.tokens, done, self.gathered.failures, stopped)
        elif done or self.models.tokens:
            ledger.enter(self.repo, self.models.tokens, done)


def in_background(repo: Repo, extractor: str | None, also: Sequence[Path], since: str) -> tuple[Gathered, Outcome]:
    """The harvest that nobody watches: after a conversation, or nightly. It keeps within the day's tokens."""
    lock = Path(repo.shared_state(BACKGROUND_LOCK))
    lock.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(lock):  # two conversations that end together must not both pay for the same transcript
        try:
            book, models = ledger.Ledger(repo), Models(repo, extractor)
            if models.name != OFFLINE:
                models.meter.limit = ledger.daily_cap(repo) - book.tokens_today
            selection = select(repo, models, since=since)
        except (KbError, OSError) as error:
            ledger.enter(repo, 0, stopped=str(error))
            raise
        paths = dict.fromkeys([*selection.paths, *(path.absolute() for path in also)])
        selection = selection._replace(paths=[path for path in paths if not book.gave_up_on(path)])
        harvest = Harvest(repo, models, selection, Goal.BACKGROUND)
        return harvest.gathered, harvest.run()
