"""Copilot's logs of events. VS Code writes the same records, without what a tool printed."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from compound_kb.clients.copilot import tools
from compound_kb.clients.copilot.event import EXIT_CODE
from compound_kb.redact import redact
from compound_kb.tables.clients import BY_NAME
from compound_kb.text import printable
from compound_kb.transcripts import memory_edits
from compound_kb.transcripts.lines import Json, Records, as_object, as_text
from compound_kb.transcripts.project import Project, launch_folder
from compound_kb.transcripts.recorder import Recorder

GITHUB, OWN_PROVIDER, UNKNOWN_PROVIDER = "github", "own", "unknown"
_HOOK_CONTEXT = re.compile(r'\s*Tool "[\w-]+" \w+\. Additional guidance from \w+ hooks:')
_HOOK_REFUSAL = re.compile(r"Denied by \w+ hook[^:\n]*:?")
_FEEDBACK = "The user rejected this tool call. User feedback:"


def find(project: Project) -> Iterator[Path]:
    for path in BY_NAME["copilot"].personal_folder().glob("session-state/*/events.jsonl"):
        if project.contains(launch_folder(path, _folder_of, records=1)):
            yield path


def recognises(opening: list[str]) -> bool:
    return any(record.get("type") in ("session.start", "user.message") for record in Records(opening))


def _folder_of(record: Json) -> str:
    return as_text(as_object(as_object(record.get("data")).get("context")).get("cwd"))


def read(lines: Iterable[str], recorder: Recorder) -> None:
    transcript, records = recorder.transcript, Records(lines)
    calls: dict[str, Json] = {}
    places: dict[str, int] = {}  # by a record's id: how many events came before it
    providers = set()
    for record in records:
        kind, id, data = record.get("type"), as_text(record.get("id")), as_object(record.get("data"))
        recorder.time = as_text(record.get("timestamp"))
        places[id] = len(transcript.events)
        if kind == "session.usage_record":
            providers.add(OWN_PROVIDER if as_object(data.get("usage")).get("isByok") else GITHUB)
        elif record.get("agentId") or data.get("parentToolCallId"):
            continue  # a subagent's, whose prompts no person wrote
        elif kind == "session.start":
            recorder.identify(as_text(data.get("sessionId")))
            recorder.checkouts.launched_in(_folder_of(record))
            transcript.branch = redact(printable(as_text(as_object(data.get("context")).get("branch"))))
        elif kind == "user.message" and data.get("source") in (None, "user"):
            if not data.get("isAutopilotContinuation"):
                recorder.user(id, as_text(data.get("content")))
        elif kind == "assistant.message":
            recorder.say("agent", id, as_text(data.get("content")))
        elif kind in ("tool.execution_start", "tool.user_requested"):
            calls[as_text(data.get("toolCallId"))] = data
        elif kind == "tool.execution_complete" and (call := calls.pop(as_text(data.get("toolCallId")), None)):
            _finish(recorder, id, call, data)
        elif kind == "session.snapshot_rewind" and (first := as_text(data.get("upToEventId"))) in places:
            recorder.rewind(transcript.events[: places[first]])
    transcript.provider = providers.pop() if len(providers) == 1 else UNKNOWN_PROVIDER
    transcript.cut_off = records.cut_off


def _finish(recorder: Recorder, id: str, call: Json, outcome: Json) -> None:
    tool, arguments = tools.in_common_form(as_text(call.get("toolName")), call.get("arguments"))
    given = as_object(arguments)
    command, path = as_text(given.get("command")) if tool == "Bash" else "", as_text(given.get("file_path"))
    if not outcome.get("success"):
        why = as_text(as_object(outcome.get("error")).get("message"))
        if why.startswith(_FEEDBACK):
            recorder.refusal(id, why.removeprefix(_FEEDBACK), command)
        elif refusal := _HOOK_REFUSAL.match(why):
            recorder.refused_by_a_hook(id, command, why[refusal.end() :])
    elif tool == "Bash" and "result" in outcome:
        printed = _HOOK_CONTEXT.split(as_text(as_object(outcome["result"]).get("content")))[0]
        ending = re.search(EXIT_CODE, printed)
        code = as_object(outcome.get("shellExecution")).get("exitCode", ending and int(ending[1]))
        recorder.command(
            id, command, printed[: ending.start()] if ending else printed, code if code is None else bool(code)
        )
    elif tool == "Read":
        recorder.touch("read", id, [path])
    elif tool == "apply_patch":
        diffs = memory_edits.diffs_in_patch(as_text(given.get("input")))
        recorder.edit(id, diffs, lambda name: memory_edits.added_by_diff(diffs[name]))
    elif tool in ("Edit", "Write", "NotebookEdit"):
        old, new = as_text(given.get("old_string")), as_text(given.get("new_string") or given.get("content"))
        recorder.edit(id, [path], lambda _: memory_edits.new_lines(old, new))
