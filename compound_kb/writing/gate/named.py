"""The kinds that are known by their names."""

from compound_kb import clock
from compound_kb.records.candidate import Candidate
from compound_kb.search.similarity import Corpus, Neighbour, Words
from compound_kb.search.terms import terms
from compound_kb.text import plain_words, shorten
from compound_kb.writing.gate import proof
from compound_kb.writing.gate.verdict import NOTHING_LIKE_IT, Verdict, contradiction, first, is_copy, shared_words

_SAME_NAME = 95
_LIKE_NAME = 80
_LIKE_TEXT = 0.45


def _likeness(candidate: Candidate, other: Neighbour) -> float:
    from rapidfuzz import fuzz  # slow to load, and most writes need none of it

    mine, theirs = (" ".join(terms(title)) or plain_words(title) for title in (candidate.title, other.record.title))
    return fuzz.token_sort_ratio(mine, theirs)


def _same_name(candidate: Candidate, other: Neighbour) -> bool:
    """But for case, endings and punctuation. A number or a small word makes another name."""
    return proof.spelled(candidate.title) == proof.spelled(other.record.title)


def judge_term(corpus: Corpus, candidate: Candidate) -> Verdict:
    words = Words.of(candidate.facets)
    neighbours = corpus.nearest(words)
    for other in sorted(neighbours, key=lambda other: not _same_name(candidate, other)):
        if _likeness(candidate, other) >= _SAME_NAME:
            meaning, ranked = other.record.gist, first(other, neighbours)
            agrees = _same_name(candidate, other) and proof.says_in_order(corpus.text_of(other.record), candidate.text)
            if agrees and not contradiction(candidate.text, meaning):
                return Verdict("same", f"{other.record.file} defines it already.", ranked, certain=True)
            return Verdict("unsure", f"{other.record.file} defines it as “{shorten(meaning, 100)}”.", ranked)
    return Verdict("new", NOTHING_LIKE_IT, neighbours)


def judge_procedure(corpus: Corpus, candidate: Candidate) -> Verdict:
    words = Words.of(candidate.facets)
    neighbours = corpus.nearest(words)
    if not neighbours:
        return Verdict("new", NOTHING_LIKE_IT)
    namesakes = [other for other in neighbours if _same_name(candidate, other)]
    best = max(
        namesakes or neighbours, key=lambda other: max(_likeness(candidate, other) - _LIKE_NAME, 0) + other.score
    )
    ranked, path = first(best, neighbours), best.record.path
    if flipped := contradiction("\n".join(candidate.steps), corpus.text_of(best.record)):
        evidence = f"on: {flipped}"
        return Verdict("opposite", f"One of its steps contradicts {path} ({evidence}).", ranked, evidence=evidence)
    if namesakes:
        # A fold adds the steps, and would drop a description that came with them.
        purpose = terms(candidate.text) if candidate.steps else []
        if purpose and corpus.coverage(purpose, best.words.everything + terms(" ".join(candidate.steps))) < proof.HELD:
            return Verdict("unsure", f"{path} has the same name, and describes its purpose in other words.", ranked)
        return Verdict("same", f"{path} has the same name.", ranked)
    if _likeness(candidate, best) >= _LIKE_NAME or best.score >= _LIKE_TEXT:
        common = shared_words(corpus, words.everything, best.words.everything, candidate)
        evidence = f"shared: {common}"
        return Verdict("unsure", f"{path} may be the same procedure ({evidence}).", ranked, evidence=evidence)
    return Verdict("new", NOTHING_LIKE_IT, neighbours)


def judge_failure(corpus: Corpus, candidate: Candidate) -> Verdict:
    """The same mistake on another day is another failure: that is how it is counted."""
    words = Words.of(candidate.facets)
    neighbours = corpus.nearest(words)
    for other in neighbours:
        same_time = other.record.fact("time").startswith(candidate.time or clock.today())
        if (
            same_time
            and plain_words(other.record.title) == plain_words(candidate.title)
            and is_copy(corpus, words, other)
        ):
            return Verdict("same", f"{other.record.path} records it.", first(other, neighbours), certain=True)
    return Verdict("new", "It is a failure of its own.", neighbours)


def judge_by_title(corpus: Corpus, candidate: Candidate) -> Verdict:
    """The stock gate. A record of the same title is a copy if it has every word, and a question if not."""
    words = Words.of(candidate.facets)
    neighbours = corpus.nearest(words)
    for other in neighbours:
        record, ranked = other.record, first(other, neighbours)
        if record.live and plain_words(record.title) == plain_words(candidate.title):
            said = "\n".join(candidate.facets)
            if proof.has_every_word(corpus, other, said) and set(candidate.paths) <= set(record.paths):
                return Verdict("same", f"{record.path} records it.", ranked, certain=True)
            return Verdict("unsure", f"{record.path} has the same title, and says something else.", ranked)
    return Verdict("new", NOTHING_LIKE_IT, neighbours)
