"""Codex's hooks.json."""

from typing import Any

from compound_kb.clients.hook_file import HookFile

_LONGEST_ENDING = 3  # seconds; Codex warns of a longer timeout at every start


class CodexHookFile(HookFile):
    def hook(self, event: str) -> dict[str, Any]:
        return super().hook(event) | ({"timeout": _LONGEST_ENDING} if event == "SessionEnd" else {})
