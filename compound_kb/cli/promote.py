"""`kb promote`"""

import os

import click

from compound_kb.cli import completion, fields, output, plans
from compound_kb.errors import KbError
from compound_kb.ladder.promotion import Move
from compound_kb.ladder.track import Tracks
from compound_kb.records.candidate import Submission
from compound_kb.records.lineage import RUNGS
from compound_kb.records.record import Record
from compound_kb.repo.repository import Repo
from compound_kb.search import lookup
from compound_kb.search.views import WorkingView


@click.command("promote")
@click.argument("ref", shell_complete=completion.refs)
@click.option(
    "--to",
    type=click.Choice(RUNGS, case_sensitive=False),
    help="Default: the next rung. A lower one demotes; its own declines.",
)
@click.option(
    "--path", "paths", multiple=True, metavar="GLOB", help="Rule: where it applies. Default: the lesson's paths."
)
@click.option("--file", "spec", metavar="SPEC", help="Rule: write it in this markdown file instead.")
@click.option("--text", default="", help="Rule or boot line: its words. Default: the lesson's own.")
@click.option(
    "--fix",
    default="",
    metavar="COMMIT",
    help="Guard: the commit that fixed it. Default: one that the lesson names, or that its conversation made.",
)
@plans.options
@output.json_option
def command(
    ref: str,
    to: str | None,
    paths: tuple[str, ...],
    spec: str | None,
    text: str,
    fix: str,
    yes: bool,
    dry_run: bool,
    as_json: bool,
) -> None:
    """Move a lesson along the ladder: lesson, rule, boot line, guard.

    \b
    Examples:
      kb promote flaky-clock
      kb promote flaky-clock --to guard --fix 3f9a2c1
    """
    repo = Repo()
    view = WorkingView(repo)
    track = Tracks(repo, view.catalog).of(lookup.find(view, ref))
    inside = repo.relative(os.path.abspath(spec) if os.path.exists(spec) else spec) if spec else ""
    if inside is None:
        raise KbError(f"{spec} lies outside the repository. Name a file in it.")
    move = Move(track, to or ("guard" if fix else ""), fields.from_the_root(repo, paths), inside, text)
    if fix and move.to != "guard":
        raise click.UsageError("--fix proves a guard, so it goes with --to guard.")
    lesson = track.lesson
    guards, proof = _drafted_guard(repo, lesson, fix) if move.to == "guard" else ([], "")
    written = plans.offer(
        repo,
        f"{move.summary}\n{proof}".strip(),
        move.draft,
        guards,
        yes=yes or (move.to == track.level and not move.is_up),
        dry_run=dry_run,
        as_json=as_json,
        facts={"path": lesson.path, "from": track.level, "to": move.to},
    )
    if written and not move.is_up:
        move.decline_the_next_rung()


def _drafted_guard(repo: Repo, lesson: Record, fix: str) -> tuple[list[Submission], str]:
    """By the user's model, if they have chosen one and it is needed."""
    from compound_kb.guards import definition
    from compound_kb.guards.drafting import cases
    from compound_kb.harvest import ledger, sources
    from compound_kb.repeats.guarding import proof_of
    from compound_kb.repeats.history import History

    history = History(repo)
    if not fix:
        history.catch_up()
    model = sources.Models(repo).for_agent("")
    try:
        drafts = cases.draft(repo, lesson, fix, model, history.transcripts_of(lesson.source))
    finally:
        if model:
            ledger.enter(repo, model.meter.tokens, [])
    accounts = []
    for guard, account in drafts:
        if guard.branches:  # the record of commands does not say on which branch each was run
            account += f" It applies only on {', '.join(guard.branches)}."
        elif guard.type == "command" and (outcomes := history.outcomes()):
            account += f" {proof_of(definition.built(definition.facts_of(guard)), outcomes)}"
        accounts.append(account)
    return cases.submitted(repo, drafts), "\n".join(accounts)
