"""Who may read a conversation. Only the user chooses, since the choice decides what leaves the machine."""

from functools import cached_property
from pathlib import Path

from compound_kb.errors import KbError
from compound_kb.model.anthropic_api import AnthropicApi
from compound_kb.model.claude_program import ClaudeProgram
from compound_kb.model.client import Meter, Model
from compound_kb.model.codex_program import CodexProgram
from compound_kb.repo.repository import Repo
from compound_kb.transcripts import discovery
from compound_kb.transcripts.events import Transcript

OFFLINE, AUTO = "offline", "auto"
BACKENDS: dict[str, type[Model]] = {"anthropic": AnthropicApi, "claude": ClaudeProgram, "codex": CodexProgram}
NAMES = (OFFLINE, AUTO, *BACKENDS)
# By transcript format, the backends that `auto` tries in turn.
OWN_BACKENDS = {"claude-code": ("claude", "anthropic"), "codex": ("codex",)}


def chosen(repo: Repo, flag: str | None = None) -> str:
    name = (flag or repo.preference("extractor") or OFFLINE).lower()
    if name not in NAMES:
        raise KbError(f"git config kb.extractor is `{name}`. Set it to one of: {', '.join(NAMES)}.")
    return name


def choose(repo: Repo, name: str) -> None:
    repo.git.output("config", "--local", "kb.extractor", name)


def agent_of(path: Path) -> str:
    """The format of a conversation that was found where its agent keeps it, without opening it."""
    if path.suffix != ".jsonl":
        return "specstory"
    return "codex" if path.name.startswith("rollout-") else "claude-code"


class Models:
    """The models that the user has chosen. Nothing is started or sent until one is asked."""

    def __init__(self, repo: Repo, flag: str | None = None) -> None:
        self.name = chosen(repo, flag)
        self.meter = Meter()
        self._repo = repo
        self._backends: dict[str, Model] = {}
        if self.name != OFFLINE:
            model = repo.preference("model") or repo.settings.get("harvest", "model")
            self._backends = {name: backend(model, self.meter) for name, backend in BACKENDS.items()}

    @property
    def tokens(self) -> int:
        return self.meter.tokens

    def for_agent(self, agent: str) -> Model | None:
        """Who may see what came from this agent's conversations; "" stands for words from no conversation."""
        if self.name != AUTO:
            return self._backends.get(self.name)
        agents = [agent] if agent else self._agents_at_work
        own = (self._backends[name] for each in agents for name in OWN_BACKENDS.get(each, ()))
        return next((model for model in own if model.is_set_up() and model.has_seen(self._repo.root, "")), None)

    def reader_of(self, transcript: Transcript) -> Model | None:
        model = self.for_agent(transcript.format)
        if model and self.name == AUTO and not model.has_seen(self._repo.root, transcript.provider):
            return None
        return model

    @cached_property
    def _agents_at_work(self) -> list[str]:
        """Those that have seen this repository, the latest first; where none has yet, any."""
        seen = dict.fromkeys(map(agent_of, reversed(discovery.find(self._repo.root))))
        return [agent for agent in seen if agent in OWN_BACKENDS] or list(OWN_BACKENDS)
