"""`kb prove`"""

import os
import textwrap

import click

from compound_kb.cli import completion, output
from compound_kb.errors import KbError
from compound_kb.guards import refusal
from compound_kb.guards.types.guard import Guard
from compound_kb.records.catalog import Catalog
from compound_kb.records.record import Record
from compound_kb.repo.repository import Repo
from compound_kb.search.views import WorkingView
from compound_kb.text import shorten


@click.command("prove")
@click.argument("ref", required=False, metavar="[GUARD]", shell_complete=completion.refs)
@click.option("--fix", metavar="COMMIT", help="It must also fire on the code before this commit, and pass after it.")
@click.option("--trust", is_flag=True, help="You have read its script: let it run in this clone, until it changes.")
@output.json_option
def command(ref: str | None, fix: str | None, trust: bool, as_json: bool) -> int:
    """Test a guard, or all of them, and show what it would have refused.

    For a guard that you name, it also prints the refusal that an agent gets.

    It exits 1 unless each one is proven. A script's proof is written into its guard, and staged.

    \b
    Example:
      kb prove no-naive-timestamps --fix 3f9a2c1
    """
    from compound_kb.guards import proof, trial
    from compound_kb.repeats import guarding

    repo = Repo()
    catalog = WorkingView(repo).catalog
    guards = _named(repo, catalog, ref) if ref else [each for each in catalog.of_kind("guard") if each.live]
    if fix and len(guards) != 1:
        raise click.UsageError("--fix proves one guard. Name it: kb prove GUARD --fix COMMIT")
    trials = trial.run(repo, guards, proof.commit_named(repo, fix) if fix else "", trust)
    guarding.prove_on_history(repo, trials)
    staged = trial.record_stamps(repo, trials)
    if as_json:
        output.emit({"proofs": [each.as_json() for each in trials], "staged": staged})
    elif not trials:
        output.note("There are no guards. `kb promote REF --to guard` drafts one from a lesson.")
    else:
        for each in trials:
            status = f"{each.status}, but dormant here" if each.dormant else each.status
            output.say("\n  ".join([f"{each.guard.path}: {status}", *each.sentences]))
            if ref:
                _show_refusal(each.guard)
        if staged:
            output.say(f"Staged {', '.join(staged)}.")
    return int(any(each.status != "proven" for each in trials))


def _show_refusal(guard: Guard) -> None:
    """None for a script, whose refusal is whatever it prints."""
    example = guard.fact("bad")
    for hit in guard.on_example(example)[:1] if example else ():
        at_commit = guard.fact("type") == "together"
        told = "\n".join(refusal.worded(guard, hit)) if at_commit else refusal.to_agent(guard, hit)
        output.say(f"\n  For `{shorten(example, 80)}`, {'whoever commits' if at_commit else 'an agent'} would be told:")
        output.say(textwrap.indent(told, "    "))


def _named(repo: Repo, catalog: Catalog, ref: str) -> list[Record]:
    """A guard often has its lesson's slug, so guards are looked at first. A lesson stands for its guards."""
    guards = catalog.of_kind("guard")
    ref = (repo.relative(os.path.abspath(ref)) or ref) if os.path.isfile(ref) else ref
    try:
        record = Catalog(guards).find(ref)
    except KbError:
        record = catalog.find(ref)
    found = [each for each in guards if each.live and record in (each, catalog.lesson_of(each))]
    if not found:
        what = record.status if record.kind == "guard" else f"a {record.kind} with no guard"
        raise KbError(f"{record.path} is {what}. `kb list --kind guard` shows the guards.")
    return found
