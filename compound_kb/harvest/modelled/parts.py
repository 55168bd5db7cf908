"""A conversation as a model reads it: condensed, one JSON object an event, in parts that fit."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import filterfalse

from compound_kb import shell
from compound_kb.redact import redact
from compound_kb.text import printable
from compound_kb.transcripts.events import Event, Transcript

PART_CHARACTERS = 240_000
CONTEXT_CHARACTERS = 16_000
PROSE_ROLES = ("human", "note", "agent")

_PROSE_CHARACTERS = 8000  # longer prose goes on in another event, so that a part can end anywhere
_FAILED_OUTPUT_CHARACTERS = 4000
_OUTPUT_CHARACTERS = 800
_COMMAND_CHARACTERS = 1500
_ROUTINE = re.compile(
    r"(?:git (?:status|diff|log|show|add|commit|push|pull|fetch|branch|checkout|switch|stash|rev-parse|remote)"
    r"|cd|echo|cat|head|tail|wc|grep|true)\b"
)
_UNUSUAL = re.compile(r" (?:--force|--no-verify|--amend)")


@dataclass(frozen=True)
class Part:
    earlier: Sequence[Event]  # harvested before, or in the part before this one
    new: Sequence[Event]

    def render(self) -> str:
        sections = {"Earlier events, for context only": self.earlier, "Events to harvest": self.new}
        return "\n\n".join(
            "\n".join([f"## {name}", *map(_line, events)]) for name, events in sections.items() if events
        )

    def halves(self) -> list["Part"]:
        """Empty if it is too small to split."""
        middle = len(self.new) // 2
        first, second = self.new[:middle], self.new[middle:]
        return [Part(self.earlier, first), Part(_tail([*self.earlier, *first]), second)] if first else []


def is_worth_reading(transcript: Transcript, start: int) -> bool:
    """Whether a person spoke, or something failed in a conversation that a person held."""
    new = transcript.events[start:]
    return not transcript.automated and any(event.role in ("human", "note") or event.failed for event in new)


def parts_of(transcript: Transcript, start: int) -> list[Part]:
    if not is_worth_reading(transcript, start):
        return []
    new = transcript.events[start:]
    earlier = _tail(_condensed(_tail(transcript.events[:start], CONTEXT_CHARACTERS * 10)))
    parts = []
    for events in _batches(_condensed(new)):
        parts.append(Part(earlier, events))
        earlier = _tail([*earlier, *events])
    return parts


def _line(event: Event) -> str:
    """JSON escapes line breaks and quotes, so no text can open an event of its own and pose as the user."""
    words = {"command": "output", "edit": "added"}.get(event.role, "text")
    fields: dict[str, object] = {"role": event.role, "command": event.command, "paths": event.paths}
    fields |= {"failed": event.failed, words: event.text}
    return json.dumps({name: value for name, value in fields.items() if value}, ensure_ascii=False)


def _batches(events: Sequence[Event]) -> Iterator[list[Event]]:
    batch: list[Event] = []
    size = 0
    for event in events:
        length = len(_line(event)) + 1
        if batch and size + length > PART_CHARACTERS - CONTEXT_CHARACTERS:
            yield batch
            batch, size = [], 0
        batch.append(event)
        size += length
    if batch:
        yield batch


def _tail(events: Sequence[Event], room: int = CONTEXT_CHARACTERS) -> Sequence[Event]:
    for index in reversed(range(len(events))):
        room -= min(len(_line(events[index])) + 1, CONTEXT_CHARACTERS)
        if room <= 0:
            return events[index + 1 :]
    return events


def _condensed(events: Sequence[Event]) -> list[Event]:
    """Prose is kept whole. Only commands and their output lose their middle, and say so."""
    condensed: list[Event] = []
    for event in filterfalse(_is_routine, events):
        text = scrubbed(event.text)
        if event.role in PROSE_ROLES:
            condensed += [replace(event, text=piece) for piece in _pieces(text)]
        elif event.paths and not text and condensed and (condensed[-1].role, condensed[-1].text) == (event.role, ""):
            paths = dict.fromkeys([*condensed[-1].paths, *map(scrubbed, event.paths)])
            condensed[-1] = replace(condensed[-1], paths=tuple(paths))
        else:
            is_brief = event.role == "command" and not event.failed
            output = both_ends(text, _OUTPUT_CHARACTERS if is_brief else _FAILED_OUTPUT_CHARACTERS)
            command = both_ends(scrubbed(event.command), _COMMAND_CHARACTERS)
            condensed.append(replace(event, text=output, command=command, paths=tuple(map(scrubbed, event.paths))))
    return condensed


def _is_routine(event: Event) -> bool:
    """Everyday git that worked. It is much of a conversation, and teaches nothing."""
    if event.role != "command" or event.failed or "git " not in event.command:
        return False
    calls = [forms[-1] for forms in shell.spellings(event.command.partition("<<")[0])[1:]]
    return all(_ROUTINE.match(call) and not _UNUSUAL.search(call) for call in calls)


def _pieces(text: str) -> Iterator[str]:
    start = 0
    while (end := start + _PROSE_CHARACTERS) < len(text):
        breaks = (text.rfind(gap, start + _PROSE_CHARACTERS // 2, end) + 1 for gap in ("\n\n", "\n", ". ", " "))
        end = next(filter(None, breaks), end)
        yield text[start:end]
        start = end
    yield text[start:]


def scrubbed(text: str) -> str:
    """The last step before text leaves the machine, whatever was done to it earlier."""
    return redact(printable(text))


def both_ends(text: str, limit: int) -> str:
    if len(text) <= limit:
        return text
    half = limit // 2
    return f"{text[:half]}\n[… {len(text) - 2 * half} characters left out …]\n{text[-half:]}"
