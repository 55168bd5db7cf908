"""The user's own `claude -p`, so that a subscription needs no key."""

import json
import re
from pathlib import Path
from typing import Any

from compound_kb.errors import KbError
from compound_kb.model.claude_routing import is_rerouted
from compound_kb.model.client import Truncated, safe_to_show
from compound_kb.model.program import Program, empty_folder

# No hooks, memory files, servers or tools, and no transcript that would be harvested in its turn.
_ISOLATION = (
    "--safe-mode",
    "--strict-mcp-config",
    "--disable-slash-commands",
    "--tools",
    "",
    "--no-session-persistence",
)
_VARIABLES = {
    "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1",  # or else an `@file` in the prompt is read from disk and sent
    "MAX_THINKING_TOKENS": "0",  # or else a small model may think for 32,000 tokens
}
_TOO_LONG = r"(?i)prompt is too long|output token maximum"


class ClaudeProgram(Program):
    PROGRAM, TITLE = "claude", "`claude -p`"

    def has_seen(self, root: str, provider: str) -> bool:
        return not is_rerouted(Path(root, ".claude"))

    def _reply(self, system: str, prompt: str, schema: dict[str, Any]) -> dict[str, Any]:
        """The prompt must begin with fixed words: a leading `/` would run as a command."""
        with empty_folder() as folder:
            # Windows cuts an argument at its first newline, and any user can read one in the list of processes.
            instructions = folder / "system.md"
            instructions.write_bytes(system.encode())
            options = ["--model", self.name, "--system-prompt-file", str(instructions), "--output-format", "json"]
            done = self.run(
                ["-p", *_ISOLATION, *options, "--json-schema", json.dumps(schema)], prompt, folder, _VARIABLES
            )
        result = _result_in(done.stdout)
        self.meter.add(result.get("usage"))
        failed = done.returncode != 0 or result.get("is_error")
        reply = result.get("structured_output")
        if not failed and isinstance(reply, dict):
            return reply
        errors = result.get("errors")
        reason = "; ".join(map(str, errors)) if errors and isinstance(errors, list) else result.get("result")
        said = safe_to_show(reason or done.stderr.strip() or f"exit code {done.returncode}")
        if result.get("stop_reason") == "max_tokens" or (failed and re.search(_TOO_LONG, said)):
            raise Truncated(self.name)
        if failed:
            raise KbError(f"`claude -p` failed: {said}. {self.cure}")
        if not result:
            raise KbError(f"`claude -p` did not print valid JSON. {self.cure}")
        raise KbError("`claude -p` refused, or answered in prose. Try again, or use `--extractor offline`.")


def _result_in(output: str) -> dict[str, Any]:
    try:
        printed = json.loads(output)
    except ValueError:
        return {}
    # With `verbose` in the user's settings it prints every message, and the result last.
    result = printed[-1] if isinstance(printed, list) and printed else printed
    return result if isinstance(result, dict) else {}
