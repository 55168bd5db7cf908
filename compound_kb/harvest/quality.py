"""The bar: would this change what a future agent does, and is it non-obvious and stable?"""

import re
from collections.abc import Iterable
from dataclasses import replace

from compound_kb.records.candidate import Candidate, Submission
from compound_kb.search.terms import terms
from compound_kb.tables.kinds import STATEMENT_KINDS

_PASSING = re.compile(
    r"(?i)\b(for now|(?:just|only) (?:for )?this (?:once|time)|for this (?:one|task|session|pr)\b|for today)"
)
_SLIP = re.compile(
    r"(?i)^(?:(?:fix(?:ed)?|there was|it was|just|an?|the|simple|small)\s+)*(typo|"
    r"misspelling|missing (?:import|semicolon|comma))\b"
)
# Advice made of these words alone is what an agent tries to do anyway.
_PLATITUDE = frozenset(
    terms(
        "write good clean better best quality readable code careful carefully think make sure follow practices "
        "bugs mistakes errors avoid things work properly correctly right well try harder double check remember "
        "making changes assumptions guess"
    )
)


def screened(submissions: Iterable[Submission]) -> list[Submission]:
    return [replace(each, objection=objection(each.candidate)) for each in submissions]


def objection(candidate: Candidate) -> str:
    """Why the candidate is not worth keeping; empty if it is."""
    if candidate.kind == "solution":
        if not (
            candidate.fix or candidate.root_cause or candidate.text or candidate.prevention or candidate.failed_attempts
        ):
            return "It names no cause and no fix, so it would change nothing."
        if _SLIP.match(candidate.root_cause or candidate.title) and len(terms(candidate.root_cause)) < 8:
            return "It is a slip that the error itself explains."
    elif candidate.kind in ("checklist", "skill"):
        if not (candidate.steps or candidate.prevention or candidate.text):
            return "It has no steps."
    elif candidate.kind == "term":
        if not candidate.text:
            return "It gives no meaning."
    elif candidate.kind in STATEMENT_KINDS:
        if passing := _PASSING.search(candidate.title):
            return f"It holds only “{passing[0]}”."
        if _PLATITUDE.issuperset(terms(candidate.statement)) and not candidate.steps:
            return "It is too general to change what an agent does."
    return ""
