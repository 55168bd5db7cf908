"""What an agent added to its own memory files, so that a lesson saved by hand is not proposed again."""

import posixpath
import re

from compound_kb.tables.clients import MEMORY_NAMES

_MEMORY_FILE = re.compile(
    r"(?i)(?:^|/)(?:(?:CLAUDE(?:\.local)?|AGENTS(?:\.override)?|GEMINI|SKILL|copilot-instructions)\.md"
    r"|\.(?:cursor|windsurf|cline)rules"
    r"|(?:\.[\w-]+/rules|\.clinerules|\.github/instructions|solutions|adrs?)/.+\.(?:mdc?|mdx|markdown)"
    r"|\.claude[\w-]*/projects/[^/]+/memory/.+)$"
)
_PATCHED_FILE = re.compile(r"(?m)^\*\*\* (?:Add|Update|Delete) File: (.+)$")


def is_memory_file(path: str) -> bool:
    return posixpath.basename(path) in MEMORY_NAMES or bool(_MEMORY_FILE.search(path))


def new_lines(before: str, after: str) -> str:
    known = set(before.splitlines())
    return "\n".join(line for line in after.splitlines() if line not in known)


def added_by_diff(diff: str) -> str:
    return "\n".join(line[1:] for line in diff.splitlines() if line.startswith("+") and not line.startswith("+++ "))


def diffs_in_patch(patch: str) -> dict[str, str]:
    """Each file of an `apply_patch` call, with its part of the patch."""
    _, *pieces = _PATCHED_FILE.split(patch)
    return dict(zip(pieces[::2], pieces[1::2], strict=True))
