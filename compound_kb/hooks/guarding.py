"""Guards before a tool call. A refusal goes to the model as the reason for a denial; nothing here ever allows."""

from __future__ import annotations

import os
import re

from compound_kb.clients.event import Answer, Event
from compound_kb.guards import learned
from compound_kb.guards.subjects import Call
from compound_kb.search.usage import CAUGHT, MENTIONED, REFUSED, Usage

TYPE_CHECKING = False
if TYPE_CHECKING:
    from compound_kb.guards.types.guard import Guard, Hit

_BUDGET = 7000  # characters; past 10,000 an agent is shown only a preview


def note_scene(event: Event) -> None:
    """A line `kb-scene: NAME` in a prompt lasts for the conversation, until another names a different one."""
    if named := re.search(r"(?m)^\s*kb-scene:(.*)", event.prompt):
        file = _scene_file(event)
        os.makedirs(os.path.dirname(file), exist_ok=True)
        with open(file, "w", encoding="utf-8", errors="replace") as target:
            target.write(named[1].strip())


def _named_scene(event: Event) -> str:
    try:
        with open(_scene_file(event), encoding="utf-8") as source:
            return source.read()
    except FileNotFoundError:
        named = os.environ.get("KB_SCENE", "")
        return named if named and event.has_terminals_environment else ""


def _scene_file(event: Event) -> str:
    return event.location.shared_state(f"scenes/{event.conversation.encode(errors='replace').hex()[:120]}.txt")


def _redirected_to(event: Event, call: Call) -> list[str]:
    """The files that a command's output goes to, which may not exist yet."""
    targets = re.findall(r"(?<= > )[^\s>$~]+", call.programs[0][0]) if ">" in call.command else []
    return list(filter(None, map(event.relative, targets)))


def _hits(event: Event, guard: Guard, call: Call) -> list[Hit]:
    """A command guard follows the branch through the command itself; for the others, the file's worktree tells."""
    hits = guard.on_call(call)
    if not hits or not guard.fact("branches") or guard.fact("type") == "command":
        return hits

    from compound_kb.guards import branches

    home = event.location
    places = ((hit, branches.worktree_at(os.path.join(home.root, hit.path), home)) for hit in hits)
    return [hit for hit, worktree in places if worktree and guard.applies_on(branches.checked_out(worktree))]


def verdict(event: Event, guards: list[Guard]) -> Answer:
    call = Call(event.tool, event.command, event.paths)
    call.location, call.folder = event.location, event.folder
    if any(guard.fact("type") == "scene" for guard in guards):
        call.scene = _named_scene(event)
        call.paths = event.paths or [*event.files_in_command, *_redirected_to(event, call)]
    if event.paths and event.tool != "Read":
        from compound_kb.hooks import edits

        call.change = edits.planned(event)
    fired = [(guard, hits) for guard in guards if (hits := _hits(event, guard, call))]
    usage = Usage(event.location)
    fired = [(guard, hits) for guard, hits in fired if learned.applies(guard, call.command, event.conversation, usage)]
    broken = {f"{guard.path}#{guard.fault}": guard for guard in guards if guard.fault}
    warnings = [
        f"kb: the guard {guard.path}:{guard.fault_line} is broken, so it checks nothing. {guard.fault}"
        for guard in map(broken.__getitem__, usage.note(MENTIONED, broken, event.listener) if broken else ())
    ]
    refusals: list[str] = []
    for guard, hits in fired:
        from compound_kb.guards.refusal import to_agent

        caught = [hit for hit in hits if not hit.once][:1]
        if caught and guard.blocks and not caught[0].advisory:
            usage.note(CAUGHT, [guard.path], event.conversation)
            if guard.EXEMPTS:
                usage.note(REFUSED, [guard.path], f"{caught[0].mark} {event.conversation}")
        for hit in caught + [hit for hit in hits if hit.once and usage.note(MENTIONED, [guard.path], event.listener)]:
            (refusals if guard.blocks and not hit.advisory else warnings).append(to_agent(guard, hit))
    told = "\n\n".join([*refusals, *warnings])[:_BUDGET]
    return Answer(refusal=told) if refusals else Answer(told)
