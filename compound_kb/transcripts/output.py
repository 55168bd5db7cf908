"""Reducing what a command printed to the lines that tell how it went."""

import re

from compound_kb.redact import redact
from compound_kb.text import printable

SEARCHED_CHARACTERS = 20_000  # at each end of a failure's output
SUCCESS_CHARACTERS = 400
ERROR_LINES = 12
CLOSING_LINES = 6
LINE_CHARACTERS = 300

_ERROR = re.compile(
    r"(?:Error|Exception)\b|\b(?:ERR(?:OR)?|FAIL(?:ED)?|FATAL)|\b(?:error|fatal|panic|[Ff]ailed|[Ii]nvalid|undefined"
    r"|[Cc]annot|[Cc]ould not|not found|No such|No module|denied|refused|timed out)\b|^\S+\.\w+:\d+:(?:\d+:)? "
)
_VERDICT_CLUES = ("rror", "ERR", "ail", "FAIL", "fatal", "panic", "diagnostic")
_FAILING_VERDICT = re.compile(
    r"(?m)^(?:FAIL(?:ED)?\b|--- FAIL|npm (?:ERR!|error)|(?:error(?:\[[\w-]+\])?|fatal|panic|[\w.]*Error): "
    r"|Found [1-9]\d* (?:error|diagnostic)|make.{0,5}: \*\*\*|[= ]*(?:Tests?:? +)?[1-9]\d* failed\b)"
)


def is_error_line(line: str) -> bool:
    return bool(_ERROR.search(line, 0, LINE_CHARACTERS))


def reports_failure(output: str) -> bool:
    """For where the exit code is missing, or is that of `tail` at the end of a pipe."""
    ending = output[-SUCCESS_CHARACTERS:]
    return any(clue in ending for clue in _VERDICT_CLUES) and bool(_FAILING_VERDICT.search(ending))


def telling_lines(output: str, failed: bool) -> str:
    """Only whole lines are dropped, so that no secret is cut to a shape that redaction would miss."""
    if "PRIVATE KEY" in output:  # the one secret that spans lines
        output = redact(output)
    if not failed:
        return _ending(output.rstrip(), SUCCESS_CHARACTERS)
    if len(output) > 2 * SEARCHED_CHARACTERS:
        output = f"{output[:SEARCHED_CHARACTERS].rpartition(chr(10))[0]}\n{_ending(output, SEARCHED_CHARACTERS)}"
    lines = [line for line in printable(output).split("\n") if line.strip()]
    if len(lines) <= ERROR_LINES + CLOSING_LINES:
        return "\n".join(lines)
    errors: dict[str, None] = {}
    for line in lines[:-CLOSING_LINES]:
        if is_error_line(line):
            errors[line] = None
            if len(errors) == ERROR_LINES:
                break
    return "\n".join([*errors, *lines[-CLOSING_LINES:]])


def _ending(output: str, size: int) -> str:
    return output if len(output) <= size else output[-size:].partition("\n")[2]


def clipped(redacted: str) -> str:
    if len(redacted) <= LINE_CHARACTERS:
        return redacted
    return "\n".join([line[:LINE_CHARACTERS] for line in redacted.split("\n")])
