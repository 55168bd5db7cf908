"""Two solutions are one lesson when their cause and fix agree. A similar problem alone does not make them so."""

import math
import posixpath
import re

from compound_kb.records import globs
from compound_kb.records.candidate import Candidate
from compound_kb.search import fitted, weights
from compound_kb.search.similarity import Corpus, Neighbour, Words
from compound_kb.search.terms import identifying_shapes, terms
from compound_kb.text import shorten
from compound_kb.writing.gate import proof
from compound_kb.writing.gate.verdict import NOTHING_LIKE_IT, Verdict, contradiction, first, is_copy, shared_words

_CLOSER_LOOK = 3
_MANIFESTS = ("package.json", "pyproject.toml", "Cargo.toml", "go.mod", "pom.xml", "build.gradle", "Gemfile")
_SAME_REMEDY = 0.4  # with the very same error, this share of the cause and fix is enough
_USUAL_WORDS = 200  # distinct terms in a lesson that is written out in full
_USUAL_RUNNER_UP = 0.2
_MAX_LEAD = 0.2  # in a small store any match leads by far
_FEW_WORDS = 8  # all of three words is no proof
_OTHER_FIX = 0.15
_AS_LIKELY_AS_NOT = 0.5


def features(corpus: Corpus, words: Words, neighbours: list[Neighbour]) -> list[dict[str, float]]:
    """What the fitted model sees of each of the nearest records."""
    near = neighbours[:_CLOSER_LOOK]
    # A near miss shares the problem's words. What the cause and fix add to those is what tells the two apart.
    opening = set(words.opening)
    insight = [term for term in words.remedy if term not in opening] or words.remedy or words.everything
    wholes = [other.words.everything for other in near]
    remedies = [corpus.vector(other.words.remedy or other.words.rest) for other in near]
    problems = [corpus.coverage(words.opening, other.vector) for other in neighbours[:10]]
    rows = zip(
        _pivoted(corpus.vector(insight), [other.vector for other in near], _USUAL_WORDS),
        _pivoted(corpus.vector(words.remedy), remedies, _USUAL_WORDS // 3),
        strict=True,
    )
    return [
        {
            "insight": insight_match,
            "passage": _best_passage(corpus, insight, wholes[rank]),
            "remedy": remedy_match,
            "lead": min(problems[rank] - max([*problems[:rank], *problems[rank + 1 :], _USUAL_RUNNER_UP]), _MAX_LEAD),
        }
        for rank, (insight_match, remedy_match) in enumerate(rows)
    ]


def _best_passage(corpus: Corpus, mine: list[str], other: list[str]) -> float:
    """The share of these words that one paragraph or so of the record holds. Scattered, they mean less."""
    rarity = corpus.rarity(mine)
    held = proof.weight_in_one_passage(rarity, other)
    return held / max(sum(rarity.values()), _FEW_WORDS * max(rarity.values(), default=1))


def _pivoted(mine: weights.Vector, others: list[weights.Vector], usual: int) -> list[float]:
    """Cosines, less the boost that a short record gets from every word that it happens to share."""
    return [weights.cosine(mine, other) * min(math.sqrt(len(other) / usual), 1) for other in others]


def judge(corpus: Corpus, candidate: Candidate) -> Verdict:
    """A fold hides the candidate behind the record, so a likely repeat is only a question until it is proved."""
    verdict = compare(corpus, candidate)
    if verdict.answer != "same":
        return verdict
    if not (gap := proof.gap(corpus, candidate, verdict) or _other_fit(corpus, candidate, verdict)):
        return verdict
    likeness = "has the same error" if verdict.same_error else "may be the same lesson"
    reason = f"{verdict.neighbours[0].record.path} {likeness}, but {gap}."
    return verdict._replace(answer="unsure", reason=reason, certain=False)


def _other_fit(corpus: Corpus, candidate: Candidate, verdict: Verdict) -> str:
    """Words that fit two records are those of the subject, and single out neither."""
    if verdict.certain or verdict.same_error:
        return ""
    near = list(verdict.neighbours)
    chances = map(fitted.load("gate").chance, features(corpus, Words.of(candidate.facets), near))
    fitting = [other for other, chance in zip(near, chances, strict=False) if chance >= _AS_LIKELY_AS_NOT]
    return f"so may {fitting[1].record.path}" if fitting[1:] else ""


def compare(corpus: Corpus, candidate: Candidate, worth_asking: float = 0) -> Verdict:
    """What is likely, which is enough for a warning or a link. A likeness below `worth_asking` is no question."""
    words = Words.of(candidate.facets)
    neighbours = corpus.nearest(words)
    if not neighbours:
        return Verdict("new", NOTHING_LIKE_IT)
    model = fitted.load("gate")
    chances = [model.chance(each) for each in features(corpus, words, neighbours)]
    copy = next((other for other in neighbours[:_CLOSER_LOOK] if is_copy(corpus, words, other)), None)
    same_error = next((other for other in neighbours if _shared_error(candidate, other)), None)
    best = copy or same_error or neighbours[0]
    neighbours = first(best, neighbours)
    record = best.record
    if flipped := contradiction(f"{candidate.title}\n{candidate.fix}", f"{record.title}\n{record.gist}"):
        evidence = f"on: {flipped}"
        reason = f"It advises the opposite of {record.path} ({evidence})."
        return Verdict("opposite", reason, neighbours, evidence=evidence)

    is_close = max(chances) >= model.thresholds["ask"] or best.score >= model.thresholds["similar"]
    is_close &= best.score >= worth_asking or chances[0] >= model.thresholds["fold"]
    if not (copy or same_error or is_close):
        return Verdict("new", NOTHING_LIKE_IT, neighbours)
    common = shared_words(corpus, words.remedy or words.everything, best.words.everything, candidate)
    evidence = ""
    if copy:
        same, reason = True, f"{record.path} says the same."
    elif same_error:
        same = corpus.coverage(words.remedy, best.words.everything) >= _SAME_REMEDY
        cause = f"and the same cause or fix ({common})" if same else "but describes its cause in other words"
        reason = f"{record.path} has the same error ({shorten(_shared_error(candidate, best), 70)}) {cause}."
    else:
        same = chances[0] >= model.thresholds["fold"]
        shared = common or shared_words(corpus, words.everything, best.words.everything, candidate)
        evidence = f"shared: {shared}"
        reason = f"{record.path} {'has the same cause and fix' if same else 'may be the same lesson'} ({evidence})."
    verdict = Verdict("unsure", reason, neighbours, evidence=evidence, same_error=bool(same_error and not copy))
    if same and (doubt := _doubt(corpus, candidate, best, bool(copy))):
        return verdict._replace(reason=f"{reason.removesuffix('.')}, but {doubt}.")
    return verdict._replace(answer="same", certain=bool(copy)) if same else verdict


def _shared_error(candidate: Candidate, other: Neighbour) -> str:
    stored = identifying_shapes(other.record.symptoms)
    own = identifying_shapes(candidate.symptoms) if stored else {}
    return next((said for shape, said in own.items() if shape in stored and len(terms(said)) >= 3), "")


def _doubt(corpus: Corpus, candidate: Candidate, other: Neighbour, copy: bool) -> str:
    """Why a fold would lose something, even though the lesson looks the same."""
    mine, theirs = _packages(corpus, candidate.paths), _packages(corpus, other.record.paths)
    if mine and theirs and mine.isdisjoint(theirs):
        return f"it is about {min(theirs)} and this is about {min(mine)}"
    stored_fix = terms(other.record.gist)
    if stored_fix and any(corpus.coverage(stored_fix, terms(tried)) >= 0.7 for tried in candidate.failed_attempts):
        return "this says that its fix did not work"
    amounts, stored_amounts = (set(re.findall(r"\b\d[\d.]*\w*", text)) for text in (candidate.fix, other.record.gist))
    if amounts and stored_amounts and amounts.isdisjoint(stored_amounts):
        return f"its fix says {min(stored_amounts).rstrip('.')} where this says {min(amounts).rstrip('.')}"
    if not copy and candidate.fix and corpus.coverage(terms(candidate.fix), other.words.everything) < _OTHER_FIX:
        return "this gives another fix"
    return ""


def _packages(corpus: Corpus, paths: list[str]) -> set[str]:
    """The packages of a monorepo that these paths lie in."""
    found = set()
    for path in paths:
        folder = globs.fixed_start(path)
        while folder and not any(corpus.has_file(f"{folder}/{name}") for name in _MANIFESTS):
            if posixpath.dirname(folder) in ("packages", "apps", "services", "crates") and folder != path:
                break
            folder = posixpath.dirname(folder)
        found.add(folder)
    return found - {""}
