"""Copilot's tool calls under the common names. What is not known here is passed on as it came."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# The CLI has Claude Code's names in its hooks, and its own in its transcripts.
_CLI_TOOLS = {"bash": "Bash", "powershell": "Bash", "view": "Read", "create": "Write", "edit": "Edit"}
_CLI_TOOLS |= {"str_replace": "Edit", "insert": "Edit"}
_VS_CODE_TOOLS = {
    "run_in_terminal": "Bash",
    "runTerminalCommand": "Bash",
    "read_file": "Read",
    "create_file": "Write",
    "createFile": "Write",
    "replace_string_in_file": "Edit",
    "insert_edit_into_file": "Edit",
    "edit_notebook_file": "NotebookEdit",
}
_TOOLS = _CLI_TOOLS | _VS_CODE_TOOLS
_ARGUMENTS = {"path": "file_path", "file_text": "content", "old_str": "old_string", "new_str": "new_string"}
_ARGUMENTS |= {"filePath": "file_path", "oldString": "old_string", "newString": "new_string", "code": "new_string"}
_ARGUMENTS |= {"newCode": "new_source", "editType": "edit_mode"}
_FILE_TOOLS = ("Read", "Write", "Edit", "NotebookEdit")


def in_common_form(tool: str, given: Any) -> tuple[str, Any]:
    tool = _TOOLS.get(tool, tool)
    if tool in ("Edit", "apply_patch"):
        patch = given.get("input") or given.get("patch") if isinstance(given, dict) else given
        if isinstance(patch, str):
            return "apply_patch", {"input": patch}
    if not isinstance(given, dict):
        return tool, given
    if tool == "multi_replace_string_in_file" and (patch := _as_patch(given.get("replacements"))):
        return "apply_patch", {"input": patch}
    if tool not in (*_FILE_TOOLS, "str_replace_editor"):
        return tool, given
    given = {_ARGUMENTS.get(name, name): value for name, value in given.items()}
    # One tool may do all of these. Its `command` then says which, and is no shell command.
    tool = _CLI_TOOLS.get(str(given.pop("command", "")), tool)
    if "old_string" in given:
        given.setdefault("new_string", "")
    if isinstance(given.get("new_source"), list):
        given["new_source"] = "\n".join(map(str, given["new_source"]))
    return tool, given


def _as_patch(replacements: Any) -> str:
    """Of the common tools, only a patch changes several files."""
    hunks: dict[str, list[str]] = {}
    try:
        for each in replacements:
            hunks.setdefault(each["filePath"], []).append("@@")
            for sign, text in (("-", each["oldString"]), ("+", each["newString"])):
                hunks[each["filePath"]] += [sign + line for line in text.split("\n")]
    except (TypeError, KeyError, AttributeError):
        return ""
    files = ("\n".join([f"*** Update File: {path}", *lines]) for path, lines in hunks.items())
    return "\n".join(["*** Begin Patch", *files, "*** End Patch"])
