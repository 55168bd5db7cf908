"""What the hook does not understand is shown by `kb status`."""

import json

PRIVATE = "the private words"


def call(tool, **arguments):
    return {"hook_event_name": "PreToolUse", "tool_name": tool, "tool_input": arguments}


def send(repo, *payloads):
    for payload in payloads:
        done = repo.kb("hook", stdin=json.dumps(payload))
        assert done.stdout + done.stderr == ""


def test_each_kind_is_shown_once_and_without_its_content(repo):
    edit = call("Edit", file_path="a.py", replacement=PRIVATE)
    unknown = [{"step": PRIVATE, PRIVATE: 1}, {"hook_event_name": "BeforeLunch", "prompt": PRIVATE}]
    send(repo, edit, *unknown, call("Bash", script=PRIVATE), call("write_to_file", target_file=PRIVATE), edit)

    warnings = repo.json("status")["warnings"]

    expected = ["unknown agent", "unknown event BeforeLunch", "(script)", "write_to_file", "(file_path, replacement)"]
    assert len(warnings) == len(expected) and all(words in each for words, each in zip(expected, warnings, strict=True))
    assert "private" not in repo.read(".git/kb/unread.log")


def test_what_is_of_no_concern_stays_quiet(repo):
    send(
        repo,
        {"hook_event_name": "Stop"},
        call("TodoWrite", todos=[]),
        call("mcp__notes__write_file", path="a"),
        call("Write", file_path="/elsewhere/a.py", content=""),
    )
    assert repo.json("status")["warnings"] == []
