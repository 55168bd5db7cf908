"""How rare each term is in a store: TF-IDF's inverse document frequency.

scikit-learn takes a hundred times as long to import as Python to start, so the gate must do without it. It fits the
weights of a large store, which are kept until the store has changed by a fifth. A small store changes with each
lesson, and its few records are counted directly, by the same formula.
"""

import json
import math
import os
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from itertools import repeat
from operator import mul, truediv
from typing import NamedTuple

from compound_kb.search.schema import VERSION
from compound_kb.search.terms import COMMON_WORDS, MIN_RECORDS, terms

SAMPLE = 200  # records from which the rarity of words is learned
_DRIFT = 0.2

Vector = dict[str, float]


@cache
def _damped(uses: int) -> float:
    return 1 + math.log(uses)


class Weights(NamedTuple):
    idf: dict[str, float]
    unseen: float  # of a term that no sampled record holds

    def vector(self, document: Iterable[str]) -> Vector:
        """Sublinear term frequency times rarity, at unit length."""
        uses = Counter(document)
        raw = list(map(mul, map(self.idf.get, uses, repeat(self.unseen)), map(_damped, uses.values())))
        return dict(zip(uses, map(truediv, raw, repeat(math.hypot(*raw))), strict=True))


def cosine(one: Vector, other: Vector) -> float:
    shared = one.keys() & other.keys()
    return min(math.fsum(map(mul, map(one.get, shared), map(other.get, shared))), 1.0)


def share_of_records(idf: float) -> float:
    """About how many of the records hold a term that is this rare."""
    return math.exp(1 - idf)


def counted(documents: list[list[str]]) -> Weights:
    holders = Counter(term for document in documents for term in set(document))
    unseen = math.log(1 + len(documents)) + 1
    return Weights({term: unseen - math.log(1 + count) for term, count in holders.items()}, unseen)


def fitted(documents: list[list[str]]) -> Weights:
    from sklearn.feature_extraction.text import TfidfVectorizer

    vocabulary = ["", *sorted({term for document in documents for term in document})]  # no document holds the first
    idf = TfidfVectorizer(analyzer=list, vocabulary=vocabulary).fit(documents).idf_.tolist()
    return Weights(dict(zip(vocabulary, idf, strict=True)), idf[0])


def of_store(ids: list[int], document: Callable[[int], list[str]], file_name: str) -> Weights:
    """`ids` are the store's records, and `file_name` keeps its fitted weights."""
    if len(ids) < SAMPLE:
        return counted([*map(document, ids), *[terms(COMMON_WORDS)] * (MIN_RECORDS - len(ids))])
    with suppress(OSError, ValueError, KeyError, TypeError), open(file_name, "rb") as file:
        kept = json.load(file)
        gone = len(set(kept["sample"]).difference(ids)) / len(kept["sample"])
        if kept["version"] == VERSION and max(gone, abs(len(ids) / kept["size"] - 1)) <= _DRIFT:
            return Weights(kept["idf"], kept["unseen"])
    sample = ids[:: len(ids) // SAMPLE + 1]
    weights = fitted(list(map(document, sample)))
    with suppress(OSError):  # a read-only checkout fits each time
        with open(f"{file_name}.{os.getpid()}", "w", encoding="ascii") as target:
            json.dump({"version": VERSION, "size": len(ids), "sample": sample, **weights._asdict()}, target)
        os.replace(target.name, file_name)
    return weights
