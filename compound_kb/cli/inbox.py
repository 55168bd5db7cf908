"""`kb inbox`"""

from dataclasses import replace
from typing import Any

import click

from compound_kb.cli import completion, fields, output, proposals
from compound_kb.hooks import retro
from compound_kb.records import intake
from compound_kb.records.candidate import FIELDS, Answer, Submission
from compound_kb.repo import logs
from compound_kb.repo.repository import Repo
from compound_kb.tables.kinds import PROPOSED_KINDS
from compound_kb.text import counted
from compound_kb.writing import approval
from compound_kb.writing.approval import Outcome
from compound_kb.writing.inbox import Inbox
from compound_kb.writing.planner import make_plan


@click.command("inbox")
@click.argument("verb", type=click.Choice(["list", "show", "accept", "drop", "propose", "answer"]), required=False)
@click.argument("ids", nargs=-1, metavar="[ID]...", shell_complete=completion.ids)
@click.option(
    "--all",
    "everything",
    is_flag=True,
    help="List other branches and the archive too. With accept or drop: all of this branch's.",
)
@fields.answer_options
@click.option("--kind", type=click.Choice(PROPOSED_KINDS, case_sensitive=False), help="Make it another kind.")
@fields.field_options(hidden=True)
@click.option("--dry-run", is_flag=True, help="With accept: show the plan, and change nothing.")
@output.json_option
def command(
    verb: str | None, ids: tuple[str, ...], everything: bool, dry_run: bool, as_json: bool, **given: Any
) -> int:
    """See and answer the lessons that wait. It needs no terminal.

    `accept` writes and stages them, and takes any flag of `kb add` to change one first. A dropped one never returns.
    An agent's retro uses `propose` and `answer`, which read JSON from a file or from `-`.

    \b
    Examples:
      kb inbox
      kb inbox accept 3f9a --into docs/solutions/flaky-clock.md
      kb inbox drop 3f9a 77c0
      echo '{"accept": [{"id": "3f9a", "new": true}], "drop": ["77c0"]}' | kb inbox answer -
    """
    repo = Repo()
    if verb in ("propose", "answer"):
        if len(ids) != 1 or everything or dry_run or any(given.values()):
            raise click.UsageError(f"Give one file of JSON, or `-`, and no flag but --json: `kb inbox {verb} -`.")
        with click.open_file(ids[0], "rb") as file:
            content = file.read(intake.MAX_BATCH_BYTES + 1)
        return (_propose if verb == "propose" else _answer)(
            repo, content, "<stdin>" if ids[0] == "-" else ids[0], as_json
        )
    if not dry_run and repo.has_handover() and (staged := approval.take_over(repo)):
        output.note(f"Staged what was written in a sandbox: {', '.join(staged)}")
    inbox = Inbox(repo)
    verb, given["paths"] = verb or "list", fields.from_the_root(repo, given["paths"])
    answering = verb in ("accept", "drop")
    if answering and not ids and not everything:
        raise click.UsageError(f"Say which: `kb inbox {verb} ID`, or `kb inbox {verb} --all`.")
    if verb != "accept" and (dry_run or any(given.values())):
        raise click.UsageError("Those flags go with `kb inbox accept ID`.")
    chosen = list({each.id: each for each in map(inbox.find, ids)}.values()) or inbox.waiting(
        everything and not answering
    )

    if verb == "drop":
        approval.drop(repo, chosen)
        if as_json:
            output.emit({"dropped": [each.id for each in chosen]})
        else:
            output.say(f"Dropped {counted(len(chosen), 'candidate')} for good.")
        return 0
    if verb == "accept":
        if len(chosen) > 1 and given["title"]:
            raise click.UsageError("--title is for one candidate at a time.")
        chosen = [_redirected(repo, each, given) for each in chosen]
    if verb == "accept" and not dry_run:
        # A personal file is written only for a candidate that was named.
        outcome = approval.write(repo, chosen, outside=bool(ids))
    else:
        outcome = Outcome(make_plan(repo, chosen).proposals)
        learned = any(each.action == "known" for each in outcome.proposals)
        if verb == "list" and not everything and learned and not repo.sandboxed:
            approval.queue(repo, outcome.proposals)  # what the store has learned meanwhile needs no answer

    if as_json:
        output.emit(proposals.as_json(outcome))
    elif verb == "show" or dry_run:
        for proposal in outcome.proposals:
            proposals.show(proposal, proposal.submission.id)
    elif chosen:
        proposals.report(outcome)
        if verb == "accept" and not ids:
            _explain_personal(outcome)
    else:
        output.say("The inbox is empty.")
    proposals.propose_promotions(repo, outcome)
    if verb == "list" and not ids and not everything and (elsewhere := inbox.count() - len(chosen)) > 0:
        output.note(f"{elsewhere} more on other branches: kb inbox --all")
    return int(verb == "accept" and not dry_run and any(each.waits for each in outcome.proposals))


def _explain_personal(outcome: Outcome) -> None:
    for each in outcome.proposals:
        if each.personal and each.writes and not each.written:
            output.say(
                "--all leaves a personal preference waiting, since it is written outside the repository, "
                f"to {each.path}. To accept it: kb inbox accept {each.submission.id}"
            )


def _propose(repo: Repo, content: bytes, name: str, as_json: bool) -> int:
    proposed, earlier = retro.propose(repo, content, name)
    if as_json:
        output.emit({"proposals": retro.described(repo, proposed), "waiting": retro.described(repo, earlier)})
    elif any(each.action != "discard" for each in [*proposed, *earlier]):
        proposals.report(Outcome([*proposed, *earlier]))
    else:
        output.say("No new lesson.")
    return 0


def _answer(repo: Repo, content: bytes, name: str, as_json: bool) -> int:
    outcome, dropped = retro.answer(repo, content, name)
    if as_json:
        answered = {"proposals": retro.described(repo, outcome.proposals), "dropped": [each.id for each in dropped]}
        output.emit(proposals.as_json(outcome) | answered)
    else:
        proposals.report(outcome)
        if dropped:
            output.say(f"Dropped {counted(len(dropped), 'candidate')} for good.")
    proposals.propose_promotions(repo, outcome)
    return int(any(each.waits for each in outcome.proposals))


def _redirected(repo: Repo, submission: Submission, given: dict[str, Any]) -> Submission:
    given = fields.refs_from_the_root(repo, given)
    answer = intake.answer_from({**given, "into": [given["into"]] if given["into"] else []}, "The answer")
    changes = {name: given[name] for name in ("kind", *FIELDS) if given[name]}
    if changes:
        submission = replace(
            submission,
            candidate=intake.changed(submission.candidate, changes, repo.root),
            answer=Answer(),
            judgment=None,
        )
    if answer and (here := logs.current_folder(repo)):  # a number means what it does where it is typed
        submission = replace(submission, folder=here)
    return replace(submission, answer=answer or submission.answer)
