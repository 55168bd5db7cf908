"""A second opinion from the shared stores. They take no writes, so it ends in `known` or in a question."""

from compound_kb.records.candidate import Candidate
from compound_kb.search.similarity import Neighbour
from compound_kb.search.terms import error_shape, terms
from compound_kb.writing.gate.verdict import COPY_COVERAGE, Verdict

_NOT_FOUND = ("new", "unpaired")
_PARTS = ("problem", "root_cause", "fix", "verify", "text", "failed_attempts", "prevention", "steps", "symptoms")


def outcome(candidate: Candidate, own: Verdict, shared: Verdict) -> tuple[str, str] | None:
    """The action and its reason; None where this repository's own records have the say."""
    # A decision that may replace one of ours is still a question, even if the organisation has made it too.
    clearer = "opposite" if candidate.kind == "decision" else "same"
    ends_doubt = own.answer == "unsure" and shared.answer == clearer
    if shared.answer in _NOT_FOUND or not (own.answer in _NOT_FOUND or ends_doubt):
        return None
    return action(candidate, shared)


def action(candidate: Candidate, shared: Verdict) -> tuple[str, str]:
    reason = shared.reason
    if shared.answer == "same":
        added = [] if candidate.kind == "decision" else _additions(candidate, shared.neighbours[0])
        if not added:
            return "known", reason
        reason += f" This adds to it: {', '.join(added)}."
    return "ask", f"{reason} That store is shared and read-only: record this here with --new, or drop it."


def _additions(candidate: Candidate, other: Neighbour) -> list[str]:
    """The parts that say something new. Tags and paths only file a lesson, so they do not count."""
    held, errors = set(other.words.everything), set(map(error_shape, other.record.symptoms))

    def is_new(text: str) -> bool:
        own = set(terms(text))
        return len(own & held) < len(own) * COPY_COVERAGE and error_shape(text) not in errors

    parts = {name: getattr(candidate, name) for name in _PARTS}
    return [
        name.replace("_", " ")
        for name, value in parts.items()
        if any(map(is_new, value if isinstance(value, list) else [value]))
    ]
