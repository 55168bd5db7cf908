"""`kb repeats`"""

import shutil

import click

from compound_kb import clock
from compound_kb.cli import output
from compound_kb.cli.output import styled
from compound_kb.harvest import ledger
from compound_kb.harvest.sources import Models
from compound_kb.repeats import listing
from compound_kb.repeats.history import History
from compound_kb.repeats.repeat import Repeat
from compound_kb.repo.repository import Repo
from compound_kb.text import counted, plain_words, shorten

# For each kind: its heading, and how many fit on the screen.
_SECTIONS = {
    "command": ("Commands that keep failing", 3),
    "error": ("Errors that keep returning", 2),
    "instruction": ("What you keep having to say", 3),
}
_INDENT = " " * 7
_WIDEST = 120


@click.command("repeats")
@click.option("--since", metavar="WHEN", help="Only from this date on, or in a period such as 30d.")
@click.option("--all", "everything", is_flag=True, help="List all, and not only the first few of each kind.")
@output.json_option
def command(since: str | None, everything: bool, as_json: bool) -> None:
    """Show what keeps going wrong across this repository's conversations.

    It needs no `kb init`, and changes no file of yours.

    \b
    Example:
      kb repeats --since 30d
    """
    repo, first_day = Repo(), clock.parse_since(since) if since else ""
    history = History(repo)
    history.catch_up(lambda done, total: output.progress(f"Reading conversation {done + 1} of {total}"))
    found, conversations = listing.of_commands(repo, history, first_day), history.conversations(first_day)
    found += _instructions(repo, history, first_day)
    output.progress("")
    if as_json:
        output.emit({"conversations": conversations, "repeats": [each.as_json() for each in found]})
    elif not conversations:
        output.say("No conversation with a coding agent was found for this repository, or for that period.")
    elif not found:
        output.say(f"Nothing repeats in {counted(conversations, 'conversation')}.")
    else:
        _show(found, conversations, everything)


def _instructions(repo: Repo, history: History, first_day: str) -> list[Repeat]:
    output.progress("Comparing what you said")
    models = Models(repo)
    found, failure = listing.of_instructions(repo, history, first_day, models.for_conversation)
    if models.tokens:
        ledger.enter(repo, models.tokens)
    if failure:
        output.progress("")
        output.note(f"No model worded your instructions, so they are quoted. {failure}")
    return found


def _show(found: list[Repeat], conversations: int, everything: bool) -> None:
    output.say(f"What repeats in {counted(conversations, 'conversation')}, and in how many of them:")
    hidden = 0
    for kind, (heading, room) in _SECTIONS.items():
        repeats = [each for each in found if each.kind == kind]
        # Where room is short, it goes to those that can be acted on.
        chosen = sorted(repeats, key=lambda each: not each.action)[: None if everything else room]
        shown = [each for each in repeats if each in chosen]
        hidden += len(repeats) - len(shown)
        actions = {each.action for each in shown}
        shared_action = actions.pop() if kind == "command" and len(actions) == 1 else ""
        if shown:
            click.echo(f"\n{styled(heading, bold=True)}")
        requests = [each for each in shown if kind == "instruction" and each.advice]
        for repeat in (each for each in shown if each not in requests):
            _show_one(repeat)
            if repeat.action and (not shared_action or repeat is shown[-1]):
                _show_action(repeat)
        _show_requests(requests)
    if hidden:
        output.say(f"\n{hidden} more: kb repeats --all")


def _show_one(repeat: Repeat) -> None:
    width = min(shutil.get_terminal_size((_WIDEST, 0)).columns, _WIDEST) - len(_INDENT)
    click.echo(f"{styled(f'{repeat.conversations:>4}×', 'yellow')}  {styled(shorten(repeat.summary, width))}")
    quote = next((each for each in repeat.evidence if plain_words(each) != plain_words(repeat.summary)), "")
    if repeat.cure:
        output.say(_INDENT + shorten(f"worked instead: {repeat.cure}", width))
    elif quote:
        said = f"“{shorten(quote, width - 2)}”" if repeat.kind == "instruction" else shorten(f"$ {quote}", width)
        click.echo(_INDENT + styled(said, dim=True))
    if repeat.taught_by:
        click.echo(_INDENT + styled(f"{repeat.taught_by} tells agents to run it; correct that line", "yellow"))
    if repeat.covered_by:
        click.echo(_INDENT + styled(f"covered by {repeat.covered_by}", "cyan"))


def _show_requests(requests: list[Repeat]) -> None:
    """As they stand they would make poor conventions, so none gets a command to paste."""
    if requests:
        click.echo(_INDENT + styled(f"{requests[0].advice} kb add convention '…'", "green"))
    for repeat in requests:
        _show_one(repeat)


def _show_action(repeat: Repeat) -> None:
    if repeat.advice:
        click.echo(_INDENT + styled(repeat.advice, "green"))
    purpose = "To have agents stopped, and told what works: " if repeat.kind == "command" else ""
    click.echo(_INDENT + styled(purpose + repeat.action, "green"))  # whole, so that it can be pasted
