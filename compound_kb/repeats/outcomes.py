"""How one command went. The exit code is not enough, since a pipe hides it."""

import re
from enum import IntEnum
from typing import NamedTuple

from compound_kb.transcripts.events import Event

MAX_COMPLAINTS = 3
_COMPLAINT_CHARACTERS = 240
_SHORT_OUTPUT = 6  # lines; in so few, one that opens with a refusal is about the command and not what it lists
_REFUSAL = (
    r"(?i:err(?:or)?|fatal|fail(?:ed|ure)?|cannot|can't|could not|couldn't|unable|not|none|no|unknown|unrecogni[sz]ed"
    r"|unexpected|invalid|illegal|undefined|missing|denied|blocked|refused|forbidden|usage|is a directory)"
    r"(?![\w-]|\.\w)"
)
_REFUSES = re.compile(rf"(?<![\w.-]){_REFUSAL}|\bERR_|Error\b|Exception\b")
_OPENS_WITH_REFUSAL = re.compile(rf"\W*(?:[a-z][\w-]*: (?:\S+ ){{0,4}})?{_REFUSAL} ?\S")
_ANNOUNCED = re.compile(
    r"\W*(?:[Ee]rror\b[^:]{0,12}:|fatal:|[Uu]sage:|ERR_|ERROR\b|FAIL|npm (?:ERR|error)|[\w.]+Error: )"
)
# By convention a program signs its complaint, and a shell signs those about the line itself.
_SIGNED = re.compile(r"(?P<signer>[\w./()-]+):(?: line \d+:|\d+:)? \S")
_SHELL = re.compile(r"\(eval\)|(?:.*/)?(?:ba|z|da)?sh")
_GOOD_NEWS = re.compile(r"(?i)\b(?:no|0) (?:\w+ )?(?:errors?|issues|problems|fix|changes|fail)|nothing to|not? cached")
_HIDES_ERRORS = re.compile(r"[2&]> ?/dev/null|/dev/null 2>&1")
_CUT = "left out …]"


class Result(IntEnum):
    WORKED = 0
    FAILED = 1
    UNCLEAR = 2  # a complaint may have been thrown away or cut, or may be only a line of a log


class Outcome(NamedTuple):
    conversation: str
    day: str
    command: str
    result: Result
    complaints: tuple[str, ...]  # the lines that say what was wrong


def outcome_of(event: Event, conversation: str, day: str) -> Outcome:
    lines = [line for line in map(str.strip, event.text.split("\n")) if line and _CUT not in line]
    signed = [line for line in lines if ":" in line[:60] and _is_signed(line, event.command) and _REFUSES.search(line)]
    if event.failed:
        sure = _telling([*signed, *filter(_REFUSES.search, lines)], event) or _telling(lines[:1], event)
        return Outcome(conversation, day, event.command, Result.FAILED, sure)
    announced = list(filter(_ANNOUNCED.match, lines))
    brief = [*announced, *filter(_OPENS_WITH_REFUSAL.match, lines)] if len(lines) <= _SHORT_OUTPUT else []
    if sure := _telling([*signed, *brief], event):
        return Outcome(conversation, day, event.command, Result.FAILED, sure)
    maybe = _telling(announced, event)
    may_be_hidden = _HIDES_ERRORS.search(event.command) or (_CUT in event.text and re.search(r"[;\n]", event.command))
    return Outcome(conversation, day, event.command, Result.UNCLEAR if maybe or may_be_hidden else Result.WORKED, maybe)


def is_from_the_shell(complaint: str) -> bool:
    signed = _SIGNED.match(complaint)
    return bool(signed and _SHELL.fullmatch(signed["signer"]))


def _telling(lines: list[str], event: Event) -> tuple[str, ...]:
    """Not what the command itself echoes."""
    kept = (line for line in lines if line not in event.command and not _GOOD_NEWS.search(line))
    return tuple(dict.fromkeys(line[:_COMPLAINT_CHARACTERS] for line in kept))[:MAX_COMPLAINTS]


def _is_signed(line: str, command: str) -> bool:
    signed = _SIGNED.match(line)
    if not signed:
        return False
    runs_it = rf"(?:^|[;&|(\n])\s*(?:\w+=\S* )*{re.escape(signed['signer'])} "
    return is_from_the_shell(line) or (signed["signer"] in command and bool(re.search(runs_it, command)))
