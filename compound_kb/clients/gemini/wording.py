"""What Gemini CLI wraps around a prompt and a command's output, in its hooks and its transcripts alike."""

import re

_REFERENCED_FILES = "--- Content from referenced files ---"
_TRAILERS = ("Exit Code: ", "Signal: ", "Background PIDs: ", "Process Group PGID: ")


def without_context(text: str) -> str:
    """Hooks' words come before or after the rest, with any `<` in them escaped."""
    return re.sub(r"<hook_context>[^<]*</hook_context>", "", text).strip()


def typed(prompt: str) -> str:
    return without_context(prompt.partition(_REFERENCED_FILES)[0])


def shell_result(reply: str) -> tuple[str, bool]:
    """What the command printed, and whether it failed. Only a failure has an exit code."""
    text = without_context(reply)
    if text.startswith("<untrusted_context"):
        text = text.partition("\n")[2].rpartition("</untrusted_context>")[0]
    lines, failed = text.strip().removeprefix("Output: ").split("\n"), False
    for trailer in reversed(_TRAILERS):
        if len(lines) > 1 and lines[-1].startswith(trailer):
            failed = failed or (trailer == "Exit Code: " and lines[-1] != "Exit Code: 0")
            lines.pop()
    printed = "\n".join(lines)
    return "" if printed == "(empty)" else printed, failed
