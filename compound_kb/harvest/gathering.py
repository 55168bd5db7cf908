"""From conversations to submissions: find, read, extract, and hold to the quality bar."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple

from compound_kb import clock
from compound_kb.errors import KbError
from compound_kb.harvest import cursors, quality, unrecorded
from compound_kb.harvest.cursors import Cursors
from compound_kb.harvest.echoes import Echoes
from compound_kb.harvest.extractor import Extractor
from compound_kb.loop.observation import Observation, observe
from compound_kb.records import intake
from compound_kb.records.candidate import Sighting, Submission
from compound_kb.repo.repository import Repo
from compound_kb.search.index import Index
from compound_kb.search.usage import RECURRED, Usage
from compound_kb.transcripts import discovery, reading
from compound_kb.transcripts.events import Transcript
from compound_kb.writing.apply import exclusive
from compound_kb.writing.inbox import Inbox


class Read(NamedTuple):
    """What is kept of a transcript once its lessons are out."""

    path: Path
    format: str
    human_turns: int
    cut_off: bool
    signature: str
    conversation: str
    marks: list[str]
    day: str
    observations: set[Observation]

    def as_json(self) -> dict[str, Any]:
        return {"path": str(self.path), "format": self.format, "human_turns": self.human_turns}


class Selection(NamedTuple):
    paths: list[Path]
    named: bool = True  # by the user: such a file is read whole, and a fault in it stops the harvest
    left_out: int = 0  # conversations too old for a first harvest
    first_day: str = ""


@dataclass
class Gathered:
    selection: Selection
    submissions: list[Submission] = field(default_factory=list)
    read: list[Read] = field(default_factory=list)
    failures: dict[Path, str] = field(default_factory=dict)
    branches: dict[str, str] = field(default_factory=dict)  # by submission id: where its conversation took place

    @property
    def recurred(self) -> list[str]:
        """The stored lessons whose own error these conversations met."""
        return sorted({path for read in self.read for event, path in read.observations if event == RECURRED})


def select(repo: Repo, named: Sequence[Path] = (), since: str = "") -> Selection:
    if named:
        return Selection(list(dict.fromkeys(path.absolute() for path in named)))
    seen = Cursors(repo)
    first_day = seen.first_day or clock.parse_since(f"{repo.settings.get('harvest', 'recent_days')}d")
    changed = [path for path in discovery.find(repo.root) if not seen.is_unchanged(path)]
    recent = [path for path in changed if date.fromtimestamp(path.stat().st_mtime).isoformat() >= (since or first_day)]
    return Selection(recent, False, 0 if seen.first_day else len(changed) - len(recent), first_day)


def unharvested(repo: Repo, selection: Selection) -> Iterator[tuple[Transcript, int]]:
    seen = Cursors(repo)
    for path in selection.paths:
        transcript = reading.read(path, repo.root)
        yield transcript, 0 if selection.named else seen.start(transcript)


def gather(repo: Repo, selection: Selection, extract: Extractor, progress: Callable[[int, Path], None]) -> Gathered:
    gathered, seen = Gathered(selection), Cursors(repo)
    if not selection.paths:
        return gathered
    index = Index(repo)
    for position, path in enumerate(selection.paths):
        progress(position, path)
        try:
            read_as = cursors.signature(path) if path.exists() else ""
            transcript = reading.read(path, repo.root)
            start = 0 if selection.named else seen.start(transcript)
            found = extract(transcript, start) if start < len(transcript.events) else []
        except KbError as error:
            gathered.failures[path] = str(error)
            if list(gathered.failures.values()).count(str(error)) > 1:
                # The same fault twice is no fault of one conversation: a bad key, say, or a server that is down.
                gathered.failures |= dict.fromkeys(selection.paths[position:], str(error))
                break
            continue
        if not selection.named:  # a named file may be about another project, whose documents are not here
            found = [*found, *unrecorded.decisions(repo, transcript, start, found)]
        echoes = Echoes(transcript.events)
        for candidate in filter(None, (echoes.removed_from(each, repo.root) for each in found)):
            try:
                clean, _ = intake.parse(candidate.filled(), str(path), repo.root)
            except KbError:
                continue  # past a limit on size, so a log rather than a lesson
            sighting = Sighting(_day_of(transcript), transcript.conversation)
            if clean.kind == "failure":
                clean.time = sighting.date
            submission = Submission(clean, [sighting], str(path), transcript.format, objection=quality.objection(clean))
            gathered.submissions.append(submission)
            gathered.branches[submission.id] = transcript.branch
        marks = cursors.marks_of(transcript)
        seen.advance(path, read_as, transcript.conversation, marks)
        gathered.read.append(
            Read(
                path,
                transcript.format,
                transcript.human_turns,
                transcript.cut_off,
                read_as,
                transcript.conversation,
                marks,
                _day_of(transcript),
                observe(index, transcript),
            )
        )
    return gathered


def deposit(repo: Repo, gathered: Gathered, on_their_branches: bool = False) -> list[Submission]:
    """Put the candidates in the inbox, and only then count their conversations as harvested."""
    with exclusive(repo, recover=False):
        inbox, seen, usage, merged = Inbox(repo), Cursors(repo), Usage(repo), []
        for submission in gathered.submissions:
            merged.append(inbox.merged(submission))
            if not merged[-1].objection:
                inbox.put(merged[-1], gathered.branches.get(submission.id, "") if on_their_branches else "")
        if merged:
            inbox.save()
        for read in gathered.read:
            seen.advance(read.path, read.signature, read.conversation, read.marks)
            for event, path in read.observations:
                usage.note(event, [path], read.conversation, read.day)
        seen.first_day = seen.first_day or gathered.selection.first_day
        seen.save()
    return merged


def _day_of(transcript: Transcript) -> str:
    last = next((event.time for event in reversed(transcript.events) if event.time), "")
    try:
        return min(clock.parse_date(last), clock.today())
    except KbError:
        return clock.today()
