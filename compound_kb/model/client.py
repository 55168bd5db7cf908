"""What every way of reaching a model offers, and the table of those ways."""

import os
import re
from abc import ABC, abstractmethod
from importlib import import_module
from typing import Any

from compound_kb.errors import KbError
from compound_kb.text import printable, shorten

# An extractor's name, and the module and class that serve it.
BACKENDS = {
    "anthropic": ("anthropic_api", "AnthropicApi"),
    "claude": ("claude_program", "ClaudeProgram"),
}
TIME_LIMIT_SECONDS = 600
MODEL_SETTING = "`model` under [harvest] in .kb.toml (or git config kb.model)"

_TOKEN_COUNTS = ("input_tokens", "output_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")


class Truncated(KbError):
    """The prompt or the reply did not fit. A shorter prompt may."""

    def __init__(self, model_name: str) -> None:
        super().__init__(
            f"The reply of {model_name} was cut off at its token limit. "
            f"Try again, or name a larger model as {MODEL_SETTING}."
        )


class Model(ABC):
    def __init__(self, name: str) -> None:
        self.name = name
        self.tokens = 0  # spent so far, failed calls included

    @abstractmethod
    def ask(self, system: str, prompt: str, schema: dict[str, Any]) -> dict[str, Any]:
        """One reply, requested in the shape of `schema`. Raises KbError on any failure."""

    def _spend(self, usage: object) -> None:
        if isinstance(usage, dict):
            self.tokens += sum(count for name in _TOKEN_COUNTS if isinstance(count := usage.get(name), int))


def connect(extractor: str, model_name: str) -> Model:
    """Nothing is loaded, started or sent until the first question."""
    if extractor not in BACKENDS:
        raise KbError(f"The extractor `{extractor}` uses no model. Choose one of: {', '.join(BACKENDS)}.")
    # A repository chooses the name, and it ends up on a command line.
    if not re.fullmatch(r"\w[\w.:@/\[\]-]{0,200}", model_name, re.ASCII):
        raise KbError(f"{model_name!r} is not the name of a model. Correct {MODEL_SETTING}.")
    module, name = BACKENDS[extractor]
    model: Model = getattr(import_module(f"compound_kb.model.{module}"), name)(model_name)
    return model


def safe_to_show(complaint: object) -> str:
    """A server's or a program's own words, which may echo the credentials that it was given."""
    text = printable(str(complaint))
    for name, value in os.environ.items():
        if len(value.strip()) >= 8 and re.search("KEY|TOKEN|SECRET|PASSWORD", name):
            text = text.replace(value.strip(), "[redacted]")
    return shorten(re.sub(r"\bsk-[\w-]{8,}|(?<=Bearer )\S+|(?<=://)[^\s/]+(?=@)", "[redacted]", text), 300).rstrip(".")
