"""What this clone has seen: which records were given to agents or read by them, and in which conversations.

These counts are local. They order results and feed receipts, and never change a tracked file.
Most calls of the agent hook count nothing, so SQLite and the clock are loaded when they are used.
"""

from __future__ import annotations

import os

from compound_kb.repo.location import Location

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3
    from collections.abc import Iterable

FILE = "usage.db"
TOLD, READ, EXPOSED, RECURRED, CAUGHT = "told", "read", "exposed", "recurred", "caught"
MENTIONED = "mentioned"  # of something that waits for an answer, so it is no hit
ANNOUNCED = "announced"  # the same, to whoever commits
DISMISSED = "dismissed"  # it was told, and did not fit
# Of a learned guard: the agent went past it, the command then worked, and this machine has met its error.
OVERRIDDEN, OUTLIVED, MET_HERE = "overridden", "outlived", "met here"
# Of a guard: the mark of a change that it refused, of one that was committed all the same, and a commit searched.
REFUSED, LANDED, EXAMINED = "refused", "landed", "examined"
BEFORE_MERGE = "before merge"  # first refused by a check of the branch, so it may be committed and still stay out
HANDED_IN = "handed in"  # the conversation itself gave kb this record, or a repeat of it
SAID_AGAIN = "said again"  # by the user, though a line or a rule says it
TAUGHT, DECLINED = "taught", "declined"
CORRECTED, FAILED, ASKED = "corrected", "failed", "asked"  # of a conversation, not of a record
_HALF_LIFE_DAYS = 30  # of one hit; each further hit lengthens it
_COLD_AFTER_DAYS = 90
_HOT = 2.5
_REMIND_AFTER_DAYS = 14
_SCHEMA = """
pragma synchronous = off;
create table if not exists events (path text, event text,
                                   conversation text, day text, unique (path, event, conversation));
create index if not exists events_by_conversation on events (conversation);
"""


class Usage:
    def __init__(self, location: Location) -> None:
        self.file = location.shared_state(FILE)
        self._db: sqlite3.Connection | None = None

    def exists(self) -> bool:
        return os.path.exists(self.file)

    def note(self, event: str, paths: Iterable[str], conversation: str, day: str = "") -> list[str]:
        """Count each path once for a conversation, and return those that were not yet counted."""
        from compound_kb import clock

        db, day = self.database(), day or clock.today()
        paths = list(paths)
        try:
            with db:
                insert = "insert or ignore into events values (?, ?, ?, ?)"
                return [path for path in paths if db.execute(insert, (path, event, conversation, day)).rowcount]
        except db.OperationalError:
            return paths  # busy or read-only, and no count is worth a failure

    def news(self, event: str, waiting: list[str]) -> list[str]:
        """Those that no conversation has heard of lately. If there are any, all count as heard of today."""
        from compound_kb import clock

        last = {key: max(self.events(key, event).values(), default="") for key in waiting}
        unheard = [key for key, day in last.items() if not day or _days_since(day) >= _REMIND_AFTER_DAYS]
        claimed = self.note(event, waiting, f"on {clock.today()}") if unheard else []
        return [key for key in unheard if key in claimed]

    def noted(self, event: str, conversation: str) -> list[str]:
        query = "select path from events where conversation = ? and event = ?"
        return [path for (path,) in self.database().execute(query, (conversation, event))]

    def events(self, path: str, *kinds: str) -> dict[str, str]:
        """The day of each conversation in which one of these happened to a record."""
        if not self.exists():
            return {}
        query = f"select conversation, day from events where path = ? and event in ({', '.join('?' * len(kinds))})"
        return dict(self.database().execute(query, (path, *kinds)))

    def all_of(self, event: str) -> dict[str, dict[str, str]]:
        """`events` for every record at once."""
        found: dict[str, dict[str, str]] = {}
        if self.exists():
            query = "select path, conversation, day from events where event = ?"
            for path, conversation, day in self.database().execute(query, (event,)):
                found.setdefault(path, {})[conversation] = day
        return found

    def seen_in(self, conversation: str) -> set[str]:
        query = "select path from events where conversation = ? and event in (?, ?)"
        return {path for (path,) in self.database().execute(query, (conversation, TOLD, READ))}

    def heat(self, path: str) -> float:
        """Hits, fading with the time since the last. A record that was read counts double."""
        # Reads count once a day, since the hook and the harvest both see the same one.
        if days_read := set(self.events(path, READ).values()):
            days_read -= set(self.events(path, DISMISSED).values())  # it was read to see whether it fits
        hits = [*self.events(path, TOLD).values(), *days_read, *days_read]
        if not hits:
            return 0
        idle_days = max(_days_since(max(hits)), 0)
        return len(hits) * float(0.5 ** (idle_days / (_HALF_LIFE_DAYS * len(hits))))

    def tier(self, path: str, written: str) -> str:
        heat = self.heat(path)
        if heat >= _HOT:
            return "hot"
        return "cold" if heat < 0.125 and written and _days_since(written) > _COLD_AFTER_DAYS else "warm"

    def weight(self, path: str, written: str) -> float:
        return {"hot": 1.15, "warm": 1.0, "cold": 0.92}[self.tier(path, written)] if self.exists() else 1

    def database(self) -> sqlite3.Connection:
        if self._db is None:
            self._db = _database(self.file)
        return self._db


def _days_since(day: str) -> int:
    from compound_kb import clock

    return clock.days_since(day)


def _database(path: str) -> sqlite3.Connection:
    import sqlite3

    def connected(file: str) -> sqlite3.Connection:
        db = sqlite3.connect(file, timeout=2)
        db.executescript(_SCHEMA)
        return db

    def on_disk() -> sqlite3.Connection:
        os.makedirs(os.path.dirname(path), exist_ok=True)
        try:
            return connected(path)
        except sqlite3.OperationalError:
            raise
        except sqlite3.DatabaseError:
            os.replace(path, f"{path}.damaged")
            return connected(path)

    try:
        return on_disk()
    except (OSError, sqlite3.OperationalError):
        return connected(":memory:")
