"""OpenCode's one database of conversations, which is only ever opened read-only.

The rest of kb knows a conversation as a file that changes when it does. So each gets a pointer in the local state:
a file that names the session, holds none of its words, and is dated by the session's last change.
"""

import json
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path

from compound_kb.errors import KbError
from compound_kb.repo import files
from compound_kb.repo.location import Location
from compound_kb.text import short_hash
from compound_kb.transcripts.lines import Json, Records, as_text, decoded
from compound_kb.transcripts.project import Project

POINTER_KEY = "opencode_database"


def pointers(project: Project) -> Iterator[Path]:
    data = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share").absolute()
    database = data / "opencode" / (os.environ.get("OPENCODE_DB") or "opencode.db")
    if not os.path.isfile(database):
        return
    try:
        changes = _last_changes(database, project)
    except sqlite3.Error as error:  # no reason to hold up the other agents' conversations
        from compound_kb.repo.log import record_unread

        record_unread(Location(project.root), f"OpenCode's database could not be read ({error.sqlite_errorname})")
        return
    folder = Path(Location(project.root).shared_state("opencode"))
    for session, milliseconds in changes.items():
        path, changed = folder / f"{short_hash(session)}.json", milliseconds * 1_000_000
        with suppress(OSError):  # in a sandbox, where the pointers stay as they were
            if not path.exists() or path.stat().st_mtime_ns != changed:
                files.replace(path, json.dumps({POINTER_KEY: str(database), "session": session}).encode())
                os.utime(path, ns=(changed, changed))
        yield path


def exported(pointer: Json) -> Json:
    """The session, in the shape that `opencode export` prints."""
    database, session = Path(as_text(pointer[POINTER_KEY])).absolute(), (as_text(pointer.get("session")),)
    try:
        with _opened(database) as db:
            db.execute("begin")  # one snapshot, since OpenCode may be writing
            about = db.execute("select directory, permission, revert from session where id = ?", session).fetchone()
            rows = db.execute("select id, data from message where session_id = ? order by time_created, id", session)
            messages: dict[str, Json] = {id: {"info": decoded(data) | {"id": id}, "parts": []} for id, data in rows}
            for message, data in db.execute(
                "select message_id, data from part where session_id = ? order by id", session
            ):
                if message in messages:
                    messages[message]["parts"].append(decoded(data))
    except sqlite3.Error as error:
        raise KbError(f"Cannot read {database}: {error}. Name a file from `opencode export` instead.") from None
    directory, permission, revert = about or ("", None, None)
    info = next(iter(Records([f'{{"permission": {permission or "null"}}}'])), {})
    return {"info": info | {"directory": directory, "revert": decoded(revert)}, "messages": list(messages.values())}


def _last_changes(database: Path, project: Project) -> dict[str, int]:
    with _opened(database) as db:
        sessions = db.execute("select id, directory from session where parent_id is null").fetchall()
        ours = {folder for folder in {folder for _, folder in sessions} if project.contains(as_text(folder))}
        last_part = "select max(time_updated) from part where session_id = ?"
        changes = {id: db.execute(last_part, (id,)).fetchone()[0] for id, folder in sessions if folder in ours}
    return {id: changed for id, changed in changes.items() if isinstance(changed, int)}


def _opened(database: Path) -> closing[sqlite3.Connection]:
    return closing(sqlite3.connect(f"{database.as_uri()}?mode=ro", uri=True))
