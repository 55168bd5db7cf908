"""A finding with what to do about it."""

from dataclasses import dataclass, field
from typing import Any, Literal

from compound_kb.findings import Finding
from compound_kb.writing.planner import Revise

Recommendation = Literal["keep", "update", "consolidate", "delete"]
_NAMED = 3


@dataclass(frozen=True)
class Advice(Finding):
    recommendation: Recommendation = "update"
    strength: float = 1.0  # of the evidence: 1 for a fact that git or the clock proves, less for a guess from words
    repair: Revise | None = field(default=None, compare=False)

    def as_json(self) -> dict[str, Any]:
        names = ("code", "severity", "path", "line", "message", "recommendation")
        return {name: getattr(self, name) for name in names} | {"fixable": self.repair is not None}

    def as_text(self) -> str:
        label = f"{self.code}, fixable" if self.repair else self.code
        return f"{self.path}:{self.line}: {self.recommendation}: {self.message} [{label}]"


def advise(
    recommendation: Recommendation,
    code: str,
    path: str,
    line: int,
    message: str,
    strength: float = 1.0,
    repair: Revise | None = None,
) -> Advice:
    return Advice(code, "warning", path, line, message, "", recommendation, strength, repair)


def some(names: list[str]) -> str:
    """The first few of a list, for a sentence."""
    if len(names) > _NAMED + 1:
        return f"{', '.join(names[:_NAMED])} and {len(names) - _NAMED} more"
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
