"""How close a candidate is to the stored records of its kind, by TF-IDF."""

from __future__ import annotations

import math
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from heapq import nlargest
from itertools import islice
from typing import NamedTuple

from compound_kb.records.record import Facets, Parsed, Record
from compound_kb.search import weights
from compound_kb.search.index import Index
from compound_kb.search.schema import OWN
from compound_kb.search.terms import terms

_SHORTLIST = 20  # records that full-text search hands over for a closer look
_SHORTLIST_TERMS = 48
_PLANNED_TERMS = 96
_FEWEST_TERMS = 12
_QUERY_BUDGET = 5000  # matches that the terms may bring up; past it, the commonest terms are left out
_TITLE_REPEATS = 2


class Words(NamedTuple):
    """The terms of each facet."""

    title: list[str]
    head: list[str]
    problem: list[str]
    remedy: list[str]
    rest: list[str]

    @classmethod
    def of(cls, facets: Facets) -> Words:
        return cls(*map(terms, facets))

    @property
    def everything(self) -> list[str]:
        return self.title * _TITLE_REPEATS + self.head + self.problem + self.remedy + self.rest

    @property
    def opening(self) -> list[str]:
        return self.title + self.head + self.problem


@dataclass
class Neighbour:
    record: Record
    words: Words
    score: float  # the cosine of the whole texts
    vector: weights.Vector = field(default_factory=dict)  # of its whole text


@dataclass
class _Known:
    record: Record
    words: Words
    facets: Facets | None = None  # of a planned record; the index has a stored one's
    vector: weights.Vector | None = None  # worked out at its first comparison

    @cached_property
    def terms(self) -> set[str]:
        return set(self.words.everything)


class Corpus:
    """The live records of some kinds, and those that a plan is about to add."""

    def __init__(self, index: Index, kinds: Sequence[str], among: str = OWN) -> None:
        self._index, self._kinds, self._among = index, kinds, among
        marks = ", ".join("?" * len(kinds))
        query = f"select id, file from records where live and {among} and kind in ({marks}) order by path"
        self._files: dict[int, str] = dict(index.rows(query, *kinds))
        self._planned: dict[str, list[_Known]] = {}
        self._stored: dict[int, _Known] = {}

    def __len__(self) -> int:
        return len(self._files)

    @property
    def files(self) -> Iterable[str]:
        return self._files.values()

    def replace_file(self, file: str, parsed: Iterable[Parsed]) -> None:
        self._planned[file] = [
            _Known(record, Words.of(facets), facets)
            for record, facets in parsed
            if record.live and record.kind in self._kinds
        ]

    def has_file(self, path: str) -> bool:
        inside = self._index.location.relative(path)
        return bool(inside) and os.path.exists(f"{self._index.location.root}/{inside}")

    def text_of(self, record: Record) -> str:
        """A record's words, starting with its problem."""
        for planned in self._planned.get(record.file, ()):
            if planned.record.path == record.path and planned.facets:
                return "\n".join([*planned.facets[2:], *planned.facets[:2]])
        rows = self._index.rows("select text from texts join records using (id) where path = ?", record.path)
        return str(rows[0][0]) if rows else record.gist

    def nearest(self, words: Words) -> list[Neighbour]:
        planned = [entry for entries in self._planned.values() for entry in entries]
        if not self._files and not planned:
            return []
        vector, found = self.vector(words.everything), []
        for other in self._shortlist(words) + self._likeliest(planned, vector):
            other.vector = other.vector or self.vector(other.words.everything)
            if score := weights.cosine(vector, other.vector):
                found.append(Neighbour(other.record, other.words, score, other.vector))
        return sorted(
            found,
            key=lambda neighbour: (
                -round(neighbour.score, 6),
                neighbour.record.file != "CLAUDE.md",
                neighbour.record.path,
            ),
        )

    def vector(self, document: list[str]) -> weights.Vector:
        return self._weights.vector(document)

    def rarity(self, document: Iterable[str]) -> dict[str, float]:
        """The inverse document frequency of each distinct term."""
        idf, unseen = self._weights
        return {term: idf.get(term, unseen) for term in document}

    def coverage(self, document: list[str], other: Iterable[str]) -> float:
        """The share of a text, weighted by rarity, that the other holds too."""
        rarity, held = self.rarity(document), set(other)
        return math.fsum(weight for term, weight in rarity.items() if term in held) / (math.fsum(rarity.values()) or 1)

    def _shortlist(self, words: Words) -> list[_Known]:
        """Of the stored records that the plan leaves as they are."""
        if all(file in self._planned for file in self._files.values()):
            return []
        found = self._index.matching(
            self._clues(words), (3, 2, 1.5, 1.5, 1), self._kinds, _SHORTLIST, among=self._among
        )
        known = (self._known(key) for key, _ in found)
        return [each for each in known if each.record.file not in self._planned]

    def _likeliest(self, planned: list[_Known], vector: weights.Vector) -> list[_Known]:
        """A shortlist of the planned records, by the weightiest terms of the candidate that each holds."""
        if len(planned) <= _SHORTLIST:
            return planned
        clues = set(nlargest(_PLANNED_TERMS, vector, key=vector.__getitem__))
        return nlargest(_SHORTLIST, planned, key=lambda other: sum(map(vector.__getitem__, clues & other.terms)))

    def _clues(self, words: Words) -> list[str]:
        """The rarest terms, by which full-text search draws up the shortlist."""
        rarity = self.rarity(words.everything)
        rarest = sorted(rarity, key=lambda term: (-rarity[term], term))
        unsampled = self._index.holders([term for term in rarest[:400] if term not in self._weights.idf])
        held = (term for term in rarest[:400] if term in self._weights.idf or term in unsampled)
        clues: list[str] = []
        matches = 0.0
        for term in islice(held, _SHORTLIST_TERMS):
            matches += len(self) * weights.share_of_records(rarity[term])
            if matches > _QUERY_BUDGET and len(clues) >= _FEWEST_TERMS:
                break
            clues.append(term)
        return clues

    def _known(self, key: int) -> _Known:
        if key not in self._stored:
            self._stored[key] = _Known(Record(**self._index.fields(key)), Words(*self._index.terms_of(key)))
        return self._stored[key]

    @cached_property
    def _weights(self) -> weights.Weights:
        owner = "own" if self._among == OWN else "shared"
        cache = self._index.location.worktree_state(f"weights-{owner}-{'-'.join(self._kinds)}.json")
        return weights.of_store(list(self._files), lambda key: Words(*self._index.terms_of(key)).everything, cache)
