"""What an agent should be told now, which is usually nothing. Light enough for the agent hook."""

from __future__ import annotations

import json
import math
import re

from compound_kb.search import fitted, relevance
from compound_kb.search.index import Index
from compound_kb.search.places import by_path
from compound_kb.search.schema import ANY
from compound_kb.search.terms import COMMON_WORDS, error_shape, openings, terms
from compound_kb.tables.kinds import RECALLED_KINDS
from compound_kb.wrappers import without_denials, without_wrappers

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

LIMIT = 3
_SHORTLIST = 8
_USUAL_RUNNER_UP = 0.8
_CLOSER_LOOK = 5
_PASSAGE_TERMS = 24
_PASSAGES = 4
_TEXT_LIMIT = 20_000
_ERROR_LINE = r"(?i)error|exception|fail|fatal|panic|cannot|denied|refused"


def recall(index: Index, text: str, paths: Sequence[str] = ()) -> list[dict[str, Any]]:
    """The stored fields of each fitting record, with `score`, `why` and `clues`; best first, not yet cut to LIMIT.

    `clues` has, for each way in which the record fits, what matched: error shapes, paths or terms.
    """
    if len(text) > _TEXT_LIMIT:
        text = f"{text[: _TEXT_LIMIT // 2]}\n{text[-_TEXT_LIMIT // 2 :]}"
    found: dict[int, tuple[float, str]] = {}
    clues: dict[int, dict[str, list[str]]] = {}
    sources = (
        ("error", [(key, 1.0, [shape]) for key, shape in _errors_in(index, text)] if text else []),
        ("path", [(key, score, [path]) for path in paths for key, score in by_path(index, [path], ANY)]),
        ("words", _by_words(index, without_wrappers(text)) if text else []),
    )
    for why, scored in sources:
        for key, score, matched in scored:
            clues.setdefault(key, {}).setdefault(why, []).extend(matched)
            found[key] = (max(score, found[key][0]), found[key][1]) if key in found else (score, why)
    best = sorted(found.items(), key=lambda item: -item[1][0])[: LIMIT * 4]
    return [index.fields(key) | {"score": score, "why": why, "clues": clues[key]} for key, (score, why) in best]


def by_error(index: Index, text: str) -> list[tuple[int, float]]:
    """The records with a symptom that this text repeats, whatever its paths, line numbers and ids."""
    return [(key, 1.0) for key in sorted({key for key, _ in _errors_in(index, text)})]


def _errors_in(index: Index, text: str) -> list[tuple[int, str]]:
    shape = error_shape(without_denials(text))
    query = """select id, shape from errors cross join kinds using (id)
               where opening in (select value from json_each(?)) and live"""
    rows = index.rows(query, json.dumps(openings(shape)))
    return sorted((key, stored) for key, stored in rows if f" {stored} " in f" {shape} ")


def _by_words(index: Index, text: str) -> list[tuple[int, float, list[str]]]:
    passages = _passages(text)
    if not passages:
        return []
    model, found = fitted.load("recall"), []
    # Each passage is one more chance of a match by accident, so the bar rises with their number.
    bar = model.thresholds["speak"] ** (1 / len(passages))
    for passage in passages:
        chances = [(key, model.chance(seen)) for key, seen in features(index, passage)]
        best = max((chance for _, chance in chances), default=0)
        if best >= bar:
            least = best * model.thresholds["beside"]
            found += [(key, chance, _shared(index, key, passage)) for key, chance in chances if chance >= least]
    return found


def _shared(index: Index, key: int, passage: list[str]) -> list[str]:
    """The telling terms of the passage that the record has too."""
    held = set(" ".join(index.rows("select * from words where rowid = ?", key)[0]).split())
    held.difference_update(terms(COMMON_WORDS))
    return [term for term in passage if term in held]


def _passages(text: str) -> list[list[str]]:
    """A short text whole; of a long one, its error lines and its opening sentences."""
    whole = list(dict.fromkeys(terms(text[:2000])))
    if len(whole) <= _PASSAGE_TERMS and len(text) <= 2000:
        return [whole] if len(whole) > 1 else []
    sentences = list(dict.fromkeys(filter(str.strip, re.split(r"\n|(?<=[.?!])\s", text))))
    errors = [sentence for sentence in sentences if re.search(_ERROR_LINE, sentence)]
    chosen = dict.fromkeys([*errors[:1], *errors[-2:], *sentences[: _PASSAGES * 2]])
    passages = (list(dict.fromkeys(terms(sentence[:600])))[:_PASSAGE_TERMS] for sentence in chosen)
    return [passage for passage in passages if len(passage) > 2][:_PASSAGES]


def features(index: Index, wanted: list[str]) -> list[tuple[int, dict[str, float]]]:
    """What the fitted model sees of the best few records."""
    fits = relevance.ranked(index, wanted, RECALLED_KINDS, _SHORTLIST)[:_CLOSER_LOOK]
    # In a small store one word in common looks rare, so it counts only where the text has no other to offer.
    telling = set(wanted).difference(terms(COMMON_WORDS))
    seen = []
    for fit in (fit for fit in fits if len(fit.shared & telling) >= (1 if len(telling) == 1 else 2)):
        rivals = [other.depth for other in fits if other is not fit]
        # In a small store any match leads by far, so a usual runner-up is assumed.
        if len(fits) < _CLOSER_LOOK:
            rivals.append(fit.depth * _USUAL_RUNNER_UP)
        lead = fit.depth - max(rivals)
        seen.append((fit.key, {"depth": math.log(fit.depth + 0.1), "coverage": fit.coverage, "lead": lead}))
    return seen
