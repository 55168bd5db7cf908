"""Conventions, rules and preferences: one sentence each, so every word counts."""

import math

from compound_kb.records import markup
from compound_kb.records.candidate import Candidate
from compound_kb.records.record import Facets
from compound_kb.search.similarity import Space, Words
from compound_kb.search.stance import Stance, as_written
from compound_kb.text import plain_words, shorten
from compound_kb.writing.gate.verdict import NOTHING_LIKE_IT, Verdict, contradiction, first, shared_words

_CLOSER_LOOK = 8


def _worth_asking(stored: int) -> float:
    """The more lines there are, the likelier it is that one shares a word by chance."""
    return 0.1 + 0.05 * math.log2(max(stored / 10, 1))


def judge(space: Space, candidate: Candidate) -> Verdict:
    said = markup.prose(candidate.statement)
    words, stance = Words.of(Facets(title=said)), Stance.of(said)
    neighbours = space.nearest(words)
    for other in neighbours[:_CLOSER_LOOK]:
        for stored in (other.record.title, other.record.gist, f"{other.record.title}. {other.record.gist}"):
            retyped = plain_words(said) == plain_words(stored) and not stance.contradictions(Stance.of(stored))
            if stance.agrees_exactly(Stance.of(stored)) or (retyped and said.count("+") == stored.count("+")):
                if candidate.paths and other.record.paths and not set(candidate.paths) <= set(other.record.paths):
                    return Verdict("same", f"{other.record.file} says so for other paths.", first(other, neighbours))
                if other.record.paths and not candidate.paths:
                    return Verdict("unsure", f"{other.record.file} says so for some paths.", first(other, neighbours))
                return Verdict("same", f"{other.record.file} says so already.", first(other, neighbours), certain=True)
    for other in neighbours[:_CLOSER_LOOK]:
        flipped = contradiction(said, other.record.title)
        if not flipped and other.score >= 0.3:
            flipped = as_written(stance.contradictions(Stance.of(other.record.title)), f"{said} {other.record.title}")
        if flipped:
            reason = f"It contradicts “{shorten(other.record.title, 100)}” in {other.record.file} (on: {flipped})."
            return Verdict("opposite", reason, first(other, neighbours))
    if not neighbours or neighbours[0].score < _worth_asking(len(space)):
        return Verdict("new", NOTHING_LIKE_IT, neighbours)
    best = neighbours[0]
    differing = as_written([term for term in words.title if term not in best.words.everything], said)
    common = shared_words(space, words.title, best.words.everything, candidate)
    reason = f"It is close to “{shorten(best.record.title, 100)}” in {best.record.file}"
    return Verdict("unsure", f"{reason} (shared: {common}{differing and f'; new: {differing}'}).", neighbours)
