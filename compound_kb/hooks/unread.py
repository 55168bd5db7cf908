"""Payloads that the hook does not understand. Only names are logged, never a value."""

from __future__ import annotations

from compound_kb.clients.event import Event
from compound_kb.tables.clients import Client

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from compound_kb.repo.location import Location

_MAX_FIELDS = 12
_MAX_NAME = 40
_ANSWERED = "SessionStart UserPromptSubmit PreToolUse PostToolUse PostToolUseFailure PreCompact SessionEnd"
_PASSED_OVER = (
    "Stop StopFailure SubagentStart SubagentStop Notification PermissionRequest PermissionDenied PostCompact Setup "
    "PostToolBatch UserPromptExpansion TaskCreated TaskCompleted TeammateIdle ConfigChange CwdChanged FileChanged "
    "InstructionsLoaded WorktreeCreate WorktreeRemove Elicitation ElicitationResult ErrorOccurred"
)
_SHELLS = ("bash", "powershell", "shell")
_EDITORS = ("edit", "write", "multiedit", "notebookedit")
_NEW_TEXT = ("content", "new_string", "new_source", "edits")


def problem(event: Event, client: Client) -> str:
    if event.name not in f"{_ANSWERED} {_PASSED_OVER}".split() and event.name not in client.events:
        return f"{client.title} sent the unknown event {_names([event.name])}"
    if event.name == "PreToolUse" and not _is_readable(event):
        given = (name for name, value in event.input.items() if value is not None)
        return (
            f"no guard checked {client.title}'s tool {_names([event.tool])}, "
            f"whose arguments kb cannot read ({_names(given)})"
        )
    return ""


def of_unknown_client(fields: Iterable[str]) -> str:
    return f"an unknown agent called the hook ({_names(fields)})"


def _is_readable(event: Event) -> bool:
    """Or else of no concern, since it neither runs a command nor edits a file."""
    tool, given = event.tool.lower(), event.input
    if tool == "apply_patch":
        return "*** " in event.patch
    if tool in _SHELLS:
        return bool(event.command) or given.get("command") == ""
    if tool.startswith("mcp") or not tool.isidentifier():
        return bool(tool)  # a server's tools mean what that server likes
    if tool.startswith(("run", "exec")) and any(word in tool for word in (*_SHELLS, "terminal")):
        return bool(event.command)
    edits = any(word in tool for word in ("edit", "write", "replace", "patch"))
    if tool in _EDITORS or (edits and any("path" in name.lower() or "file" in name.lower() for name in given)):
        has_text = any(name in given for name in _NEW_TEXT) or given.get("edit_mode") == "delete"
        return has_text and isinstance(given.get("file_path") or given.get("notebook_path"), str)
    return True


def _names(names: Iterable[str]) -> str:
    plain = (name if name.isascii() and name.isidentifier() and len(name) <= _MAX_NAME else "?" for name in names)
    return ", ".join(sorted(set(plain))[:_MAX_FIELDS]) or "nothing"


def log(location: Location, what: str) -> None:
    from compound_kb.repo.log import record_unread

    record_unread(location, what)
