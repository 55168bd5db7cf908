"""Gemini CLI's hooks: other names for events and tools, and no context before a tool runs."""

from __future__ import annotations

import os

from compound_kb.clients.event import Answer, Event
from compound_kb.clients.gemini import wording

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_EVENTS = {
    "BeforeAgent": "UserPromptSubmit",
    "BeforeTool": "PreToolUse",
    "AfterTool": "PostToolUse",
    "AfterAgent": "Stop",
}
_TOOLS = {"run_shell_command": "Bash", "read_file": "Read", "write_file": "Write", "replace": "Edit"}


class GeminiEvent(Event):
    is_heard_before_a_tool = False

    @staticmethod
    def in_common_form(payload: dict[str, Any]) -> dict[str, Any]:
        name, tool = payload["hook_event_name"], payload.get("tool_name")
        given = dict(payload.get("tool_input") or {})
        common = {
            "own_event_name": name,
            "hook_event_name": _EVENTS.get(name, name),
            "prompt": wording.typed(payload.get("prompt") or ""),
            "tool_name": _TOOLS.get(tool or "", tool),
            "tool_input": given | {"replace_all": given.get("allow_multiple")},
        }
        if tool == "run_shell_command":
            common["cwd"] = os.path.join(payload.get("cwd") or "", given.get("dir_path") or "")
            if response := payload.get("tool_response"):
                printed, failed = wording.shell_result(str(response.get("llmContent") or ""))
                common["tool_response"] = {"output": printed, "exit_code": int(failed)}
        return payload | common

    def answer(self, answer: Answer) -> dict[str, Any]:
        if answer.refusal:
            return {"decision": "deny", "reason": Answer(answer.refusal, answer.context).context}
        name = self._payload["own_event_name"]
        return {"hookSpecificOutput": {"hookEventName": name, "additionalContext": answer.context}}
