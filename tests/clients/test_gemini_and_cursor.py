"""Gemini CLI and Cursor: set-up, hooks and transcripts, with payloads in the shape that each sends."""

import json
import re

import pytest
from guarding import guard_file
from lessons import LOCKED, PNPM, WEBHOOK

from compound_kb.clients import discovery, json_text, reading

ERROR = LOCKED["symptoms"][0]
PAYING = "src/billing/hooks.py"
COMMENTED = (
    '\ufeff// ours\r\n{\r\n\t"url": "http://a/*b*/", /* why, */\r\n'
    '\t"context": {"fileName": ["NOTES.md"]} // last\r\n}\r\n',
    '{"context": {"fileName": "NOTES.md"}, "hooks": {\n  "disabled": ["x"],\n  "AfterTool": [ // none yet\n  ]\n}}',
)


@pytest.fixture
def stocked(repo):
    repo.write(PAYING, "pass\n")
    repo.store(LOCKED, WEBHOOK)
    guard_file(repo, "no-touch", {"type": "command", "pattern": "^touch ", "bad": ["touch a"], "good": ["ls"]})
    guard_file(repo, "no-naive", {"type": "forbid", "pattern": "utcnow", "bad": ["utcnow"], "good": ["now"]})
    warning = {"type": "forbid", "pattern": "print", "bad": ["print"], "good": ["log"], "action": "warn"}
    guard_file(repo, "no-print", warning)
    repo.commit()
    return repo


def answer(repo, payload):
    printed = repo.kb("hook", stdin=json.dumps(payload)).stdout
    assert not list((repo.root / ".git/kb").glob("*.log"))
    return json.loads(printed or "{}")


def lines(*records):
    return "".join(f"{json.dumps(record)}\n" for record in records)


@pytest.mark.parametrize("settings", COMMENTED, ids=["crlf", "hooks"])
def test_gemini_imports_the_memory_file_and_its_settings_keep_their_comments(bare, settings):
    bare.write(".gemini/settings.json", settings)
    bare.write("AGENTS.md", "# Notes\n")
    bare.write("NOTES.md", "# For Gemini\n")
    bare.commit()

    bare.kb("init", "--yes", "--agent", "gemini")

    written = json.loads(json_text.without_comments(bare.read(".gemini/settings.json").lstrip("\ufeff")))
    assert written["hooks"]["AfterTool"][0]["hooks"][0]["timeout"] == 20_000
    assert bare.read("NOTES.md") == "# For Gemini\n\n@./AGENTS.md <!-- kb:import -->\n"
    assert not bare.json("init", "--agent", "gemini")["staged"]
    bare.kb("init", "--remove")
    assert bare.status() == ""


def test_a_convention_is_written_once_and_cursors_own_hooks_stay(bare):
    bare.write(".cursor/hooks.json", '{"version": 1, "hooks": {"preToolUse": [{"command": "./audit.sh"}]}}')
    bare.write("AGENTS.md", "# Notes\n")
    bare.commit()

    bare.kb("init", "--yes", "--agent", "gemini", "--agent", "cursor")

    theirs, ours = json.loads(bare.read(".cursor/hooks.json"))["hooks"]["preToolUse"]
    assert theirs == {"command": "./audit.sh"} and "kb hook" in ours["command"]
    bare.store(PNPM)
    assert PNPM["title"] in bare.read("AGENTS.md") and bare.read("GEMINI.md").endswith(
        "agents\n\n@./AGENTS.md <!-- kb:import -->\n"
    )
    bare.kb("init", "--remove")
    assert bare.status() == "M  AGENTS.md\n"


def test_gemini_is_told_with_a_tools_result_and_refused_before_it(stocked):
    def send(name, tool, given, **fields):
        event = {"hook_event_name": name, "session_id": "one", "cwd": str(stocked.root)}
        return answer(stocked, event | {"tool_name": tool, "tool_input": given} | fields)

    def told(*call, reply=""):
        return send("AfterTool", *call, tool_response={"llmContent": reply}).get("hookSpecificOutput", {})

    edit = {"file_path": PAYING, "old_string": "pass", "new_string": "print(1)"}
    assert not send("BeforeTool", "replace", edit)
    context = told("replace", edit)["additionalContext"]
    assert WEBHOOK["fix"] in context and "no-print" in context and not told("replace", edit)

    run = ("run_shell_command", {"command": "make"})
    assert not told(*run, reply=f"Output: Exit Code: 1\n{ERROR}\nProcess Group PGID: 7")
    assert LOCKED["fix"] in told(*run, reply=f"Output: {ERROR}\nExit Code: 2")["additionalContext"]
    refusal = send("BeforeTool", "write_file", {"file_path": "src/new.py", "content": "utcnow()"})
    assert refusal["decision"] == "deny" and "no-naive" in refusal["reason"]


def test_cursor_is_answered_once_and_in_its_own_terms(stocked):
    def send(name, conversation="one", **fields):
        common = {"conversation_id": conversation, "cursor_version": "3", "workspace_roots": [str(stocked.root)]}
        return answer(stocked, common | {"hook_event_name": name, "cwd": ""} | fields)

    touch = {"tool_name": "Shell", "tool_input": {"command": "touch a"}, "tool_use_id": "1"}
    assert send("preToolUse", **touch)["permission"] == "deny" and not send("preToolUse", **touch)
    write = {"tool_name": "Write", "tool_input": {"file_path": PAYING, "content": "utcnow()"}}
    assert "no-naive" in send("preToolUse", **write)["agent_message"]
    read = {"tool_name": "Read", "tool_input": {"file_path": PAYING}}
    assert not send("preToolUse", **read) and WEBHOOK["fix"] in send("postToolUse", **read)["additional_context"]

    make = {"tool_name": "Shell", "tool_input": {"command": "make"}}
    assert not send("postToolUse", **make, tool_output=json.dumps({"exitCode": 0, "stdout": ERROR}))
    assert LOCKED["fix"] in send("postToolUseFailure", **make, error_message=ERROR)["additional_context"]
    assert LOCKED["fix"] in send("beforeSubmitPrompt", "two", prompt=f"Why {ERROR}?")["additional_context"]


def test_their_transcripts_are_found_and_hold_only_what_happened(bare, monkeypatch):
    def typed(id, *texts):
        return {"id": id, "type": "user", "content": [{"text": text} for text in texts]}

    def ran(status, **response):
        call = {"id": "c", "name": "run_shell_command", "args": {"command": "make"}, "status": status}
        result = [{"functionResponse": {"response": response}}]
        return {"id": "g", "type": "gemini", "content": "Building.", "toolCalls": [call | {"result": result}]}

    chat = lines(
        {"sessionId": "s", "projectHash": "h", "kind": "main"},
        typed("a", "<session_context>\nA tree\n</session_context>"),
        typed("b", "<hook_context>kb: a hold</hook_context>\n\nBuild it.", "<hook_context>kb: a lesson</hook_context>"),
        ran("scheduled"),
        ran("success", output="Output: no rule\nExit Code: 2\n\n<hook_context>kb: a fix</hook_context>"),
        typed("d", "Never mind."),
        {"$rewindTo": "d"},
        {"$patch": {"removeIds": ["b"]}},
    )
    edit = {"type": "tool_use", "name": "StrReplace", "input": {"path": f"{bare.root}/a.py"}}
    turns = lines(
        {"role": "user", "message": {"content": "<timestamp>Monday</timestamp>\n<user_query>Use tabs.</user_query>"}},
        {"role": "assistant", "message": {"content": [edit]}},
    )
    for name, root in (("ours", bare.root), ("theirs", f"{bare.root}-two")):
        bare.write(bare.home / f".gemini/tmp/{name}/.project_root", str(root))
        bare.write(bare.home / f".gemini/tmp/{name}/chats/session-1.jsonl", chat)
        slug = re.sub(r"\W", "-", str(root)).strip("-")
        bare.write(bare.home / f".cursor/projects/{slug}/agent-transcripts/1/1.jsonl", turns)
    monkeypatch.setattr("os.environ", bare.env)

    found = [reading.read(path, str(bare.root)) for path in discovery.find(str(bare.root))]

    events = {each.format: [(it.role, it.text or it.paths, it.failed) for it in each.events] for each in found}
    assert len(found) == 2 and events == {
        "gemini": [("human", "Build it.", False), ("agent", "Building.", False), ("command", "no rule", True)],
        "cursor": [("human", "Use tabs.", False), ("edit", ("a.py",), False)],
    }
