"""Asking before conversations go to a model, and saying what a backlog will cost."""

from collections.abc import Sequence
from pathlib import Path

import click

from compound_kb.cli import output
from compound_kb.harvest import selection, sources
from compound_kb.harvest.selection import Cost, Selection
from compound_kb.repo.repository import Repo
from compound_kb.tables import extractors
from compound_kb.tables.clients import CLIENTS
from compound_kb.text import counted

_BACKLOG_CONVERSATIONS = 5
_BACKLOG_TOKENS = 150_000
_OFFER = """A model writes far better lessons than kb can offline, and it can use the login that you have.
Each conversation goes only to the agent that held it: {readers}.
It is sent what was said, the commands with shortened output, file names, your memory files and related records,
with secrets removed. Claude is also sent its own notes on this repository, except those that read as personal.
`kb harvest --extractor auto --show-prompt` prints it."""
_USUAL_COST = "A conversation usually takes 5,000 to 20,000 tokens, and is read once, when it ends."


def offer_a_model(repo: Repo, named: Sequence[Path] = (), since: str = "") -> None:
    """Either answer is remembered, so it is asked once."""
    models = sources.Models(repo, extractors.AUTO)
    output.progress("Looking at your conversations")
    cost = selection.cost(repo, selection.select(repo, models, named, since), models)
    output.progress("")
    output.say(f"{_OFFER.format(readers=_readers(models))}\n{_USUAL_COST}")
    if cost.conversations:
        output.say(f"Waiting now: {_worded(cost)}.")
    agreed = click.confirm("Let your agent write the lessons?", default=True)
    sources.choose(repo, extractors.AUTO if agreed else extractors.OFFLINE)
    if not agreed:
        output.say("Nothing will leave this machine. To change that: kb init --extractor auto")


def _readers(models: sources.Models) -> str:
    routes = []
    for client in CLIENTS:
        if titles := [models.backends[name].TITLE for name in client.extractors]:
            routes.append(f"{' or '.join(titles)} for {client.title}'s")
    return ",\n".join(routes)


def announce_backlog(repo: Repo, chosen: Selection, models: sources.Models, asking: bool) -> None:
    if models.name == extractors.OFFLINE:
        return
    cost = selection.cost(repo, chosen, models)
    if cost.conversations < _BACKLOG_CONVERSATIONS and cost.tokens < _BACKLOG_TOKENS:
        return
    output.note(f"To read: {_worded(cost)}. After Ctrl-C, the next harvest goes on from there.")
    if asking:
        click.confirm("Go on?", default=True, abort=True)


def _worded(cost: Cost) -> str:
    readers = " and ".join(cost.readers)
    return f"{counted(cost.conversations, 'conversation')}, about {cost.tokens:,} tokens through {readers}"
