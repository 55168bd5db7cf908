"""Codex rollouts: completed items in current versions, events and function calls in older ones."""

import re
import shlex
from collections.abc import Iterable, Iterator
from pathlib import Path

from compound_kb.errors import KbError
from compound_kb.redact import redact
from compound_kb.tables.clients import BY_NAME
from compound_kb.text import printable
from compound_kb.transcripts import memory_edits
from compound_kb.transcripts.lines import Json, Records, as_object, as_text, decoded, lines_of, text_in
from compound_kb.transcripts.project import Project, launch_folder
from compound_kb.transcripts.recorder import Recorder

_SHELLS = ("exec_command", "shell", "shell_command", "container.exec")
_SKIPPABLE = re.compile(
    r'"type": ?"(?:(?:token_count|token_usage_record|reasoning|message|turn_context|world_state|task_\w+)"'
    r'|\w+_call_output", ?"call_id": ?"(?P<call>[\w-]+)")'
)
_EXIT_CODE = re.compile(r"(?m)^(?:Process exited with code|Exit code:) (-?\d{1,9})$")
_RUNNING = re.compile(r"(?m)^Process running with session ID (\d+)$")


def find(project: Project) -> Iterator[Path]:
    for store in ("sessions", "archived_sessions"):
        for path in (BY_NAME["codex"].personal_folder() / store).rglob("rollout-*.jsonl"):
            if project.contains(launch_folder(path, _folder_of, records=1)):
                yield path


def recognises(opening: list[str]) -> bool:
    return any(record.get("type") in ("session_meta", "event_msg", "response_item") for record in Records(opening))


def source_of(path: Path) -> str:
    """What began the conversation, such as `exec`."""
    try:
        opening = next(iter(Records(lines_of(path))), {})
    except KbError:
        return ""
    return as_text(as_object(opening.get("payload")).get("source"))


def _folder_of(record: Json) -> str:
    """Nothing for a subagent, whose prompts no person wrote."""
    meta = as_object(record.get("payload"))
    return "" if _is_subagent(meta) else as_text(meta.get("cwd"))


def _is_subagent(meta: Json) -> bool:
    return "subagent" in as_object(meta.get("source"))


def read(lines: Iterable[str], recorder: Recorder) -> None:
    rollout = _Rollout(recorder)
    records = Records(filter(rollout.may_matter, lines))
    for record in records:
        payload, kind = as_object(record.get("payload")), record.get("type")
        recorder.time = as_text(record.get("timestamp"))
        if kind == "session_meta":
            rollout.begin(payload)
        elif kind == "event_msg":
            rollout.event(payload)
        elif kind == "response_item":
            rollout.response(payload)
    if rollout.headless or rollout.subagent:
        recorder.ran_headless()
    recorder.transcript.cut_off = records.cut_off


def _command_line(command: object) -> str:
    if not isinstance(command, list):
        return as_text(command)
    words = [as_text(word) for word in command]
    return words[-1] if len(words) > 2 and words[-2] in ("-lc", "-c", "-Command") else shlex.join(words)


def _added(change: Json) -> str:
    if change.get("type") == "add" and "content" in change:
        return as_text(change["content"])
    return memory_edits.added_by_diff(as_text(change.get("unified_diff")))


class _Rollout:
    """One call can be reported in up to three ways. They share its id, and the first report is kept."""

    def __init__(self, recorder: Recorder) -> None:
        self.recorder = recorder
        self.calls: dict[str, Json] = {}  # by a reply's id: the call that it ends
        self.running: dict[str, Json] = {}  # the same, by process
        self.turn_starts: list[int] = []  # positions among the events
        self.subagent = False
        self.headless: bool | None = None

    def may_matter(self, line: str) -> bool:
        """Most of a rollout is bookkeeping and copies, which their first bytes give away without parsing."""
        skippable = _SKIPPABLE.search(line, 0, 170)
        return not skippable or skippable["call"] in self.calls or not line.endswith("}\n")

    def begin(self, meta: Json) -> None:
        transcript = self.recorder.transcript
        if not transcript.events:
            # A fork opens with its own header and then its ancestors', so the last one is shared by all.
            transcript.conversation = ""
            self.recorder.identify(as_text(meta.get("forked_from_id") or meta.get("id")))
        self.recorder.checkouts.launched_in(as_text(meta.get("cwd")))
        transcript.provider = transcript.provider or as_text(meta.get("model_provider"))
        self.subagent = self.subagent or _is_subagent(meta)
        self.headless = meta.get("source") == "exec" and self.headless is not False
        transcript.branch = transcript.branch or redact(printable(as_text(as_object(meta.get("git")).get("branch"))))

    def event(self, payload: Json) -> None:
        completed = payload.get("type") == "item_completed"
        item = as_object(payload.get("item")) if completed else payload
        kind, id = item.get("type"), as_text(item.get("id") or item.get("call_id"))
        if kind in ("UserMessage", "user_message", "AgentMessage", "agent_message"):
            self._message(kind in ("UserMessage", "user_message"), text_in(item.get("content") or item.get("message")))
        elif kind in ("CommandExecution", "exec_command_end") and item.get("status") != "declined":
            self.calls.pop(id, None)
            printed = as_text(item.get("aggregated_output") or item.get("stderr") or item.get("stdout"))
            self.recorder.command(id, _command_line(item.get("command")), printed, bool(item.get("exit_code")))
        elif kind in ("FileChange", "patch_apply_end"):
            self.calls.pop(id, None)
            if item.get("success", item.get("status") == "completed"):
                changes = as_object(item.get("changes"))
                self.recorder.edit(id, changes, lambda path: _added(as_object(changes[path])))
        elif kind == "thread_rolled_back":
            self._roll_back(item.get("num_turns"))

    def _roll_back(self, count: object) -> None:
        if isinstance(count, int) and count > 0 and (undone := self.turn_starts[-count:]):
            del self.turn_starts[-count:]
            self.recorder.rewind(self.recorder.transcript.events[: undone[0]])

    def _message(self, from_user: bool, text: str) -> None:
        events = self.recorder.transcript.events
        position = len(events)
        if not from_user:
            self.recorder.say("agent", "", text)
        elif not self.subagent:
            self.recorder.user("", text)
        # Versions in between write each message in both styles.
        if (
            len(events) > max(position, 1)
            and events[-1].text
            and (events[-1].role, events[-1].text) == (events[-2].role, events[-2].text)
        ):
            events.pop()
        elif from_user and position not in self.turn_starts[-1:]:
            self.turn_starts.append(position)

    def response(self, item: Json) -> None:
        kind, id, name = item.get("type"), as_text(item.get("call_id")), item.get("name")
        if kind in ("function_call_output", "custom_tool_call_output"):
            if call := self.calls.pop(id, None):
                self._finish(call, text_in(item.get("output")))
        elif name in (*_SHELLS, "apply_patch"):
            self.calls[id] = item
        elif name == "write_stdin" and (
            call := self.running.get(str(decoded(item.get("arguments")).get("session_id")))
        ):
            self.calls[id] = call

    def _finish(self, call: Json, reply: str) -> None:
        id, given = as_text(call.get("call_id")), decoded(call.get("arguments"))
        patch = as_text(call.get("input") or given.get("input"))
        command = patch or _command_line(given.get("cmd") or given.get("command"))
        if wrapped := decoded(reply) if reply.startswith("{") else None:
            printed, code = as_text(wrapped.get("output")), as_object(wrapped.get("metadata")).get("exit_code")
        else:
            header, _, printed = reply.partition("Output:\n")
            if process := _RUNNING.search(header):
                self.running[process[1]] = call
            status = _EXIT_CODE.search(header)
            code = int(status[1]) if status else 0 if reply.startswith("Success") else None
        if "*** Begin Patch" in command:
            diffs = memory_edits.diffs_in_patch(command) if code == 0 else {}
            self.recorder.edit(id, diffs, lambda path: memory_edits.added_by_diff(diffs[path]))
        elif code is not None:
            self.recorder.command(id, command, printed, bool(code))
