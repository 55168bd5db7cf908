"""Whether a record holds what a candidate says. Likeness finds the record; only this lets the candidate go."""

import re

from compound_kb.records.candidate import Candidate
from compound_kb.search.similarity import Corpus, Neighbour
from compound_kb.search.stance import as_written
from compound_kb.search.terms import COMMON_WORDS, terms
from compound_kb.writing.gate.verdict import Verdict, contradiction, sentences

HELD = 0.8  # of a cause or a fix, weighted by rarity
_PASSAGE = 60  # terms
_MOST = 0.6
_ARTICLES = ("a", "an", "the")


def gap(corpus: Corpus, candidate: Candidate, verdict: Verdict) -> str:
    """What a solution says that the nearest record is not shown to say; empty if a fold would hide nothing."""
    other = verdict.neighbours[0]
    stored, text = other.words.everything, corpus.text_of(other.record)
    cause, fix = candidate.root_cause, candidate.fix or candidate.text

    def lacks(part: str) -> str:
        own = terms(part)
        retitled = terms(candidate.title) != other.words.title
        share = _held_in_passages(corpus, part, stored) if retitled else corpus.coverage(own, stored)
        if not own or share >= HELD:
            return ""
        absent = as_written([term for term in own if term not in stored], part)
        return f"has words that it lacks ({absent})" if absent else "is not in any one passage of it"

    if lacking := lacks(fix):
        return f"this fix {lacking}"
    if (added := numbers(fix) - numbers(text)) and (replaced := numbers(other.record.gist) - numbers(fix)):
        return f"its fix says {min(replaced)} where this says {min(added)}"
    if flipped := contradiction(cause, text):
        return f"this may give the opposite cause (on: {flipped})"
    if verdict.same_error and (not cause or corpus.coverage(terms(other.record.gist), terms(fix)) >= _MOST):
        return ""  # the same error, cured in the same way, is a recurrence however its cause is told
    # One word may be all that tells two lessons apart, and then both the cause and the fix name it.
    if subject := sorted(set(terms(cause)).intersection(terms(fix)).difference(stored, terms(COMMON_WORDS))):
        return f"this cause and fix turn on words that it lacks ({as_written(subject, cause)})"
    if cause:
        return (lacking := lacks(cause)) and f"this cause {lacking}"
    # With no cause to compare, only the problem can show that a shared fix is for the same fault.
    problem = terms(f"{candidate.title}\n{candidate.problem}")
    return "" if corpus.coverage(problem, stored) >= _MOST else "this gives no cause, and another problem"


def _held_in_passages(corpus: Corpus, text: str, stored: list[str]) -> float:
    """The share of a text that the record has, each sentence in one place. A long record has most words somewhere."""
    held = total = 0.0
    for own in map(terms, sentences(text)):
        rarity = corpus.rarity(own)
        held += weight_in_one_passage(rarity, stored, max(_PASSAGE, 2 * len(own)))
        total += sum(rarity.values())
    return held / (total or 1)


def weight_in_one_passage(rarity: dict[str, float], stored: list[str], length: int = _PASSAGE) -> float:
    passages = (rarity.keys() & stored[start : start + length] for start in range(0, len(stored), length // 3))
    return max((sum(map(rarity.__getitem__, passage)) for passage in passages), default=0)


def numbers(text: str) -> set[str]:
    """Terms leave most numbers out, and a version or a limit may be the whole difference."""
    return set(re.findall(r"(?<![\w.])\d+(?:\.\d+)*", text))


def has_every_word(corpus: Corpus, other: Neighbour, text: str) -> bool:
    stored = corpus.text_of(other.record)
    return set(terms(text)) <= set(other.words.everything) and numbers(text) <= numbers(stored)


def spelled(text: str) -> list[str]:
    """Stems, with the numbers and small words that terms drop: "before release" is not "after release"."""
    words = (word for word in re.findall(r"\w+[+#]*", text.casefold()) if word not in _ARTICLES)
    return [term for word in words for term in (word.isalpha() and terms(word)) or [word]]


def says_in_order(stored: str, text: str) -> bool:
    """Whether each word of the text is there, and in its order: "from A to B" is not "from B to A"."""
    remaining = iter(spelled(stored))
    return all(word in remaining for word in spelled(text))
