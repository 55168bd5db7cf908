"""What every way of reaching a model offers."""

import os
import re
import threading
from abc import ABC, abstractmethod
from typing import Any, Self

from compound_kb.errors import KbError
from compound_kb.repo.repository import Repo
from compound_kb.text import printable, shorten

TIME_LIMIT_SECONDS = 600
MODEL_SETTING = "`model` under [harvest] in .kb.toml (or git config kb.model)"

_TOKEN_COUNTS = ("input_tokens", "output_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")


class Truncated(KbError):
    """The prompt or the reply did not fit. A shorter prompt may."""

    def __init__(self, model_name: str, explanation: str = "") -> None:
        super().__init__(
            explanation
            or f"The reply of {model_name} was cut off at its token limit. "
            f"Try again, or name a larger model as {MODEL_SETTING}."
        )


class Meter:
    """The tokens that one run has spent, failed calls included. Several calls may be under way at once."""

    def __init__(self) -> None:
        self.tokens = 0
        self.limit: int | None = None
        self._lock = threading.Lock()

    @property
    def is_spent(self) -> bool:
        return self.limit is not None and self.tokens >= self.limit

    def add(self, usage: object) -> None:
        if isinstance(usage, dict):
            with self._lock:
                self.tokens += sum(count for name in _TOKEN_COUNTS if isinstance(count := usage.get(name), int))


class Model(ABC):
    """Nothing is loaded, started or sent until the first question."""

    TITLE: str  # as the user knows it

    def __init__(self, name: str, meter: Meter) -> None:
        # A repository chooses the name, and it ends up on a command line.
        if not re.fullmatch(r"\w[\w.:@/\[\]-]{0,200}", name, re.ASCII):
            raise KbError(f"{name!r} is not the name of a model. Correct {MODEL_SETTING}.")
        self.name = name
        self.meter = meter

    @classmethod
    def chosen_in(cls, repo: Repo, meter: Meter) -> Self:
        return cls(repo.preference("model") or repo.settings.get("harvest", "model"), meter)

    def ask(self, system: str, prompt: str, schema: dict[str, Any]) -> dict[str, Any]:
        """One reply, requested in the shape of `schema`. Raises KbError on any failure."""
        if self.meter.is_spent:
            raise KbError(
                "The day's tokens ran out part way. If that keeps happening, raise `git config kb.dailyTokens`."
            )
        return self._reply(system, prompt, schema)

    @abstractmethod
    def _reply(self, system: str, prompt: str, schema: dict[str, Any]) -> dict[str, Any]: ...

    @abstractmethod
    def is_set_up(self) -> bool:
        """Whether this machine has its program or its key."""

    @abstractmethod
    def has_seen(self, root: str, provider: str) -> bool:
        """Whether it leads to the party that served its own agent's conversation in this project."""


def safe_to_show(complaint: object) -> str:
    """A server's or a program's own words, which may echo the credentials that it was given."""
    text = printable(str(complaint))
    for name, value in os.environ.items():
        if len(value.strip()) >= 8 and re.search("KEY|TOKEN|SECRET|PASSWORD", name):
            text = text.replace(value.strip(), "[redacted]")
    return shorten(re.sub(r"\bsk-[\w-]{8,}|(?<=Bearer )\S+|(?<=://)[^\s/]+(?=@)", "[redacted]", text), 300).rstrip(".")
