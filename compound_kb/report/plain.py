"""kb's own terms in words that a first reader knows."""

from compound_kb.records.record import Record
from compound_kb.tables.kinds import status_today
from compound_kb.text import printable

_KINDS = {"regression": "boot line"}
_STATUSES = {
    ("guard", "proven"): "passes its examples",
    ("guard", "unproven"): "not tested on examples",
    ("failure", "embedded"): "has a guard",
    ("failure", "pending"): "no guard yet",
}
_LABELS = {
    "basis": "How we know",
    "scene": "During",
    "type": "Checks for",
    "bad": "Refuses",
    "good": "Allows",
    "after_recurrences": "Earlier repeats",
    "promoted_to": "Also written in",
    "fault": "Broken because",
}
_VALUES = {
    ("basis", "observed"): "It was seen to happen.",
    ("basis", "inferred"): "It was reasoned out, and not seen.",
    ("basis", "assumed"): "It was assumed, and not checked.",
    ("type", "forbid"): "a new line that matches the pattern",
    ("type", "require"): "a new line whose file lacks what it requires",
    ("type", "together"): "a change that leaves out the files it requires",
    ("type", "command"): "an agent's command that matches the pattern",
    ("type", "scene"): "an agent that starts this work, or uses a tool that it does not allow",
    ("type", "script"): "a failure of the script",
}
_IN_THE_TEXT = ("reason", "cure", "proved")  # facts of a guard that its text repeats, and its stamp


def times(count: int) -> str:
    return {1: "once", 2: "twice"}.get(count, f"{count:,} times")


def kind(record: Record) -> str:
    return _KINDS.get(record.kind, record.kind)


def status(record: Record) -> str:
    today = status_today(record.as_fields())
    return _STATUSES.get((record.kind, today), printable(record.shown_status) if today == "unknown" else today)


def facts(record: Record) -> dict[str, list[str]]:
    """Those that only some kinds have."""
    return {
        _LABELS.get(key, key.replace("_", " ").capitalize()): [
            _VALUES.get((key, each), each) for each in (said[:1] if key == "fault" else said)
        ]
        for key, said in {"basis": [record.basis], **record.facts}.items()
        if key not in _IN_THE_TEXT
    }
