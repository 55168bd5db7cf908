"""A small, redacted record of how each command went and what the user typed, since clients delete their transcripts.

It lies in the git directory, and all worktrees share it.
"""

import os
import signal
import sqlite3
from collections.abc import Callable, Generator, Mapping
from contextlib import closing, suppress
from functools import partial
from itertools import repeat
from pathlib import Path
from types import MappingProxyType
from typing import NamedTuple

from compound_kb.clients import discovery, reading
from compound_kb.errors import KbError
from compound_kb.repeats.outcomes import Outcome, Result, outcome_of
from compound_kb.repo.files import signature
from compound_kb.repo.repository import Repo
from compound_kb.transcripts.events import Transcript, day_of

FILE = "history.db"
MAX_COMMANDS = 100_000  # beyond which the oldest are forgotten
MAX_TURNS = 30_000
_TURN_CHARACTERS = 2000  # what lies beyond was pasted
_WAIT_SECONDS = 120
_WORTH_SHARING, _MOST_PROCESSES = 300, 3  # transcripts to read, and processes to read them
# A fork repeats its parent's events under the same conversation and ids, so those are kept once.
_SCHEMA = """
pragma synchronous = off;
create table if not exists files (id integer primary key, path text unique, signature text, conversation text,
                                  day text);
create table if not exists commands (file integer, conversation text, event text, day text, command text,
                                     result integer, complaints text, unique (conversation, event));
create table if not exists turns (file integer, conversation text, event text, day text, agent text, text text,
                                  provider text, unique (conversation, event));
create table if not exists notes (key text primary key, value text);
"""


class Turn(NamedTuple):
    """Something that the user typed."""

    conversation: str
    day: str
    agent: str  # the transcript's format
    text: str
    provider: str  # who served the agent's model, where the format says


class Digest(NamedTuple):
    """What the history keeps of one transcript."""

    conversation: str
    day: str
    commands: list[tuple[str | int, ...]]
    turns: list[tuple[str, ...]]


Digests = Mapping[tuple[Path, str], Digest]  # by the file, and its signature when it was read


class History:
    def __init__(self, repo: Repo) -> None:
        self._repo = repo
        path = repo.shared_state(FILE)
        try:
            os.makedirs(os.path.dirname(path), exist_ok=True)
            self._db = _connected(path)
        except (OSError, sqlite3.OperationalError):
            self._db = _connected(":memory:")  # a read-only `.git`: the transcripts that are left are read each time
        except sqlite3.DatabaseError:
            os.replace(path, f"{path}.damaged")
            self._db = _connected(path)

    def catch_up(
        self, progress: Callable[[int, int], None] = lambda done, total: None, at_hand: Digests = MappingProxyType({})
    ) -> None:
        """Record the conversations that are new or have grown. Those `at_hand` are not read again."""
        known = dict(self._db.execute("select path, signature from files"))
        found = ((path, signature(path)) for path in discovery.find(self._repo.root))
        changed = [(path, read_as) for path, read_as in found if known.get(str(path)) != read_as]
        if not changed:
            return
        with suppress(sqlite3.OperationalError), self._db:  # read-only, or busy for minutes: what is there will do
            unread = [path for path, read_as in changed if (path, read_as) not in at_hand]
            with closing(_read_all(unread, self._repo.root)) as others:
                for done, file in enumerate(changed):
                    progress(done, len(changed))
                    if read := at_hand.get(file) or next(others):
                        self._record(*file, read)
            for table, most in (("commands", MAX_COMMANDS), ("turns", MAX_TURNS)):
                self._db.execute(f"delete from {table} where rowid <= (select max(rowid) from {table}) - ?", (most,))

    def conversations(self, since: str = "") -> int:
        query = "select count(distinct conversation) from files where day >= ?"
        return int(self._db.execute(query, (since,)).fetchone()[0])

    def transcripts_of(self, conversation: str) -> list[Path]:
        """Its client may have deleted them since."""
        return [
            Path(path) for (path,) in self._db.execute("select path from files where conversation = ?", (conversation,))
        ]

    def outcomes(self, since: str = "") -> list[Outcome]:
        """Oldest first, with each conversation's commands together."""
        query = """select commands.conversation, commands.day, command, result, complaints from commands
                   join files on files.id = file where commands.day >= ? order by files.day, file, commands.rowid"""
        results = list(Result)
        return [
            Outcome(conversation, day, command, results[result], tuple(said.split("\n")) if said else ())
            for conversation, day, command, result, said in self._db.execute(query, (since,))
        ]

    def turns(self, since: str = "") -> list[Turn]:
        query = "select conversation, day, agent, text, provider from turns where day >= ? order by day, rowid"
        return list(map(Turn._make, self._db.execute(query, (since,))))

    @property
    def last_command(self) -> int:
        """Its number, which grows whenever a command is recorded."""
        return int(self._db.execute("select coalesce(max(rowid), 0) from commands").fetchone()[0])

    @property
    def last_turn(self) -> int:
        return int(self._db.execute("select coalesce(max(rowid), 0) from turns").fetchone()[0])

    def with_commands_after(self, number: int) -> set[str]:
        """The conversations that have run a command since the one with this number."""
        query = "select distinct conversation from commands where rowid > ?"
        return {row[0] for row in self._db.execute(query, (number,))}

    def note(self, key: str) -> str:
        row = self._db.execute("select value from notes where key = ?", (key,)).fetchone()
        return str(row[0]) if row else ""

    def set_note(self, key: str, value: str) -> None:
        with suppress(sqlite3.OperationalError), self._db:
            self._db.execute("insert or replace into notes values (?, ?)", (key, value))

    def _record(self, path: Path, read_as: str, read: Digest) -> None:
        (file,) = self._db.execute(
            """insert into files values (null, ?, ?, ?, ?)
               on conflict (path) do update set signature = excluded.signature, day = excluded.day returning id""",
            (str(path), read_as, read.conversation, read.day),
        ).fetchone()
        commands, turns = ([(file, *row) for row in rows] for rows in (read.commands, read.turns))
        self._db.executemany("insert or ignore into commands values (?, ?, ?, ?, ?, ?, ?)", commands)
        self._db.executemany("insert or ignore into turns values (?, ?, ?, ?, ?, ?, ?)", turns)


def _read_all(paths: list[Path], root: str) -> Generator[Digest | None, None, None]:
    if len(paths) < _WORTH_SHARING:
        yield from map(_read, paths, repeat(root))
        return
    from multiprocessing import Pool

    # Ctrl-C is for the parent, which ends the pool.
    with Pool(min(_MOST_PROCESSES, os.cpu_count() or 1), signal.signal, (signal.SIGINT, signal.SIG_IGN)) as pool:
        yield from pool.imap(partial(_read, root=root), paths, chunksize=20)


def _read(path: Path, root: str) -> Digest | None:
    try:
        return digest_of(reading.read(path, root, prose=False))
    except KbError:  # a harvest says what is wrong with the file
        return None


def digest_of(transcript: Transcript) -> Digest:
    """The same whether or not the transcript was read with its prose."""
    events = [event for event in transcript.events if event.role in ("human", "command", "note")]
    last_time = next((event.time for event in reversed(events) if event.time), "")
    read = Digest(transcript.conversation, day_of(last_time), [], [])
    for event in events:
        key = (read.conversation, event.id.removesuffix("-automated"), read.day)
        if event.role == "human":
            read.turns.append((*key, transcript.format, event.text[:_TURN_CHARACTERS], transcript.provider))
        elif event.role == "command":
            outcome = outcome_of(event, read.conversation, read.day)
            read.commands.append((*key, outcome.command, int(outcome.result), "\n".join(outcome.complaints)))
    return read


def _connected(path: str) -> sqlite3.Connection:
    db = sqlite3.connect(path, timeout=_WAIT_SECONDS)
    db.executescript(_SCHEMA)
    return db
