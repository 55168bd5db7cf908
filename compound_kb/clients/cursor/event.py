"""Cursor's hooks. Those that it takes from Claude Code's settings get the same payloads."""

from __future__ import annotations

import json
import os

from compound_kb.clients.event import Answer, Event

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_TOOLS = {"Shell": "Bash", "StrReplace": "Edit", "ApplyPatch": "apply_patch"}
_ARGUMENTS = {"path": "file_path", "contents": "content"}  # as the model names them
_FILE_TOOLS = ("Read", "Write", "StrReplace", "Delete")


class CursorEvent(Event):
    is_heard_before_a_tool = False
    may_come_twice = True

    @staticmethod
    def in_common_form(payload: dict[str, Any]) -> dict[str, Any]:
        name, tool, given = payload["hook_event_name"], payload.get("tool_name"), payload.get("tool_input")
        root = os.environ.get("CURSOR_PROJECT_DIR") or next(iter(payload.get("workspace_roots") or ()), "")
        folder = payload.get("cwd") or ""
        if isinstance(given, dict) and tool in _FILE_TOOLS:
            given = {_ARGUMENTS.get(key, key): value for key, value in given.items()}
        elif isinstance(given, dict) and tool == "Shell":
            folder = given.get("working_directory") or given.get("cwd") or folder
        return payload | {
            "hook_event_name": "UserPromptSubmit" if name == "beforeSubmitPrompt" else name[:1].upper() + name[1:],
            "session_id": payload.get("conversation_id") or payload.get("session_id"),
            "cwd": os.path.join(root, folder),
            "tool_name": _TOOLS.get(tool or "", tool),
            "tool_input": given,
            "tool_response": _result(payload.get("tool_output")) if tool == "Shell" else None,
            "error": payload.get("error_message"),
            # A call that was refused never ran, so it did not fail.
            "is_interrupt": payload.get("is_interrupt") or payload.get("failure_type") == "permission_denied",
        }

    def answer(self, answer: Answer) -> dict[str, Any]:
        if answer.refusal:
            for_the_agent = Answer(answer.refusal, answer.context).context
            return {"permission": "deny", "user_message": answer.refusal, "agent_message": for_the_agent}
        go_on = {"continue": True} if self.name == "UserPromptSubmit" else {}
        return go_on | {"additional_context": answer.context}


def _result(output: Any) -> object:
    """It is JSON in a string, or in older versions the output itself."""
    try:
        result = json.loads(output)
        return result | {"exit_code": result["exitCode"]}
    except (ValueError, TypeError, KeyError):
        return output
