"""Reducing what a command printed to the lines that tell how it went."""

import re
from collections.abc import Iterator
from itertools import islice

from compound_kb.redact import redact
from compound_kb.text import printable

SEARCHED_CHARACTERS = 20_000  # at each end of a failure's output
SUCCESS_CHARACTERS = 200
VERDICT_CHARACTERS = 400
ERROR_LINES = 12
CLOSING_LINES = 6
LINE_CHARACTERS = 300

_ERROR_CLUES = (
    "err",
    "fail",
    "not ",
    "exception",
    "fatal",
    "panic",
    "invalid",
    "undefined",
    "no ",
    "denied",
    "refused",
    "timed out",
)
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
    ending = output[-VERDICT_CHARACTERS:]
    return any(clue in ending for clue in _VERDICT_CLUES) and bool(_FAILING_VERDICT.search(ending))


def telling_lines(output: str, failed: bool) -> str:
    """Only whole lines are dropped, so that no secret is cut to a shape that redaction would miss."""
    if "PRIVATE KEY" in output:  # the one secret that spans lines
        output = redact(output)
    if not failed:
        return _ending(output.rstrip(), SUCCESS_CHARACTERS)
    if len(output) > 2 * SEARCHED_CHARACTERS:
        output = "\n".join([output[:SEARCHED_CHARACTERS].rpartition("\n")[0], _ending(output, SEARCHED_CHARACTERS)])
    body, *closing = output.rstrip().rsplit("\n", CLOSING_LINES)
    if body.count("\n") < ERROR_LINES:
        return output.strip("\n")
    return "\n".join([*islice(_error_lines(body), ERROR_LINES), *closing])


def _error_lines(text: str) -> Iterator[str]:
    """A plain search picks the suspects, since a log has too many lines to try the pattern on each."""
    lowered = text.lower()
    clues = [clue for clue in _ERROR_CLUES if clue in lowered]
    lines, lowered_lines = text.split("\n"), lowered.split("\n")
    suspects = {number for clue in clues for number, line in enumerate(lowered_lines) if clue in line}
    return filter(is_error_line, map(printable, dict.fromkeys(lines[number] for number in sorted(suspects))))


def _ending(output: str, size: int) -> str:
    return output if len(output) <= size else output[-size:].partition("\n")[2]


def clipped(redacted: str) -> str:
    if len(redacted) <= LINE_CHARACTERS:
        return redacted
    return "\n".join([line[:LINE_CHARACTERS] for line in redacted.split("\n")])
