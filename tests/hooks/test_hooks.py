"""What `kb hook` tells an agent, and when it keeps quiet."""

import json

import pytest
from hook_events import failure, prompt, send, touch
from lessons import LOCKED, LOCKED_PATH, PNPM, POSTGRES, POSTGRES_PATH, REDIS, REDIS_PATH, WEBHOOK, WEBHOOK_PATH

ERROR = LOCKED["symptoms"][0]
PAYING = "src/billing/hooks.py"


@pytest.fixture
def stocked(repo):
    repo.write(PAYING, "pass\n")
    repo.store(LOCKED, WEBHOOK)
    repo.commit()
    return repo


def lesson(repo, name, fields="", fix="Do it the other way.", day="2027-02-01"):
    text = f"---\ndate: {day}\n{fields}\n---\n\n# Lesson {name}\n\n## Fix\n\n{fix}\n"
    repo.write(f"docs/solutions/{name}.md", text)


def named(told):
    return [line.rpartition("/")[2].removesuffix(".md") for line in told.splitlines() if line.startswith("  Read: ")]


def test_an_error_that_only_names_a_lessons_file_brings_nothing(stocked):
    assert not failure(stocked, f"CONFLICT (content): Merge conflict in {PAYING}")
    assert WEBHOOK_PATH in touch(stocked, PAYING)


def test_a_lesson_comes_once_on_a_prompt_an_error_or_a_file(stocked):
    told = failure(stocked, f"tests/test_orders.py:12: in save\nE   {ERROR}\n1 failed")
    assert all(part in told for part in (LOCKED["title"], LOCKED["fix"], LOCKED_PATH)) and len(told.splitlines()) == 4
    asked = "Why do parallel pytest workers lock the SQLite database?"
    assert not failure(stocked, ERROR) and not prompt(stocked, asked)
    assert LOCKED_PATH in prompt(stocked, asked, "two")

    assert WEBHOOK["fix"] in touch(stocked, PAYING)
    assert not touch(stocked, "src/billing/new.py", tool="Write")
    assert WEBHOOK_PATH in touch(stocked, PAYING, agent_id="a-subagent")
    assert WEBHOOK_PATH in touch(stocked.at("src"), "billing/hooks.py", "three", "Read")

    assert not touch(stocked, LOCKED_PATH, "four", "Read") and not failure(stocked, ERROR, "four")
    assert stocked.status() == ""


def test_silence(stocked):
    assert not send(stocked, "SessionStart", source="startup")
    assert not prompt(stocked, "Add a dark mode to the settings page")
    assert not prompt(stocked, f"<task-notification>{ERROR}</task-notification>")
    assert not failure(stocked, "NameError: name 'total' is not defined")
    assert not failure(stocked, ERROR, is_interrupt=True)
    assert not touch(stocked, "src/ui/theme.py") and not touch(stocked, f"../elsewhere/{PAYING}")
    assert not send(stocked, "PreToolUse", tool_name="Bash", tool_input={"command": "ls"})
    assert not send(stocked, "Stop") and not send(stocked, "AnEventOfNextYear")


def test_the_start_brings_this_branchs_lessons_and_what_waits(stocked):
    stocked.git("switch", "-qc", "refunds")
    stocked.write("src/billing/refunds.py", "pass\n")
    stocked.commit()
    stocked.propose(PNPM, flags=())

    told = send(stocked, "SessionStart", source="startup")

    assert WEBHOOK_PATH in told and LOCKED_PATH not in told and "1 lesson from earlier conversations" in told
    assert not send(stocked, "SessionStart", source="compact") and not touch(stocked, PAYING)


def test_a_start_before_the_first_commit(bare):
    bare.write("app.py", "")
    assert not send(bare, "SessionStart", source="startup")


def test_a_worktree_has_its_own_lessons(stocked):
    stocked.git("worktree", "add", "-q", "../side")
    side = stocked.at("../side")
    lesson(side, "side-only", "paths: [src/ui/**]")

    assert named(touch(side, "src/ui/a.py", env={"CLAUDE_PROJECT_DIR": str(stocked.root)})) == ["side-only"]
    assert not touch(stocked, "src/ui/a.py", "two")


def test_codex(stocked):
    def ran(session, response):
        call = {"tool_name": "Bash", "tool_input": {"command": ["bash", "-lc", "pytest"]}}
        return send(stocked, "PostToolUse", session, tool_response=response, **call)

    patch = f"*** Begin Patch\n*** Update File: {PAYING}\n*** End Patch"
    assert WEBHOOK_PATH in send(stocked, "PreToolUse", tool_name="apply_patch", tool_input={"command": patch})
    reading = {"command": f"sed -n '1,80p' {PAYING}; ls"}
    assert WEBHOOK_PATH in send(stocked, "PreToolUse", "two", tool_name="Bash", tool_input=reading)
    assert LOCKED_PATH in ran("a", f"Process exited with code 1\nOutput:\n{ERROR}")
    assert LOCKED_PATH in ran("b", {"exit_code": 1, "output": ERROR})
    assert LOCKED_PATH in ran("c", ERROR)
    assert not ran("d", f"Exit code: 0\n{ERROR}") and not ran("d", "parallel pytest workers lock the SQLite database")


def test_what_was_superseded_is_never_given(repo):
    asked = "Should background jobs for order mail be queued in Redis?"
    repo.store(REDIS, LOCKED | {"paths": ["src/db/**"]})
    assert REDIS_PATH in prompt(repo, asked, "before")

    better = {"kind": "solution", "title": "Test on Postgres", "fix": "Start a server.", "supersedes": LOCKED_PATH}
    assert all(each["written"] for each in repo.store(POSTGRES | {"supersedes": REDIS_PATH}, better))

    repo.write("src/db/pool.py", "")
    told = [prompt(repo, asked), failure(repo, ERROR), touch(repo, "src/db/pool.py"), send(repo, "SessionStart", "two")]
    told += [repo.kb("recall", text).stdout for text in (asked, ERROR)]
    assert not any(old in each for old in (REDIS_PATH, LOCKED_PATH) for each in told)
    assert POSTGRES_PATH in prompt(repo, "Are jobs queued as rows in Postgres, in the order's transaction?", "three")


def test_the_budgets(repo):
    for number in range(40):
        lesson(repo, f"{'long-' * 30}{number}", f"paths: [part{number // 5}/**]", "Take care of this. " * 300)
    lesson(repo, "locked", f"symptoms: ['{ERROR}']")

    answers = [touch(repo, f"part{number}/a.py") for number in range(8)]

    assert not touch(repo, "part0/b.py") and all(len(told) <= 2000 for told in answers)
    assert sum(len(named(told)) for told in answers) == 15
    assert named(failure(repo, ERROR)) == ["locked"]


def test_tiers_order_lessons_and_lose_none(repo):
    for name, basis in (("a", "assumed"), ("b", "inferred"), ("c", "inferred"), ("d", "observed")):
        lesson(repo, name, f"basis: {basis}\npaths: [src/x.py]" + f"\nsymptoms: ['{ERROR}']" * (name == "c"))
    assert named(repo.kb("recall", "--path", "src/x.py").stdout)[0] == "d"

    for session in range(5):
        assert named(failure(repo, ERROR, f"s{session}")) == ["c"]

    assert named(repo.kb("recall", "--path", "src/x.py").stdout) == ["c", "d", "b"]
    assert repo.json("search", "lesson")["results"][0]["path"] == "docs/solutions/c.md"
    assert repo.json("status")["tiers"] == {"hot": 1, "warm": 3}
    repo.env["KB_NOW"] = "2027-12-01"
    assert repo.json("status")["tiers"] == {"warm": 1, "cold": 3}
    assert named(touch(repo, "src/x.py")) == ["d", "c", "b"] and len(repo.json("list")["records"]) == 4


@pytest.mark.parametrize("fault", ["", "not json", "[]", "{}", "settings", "inbox"])
def test_a_fault_is_logged_and_never_reaches_the_agent(repo, fault):
    broken = {"settings": ".kb.toml", "inbox": ".git/kb/inbox.json"}.get(fault)
    if broken:
        repo.write(broken, "{[")

    done = repo.kb("hook", "--no-such-flag", stdin='{"hook_event_name": "SessionStart"}' if broken else fault)

    assert done.stdout + done.stderr == "" and "Traceback" in repo.read(".git/kb/faults.log")
    assert broken or "faults.log" in repo.kb("status").stdout


def test_damaged_caches_and_no_repository(stocked):
    for name in ("index.db", "usage.db"):
        stocked.write(f".git/kb/{name}", "no database " * 100)

    assert LOCKED_PATH in failure(stocked, ERROR)
    assert not failure(stocked.at("../home"), ERROR)


@pytest.mark.parametrize("name", ["hooks-print", "hooks-interactive"])
def test_a_real_clients_events(repo, data, name):
    repo.write("app.py", "")
    repo.commit()
    lesson(repo, "adding", "paths: [app.py]")
    events = (data / f"clients/{name}.jsonl").read_text().replace("/home/dev/project", str(repo.root)).splitlines()
    told = []
    for event in map(json.loads, events):
        if event["hook_event_name"] not in ("SessionEnd", "PreCompact"):
            told += named(send(repo, event["hook_event_name"], **event))
    assert told == ["adding"]
