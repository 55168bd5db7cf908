"""Showing proposals, and what became of them."""

import shutil
import sys
import textwrap
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

import click

from compound_kb.cli import output
from compound_kb.cli.output import styled
from compound_kb.records.candidate import ORIGINS, Candidate
from compound_kb.repo.repository import Repo
from compound_kb.search.usage import OUTLIVED, Usage
from compound_kb.search.views import WorkingView
from compound_kb.tables.kinds import STATEMENT_KINDS
from compound_kb.text import counted, one_line, shorten
from compound_kb.writing.approval import Outcome
from compound_kb.writing.plan import Proposal

_COLORS = {"create": "green", "fold": "cyan", "supersede": "magenta", "ask": "yellow", "blocked": "red"}
_DONE = {"create": "Created", "fold": "Folded into", "supersede": "Created"}
_INDENT = "    "
_QUOTES = 4
_LONGEST_NOTE = 60
_PROMOTIONS = 3


def rows(labelled: Mapping[str, Proposal], width: int = sys.maxsize) -> list[str]:
    """One line for each proposal, in columns: its label, what happens, its kind, its words, and what it touches."""
    cells = [(label, _action(each), each.submission.candidate.kind) for label, each in labelled.items()]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    lines = []
    for (label, action, kind), proposal in zip(cells, labelled.values(), strict=True):
        room = max(width - sum(widths) - 7, 30)
        words = _headline(proposal.submission.candidate)
        note = shorten(_note(proposal), min(max(room - len(words) - 2, room * 2 // 5), _LONGEST_NOTE))
        words = shorten(words, room - len(note) - 2 if note else room)
        columns = [
            styled(label.rjust(widths[0]), bold=True),
            styled(action.ljust(widths[1]), _COLORS.get(proposal.action)),
            styled(kind.ljust(widths[2]), dim=True),
            styled(words),
        ]
        if note:
            columns.append(styled(note, _COLORS.get(proposal.action)))
        lines.append("  ".join(columns))
    return lines


def _action(proposal: Proposal) -> str:
    return "amend" if proposal.amends and proposal.action == "create" else proposal.action


def _headline(candidate: Candidate) -> str:
    """Where the lesson is a line, that line, since it is what gets approved."""
    if candidate.kind == "term":
        return one_line(f"{candidate.title}: {candidate.text}")
    return one_line(candidate.statement if candidate.kind in STATEMENT_KINDS else candidate.title)


def _note(proposal: Proposal) -> str:
    candidate, other = proposal.submission.candidate, proposal.matches[0].title if proposal.matches else ""
    if proposal.action == "ask":
        if not proposal.doubt:
            return "which record is meant?"
        if proposal.rival:
            stance = "contradicts" if proposal.doubt == "opposite" else "may contradict"
            return f"{stance} the proposed: {proposal.rival.candidate.title}"
        if proposal.doubt == "opposite":
            return f"contradicts: {other}"
        return f"{'replaces' if candidate.kind == 'decision' else 'same as'}? {other}"
    if proposal.action in ("blocked", "discard"):
        return proposal.rationale
    if verb := {"fold": "into", "supersede": "replaces", "amend": "amends", "known": "as"}.get(_action(proposal)):
        return f"{verb}: {other}"
    if proposal.personal:
        return f"→ {proposal.path}"
    seen = len(proposal.submission.sightings)
    scope = f"for {', '.join(candidate.paths)}" if candidate.kind == "rule" else ""
    if origin := ORIGINS.get(proposal.submission.origin):
        scope = f"{scope}, {origin}" if scope else origin
    return f"{scope} (seen {seen} times)".strip() if seen > 1 else scope


def explain(proposal: Proposal) -> None:
    """What it takes to answer one that cannot be written as it is, and what to know before approving one."""
    if proposal.action in ("ask", "blocked"):
        _wrapped(f"{proposal.rationale} {proposal.remark}")
    elif proposal.writes and proposal.remark:
        _wrapped(proposal.remark)
    if proposal.action == "ask":
        # Not numbered, since a number given to --supersedes means a decision's own.
        for match in proposal.matches:
            output.say(f"{_INDENT}- {match.path}")


def show(proposal: Proposal, label: str, diff: bool = True) -> None:
    """All of it; or, without `diff`, its line and what it takes to answer it."""
    if not diff:
        _list({label: proposal})
        return
    candidate = proposal.submission.candidate
    seen = len(proposal.submission.sightings)
    repeated = f" (seen in {seen} conversations)" if seen > 1 else ""
    click.echo(f"{styled(label, bold=True)}  {styled(candidate.title, bold=True)}{styled(repeated, dim=True)}")
    place = f" → {proposal.path}" if proposal.path else ""
    click.echo(f"{_INDENT}{styled(proposal.action, _COLORS.get(proposal.action))} {styled(candidate.kind + place)}")
    if proposal.action == "ask":
        explain(proposal)
    else:
        _wrapped(f"{proposal.rationale} {proposal.remark}")
    if origin := ORIGINS.get(proposal.submission.origin):
        _wrapped(f"It comes {origin}: {proposal.submission.source}")
    for quote in candidate.evidence[:_QUOTES]:
        _wrapped(f"> {shorten(quote, 200)}", dim=True)
    if proposal.changes:
        show_diff(proposal.diff)
    elif proposal.waits:
        for name, value in candidate.filled().items():
            if name not in ("kind", "title", "evidence"):
                _wrapped(f"{name}: {'; '.join(value) if isinstance(value, list) else value}")
    click.echo()


def show_diff(diff: str) -> None:
    lines = diff.splitlines()
    for line, following in pairwise([*lines, ""]):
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
            if proposal.amends and not replaced:
                replaced = f", which amends {proposal.matches[0].path}"
            is_line = not proposal.creates_file and proposal.action != "fold"
            if proposal.action == "fold" and proposal.path != proposal.matches[0].path:
                output.say(f"Said again: {shorten(proposal.matches[0].title, 80)} Counted in {proposal.path}")
            elif is_line:
                title = shorten(proposal.submission.candidate.title, 80)
                is_decision = proposal.submission.candidate.kind == "decision"
                output.say(f"Added {proposal.path}{replaced}" if is_decision else f"Added to {proposal.path}: {title}")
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
        _list({proposal.submission.id: proposal for proposal in waiting})
        _how_to_answer(waiting)
    elif waiting:
        output.say(f"{counted(len(waiting), 'lesson')} left in the inbox.")


def propose_promotions(repo: Repo, outcome: Outcome, recurred: Sequence[str] = ()) -> None:
    """For the lessons whose mistake this very command saw again."""
    repeats = (
        each for each in outcome.proposals if each.action == "fold" or each.submission.candidate.kind == "failure"
    )
    if paths := [*recurred, *(each.path for each in repeats if each.written and each.path)]:
        from compound_kb.ladder import due
        from compound_kb.repeats.next_step import next_step

        for item in due.promotions_for(repo, paths, next_step)[:_PROMOTIONS]:
            output.note(f"{item.message} Next step: {item.command}")


def propose_retirements(repo: Repo) -> None:
    if Usage(repo).all_of(OUTLIVED):
        from compound_kb.ladder import due

        for item in due.retirements(repo, WorkingView(repo).catalog):
            output.note(f"{item.message} {item.command}")


def _list(labelled: Mapping[str, Proposal]) -> None:
    """An agent that reads the list gets every title whole."""
    width = shutil.get_terminal_size().columns if output.has_terminal() else sys.maxsize
    for row, proposal in zip(rows(labelled, width), labelled.values(), strict=True):
        click.echo(row)
        explain(proposal)


def _how_to_answer(waiting: list[Proposal]) -> None:
    key = waiting[0].submission.id if len(waiting) == 1 else "ID"
    output.say(f"\n{counted(len(waiting), 'lesson')} in the inbox. Next: kb inbox show|accept|drop {key}")
    if any(each.submission.origin for each in waiting):
        output.say("Private notes and review comments are accepted only by id, never by --yes or --all.")
    if any(each.action == "ask" for each in waiting):
        output.say(f"To answer `ask`: kb inbox accept {key} --new, --into PATH or --supersedes PATH")
    contradictions = (
        each for each in waiting if each.doubt == "opposite" and not (each.rival or each.matches[0].origin)
    )
    if any(each.submission.candidate.kind in ("convention", "rule") for each in contradictions):
        output.say(f"To leave a contradiction to the team: kb inbox accept {key} --kind conflict")


def _wrapped(text: str, dim: bool = False) -> None:
    lines = textwrap.wrap(
        text,
        min(shutil.get_terminal_size((104, 0)).columns, 104) - len(_INDENT),
        break_long_words=False,
        break_on_hyphens=False,
    )
    click.echo(styled("\n".join(_INDENT + line for line in lines), dim=dim))
