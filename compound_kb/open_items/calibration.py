"""How well stated confidence matched what happened."""

import math
from collections import defaultdict
from collections.abc import Iterable
from statistics import fmean
from typing import Any, NamedTuple

from compound_kb.records import open_items
from compound_kb.records.record import Record

MIN_FOR_A_VERDICT = 5
_BANDS = ((0.5, "under 50%"), (0.7, "50–69%"), (0.9, "70–89%"), (math.inf, "90% and up"))
_STANDARD_ERRORS = 2


class Bet(NamedTuple):
    confidence: float
    came_true: bool
    area: str


def calibration(records: Iterable[Record]) -> dict[str, Any]:
    predictions = [record for record in records if record.kind == "prediction" and record.live]
    bets = [
        Bet(float(record.fact("confidence")), record.fact("outcome") == "true", record.topic.lower())
        for record in predictions
        if record.fact("outcome") and not any(open_items.faults(record))
    ]
    bands, areas = defaultdict(list), defaultdict(list)
    for bet in sorted(bets):
        bands[next(name for limit, name in _BANDS if bet.confidence < limit)].append(bet)
        areas[bet.area].append(bet)
    return {
        "resolved": len(bets),
        "open": sum(record.status == "open" for record in predictions),
        "brier": round(fmean((bet.confidence - bet.came_true) ** 2 for bet in bets), 3) if bets else None,
        "lean": _lean(bets),
        "by_confidence": [{"band": band, **_tally(group)} for band, group in bands.items()],
        "by_area": [
            {"area": area, **_tally(areas[area]), "lean": _lean(areas[area])} for area in sorted(areas) if area
        ],
    }


def _tally(bets: list[Bet]) -> dict[str, Any]:
    hits = sum(bet.came_true for bet in bets)
    stated = round(fmean(bet.confidence for bet in bets), 2)
    return {"count": len(bets), "hits": hits, "hit_rate": round(hits / len(bets), 2), "confidence": stated}


def _lean(bets: list[Bet]) -> str | None:
    """None from too few. A lean is named only where chance would seldom explain it."""
    if len(bets) < MIN_FOR_A_VERDICT:
        return None
    # Saying 10% is being 90% sure of the opposite.
    shortfall = sum((bet.confidence - bet.came_true) * (1 if bet.confidence >= 0.5 else -1) for bet in bets)
    spread = math.sqrt(sum(bet.confidence * (1 - bet.confidence) for bet in bets))
    if abs(shortfall) <= _STANDARD_ERRORS * spread:
        return "no clear lean"
    return "overconfident" if shortfall > 0 else "underconfident"
