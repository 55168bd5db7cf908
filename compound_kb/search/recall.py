"""What an agent should be told now, which is usually nothing. Light enough for the agent hook."""

from __future__ import annotations

import json

from compound_kb.search.index import Index
from compound_kb.search.places import by_path
from compound_kb.search.schema import ANY
from compound_kb.search.terms import error_shape, openings
from compound_kb.wrappers import without_denials, without_wrappers

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

LIMIT = 3
_TEXT_LIMIT = 20_000
_ONLY_NAMED = 0.4  # a text says what it is about better than the files that it names do


def recall(index: Index, text: str, paths: Sequence[str] = ()) -> list[dict[str, Any]]:
    """The stored fields of each fitting record, with `score`, `why` and `clues`; best first, not yet cut to LIMIT.

    `clues` has, for each way in which the record fits, what matched: error shapes, paths or terms.
    """
    if len(text) > _TEXT_LIMIT:
        text = f"{text[: _TEXT_LIMIT // 2]}\n{text[-_TEXT_LIMIT // 2 :]}"
    found: dict[int, tuple[float, str]] = {}
    clues: dict[int, dict[str, list[str]]] = {}
    named = _ONLY_NAMED if text else 1
    sources = (
        ("error", [(key, 1.0, [shape]) for key, shape in _errors_in(index, text)] if text else []),
        ("path", [(key, score * named, [path]) for path in paths for key, score in by_path(index, [path], ANY)]),
        ("words", _by_words(index, text) if text else []),
    )
    for why, scored in sources:
        for key, score, matched in scored:
            clues.setdefault(key, {}).setdefault(why, []).extend(matched)
            found[key] = (max(score, found[key][0]), found[key][1]) if key in found else (score, why)
    best = sorted(found.items(), key=lambda item: -item[1][0])[: LIMIT * 4]
    return [index.fields(key) | {"score": score, "why": why, "clues": clues[key]} for key, (score, why) in best]


def _by_words(index: Index, text: str) -> list[tuple[int, float, list[str]]]:
    from compound_kb.search import by_words  # the hook on a file has no words to weigh

    return by_words.fitting(index, without_wrappers(text))


def by_error(index: Index, text: str) -> list[tuple[int, float]]:
    """The records with a symptom that this text repeats, whatever its paths, line numbers and ids."""
    return [(key, 1.0) for key in sorted({key for key, _ in _errors_in(index, text)})]


def _errors_in(index: Index, text: str) -> list[tuple[int, str]]:
    shape = error_shape(without_denials(text))
    query = """select id, shape from errors cross join kinds using (id)
               where opening in (select value from json_each(?)) and live"""
    rows = index.rows(query, json.dumps(openings(shape)))
    return sorted((key, stored) for key, stored in rows if f" {stored} " in f" {shape} ")
