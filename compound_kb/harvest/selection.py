"""Which conversations a harvest reads, who reads each, and what that would cost."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import NamedTuple

from compound_kb import clock
from compound_kb.clients import discovery, reading
from compound_kb.errors import KbError
from compound_kb.harvest.cursors import Cursors
from compound_kb.harvest.modelled.extraction import prompts
from compound_kb.harvest.sources import Models
from compound_kb.model.client import Model
from compound_kb.repo import files
from compound_kb.repo.repository import Repo
from compound_kb.transcripts.events import Transcript

_CHARACTERS_PER_TOKEN = 3.5  # of JSON that holds prose and code


class Selection(NamedTuple):
    paths: list[Path]
    named: bool = True  # by the user: such a file is read whole, and the inbox is left out
    left_out: int = 0  # conversations too old for a first harvest
    first_day: str = ""


class Job(NamedTuple):
    """One conversation, ready for its extractor."""

    transcript: Transcript
    signature: str
    start: int  # the events before it were harvested already
    model: Model | None


class Cost(NamedTuple):
    conversations: int
    tokens: int  # sent in the first round of calls
    readers: list[str]


def select(repo: Repo, models: Models, named: Sequence[Path] = (), since: str = "") -> Selection:
    if named:
        return Selection(list(dict.fromkeys(path.absolute() for path in named)))
    seen, found = Cursors(repo), discovery.find(repo.root)
    # What a first harvest was told to leave out must not be read later in the background.
    first_day = seen.first_day or max(since, clock.parse_since(f"{repo.settings.get('harvest', 'recent_days')}d"))
    changed = [path for path in found if not seen.is_unchanged(path)]
    recent = {path for path in changed if _last_day(path) >= (since or first_day)}
    readable = {agent for agent in set(found.values()) if models.for_agent(agent)}
    again = {path for path in found if seen.was_passed_over(path) and found[path] in readable}
    paths = [path for path in found if path in recent or (path in again and _last_day(path) >= since)]
    return Selection(paths, False, 0 if seen.first_day else len(changed) - len(recent), first_day)


def job_for(repo: Repo, path: Path, models: Models, seen: Cursors, whole: bool) -> Job:
    signature = files.signature(path) if path.exists() else ""
    transcript = reading.read(path, repo.root)
    model = models.reader_of(transcript)
    return Job(transcript, signature, 0 if whole else seen.start(transcript, by_model=bool(model)), model)


def first_prompts(repo: Repo, selection: Selection, models: Models) -> Iterator[tuple[Model, list[str]]]:
    """For each conversation that would be sent: who gets it, and the text of each first request."""
    seen = Cursors(repo)
    for path in selection.paths:
        job = job_for(repo, path, models, seen, selection.named)
        if job.model and (texts := prompts(repo, job.transcript, job.start)):
            yield job.model, texts


def cost(repo: Repo, selection: Selection, models: Models) -> Cost:
    sizes = []
    for path in filter(Path.is_file, selection.paths):  # a pipe can be read only once
        with suppress(KbError):  # the harvest itself says what is wrong with a file
            found = first_prompts(repo, selection._replace(paths=[path]), models)
            sizes += [(model.TITLE, sum(map(len, texts))) for model, texts in found]
    tokens = sum(size for _, size in sizes) / _CHARACTERS_PER_TOKEN
    return Cost(len(sizes), int(float(f"{tokens:.2g}")), sorted({title for title, _ in sizes}))


def _last_day(path: Path) -> str:
    return date.fromtimestamp(path.stat().st_mtime).isoformat()
