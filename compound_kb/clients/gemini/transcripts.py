"""Gemini CLI's chats: a log in which a message is written again, under its id, each time that it grows."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from compound_kb.clients.gemini import wording
from compound_kb.tables.clients import BY_NAME
from compound_kb.transcripts import memory_edits
from compound_kb.transcripts.lines import Json, Records, as_object, as_text, blocks, text_in
from compound_kb.transcripts.project import Project
from compound_kb.transcripts.recorder import Recorder

_BLOCKED = "Tool execution blocked: "
# The client's own turns. Those that it wraps in a tag are known by that.
_MACHINE_OPENINGS = ("System: ", "Please continue.", "<state_snapshot>")


def find(project: Project) -> Iterator[Path]:
    for chats in (BY_NAME["gemini"].personal_folder() / "tmp").glob("*/chats"):
        if project.contains(_launch_folder(chats)):
            yield from chats.glob("session-*.jsonl")  # those of subagents lie a folder deeper


def _launch_folder(chats: Path) -> str:
    try:
        return (chats.parent / ".project_root").read_text(encoding="utf-8", errors="replace").strip()
    except OSError:
        return ""


def recognises(opening: list[str]) -> bool:
    return any("sessionId" in record and "projectHash" in record for record in Records(opening))


def read(lines: Iterable[str], recorder: Recorder) -> None:
    """`$set` and `$patch` only trim what the model is sent, so the messages stay as they were first written."""
    recorder.checkouts.launched_in(_launch_folder(recorder.transcript.path.parent))
    events, records = recorder.transcript.events, Records(lines)
    starts: dict[str, int] = {}  # by a message's id: its position among the events
    is_subagent = False
    for record in records:
        id, kind = as_text(record.get("id")), record.get("type")
        if "projectHash" in record:
            recorder.identify(as_text(record.get("sessionId")))
            is_subagent = record.get("kind") == "subagent"
        elif (target := as_text(record.get("$rewindTo"))) in starts:
            recorder.rewind(events[: starts[target]])
        elif id:
            starts.setdefault(id, len(events))
            recorder.time = as_text(record.get("timestamp"))
            if kind == "user" and not is_subagent:
                _user(recorder, id, record)
            elif kind == "gemini":
                spoken = [part for part in blocks(record.get("content")) if not part.get("thought")]
                recorder.say("agent", id, text_in(spoken))
                for call in blocks(record.get("toolCalls")):
                    _tool(recorder, call)
    recorder.transcript.cut_off = records.cut_off


def _user(recorder: Recorder, id: str, record: Json) -> None:
    """`displayContent` is what was typed, where a command or an `@file` was expanded."""
    parts = blocks(record.get("displayContent") or record.get("content"))
    typed = wording.typed(text_in(parts))
    if not typed.startswith(_MACHINE_OPENINGS) and not any("functionResponse" in part for part in parts):
        recorder.user(id, typed)


def _tool(recorder: Recorder, call: Json) -> None:
    id, name, given = as_text(call.get("id")), call.get("name"), as_object(call.get("args"))
    responses = (as_object(part.get("functionResponse")).get("response") for part in blocks(call.get("result")))
    response, path = as_object(next(responses, None)), as_text(given.get("file_path"))
    if name == "run_shell_command" and call.get("status") in ("success", "error"):
        command, error = as_text(given.get("command")), as_text(response.get("error"))
        if error.startswith(_BLOCKED):
            recorder.refused_by_a_hook(id, command, error.removeprefix(_BLOCKED))
        elif "output" in response:
            recorder.command(id, command, *wording.shell_result(as_text(response["output"])))
    elif call.get("status") != "success":
        return
    elif name == "read_file":
        recorder.touch("read", id, [path])
    elif name in ("replace", "write_file"):
        before = as_text(given.get("old_string") or as_object(call.get("resultDisplay")).get("originalContent"))
        after = as_text(given.get("new_string") or given.get("content"))
        recorder.edit(id, [path], lambda _: memory_edits.new_lines(before, after))
