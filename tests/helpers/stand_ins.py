"""Stand-ins for `claude` and `codex`, which file each call and answer from a script."""

import json
import os
import shutil
import sys

_PROGRAM = """\
import json, os, pathlib, sys, time
me = pathlib.Path(__file__)
call = {"program": me.name, "arguments": sys.argv[1:], "stdin": sys.stdin.read(), "env": dict(os.environ)}
note = me.with_name(f"call-{time.time_ns()}-{os.getpid()}")
note.with_suffix(".tmp").write_text(json.dumps(call | {"pid": os.getpid()}))
note.with_suffix(".tmp").rename(note.with_suffix(".json"))
events = call["stdin"].partition("## Events to harvest")[2]
while "Take your time" in events and me.with_name("wait").exists():
    time.sleep(0.05)
lessons = json.loads(me.with_name("lessons.json").read_text())
reply = {"candidates": [each for each in lessons if each["evidence"][0] in events], "judgments": []}
usage = {"input_tokens": 100, "output_tokens": 20}
if me.name == "claude":
    print(json.dumps({"type": "result", "is_error": False, "usage": usage, "structured_output": reply}))
else:
    print(json.dumps({"type": "item.completed", "item": {"type": "agent_message", "text": json.dumps(reply)}}))
    print(json.dumps({"type": "turn.completed", "usage": usage}))
"""


class StandIns:
    """On a PATH that holds only them and git, so that a real client is never found."""

    def __init__(self, repo, *lessons):
        self.folder = repo.home / "bin"
        self.folder.mkdir()
        (self.folder / "git").symlink_to(shutil.which("git", path=repo.env["PATH"]))
        for name in ("claude", "codex"):
            self.install(name, _PROGRAM)
        (self.folder / "lessons.json").write_text(json.dumps(lessons))
        repo.env["PATH"] = os.fspath(self.folder)

    def install(self, name, source):
        (self.folder / name).write_text(f"#!{sys.executable} -S\n{source}")
        (self.folder / name).chmod(0o755)

    def calls(self, program=None):
        found = [json.loads(path.read_text()) for path in sorted(self.folder.glob("call-*.json"))]
        return [call for call in found if program in (None, call["program"])]
