"""The user's own `gemini`, headless, with their login and their model."""

import json
import re
import threading
import uuid
from pathlib import Path
from typing import Any

from compound_kb.errors import KbError
from compound_kb.model.client import Truncated, safe_to_show
from compound_kb.model.program import Program, empty_folder
from compound_kb.repo import files
from compound_kb.tables.clients import BY_NAME

_CLIENT = BY_NAME["gemini"]
_SETTINGS = {
    "tools": {"core": [], "discoveryCommand": "", "sandbox": False},
    "hooksConfig": {"enabled": False},
    "skills": {"enabled": False},
    "context": {"includeDirectoryTree": False},
    "model": {"maxSessionTurns": 1},
}
_POLICY = '[[rule]]\ntoolName = "*"\ndecision = "deny"\npriority = 999\n'
_ISOLATION = ("--extensions", "none", "--allowed-mcp-server-names", "kb-allows-none", "--approval-mode", "default")
_SHAPE = "Reply with one JSON object and nothing else. It must match this JSON Schema:"
_REROUTES = re.compile(r'\bGOOGLE_(?:\w+_BASE_URL|GENAI_USE_\w+)\b|"selectedType"')
_writing = threading.Lock()  # several calls start at once


class GeminiProgram(Program):
    PROGRAM, TITLE = "gemini", "`gemini`"

    def has_seen(self, root: str, provider: str) -> bool:
        """Not if the project has it talk to a gateway or a cloud, which a call from elsewhere would miss."""
        named = (Path(root, name) for name in (".env", ".gemini/.env", _CLIENT.settings))
        return not any(_REROUTES.search(file.read_text("utf-8", "replace")) for file in named if file.is_file())

    def _reply(self, system: str, prompt: str, schema: dict[str, Any]) -> dict[str, Any]:
        """The prompt must begin with fixed words: a leading `/` would run as a command."""
        session = str(uuid.uuid4())
        with empty_folder() as folder:
            (folder / "system.md").write_text(f"{system}\n\n{_SHAPE}\n{json.dumps(schema)}", encoding="utf-8")
            (folder / "policy.toml").write_text(_POLICY, encoding="utf-8")
            arguments = [*_ISOLATION, "--policy", str(folder / "policy.toml"), "--session-id", session, "-o", "json"]
            variables = {"GEMINI_SYSTEM_MD": str(folder / "system.md"), "GEMINI_CLI_TRUST_WORKSPACE": "true"}
            try:
                done = self.run(arguments, _without_mentions(prompt), _workspace(), variables)
            finally:
                for chat in _CLIENT.personal_folder().glob(f"tmp/*/chats/session-*-{session[:8]}.jsonl"):
                    chat.unlink(missing_ok=True)  # no flag keeps it from being saved
        result = _object_in(done.stdout)
        for model in result.get("stats", {}).get("models", {}).values():
            self.meter.add({"input_tokens": model.get("tokens", {}).get("total")})
        if done.returncode or result.get("error"):
            failure = (result or _object_in(done.stderr)).get("error") or {}
            said = safe_to_show(failure.get("message") or done.stderr.strip()[-300:] or f"exit code {done.returncode}")
            if re.search("(?i)context window|exceeds the maximum number of tokens", said):
                raise Truncated("Gemini CLI's model")
            raise KbError(f"{self.TITLE} failed: {said}. {self.cure}")
        if not (reply := _object_in(str(result.get("response")))):
            raise KbError(f"{self.TITLE} refused, or answered in prose. Try again, or use `--extractor offline`.")
        return reply


def _workspace() -> Path:
    """No temporary folder: Gemini CLI remembers each one, and loads an `.env` from any folder above it."""
    folder = _CLIENT.personal_folder() / "kb-extractor"
    file, content = folder / _CLIENT.settings, json.dumps(_SETTINGS).encode()
    try:
        with _writing:
            if files.read_bytes(file) != content:
                files.replace(file, content)
    except OSError as error:
        raise KbError(f"Cannot write {folder}: {error.strerror}. Allow that, or use `--extractor offline`.") from None
    return folder


def _without_mentions(prompt: str) -> str:
    """Gemini CLI reads the file that `@name` names. Users' words lie in JSON strings, where this means the same."""
    return prompt.replace("@", "\\u0040")


def _object_in(text: str) -> dict[str, Any]:
    """The first that opens a line. A model may put it in a code fence, and the program below its notices."""
    opening = re.search(r"(?m)^\s*(\{)", text)
    try:
        return dict(json.JSONDecoder().raw_decode(text, opening.start(1))[0]) if opening else {}
    except (ValueError, RecursionError):
        return {}
