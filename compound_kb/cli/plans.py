"""Approving a plan that changes stored records: a promotion, a merge, a repair."""

from collections.abc import Sequence
from typing import Any

import click

from compound_kb.cli import output, proposals
from compound_kb.cli.fields import Command
from compound_kb.records.candidate import Submission
from compound_kb.repo.repository import Repo
from compound_kb.writing import approval
from compound_kb.writing.approval import Outcome
from compound_kb.writing.planner import Revise, make_plan


def options(command: Command) -> Command:
    command = click.option("--dry-run", is_flag=True, help="Show the plan, and change nothing.")(command)
    return click.option("-y", "--yes", is_flag=True, help="Write and stage without asking.")(command)


def offer(
    repo: Repo,
    summary: str,
    revise: Revise | None,
    submissions: Sequence[Submission] = (),
    *,
    yes: bool,
    dry_run: bool,
    as_json: bool,
    facts: dict[str, Any] | None = None,
) -> bool:
    """Show the plan, and write it on a yes. With no terminal, only `--yes` writes. Returns whether it was written."""
    asking = not yes and not dry_run and not as_json and output.has_terminal()
    staged: list[str] = []
    if written := yes and not dry_run:
        plan, staged = approval.carry_out(repo, revise, submissions, None)
    else:
        plan = make_plan(repo, submissions, revise)
    if not as_json:
        output.say(summary)
        if not written:
            proposals.show_diff(plan.diff)
    if asking and plan.edits and click.confirm("\nWrite it?", default=True):
        (plan, staged), written = approval.carry_out(repo, revise, submissions, plan.diff), True
    if as_json:
        output.emit(
            {
                **(facts or {}),
                "summary": summary,
                "proposals": [each.as_json() for each in plan.proposals],
                "diff": plan.diff,
                "written": written and bool(plan.edits),
                "staged": staged,
            }
        )
    elif written:
        for edit in plan.edits:
            if edit.path not in [each.path for each in plan.proposals]:
                output.say(
                    f"{'Removed' if edit.after is None else 'Changed' if edit.before else 'Created'} {edit.path}"
                )
        proposals.report(Outcome(plan.proposals, staged, [edit.path for edit in plan.edits if not edit.stage]))
    elif plan.edits:
        output.say("\nNothing was changed." + ("" if asking or dry_run else " Add --yes to write it."))
    return written
