"""What the user said that is meant to last."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import takewhile

from compound_kb import shell
from compound_kb.harvest.offline.declarations import declared_in
from compound_kb.harvest.offline.instructions import instruction_in
from compound_kb.harvest.offline.routing import routed
from compound_kb.records.candidate import Candidate
from compound_kb.transcripts import prose
from compound_kb.transcripts.events import Event

MAX_TYPED_CHARACTERS = 1200  # more prose than this is a specification, whose "always" is about the product

_OTHER_TOOL = re.compile(r"(?i)use `?([\w-]+)`?(?: instead| here| please)*\W*$")
_MEMORY_FILES = ("CLAUDE.md", "AGENTS.md", "GEMINI.md")


def statements(events: Sequence[Event], start: int) -> Iterator[Candidate]:
    for position in range(start, len(events)):
        turn = events[position]
        if turn.role != "human":
            continue
        for sentence in _typed_sentences(turn.text):
            lesson = _lesson_in(sentence, refused=turn.command)
            if lesson and not _saved_by_hand(sentence, events[position + 1 :]):
                yield replace(lesson, tool_calls=[turn.command]) if turn.command else lesson


def _typed_sentences(message: str) -> list[str]:
    """A list is a plan or a review, and what follows a line that ends in a colon was pasted."""
    typed = []
    for line in prose.own_lines(message):
        if not prose.LIST_MARKER.match(line):
            typed += prose.sentences(line)
        if line.rstrip().endswith(":"):
            break
    return typed if sum(map(len, typed)) <= MAX_TYPED_CHARACTERS else []


def _lesson_in(sentence: str, refused: str) -> Candidate | None:
    if declared := declared_in(sentence):
        return declared
    instruction = instruction_in(sentence) or _other_tool(sentence, refused)
    return routed(instruction, [sentence]) if instruction else None


def _other_tool(sentence: str, refused: str) -> str:
    """Two words are a whole convention when they answer a command that used something else."""
    wanted = _OTHER_TOOL.match(prose.without_filler(sentence))
    program = re.match(r"[a-z][\w-]*", " ".join(shell.main_words(refused))) if wanted else None
    if wanted and program and prose.content_words(wanted[1]) and wanted[1] not in refused:
        return f"Use {wanted[1]}, not {program[0]}."
    return ""


def _saved_by_hand(sentence: str, later: Sequence[Event]) -> bool:
    """Whether the sentence named a memory file, and the agent answered by editing one."""
    answer = takewhile(lambda event: event.role != "human", later)
    edited = (path for event in answer if event.role == "edit" for path in event.paths)
    return any(name in sentence for name in _MEMORY_FILES) and any(path.endswith(_MEMORY_FILES) for path in edited)
