"""Failures, holds, predictions and conflicts: what each must say, and how it is read.

This is the low part of `open_items`, which intake needs to check a candidate.
"""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from compound_kb import clock
from compound_kb.errors import KbError
from compound_kb.records import common, roles
from compound_kb.records.document import Document
from compound_kb.records.record import Parsed, Record
from compound_kb.text import one_line, printable

_CONFIDENCE_WORDS = {"very low": 0.1, "low": 0.3, "medium": 0.6, "high": 0.8, "very high": 0.95}
_OUTCOMES = {
    **dict.fromkeys(("true", "yes", "right", "correct", "hit"), "true"),
    **dict.fromkeys(("false", "no", "wrong", "incorrect", "miss"), "false"),
}


def confidence(text: str) -> str:
    said = one_line(text.lower().replace(",", ".").replace("-h", " h").replace("-l", " l"))
    number = re.fullmatch(r"(\d+(?:\.\d+)?|\.\d+) ?(%?)", said)
    value = float(number[1]) / (100 if number[2] else 1) if number else _CONFIDENCE_WORDS.get(said, -1)
    if not 0 <= value <= 1:
        raise KbError(f"`{text}` is not a confidence. Give 0 to 1 (0.8), a percentage (80%), or low, medium or high.")
    return f"{value:.4g}"


def outcome(text: str) -> str:
    if (meant := _OUTCOMES.get(text.strip().lower())) is None:
        raise KbError(f"`{text}` is not an outcome. Say `true` if the claim held, and `false` if not.")
    return meant


def _mode(text: str) -> str:
    if text.strip().lower() != "creative":
        raise KbError(f"`{text}` is not a mode. The only one is `creative`.")
    return "creative"


def _moment(text: str) -> str:
    hour = re.search(r"(?<!\d)\d\d:\d\d", text)
    return f"{clock.parse_date(text)} {hour[0] if hour else ''}".strip()


_SPELLINGS: dict[str, Callable[[str], str]] = {
    "expires": clock.parse_date,
    "due": clock.parse_date,
    "time": _moment,
    "confidence": confidence,
    "outcome": outcome,
    "mode": _mode,
}
_REQUIRED = {
    "hold": {"expires": "a hold needs `expires`, or it would bind for ever. Give its last day"},
    "prediction": {
        "confidence": "a prediction needs a `confidence`. Give one such as 0.8, 80% or high",
        "due": "a prediction needs a `due` date. Give the day on which it can be judged",
    },
}
SIDE_KEYS = ("first", "first_in", "second", "second_in")
_FACTS = {
    "failure": ("time", "scene", "error_type", "tool_calls"),
    "hold": ("expires", "release_when", "mode"),
    "prediction": ("confidence", "due", "outcome"),
    "conflict": SIDE_KEYS,
}
# The status while it is open and once it is closed, and the words by which people say the latter.
_STATUSES = {
    "failure": ("pending", "embedded", "embedded"),
    "hold": ("active", "retired", "retired|released|resolved|expired|closed|done|lifted|ended|cancel|inactive"),
    "prediction": ("open", "resolved", "resolved|closed|done"),
    "conflict": ("open", "resolved", "resolved|closed|done"),
}


def checked(kind: str, values: dict[str, Any]) -> dict[str, str]:
    """A candidate's dates and numbers in their stored spelling."""
    for key, complaint in _REQUIRED.get(kind, {}).items():
        if not values.get(key):
            raise KbError(f"{complaint}.")
    spellings = _SPELLINGS | {"expires": clock.parse_until, "due": clock.parse_until}
    return {key: spell(values[key]) for key, spell in spellings.items() if values.get(key)}


def faults(record: Record) -> Iterator[tuple[str, str]]:
    """What a stored record lacks or misspells: the key, and the complaint."""
    required = _REQUIRED.get(record.kind, {}) if record.live else {}
    yield from ((key, f"{said[0].upper()}{said[1:]}.") for key, said in required.items() if not record.fact(key))
    for key in sorted(record.facts.keys() & _SPELLINGS):
        try:
            _SPELLINGS[key](record.fact(key))
        except KbError as error:
            yield key, str(error)


def read(kind: str, path: str, name_in_store: str, document: Document) -> list[Parsed]:
    if not common.may_be_record(name_in_store):
        return []
    parsed = common.parse(path, kind, document, roles.text_by_role(document))
    record = parsed.record
    for key in filter(document.values, _FACTS[kind]):
        record.facts[key] = list(map(printable, document.values(key)))
        if key in _SPELLINGS:
            with suppress(KbError):  # kept as it is, for `faults` to name
                record.facts[key] = [_SPELLINGS[key](record.fact(key))]
    opened, closed, words = _STATUSES[kind]
    if re.fullmatch(r"(?i)\W*(pending|open|tbd|unknown|null)?\W*", record.fact("outcome")):
        record.facts.pop("outcome", None)
    is_closed = re.match(words, document.value("status").lower()) or record.fact("outcome") in _OUTCOMES.values()
    record.status = closed if is_closed else opened
    if record.superseded_by:
        record.status = "superseded"
    record.date = record.date or common.date_in(document.value("set"), record.fact("time"))
    return [parsed]
