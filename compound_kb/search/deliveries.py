"""Each occasion on which the hook gave a lesson, and those that were dismissed. Light enough for the agent hook."""

from __future__ import annotations

import json

from compound_kb.search.terms import terms
from compound_kb.search.usage import DISMISSED, TOLD, Usage

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from typing import Any

    Clues = dict[str, list[str]]  # what matched, under `error`, `path` or `words`

_KEPT = 500  # beside the dismissed ones, which stay
_LONGEST_PLAIN_WORD = 15
_PATH_MARKS = str.maketrans("/._-", "    ")
# Made by the first delivery, so that an older usage.db opens where it cannot be written.
_TABLE = """create table if not exists deliveries (id integer primary key, path text, conversation text, time text,
                                                   why text, clues text, dismissed integer default 0)"""
_COLUMNS = ("id", "path", "conversation", "time", "why", "clues", "dismissed")


def note(usage: Usage, records: Sequence[dict[str, Any]], conversation: str, text: str) -> None:
    from compound_kb import clock

    time = clock.now().isoformat(timespec="seconds")
    insert = "insert into deliveries (path, conversation, time, why, clues) values (?, ?, ?, ?, ?)"
    try:
        with usage.database() as db:
            db.execute(_TABLE)
            for record in reversed(records):  # so that the best is listed first
                clues = json.dumps(_redacted(record["clues"], text))
                db.execute(insert, (record["path"], conversation, time, record["why"], clues))
            db.execute("delete from deliveries where id <= last_insert_rowid() - ? and not dismissed", (_KEPT,))
    except usage.database().OperationalError:
        return  # busy or read-only, and the lesson matters more than the note of it


def latest(usage: Usage, only_dismissed: bool = False) -> list[dict[str, Any]]:
    """The newest first."""
    if not usage.exists():
        return []
    db = usage.database()
    try:
        rows = db.execute("select * from deliveries where dismissed >= ? order by id desc", (only_dismissed,))
        found = [dict(zip(_COLUMNS, row, strict=True)) for row in rows]
    except db.OperationalError:
        return []  # nothing was given yet
    return [each | {"clues": json.loads(each["clues"]), "dismissed": bool(each["dismissed"])} for each in found]


def mark(usage: Usage, dismissed: Mapping[int, bool]) -> None:
    """Dismiss or restore deliveries by their ids. A dismissed one is no hit."""
    changed = [each for each in latest(usage) if dismissed.get(each["id"], each["dismissed"]) != each["dismissed"]]
    with usage.database() as db:
        for each in changed:
            before, after = (DISMISSED, TOLD) if each["dismissed"] else (TOLD, DISMISSED)
            db.execute("update deliveries set dismissed = not dismissed where id = ?", (each["id"],))
            db.execute(
                "update or replace events set event = ? where path = ? and event = ? and conversation = ?",
                (after, each["path"], before, each["conversation"]),
            )


def without_dismissed(usage: Usage, records: list[dict[str, Any]], text: str) -> list[dict[str, Any]]:
    """Only the records for which this occasion has a clue that was not dismissed."""
    dismissed: dict[str, Clues] = {}
    for each in latest(usage, only_dismissed=True):
        for why, clues in each["clues"].items():
            dismissed.setdefault(each["path"], {}).setdefault(why, []).extend(clues)
    kept = []
    for record in records:
        if record["path"] not in dismissed:
            kept.append(record)
        elif better := _better(_redacted(record["clues"], text), dismissed[record["path"]]):
            kept.append(record | {"why": better[0]})
    return kept


def _better(clues: Clues, dismissed: Clues) -> list[str]:
    """The ways of fitting that bring something new, the surest first."""
    better = [why for why in clues if why not in dismissed or set(clues[why]).difference(dismissed[why])]
    # The output around an error differs at each sighting, and it is still the same error.
    return [why for why in better if why != "words" or "error" not in clues or "error" in better]


def _redacted(clues: Clues, text: str) -> Clues:
    """Terms and error shapes are the lesson's own, but it too may hold a secret or an address."""
    in_paths = [word for path in clues.get("path", ()) for word in path.translate(_PATH_MARKS).split(" ")]
    is_plain = all(word.isalpha() and len(word) <= _LONGEST_PLAIN_WORD for word in (*clues.get("words", ()), *in_paths))
    if not text or (is_plain and "@" not in text):
        return {why: list(dict.fromkeys(found)) for why, found in clues.items()}

    from compound_kb.redact import redact  # slow to load

    safe = redact(text)
    hidden = set(terms(text)).difference(terms(safe)) if safe != text else set()
    return {
        why: list(dict.fromkeys(redact(clue) for clue in found if clue not in hidden)) for why, found in clues.items()
    }
