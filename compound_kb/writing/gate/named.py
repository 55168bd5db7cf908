"""Terms, checklists and skills are known by their names."""

from rapidfuzz import fuzz

from compound_kb.records.candidate import Candidate
from compound_kb.search.similarity import Neighbour, Space, Words
from compound_kb.search.terms import terms
from compound_kb.text import plain_words, shorten
from compound_kb.writing.gate.verdict import NOTHING_LIKE_IT, Verdict, contradiction, first, shared_words

_SAME_NAME = 95
_LIKE_NAME = 80
_LIKE_TEXT = 0.45


def _likeness(candidate: Candidate, other: Neighbour) -> float:
    mine, theirs = (" ".join(terms(title)) or plain_words(title) for title in (candidate.title, other.record.title))
    return fuzz.token_sort_ratio(mine, theirs)


def judge_term(space: Space, candidate: Candidate) -> Verdict:
    words = Words.of(candidate.facets)
    neighbours = space.nearest(words)
    for other in neighbours:
        if _likeness(candidate, other) >= _SAME_NAME:
            meaning, ranked = other.record.gist, first(other, neighbours)
            agrees = (
                plain_words(meaning) == plain_words(candidate.text)
                or space.coverage(words.remedy, other.words.everything) >= 0.8
            )
            if agrees and not contradiction(candidate.text, meaning):
                return Verdict("same", f"{other.record.file} defines it already.", ranked, certain=True)
            return Verdict("unsure", f"{other.record.file} defines it as “{shorten(meaning, 100)}”.", ranked)
    return Verdict("new", NOTHING_LIKE_IT, neighbours)


def judge_procedure(space: Space, candidate: Candidate) -> Verdict:
    words = Words.of(candidate.facets)
    neighbours = space.nearest(words)
    if not neighbours:
        return Verdict("new", NOTHING_LIKE_IT)
    best = max(neighbours, key=lambda other: max(_likeness(candidate, other) - _LIKE_NAME, 0) + other.score)
    ranked, path = first(best, neighbours), best.record.path
    if flipped := contradiction("\n".join(candidate.steps), space.text_of(best.record)):
        return Verdict("opposite", f"One of its steps contradicts {path} (on: {flipped}).", ranked)
    if _likeness(candidate, best) >= _SAME_NAME:
        return Verdict("same", f"{path} has the same name.", ranked)
    if _likeness(candidate, best) >= _LIKE_NAME or best.score >= _LIKE_TEXT:
        common = shared_words(space, words.everything, best.words.everything, candidate)
        return Verdict("unsure", f"{path} may be the same procedure (shared: {common}).", ranked)
    return Verdict("new", NOTHING_LIKE_IT, neighbours)
