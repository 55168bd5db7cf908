"""Words that were not said in a conversation of the user's, nor meant for the store: private notes, and reviews.

Each passage is offered once, and what comes of it is written only for a person who has seen it.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from compound_kb.errors import KbError
from compound_kb.harvest import quality
from compound_kb.harvest.modelled import extraction as modelled
from compound_kb.harvest.modelled.grounding import Witness
from compound_kb.harvest.modelled.parts import Part
from compound_kb.harvest.sources import Models
from compound_kb.harvest.tool_words import ToolWords
from compound_kb.model.client import Model
from compound_kb.records import intake
from compound_kb.records.candidate import PRIVATE_NOTE, Candidate, Sighting, Submission
from compound_kb.repo import files
from compound_kb.repo.repository import Repo
from compound_kb.transcripts.events import Event, Transcript
from compound_kb.writing.inbox import Inbox

FILE = "borrowed.json"

# The others are about one person, or about an agent's own conduct.
_KINDS = ("convention", "rule", "term", "solution", "decision", "skill", "checklist")


@dataclass
class Passage:
    """One note or one comment."""

    event: Event  # its id changes when its words do
    source: str
    sighting: Sighting
    outright: list[Candidate]  # what it gives without a model
    setting: list[Event]  # all that a model needs to understand it, itself included


@dataclass
class Source:
    name: str  # as the user knows it
    origin: str
    agent: str  # only a model that may read this agent's conversations may read it
    briefing: str  # the template that tells a model what it is reading
    passages: list[Passage]
    is_lesson: Callable[[Candidate], bool] = lambda _: True
    left_out: str = ""  # what the user should know was not read


@dataclass
class Taken:
    source: Source
    submissions: list[Submission] = field(default_factory=list)
    done: list[Passage] = field(default_factory=list)
    passed_over: int = 0  # gave nothing offline, and so remain for a model


def take(repo: Repo, source: Source, models: Models) -> Taken:
    taken, new = Taken(source), _new(repo, source)
    if not new:
        return taken
    if model := _reader(source, models):
        found = list(_worded(repo, model, source, new))
        taken.done = new
    else:
        found = [(passage, lesson) for passage in new for lesson in passage.outright]
        taken.done = [passage for passage in new if passage.outright]
        taken.passed_over = len(new) - len(taken.done)
    for passage, lesson in found:
        if lesson.kind not in _KINDS or not source.is_lesson(lesson):
            continue
        if lesson.kind != "decision":
            lesson = replace(lesson, reverses="")  # or it would push a waiting proposal out of the inbox
        try:
            clean, _ = intake.parse(lesson.filled(), passage.source, repo.root)
        except KbError:
            continue  # past a limit on size
        submission = Submission(clean, [passage.sighting], passage.source, source.agent, origin=source.origin)
        taken.submissions += quality.screened([submission])
    return taken


def prompts(repo: Repo, source: Source, models: Models) -> list[str]:
    new = _new(repo, source)
    if not new or not _reader(source, models):
        return []
    return modelled.prompts(repo, _transcript(source, new), 0, source.briefing)


def settle(repo: Repo, taken: Taken) -> None:
    """Count the passages as offered. Call it under the lock, once their candidates are in the inbox."""
    if not taken.done:
        return
    inbox, current = Inbox(repo), {each.id for each in taken.submissions}
    rewritten = {passage.source for passage in taken.done}
    for waiting in inbox.waiting(everything=True):
        if waiting.origin == PRIVATE_NOTE and waiting.source in rewritten and waiting.id not in current:
            inbox.forget(waiting.id)
    inbox.save()
    if not repo.sandboxed:
        offered = _offered(repo) | {passage.event.id for passage in taken.done}
        files.save_state(repo.shared_state(FILE), {"offered": sorted(offered)})


def _offered(repo: Repo) -> set[str]:
    return set(files.load_state(repo.shared_state(FILE)).get("offered", ()))


def _new(repo: Repo, source: Source) -> list[Passage]:
    offered = _offered(repo)
    return [passage for passage in source.passages if passage.event.id not in offered]


def _reader(source: Source, models: Models) -> Model | None:
    return models.for_conversation(source.agent, "")


def _transcript(source: Source, passages: list[Passage]) -> Transcript:
    events = {event.id: event for passage in passages for event in passage.setting}
    return Transcript(Path(source.name), source.agent, "", events=list(events.values()))


def _worded(repo: Repo, model: Model, source: Source, new: list[Passage]) -> Iterator[tuple[Passage, Candidate]]:
    """Each of the model's lessons that quotes a new passage, with that passage."""
    transcript = _transcript(source, new)
    witness, tool_words = Witness(Part([], transcript.events), repo.root), ToolWords(transcript.events)
    by_id = {passage.event.id: passage for passage in new}
    for draft in modelled.extract(repo, model, transcript, 0, source.briefing):
        quoted = [by_id[event.id] for event in witness.sources(draft.evidence) if event.id in by_id]
        if quoted and (lesson := tool_words.removed_from(draft, repo.root)):
            yield quoted[0], lesson
