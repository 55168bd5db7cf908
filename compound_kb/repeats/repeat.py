"""One thing that keeps happening, as `kb repeats` lists it."""

import re
import shlex
from dataclasses import dataclass, field
from typing import Any

from compound_kb.text import short_hash

MAX_EVIDENCE = 5


def pasteable(words: str) -> str:
    """As one word of a shell command, and still readable where it has an apostrophe."""
    return f'"{words}"' if "'" in words and not re.search(r'["$`\\!]', words) else shlex.quote(words)


@dataclass
class Repeat:
    kind: str  # command, error or instruction
    summary: str
    conversations: int
    evidence: list[str]  # the commands, or the user's own words, exactly
    cure: str = ""
    covered_by: str = ""  # the path of a record
    action: str = ""  # the one command that acts on it
    id: str = field(default="")
    taught_by: str = ""  # FILE:LINE of an instruction that recommends the failing command
    advice: str = ""  # what to do to the action before running it

    def __post_init__(self) -> None:
        self.id = self.id or short_hash(f"{self.kind} {self.summary}")

    def as_json(self) -> dict[str, Any]:
        known = {name: getattr(self, name) for name in ("id", "kind", "summary", "conversations")}
        may_lack = ("cure", "covered_by", "action", "advice", "taught_by")
        optional = {name: getattr(self, name) or None for name in may_lack}
        return known | {"evidence": self.evidence[:MAX_EVIDENCE]} | optional
