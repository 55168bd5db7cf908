"""The approval screen: one line for each proposal, and short answers by number. Nothing happens until the last."""

import re
import shutil
from collections.abc import Iterable, Sequence
from dataclasses import replace

import click

from compound_kb.cli import editor, output, proposals
from compound_kb.errors import KbError
from compound_kb.records.candidate import Answer, Submission
from compound_kb.repo.repository import Repo
from compound_kb.text import counted, shorten
from compound_kb.writing import approval
from compound_kb.writing.approval import Outcome
from compound_kb.writing.plan import Proposal
from compound_kb.writing.planner import make_plan

# Any beginning of a word will do, and the first word that fits is meant.
_VERBS = {
    "approve": "approve",
    "all": "approve",
    "yes": "approve",
    "view": "view",
    "edit": "edit",
    "drop": "drop",
    "later": "later",
    "quit": "later",
    "new": "new",
    "fold": "fold",
    "supersede": "supersede",
    "amend": "amend",
}
_HELP = """\
  a            approve all that are ready
  a 1 3-5      approve these
  2            view its reason, evidence and diff; `v` views them all
  e 2          reword any field, or change its kind
  e 2 fix      reword that field; `e 2 all` opens $EDITOR
  d 2 4        drop these for good
  n 3          approve it as a new lesson of its own
  f 3          fold it into a stored one
  s 3          let it supersede a stored one; `amend 3` changes part of a decision
  l            write what you have approved, and leave the rest in the inbox
  Ctrl-C       leave, and change nothing"""


def review(repo: Repo, planned: Sequence[Proposal]) -> Outcome:
    screen = _Screen(repo, [proposal for proposal in planned if proposal.waits])
    screen.run()
    approved = [screen.plan[number] for number in screen.approved]
    deferred = [proposal for number, proposal in screen.plan.items() if number not in screen.approved]
    if screen.dropped:
        approval.drop(repo, screen.dropped)
        output.say(f"Dropped {counted(len(screen.dropped), 'lesson')} for good.")
    approval.queue(repo, deferred)
    outcome = approval.write(repo, [each.submission for each in approved], outside=True, seen=approved)
    return replace(outcome, proposals=[*outcome.proposals, *deferred])


class _Screen:
    def __init__(self, repo: Repo, waiting: Sequence[Proposal]) -> None:
        self.repo = repo
        self.plan = dict(enumerate(waiting, 1))  # by number, in the order of writing: the approved come first
        self.approved: list[int] = []
        self.dropped: list[Submission] = []

    @property
    def open(self) -> list[int]:
        return sorted(number for number, each in self.plan.items() if each.waits and number not in self.approved)

    def run(self) -> None:
        self._list(self.open)
        while self.open:
            typed = click.prompt(f"\n{self._menu()}\n>", "", show_default=False, prompt_suffix=" ")
            try:
                verb, numbers, field = self._understood(typed)
                if verb == "later":
                    return
                self._carry_out(verb, numbers, field)
            except KbError as error:
                output.note(str(error))

    def _menu(self) -> str:
        ready = sum(self.plan[number].writes for number in self.open)
        which = " N" if self.open[1:] else ""
        everything = f"all {ready}" if ready == len(self.open) else f"the {ready} ready"
        approve = [f"[a]pprove {everything} (or a 1 3-5)" if which else "[a]pprove"] if ready else []
        lines = [[*approve, *(f"{verb}{which}" for verb in ("[v]iew", "[e]dit", "[d]rop")), "[l]ater", "?"]]
        if questions := [self.plan[number] for number in self.open if self.plan[number].action == "ask"]:
            lines.append([f"To answer `ask`: [n]ew{which}"])
            if any(not match.origin for question in questions for match in question.matches):
                lines[-1] += [f"[f]old{which}", f"[s]upersede{which}"]
        return "\n".join("  ".join(line) for line in lines)

    def _understood(self, typed: str) -> tuple[str, list[int], str]:
        """The verb, the numbers that it is for, and the field after them."""
        found = re.fullmatch(r"([a-z]*)([\d\s,-]*)([a-z_ -]*)", typed.strip().lower())
        if not found:
            raise KbError(_HELP)
        word, digits, field = found.groups()
        if not word and not digits:
            return "list", [], ""
        verb = next((meant for name, meant in _VERBS.items() if name.startswith(word)), "") if word else "view"
        numbers = self._numbers(digits)
        if field == "all" and verb != "edit" and not numbers:
            numbers, field = [] if verb in ("approve", "later") else self.open, ""
        if not verb or (field and verb != "edit") or (numbers and verb == "later"):
            raise KbError(_HELP)
        if numbers or verb == "later":
            return verb, numbers, field
        if verb == "approve":
            return verb, [number for number in self.open if self.plan[number].writes] or self.open, field
        if verb == "new" and not any(self.plan[number].action in ("ask", "blocked") for number in self.open):
            raise KbError(_HELP)  # a lone `n` may have meant no
        if verb == "view" or not self.open[1:]:
            return verb, self.open, field
        raise KbError(f"Say which, as in `{word} {self.open[0]}`.")

    def _numbers(self, digits: str) -> list[int]:
        """A range passes over those that are answered."""
        numbers: list[int] = []
        for part in re.sub(r"\s*-\s*", "-", digits).replace(",", " ").split():
            span = re.fullmatch(r"(\d{1,6})(?:-(\d{1,6}))?", part)
            named = [each for each in self.open if int(span[1]) <= each <= int(span[2] or span[1])] if span else []
            if not named:
                raise KbError(f"{shorten(part, 20)} is not on the list. Press Enter to see what is.")
            numbers += named
        return sorted(set(numbers))

    def _carry_out(self, verb: str, numbers: list[int], field: str) -> None:
        if verb == "list":
            self._list(self.open)
        elif verb == "view":
            for number in numbers:
                click.echo()
                proposals.show(self.plan[number], str(number))
        elif verb == "edit":
            for number in numbers:
                self._reword(number, field)
        else:
            if verb == "drop":
                self.dropped += [self.plan.pop(number).submission for number in numbers]
                if self.open:
                    self._replan(list(self.plan))
            elif verb == "approve":
                self._approve(numbers)
            else:
                for number in numbers:
                    self._answer(number, verb)
            if self.open:
                output.say(f"\n{len(self.approved)} approved, {len(self.dropped)} dropped, {len(self.open)} left:")
                self._list(self.open)

    def _approve(self, numbers: list[int]) -> None:
        for number in numbers:
            if not self.plan[number].writes:
                raise KbError(f"{number} cannot be written as it is. {self.plan[number].rationale}")
        seen = {number: _effect(self.plan[number]) for number in numbers}
        while True:
            ahead = [*self.approved, *(number for number in self.plan if number in seen)]
            order = [*ahead, *(number for number in self.plan if number not in ahead)]
            if self._writers(order) == self._writers(self.plan):
                self.plan = {number: self.plan[number] for number in order}
            else:
                self._replan(order)
            # One that would fold into another of the list becomes something else without it.
            changed = [number for number in seen if _effect(self.plan[number]) != seen[number]]
            if not changed:
                self.approved = ahead
                return
            for number in changed:
                output.note(f"{number} built on one that is not approved. Look at it again.")
                del seen[number]

    def _answer(self, number: int, verb: str) -> None:
        """To say what becomes of a lesson is to approve it."""
        before = self.plan[number]
        answer = Answer(new=True)
        if verb != "new":
            path = self._target(number, verb)
            answer = {"fold": Answer(into=path), "supersede": Answer(supersedes=[path])}.get(
                verb, Answer(amends=[path])
            )
        for other, proposal in self.plan.items():
            is_named = proposal.path in (answer.into, *answer.supersedes, *answer.amends)
            if is_named and proposal.action != "fold" and proposal.writes and other in self.open:
                raise KbError(f"That record comes from {other}. Approve it first.")
        earlier = self.plan
        order = list(dict.fromkeys([*self.approved, number, *self.plan]))
        self._replan(order, {number: replace(before.submission, answer=answer)})
        if (now := self.plan[number]).action in ("ask", "blocked"):
            self.plan = earlier
            raise KbError(now.rationale)
        self.approved.append(number)

    def _target(self, number: int, verb: str) -> str:
        matches = [match for match in self.plan[number].matches if not match.origin]
        if not matches:
            raise KbError(f"Nothing stored in this repository is like {number}, so there is nothing to {verb}.")
        if len(matches) == 1:
            return matches[0].path
        for position, match in enumerate(matches, 1):
            output.say(f"  {position}. {shorten(match.title, 70)}\n     {match.path}")
        chosen: int = click.prompt("Which?", 1, type=click.IntRange(1, len(matches)), prompt_suffix=" ")
        return matches[chosen - 1].path

    def _reword(self, number: int, field: str) -> None:
        submission = self.plan[number].submission
        candidate = editor.reworded(submission.candidate, field, self.repo.root)
        if candidate != submission.candidate:
            reworded = replace(submission, candidate=candidate, answer=Answer(), judgment=None)
            self._replan(list(self.plan), {number: reworded})
        click.echo()
        self._list(sorted({number, *self.open}))

    def _replan(self, order: list[int], changed: dict[int, Submission] | None = None) -> None:
        submissions = {number: self.plan[number].submission for number in order} | (changed or {})
        self.plan = dict(zip(order, make_plan(self.repo, list(submissions.values())).proposals, strict=True))

    def _writers(self, order: Iterable[int]) -> list[int]:
        return [number for number in order if self.plan[number].writes]

    def _list(self, numbers: list[int]) -> None:
        labelled = {str(number): self.plan[number] for number in numbers}
        for row in proposals.rows(labelled, shutil.get_terminal_size().columns):
            click.echo(row)
        if len(numbers) == 1:
            proposals.explain(self.plan[numbers[0]])


def _effect(proposal: Proposal) -> tuple[str, str]:
    """What was agreed to. A new record's number may still move."""
    touches_another = proposal.action != "create" and proposal.matches
    return proposal.action, proposal.matches[0].title if touches_another else ""
