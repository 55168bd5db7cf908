"""The user's own `codex exec`, with their login and their provider."""

import json
import re
import tomllib
from functools import cached_property
from typing import Any

from compound_kb.errors import KbError
from compound_kb.model.client import Truncated, safe_to_show
from compound_kb.model.program import Program, empty_folder
from compound_kb.tables.clients import BY_NAME

_FEATURES_OFF = (
    *("hooks", "shell_tool", "view_image", "apps", "plugins"),
    *("goals", "image_generation", "sleep_tool", "tool_suggest", "memories"),
)
_SETTINGS = {
    "web_search": "disabled",
    "project_doc_max_bytes": 0,
    "skills.include_instructions": False,
    "include_environment_context": False,
    "include_permissions_instructions": False,
    "agents.enabled": False,
    "approval_policy": "never",
    "tools.experimental_request_user_input.enabled": False,
    "model_reasoning_effort": "low",  # the least that every model accepts
}
# The user's settings are left out, since they may start servers and programs. These say whom to ask, so they stay.
_ROUTING = (
    *("model", "model_provider", "openai_base_url", "chatgpt_base_url"),
    *("cli_auth_credentials_store", "forced_login_method", "forced_chatgpt_workspace_id"),
)
_DEFAULT_PROVIDER = "openai"


class CodexProgram(Program):
    PROGRAM, TITLE = "codex", "`codex exec`"

    def has_seen(self, root: str, provider: str) -> bool:
        return provider in ("", self._provider)

    def _reply(self, system: str, prompt: str, schema: dict[str, Any]) -> dict[str, Any]:
        routing, secrets = self._routing()
        with empty_folder() as folder:
            (folder / "system.md").write_text(system, encoding="utf-8")
            (folder / "schema.json").write_text(json.dumps(schema), encoding="utf-8")
            settings = _SETTINGS | routing | {"model_instructions_file": str(folder / "system.md")}
            arguments = ["exec", "--ephemeral", "--skip-git-repo-check", "-s", "read-only", "--json"]
            arguments += ["--output-schema", str(folder / "schema.json"), "--ignore-user-config", "--ignore-rules"]
            arguments += [word for feature in _FEATURES_OFF for word in ("--disable", feature)]
            arguments += [word for key, value in settings.items() for word in ("-c", f"{key}={_toml(value)}")]
            done = self.run([*arguments, "-"], _without_mentions(prompt), folder, secrets)
        events = _events_in(done.stdout)
        self.meter.add(events.get("turn.completed", {}).get("usage"))
        if done.returncode or "turn.failed" in events:
            failure = events.get("turn.failed", {}).get("error") or events.get("error", {})
            said = safe_to_show(failure.get("message") or done.stderr.strip()[-300:] or f"exit code {done.returncode}")
            if re.search("(?i)context window|context_length|max_output_tokens", said):
                raise Truncated("Codex's model")
            raise KbError(f"{self.TITLE} failed: {said}. {self.cure}")
        try:
            return dict(json.loads(events["agent_message"]["item"]["text"]))
        except (KeyError, ValueError, TypeError):
            raise KbError(
                f"{self.TITLE} refused, or answered in prose. Try again, or use `--extractor offline`."
            ) from None

    @cached_property
    def _config(self) -> dict[str, Any]:
        file = BY_NAME["codex"].personal_folder() / "config.toml"
        try:
            config = tomllib.loads(file.read_text(encoding="utf-8-sig")) if file.exists() else {}
        except ValueError as error:
            raise KbError(f"{file} cannot be read: {safe_to_show(error)}. Correct it.") from None
        return config | dict(config.get("profiles", {}).get(config.get("profile"), {}))

    @property
    def _provider(self) -> str:
        return str(self._config.get("model_provider", _DEFAULT_PROVIDER))

    def _routing(self) -> tuple[dict[str, Any], dict[str, str]]:
        """Settings for the command line, and variables for the secrets among them, which anyone could read there."""
        routing = {key: self._config[key] for key in _ROUTING if key in self._config}
        provider, secrets = dict(self._config.get("model_providers", {}).get(self._provider, {})), {}
        if token := provider.pop("experimental_bearer_token", ""):
            provider["env_key"], secrets["KB_CODEX_TOKEN"] = "KB_CODEX_TOKEN", token
        for number, (header, value) in enumerate(provider.pop("http_headers", {}).items()):
            provider["env_http_headers"] = provider.get("env_http_headers", {}) | {header: f"KB_CODEX_HEADER_{number}"}
            secrets[f"KB_CODEX_HEADER_{number}"] = value
        if provider:
            routing["model_providers"] = {self._provider: provider}
        return routing, secrets


def _toml(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{json.dumps(key)} = {_toml(item)}" for key, item in value.items()) + "}"
    return json.dumps(value, ensure_ascii=False)


def _without_mentions(prompt: str) -> str:
    """Codex loads the skill that `$name` names. Users' words lie in JSON strings, where this escape means the same."""
    return re.sub(r"\$(?=[a-z])", r"\\u0024", prompt)


def _events_in(printed: str) -> dict[str, dict[str, Any]]:
    """The last event of each type. A finished item goes by its own type."""
    events = {}
    for line in printed.split("\n"):
        try:
            event = json.loads(line)
            events[event["item"]["type"] if event["type"] == "item.completed" else event["type"]] = event
        except (ValueError, KeyError, TypeError):
            continue
    return events
