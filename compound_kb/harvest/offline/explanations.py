"""What people and agents say about a failure: its cause, its cure, and whether it was only a slip."""

import re

from compound_kb.text import shorten
from compound_kb.transcripts import prose

TITLE_CHARACTERS = 120

_CAUSE = re.compile(
    r"(?i)(?:\b(?:root cause|the (?:real )?(?:cause|issue|problem))(?: (?:is|was) that|(?: is| was)?:)"
    r"|\b(?:fails?|failed|failing) because(?! of)) (.{15,})"
)
_REMEDY = re.compile(r"(?i)(?:the )?(?:fix|solution)(?: (?:is|was) to|:) |(?:let me|I'll|I will|I need to) ")
_NO_REMEDY = re.compile(
    r"(?i)(?:also |now |just )?(?:check|look|see|read|investigate|verify|confirm|examine|search|find|test|debug|try"
    r"|re-?run|run|fix)\b"
)
_UNSURE = re.compile(r"(?i)\b(?:might|maybe|perhaps|possibly|probably|could be|may be|likely|I suspect)\b|\?$")
_SLIP = re.compile(
    r"(?i)\btypo|misspel|\b(?:missing|unused) (?:\S+ )?(?:import|variable|comma|paren|bracket|brace|semicolon)"
    r"|\bas expected\b|(?:not|n't) (?:\w+ ){1,2}yet\b|\bNameError\b"
)
_PRINTED_ERROR = re.compile(
    r"(?m)(?:(?<![\w.])[\w.]{0,60}(?:Error|Exception): |^\W{0,4}(?:error(?:\[[\w-]+\]| TS\d+)?|fatal|panic): "
    r"|^(?:ERROR|FAIL|npm ERR!))[^\n`]{8,300}"
)


def cause_in(sentence: str) -> str:
    """The cause, if the sentence says outright that it gives one."""
    named = _CAUSE.search(sentence)
    return named[1] if named and not _UNSURE.search(sentence) else ""


def remedy_in(sentence: str) -> str:
    """What the sentence says will be done, unless that is only to look, or just "fix it"."""
    opening = _REMEDY.match(sentence)
    action = sentence[opening.end() :] if opening else ""
    return "" if _NO_REMEDY.match(action) or len(prose.content_words(action)) < 3 else prose.as_sentence(action)


def is_slip(text: str) -> bool:
    return bool(_SLIP.search(text))


def printed_errors(text: str) -> list[str]:
    """Lines that a program printed, as opposed to talk about errors."""
    return [found[0].strip() for found in _PRINTED_ERROR.finditer(text[: prose.MAX_MESSAGE_CHARACTERS])]


def headline(cause: str) -> str:
    """The first clause that says enough."""
    title = "".join(prose.sentences(cause)[:1]).rstrip(".")
    joints = (joint.start() for joint in re.finditer(r", (?:and|so|which) |; | [—–] ", title))
    end = next((joint for joint in joints if joint >= 30 and title.count("`", 0, joint) % 2 == 0), None)
    return shorten(title[:end], TITLE_CHARACTERS)
