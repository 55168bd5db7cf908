"""Our hooks in a client's JSON settings, in the common form. A client with another form has a subclass."""

import json
import re
from collections.abc import Iterator
from typing import Any

from compound_kb.clients import json_text
from compound_kb.errors import KbError
from compound_kb.tables.clients import Client

COMMAND = "command -v kb >/dev/null 2>&1 && kb hook || true"  # harmless on a teammate's machine that has no kb
_HOOK_OF_RELEASE_1 = {"type": "command", "command": COMMAND, "timeout": 20}
_OURS = re.compile(r"\bkb[\"']? hook\b")


class HookFile:
    def __init__(self, client: Client) -> None:
        self.client = client

    def hook(self, event: str) -> dict[str, Any]:
        return {"type": "command", "command": COMMAND, "timeout": 20}

    def group(self, event: str, matcher: str) -> dict[str, Any]:
        return ({"matcher": matcher} if matcher else {}) | {"hooks": [self.hook(event)]}

    def parsed(self, text: str) -> dict[str, Any]:
        settings: dict[str, Any] = json.loads(text)
        return settings

    def has_hooks(self, text: str) -> bool:
        try:
            return any(_our_hooks(self._loaded(text)))
        except KbError:
            return False  # an agent ignores such a file

    def blanks(self, text: str) -> dict[str, str]:
        """What is empty before our hooks go in. Later, the file alone cannot tell that from what we made."""
        text = text.removeprefix("\ufeff").strip()
        return json_text.blanks(text) if text else {}

    def with_hooks(self, text: str) -> str:
        text = text if text.removeprefix("\ufeff").strip() else "{}\n"
        settings = self._loaded(text)
        text = self._upgraded(text, settings)
        present = {path[1] for path in _our_hooks(settings)}
        if "hooks" not in settings:
            text = json_text.added(text, [], "hooks", {})
        for event, matcher in self.client.events.items():
            group = self.group(event, matcher)
            if event not in settings.get("hooks", {}):
                text = json_text.added(text, ["hooks"], event, [group])
            elif event not in present:
                text = json_text.added(text, ["hooks", event], None, group)
        return text

    def without_hooks(self, text: str, blanks: dict[str, str]) -> str:
        while _OURS.search(text) and (path := next(_our_hooks(self._loaded(text)), None)):
            text = json_text.removed(text, path, blanks)
        return text

    def is_empty(self, text: str) -> bool:
        return not self._loaded(text)

    def _upgraded(self, text: str, settings: dict[str, Any]) -> str:
        """Release 1 gave every event one timeout, and knew one shell. A hook that the user has edited is theirs."""
        for path in _our_hooks(settings):
            event, to_group = str(path[1]), path[:3]
            group = settings["hooks"][event][path[2]]
            is_alone = path == to_group
            position = 0 if is_alone else path[-1]
            if event not in self.client.events or group["hooks"][position] != _HOOK_OF_RELEASE_1:
                continue
            if timeout := self.hook(event).get("timeout"):
                text = json_text.replaced(text, [*to_group, "hooks", position, "timeout"], timeout)
            if is_alone and group.get("matcher") == "Bash" and (matcher := self.client.events[event]):
                text = json_text.replaced(text, [*to_group, "matcher"], matcher)
        return text

    def _loaded(self, text: str) -> dict[str, Any]:
        try:
            settings = self.parsed(text.removeprefix("\ufeff") or "{}")
            list(_our_hooks(settings))
        except (ValueError, AttributeError, TypeError) as error:
            why = f"is not valid JSON ({error})" if isinstance(error, ValueError) else "has `hooks` in an unknown shape"
            raise KbError(f"{self.client.settings} {why}. Correct it, and run the command again.") from None
        return settings


def _our_hooks(settings: dict[str, Any]) -> Iterator[list[json_text.Step]]:
    for event, groups in settings.get("hooks", {}).items():
        if not isinstance(groups, list):
            raise TypeError
        for number, group in enumerate(groups):
            for position, hook in enumerate(group.get("hooks", [])):
                if _OURS.search(hook.get("command", "")):
                    path: list[json_text.Step] = ["hooks", event, number, "hooks", position]
                    yield path if len(group["hooks"]) > 1 else path[:3]
