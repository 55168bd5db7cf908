"""Which of many records are like each other, without comparing each with all."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from compound_kb.search.similarity import Words
from compound_kb.search.terms import COMMON_WORDS, MIN_RECORDS, terms

_CLUES = 48  # the weightiest terms of a record, by which its neighbours are found
_NEIGHBOURS = 8
_AT_ONCE = 250


def alike_pairs(records: Iterable[Words], weakest: float) -> Iterator[tuple[int, int, float]]:
    """Positions and likeness: the mean TF-IDF cosine of the whole texts, of their openings, and of cause and fix."""
    import numpy
    from sklearn.preprocessing import normalize

    views = _vectors(iter(records))
    clues = normalize(_weightiest(views[0]))
    transposed, count = clues.T.tocsr(), clues.shape[0]
    seen: set[tuple[int, int]] = set()
    for start in range(0, count, _AT_ONCE):
        rough = (clues[start : start + _AT_ONCE] @ transposed).toarray()
        nearest = numpy.argpartition(-rough, min(_NEIGHBOURS, count - 1), axis=1)[:, : _NEIGHBOURS + 1]
        found = {
            (min(start + row, column), max(start + row, column))
            for row, columns in enumerate(nearest.tolist())
            for column in columns
            if column != start + row and rough[row, column] >= weakest / 2
        }
        if pairs := sorted(found - seen):
            seen.update(pairs)
            ones, others = map(list, zip(*pairs, strict=True))
            sums = sum(numpy.asarray(view[ones].multiply(view[others]).sum(axis=1)).ravel() for view in views)
            scores = (numpy.asarray(sums) / len(views)).tolist()
            yield from ((*pair, score) for pair, score in zip(pairs, scores, strict=True) if score >= weakest)


def _vectors(records: Iterator[Words]) -> list[Any]:
    import numpy
    from scipy.sparse import vstack
    from sklearn.feature_extraction import FeatureHasher
    from sklearn.feature_extraction.text import TfidfTransformer

    hasher = FeatureHasher(input_type="string", alternate_sign=False, dtype=numpy.float32)
    batches: list[list[Any]] = [[], [], []]
    while batch := list(islice(records, _AT_ONCE)):
        # Hashing is the cost, so each term is hashed once and the whole is a sum.
        opening = hasher.transform(words.opening for words in batch)
        remedy = hasher.transform(words.remedy or words.rest or words.opening for words in batch)
        others = hasher.transform(words.title + (words.rest if words.remedy else []) for words in batch)
        for held, view in zip(batches, (opening + remedy + others, opening, remedy), strict=True):
            held.append(view)
    counts = [vstack(each, format="csr") for each in batches]
    padding = [hasher.transform([terms(COMMON_WORDS)])] * (MIN_RECORDS - counts[0].shape[0])
    weights = TfidfTransformer(sublinear_tf=True).fit(vstack([counts[0], *padding], format="csr"))
    return [weights.transform(each, copy=False) for each in counts]


def _weightiest(vectors: Any) -> Any:
    """Each row with only its heaviest terms, of those that another row has too."""
    import numpy

    kept = vectors.copy()
    kept.data[numpy.bincount(kept.indices)[kept.indices] < 2] = 0
    for start, end in zip(kept.indptr[:-1], kept.indptr[1:], strict=True):
        row = kept.data[start:end]
        row[row.argsort(kind="stable")[:-_CLUES]] = 0
    kept.eliminate_zeros()
    return kept
