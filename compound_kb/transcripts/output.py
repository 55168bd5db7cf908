"""Reducing what a command printed to the lines that tell how it went."""

import re
from collections.abc import Callable, Iterable

from compound_kb.redact import CLUES_ACROSS_LINES
from compound_kb.text import printable

SUCCESS_CHARACTERS = 600
FAILURE_CHARACTERS = 2_500
ERROR_CHARACTERS = 1_400  # the most of a failure's share that goes to errors from the middle
SEARCHED_LINES = 1_000  # for those errors, at each end
VERDICT_CHARACTERS = 400
LINE_CHARACTERS = 300

_MARK_CHARACTERS = 25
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


def excerpt(output: str, failed: bool, clean: Callable[[str], str]) -> str:
    """Both ends of the output, and a failure's errors between them, with every cut marked.

    Lines are dropped whole, and clipped only after `clean` has redacted them, so no cut can disguise a secret.
    """
    output = output.rstrip().lstrip("\n")
    size = FAILURE_CHARACTERS if failed else SUCCESS_CHARACTERS
    if len(output) > size:
        if any(clue in output for clue in CLUES_ACROSS_LINES):
            output = clean(output)
        lines = output.split("\n")
        errors = _errors_between_ends(lines) if failed else []
        start, end = _middle(lines, size - sum(_size(lines[number]) + _MARK_CHARACTERS for number in errors))
        kept = [*range(start), *(number for number in errors if start <= number < end), *range(end, len(lines))]
        output = _with_cuts_marked(lines, kept)
    output = clean(output)
    if len(output) <= LINE_CHARACTERS or max(map(len, lines := output.split("\n"))) <= LINE_CHARACTERS:
        return output
    return "\n".join([clipped(line, LINE_CHARACTERS) for line in lines])


def opening_lines(redacted: str, size: int) -> str:
    if len(redacted) <= size:
        return redacted
    kept, _, _ = redacted[:size].rpartition("\n")
    if not kept:
        return clipped(redacted, size)
    return kept + "\n" + _mark(redacted.count("\n", len(kept)))


def clipped(redacted: str, size: int) -> str:
    return redacted if len(redacted) <= size else redacted[: size - 1] + "…"


def _mark(left_out: int) -> str:
    return f"[… {left_out} {'line' if left_out == 1 else 'lines'} left out …]"


def _with_cuts_marked(lines: list[str], kept: list[int]) -> str:
    shown, expected = [], 0
    for number in kept:
        if number > expected:
            shown.append(_mark(number - expected))
        shown.append(lines[number])
        expected = number + 1
    return "\n".join(shown)


def _size(line: str) -> int:
    return min(len(line), LINE_CHARACTERS) + 1


def _fitting(lines: Iterable[str], size: int) -> int:
    """How many of the first lines fit. One always does."""
    count = 0
    for line in lines:
        size -= _size(line)
        if size < 0:
            break
        count += 1
    return max(count, 1)


def _middle(lines: list[str], size: int) -> tuple[int, int]:
    """The range of lines that do not fit. The end has the larger share, since the verdict stands there."""
    start = _fitting(lines, size // 3)
    return start, max(start, len(lines) - _fitting(reversed(lines), size - size // 3))


def _errors_between_ends(lines: list[str]) -> list[int]:
    start, end = _middle(lines, FAILURE_CHARACTERS - ERROR_CHARACTERS)
    searched = [*range(start, end)]
    if len(searched) > 2 * SEARCHED_LINES:
        del searched[SEARCHED_LINES:-SEARCHED_LINES]
    # A plain search picks the suspects, since a log has too many lines to try the pattern on each.
    lowered = "\n".join([lines[number][:LINE_CHARACTERS] for number in searched]).lower()
    numbered = list(zip(searched, lowered.split("\n"), strict=False))
    suspects = {number for clue in _ERROR_CLUES if clue in lowered for number, line in numbered if clue in line}
    errors, room = dict[str, int](), ERROR_CHARACTERS
    for number in sorted(suspects):
        line = lines[number]
        if line not in errors and is_error_line(printable(line)):
            room -= _size(line) + _MARK_CHARACTERS
            if room < 0:
                break
            errors[line] = number
    return list(errors.values())
