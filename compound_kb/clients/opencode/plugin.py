"""OpenCode has no file of hooks. Ours is a whole plugin, which is the user's once they edit it."""

import re

from compound_kb import templates
from compound_kb.clients.hook_file import HookFile
from compound_kb.errors import KbError

_TEMPLATE = "opencode-plugin.js"


class Plugin(HookFile):
    def has_hooks(self, text: str) -> bool:
        return "opencode_event" in text

    def blanks(self, text: str) -> dict[str, str]:
        return {}

    def with_hooks(self, text: str) -> str:
        if self.is_empty(text):
            return templates.load(_TEMPLATE)
        if not self.has_hooks(text):
            raise KbError(f"{self.client.settings} is another plugin. Rename it, and run the command again.")
        return text

    def without_hooks(self, text: str, blanks: dict[str, str]) -> str:
        return "" if _code(text) == _code(templates.load(_TEMPLATE)) else text

    def is_empty(self, text: str) -> bool:
        return not text.removeprefix("\ufeff").strip()


def _code(text: str) -> str:
    """Without what a formatter chooses: spaces, quotes, semicolons, commas and brackets."""
    return re.sub(r"""[\s\ufeff"';,()]""", "", text)
