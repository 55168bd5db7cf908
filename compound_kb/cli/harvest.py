"""`kb harvest`"""

from pathlib import Path
from typing import BinaryIO

import click

from compound_kb import clock
from compound_kb.cli import output, proposals, screen
from compound_kb.harvest import background, gathering, history, ledger, quality, sources
from compound_kb.harvest.gathering import Gathered, Selection
from compound_kb.harvest.modelled import second_opinion
from compound_kb.harvest.modelled.extraction import prompts
from compound_kb.model.client import Model
from compound_kb.records import intake
from compound_kb.records.candidate import Submission
from compound_kb.repo.repository import Repo
from compound_kb.text import counted
from compound_kb.writing import approval
from compound_kb.writing.approval import Outcome
from compound_kb.writing.inbox import Inbox
from compound_kb.writing.plan import Proposal


@click.command("harvest")
@click.argument("transcripts", nargs=-1, type=click.Path(path_type=Path), metavar="[TRANSCRIPT]...")
@click.option(
    "--extractor",
    type=click.Choice(sources.NAMES, case_sensitive=False),
    help="Who finds the lessons. Default: git config kb.extractor, else offline.",
)
@click.option("--candidates", type=click.File("rb"), metavar="FILE|-", help="Take candidates as JSON, from any agent.")
@click.option(
    "--from-git", metavar="RANGE", help="Mine the fix and revert commits in a range, such as HEAD or v1.0..HEAD."
)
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
    since: str | None,
    show_prompt: bool,
    yes: bool,
    dry_run: bool,
    in_background: bool,
    as_json: bool,
) -> int:
    """Turn new conversations into staged lessons.

    With no argument, it takes this branch's inbox and this repository's unharvested conversations. In a terminal you
    approve each lesson; without one they wait in `kb inbox`.

    \b
    Examples:
      kb harvest
      kb harvest lessons.md --dry-run
    """
    repo = Repo()
    repo.layout  # noqa: B018 (bad settings stop us before any work is done)
    first_day = clock.parse_since(since) if since else ""
    if in_background:
        if yes or dry_run or candidates or from_git or show_prompt:
            raise click.UsageError("--background only fills the inbox from conversations. Leave out the other flags.")
        return _in_background(repo, extractor, transcripts, first_day, as_json)
    selection = (
        Selection([])
        if (candidates or from_git) and not transcripts
        else gathering.select(repo, transcripts, first_day)
    )
    if show_prompt:
        _show_prompts(repo, selection, extractor, as_json)
        return 0
    handed_in = [] if from_git is None else history.mine(repo, from_git)
    if candidates:
        content = candidates.read(intake.MAX_BATCH_BYTES + 1)
        handed_in += quality.screened(intake.read_batch(content, getattr(candidates, "name", "<stdin>"), repo.root))
    models = sources.Models(repo, extractor)
    model = models.only
    gathered = Gathered(selection)
    try:
        gathered = _gathered(repo, selection, model, handed_in)
        inbox = Inbox(repo)
        submissions = (
            [inbox.merged(each) for each in gathered.submissions] if dry_run else gathering.deposit(repo, gathered)
        )
        if not selection.named:
            waiting = {each.id: each for each in [*Inbox(repo).waiting(), *submissions]}
            submissions = sorted(waiting.values(), key=lambda each: -len(each.sightings))
        outcome = _settled(repo, submissions, models, yes, dry_run)
    finally:
        output.progress("")
        if model or (gathered.read and not dry_run):
            ledger.enter(repo, model.tokens if model else 0, [read.path for read in gathered.read if not dry_run])

    interactive = output.has_terminal() and not yes
    if as_json:
        output.emit(proposals.as_json(outcome, [read.as_json() for read in gathered.read]))
    elif not any(each.waits or each.written for each in outcome.proposals):
        if gathered.read or not gathered.failures:
            output.say(_nothing(gathered, outcome.proposals))
    elif dry_run:
        for proposal in outcome.proposals:
            proposals.show(proposal, proposal.submission.id)
        output.say("Dry run: nothing was changed.")
    else:
        outcome = screen.review(repo, outcome.proposals) if interactive else outcome
        proposals.report(outcome, list_waiting=not interactive)
    if not dry_run:
        proposals.propose_promotions(repo, outcome, gathered.recurred)
    _mention_gaps(gathered)
    return 2 if gathered.failures else 0


def _gathered(repo: Repo, selection: Selection, model: Model | None, handed_in: list[Submission]) -> Gathered:
    def progress(position: int, path: Path) -> None:
        output.progress(f"Reading conversation {position + 1} of {len(selection.paths)}: {path.name[:50]}")

    gathered = gathering.gather(repo, selection, sources.extractor_for(repo, model), progress)
    gathered.submissions += handed_in
    output.progress(f"Comparing {counted(len(gathered.submissions), 'candidate')} with the store")
    return gathered


def _settled(repo: Repo, submissions: list[Submission], models: sources.Models, yes: bool, dry_run: bool) -> Outcome:
    writing = yes and not dry_run
    if models.only or not writing:
        planned, failure = second_opinion.planned(repo, submissions, models)
        if failure:
            output.note(f"The model could not judge the unsure cases, so they remain questions. {failure}")
        if not writing:
            return Outcome(planned) if dry_run else approval.hold(repo, planned)
        submissions = [each.submission for each in planned]
    return approval.write(repo, submissions, outside=False)


def _in_background(repo: Repo, extractor: str | None, also: tuple[Path, ...], since: str, as_json: bool) -> int:
    """Silent unless something failed, since cron mails whatever is printed."""
    gathered, outcome = background.run(repo, extractor, also, since)
    if as_json:
        output.emit(proposals.as_json(outcome, [read.as_json() for read in gathered.read]))
    for reason in dict.fromkeys(gathered.failures.values()):
        output.note(f"kb: {reason}")
    return 2 if gathered.failures else 0


def _show_prompts(repo: Repo, selection: Selection, extractor: str | None, as_json: bool) -> None:
    if sources.chosen(repo, extractor) == sources.OFFLINE:
        selection = Selection([])
        output.note("The offline extractor uses no model. To see what one would get, add `--extractor anthropic`.")
    steering = Inbox(repo).steering()
    texts = [
        text
        for transcript, start in gathering.unharvested(repo, selection)
        for text in prompts(transcript, start, steering)
    ]
    if as_json:
        output.emit({"prompts": texts})
    else:
        output.say("\n\n".join(texts) or "Nothing would be sent.")


def _nothing(gathered: Gathered, planned: list[Proposal]) -> str:
    if not gathered.read and not planned:
        return "Nothing new to harvest."
    known = sum(each.action == "known" for each in planned)
    where = f" in {counted(len(gathered.read), 'conversation')}" if gathered.read else ""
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
