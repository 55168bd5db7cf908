"""Events as Claude Code and Codex send them to `kb hook`."""

import json


def send(repo, name, session="one", env=(), **fields):
    """What the agent is told, after holding the answer to the hook protocol."""
    event = {"hook_event_name": name, "session_id": session, "cwd": str(repo.root), "transcript_path": ""} | fields
    done = repo.kb("hook", stdin=json.dumps(event), **dict(env))
    faults = repo.root / ".git/kb/faults.log"
    assert not done.stderr and not faults.exists(), done.stderr or faults.read_text()
    if not done.stdout:
        return ""
    told = json.loads(done.stdout)["hookSpecificOutput"]["additionalContext"]
    # Anything more could approve a tool call.
    assert told and json.loads(done.stdout) == {
        "hookSpecificOutput": {"hookEventName": name, "additionalContext": told}
    }
    return told


def prompt(repo, text, session="one"):
    return send(repo, "UserPromptSubmit", session, prompt=text)


def failure(repo, output, session="one", **fields):
    call = {"tool_name": "Bash", "tool_input": {"command": "make test"}, "error": f"Exit code 1\n{output}"}
    return send(repo, "PostToolUseFailure", session, **call | fields)


def touch(repo, path, session="one", tool="Edit", **fields):
    return send(repo, "PreToolUse", session, tool_name=tool, tool_input={"file_path": str(repo.root / path)}, **fields)


def shell(repo, command, session="one", **fields):
    return send(repo, "PreToolUse", session, tool_name="Bash", tool_input={"command": command}, **fields)
