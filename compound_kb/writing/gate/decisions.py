"""A decision is never folded. The question is whether it replaces one, and words alone seldom prove that."""

import re

from compound_kb.records.candidate import Candidate
from compound_kb.records.decisions.names import number_of
from compound_kb.records.record import Facets
from compound_kb.search.similarity import Corpus, Neighbour, Words
from compound_kb.search.stance import Stance
from compound_kb.search.terms import terms
from compound_kb.text import shorten
from compound_kb.writing.gate import proof
from compound_kb.writing.gate.verdict import NOTHING_LIKE_IT, Verdict, contradiction, first, is_copy, shared_words

_REPLACEMENT = re.compile(
    r"(?i)\b(instead|rather than|replac\w+|no longer|drop\w*|remov\w+|retir\w+|revert\w*|revers\w+|abandon\w*|stop\w*"
    r"|(?:mov|switch|migrat|go)\w* (?:\w+ ){0,4}(?:to|from|off|away|back)|in favou?r of|supersed\w+)\b"
)
_ASK = 0.13
_ASK_IF_REPLACING = 0.07
_CLEAR_FIT = 0.6  # of the words in `reverses`, the share that the record's title and decision must hold
_CLEAR_LEAD = 0.25
_NOT_ITS_SUBJECT = frozenset(
    terms("use using adopt choose chose choice decision decide earlier previous old original adr")
)


def judge(corpus: Corpus, candidate: Candidate) -> Verdict:
    words = Words.of(candidate.facets)
    neighbours = corpus.nearest(words)
    own = f"{candidate.title}\n{candidate.decision or candidate.text}"
    for other in neighbours[:3]:
        if (
            proof.says_in_order(other.record.title, candidate.title)
            and not Stance.of(candidate.title).contradictions(Stance.of(other.record.title))
            and is_copy(corpus, words, other)
            and proof.has_every_word(corpus, other, own)
            and not contradiction(own, f"{other.record.title}\n{other.record.gist}")
        ):
            return Verdict("same", f"{other.record.path} records it.", first(other, neighbours), certain=True)
    if candidate.reverses:
        return _paired(corpus, candidate, neighbours)
    replacing = _REPLACEMENT.search(f"{own}\n{candidate.context}")
    if not neighbours or neighbours[0].score < (_ASK_IF_REPLACING if replacing else _ASK):
        return Verdict("new", NOTHING_LIKE_IT, neighbours)
    best = neighbours[0]
    common = shared_words(corpus, words.everything, best.words.everything, candidate)
    hint = f", and this one says “{shorten(replacing[0], 40)}”" if replacing else ""
    return Verdict("unsure", f"It may replace {best.record.path}: they share a subject ({common}){hint}.", neighbours)


def _paired(corpus: Corpus, candidate: Candidate, neighbours: list[Neighbour]) -> Verdict:
    """Find the record that `reverses` describes."""
    sought = [term for term in terms(candidate.reverses) if term not in _NOT_ITS_SUBJECT]
    described = corpus.nearest(Words.of(Facets())._replace(title=sought))
    stance = Stance.of(candidate.reverses)
    number = re.search(r"(?i)\b(?:adr|decision)[- #]*(\d+)\b", candidate.reverses)

    def fit(other: Neighbour) -> float:
        """A record that merely mentions those words, or that rejects them, is not the one."""
        if number and number_of(other.record.path) == int(number[1]):
            return 2
        chosen = f"{other.record.title}. {other.record.gist}"
        if set(stance.favoured) & set(Stance.of(chosen).opposed) - set(Stance.of(other.record.title).favoured):
            return 0
        return (corpus.coverage(sought, other.words.title) + corpus.coverage(sought, terms(chosen))) / 2

    pool = list({other.record.path: other for other in [*described, *neighbours]}.values())
    if not described and not (number and pool):
        reason = f"It reverses “{shorten(candidate.reverses, 80)}”, and no live decision says that."
        return Verdict(
            "unpaired", f"{reason} Name the record with --supersedes, or record this alone with --new.", neighbours
        )
    fits = {other.record.path: fit(other) for other in pool}
    ranked = sorted(pool, key=lambda other: -fits[other.record.path] - other.score)
    best, *rivals = (fits[other.record.path] for other in ranked)
    path = ranked[0].record.path
    if best >= _CLEAR_FIT and best - max(rivals, default=0) >= _CLEAR_LEAD:
        return Verdict("opposite", f"It reverses “{shorten(candidate.reverses, 80)}”, which is {path}.", ranked, True)
    return Verdict("unsure", f"It reverses “{shorten(candidate.reverses, 80)}”, which may be {path}.", ranked)
