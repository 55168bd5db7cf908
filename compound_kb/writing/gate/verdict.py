"""What the gate says, and the comparisons that its judges share."""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from compound_kb.records.candidate import Candidate
from compound_kb.search.similarity import Corpus, Neighbour, Words
from compound_kb.search.stance import Stance, as_written
from compound_kb.search.terms import terms

COPY_COVERAGE = 0.9
NOTHING_LIKE_IT = "Nothing stored covers it."
_REPORTS_A_FAULT = re.compile(
    r"(?i)(?<=\w)(?<!you) (?:cannot|can['’]t|(?:could|would|did)(?: not|n['’]t)|won['’]t|not found)\b"
)
_SAME_SUBJECT = 0.5  # the share of two sentences' words that they must have in common to contradict each other


class Verdict(NamedTuple):
    answer: Literal["same", "opposite", "new", "unsure", "unpaired"]
    reason: str
    neighbours: Sequence[Neighbour] = ()  # the one that the answer is about comes first
    certain: bool = False  # a copy, or a reversal that the candidate itself declares
    evidence: str = ""  # the words that the two share, or disagree on, as the reason gives them
    same_error: bool = False  # it rests on an error that both quote


def first(chosen: Neighbour, neighbours: Sequence[Neighbour]) -> list[Neighbour]:
    return [chosen, *(other for other in neighbours if other is not chosen)]


def shared_words(corpus: Corpus, mine: list[str], theirs: list[str], candidate: Candidate) -> str:
    """The rarest words that both have, as the candidate spells them."""
    rarity = corpus.rarity(filter(set(theirs).__contains__, mine))
    return as_written(sorted(rarity, key=lambda term: -rarity[term]), "\n".join(candidate.facets))


def is_copy(corpus: Corpus, words: Words, other: Neighbour) -> bool:
    """Whether the record says all that the candidate says. A few words alone may be found in any long record."""
    if corpus.coverage(words.title + words.problem + words.remedy, other.words.everything) < COPY_COVERAGE:
        return False
    same_title = corpus.coverage(words.title, other.words.title) >= COPY_COVERAGE
    remedy_held = corpus.coverage(words.remedy, other.words.everything) >= COPY_COVERAGE or not words.remedy
    return remedy_held and (same_title or other.score >= 0.5 or len(set(words.everything)) >= 15)


def contradiction(mine: str, theirs: str) -> str:
    """The words over which two sentences on one subject disagree; empty if none do."""
    their_sentences = _sentences(theirs)
    for sentence, own in _sentences(mine):
        overlaps = [(len(own & held) / max(len(own | held), 1), other) for other, held in their_sentences]
        overlap, other = max(overlaps, default=(0, ""))
        if overlap >= _SAME_SUBJECT and (words := Stance.of(sentence).contradictions(Stance.of(other))):
            return as_written(words, f"{sentence} {other}")
    return ""


def sentences(text: str) -> list[str]:
    return re.split(r"(?<=[.!?])\s+|\n", text)


def _sentences(text: str) -> list[tuple[str, set[str]]]:
    """Without the words that report a fault: "X cannot get the lock" is no advice against getting it."""
    return [(_REPORTS_A_FAULT.sub(" ", sentence), set(terms(sentence))) for sentence in sentences(text)[:60]]
