"""`kb harvest`"""

from pathlib import Path
from typing import BinaryIO

import click

from compound_kb import clock
from compound_kb.cli import consent, output, proposals, screen
from compound_kb.harvest import borrowed, history, pipeline, private_notes, quality, reviews, selection, sources
from compound_kb.harvest.gathering import Gathered
from compound_kb.harvest.pipeline import Goal, Harvest
from compound_kb.harvest.selection import Selection
from compound_kb.records import intake
from compound_kb.records.candidate import REVIEW
from compound_kb.repo.repository import Repo
from compound_kb.tables import extractors
from compound_kb.text import counted
from compound_kb.writing.approval import Outcome
from compound_kb.writing.plan import Proposal


@click.command("harvest")
@click.argument("transcripts", nargs=-1, type=click.Path(path_type=Path), metavar="[TRANSCRIPT]...")
@click.option(
    "--extractor",
    type=click.Choice(extractors.NAMES, case_sensitive=False),
    help="Who writes the lessons. `auto`: the agent that held each conversation. Default: your choice, else offline.",
)
@click.option("--candidates", type=click.File("rb"), metavar="FILE|-", help="Take candidates as JSON, from any agent.")
@click.option(
    "--from-git", metavar="RANGE", help="Mine the fix and revert commits in a range, such as HEAD or v1.0..HEAD."
)
@click.option("--from-pr", type=click.IntRange(min=1), metavar="N", help="Read a pull request's review, through `gh`.")
@click.option("--since", metavar="WHEN", help="Read conversations back to this date, or a period such as 30d.")
@click.option("--show-prompt", is_flag=True, help="Print what a model would be sent, and stop.")
@click.option("-y", "--yes", is_flag=True, help="Write all that needs no answer, inside the repository.")
@click.option("--dry-run", is_flag=True, help="Show the plan, and change nothing.")
@click.option(
    "--background",
    "in_background",
    is_flag=True,
    help="Only fill the inbox, quietly and within a daily cap. For hooks and cron.",
)
@output.json_option
def command(
    transcripts: tuple[Path, ...],
    extractor: str | None,
    candidates: BinaryIO | None,
    from_git: str | None,
    from_pr: int | None,
    since: str | None,
    show_prompt: bool,
    yes: bool,
    dry_run: bool,
    in_background: bool,
    as_json: bool,
) -> int:
    """Turn new conversations into staged lessons.

    With no argument, it takes this branch's inbox, this repository's unharvested conversations, and Claude Code's
    notes about it. In a terminal you approve each lesson; without one they wait in `kb inbox`.

    \b
    Examples:
      kb harvest
      kb harvest lessons.md --dry-run
    """
    repo = Repo()
    repo.layout  # noqa: B018 (bad settings stop us before any work is done)
    first_day = clock.parse_since(since) if since else ""
    if in_background:
        if yes or dry_run or candidates or from_git or from_pr or show_prompt:
            raise click.UsageError("--background only fills the inbox from conversations. Leave out the other flags.")
        return _in_background(repo, extractor, transcripts, first_day, as_json)
    reads_conversations = bool(transcripts) or (not candidates and from_git is None and not from_pr)
    asking = output.has_terminal() and not (yes or as_json)
    offering = (
        asking and reads_conversations and not (dry_run or show_prompt or extractor or repo.preference("extractor"))
    )
    if offering:
        consent.offer_a_model(repo, transcripts, first_day)
    models = sources.Models(repo, extractor)
    chosen = selection.select(repo, models, transcripts, first_day) if reads_conversations else Selection([])
    borrowed_from = [] if chosen.named else [private_notes.source(repo)]
    if from_pr:
        borrowed_from.append(reviews.source(repo, from_pr))
    if show_prompt:
        _show_prompts(repo, chosen, borrowed_from, models, as_json)
        return 0
    handed_in = [] if from_git is None else history.mine(repo, from_git)
    if candidates:
        content = candidates.read(intake.MAX_BATCH_BYTES + 1)
        handed_in += quality.screened(intake.read_batch(content, getattr(candidates, "name", "<stdin>"), repo.root))
    if not offering:  # the offer has named the cost
        consent.announce_backlog(repo, chosen, models, asking)

    goal = Goal.PREVIEW if dry_run else Goal.WRITE if yes else Goal.QUEUE
    harvest = Harvest(repo, models, chosen, goal, handed_in, output.progress, borrowed_from=borrowed_from)
    outcome, gathered = harvest.run(), harvest.gathered
    if harvest.judge_failure:
        output.note(f"The model could not judge the unsure cases, so they remain questions. {harvest.judge_failure}")
    if as_json:
        output.emit(proposals.as_json(outcome, [read.as_json() for read in gathered.read]))
    else:
        outcome = _presented(repo, outcome, gathered, dry_run, asking, from_pr)
    if not dry_run:
        proposals.propose_promotions(repo, outcome, gathered.recurred)
        proposals.propose_retirements(repo)
    _mention_gaps(gathered)
    _mention_a_model(repo, gathered, models)
    for taken in harvest.taken:
        _mention_the_unread(taken)
    return 2 if gathered.failures else 0


def _presented(
    repo: Repo, outcome: Outcome, gathered: Gathered, dry_run: bool, asking: bool, from_pr: int | None
) -> Outcome:
    if not any(each.waits or each.written for each in outcome.proposals):
        if gathered.read or not gathered.failures:
            output.say(_nothing(gathered, outcome.proposals, from_pr))
    elif dry_run:
        for proposal in outcome.proposals:
            proposals.show(proposal, proposal.submission.id)
        output.say("Dry run: nothing was changed.")
    else:
        outcome = screen.review(repo, outcome.proposals) if asking else outcome
        proposals.report(outcome, list_waiting=not asking)
    return outcome


def _in_background(repo: Repo, extractor: str | None, also: tuple[Path, ...], since: str, as_json: bool) -> int:
    """Silent unless something failed, since cron mails whatever is printed."""
    gathered, outcome = pipeline.in_background(repo, extractor, also, since)
    if as_json:
        output.emit(proposals.as_json(outcome, [read.as_json() for read in gathered.read]))
    for reason in dict.fromkeys(gathered.failures.values()):
        output.note(f"kb: {reason}")
    return 2 if gathered.failures else 0


def _show_prompts(
    repo: Repo, chosen: Selection, borrowed_from: list[borrowed.Source], models: sources.Models, as_json: bool
) -> None:
    if models.name == extractors.OFFLINE:
        output.note("The offline extractor uses no model. To see what one would get, add `--extractor auto`.")
    texts = [text for _, texts in selection.first_prompts(repo, chosen, models) for text in texts]
    texts += [text for source in borrowed_from for text in borrowed.prompts(repo, source, models)]
    if not texts and models.name != extractors.OFFLINE:
        output.note("Either nothing is new, or `auto` has no program here that may read it. See `kb status`.")
    if as_json:
        output.emit({"prompts": texts})
    else:
        output.say("\n\n".join(texts) or "Nothing would be sent.")


def _mention_a_model(repo: Repo, gathered: Gathered, models: sources.Models) -> None:
    passed_over = [read for read in gathered.read if read.passed_over and sources.own_backends(read.format)]
    conversations = counted(len(passed_over), "conversation")
    if passed_over and models.name == extractors.OFFLINE:
        if not repo.preference("extractor"):  # whoever declined a model has heard this
            output.note(f"A model could write up {conversations} that kb read offline: kb init --extractor auto")
    elif passed_over:
        output.note(
            f"Read {conversations} offline: the agent that held each is not on PATH, or used another provider. "
            "To send them elsewhere, name an --extractor."
        )


def _mention_the_unread(taken: borrowed.Taken) -> None:
    if taken.source.left_out:
        output.note(taken.source.left_out)
    if taken.passed_over and taken.source.origin == REVIEW:
        comments = counted(taken.passed_over, "comment")
        output.note(f"Read offline, {comments} gave no rule. A model may find more: add --extractor.")


def _nothing(gathered: Gathered, planned: list[Proposal], from_pr: int | None) -> str:
    if not (gathered.read or planned or from_pr):
        return "Nothing new to harvest."
    known = sum(each.action == "known" for each in planned)
    where = f" in {counted(len(gathered.read), 'conversation')}" if gathered.read else ""
    if from_pr:
        where += f"{' or' if where else ' in'} pull request {from_pr}"
    if len(planned) == 1:
        return f"No new lesson{where}. “{planned[0].submission.candidate.title}”: {planned[0].rationale}"
    details = [
        f"{count} {what}"
        for count, what in ((known, "known already"), (len(planned) - known, "not worth keeping"))
        if count
    ]
    return f"No new lesson{where}" + (f" ({', '.join(details)})." if details else ".")


def _mention_gaps(gathered: Gathered) -> None:
    for read in gathered.read:
        if read.cut_off and gathered.selection.named:
            output.note(f"{read.path} ends in the middle of a line. That line is read once it is complete.")
    if left_out := gathered.selection.left_out:
        output.note(f"Left out {counted(left_out, 'older conversation')}. To go further back: kb harvest --since 90d")
    failed = [path for path in gathered.failures if path.exists()]
    for reason in dict.fromkeys(gathered.failures.values()):
        output.note(f"kb: {reason}")
    if failed:
        output.note(
            f"Left unharvested, to be tried again: {failed[0]}" + (f" and {len(failed) - 1} more" if failed[1:] else "")
        )
