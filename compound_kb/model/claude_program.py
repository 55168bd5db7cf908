"""The user's own `claude -p`, so that a subscription needs no key."""

import json
import os
import re
import shutil
import subprocess
import tempfile
from typing import Any

from compound_kb.errors import KbError
from compound_kb.model.client import TIME_LIMIT_SECONDS, Model, Truncated, safe_to_show

# No hooks, memory files, servers or tools, and no transcript that would be harvested in its turn.
_ISOLATION = (
    "--safe-mode",
    "--strict-mcp-config",
    "--disable-slash-commands",
    "--tools",
    "",
    "--no-session-persistence",
)
_ENVIRONMENT = {
    "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1",  # or else an `@file` in the prompt is read from disk and sent
    "KB_CHILD": "1",  # keeps our own hooks quiet
}
_TOO_LONG = r"(?i)prompt is too long|output token maximum"
_CURE = "Check that `claude` is up to date and logged in, and try again."


class ClaudeProgram(Model):
    def ask(self, system: str, prompt: str, schema: dict[str, Any]) -> dict[str, Any]:
        """The prompt must begin with fixed words: a leading `/` would run as a command."""
        options = ["--model", self.name, "--system-prompt", system, "--output-format", "json"]
        done = _run([*options, "--json-schema", json.dumps(schema)], prompt)
        result = _result_in(done.stdout)
        self._spend(result.get("usage"))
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
            raise KbError(f"`claude -p` failed: {said}. {_CURE}")
        if not result:
            raise KbError(f"`claude -p` did not print valid JSON. {_CURE}")
        raise KbError("`claude -p` refused, or answered in prose. Try again, or use `--extractor offline`.")


def _run(options: list[str], prompt: str) -> subprocess.CompletedProcess[str]:
    program = shutil.which("claude")
    if program is None:
        raise KbError(
            "The claude extractor needs the `claude` program, which is not on PATH. "
            "Install Claude Code, or use `--extractor anthropic` or `--extractor offline`."
        )
    try:
        # Away from the repository, whose settings for Claude Code could name another address to send to.
        with tempfile.TemporaryDirectory(prefix="kb-", ignore_cleanup_errors=True) as elsewhere:
            return subprocess.run(
                [os.path.abspath(program), "-p", *_ISOLATION, *options],
                input=prompt,
                cwd=elsewhere,
                env=os.environ | _ENVIRONMENT,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                timeout=TIME_LIMIT_SECONDS,
            )
    except subprocess.TimeoutExpired:
        raise KbError(f"`claude -p` gave no answer in {TIME_LIMIT_SECONDS} seconds. {_CURE}") from None
    except OSError as error:
        raise KbError(f"`claude` could not be started: {error.strerror}. Install Claude Code again.") from None


def _result_in(output: str) -> dict[str, Any]:
    try:
        printed = json.loads(output)
    except ValueError:
        return {}
    # With `verbose` in the user's settings it prints every message, and the result last.
    result = printed[-1] if isinstance(printed, list) and printed else printed
    return result if isinstance(result, dict) else {}
