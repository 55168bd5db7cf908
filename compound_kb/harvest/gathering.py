"""From conversations to submissions: read, extract, and apply the quality bar."""

import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from queue import Queue
from typing import Any, NamedTuple

from rapidfuzz import fuzz

from compound_kb.errors import KbError
from compound_kb.harvest import cursors, quality
from compound_kb.harvest.cursors import Cursors
from compound_kb.harvest.modelled import extraction as modelled
from compound_kb.harvest.modelled.parts import is_worth_reading
from compound_kb.harvest.offline import extraction as offline
from compound_kb.harvest.selection import Job, Selection, job_for
from compound_kb.harvest.sources import Models
from compound_kb.harvest.tool_words import ToolWords
from compound_kb.ladder import observation
from compound_kb.ladder.observation import Failure, Observation
from compound_kb.records import intake
from compound_kb.records.candidate import Candidate, Judgment, Sighting, Submission
from compound_kb.repeats.history import Digest, digest_of
from compound_kb.repeats.outcomes import Result, outcome_of
from compound_kb.repeats.written import WrittenInstructions
from compound_kb.repo.lock import locked
from compound_kb.repo.repository import Repo
from compound_kb.search.index import Index
from compound_kb.search.usage import RECURRED, SAID_AGAIN, Usage
from compound_kb.tables.extractors import AUTO, OFFLINE
from compound_kb.text import plain_words
from compound_kb.transcripts.events import Event, Transcript
from compound_kb.writing.inbox import Inbox

CALLS_AT_ONCE = 4
_SAVED_ALREADY = 90  # how like a line that the agent added to a memory file a title must be, of 100


class Read(NamedTuple):
    """What is kept of a transcript once its lessons are out."""

    path: Path
    format: str
    human_turns: int
    cut_off: bool
    signature: str
    conversation: str
    marks: list[str]
    branch: str
    failures: list[Failure]
    observations: set[Observation]
    submissions: list[Submission]
    by_model: bool
    passed_over: bool  # a model would have been asked about it, had there been one

    def as_json(self) -> dict[str, Any]:
        return {"path": str(self.path), "format": self.format, "human_turns": self.human_turns}


@dataclass
class Gathered:
    selection: Selection
    read: list[Read] = field(default_factory=list)
    failures: dict[Path, str] = field(default_factory=dict)
    out_of_tokens: bool = False
    digests: dict[tuple[Path, str], Digest] | None = None  # collected for the history, if it is to catch up

    @property
    def recurred(self) -> list[str]:
        """The stored lessons whose own error these conversations met, or which the user had to say again."""
        seen = (each for read in self.read for each in read.observations)
        return sorted({each.path for each in seen if each.event in (RECURRED, SAID_AGAIN)})


class Gatherer:
    """Reads a selection. Only a model's calls run in other threads; everything else happens in the caller's."""

    def __init__(self, repo: Repo, models: Models, gathered: Gathered, progress: Callable[[int, int], None]) -> None:
        self._repo, self._models, self._gathered, self._progress = repo, models, gathered, progress
        self._seen, self._index = Cursors(repo), Index(repo, thorough=True)
        self._written = WrittenInstructions(repo, self._index)
        self._asked: dict[Path, Job] = {}
        self._answers: Queue[tuple[Job, list[Candidate] | BaseException]] = Queue()
        self._room = 1  # until a call has worked, so that a bad login fails once
        self._common_fault = ""

    def reads(self) -> Iterator[Read]:
        """Each conversation as soon as it is done."""
        gathered, paths = self._gathered, self._gathered.selection.paths
        if self._models.name != OFFLINE and self._models.meter.limit is None:
            paths = _spread(paths)
        for position, path in enumerate(paths):
            yield from self._until(lambda: len(self._asked) < self._room)
            if self._common_fault:
                gathered.failures |= dict.fromkeys(paths[position:], self._common_fault)
                break
            if self._models.meter.is_spent:
                gathered.out_of_tokens = True
                break
            self._show_progress()
            try:
                yield from self._begin(path)
            except KbError as error:
                self._fail(path, error)
        yield from self._until(lambda: not self._asked)
        places = {path: position for position, path in enumerate(gathered.selection.paths)}
        gathered.read.sort(key=lambda read: places[read.path])

    def _begin(self, path: Path) -> Iterator[Read]:
        whole = self._gathered.selection.named
        job = job_for(self._repo, path, self._models, self._seen, whole)
        if any(other.transcript.conversation == job.transcript.conversation for other in self._asked.values()):
            # A fork repeats its parent's opening, which must be paid for once.
            yield from self._until(lambda: not self._asked)
            job = job_for(self._repo, path, self._models, self._seen, whole)
        if not job.model:
            yield self._finish(job, offline.extract(job.transcript, job.start))
        elif not is_worth_reading(job.transcript, job.start):
            yield self._finish(job, [])
        else:
            self._asked[path] = job
            # A daemon, so that Ctrl-C does not wait for the answer.
            threading.Thread(target=self._ask, args=(job,), daemon=True).start()

    def _ask(self, job: Job) -> None:
        assert job.model
        try:
            self._answers.put((job, modelled.extract(self._repo, job.model, job.transcript, job.start)))
        except BaseException as error:
            self._answers.put((job, error))

    def _until(self, enough: Callable[[], bool]) -> Iterator[Read]:
        while not enough():
            self._show_progress()
            job, answer = self._answers.get()
            del self._asked[job.transcript.path]
            if isinstance(answer, KbError):
                self._fail(job.transcript.path, answer)
            elif isinstance(answer, BaseException):
                raise answer
            else:
                # A cap on tokens is kept by spending them one call at a time.
                self._room = CALLS_AT_ONCE if self._models.meter.limit is None else 1
                yield self._finish(job, answer)

    def _show_progress(self) -> None:
        gathered = self._gathered
        self._progress(len(gathered.read) + len(gathered.failures), len(gathered.selection.paths))

    def _fail(self, path: Path, error: KbError) -> None:
        if str(error) in self._gathered.failures.values():
            # The same fault twice is no fault of one conversation: a bad key, say, or a server that is down.
            self._common_fault = str(error)
        self._gathered.failures[path] = str(error)

    def _finish(self, job: Job, found: list[Candidate]) -> Read:
        transcript, by_model = job.transcript, bool(job.model)
        submissions = list(_submissions(self._repo, transcript, found))
        if self._models.name == AUTO and not by_model:
            for submission in submissions:  # no model may see this conversation, so the judge may not either
                submission.judgment = Judgment("unsure", "", "")
        failures = observation.failures_in(transcript, filter(_failed, transcript.events))
        read = Read(
            transcript.path,
            transcript.format,
            transcript.human_turns,
            transcript.cut_off,
            job.signature,
            transcript.conversation,
            cursors.marks_of(transcript),
            transcript.branch,
            failures,
            observation.observe(self._index, transcript, failures) | self._written.said_again_in(transcript),
            submissions,
            by_model,
            passed_over=not by_model and is_worth_reading(transcript, job.start),
        )
        self._seen.advance(read.path, read.signature, read.conversation, read.marks, by_model)
        self._gathered.read.append(read)
        if self._gathered.digests is not None:
            self._gathered.digests[read.path, read.signature] = digest_of(transcript)
        return read


def _failed(event: Event) -> bool:
    """A pipe hides the exit code."""
    return event.failed or (" | " in event.command and outcome_of(event, "", "").result == Result.FAILED)


def _spread(paths: list[Path]) -> list[Path]:
    """Neighbours in time share their lessons. Read one after the other, the second is told what the first gave."""
    stride = len(paths) // CALLS_AT_ONCE + 1
    return [path for start in range(stride) for path in paths[start::stride]]


def deposit(
    repo: Repo, reads: list[Read], handed_in: Sequence[Submission], first_day: str, on_their_branches: bool
) -> None:
    """Put the candidates in the inbox, and only then count their conversations as harvested."""
    with locked(repo):
        inbox, seen, usage = Inbox(repo), Cursors(repo), Usage(repo)
        found = [(each, read.branch if on_their_branches else "") for read in reads for each in read.submissions]
        found += [(each, "") for each in handed_in]
        for submission, branch in found:
            if not (merged := inbox.merged(submission)).objection:
                inbox.put(merged, branch)
        if found:
            waiting = inbox.waiting(everything=True)
            for key in {each.id for each in waiting} - {each.id for each in without_outdone(waiting)}:
                inbox.forget(key)
            inbox.save()
        for read in reads:
            seen.advance(read.path, read.signature, read.conversation, read.marks, read.by_model)
            _note(usage, read, read.observations)
        seen.first_day = seen.first_day or first_day
        seen.save()


def note_waiting_errors(repo: Repo, reads: list[Read]) -> None:
    """Count the conversations that met the error of a lesson which is still in the inbox."""
    if any(read.failures for read in reads):
        errors, usage = observation.waiting_errors(Inbox(repo).waiting(everything=True)), Usage(repo)
        for read in reads:
            _note(usage, read, observation.observe_waiting(errors, read.failures))


def _note(usage: Usage, read: Read, observations: Iterable[Observation]) -> None:
    """A conversation counts once, so on the first day that it could."""
    for event, path, day in sorted(observations):
        usage.note(event, [path], read.conversation, day)


def without_outdone(submissions: list[Submission]) -> list[Submission]:
    """A model may word a waiting proposal anew, from what a later conversation adds. It names it in `reverses`."""
    improved = (
        each for each in submissions if each.source and not each.objection and each.candidate.kind != "decision"
    )
    successors = {plain_words(each.candidate.reverses): each.id for each in improved if each.candidate.reverses}

    def is_latest(each: Submission) -> bool:
        said = each.candidate
        wordings = (f"{kind} {words}" for kind in ("", said.kind) for words in (said.title, said.statement))
        return all(successors.get(plain_words(words), each.id) == each.id for words in wordings)

    return list(filter(is_latest, submissions))


def _submissions(repo: Repo, transcript: Transcript, found: list[Candidate]) -> Iterator[Submission]:
    tool_words, source = ToolWords(transcript.events), str(transcript.path)
    for candidate in filter(None, (tool_words.removed_from(each, repo.root) for each in found)):
        if _was_saved_by_hand(candidate, transcript):
            continue
        try:
            clean, _ = intake.parse(candidate.filled(), source, repo.root)
        except KbError:
            continue  # past a limit on size, so a log rather than a lesson
        sighting = Sighting(transcript.last_day, transcript.conversation)
        if clean.kind == "failure":
            clean.time = sighting.date
        yield Submission(clean, [sighting], source, transcript.format, objection=quality.objection(clean))


def _was_saved_by_hand(candidate: Candidate, transcript: Transcript) -> bool:
    """Otherwise the gate would find the saved line, and count the words that taught it as a repeat."""
    edits = (event for event in transcript.events if event.role == "edit" and event.text)
    shared = (event for event in edits if not event.paths[0].startswith(("~", "/")))
    lines = (plain_words(line) for event in shared for line in event.text.split("\n"))
    return any(fuzz.ratio(plain_words(candidate.title), line) >= _SAVED_ALREADY for line in lines)
