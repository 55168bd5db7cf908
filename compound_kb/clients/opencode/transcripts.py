"""OpenCode's conversations: a session in its database, or what `opencode export` printed."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from compound_kb.clients.opencode import database
from compound_kb.clients.opencode.event import typed_text
from compound_kb.errors import KbError
from compound_kb.transcripts import memory_edits
from compound_kb.transcripts.lines import Json, as_object, as_text, blocks, decoded
from compound_kb.transcripts.project import Project
from compound_kb.transcripts.recorder import Recorder

_OPENING = re.compile(rf'\s*\{{\s*(?:"{database.POINTER_KEY}"|"info"\s*:\s*\{{\s*"id"\s*:\s*"ses_)')
_OUR_CONTEXT = "\n\n<kb-context>\n"  # as the plugin adds it to a tool's output
_SILENCE = "(no output)"
_FEEDBACK = "with the following feedback: "
_HEADLESS = {"permission": "question", "pattern": "*", "action": "deny"}  # `opencode run` has nobody to ask


def find(project: Project) -> Iterator[Path]:
    return database.pointers(project)


def recognises(opening: list[str]) -> bool:
    return bool(_OPENING.match("".join(line[:200] for line in opening)))


def read(lines: Iterable[str], recorder: Recorder) -> None:
    session = decoded("".join(lines))
    if not session:
        raise KbError(f"{recorder.transcript.path} is cut off or damaged. Run `opencode export` again.")
    if database.POINTER_KEY in session:
        session = database.exported(session)
    about = as_object(session.get("info"))
    recorder.checkouts.launched_in(as_text(about.get("directory")))
    undone_from = as_object(about.get("revert")).get("messageID")
    for message in blocks(session.get("messages")):
        info, parts = as_object(message.get("info")), blocks(message.get("parts"))
        if undone_from and info.get("id") == undone_from:
            break
        created = as_object(info.get("time")).get("created", "")
        with suppress(TypeError, ValueError, OverflowError, OSError):
            recorder.time = datetime.fromtimestamp(created / 1000, UTC).isoformat()
        # A fork gives everything a new id and keeps the times, so no id is used.
        recorder.identify(f"opencode {created}" if created else "")
        if info.get("role") == "user":
            if not about.get("parentID"):  # an agent wrote a sub-session's prompts
                recorder.user("", typed_text(parts))
        elif not info.get("summary"):
            for part in parts:
                if part.get("type") == "tool":
                    _tool(recorder, as_text(part.get("tool")), as_object(part.get("state")))
                else:
                    recorder.say("agent", "", typed_text([part]))
    if _HEADLESS in blocks(about.get("permission")):
        recorder.ran_headless()


def _tool(recorder: Recorder, tool: str, state: Json) -> None:
    given = as_object(state.get("input"))
    command, path = as_text(given.get("command")) if tool == "bash" else "", as_text(given.get("filePath"))
    if state.get("status") != "completed":
        why = as_text(state.get("error"))
        if why.startswith("The user rejected") and _FEEDBACK in why:
            recorder.refusal("", why.partition(_FEEDBACK)[2], command)
    elif tool == "bash":
        code = as_object(state.get("metadata")).get("exit")
        printed = as_text(state.get("output")).partition(_OUR_CONTEXT)[0]
        recorder.command("", command, "" if printed == _SILENCE else printed, None if code is None else bool(code))
    elif tool == "read":
        recorder.touch("read", "", [path])
    elif tool == "apply_patch":
        diffs = memory_edits.diffs_in_patch(as_text(given.get("patchText")))
        recorder.edit("", diffs, lambda name: memory_edits.added_by_diff(diffs[name]))
    elif tool in ("edit", "write"):
        old, new = as_text(given.get("oldString")), as_text(given.get("newString") or given.get("content"))
        recorder.edit("", [path], lambda _: memory_edits.new_lines(old, new))
