"""Choosing who extracts the lessons, and letting a model settle what the gate left open."""

from compound_kb.errors import KbError
from compound_kb.harvest.extractor import Extractor
from compound_kb.harvest.modelled.extraction import ModelExtractor
from compound_kb.harvest.offline.extraction import extract
from compound_kb.model.client import Model, connect
from compound_kb.repo.repository import Repo
from compound_kb.writing.inbox import Inbox

OFFLINE = "offline"
NAMES = (OFFLINE, "anthropic", "claude")


def chosen(repo: Repo, flag: str | None = None) -> str:
    """Only the user chooses, since the choice decides what leaves the machine."""
    name = (flag or repo.preference("extractor") or OFFLINE).lower()
    if name not in NAMES:
        raise KbError(f"git config kb.extractor is `{name}`. Set it to one of: {', '.join(NAMES)}.")
    return name


class Models:
    """The models that the user has chosen. Nothing is started or sent until one is asked."""

    def __init__(self, repo: Repo, flag: str | None = None) -> None:
        name, model = chosen(repo, flag), repo.preference("model") or repo.settings.get("harvest", "model")
        self.only = None if name == OFFLINE else connect(name, model)

    def for_agent(self, agent: str) -> Model | None:
        """Who may see what came from this agent's conversations; "" stands for words from no conversation."""
        return self.only

    @property
    def tokens(self) -> int:
        return self.only.tokens if self.only else 0


def extractor_for(repo: Repo, model: Model | None) -> Extractor:
    return ModelExtractor(model, repo.root, Inbox(repo).steering()) if model else extract
