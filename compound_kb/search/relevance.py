"""How well a record fits some terms. Full-text search draws up a shortlist, and this puts it in order."""

from __future__ import annotations

import math

from compound_kb.search.index import Index
from compound_kb.search.terms import COMMON_WORDS, MIN_RECORDS, terms

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

_FACET_WEIGHTS = (3, 2, 1.5, 1, 1)  # title, head, problem, remedy, rest
# A lesson repeats what it is about, so a word's fifth use still counts. BM25's usual 1.2 gives up much sooner.
_SATURATION = 6
_TITLE_BONUS = 0.3
_USUAL_LENGTH = 3500  # characters of terms
_QUERY_BUDGET = 2500  # records that one query's terms may bring up; past it, the commonest terms are left out


class Fit:
    def __init__(self, key: int, parts: dict[str, float]) -> None:
        self.key = key
        self.parts = parts  # for each shared term, its rarity times how much the record dwells on it
        self.depth = sum(parts.values())


def ranked(index: Index, wanted: Sequence[str], kinds: Sequence[str], limit: int, live_only: bool = True) -> list[Fit]:
    """For a search, where the best of the store is wanted however poor, so that rarity in the store is what counts."""
    stored, holders = index.rows("select count(*) from files")[0][0], index.holders(wanted)
    size = max(stored, MIN_RECORDS)
    padding = dict.fromkeys(terms(COMMON_WORDS), size - stored) if stored < size else {}
    held = {term: min(holders.get(term, 0) + padding.get(term, 0), size) for term in wanted}
    rarity = {term: math.pow(1.02 - math.log(count + 1, size + 1), 0.6) for term, count in held.items()}
    return ranked_by(index, rarity, holders, kinds, limit, live_only)


def ranked_by(
    index: Index,
    rarity: dict[str, float],
    holders: dict[str, int],
    kinds: Sequence[str],
    limit: int,
    live_only: bool = True,
) -> list[Fit]:
    asked: list[str] = []
    for term in sorted(holders, key=holders.__getitem__):
        if not asked or sum(map(holders.__getitem__, [*asked, term])) <= _QUERY_BUDGET:
            asked.append(term)
    weights = [weight * 1.2 / _SATURATION for weight in _FACET_WEIGHTS]
    fits = []
    for key, _ in index.matching(asked, weights, kinds, limit, live_only):
        facets = [f" {facet} " for facet in index.rows("select * from words where rowid = ?", key)[0]]
        damping = _SATURATION * (0.25 + 0.75 * sum(map(len, facets)) / _USUAL_LENGTH)
        parts = {}
        for term in holders:
            spaced = f" {term} "
            counts = [facet.count(spaced) for facet in facets]
            if not any(counts):
                continue
            uses = sum(count * weight for count, weight in zip(counts, _FACET_WEIGHTS, strict=True))
            parts[term] = rarity[term] * (uses / (uses + damping) + _TITLE_BONUS * bool(counts[0]))
        fits.append(Fit(key, parts))
    return sorted(fits, key=lambda fit: -fit.depth)
