"""Showing proposals, and what became of them."""

import shutil
import textwrap
from collections.abc import Sequence
from typing import Any

import click

from compound_kb.cli import output
from compound_kb.cli.output import styled
from compound_kb.loop import due
from compound_kb.repo.repository import Repo
from compound_kb.text import counted, shorten
from compound_kb.writing.approval import Outcome
from compound_kb.writing.plan import Proposal

_COLORS = {"create": "green", "fold": "cyan", "supersede": "magenta", "ask": "yellow", "blocked": "red"}
_DONE = {"create": "Created", "fold": "Folded into", "supersede": "Created"}
_INDENT = "    "
_QUOTES = 2
_PROMOTIONS = 3


def show(proposal: Proposal, label: str, diff: bool = True) -> None:
    candidate = proposal.submission.candidate
    seen = len(proposal.submission.sightings)
    repeated = f" (seen in {seen} conversations)" if seen > 1 else ""
    click.echo(f"{styled(label, bold=True)}  {styled(candidate.title, bold=True)}{styled(repeated, dim=True)}")
    place = f" → {proposal.path}" if proposal.path else ""
    click.echo(f"{_INDENT}{styled(proposal.action, _COLORS.get(proposal.action))} {styled(candidate.kind + place)}")
    _wrapped(f"{proposal.rationale} {proposal.remark}")
    if proposal.action == "ask":
        # Not numbered, since a number given to --supersedes means a decision's own.
        for match in proposal.matches:
            output.say(f"{_INDENT}- {match.path}")
    if not diff:
        return
    for quote in candidate.evidence[:_QUOTES]:
        _wrapped(f"> {shorten(quote, 200)}", dim=True)
    if proposal.diff:
        show_diff(proposal.diff)
    elif proposal.waits:
        for name, value in candidate.filled().items():
            if name not in ("kind", "title", "evidence"):
                _wrapped(f"{name}: {'; '.join(value) if isinstance(value, list) else value}")
    click.echo()


def show_diff(diff: str) -> None:
    lines = diff.splitlines()
    for line, following in zip(lines, [*lines[1:], ""], strict=True):
        if line.startswith("--- ") and following.startswith("+++ "):
            name = line[6:] if following == "+++ /dev/null" else following[6:]
            click.echo(f"\n{_INDENT}{styled(name, bold=True)}")
        elif not line.startswith(("+++ b/", "+++ /dev/null", "@@ ")):
            color = {"+": "green", "-": "red"}.get(line[:1])
            click.echo(_INDENT + styled(line, color, dim=color is None))


def as_json(outcome: Outcome, transcripts: Sequence[dict[str, Any]] = ()) -> dict[str, Any]:
    return {
        "transcripts": list(transcripts),
        "proposals": [each.as_json() for each in outcome.proposals],
        "staged": outcome.staged,
    }


def report(outcome: Outcome, list_waiting: bool = True) -> None:
    """What was written, what was there already, and how to answer the rest."""
    for proposal in outcome.proposals:
        if proposal.written:
            replaced = f", which supersedes {proposal.matches[0].path}" if proposal.action == "supersede" else ""
            is_line = not proposal.creates_file and proposal.action != "fold"
            if proposal.action == "fold" and proposal.path != proposal.matches[0].path:
                output.say(f"Said again: {shorten(proposal.matches[0].title, 80)} Counted in {proposal.path}")
            elif is_line:
                output.say(f"Added to {proposal.path}: {shorten(proposal.submission.candidate.title, 80)}")
            else:
                output.say(f"{_DONE[proposal.action]} {proposal.path}{replaced}")
            if proposal.remark:
                output.say(proposal.remark)
        elif proposal.action == "known":
            output.say(f"Known already: {proposal.path}")
    if outcome.staged:
        output.say(
            f"Staged {counted(len(outcome.staged), 'file')}. "
            f"Commit {'it' if len(outcome.staged) == 1 else 'them'} with your work."
        )
    for path in outcome.unstaged:
        output.say(f"{path} was changed and not staged, since git does not track it.")
    waiting = list({each.submission.id: each for each in outcome.proposals if each.waits}.values())
    if waiting and list_waiting:
        for proposal in waiting:
            show(proposal, proposal.submission.id, diff=False)
        _how_to_answer(waiting)
    elif waiting:
        output.say(f"{counted(len(waiting), 'lesson')} left in the inbox.")


def propose_promotions(repo: Repo, outcome: Outcome, recurred: Sequence[str] = ()) -> None:
    """For the lessons whose mistake this very command saw again."""
    repeats = (
        each for each in outcome.proposals if each.action == "fold" or each.submission.candidate.kind == "failure"
    )
    if paths := [*recurred, *(each.path for each in repeats if each.written and each.path)]:
        for item in due.promotions_for(repo, paths)[:_PROMOTIONS]:
            output.note(f"{item.message} Next rung: {item.command}")


def _how_to_answer(waiting: list[Proposal]) -> None:
    key = waiting[0].submission.id if len(waiting) == 1 else "ID"
    output.say(f"\n{counted(len(waiting), 'lesson')} in the inbox. Next: kb inbox show|accept|drop {key}")
    if any(each.action == "ask" for each in waiting):
        output.say(f"To answer `ask`: kb inbox accept {key} --new, --into PATH or --supersedes PATH")
    if any(each.doubt == "opposite" and each.submission.candidate.kind in ("convention", "rule") for each in waiting):
        output.say(f"To leave a contradiction to the team: kb inbox accept {key} --kind conflict")


def _wrapped(text: str, dim: bool = False) -> None:
    lines = textwrap.wrap(
        text,
        min(shutil.get_terminal_size((104, 0)).columns, 104) - len(_INDENT),
        break_long_words=False,
        break_on_hyphens=False,
    )
    click.echo(styled("\n".join(_INDENT + line for line in lines), dim=dim))
