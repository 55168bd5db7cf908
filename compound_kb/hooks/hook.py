"""`kb hook`: one event on stdin, and at most one JSON answer. It runs on every prompt and tool call, so it is light.

It never breaks the agent: any fault is logged and exits 0. It never approves a tool call either.
"""

from __future__ import annotations

import json
import os
import sys

from compound_kb.errors import KbError
from compound_kb.hooks.event import Event
from compound_kb.repo.location import Location

_MAX_EVENT_BYTES = 20_000_000


def main() -> int:
    folder = os.environ.get("CLAUDE_PROJECT_DIR") or "."
    try:
        if os.environ.get("KB_CHILD"):
            return 0  # inside the model call of a harvest
        if sys.stdin.isatty():
            print("kb hook reads an agent's event as JSON on stdin. `kb init` installs it.", file=sys.stderr)
            return 0
        payload = json.loads(sys.stdin.buffer.read(_MAX_EVENT_BYTES))
        location = _location(folder, payload.get("cwd") or ".")
        if location:
            folder = location.root
            if answer := _answer(Event(payload, location)):
                print(json.dumps(answer), flush=True)
    except (Exception, KeyboardInterrupt):
        from compound_kb.repo.log import record_fault

        record_fault(folder)
    return 0


def _location(project: str, cwd: str) -> Location | None:
    """The agent's own project, unless it has moved into another working tree of it."""
    found = []
    for folder in (project, cwd) if project != "." else (cwd,):
        try:
            found.append(Location(folder))
        except KbError:
            continue
    return next((each for each in reversed(found) if each.common_dir == found[0].common_dir), None)


def _answer(event: Event) -> dict[str, object] | None:
    if event.name in ("SessionEnd", "PreCompact"):
        _harvest_detached(event)
        return None
    taken_over = _take_over(event) if event.location.has_handover() else ""
    if event.name == "SessionStart":
        from compound_kb.hooks.session_start import briefing

        fields = {"additionalContext": briefing(event)}
    else:
        from compound_kb.hooks import asking, delivery

        fields = delivery.respond(event)
        if "permissionDecision" not in fields:
            fields = _with_context(fields, asking.request(event))
    fields = _with_context(fields, taken_over)
    return {"hookSpecificOutput": {"hookEventName": event.name, **fields}} if any(fields.values()) else None


def _with_context(fields: dict[str, str], more: str) -> dict[str, str]:
    if not more:
        return fields
    return fields | {"additionalContext": "\n\n".join(filter(None, [fields.get("additionalContext"), more]))}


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
