"""`kb audit`"""

from functools import partial

import click

from compound_kb import audit
from compound_kb.audit.advice import Advice
from compound_kb.cli import output, plans
from compound_kb.repo import gaps
from compound_kb.repo.repository import Repo
from compound_kb.text import counted


@click.command("audit")
@click.option("--fix", is_flag=True, help="Plan the mechanical repairs, such as following a rename.")
@plans.options
@output.json_option
def command(fix: bool, yes: bool, dry_run: bool, as_json: bool) -> None:
    """Find what has gone stale, with the evidence and what to do.

    Each finding recommends keep, update, consolidate or delete. They are advice, so they never fail the command.

    \b
    Examples:
      kb audit
      kb audit --fix --yes
    """
    if yes and not fix:
        raise click.UsageError("--yes approves the repairs of --fix. Give both.")
    repo = Repo()
    found = audit.findings(repo, personal=True)
    if repo.git.skipped:
        output.note(gaps.notice(repo.git))
    fixable = sum(advice.repair is not None for advice in found)
    facts = {"findings": [advice.as_json() for advice in found]}
    for advice in () if as_json else found:
        output.say(advice.as_text())
    if fix:
        refused: dict[Advice, str] = {}
        revise = partial(audit.repair, found=found, refused=refused) if fixable else None
        summary = f"{counted(fixable, 'repair')} for {counted(len(found), 'finding')}."
        summary = summary if fixable else "Nothing to repair."
        plans.offer(repo, summary, revise, yes=yes, dry_run=dry_run, as_json=as_json, facts=facts)
        for advice, reason in refused.items():
            output.note(f"kb: {advice.path} is not repaired: {reason}")
    elif as_json:
        output.emit(facts)
    elif found:
        output.note(counted(len(found), "finding") + (f"; `kb audit --fix` repairs {fixable}." if fixable else "."))
    else:
        output.note("Nothing needs upkeep.")
