"""One call of a hook and its answer, in the form that Claude Code defined and Codex follows.

A client that differs has a subclass, which overrides `in_common_form` and `answer`.
"""

from __future__ import annotations

import os
import re
from functools import cached_property

from compound_kb.repo.location import Location

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_PATCH_TOOL = "apply_patch"
_MAX_ARGUMENTS = 30
_MAX_COMMAND_CHARACTERS = 4000


class Answer:
    def __init__(self, *context: str, refusal: str = "") -> None:
        self.context = "\n\n".join(filter(None, context))  # for the model to read
        self.refusal = refusal  # why the tool call must not run


class Event:
    reports_failures = True  # if not, the commands that failed are looked up in the transcript
    ends_late = False  # whether SessionEnd may come after the commit that follows it
    may_come_twice = False  # from a client that runs Claude Code's hooks beside its own
    is_heard_before_a_tool = True  # if not, what there is to say about a call comes with its result

    def __init__(self, payload: dict[str, Any], location: Location) -> None:
        self.location = location
        self.name = str(payload["hook_event_name"])
        self.conversation = str(payload.get("session_id") or "")
        # A subagent shares its parent's session, and sees nothing of what the parent was told.
        self.listener = self.conversation + str(payload.get("agent_id") or "")
        self.transcript = str(payload.get("transcript_path") or "")
        self.prompt = str(payload.get("prompt") or "")
        self.tool = str(payload.get("tool_name") or "")
        self.call = str(payload.get("tool_use_id") or "")
        given = payload.get("tool_input")
        self.input: dict[str, Any] = given if isinstance(given, dict) else {"command": given}
        self._payload = payload
        self.folder = str(payload.get("cwd") or "")

    @staticmethod
    def in_common_form(payload: dict[str, Any]) -> dict[str, Any]:
        """The payload with the names of fields, events and tools that this class reads."""
        return payload

    def answer(self, answer: Answer) -> dict[str, Any]:
        """The JSON to print, for an answer that is not empty."""
        fields = {"hookEventName": self.name}
        if answer.refusal:
            fields |= {"permissionDecision": "deny", "permissionDecisionReason": answer.refusal}
        if answer.context:
            fields["additionalContext"] = answer.context
        return {"hookSpecificOutput": fields}

    @property
    def reaches_model(self) -> bool:
        """Whether the client shows the model this answer's context. If not, nothing is given or counted as told."""
        return True

    @property
    def identity(self) -> list[object]:
        """What two calls of the hook for one event share, and the next event does not."""
        moment = [self._payload.get(name) for name in ("timestamp", "generation_id")]
        return [self.name, self.listener, self.call, self.prompt, self.tool, self.input, *moment]

    @property
    def has_terminals_environment(self) -> bool:
        """Whether the hook has the variables with which the user started this conversation."""
        return True

    @property
    def is_from_user(self) -> bool:
        """Whether it is a prompt, and not the notice of a finished task."""
        return self.name == "UserPromptSubmit" and not self.prompt.startswith("<task-notification>")

    @property
    def command(self) -> str:
        """The shell command, if the tool runs one."""
        return "" if self.tool == _PATCH_TOOL else self._command_text()

    @property
    def patch(self) -> str:
        """Codex also runs its patch tool through the shell."""
        text = self._command_text()
        return text if self.tool == _PATCH_TOOL or text.startswith(_PATCH_TOOL) else ""

    @property
    def paths(self) -> list[str]:
        """The files in this repository that the tool reads or changes."""
        named = [self.input.get("file_path") or self.input.get("notebook_path")]
        if self.patch:
            named += re.findall(r"(?m)^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.*?)\r?$", self.patch)
        return list(dict.fromkeys(filter(None, (self.relative(str(path)) for path in named if path))))

    @property
    def files(self) -> list[str]:
        return self.paths or self.files_in_command

    @cached_property
    def files_in_command(self) -> list[str]:
        """The files in this repository that a shell command names, which is how Codex reads them."""
        if not self.command:
            return []

        from compound_kb import shell

        programs = shell.programs(self.command[:_MAX_COMMAND_CHARACTERS])
        words = [word for program in programs for word in program.words][:_MAX_ARGUMENTS]
        # A script given inline, as to `python -c`, is one word with the names inside it.
        words += re.findall(r"[^\s'\"();]+", " ".join(words))[:_MAX_ARGUMENTS]
        files = (word for word in dict.fromkeys(words) if os.path.isfile(os.path.join(self.folder, word)))
        return list(dict.fromkeys(filter(None, map(self.relative, files))))

    @property
    def output(self) -> str:
        printed = self._payload.get("error") or self._payload.get("tool_response") or ""
        if isinstance(printed, dict):
            return "\n".join(text for text in printed.values() if isinstance(text, str))
        return str(printed)

    @property
    def failed(self) -> bool | None:
        """None if the client gives the output alone, with no exit code."""
        if self.name == "PostToolUseFailure":
            return not self._payload.get("is_interrupt")
        response = self._payload.get("tool_response")
        if isinstance(response, dict):
            return bool(response.get("exit_code"))
        code = re.search(r"(?m)^(?:Exit code:?|Process exited with code) (-?\d+)", self.output[:300])
        return code[1] != "0" if code else None

    def relative(self, path: str) -> str | None:
        return self.location.relative(os.path.join(self.folder, path))

    def _command_text(self) -> str:
        given = (
            self.input.get("command")
            or self.input.get("cmd")
            or self.input.get("patch")
            or self.input.get("input")
            or ""
        )
        if isinstance(given, list):
            return str(given[-1]) if len(given) == 3 and given[1] in ("-c", "-lc") else " ".join(map(str, given))
        return str(given)
