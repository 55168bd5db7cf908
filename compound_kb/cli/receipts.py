"""`kb receipts`"""

from typing import Any

import click

from compound_kb.cli import output
from compound_kb.cli.output import styled
from compound_kb.guards import catches
from compound_kb.ladder import wording
from compound_kb.ladder.receipts import receipts
from compound_kb.repo.repository import Repo
from compound_kb.search.views import WorkingView
from compound_kb.text import counted, shorten

_COLORS = {"recurring": "red", "stopped": "green"}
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
    for sentence in wording.glossary(found):
        output.say(sentence)
    if not found:
        output.say("No lessons yet. `kb harvest` or `kb add` writes the first.")


def _steps(receipt: dict[str, Any]) -> list[dict[str, Any]]:
    return [step for step in receipt["promotions"] if not wording.is_lone_guard(receipt, step)]


def _show(receipt: dict[str, Any]) -> None:
    recurrences = wording.tally(receipt, "recurrences", counted(receipt["recurrences"], "recurrence"))
    if not _steps(receipt):
        recurrences = ", ".join(filter(None, [recurrences, wording.since_promotion(receipt)]))
    counts = [wording.exposures(receipt), recurrences]
    if receipt["level"] == "guard":
        counts.append(wording.catches(receipt))
    outcome = wording.outcome(receipt)
    verdict = styled(outcome, _COLORS.get(outcome), bold=True)
    click.echo(f"{verdict}  {styled(shorten(receipt['title'], 90), bold=True)}\n    {styled(receipt['path'], 'cyan')}")
    stored = receipt["since"] or "not yet committed"
    output.say(f"    {wording.rung(receipt['level'])}; stored {stored}; {'; '.join(counts)}")
    for step in _steps(receipt):
        before, after = step["recurrences_before"], step["recurrences_after"]
        output.say(f"    {wording.rung(step['level'])} since {step['date'] or 'today'}: {before} before, {after} after")
    click.echo()
