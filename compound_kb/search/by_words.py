"""Which records a prompt or an error is about, going by its words. Light enough for the agent hook."""

from __future__ import annotations

import math
import re

from compound_kb.search import background, fitted, relevance
from compound_kb.search.index import Index
from compound_kb.search.terms import terms
from compound_kb.tables.kinds import RECALLED_KINDS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_SHORTLIST = 8
_CLOSER_LOOK = 4
_USUAL_RUNNER_UP = 0.8
_PASSAGE_TERMS = 24
_PASSAGES = 4
_ERROR_LINE = r"(?i)error|exception|fail|fatal|panic|cannot|denied|refused"
_BACKGROUND_RECORDS = 20  # what is known of other projects weighs as much as so many records of this one
_LARGEST_FITTED = 80  # records; a larger store is not taken to be likelier still to hold an answer
_LONGEST_FITTED = 2000  # characters
_RARE_IN_RECORDS, _RARE_IN_MESSAGES = 0.01, 0.005  # shares below which one word is no rarer than another
_WEIGHT_OF_RECORDS = 0.6
_TELLING = 0.35  # rarity
_EVERYDAY = 0.02  # share of messages; however well two such words match, they are only the day's business


def fitting(index: Index, text: str) -> list[tuple[int, float, list[str]]]:
    """Each record with its chance, and the telling terms that it shares with the text."""
    seen = list(candidates(index, text))
    if not seen:
        return []
    model = fitted.load("recall")
    found = [(key, model.chance(features), clues) for key, features, clues in seen]
    best = max(chance for _, chance, _ in found)
    if best < model.thresholds["speak"]:
        return []
    return [each for each in found if each[1] >= best * model.thresholds["beside"]]


def candidates(index: Index, text: str) -> Iterator[tuple[int, dict[str, float], list[str]]]:
    """The best few records for each passage, with what the fitted model sees of them, and their clues."""
    passages = _passages(_without_addresses(text, index.location.root))
    counted = f"select count(*) from (select 1 from kinds where live and kind in {RECALLED_KINDS} limit ?)"
    size = index.rows(counted, _LARGEST_FITTED)[0][0] if passages else 0
    if not size:
        return
    stored = index.rows("select count(*) from files")[0][0]
    usual_here = background.Table(index.location.shared_state(background.LOCAL_FILE))
    for passage in passages:
        holders = index.holders(passage)
        rarity = {term: _rarity(term, holders.get(term, 0), stored, usual_here.share(term)) for term in passage}
        total = sum(rarity.values())
        fits = relevance.ranked_by(index, rarity, holders, RECALLED_KINDS, _SHORTLIST)[:_CLOSER_LOOK]
        for fit in fits:
            clues = [term for term in passage if term in fit.parts and rarity[term] >= _TELLING]
            if len(clues) < 3 and all(background.share_of_messages(term) >= _EVERYDAY for term in clues):
                continue
            rivals = [other.depth for other in fits if other is not fit]
            # In a small store any match leads by far, so a usual runner-up is assumed.
            rival = max(rivals if len(fits) == _CLOSER_LOOK else [*rivals, fit.depth * _USUAL_RUNNER_UP])
            features = {
                "depth": math.log(fit.depth + 0.1),
                "second_clue": math.log(fit.depth - max(fit.parts.values()) + 0.1),
                "rank": min(fit.depth / rival, 1) if rival else 1,
                "coverage": sum(rarity[term] for term in fit.parts) / total,
                "rarity": total / len(passage),
                "length": math.log(min(len(text), _LONGEST_FITTED) + 20),
                "store": math.log(size),
            }
            yield fit.key, features, clues


def _rarity(term: str, holders: int, stored: int, share_here: float) -> float:
    """From 0 to 1. The record that matches is left out of the count, or in a store of three no word would be rare."""
    expected = background.share(term) * _BACKGROUND_RECORDS
    in_records = _surprise((max(holders - 1, 0) + expected) / (stored + _BACKGROUND_RECORDS), _RARE_IN_RECORDS)
    in_messages = _surprise(background.share_of_messages(term), _RARE_IN_MESSAGES)
    at_large = in_records * _WEIGHT_OF_RECORDS + in_messages * (1 - _WEIGHT_OF_RECORDS)
    return min(at_large, _surprise(share_here, _RARE_IN_MESSAGES))


def _surprise(share: float, rare: float) -> float:
    return max(math.log(share + rare, rare), 0)


def _without_addresses(text: str, root: str) -> str:
    """The repository's own folder, and what follows a link's host, name the project and not the matter."""
    text = text.replace(f"{root}/", " ")
    return re.sub(r"(?<=://)([^\s/]+)\S*", r"\1", text) if "://" in text else text


def _passages(text: str) -> list[list[str]]:
    """A short text whole; of a long one, its error lines and its opening sentences."""
    whole = _wanted(text[:2000])
    if len(whole) <= _PASSAGE_TERMS and len(text) <= 2000:
        return [whole] if len(whole) > 1 else []
    sentences = list(dict.fromkeys(filter(str.strip, re.split(r"\n|(?<=[.?!])\s|(?<=[。？！])", text))))
    errors = [sentence for sentence in sentences if re.search(_ERROR_LINE, sentence)]
    chosen = dict.fromkeys([*errors[:1], *errors[-2:], *sentences[: _PASSAGES * 2]])
    passages = (_wanted(sentence[:600])[:_PASSAGE_TERMS] for sentence in chosen)
    return [passage for passage in passages if len(passage) > 2][:_PASSAGES]


def _wanted(text: str) -> list[str]:
    return background.without_small_talk(list(dict.fromkeys(terms(text))))
