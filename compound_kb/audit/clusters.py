"""Clusters of solutions that teach the same lesson."""

import posixpath
import shlex
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice

from compound_kb.audit.advice import Advice, advise, some
from compound_kb.audit.survey import Survey
from compound_kb.records.record import Record
from compound_kb.search import fitted
from compound_kb.search.alike import alike_pairs
from compound_kb.search.schema import OWN
from compound_kb.search.similarity import Corpus, Neighbour, Words
from compound_kb.search.terms import identifying_shapes
from compound_kb.text import shorten
from compound_kb.writing.gate import solutions
from compound_kb.writing.gate.verdict import contradiction

_ALIKE = 0.45
_ALIKE_IF_LINKED = 0.55  # whoever linked the two had read both, and still wrote the second
_JOINS = 0.37  # a third lesson needs less, since it must be like both of a pair
_JOINS_SHARE = 0.6  # of the pair's own likeness: being like two copies is being like one lesson
_WEAKEST = 0.15
_SHORT = 150  # terms
_MAX_JUDGED = 100
_SAME_ERROR = 0.2  # added to the likeness


def clusters(survey: Survey) -> Iterator[Advice]:
    rows = survey.view.index.rows(
        f"select id, path from records where live and {OWN} and kind = 'solution' order by path"
    )
    if len(rows) < 2:
        return
    records = [survey.catalog.find(path) for _, path in rows]
    errors = [identifying_shapes(record.symptoms) for record in records]
    near: dict[int, dict[int, float]] = defaultdict(dict)
    pairs = []
    for one, other, likeness in alike_pairs((Words(*survey.view.index.terms_of(key)) for key, _ in rows), _WEAKEST):
        if errors[one].keys() & errors[other].keys():
            likeness += _SAME_ERROR
        likeness = min(likeness, 1)
        near[one][other] = near[other][one] = likeness
        if likeness >= _ALIKE:
            pairs.append((-round(likeness, 4), one, other))
    retold = set(_retold(survey, [key for key, _ in rows], records, near))
    pairs += [(-round(near[one][other], 4), one, other) for one, other in retold]
    taken: set[int] = set()
    for _, one, other in sorted(pairs):
        if one in taken or other in taken or survey.catalog.told_apart(records[one], records[other]):
            continue
        likeness = near[one][other]
        if likeness < _ALIKE_IF_LINKED and _are_linked(survey, records[one], records[other]):
            continue
        members = [one, other]
        for third in _like_the_pair(near, one, other):
            told_apart = (survey.catalog.told_apart(records[third], records[member]) for member in members)
            if third not in taken and not any(told_apart):
                members.append(third)
        taken.update(members)
        error = next((said for shape, said in errors[one].items() if shape in errors[other]), "")
        evidence = "the same cause and fix" if (one, other) in retold else f"{likeness:.0%} alike"
        evidence += f", with the same error: {shorten(error, 70)}" if error else ""
        yield _advice(survey, [records[member] for member in members], likeness, evidence)


def _like_the_pair(near: dict[int, dict[int, float]], one: int, other: int) -> Iterator[int]:
    floor = min(max(near[one][other] * _JOINS_SHARE, _JOINS), _ALIKE)
    for third in sorted((near[one].keys() | near[other].keys()) - {one, other}):
        to_pair = (near[one].get(third, 0), near[other].get(third, 0))
        if sum(to_pair) / 2 >= floor or max(to_pair) >= _ALIKE:
            yield third


def _retold(
    survey: Survey, keys: list[int], records: list[Record], near: dict[int, dict[int, float]]
) -> Iterator[tuple[int, int]]:
    """A short note shares few words with the long lesson that it retells, so the gate's model judges it."""
    index, model = survey.view.index, fitted.load("gate")
    corpus = Corpus(index, ("solution",))
    best = {one: max(others.values()) for one, others in near.items()}
    doubtful = sorted((one for one in best if best[one] < _ALIKE), key=lambda one: (-best[one], one))
    worded = ((one, Words(*index.terms_of(keys[one]))) for one in doubtful)
    for one, words in islice((each for each in worded if len(each[1].everything) <= _SHORT), _MAX_JUDGED):
        nearest = sorted(near[one], key=lambda other: -near[one][other])[:3]
        neighbours = [Neighbour(records[other], Words(*index.terms_of(keys[other])), 0) for other in nearest]
        if words.remedy and model.chance(solutions.features(corpus, words, neighbours)[0]) >= model.thresholds["fold"]:
            yield one, nearest[0]


def _are_linked(survey: Survey, one: Record, other: Record) -> bool:
    return any(posixpath.basename(a.path) in survey.text(b.path) for a, b in ((one, other), (other, one)))


def _advice(survey: Survey, members: list[Record], likeness: float, evidence: str) -> Advice:
    one, other = members[:2]
    if flipped := contradiction(f"{one.title}\n{one.gist}", f"{other.title}\n{other.gist}"):
        message = (
            f"It is like {other.path}, but advises the opposite (on: {flipped}). "
            f"Retire the one that is wrong with `kb resolve`, or say `distinct_from: {other.path}`."
        )
        return advise("update", "contradiction", one.path, 1, message, likeness)
    # The one that says most needs the least added to it.
    kept = max(members[:2], key=lambda record: (len(record.recurred), len(survey.text(record.path)), -len(record.path)))
    others = [record.path for record in members if record is not kept]
    command = shlex.join(["kb", "merge", _ref(survey, kept.path), _ref(survey, others[0])])
    message = (
        f"It may be the same lesson as {some(others)} ({evidence}). "
        f"Run `{command}`{', and so on' if others[1:] else ''}, "
        "or if they differ say so with `distinct_from`."
    )
    return advise("consolidate", "duplicate", kept.path, 1, message, likeness)


def _ref(survey: Survey, path: str) -> str:
    """The slug, where that names it alone."""
    slug = posixpath.basename(path).removesuffix(".md")
    named = survey.catalog.linked(Record("", "", ""), [slug])
    return slug if [record.path for record in named] == [path] and not slug.startswith("-") else path
