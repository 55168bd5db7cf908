"""A file of hooks that has a version, and whose hooks stand in no groups."""

from typing import Any

from compound_kb.clients import json_text
from compound_kb.clients.hook_file import HookFile

_VERSION = 1


class FlatHookFile(HookFile):
    def group(self, event: str, matcher: str) -> dict[str, Any]:
        return self.hook(event) | ({"matcher": matcher} if matcher else {})

    def with_hooks(self, text: str) -> str:
        text = text if text.removeprefix("\ufeff").strip() else "{}\n"
        if "version" not in self._loaded(text):
            text = json_text.added(text, [], "version", _VERSION)
        return super().with_hooks(text)

    def is_empty(self, text: str) -> bool:
        return self._loaded(text).keys() <= {"version"}

    def parsed(self, text: str) -> dict[str, Any]:
        """Each hook as a group of one, which has the same place in the file."""
        settings = super().parsed(text)
        for event, hooks in settings.get("hooks", {}).items():
            if isinstance(hooks, list):
                settings["hooks"][event] = [{"hooks": [hook]} for hook in hooks]
        return settings

    def _upgraded(self, text: str, settings: dict[str, Any]) -> str:
        return text  # release 1 wrote no such file
