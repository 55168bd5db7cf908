"""A lesson that is proposed and not yet stored."""

from dataclasses import dataclass, field

KINDS = ("solution", "decision", "checklist", "convention", "term", "rule", "skill", "personal")


@dataclass
class Candidate:
    kind: str
    title: str
    text: str = ""
    problem: str = ""
    root_cause: str = ""
    fix: str = ""
    verify: str = ""
    failed_attempts: list[str] = field(default_factory=list)
    prevention: list[str] = field(default_factory=list)
    symptoms: list[str] = field(default_factory=list)
    applies_when: list[str] = field(default_factory=list)
    error_class: str = ""
    basis: str = ""
    context: str = ""
    decision: str = ""
    consequences: str = ""
    reverses: str = ""
    steps: list[str] = field(default_factory=list)
    area: str = ""
    tags: list[str] = field(default_factory=list)
    paths: list[str] = field(default_factory=list)
    evidence: list[str] = field(default_factory=list)
