"""Claude Code's JSON Lines."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from compound_kb.clients.claude_code.rewinds import Turns
from compound_kb.redact import redact
from compound_kb.tables.clients import BY_NAME
from compound_kb.text import printable
from compound_kb.transcripts import memory_edits, speech
from compound_kb.transcripts.lines import Json, Records, as_object, as_text, blocks, text_in
from compound_kb.transcripts.project import Project, launch_folder
from compound_kb.transcripts.recorder import Recorder

NAME_LIMIT = 200  # a longer folder name is cut there, and a hash is added
_OPENING_RECORDS = 200
_TURNS = ("user", "assistant", "attachment")
_SHELLS = ("Bash", "PowerShell")
_EDITORS = ("Edit", "MultiEdit", "Write", "NotebookEdit")
_NOT_CONVERSATION = ("isMeta", "isCompactSummary", "isApiErrorMessage")
_EXIT_CODE = re.compile(r"(?:Error: )?Exit code \d+\n?")
_HOOK_REFUSAL = re.compile(r"(?:Error: )?PreToolUse:\w+ hook [\w ]*:? ?(?:\[.*?\]: )?")
_NEVER_RAN = re.compile(r"<tool_use_error>|\[Request interrupted|\w+:\w+ hook |Permission (?:to use|for this)")

Call = tuple[str, Json]  # the tool, and its input


def find(project: Project) -> Iterator[Path]:
    names = tuple(folder_name(str(tree)) for tree in (project.root, *project.trees))
    for folder in BY_NAME["claude"].personal_folder().glob("projects/*"):
        if folder.name.startswith(names) or folder.name == os.environ.get("CLAUDE_CODE_PROJECT_DIR_NAME"):
            for path in folder.glob("*.jsonl"):
                is_subagent = path.name.startswith("agent-")
                if not is_subagent and project.contains(launch_folder(path, _folder_of, _OPENING_RECORDS)):
                    yield path


def folder_name(tree: str) -> str:
    """Claude Code counts UTF-16 units, so an emoji becomes two dashes."""
    return re.sub("[^A-Za-z0-9]", lambda other: "--" if ord(other[0]) > 0xFFFF else "-", tree)[:NAME_LIMIT]


def recognises(opening: list[str]) -> bool:
    return any(
        (record.get("type") in _TURNS and "message" in record)
        or ("type" in record and ("sessionId" in record or "leafUuid" in record))
        for record in Records(opening)
    )


def _folder_of(record: Json) -> str:
    return as_text(record.get("cwd"))


def read(lines: Iterable[str], recorder: Recorder) -> None:
    records, calls, turns = Records(lines), dict[str, Call](), Turns()
    events = recorder.transcript.events
    turn_of_event: list[int] = []
    headless: set[bool] = set()
    branch, folder = "", None
    for record in records:
        kind, id = record.get("type"), as_text(record.get("uuid"))
        if kind in _TURNS and not events:
            recorder.identify(id or as_text(record.get("sessionId")))
            recorder.checkouts.launched_in(_folder_of(record))
        if record.get("isSidechain"):
            continue
        is_prompt = False
        if kind == "attachment":
            _queued_prompt(record, id, recorder)
        elif kind in _TURNS and not any(map(record.get, _NOT_CONVERSATION)):
            recorder.time = as_text(record.get("timestamp"))
            content = blocks(as_object(record.get("message")).get("content"))
            if kind == "assistant":
                _reply(content, id, calls, recorder)
            else:
                branch = as_text(record.get("gitBranch")) or branch
                if folder != (folder := record.get("cwd")):
                    recorder.checkouts.visit(as_text(folder))
                _user_line(record, content, id, calls, recorder)
                if is_prompt := _is_prompt(record, content):
                    headless.add(_is_headless(record))
        turn = turns.add(record, is_prompt, is_reply=kind == "assistant")
        turn_of_event += [turn] * (len(events) - len(turn_of_event))
    if rewound := turns.rewound():
        recorder.rewind([event for event, turn in zip(events, turn_of_event, strict=True) if turn not in rewound])
    if headless == {True}:
        recorder.ran_headless()
    recorder.transcript.branch = redact(printable(branch))
    recorder.transcript.cut_off = records.cut_off


def _is_prompt(record: Json, content: list[Json]) -> bool:
    """Typed words, or a slash command that sets the agent to work."""
    if not content or content[0].get("type") == "tool_result" or not _from_a_person(record):
        return False
    said = text_in(content)
    return said.startswith("<command-message>") or bool(speech.typed_words(said))


def _is_headless(record: Json) -> bool:
    typed = as_object(record.get("origin")).get("kind") == "human"
    return not typed and as_text(record.get("entrypoint")).startswith("sdk-")


def _from_a_person(record: Json) -> bool:
    return as_object(record.get("origin")).get("kind") in ("human", None)


def _queued_prompt(record: Json, id: str, recorder: Recorder) -> None:
    attachment = as_object(record.get("attachment"))
    if attachment.get("type") == "queued_command" and _from_a_person(attachment):
        recorder.time = as_text(record.get("timestamp"))
        recorder.user(id, text_in(attachment.get("prompt")))


def _reply(content: list[Json], id: str, calls: dict[str, Call], recorder: Recorder) -> None:
    if said := text_in(content):
        recorder.say("agent", id, said)
    for block in content:
        if block.get("type") == "tool_use":
            calls[as_text(block.get("id"))] = as_text(block.get("name")), as_object(block.get("input"))


def _user_line(record: Json, content: list[Json], id: str, calls: dict[str, Call], recorder: Recorder) -> None:
    said = []
    for number, block in enumerate(content):
        if block.get("type") == "tool_result":
            call = calls.pop(as_text(block.get("tool_use_id")), ("", {}))
            _result(record, block, id and f"{id}.{number}", call, recorder)
        elif text := as_text(block.get("text")):
            said.append(text)
    if said and _from_a_person(record):
        recorder.user(id, said[0] if len(said) == 1 else "\n".join(map(speech.typed_words, said)))


def _result(record: Json, block: Json, id: str, call: Call, recorder: Recorder) -> None:
    tool, given = call
    subject = as_text(given.get("command") or given.get("file_path") or given.get("notebook_path"))
    printed, failed = text_in(block.get("content")), bool(block.get("is_error"))
    if failed and tool in _SHELLS and (refusal := _HOOK_REFUSAL.match(printed)):
        recorder.refused_by_a_hook(id, subject, printed[refusal.end() :])
    elif failed and ("toolDenialKind" in record or speech.is_rejection(printed)):
        reason = as_text(record.get("userFeedback")) or speech.rejection_reason(printed)
        recorder.refusal(id, reason, subject if tool in _SHELLS else "")
    elif tool in _SHELLS:
        if not (failed and _NEVER_RAN.match(printed)):
            status = _EXIT_CODE.match(printed)
            recorder.command(id, subject, printed[status.end() :] if status else printed, failed)
    elif not failed and tool == "Read":
        recorder.touch("read", id, [subject])
    elif not failed and tool in _EDITORS:
        recorder.edit(id, [subject], lambda _: _added(given, as_object(record.get("toolUseResult"))))


def _added(given: Json, result: Json) -> str:
    if "content" in given:
        return memory_edits.new_lines(as_text(result.get("originalFile")), as_text(given["content"]))
    return "\n".join(
        memory_edits.new_lines(as_text(edit.get("old_string")), as_text(edit.get("new_string")))
        for edit in blocks(given.get("edits")) or [given]
    )
