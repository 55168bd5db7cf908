"""`kb hook`: one event on stdin, and at most one JSON answer. It runs on every prompt and tool call, so it is light.

It never breaks the agent: any fault is logged and exits 0. It never approves a tool call either.
"""

from __future__ import annotations

import json
import os
import sys

from compound_kb.clients.event import Answer, Event
from compound_kb.errors import KbError
from compound_kb.guards import cache
from compound_kb.hooks import asking, unread
from compound_kb.repo.location import Location
from compound_kb.tables import load
from compound_kb.tables.clients import CLIENTS, DEFAULT, Client

_MAX_EVENT_BYTES = 20_000_000


def main() -> int:
    folder = _project_folder(DEFAULT)
    try:
        if os.environ.get("KB_CHILD"):
            return 0  # inside the model call of a harvest
        if sys.stdin.isatty():
            print("kb hook reads an agent's event as JSON on stdin. `kb init` installs it.", file=sys.stderr)
            return 0
        payload = json.loads(sys.stdin.buffer.read(_MAX_EVENT_BYTES))
        client = next(client for client in reversed(CLIENTS) if client.sent(payload))
        event_class: type[Event] = load(client.event)
        payload = event_class.in_common_form(payload)
        if location := _location(_project_folder(client), payload.get("cwd") or "."):
            folder = location.root
            if payload and "hook_event_name" not in payload:
                unread.log(location, unread.of_unknown_client(payload))
                return 0
            event = event_class(payload, location)
            answer = _answer_again(event) if _came_before(event) else _answer(event)
            if answer.context or answer.refusal:
                print(json.dumps(event.answer(answer)), flush=True)
            if problem := unread.problem(event, client):
                unread.log(location, problem)
    except (Exception, KeyboardInterrupt):
        from compound_kb.repo.log import record_fault

        record_fault(folder)
    return 0


def _project_folder(client: Client) -> str:
    return os.environ.get(client.project_variable) or "."


def _location(project: str, cwd: str) -> Location | None:
    """The agent's own project, unless it has moved into another working tree of it."""
    found = []
    for folder in (project, cwd) if project != "." else (cwd,):
        try:
            found.append(Location(folder))
        except KbError:
            continue
    return next((each for each in reversed(found) if each.common_dir == found[0].common_dir), None)


def _came_before(event: Event) -> bool:
    if not event.may_come_twice:
        return False

    from compound_kb.hooks import once

    return not once.is_first(event)


def _answer_again(event: Event) -> Answer:
    """A tool call with no id may be a second one just like the first, which must not get past a guard."""
    return Answer() if event.call else Answer(refusal=_verdict(event).refusal)


def _answer(event: Event) -> Answer:
    if event.name in ("SessionEnd", "PreCompact"):
        _harvest_detached(event)
        return Answer()
    taken_over = _take_over(event) if event.location.has_handover() else ""
    if event.name == "SessionStart":
        from contextlib import suppress

        from compound_kb.hooks.session_start import briefing
        from compound_kb.transcripts import worktrees

        with suppress(KbError, OSError):  # the harvest reports a damaged list
            worktrees.remember(event.location)  # this one may be gone by then
        return Answer(briefing(event), taken_over)

    if event.ends_late and event.is_from_user and event.transcript:
        from compound_kb.harvest import unended

        unended.note(event.location, event.transcript)
    verdict = _verdict(event)
    if verdict.refusal:
        return Answer(taken_over, refusal=verdict.refusal)
    if event.tool and not event.is_heard_before_a_tool:
        return _with_the_result(event, Answer(verdict.context, taken_over).context)
    return Answer(verdict.context, _lessons(event), asking.request(event), taken_over)


def _with_the_result(event: Event, warnings: str) -> Answer:
    """Lessons are chosen only once they can be shown. Guards have to judge an edit before it is made."""
    from copy import copy

    from compound_kb.hooks import postponed

    if event.name == "PreToolUse":
        postponed.keep(event, warnings)
        return Answer()
    call = copy(event)
    call.name = "PreToolUse"
    told = (postponed.take(event), _lessons(event), _lessons(call), asking.request(event), asking.request(call))
    return Answer(*told, warnings)


def _verdict(event: Event) -> Answer:
    if event.name != "PreToolUse" or not (guards := cache.working(event.location)):
        return Answer()

    from compound_kb.hooks import guarding

    return guarding.verdict(event, guards)


def _lessons(event: Event) -> str:
    if event.name == "PreToolUse" and not event.files:
        return ""  # as for most commands, which so load no search

    from compound_kb.hooks import delivery

    return delivery.lessons(event)


def _take_over(event: Event) -> str:
    """Hooks run outside the agent's sandbox. A failure here must not keep the guards from running."""
    from compound_kb.repo.repository import Repo
    from compound_kb.search.usage import MENTIONED, Usage
    from compound_kb.text import printable, shorten
    from compound_kb.writing import approval

    repo = Repo(event.location.root)
    try:
        staged = approval.take_over(repo)
    except (KbError, OSError) as error:
        is_news = Usage(repo).note(MENTIONED, [repo.handover()], event.listener)
        return printable(f"kb: could not finish what it began in the sandbox. {error}") if is_news else ""
    return f"kb: staged {shorten(', '.join(staged), 1000)}. Commit that with the work." if staged else ""


def _harvest_detached(event: Event) -> None:
    """The agent ends its hooks within seconds. A child with a session and streams of its own lives on."""
    import subprocess

    named = ["--", event.transcript] if os.path.isfile(event.transcript) else []
    subprocess.Popen(
        # -P keeps the repository's own files from being imported.
        [sys.executable, "-P", "-m", "compound_kb", "harvest", "--background", *named],
        cwd=event.location.root,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        creationflags=getattr(subprocess, "DETACHED_PROCESS", 0) | getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
    )
