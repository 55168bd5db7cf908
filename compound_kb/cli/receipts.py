"""`kb receipts`"""

from typing import Any

import click

from compound_kb.cli import output
from compound_kb.cli.output import styled
from compound_kb.guards import catches
from compound_kb.ladder.receipts import receipts
from compound_kb.repo.repository import Repo
from compound_kb.search.views import WorkingView
from compound_kb.text import counted, shorten

_COLORS = {"recurring": "red", "holding": "green"}
_UNTRIED_SHOWN = 5


@click.command("receipts")
@click.option("--all", "everything", is_flag=True, help="List every lesson that has no evidence yet, too.")
@output.json_option
def command(everything: bool, as_json: bool) -> None:
    """Show whether each mistake stopped.

    \b
    Example:
      kb receipts
    """
    repo = Repo()
    found = receipts(repo, WorkingView(repo).catalog, catches.overrides(repo))
    if found and repo.git.value("rev-parse", "--is-shallow-repository") == "true":
        output.note("This clone is shallow, so older commits are not counted. Run `git fetch --unshallow`.")
    if as_json:
        output.emit({"receipts": found})
        return
    untried = [each for each in found if each["verdict"] == "no evidence yet" and not _steps(each)]
    hidden = set() if everything or len(untried) <= _UNTRIED_SHOWN else {each["path"] for each in untried}
    for receipt in found:
        if receipt["path"] not in hidden:
            _show(receipt)
    if hidden:
        output.say(f"{counted(len(hidden), 'lesson')} with no evidence yet: kb receipts --all")
    if any(each["exposures"] for each in found):
        output.say("An exposure is a commit or a conversation in which the mistake could have happened.")
    if any(any(each["local"].values()) for each in found):
        output.say("Local counts were seen by this clone alone. The rest come from git.")
    if not found:
        output.say("No lessons yet. `kb harvest` or `kb add` writes the first.")


def _steps(receipt: dict[str, Any]) -> list[dict[str, Any]]:
    """A guard with no lesson was not promoted from anything."""
    return [step for step in receipt["promotions"] if step["level"] != "guard" or step["path"] != receipt["path"]]


def _show(receipt: dict[str, Any]) -> None:
    def tally(key: str, words: str) -> str:
        local = receipt["local"][key]
        return words + (" (local)" if local == receipt[key] else f" ({local} local)") if local else words

    counts = [tally(f"{noun}s", counted(receipt[f"{noun}s"], noun)) for noun in ("exposure", "recurrence")]
    if receipt["level"] == "guard":
        counts.append(tally("caught", f"{receipt['caught']} caught"))
    verdict = styled(receipt["verdict"], _COLORS.get(receipt["verdict"]), bold=True)
    click.echo(f"{verdict}  {styled(shorten(receipt['title'], 90), bold=True)}\n    {styled(receipt['path'], 'cyan')}")
    output.say(f"    {receipt['level']}; stored {receipt['since'] or 'not yet committed'}; {', '.join(counts)}")
    for step in _steps(receipt):
        before, after = step["recurrences_before"], step["recurrences_after"]
        untested = ", untested" if receipt["verdict"] == "no evidence yet" and step is receipt["promotions"][-1] else ""
        output.say(f"    {step['level']} since {step['date'] or 'today'}: {before} before, {after} after{untested}")
    click.echo()
