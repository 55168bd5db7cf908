"""What a conversation shows about the stored lessons: which were read, which were at stake, and which recurred."""

import re
from typing import NamedTuple

from compound_kb import shell
from compound_kb.search import recall, usage
from compound_kb.search.index import Index
from compound_kb.transcripts.events import Event, Transcript

_MAX_PATHS = 2000
_READERS = ("cat", "head", "sed", "grep", "egrep", "rg")
_GIT_READERS = ("grep", "diff", "show", "log")


class Observation(NamedTuple):
    event: str
    path: str


def observe(index: Index, transcript: Transcript) -> set[Observation]:
    if not index.rows("select 1 from kinds limit 1"):
        return set()
    events = transcript.events
    read = {path for event in events if event.role == "read" for path in event.paths}
    read |= {name for event in events if ".md" in event.command for name in re.findall(r"[\w./-]+\.md", event.command)}
    found = {Observation(usage.READ, path) for path in read if index.rows("select 1 from records where path = ?", path)}

    edited = sorted({path for event in events if event.role == "edit" for path in event.paths})[:_MAX_PATHS]
    at_stake = [(usage.EXPOSED, key) for key in {key for key, _ in recall.by_path(index, edited)}]
    for failure in {event.text: event for event in events if event.role == "command" and event.failed}.values():
        keys = (key for key, _ in recall.by_error(index, failure.text))
        at_stake += [(usage.RECURRED, key) for key in keys if not _shows_the_lesson(failure, index.fields(key))]
    for event, key in at_stake:
        record = index.fields(key)
        if record["source"] != transcript.conversation and not record["origin"]:
            found.add(Observation(event, record["path"]))
    return found


def _shows_the_lesson(failure: Event, record: dict[str, str]) -> bool:
    """A search or a diff prints the stored error without that error happening."""
    printed = f"{failure.command}\n{failure.text}"
    looks = any(map(_reads_documents, shell.programs(failure.command)))
    return looks or record["path"].rpartition("/")[2] in printed or "symptoms:" in printed


def _reads_documents(program: shell.Program) -> bool:
    arguments = program.words[1:]
    reads = program.name in _READERS or (program.name == "git" and any(word in _GIT_READERS for word in arguments[:1]))
    return reads and any(re.search(r"\.md|docs?/", word) for word in arguments)
