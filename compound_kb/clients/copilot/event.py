"""Copilot's hooks: Claude Code's events, with other arguments, results and answers."""

from __future__ import annotations

import re

from compound_kb.clients.copilot import tools
from compound_kb.clients.event import Answer, Event

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

EXIT_CODE = r"\n?<[^<>\n]*exit code (-?\d{1,9})>\s*\Z"  # how the CLI ends a command's output
_RENAMED = {"hookEventName": "hook_event_name", "sessionId": "session_id"}  # as VS Code's manual has them


class CopilotEvent(Event):
    may_come_twice = True

    @staticmethod
    def in_common_form(payload: dict[str, Any]) -> dict[str, Any]:
        common = {_RENAMED.get(name, name): value for name, value in payload.items()}
        if "tool_name" in payload:
            call = tools.in_common_form(str(payload["tool_name"]), payload.get("tool_input"))
            common["tool_name"], common["tool_input"] = call
        if isinstance(result := payload.get("tool_result"), dict):
            printed = str(result.get("text_result_for_llm") or "")
            ending = re.search(EXIT_CODE, printed)
            common["tool_response"] = (
                {"output": printed[: ending.start()], "exit_code": int(ending[1])} if ending else printed
            )
        if payload.get("parent_agent_id"):  # a subagent of the CLI has a session of its own
            common["session_id"] = payload["parent_agent_id"]
        # The CLI names no transcript with a prompt, and gives a reason when it stops.
        common["in_vs_code"] = "stop_reason" not in payload and (
            "hookEventName" in payload or "transcript_path" in payload
        )
        if common["in_vs_code"] and common.get("hook_event_name") == "Stop":
            common["hook_event_name"] = "SessionEnd"  # it has no later event
        return common

    @property
    def reaches_model(self) -> bool:
        return not (self._payload["in_vs_code"] and self.name == "UserPromptSubmit")

    @property
    def is_from_user(self) -> bool:
        return super().is_from_user and not self._payload.get("parent_agent_id")

    def answer(self, answer: Answer) -> dict[str, Any]:
        """The CLI reads nested context only before a tool. VS Code reads no other, and each ignores the rest."""
        nested = super().answer(answer)
        return nested if self.name == "PreToolUse" else nested | {"additionalContext": answer.context}
