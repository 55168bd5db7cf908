"""The approval screen: one list, then an answer for all of it or for each."""

from collections.abc import Sequence
from dataclasses import replace

import click

from compound_kb.cli import editor, output, proposals
from compound_kb.errors import KbError
from compound_kb.records import intake
from compound_kb.records.candidate import KINDS, Answer, Submission
from compound_kb.repo.repository import Repo
from compound_kb.writing import approval
from compound_kb.writing.approval import Outcome
from compound_kb.writing.plan import Proposal
from compound_kb.writing.planner import make_plan

_MEANINGS = {
    "yes": "write and stage them",
    "one by one": "answer each in turn",
    "later": "leave them all in the inbox",
    "approve": "write and stage it as shown",
    "new": "it is a lesson of its own",
    "fold": "it is the same lesson as a stored one",
    "supersede": "it replaces a stored one",
    "move": "send it to another home, such as rule or personal",
    "reword": "type another title",
    "edit": "open it in $EDITOR",
    "defer": "leave it in the inbox",
    "kill": "drop it for good",
    "quit": "write what you have approved, and leave the rest in the inbox",
}


def review(repo: Repo, planned: Sequence[Proposal]) -> Outcome:
    waiting = [proposal for proposal in planned if proposal.waits]
    for number, proposal in enumerate(waiting, 1):
        proposals.show(proposal, str(number))
    ready = [proposal for proposal in waiting if proposal.writes]
    choice = "one by one"
    if len(ready) > 1:
        everything = f"all {len(ready)}" if len(ready) == len(waiting) else f"the {len(ready)} that are ready"
        choice = _choose(f"Approve {everything}?", ["yes", "one by one", "later"], "yes")
    approved: list[Proposal] = list(ready) if choice == "yes" else []
    deferred: list[Proposal] = list(waiting) if choice == "later" else []
    shown_in_order = choice == "one by one"
    for number, proposal in enumerate(waiting, 1):
        if choice == "later" or (choice == "yes" and proposal.writes):
            continue
        if not shown_in_order:
            proposal = _replanned(repo, approved, proposal.submission, number, proposal)
        if waiting[1:]:  # the list has scrolled away by now
            click.echo()
            proposals.show(proposal, str(number), diff=False)
        answered, verb = _answer(repo, approved, proposal, number)
        if verb == "quit":
            deferred += [each for each in waiting[number - 1 :] if not (choice == "yes" and each.writes)]
            break
        shown_in_order = shown_in_order and verb == "approve" and answered is proposal
        if verb == "kill":
            approval.drop(repo, [answered.submission])
        else:
            (approved if verb == "approve" else deferred).append(answered)
    approval.hold(repo, deferred)
    outcome = approval.write(repo, [each.submission for each in approved], outside=True, seen=approved)
    return replace(outcome, proposals=[*outcome.proposals, *deferred])


def _answer(repo: Repo, approved: list[Proposal], proposal: Proposal, number: int) -> tuple[Proposal, str]:
    """Ask until the user approves, defers or kills. A redirected candidate is planned and shown again."""
    while True:
        if proposal.action == "known":
            return proposal, "approve"
        answers = ["approve"] if proposal.writes else []
        if proposal.matches and proposal.action != "create":
            changes = ("fold", "supersede") if any(not match.origin for match in proposal.matches) else ()
            answers += ["new", *(verb for verb in changes if verb != proposal.action)]
        elif proposal.action == "blocked" and (proposal.submission.answer or proposal.submission.candidate.reverses):
            answers += ["new"]
        verb = _choose(
            f"{number}:",
            [*answers, "move", "reword", "edit", "defer", "kill", "quit"],
            "approve" if proposal.writes else "defer",
        )
        if verb in ("approve", "defer", "kill", "quit"):
            return proposal, verb
        try:
            proposal = _replanned(repo, approved, _redirected(repo, proposal, verb), number)
        except KbError as error:
            output.note(str(error))


def _redirected(repo: Repo, proposal: Proposal, verb: str) -> Submission:
    submission, candidate = proposal.submission, proposal.submission.candidate
    if verb == "new":
        return replace(submission, answer=Answer(new=True))
    if verb in ("fold", "supersede"):
        paths = [match.path for match in proposal.matches if not match.origin]
        if len(paths) > 1:
            output.say("\n".join(f"{number}. {path}" for number, path in enumerate(paths, 1)))
        chosen = click.prompt("Which?", 1, type=click.IntRange(1, len(paths)), prompt_suffix=" ") if paths[1:] else 1
        path = paths[chosen - 1]
        return replace(submission, answer=Answer(into=path) if verb == "fold" else Answer(supersedes=[path]))
    if verb == "edit":
        candidate = editor.edited(candidate, repo.root) or candidate
    elif verb == "reword":
        candidate = intake.changed(candidate, {"title": click.prompt("New words")}, repo.root)
    else:
        kind = click.prompt("Home", type=click.Choice(KINDS, case_sensitive=False))
        paths = click.prompt("For which paths", " ".join(candidate.paths) or None).split() if kind == "rule" else []
        candidate = intake.changed(candidate, {"kind": kind, "paths": paths}, repo.root)
    return replace(submission, candidate=candidate, answer=Answer(), judgment=None)


def _replanned(
    repo: Repo, approved: list[Proposal], submission: Submission, number: int, seen: Proposal | None = None
) -> Proposal:
    proposal = make_plan(repo, [*(each.submission for each in approved), submission]).proposals[-1]
    if seen is None or (seen.action, seen.diff) != (proposal.action, proposal.diff):
        click.echo()
        proposals.show(proposal, str(number))
    return proposal


def _choose(question: str, answers: list[str], default: str) -> str:
    """Each answer is given by its first letter."""
    menu = " ".join(f"[{word[0].upper() if word == default else word[0]}]{word[1:]}" for word in answers)
    while True:
        typed = click.prompt(f"{question} {menu}", default, show_default=False, prompt_suffix=" ").strip().lower()
        if chosen := next((word for word in answers if typed and word.startswith(typed)), None):
            return chosen
        output.note("\n".join(f"  {word[0]}  {_MEANINGS[word]}" for word in answers))
