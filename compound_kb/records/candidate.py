"""A lesson that is proposed and not yet stored."""

from dataclasses import dataclass, field, fields
from typing import Any

from compound_kb.records.record import Facets
from compound_kb.text import plain_words, short_hash
from compound_kb.wrappers import without_wrappers

# What a guard matches and is tested on: one changed character would change its meaning.
VERBATIM = ("pattern", "unless", "requires", "bad", "good")
BASES = ("observed", "inferred", "assumed")

PRIVATE_NOTE, REVIEW = "private note", "review"
# What has one of these origins is written only for a person who has seen it.
ORIGINS = {PRIVATE_NOTE: "from your private notes", REVIEW: "from a review comment"}


def _text(meaning: str, harvested: bool = True) -> Any:
    return field(default="", metadata={"help": meaning, "harvested": harvested})


def _items(meaning: str, harvested: bool = True) -> Any:
    return field(default_factory=list, metadata={"help": meaning, "many": True, "harvested": harvested})


@dataclass
class Candidate:
    """Its fields are the JSON that `--candidates` reads, the flags of `kb add`, and the schema given to a model."""

    kind: str
    title: str = field(metadata={"help": "One line that stands alone; for a term, the word.", "harvested": True})
    text: str = _text("More words for a convention, rule, checklist or skill; a term's meaning.")
    problem: str = _text("Solution: what went wrong, as it looked.")
    root_cause: str = _text("Solution: why it happened.")
    fix: str = _text("Solution: what to do.")
    verify: str = _text("Solution: how to check the fix.")
    failed_attempts: list[str] = _items("Solution: an approach that did not work.")
    prevention: list[str] = _items("Solution: a way to keep it from returning.")
    symptoms: list[str] = _items("Solution: an error message, verbatim.")
    applies_when: list[str] = _items("When a future agent should read it.")
    error_class: str = _text("Solution: a short name for this kind of mistake.")
    basis: str = _text("Solution: observed (the fix was seen to work), inferred or assumed.")
    context: str = _text("Decision: what forced a choice.")
    decision: str = _text("Decision: what was chosen.")
    consequences: str = _text("Decision: what follows from it.")
    reverses: str = _text("Decision: the earlier decision that it replaces, in words.")
    steps: list[str] = _items("Checklist or skill: one step.")
    scene: str = _text("Failure: the work that was being done.")
    error_type: str = _text("Failure: the kind of mistake.")
    tool_calls: list[str] = _items("Failure: a command or an edit that led there.")
    fix_rule: str = _text("Failure: what to do from now on.")
    time: str = _text("Failure: when it happened. Default: now.", harvested=False)
    lesson: str = _text("Failure or guard: the record that it repeats or enforces.", harvested=False)
    expires: str = _text("Hold: its last day, or a period such as 14d.", harvested=False)
    release_when: str = _text("Hold: what ends it early.", harvested=False)
    mode: str = _text("Hold: `creative` asks agents for alternatives and holds back precedent.", harvested=False)
    confidence: str = _text("Prediction: 0.8, 80%, or low, medium or high.", harvested=False)
    due: str = _text("Prediction: the day on which it can be judged, or a period such as 30d.", harvested=False)
    sides: list[str] = _items("Conflict: a stored instruction that takes part, as a REF.", harvested=False)
    type: str = _text("Guard: forbid, require, together, command, scene or script.", harvested=False)
    action: str = _text("Guard: block (the default) or warn.", harvested=False)
    pattern: str = _text("Guard: the RE2 pattern that a line or a command must not match.", harvested=False)
    unless: str = _text("Guard: a pattern that excuses the same line or command.", harvested=False)
    requires: list[str] = _items("Guard: a pattern that the file needs, or a glob that must change.", harvested=False)
    branches: list[str] = _items("Guard: a branch, or a glob for some, to which it is limited.", harvested=False)
    tools: list[str] = _items("Guard: a tool that its scene allows.", harvested=False)
    script: str = _text("Guard: the path of the script to run.", harvested=False)
    time_limit: str = _text("Guard: the seconds that its script may take.", harvested=False)
    error: str = _text("Guard: the error that a command guard was learned from.", harvested=False)
    scope: str = _text("Guard: `machine` applies it only where its error has been met.", harvested=False)
    bad: list[str] = _items("Guard: an example that it must fire on.", harvested=False)
    good: list[str] = _items("Guard: an example that it must pass.", harvested=False)
    area: str = _text("The topic to file it under.")
    tags: list[str] = _items("A keyword.")
    paths: list[str] = _items("A file or glob that it is about.")
    evidence: list[str] = _items("A verbatim quote from the conversation. Shown at approval, never committed.")

    @property
    def statement(self) -> str:
        """Title and text as one piece of advice."""
        if plain_words(self.title) in plain_words(self.text):
            return self.text or self.title
        joint = " " if self.title[-1] in ".!?:" else ". "
        return f"{self.title}{joint}{self.text}" if self.text else self.title

    @property
    def facets(self) -> Facets:
        return Facets(
            title=self.title,
            head="\n".join([*self.tags, self.area, *self.applies_when, self.error_class, self.error_type, self.scene]),
            problem="\n".join([*map(without_wrappers, self.symptoms), self.problem, self.context]),
            remedy="\n".join([self.root_cause, self.fix, self.fix_rule, self.decision, self.text, *self.steps]),
            rest="\n".join([self.verify, self.consequences, *self.failed_attempts, *self.prevention, self.pattern]),
        )

    def filled(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if value}


FIELDS = {each.name: each.metadata for each in fields(Candidate) if each.name != "kind"}


@dataclass
class Answer:
    """What a person or an agent says where the gate cannot decide."""

    new: bool = False
    into: str = ""
    supersedes: list[str] = field(default_factory=list)
    amends: list[str] = field(default_factory=list)

    def __bool__(self) -> bool:
        return any(vars(self).values())


@dataclass
class Judgment:
    """A model's view of a case that the gate left open."""

    verdict: str  # same, opposite, amends, new or unsure
    path: str
    reason: str
    seen: list[str] = field(default_factory=list)  # a mark for each record that the model was shown


@dataclass
class Sighting:
    date: str
    conversation: str  # its short hash; for candidates handed in directly, that of their batch

    def __str__(self) -> str:
        return f"{self.date} {self.conversation}"


@dataclass
class Submission:
    """A candidate on its way to the store, with where it came from and what has been said about it."""

    candidate: Candidate
    sightings: list[Sighting]
    source: str | None = None  # the transcript
    agent: str = ""  # the transcript's format
    answer: Answer = field(default_factory=Answer)
    judgment: Judgment | None = None
    objection: str = ""  # why it fails the quality bar
    id: str = ""
    origin: str = ""  # one of ORIGINS, or none
    folder: str | None = None  # where it was handed in, which may choose its log; the first plan fills it in

    def __post_init__(self) -> None:
        said = self.candidate
        words = " ".join([said.kind, said.title, said.text, said.root_cause, said.fix, said.decision, said.pattern])
        self.id = self.id or short_hash(plain_words(words) + ("" if plain_words(said.title) else said.title))
