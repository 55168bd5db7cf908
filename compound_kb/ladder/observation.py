"""What a conversation shows about the stored lessons: which were read, which were at stake, and which recurred."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from compound_kb import shell
from compound_kb.records.candidate import Submission
from compound_kb.search import deliveries, places, recall, usage
from compound_kb.search.advice import OPENING
from compound_kb.search.index import Index
from compound_kb.search.terms import error_shape, identifying_shapes
from compound_kb.text import short_hash
from compound_kb.transcripts.events import Event, Transcript
from compound_kb.wrappers import without_denials

_MAX_PATHS = 2000
_READERS = ("cat", "head", "tail", "sed", "grep", "egrep", "rg")
_GIT_READERS = ("grep", "diff", "show", "log")


class Observation(NamedTuple):
    event: str
    path: str
    day: str


class Failure(NamedTuple):
    day: str
    command: str
    output: str


def failures_in(transcript: Transcript, failed: Iterable[Event]) -> list[Failure]:
    """But for a search or a diff, which prints an error without that error happening."""
    found = (
        Failure(transcript.day_of(event), event.command, without_denials(event.text.partition(OPENING)[0]))
        for event in failed
        if not _only_looks(event)
    )
    return list(dict.fromkeys(found))


def observe(index: Index, transcript: Transcript, failures: Sequence[Failure]) -> set[Observation]:
    found = {Observation(usage.HANDED_IN, path, day) for path, day in transcript.handed_in.items()}
    if not index.rows("select 1 from kinds limit 1"):
        return found
    events = transcript.events
    read = {path for event in events if event.role == "read" for path in event.paths}
    read |= {name for event in events if ".md" in event.command for name in re.findall(r"[\w./-]+\.md", event.command)}
    stored = (path for path in read if index.rows("select 1 from records where path = ?", path))
    found |= {Observation(usage.READ, path, transcript.last_day) for path in stored}

    edited = {path: event for event in events if event.role == "edit" for path in event.paths}
    dismissed = deliveries.latest(usage.Usage(index.location), only_dismissed=True)
    misfits = {(each["path"], path) for each in dismissed for path in each["clues"].get("path", ())}
    at_stake = {
        (usage.EXPOSED, key, transcript.day_of(edited[path]))
        for path in sorted(edited)[:_MAX_PATHS]
        # Its `paths` count however wide, as they do for commits. A file that it cites in passing does not.
        for key, *_ in places.ties(index, path)
        if not misfits or (index.fields(key)["path"], path) not in misfits
    }
    for failure in failures:
        keys = (key for key, _ in recall.by_error(index, failure.output))
        at_stake |= {(usage.RECURRED, key, failure.day) for key in keys if not _shows(failure, index.fields(key))}
    for event, key, day in at_stake:
        record = index.fields(key)
        # A conversation that is resumed after the lesson was written did its earlier work without it.
        if record["source"] != transcript.conversation and not record["origin"] and day >= record["date"]:
            found.add(Observation(event, record["path"], day))
    return found


def waiting_errors(waiting: Iterable[Submission]) -> dict[str, str]:
    """The errors of lessons that are not approved yet, each with the day on which its lesson was learned."""
    newest_first = sorted(waiting, key=lambda each: each.sightings[0].date, reverse=True)
    return {
        shape: each.sightings[0].date for each in newest_first for shape in identifying_shapes(each.candidate.symptoms)
    }


def observe_waiting(errors: dict[str, str], failures: Sequence[Failure]) -> Iterator[Observation]:
    """Nothing reads this conversation again once such a lesson is approved."""
    for failure in failures if errors else ():
        met = f" {error_shape(failure.output)} "
        for shape, learned_on in errors.items():
            if failure.day >= learned_on and f" {shape} " in met:
                yield Observation(usage.RECURRED, error_key(shape), failure.day)


def error_key(shape: str) -> str:
    """Stands for the path of a lesson that has none yet."""
    return f"error {short_hash(shape)}"


def _shows(failure: Failure, record: dict[str, str]) -> bool:
    printed = f"{failure.command}\n{failure.output}"
    return record["path"].rpartition("/")[2] in printed or "symptoms:" in printed


def _only_looks(event: Event) -> bool:
    programs = [program for program in shell.programs(event.command) if program.name != "cd"]
    readers = list(filter(_reads, programs))
    if not event.failed and readers and readers[0] is programs[0]:
        return True
    return any(re.search(r"\.md|docs?/", word) for program in readers for word in program.words[1:])


def _reads(program: shell.Program) -> bool:
    subcommand = program.words[1:2]
    return program.name in _READERS or (program.name == "git" and any(word in _GIT_READERS for word in subcommand))
