"""A conversation in one shape, whichever agent wrote it."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from compound_kb import clock
from compound_kb.errors import KbError

Role = Literal["human", "agent", "command", "edit", "read", "note"]


@dataclass(slots=True)
class Event:
    role: Role
    id: str  # the same in a resumed or forked copy of the conversation
    text: str = ""  # what was said, what the command printed, or what an edit added to a memory file
    command: str = ""  # on a human event, the command that those words refused
    paths: tuple[str, ...] = ()  # files edited or read; relative to the project where they lie inside it
    failed: bool = False
    time: str = ""  # ISO 8601, where the format has it


@dataclass
class Transcript:
    """Redacted events, with machine text and bulky output left out."""

    path: Path
    format: str  # a client's `transcript_format`, specstory or text
    conversation: str  # a short hash, the same for a resumed or forked copy
    branch: str = ""
    events: list[Event] = field(default_factory=list)
    cut_off: bool = False  # the last line was half written
    provider: str = ""  # who served the agent's model, where the format says
    automated: bool = False  # a program wrote its prompts, not a person
    rewound_turns: int = 0  # human turns that were taken back, and so are not among the events
    handed_in: dict[str, str] = field(default_factory=dict)  # the records that its own `kb add` named, and on which day

    @property
    def human_turns(self) -> int:
        return self.rewound_turns + sum(event.role == "human" for event in self.events)

    @property
    def last_day(self) -> str:
        return day_of(next((event.time for event in reversed(self.events) if event.time), ""))

    def day_of(self, event: Event) -> str:
        return day_of(event.time) if event.time else self.last_day


def day_of(time: str) -> str:
    try:
        return min(clock.parse_date(time), clock.today())
    except KbError:
        return clock.today()
