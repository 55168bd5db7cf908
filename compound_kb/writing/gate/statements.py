"""Conventions, rules and preferences: one sentence each, so every word counts."""

import math
from collections.abc import Iterable

from compound_kb.records import markup
from compound_kb.records.candidate import Candidate
from compound_kb.records.record import Facets
from compound_kb.search.similarity import Corpus, Neighbour, Words
from compound_kb.search.stance import Stance, as_written
from compound_kb.search.terms import COMMON_WORDS, terms
from compound_kb.text import plain_words, shorten
from compound_kb.writing.gate.verdict import NOTHING_LIKE_IT, Verdict, contradiction, first, shared_words

_CLOSER_LOOK = 8
_FEW_LINES = 20
_SAME_SUBJECT = 0.35
_NEAR_COPY = 0.5


def _shared(words: Words, other: Neighbour, ignored: Iterable[str] = ()) -> int:
    return len(set(words.title).intersection(other.words.everything).difference(ignored))


def _worth_asking(words: Words, other: Neighbour, stored: int) -> bool:
    """The more lines there are, the likelier it is that one shares a word by chance."""
    if other.score >= _NEAR_COPY:
        return _shared(words, other) > 1 or stored <= _FEW_LINES
    enough = _shared(words, other, terms(f"{COMMON_WORDS} avoid prefer store")) >= (1 if stored <= _FEW_LINES else 2)
    return enough and other.score >= 0.1 + 0.03 * math.log2(max(stored / 10, 1))


def judge(corpus: Corpus, candidate: Candidate) -> Verdict:
    said = markup.prose(candidate.statement)
    words, stance = Words.of(Facets(title=said)), Stance.of(said)
    neighbours = corpus.nearest(words)
    for other in neighbours[:_CLOSER_LOOK]:
        for stored in (other.record.title, other.record.gist, f"{other.record.title}. {other.record.gist}"):
            retyped = plain_words(said) == plain_words(stored) and not stance.contradictions(Stance.of(stored))
            if stance.agrees_exactly(Stance.of(stored)) or (retyped and said.count("+") == stored.count("+")):
                if candidate.paths and other.record.paths and not set(candidate.paths) <= set(other.record.paths):
                    return Verdict("same", f"{other.record.file} says so for other paths.", first(other, neighbours))
                if other.record.paths and not candidate.paths:
                    return Verdict("unsure", f"{other.record.file} says so for some paths.", first(other, neighbours))
                return Verdict("same", f"{other.record.file} says so already.", first(other, neighbours), certain=True)
    # A line that ends in a colon only leads in to others.
    rivals = [other for other in neighbours[:_CLOSER_LOOK] if not other.record.title.endswith(":")]
    for other in (other for other in rivals if _shared(words, other) >= min(2, len(set(words.title)))):
        flipped = contradiction(said, other.record.title)
        if not flipped and other.score >= _SAME_SUBJECT:
            flipped = as_written(stance.contradictions(Stance.of(other.record.title)), f"{said} {other.record.title}")
        if flipped:
            evidence = f"on: {flipped}"
            reason = f"It contradicts “{shorten(other.record.title, 100)}” in {other.record.file} ({evidence})."
            return Verdict("opposite", reason, first(other, neighbours), evidence=evidence)
    best = next((other for other in rivals if _worth_asking(words, other, len(corpus))), None)
    if best is None:
        return Verdict("new", NOTHING_LIKE_IT, neighbours)
    differing = as_written([term for term in words.title if term not in best.words.everything], said)
    common = shared_words(corpus, words.title, best.words.everything, candidate)
    reason = f"It is close to “{shorten(best.record.title, 100)}” in {best.record.file}"
    evidence = f"shared: {common}; new: {differing}" if differing else f"shared: {common}"
    return Verdict("unsure", f"{reason} ({evidence}).", first(best, neighbours), evidence=evidence)
