"""Copilot's payloads and transcripts. `test_real_client.py` runs the CLI itself."""

import json

import pytest
from guarding import guard_file
from lessons import LOCKED

BAD = "made = utcnow()"
PATCH = f"*** Begin Patch\n*** Add File: b.py\n+{BAD}\n*** End Patch\n"
VS_CODE = {"transcript_path": "/nowhere/one.jsonl"}


@pytest.fixture
def guarded(repo):
    repo.write("a.py", "made = now()\n")
    guard_file(repo, "no-naive-time", {"type": "forbid", "pattern": "utcnow", "bad": [BAD], "good": ["now()"]})
    guard_file(repo, "no-touching", {"type": "command", "pattern": "^touch ", "bad": ["touch a"], "good": ["ls"]})
    return repo


def hook(repo, name, second=0, **fields):
    payload = {"hook_event_name": name, "session_id": "one", "timestamp": f"2027-01-01T10:00:{second:02}.000Z"}
    printed = repo.kb("hook", stdin=json.dumps(payload | {"cwd": str(repo.root)} | fields)).stdout
    assert not list(repo.root.glob(".git/kb/*.log"))
    return json.loads(printed or "{}")


def test_every_way_to_edit_or_run_is_guarded(guarded):
    replacing = {"filePath": "a.py", "oldString": "made = now()", "newString": BAD}
    calls = [
        ("Write", {"path": "b.py", "file_text": BAD}),
        ("Edit", PATCH),
        ("Edit", {"command": "str_replace", "path": "a.py", "old_str": "now", "new_str": "utcnow"}),
        ("replace_string_in_file", replacing),
        ("multi_replace_string_in_file", {"replacements": [replacing | {"filePath": "c", "newString": ""}, replacing]}),
        ("run_in_terminal", {"command": "touch a"}),
    ]
    for tool, given in calls:
        answer = hook(guarded, "PreToolUse", tool_name=tool, tool_input=given)
        assert answer["hookSpecificOutput"]["permissionDecision"] == "deny", tool


def test_an_event_is_answered_once_but_a_like_call_is_still_refused(guarded):
    guard = {"type": "command", "pattern": "^make", "bad": ["make"], "good": ["ls"], "action": "warn"}
    guard_file(guarded, "no-make", guard)
    make, touch = ({"tool_name": "Bash", "tool_input": {"command": line}} for line in ("make", "touch a"))

    warned = [bool(hook(guarded, "PreToolUse", second, **make)) for second in (1, 1, 2)]
    refused = [bool(hook(guarded, "PreToolUse", **touch | id)) for id in ({}, {}, *[{"tool_use_id": "c"}] * 2)]

    assert warned == [True, False, True] and refused == [True, True, True, False]


def test_vs_code_shows_nothing_on_a_prompt_so_the_lesson_waits_for_its_error(repo):
    repo.store(LOCKED)
    error = LOCKED["symptoms"][0]
    call = {"tool_name": "run_in_terminal", "tool_input": {"command": "make"}, "tool_response": error}

    assert hook(repo, "UserPromptSubmit", prompt=error, **VS_CODE) == {}
    assert LOCKED["fix"] in hook(repo, "PostToolUse", **call | VS_CODE)["hookSpecificOutput"]["additionalContext"]
    assert LOCKED["fix"] in hook(repo, "UserPromptSubmit", prompt=error, session_id="cli")["additionalContext"]


def test_only_what_a_person_typed_and_kept_is_harvested(repo):
    def typed(id, tool, **more):
        return {"type": "user.message", "id": id, "data": {"content": f"Always use {tool} in this repo."} | more}

    refusal = "The user rejected this tool call. User feedback: Always use pnpm in this repo."
    records = [
        {"type": "session.start", "data": {"sessionId": "one", "context": {"cwd": str(repo.root)}}},
        typed("a", "ruff"),
        typed("b", "yarn", source="skill-web"),
        typed("c", "bun") | {"agentId": "helper"},
        typed("d", "tox"),
        {"type": "session.snapshot_rewind", "data": {"upToEventId": "d"}},
        {
            "type": "tool.execution_start",
            "data": {"toolCallId": "1", "toolName": "bash", "arguments": {"command": "x"}},
        },
        {"type": "tool.execution_complete", "data": {"toolCallId": "1", "error": {"message": refusal}}},
    ]
    repo.write(repo.home / ".copilot/session-state/one/events.jsonl", "\n".join(map(json.dumps, records)))

    harvested = repo.json("harvest", "--dry-run", "--since", "2020-01-01")

    assert [each["format"] for each in harvested["transcripts"]] == ["copilot"]
    proposed = json.dumps(harvested["proposals"])
    assert [tool for tool in ("ruff", "yarn", "bun", "tox", "pnpm") if f"se {tool}" in proposed] == ["ruff", "pnpm"]


def test_it_is_set_up_by_its_sign_and_removed(bare):
    bare.write(".github/copilot-instructions.md", "Be brief.\n")
    bare.commit()

    assert bare.json("init")["agent_hooks"] == ["copilot"]
    assert "kb hook" in json.loads(bare.read(".github/hooks/kb.json"))["hooks"]["Stop"][0]["command"]
    bare.kb("init", "--remove")
    assert bare.status() == ""
