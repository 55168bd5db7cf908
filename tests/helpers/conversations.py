"""Small transcripts in the shapes that Claude Code and Codex write.

    claude(path, user("Run the tests"), bash("pytest", "E  KeyError", failed=True), edit("app.py"), cwd=repo.root)

Ids follow from `session` and a step's position, so the same `session` with more steps is a resumed conversation.
"""

import json
import os
import re
import time
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

CWD = "/home/dev/project"
TIME = "2027-03-01T09:00:00.000Z"
REFUSED = "The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\n"


class Step(NamedTuple):
    kind: str
    text: str
    output: str = ""
    failed: bool = False


def user(text):
    return Step("user", text)


def agent(text):
    return Step("agent", text)


def bash(command, output="", failed=False):
    return Step("bash", command, output, failed)


def edit(path, added=""):
    return Step("edit", path, added)


def read(path):
    return Step("read", path)


def rejected(command, reason):
    """A command that the user refused, with the reason typed. Claude Code only."""
    return Step("rejected", command, REFUSED + reason, True)


def claude_path(home, cwd, session="one"):
    """Where Claude Code keeps a conversation that was launched in `cwd`."""
    return Path(home, ".claude/projects", re.sub("[^A-Za-z0-9]", "-", str(cwd)), f"{session}.jsonl")


def codex_path(home, session="one"):
    return Path(home, ".codex/sessions/2027/03/01", f"rollout-2027-03-01T09-00-00-{session}.jsonl")


def write_lines(path, records):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes("".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records).encode())
    # Recent by the sandbox's clock, and so by the real one too.
    modified = max(datetime.fromisoformat(TIME).timestamp(), time.time())
    os.utime(path, (modified, modified))
    return path


def claude(path, *steps, session=None, cwd=CWD, branch="main"):
    """Write a Claude Code transcript. A step that is a dict is a raw line; `session` defaults to the file's stem."""
    session = session or Path(path).stem
    common = {"sessionId": session, "timestamp": TIME, "cwd": str(cwd), "gitBranch": branch, "isSidechain": False}
    lines = [line for number, step in enumerate(steps) for line in _claude_lines(step, f"toolu_{number}", cwd)]
    return write_lines(path, [common | {"uuid": f"{session}-{number}"} | line for number, line in enumerate(lines)])


def message(role, content, **fields):
    """A raw Claude Code line."""
    return {"type": role, "message": {"role": role, "content": content}, **fields}


def _claude_lines(step, call, cwd):
    if isinstance(step, dict):
        return [step]
    if step.kind == "user":
        return [message("user", step.text)]
    if step.kind == "agent":
        return [message("assistant", [{"type": "text", "text": step.text}])]
    if step.kind in ("edit", "read"):
        tool, given = step.kind.title(), {"file_path": str(Path(cwd, step.text))}
    else:
        tool, given = "Bash", {"command": step.text}
    if step.kind == "edit":
        given |= {"old_string": "# Notes", "new_string": f"# Notes\n{step.output}"}
    output = f"Exit code 1\n{step.output}" if step.kind == "bash" and step.failed else step.output
    return [
        message("assistant", [{"type": "tool_use", "id": call, "name": tool, "input": given}]),
        message("user", [{"type": "tool_result", "tool_use_id": call, "content": output, "is_error": step.failed}]),
    ]


def codex(path, *steps, session=None, cwd=CWD, branch="main", old=False):
    """Write a Codex rollout; with `old`, as versions did before they wrote completed items."""
    session = session or Path(path).stem
    lines = [("session_meta", {"id": session, "cwd": str(cwd), "source": "cli", "git": {"branch": branch}})]
    for number, step in enumerate(steps):
        step = bash(f"cat {step.text}") if step.kind == "read" else step
        lines += (_old_codex_lines if old else _codex_lines)(step, f"{session}-{number}", cwd)
    return write_lines(path, [{"timestamp": TIME, "type": kind, "payload": payload} for kind, payload in lines])


def _diff(added):
    return "@@\n # Notes\n" + "".join(f"+{line}\n" for line in added.splitlines())


def _codex_lines(step, id, cwd):
    if step.kind == "bash":
        command = ["/bin/bash", "-lc", step.text]
        item = {"type": "CommandExecution", "command": command, "aggregated_output": step.output}
        item["exit_code"] = int(step.failed)
    elif step.kind == "edit":
        change = {"type": "update", "unified_diff": _diff(step.output)}
        item = {"type": "FileChange", "changes": {str(Path(cwd, step.text)): change}, "status": "completed"}
    else:
        item = {"type": f"{step.kind.title()}Message", "content": [{"type": "text", "text": step.text}]}
    return [("event_msg", {"type": "item_completed", "item": item | {"id": id}})]


def _old_codex_lines(step, id, cwd):
    if step.kind == "bash":
        call = {"type": "function_call", "name": "exec_command", "arguments": json.dumps({"cmd": step.text})}
        reply = f"Process exited with code {int(step.failed)}\nOutput:\n{step.output}"
    elif step.kind == "edit":
        patch = f"*** Begin Patch\n*** Update File: {Path(cwd, step.text)}\n{_diff(step.output)}*** End Patch"
        call = {"type": "custom_tool_call", "name": "apply_patch", "input": patch}
        reply = json.dumps({"output": "Success.", "metadata": {"exit_code": 0}})
    else:
        return [("event_msg", {"type": f"{step.kind}_message", "message": step.text})]
    return [
        ("response_item", call | {"call_id": id}),
        ("response_item", {"type": f"{call['type']}_output", "call_id": id, "output": reply}),
    ]
