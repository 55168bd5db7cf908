"""The user's own `copilot`, with their login, their model and no tools."""

import json
import os
import re
import shutil
from functools import cached_property
from pathlib import Path
from typing import Any
from uuid import uuid4

from compound_kb.errors import KbError
from compound_kb.model.client import Truncated, safe_to_show
from compound_kb.model.program import Program, empty_folder
from compound_kb.tables.clients import BY_NAME

_ISOLATION = (
    "--available-tools=kb-none",  # a list that names no real tool
    *("--disable-builtin-mcps", "--no-custom-instructions", "--no-ask-user", "--no-auto-update", "--no-remote-export"),
)
# It takes no system prompt and no schema. The opening words are fixed, since a leading `/` would run as a command.
_PROMPT = (
    "Instructions:\n{system}\n\nReply with one JSON object and nothing else. It must fit this JSON Schema:\n"
    "{schema}\n\n{prompt}"
)


class CopilotProgram(Program):
    PROGRAM, TITLE = "copilot", "`copilot`"

    def has_seen(self, root: str, provider: str) -> bool:
        """A transcript says whether GitHub or the user's own provider answered, but not which provider."""
        if os.environ.get("COPILOT_PROVIDER_BASE_URL"):
            return provider in ("", "own")
        # Copilot hides that variable from its hooks and commands, so its absence does not show that GitHub is in use.
        return provider == "github" or (not provider and not self._last_used_own_provider)

    @cached_property
    def _last_used_own_provider(self) -> bool:
        logs = BY_NAME["copilot"].personal_folder().glob("session-state/*/events.jsonl")
        try:
            for log in sorted(logs, key=os.path.getmtime, reverse=True):
                if b'"session.usage_record"' in (content := log.read_bytes()):
                    return b'"isByok":true' in content
        except OSError:
            return True
        return False

    def _reply(self, system: str, prompt: str, schema: dict[str, Any]) -> dict[str, Any]:
        home, session = BY_NAME["copilot"].personal_folder(), str(uuid4())
        servers = _object_in(home / "mcp-config.json").get("mcpServers") or ()
        asked = _PROMPT.format(system=system, schema=json.dumps(schema), prompt=prompt)
        with empty_folder() as folder:
            arguments = [*_ISOLATION, *(f"--disable-mcp-server={name}" for name in servers), f"--session-id={session}"]
            arguments += ["--output-format=json", f"--usage-output-file={folder / 'usage.json'}"]
            try:
                done = self.run(arguments, asked, folder, {"COPILOT_ALLOW_ALL": "false"})
            finally:
                # Or else `copilot --continue` could carry on this conversation.
                shutil.rmtree(home / "session-state" / session, ignore_errors=True)
            for model in _object_in(folder / "usage.json").get("modelMetrics", {}).values():
                usage = model.get("usage", {})
                self.meter.add({"input_tokens": usage.get("inputTokens"), "output_tokens": usage.get("outputTokens")})
        events = _events_in(done.stdout)
        if done.returncode:
            failure = events.get("session.error", {}).get("message")
            said = safe_to_show(failure or done.stderr.strip()[:300] or f"exit code {done.returncode}")
            if re.search("(?i)context window|context.length|token limit|prompt token count", said):
                raise Truncated("Copilot's model")
            raise KbError(f"{self.TITLE} failed: {said}. {self.cure}")
        try:
            text = events["assistant.message"]["content"]
            return dict(json.loads(text[text.index("{") : text.rindex("}") + 1]))  # it may come in a code fence
        except (KeyError, ValueError, TypeError, AttributeError):
            raise KbError(
                f"{self.TITLE} refused, or answered in prose. Try again, or use `--extractor offline`."
            ) from None


def _object_in(file: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(file.read_text(encoding="utf-8-sig")))
    except (OSError, ValueError, TypeError):
        return {}


def _events_in(printed: str) -> dict[str, dict[str, Any]]:
    """The data of the last event of each type."""
    events = {}
    for line in printed.split("\n"):
        try:
            event = json.loads(line)
            events[event["type"]] = dict(event["data"])
        except (ValueError, KeyError, TypeError):
            continue
    return events
