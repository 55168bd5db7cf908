"""What is known about a stored record without opening it again."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from compound_kb.repo.log_files import file_of

RETIRED = ("superseded", "deprecated", "rejected", "retired")
# Among the facts of a line that an agent loads: the globs that it holds for, whether only this user has it, and the
# words that lead in to it.
APPLIES_TO, PRIVATE, LEAD = "applies_to", "private", "lead"


@dataclass
class Record:
    path: str  # `file#slug` for one line of a memory file
    kind: str
    title: str
    status: str = "active"
    date: str = ""
    line: int = 1
    topic: str = ""
    when: str = ""  # when to read it, if it says so
    gist: str = ""  # its fix, decision or rule in a few sentences
    cause: str = ""  # if its frontmatter keeps it
    basis: str = ""  # observed, inferred or assumed
    error_class: str = ""
    source: str = ""  # the conversation that taught it
    recurred: list[str] = field(default_factory=list)  # a date and a conversation each
    tags: list[str] = field(default_factory=list)
    symptoms: list[str] = field(default_factory=list)
    paths: list[str] = field(default_factory=list)  # globs that it declares
    cited: list[str] = field(default_factory=list)  # files that its text names
    facts: dict[str, list[str]] = field(default_factory=dict)  # the keys that only its kind has
    # The next four hold references as they are written; `Catalog.linked` resolves them.
    lesson: str = ""  # what a failure repeats, or what a rule, a boot line or a guard enforces
    supersedes: list[str] = field(default_factory=list)
    superseded_by: list[str] = field(default_factory=list)
    distinct_from: list[str] = field(default_factory=list)
    # The next six are a decision's alone, and three are references too.
    amends: list[str] = field(default_factory=list)  # those of which it changes a part
    supersedes_in_part: list[str] = field(default_factory=list)  # those of them that it says it supersedes
    amended_by: list[str] = field(default_factory=list)
    proviso: str = ""  # the words that its claims to supersede add to the names
    own_status: str = ""  # what its file says, where a later decision's claim has retired it
    written_status: str = ""  # one that we do not know
    fingerprint: str = ""  # equal for copies
    flaw: str = ""  # why it could be read only in part
    flaw_line: int = 1
    flaw_cure: str = ""
    origin: str | None = None  # the shared store that it comes from; its path is then `origin:path`

    def as_fields(self) -> dict[str, Any]:
        return vars(self)

    def fact(self, key: str) -> str:
        return next(iter(self.facts.get(key, ())), "")

    @property
    def file(self) -> str:
        return self.path.rpartition("#")[0] if self.is_line else file_of(self.path)

    @property
    def is_line(self) -> bool:
        return "#" in self.path and self.kind != "decision" and not self.path.lower().endswith((".md", ".mdc"))

    @property
    def is_entry(self) -> bool:
        """Whether it is one decision of a log that is a single file."""
        return self.kind == "decision" and self.file != self.path

    @property
    def is_private(self) -> bool:
        return self.is_line and PRIVATE in self.facts

    @property
    def shown_status(self) -> str:
        return self.written_status if self.status == "unknown" and self.written_status else self.status

    @property
    def live(self) -> bool:
        return self.status not in RETIRED


class Facets(NamedTuple):
    """A record's words by the part that they play. Each word is in one part only."""

    title: str = ""
    head: str = ""  # tags, area and when it applies
    problem: str = ""  # symptoms, or a decision's context
    remedy: str = ""  # cause and fix, or the decision itself
    rest: str = ""


class Parsed(NamedTuple):
    record: Record
    facets: Facets
