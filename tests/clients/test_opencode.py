"""OpenCode's plugin file, its events and its conversations, without the client itself."""

import json
import sqlite3
from contextlib import closing

from guarding import guard_file

PLUGIN = ".opencode/plugins/kb.js"
RULE = "From now on, always use pnpm instead of npm in this repo."
TABLES = """
create table if not exists session (id primary key, parent_id, directory, permission, revert);
create table if not exists message (id, session_id, time_created, data);
create table if not exists part (id, message_id, session_id, time_updated, data);
"""


def said(repo, session, text, second, parent=None, folder=None):
    path, time = repo.home / ".local/share/opencode/opencode.db", (4_000_000_000 + second) * 1000
    path.parent.mkdir(parents=True, exist_ok=True)
    info, part = json.dumps({"role": "user", "time": {"created": time}}), json.dumps({"type": "text", "text": text})
    with closing(sqlite3.connect(path)) as db, db:
        db.executescript(TABLES)
        db.execute("replace into session values (?, ?, ?, null, null)", (session, parent, str(folder or repo.root)))
        db.execute("insert into message values (?, ?, ?, ?)", (f"msg_{second}", session, time, info))
        db.execute("insert into part values (?, ?, ?, ?, ?)", (f"prt_{second}", f"msg_{second}", session, time, part))
    return path


def waiting(repo):
    repo.kb("harvest", "--background")
    return " ".join(each["title"] for each in repo.json("inbox")["proposals"])


def test_the_plugin_is_removed_only_while_it_is_unedited(bare):
    bare.write("opencode.json", "{}")
    bare.kb("init", "--yes")
    plugin = bare.read(PLUGIN)
    bare.write(PLUGIN, plugin.replace("\n", "\r\n").encode())
    bare.kb("init", "--remove", "--yes")
    assert not (bare.root / PLUGIN).exists()

    bare.write(PLUGIN, edited := plugin.replace("600_000", "60_000"))
    bare.kb("init", "--yes")
    bare.kb("init", "--remove", "--yes")
    assert bare.read(PLUGIN) == edited != plugin


def test_a_guard_refuses_a_patch_and_a_new_file(repo):
    guard_file(repo, "no-naive-time", {"type": "forbid", "pattern": "utcnow", "bad": ["utcnow"], "good": ["now"]})
    repo.commit()
    calls = {
        "apply_patch": {"patchText": "*** Begin Patch\n*** Add File: a.py\n+utcnow\n*** End Patch"},
        "write": {"filePath": "a.py", "content": "utcnow"},
    }
    for tool, args in calls.items():
        event = {"opencode_event": "tool.execute.before", "directory": str(repo.root), "session": "ses_1"}
        answer = repo.kb("hook", stdin=json.dumps(event | {"tool": tool, "args": args})).stdout
        assert "no-naive-time" in json.loads(answer)["refusal"]


def test_only_this_projects_own_sessions_are_read_and_again_when_they_grow(repo):
    said(repo, "ses_1", RULE, 1)
    said(repo, "ses_2", "From now on, always use ruff instead of flake8 in this repo.", 2, parent="ses_1")
    database = said(repo, "ses_3", "From now on, always use uv instead of pip in this repo.", 3, folder=repo.home)
    before = database.read_bytes()

    first = waiting(repo)

    assert "pnpm" in first and "ruff" not in first and "pip" not in first
    assert database.read_bytes() == before
    (pointer,) = (repo.root / ".git/kb/opencode").iterdir()
    assert "pnpm" not in pointer.read_text()
    said(repo, "ses_1", "From now on, always use vitest instead of jest in this repo.", 4)
    assert "vitest" in waiting(repo)

    database.write_text("no database at all")
    assert "OpenCode's database could not be read" in waiting(repo) + repo.kb("status").stdout


def test_an_export_is_read_by_name(repo):
    parts = [{"type": "text", "text": RULE}, {"type": "text", "text": "Never use yarn here.", "synthetic": True}]
    export = json.dumps({"info": {"id": "ses_1"}, "messages": [{"info": {"role": "user"}, "parts": parts}]}, indent=2)
    repo.write("whole.json", export)
    repo.write("cut.json", export[:-9])

    (proposal,) = repo.json("harvest", "--dry-run", "whole.json")["proposals"]

    assert "pnpm" in proposal["title"]
    assert "cut.json is cut off" in repo.kb("harvest", "--dry-run", "cut.json", code=2).stderr
