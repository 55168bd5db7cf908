"""`kb harvest`"""

from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

import click

from compound_kb import clock
from compound_kb.cli import output, proposals, screen
from compound_kb.errors import KbError
from compound_kb.harvest import gathering, quality, sources
from compound_kb.harvest.gathering import Gathered, Selection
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
from compound_kb.writing.planner import make_plan


@click.command("harvest")
@click.argument("transcripts", nargs=-1, type=click.Path(path_type=Path), metavar="[TRANSCRIPT]...")
@click.option(
    "--extractor",
    type=click.Choice(sources.NAMES, case_sensitive=False),
    help="Who finds the lessons. Default: git config kb.extractor, else offline.",
)
@click.option("--candidates", type=click.File("rb"), metavar="FILE|-", help="Take candidates as JSON, from any agent.")
@click.option("--since", metavar="WHEN", help="Read conversations back to this date, or a period such as 30d.")
@click.option("--show-prompt", is_flag=True, help="Print what a model would be sent, and stop.")
@click.option("-y", "--yes", is_flag=True, help="Write all that needs no answer, inside the repository.")
@click.option("--dry-run", is_flag=True, help="Show the plan, and change nothing.")
@output.json_option
def command(
    transcripts: tuple[Path, ...],
    extractor: str | None,
    candidates: BinaryIO | None,
    since: str | None,
    show_prompt: bool,
    yes: bool,
    dry_run: bool,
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
    selection = (
        Selection([])
        if candidates and not transcripts
        else gathering.select(repo, transcripts, clock.parse_since(since) if since else "")
    )
    if show_prompt:
        _show_prompts(repo, selection, as_json)
        return 0
    model = sources.model_for(repo, sources.chosen(repo, extractor))
    gathered = _gathered(repo, selection, model, candidates)
    inbox = Inbox(repo)
    submissions = (
        [inbox.merged(each) for each in gathered.submissions] if dry_run else gathering.deposit(repo, gathered)
    )
    if not selection.named:
        waiting = {each.id: each for each in [*Inbox(repo).waiting(), *submissions]}
        submissions = sorted(waiting.values(), key=lambda each: -len(each.sightings))

    interactive = output.has_terminal() and not (yes or dry_run or as_json)
    if yes and not dry_run and not model:
        outcome = approval.write(repo, submissions, outside=False)
    else:
        planned = _planned(repo, submissions, model)
        if dry_run:
            outcome = Outcome(planned)
        elif yes:
            outcome = approval.write(repo, [each.submission for each in planned], outside=False)
        else:
            outcome = approval.hold(repo, planned)
    output.progress("")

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
        proposals.report(
            screen.review(repo, outcome.proposals) if interactive else outcome, list_waiting=not interactive
        )
    _mention_gaps(gathered)
    return 2 if gathered.failures else 0


def _gathered(repo: Repo, selection: Selection, model: Model | None, candidates: BinaryIO | None) -> Gathered:
    handed_in: list[Submission] = []
    if candidates:
        handed_in = intake.read_batch(
            candidates.read(intake.MAX_BATCH_BYTES + 1), getattr(candidates, "name", "<stdin>"), repo.root
        )

    def progress(position: int, path: Path) -> None:
        output.progress(f"Reading conversation {position + 1} of {len(selection.paths)}: {path.name[:50]}")

    gathered = gathering.gather(repo, selection, sources.extractor_for(repo, model), progress)
    gathered.submissions += [replace(each, objection=quality.objection(each.candidate)) for each in handed_in]
    output.progress(f"Comparing {counted(len(gathered.submissions), 'candidate')} with the store")
    return gathered


def _planned(repo: Repo, submissions: list[Submission], model: Model | None) -> list[Proposal]:
    planned = make_plan(repo, submissions).proposals
    try:
        judged = sources.judged(repo, model, planned) if model else None
    except KbError as error:
        output.progress("")
        output.note(f"The model could not judge the unsure cases, so they remain questions. {error}")
        return planned
    return make_plan(repo, judged).proposals if judged else planned


def _show_prompts(repo: Repo, selection: Selection, as_json: bool) -> None:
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
    failed = list(gathered.failures.items())
    for reason in dict.fromkeys(gathered.failures.values()):
        output.note(f"kb: {reason}")
    if failed:
        output.note(
            f"Left unharvested, to be tried again: {failed[0][0]}"
            + (f" and {len(failed) - 1} more" if failed[1:] else "")
        )
