"""The last steps of the one write path: hold candidates for an answer, or write those that have one."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from compound_kb.errors import KbError
from compound_kb.records.candidate import Submission
from compound_kb.repo.lock import locked
from compound_kb.repo.repository import Repo
from compound_kb.search import dismissing
from compound_kb.writing import erasure
from compound_kb.writing.apply import apply, exclusive
from compound_kb.writing.inbox import Inbox
from compound_kb.writing.plan import Plan, Proposal
from compound_kb.writing.planner import Revise, make_plan
from compound_kb.writing.writers import failures, lines


@dataclass
class Outcome:
    proposals: list[Proposal]
    staged: list[str] = field(default_factory=list)
    unstaged: list[str] = field(default_factory=list)  # written in the repository, to files that git does not track


def queue(repo: Repo, proposals: Sequence[Proposal]) -> Outcome:
    with locked(repo):
        inbox = Inbox(repo)
        lines.note_preferences(repo, proposals)
        inbox.update(proposals)
        inbox.save()
    return Outcome(list(proposals))


def write(repo: Repo, submissions: Sequence[Submission], outside: bool, seen: Sequence[Proposal] = ()) -> Outcome:
    """Gate again under the lock, then write and stage.

    Personal files are written only if `outside` allows it, and so are private notes and review comments.
    `seen` is what the user was shown, if anything.
    """
    held = [] if outside else [each for each in submissions if each.origin]
    submissions = [each for each in submissions if outside or not each.origin]
    confined = outside and repo.sandboxed
    outside = outside and not confined
    with exclusive(repo):
        inbox = Inbox(repo)
        plan = make_plan(repo, submissions)
        for before, now in zip(seen, plan.proposals, strict=False):
            if (
                now.writes
                and now.action != "create"
                and (before.action, before.matches[:1] and before.matches[0].path) != (now.action, now.matches[0].path)
            ):
                raise KbError(
                    f"{now.matches[0].path} changed while you were choosing. "
                    "Nothing was written; run `kb harvest` again."
                )
        edits = [edit for edit in plan.edits if outside or not edit.is_personal]
        # First, since a write that dies half way leaves the line stored and its candidate waiting.
        failures.note_teachers(repo, plan.proposals)
        staged = apply(repo, edits)
        for proposal in plan.proposals:
            proposal.written = proposal.writes and (outside or not proposal.personal)
            if confined and proposal.writes and proposal.personal:
                proposal.remark = (
                    "A personal file lies outside the sandbox, so it waits. "
                    f"Run `kb inbox accept {proposal.submission.id}` outside."
                )
        lines.note_preferences(repo, plan.proposals)
        proposals = [*plan.proposals, *make_plan(repo, held).proposals]
        inbox.update(proposals)
        inbox.save()
    unstaged = [edit.path for edit in edits if not (edit.stage or edit.is_personal or edit.repository)]
    if sources := repo.layout.memory_sources:  # what is generated is often ignored, and the source has the change
        unstaged = [path for path in unstaged if path in sources or path not in repo.layout.memory_files]
    return Outcome(proposals, staged, unstaged)


def carry_out(
    repo: Repo, revise: Revise | None, submissions: Sequence[Submission], seen: str | None
) -> tuple[Plan, list[str]]:
    """Plan again under the lock, and write only what the user saw, if they saw a diff. Returns the staged paths too."""
    with exclusive(repo):
        plan = make_plan(repo, submissions, revise)
        if seen is not None and plan.diff != seen:
            raise KbError("The files changed while you were choosing. Nothing was written; run the command again.")
        staged = apply(repo, plan.edits)
        erasure.tell(repo, (edit.path for edit in plan.edits if edit.after))
        for proposal in plan.proposals:
            proposal.written = proposal.writes
        inbox = Inbox(repo)
        inbox.update(plan.proposals)
        inbox.save()
    return plan, staged


def take_over(repo: Repo) -> list[str]:
    """Finish what a kb in a sandbox began. Returns the staged paths."""
    with exclusive(repo) as staged:
        Inbox(repo).save()
        dismissing.take_over(repo)
    return staged


def withdraw(repo: Repo, submission: Submission) -> None:
    """Take a candidate out of the inbox. Unlike a dropped one, it may come again."""
    with exclusive(repo):
        inbox = Inbox(repo)
        inbox.forget(submission.id)
        inbox.save()


def drop(repo: Repo, submissions: Sequence[Submission]) -> None:
    with exclusive(repo):
        inbox = Inbox(repo)
        for submission in submissions:
            inbox.drop(submission)
        inbox.save()
