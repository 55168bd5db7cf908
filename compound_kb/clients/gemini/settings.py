"""Gemini CLI's settings.json, which may have comments."""

import json
from typing import Any

from compound_kb.clients import json_text
from compound_kb.clients.hook_file import COMMAND, HookFile

_TIMEOUT_MILLISECONDS = 20_000
_SWITCHES = ("enabled", "disabled", "notifications")  # older versions keep these among the events


class GeminiHookFile(HookFile):
    def hook(self, event: str) -> dict[str, Any]:
        return {"name": "kb", "type": "command", "command": COMMAND, "timeout": _TIMEOUT_MILLISECONDS}

    def is_empty(self, text: str) -> bool:
        return super().is_empty(text) and json_text.without_comments(text) == text

    def parsed(self, text: str) -> dict[str, Any]:
        settings = super().parsed(json_text.without_comments(text))
        for name in _SWITCHES:
            settings.get("hooks", {}).pop(name, None)
        return settings


def context_files(text: str) -> list[str]:
    """The memory files that `context.fileName` names."""
    try:
        named = json.loads(json_text.without_comments(text.removeprefix("\ufeff")))["context"]["fileName"]
    except (ValueError, KeyError, TypeError):
        return []
    names = named if isinstance(named, list) else [named]
    return [name.strip() for name in names if isinstance(name, str) and name.strip()]
