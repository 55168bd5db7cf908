"""What `templates/opencode-plugin.js` passes on, and the answer that it reads."""

from __future__ import annotations

from compound_kb.clients.event import Answer, Event

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_EVENTS = {
    "start": "SessionStart",
    "chat.message": "UserPromptSubmit",
    "tool.execute.before": "PreToolUse",
    "tool.execute.after": "PostToolUse",
    "session.compacted": "PreCompact",
    "end": "SessionEnd",
}
_TOOLS = {"bash": "Bash", "read": "Read", "edit": "Edit", "write": "Write"}
_ARGUMENTS = {
    "filePath": "file_path",
    "oldString": "old_string",
    "newString": "new_string",
    "replaceAll": "replace_all",
    "patchText": "patch",
}


def typed_text(parts: list[dict[str, Any]]) -> str:
    """A synthetic part is an attached file, a reminder, or a plugin's context."""
    texts = (part for part in parts if part.get("type") == "text")
    return "\n".join(str(part.get("text") or "") for part in texts if not part.get("synthetic"))


class OpenCodeEvent(Event):
    @staticmethod
    def in_common_form(payload: dict[str, Any]) -> dict[str, Any]:
        name, tool = _EVENTS.get(payload["opencode_event"], payload["opencode_event"]), payload.get("tool", "")
        session, parent = payload.get("session"), payload.get("parent")
        common = {
            "hook_event_name": "SubagentStart" if parent and name == "SessionStart" else name,
            "cwd": payload.get("directory"),
            "session_id": parent or session,
            "agent_id": session if parent else "",
            "prompt": typed_text(payload.get("parts") or []),
            "tool_name": _TOOLS.get(tool, tool),
            "tool_use_id": payload.get("callID"),
            "tool_input": {_ARGUMENTS.get(key, key): value for key, value in (payload.get("args") or {}).items()},
        }
        if name == "PostToolUse":
            common["tool_response"] = {"output": payload.get("output"), "exit_code": payload.get("exit")}
        return common

    @property
    def is_from_user(self) -> bool:
        return super().is_from_user and not self._payload["agent_id"]

    def answer(self, answer: Answer) -> dict[str, Any]:
        return {"context": answer.context, "refusal": answer.refusal}
