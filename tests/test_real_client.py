"""The whole loop with the real Claude Code client and a scripted model. It needs --run-client, Linux and npm."""

import json
import subprocess
import sys
import time
from pathlib import Path

import pytest

pytestmark = pytest.mark.client
PACKAGE = "@anthropic-ai/claude-code@2.1.358"
ERROR = "sqlite3.OperationalError: no such table: orders"
CORRECTION = "No, don't use pip in this repo. Always install packages with uv."
DATABASE = """import sqlite3
db = sqlite3.connect(":memory:")
def migrate():
    db.execute("create table orders (id)")
"""
COUNTING = 'import store\nprint(store.db.execute("select count(*) from orders").fetchone())\n'


@pytest.fixture
def client(tmp_path):
    folder = tmp_path / "client"
    subprocess.run(["npm", "install", "--no-audit", "--no-fund", "--prefix", folder, PACKAGE], check=True)
    return str(folder / "node_modules/.bin/claude")


def say(text):
    return {"type": "text", "text": text}


def use(tool, **given):
    return {"type": "tool_use", "name": tool, "input": given}


def converse(repo, client, prompt, *replies, flags=()):
    """The text of each request to the model. It returns once the harvest that the hook started has finished."""
    ledger = repo.root / ".git/kb/ledger.json"
    ledger.unlink(missing_ok=True)
    command = [client, "-p", prompt, *flags, "--permission-mode", "manual", "--allowedTools", "Bash,Read,Edit"]
    driver = ("unshare", "-rn", sys.executable, Path(__file__).with_name("scripted_client.py"))
    requests = json.loads(repo.run(*driver, stdin=json.dumps({"command": command, "replies": replies})).stdout)
    assert len(requests) == len(replies)
    deadline = time.monotonic() + 200
    while not ledger.exists() and time.monotonic() < deadline:
        time.sleep(0.1)
    assert ledger.exists(), "no harvest followed the conversation"
    return [json.dumps(request, ensure_ascii=False) for request in requests]


def test_a_lesson_goes_from_one_conversation_to_the_next(bare, client, tmp_path):
    repo = bare
    del repo.env["KB_NOW"]  # the client dates its transcripts by the real clock
    (tmp_path / "tmp").mkdir(mode=0o700)
    repo.env |= dict.fromkeys(("TMPDIR", "CLAUDE_CODE_TMPDIR", "XDG_RUNTIME_DIR"), str(tmp_path / "tmp"))
    repo.write(".gitignore", "__pycache__/\n")
    repo.write("store.py", DATABASE)
    report = str(repo.write("report.py", COUNTING))
    repo.write("export.py", COUNTING)
    repo.kb("init", "--yes")
    repo.commit()

    converse(
        repo,
        client,
        "The report crashes. Please fix it.",
        [use("Bash", command="python report.py")],
        [use("Read", file_path=report)],
        [
            say("The cause is that the in-memory database starts empty, and only store.migrate() creates its tables."),
            use("Edit", file_path=report, old_string="import store\n", new_string="import store\nstore.migrate()\n"),
        ],
        [use("Bash", command="python report.py")],
        [say("Fixed by calling store.migrate() before the first query. Shall I pip install a table formatter?")],
    )
    converse(repo, client, CORRECTION, [say("Understood.")], flags=["--continue"])

    assert repo.status() == " M report.py\n"
    waiting = repo.json("inbox")["proposals"]
    assert f"{len(waiting)} new lessons in the inbox" in repo.run("git", "commit", "-qam", "Fix the report").stderr
    (lesson,) = (each["path"] for each in waiting if each["kind"] == "solution")
    conventions = [each["title"] for each in waiting if each["kind"] == "convention"]
    repo.kb("inbox", "accept", *(each["id"] for each in waiting))
    repo.git("commit", "-qm", "Record two lessons")
    assert repo.status() == "" and ERROR in repo.git("show", f"HEAD:{lesson}")

    before, after = converse(
        repo, client, "Run the export.", [use("Bash", command="python export.py")], [say("That error is known.")]
    )

    assert any("with uv" in title for title in conventions) and all(title in before for title in conventions)
    assert "kb: what this repository has learned" not in before
    advice = after[after.index("kb: what this repository has learned that may explain this error") :]
    advice = advice[: advice.index(f"Read: {lesson}") + len(f"Read: {lesson}")]
    assert "store.migrate()" in advice
    assert repo.json("status")["warnings"] == [] and repo.json("inbox")["proposals"] == []
    print(*conventions, advice.replace("\\n", "\n"), sep="\n")
