"""One tool call in SpecStory's markdown, which lays it out differently for each agent and editor."""

import html
import os
import re
from urllib.parse import unquote

from compound_kb.transcripts import memory_edits, speech
from compound_kb.transcripts.lines import as_text, decoded
from compound_kb.transcripts.recorder import Recorder

HEAD_CHARACTERS = 20_000  # searched for a call's name and input

_TYPE = re.compile(r'\s*<tool-use [^>]*data-tool-type="(?!unknown|generic)(\w+)"')
_NAME = re.compile(r'data-tool-name="([^"]+)"|<summary>\s*(?:Tool use: \*\*([^*]+)|(\w+ \w+):)')
_TYPES_BY_NAME = {
    "shell": re.compile(r"(?i)run.*(?:terminal|command)|^(?:bash|shell)$"),
    "write": re.compile(
        r"(?i)^(?:copilot_)?(?:multi_?)?(?:edit|write|replace|insert|apply|search_replace|create_?file)"
    ),
    "read": re.compile(r"(?i)^(?:copilot_)?read(?:.?file|$)"),
}
_RESULT_HEADING = re.compile(r"(?m)^\**(?:Result|Output|(Error)):\**$")
_COMMAND = re.compile(
    r"(?ms)^(?:- command:\s+(?P<fence>`{3,})\n(?P<block>.*?)\n(?P=fence)$|- command: `(?P<listed>.*?)`$"
    r"|(?P<shell_fence>`{3,})(?:bash|sh|shell|zsh|powershell)\n(?P<fenced>.*?)\n(?P=shell_fence)$"
    r'|`(?P<inline>[^\n]+)`$|  "command": (?P<quoted>"[^\n]*"))'
)
_RESULT = re.compile(r"(?m)^`{3,}(text|json)?\n")
_FILES = (
    re.compile(r"(?:Edit file:|Read file:|Apply patch for) `?([^`<\n]+)"),
    re.compile(r"(?:The file|File created successfully at:) `?([^\s`<]+)"),
    re.compile(r"""(?:file_?[Pp]ath|relativeWorkspacePath|target_?[Ff]ile)"?: [`"]([^`"\n]+)"""),
    re.compile(r"\]\((file://[^)#\s]+)"),
    re.compile(r"`([^\s`]+\.\w+)`"),
)
_NOT_DONE = re.compile(
    r"(?m)<tool_use_error>|^\*\*(?:Apply failed|❌ Patch Failed|Error:)\*\*|^Status: \*\*(?:error|cancel)"
)
_EXIT_CODE = re.compile(r"Exit code:? [1-9]\d*\n?")
_EXITED = re.compile(r"(?m)^(?:Command|Process) exited with code [1-9]")
_ESCAPED = re.compile(r"&(?:amp|lt|gt|#96);")


def record(use: str, recorder: Recorder, type: str = "") -> None:
    named = _NAME.search(use, 0, HEAD_CHARACTERS)
    name = named[named.lastindex or 0] if named else ""
    if declared := _TYPE.match(use):
        type = declared[1]
    type = type or next((each for each, names in _TYPES_BY_NAME.items() if names.search(name)), "")
    heading = _RESULT_HEADING.search(use, 0, HEAD_CHARACTERS)
    given = _COMMAND.search(use, 0, heading.start() if heading else HEAD_CHARACTERS) if type == "shell" else None
    command, printed = _command(given) if given else "", _printed(use, given.end() if given else 0)
    if "Run command: " in use[:300]:  # Cursor's layout, which escapes what it fences
        command, printed = (_ESCAPED.sub(lambda entity: html.unescape(entity[0]), each) for each in (command, printed))
    if speech.is_rejection(printed):
        recorder.refusal("", speech.rejection_reason(printed), command)
    elif command:
        status = _EXIT_CODE.match(printed)
        if status or (heading and heading[1]) or _EXITED.search(printed[-200:]):
            recorder.command("", command, printed[status.end() :] if status else printed, failed=True)
        else:  # only Claude Code's tool always states a failure
            recorder.command("", command, printed, failed=False if name == "Bash" else None)
    elif type == "read" and "<tool_use_error>" not in printed:
        recorder.touch("read", "", [_file(use, recorder.root)])
    elif type == "write" and not _NOT_DONE.search(use):
        diff = use.partition("```diff\n")[2]
        recorder.edit("", [_file(use, recorder.root)], lambda _: memory_edits.added_by_diff(diff))


def _command(given: re.Match[str]) -> str:
    if given["quoted"]:
        return as_text(decoded(f'{{"command": {given["quoted"]}}}').get("command"))
    return given["block"] or given["listed"] or given["fenced"] or given["inline"] or ""


def _printed(use: str, start: int) -> str:
    if "\n```json\n" in use and (heading := _RESULT_HEADING.search(use, start)):
        start = heading.end()
    result = _RESULT.search(use, start)
    if not result:
        return ""
    if result[1] == "json":
        return as_text(decoded(use[result.end() :].partition("\n```")[0]).get("output"))
    return use[result.end() :].rpartition("```")[0].rstrip("`")


def _file(use: str, root: str) -> str:
    path = next((found[1].strip() for pattern in _FILES if (found := pattern.search(use, 0, 1000))), "")
    return path and _in_checkout(unquote(path[len("file://") :]) if path.startswith("file://") else path, root)


def _in_checkout(path: str, root: str) -> str:
    """The format does not say where the project lay, so a teammate's path is matched by its longest ending."""
    parts = path.split("/")
    endings = ("/".join(parts[start:]) for start in range(1, len(parts) - 1))
    return next((ending for ending in endings if os.path.isfile(f"{root}/{ending}")), path) if path[0] == "/" else path
