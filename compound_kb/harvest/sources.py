"""Who may read a conversation. Only the user chooses, since the choice decides what leaves the machine."""

from functools import cached_property

from compound_kb.errors import KbError
from compound_kb.model.client import Meter, Model
from compound_kb.repo.repository import Repo
from compound_kb.tables import load
from compound_kb.tables.clients import BY_FORMAT, CLIENTS
from compound_kb.tables.extractors import AUTO, BACKENDS, NAMES, OFFLINE
from compound_kb.transcripts.events import Transcript


def chosen(repo: Repo, flag: str | None = None) -> str:
    name = (flag or repo.preference("extractor") or OFFLINE).lower()
    if name not in NAMES:
        raise KbError(f"git config kb.extractor is `{name}`. Set it to one of: {', '.join(NAMES)}.")
    return name


def choose(repo: Repo, name: str) -> None:
    repo.git.output("config", "--local", "kb.extractor", name)


def own_backends(transcript_format: str) -> tuple[str, ...]:
    """Those that `auto` tries in turn. None for a format that belongs to no client."""
    return BY_FORMAT[transcript_format].extractors if transcript_format in BY_FORMAT else ()


class Models:
    """The models that the user has chosen. Nothing is started or sent until one is asked."""

    def __init__(self, repo: Repo, flag: str | None = None) -> None:
        self.name = chosen(repo, flag)
        self.meter = Meter()
        self._repo = repo
        self.backends: dict[str, Model] = {}
        if self.name != OFFLINE:
            names = {name for client in CLIENTS for name in client.extractors} if self.name == AUTO else {self.name}
            self.backends = {name: load(BACKENDS[name]).chosen_in(repo, self.meter) for name in names}

    @property
    def tokens(self) -> int:
        return self.meter.tokens

    def for_agent(self, agent: str) -> Model | None:
        """Who may see what came from this agent's conversations; "" stands for words from no conversation."""
        if self.name != AUTO:
            return self.backends.get(self.name)
        agents = [agent] if agent else self._agents_at_work
        own = (self.backends[name] for each in agents for name in own_backends(each))
        return next((model for model in own if model.is_set_up() and model.has_seen(self._repo.root, "")), None)

    def reader_of(self, transcript: Transcript) -> Model | None:
        return self.for_conversation(transcript.format, transcript.provider)

    def for_conversation(self, agent: str, provider: str) -> Model | None:
        model = self.for_agent(agent)
        if model and self.name == AUTO and not model.has_seen(self._repo.root, provider):
            return None
        return model

    @cached_property
    def _agents_at_work(self) -> list[str]:
        """Those that have seen this repository, the latest first; where none has yet, any."""
        from compound_kb.clients import discovery  # `kb add` needs the readers only under `auto`

        seen = dict.fromkeys(reversed(discovery.find(self._repo.root).values()))
        return list(filter(own_backends, seen)) or list(BY_FORMAT)
