"""What a shell command is for, so that a later run can be known as the same check."""

import re
from functools import lru_cache

_SEPARATOR = re.compile(r"&&|\|\||[;\n]")
_PREAMBLE = re.compile(
    r"(?:[\s\\(]+|\w+=\S*\s+|(?:sudo|time|env|npx|uvx|bunx|sh|bash|timeout \S+|python[\d.]* -m"
    r"|(?:uv|poetry|pipenv|bundle|pnpm) (?:run|exec))\s+)*"
)
# These look around or set the scene. Their exit code is an answer, not a fault.
_INCIDENTAL = re.compile(
    r"(?:cd|export|source|echo|printf|ls|cat|head|tail|wc|grep|rg|find|fd|which|type|command|test|diff|pwd|sleep|true"
    r"|false|exit|stat|file|tree|nl|awk|jq|ps|pgrep|lsof|sed -n|git "
    r"(?:status|diff|log|show|branch|grep|rev-parse|ls-files)"
    r"|gh \w+ (?:view|list|checks))\b|[^\w./~]|$"
)


@lru_cache(maxsize=4096)
def checks_in(command: str) -> tuple[str, ...]:
    """Each program that the command runs for its effect, with its subcommand: `go test`, `pytest`."""
    found = []
    for part in _SEPARATOR.split(re.sub(r"(?s)<<.*|\"[^\"]*\"|'[^']*'", "", command)):
        preamble = _PREAMBLE.match(part)
        call = part[preamble.end() if preamble else 0 :]
        if not _INCIDENTAL.match(call):
            program, *arguments = call.split()
            subcommand = [word for word in arguments if word != "run"][:1]
            named = [word for word in subcommand if re.fullmatch(r"[a-z][a-z:-]*", word)]
            found.append(" ".join([program.rpartition("/")[2], *named]))
    return tuple(found)
