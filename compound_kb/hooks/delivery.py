"""Giving an agent the lesson that fits its prompt, its error or its file, each at most once in a conversation."""

from __future__ import annotations

from compound_kb.clients.event import Event
from compound_kb.open_items import holds
from compound_kb.search import advice, recall
from compound_kb.search.index import Index
from compound_kb.search.usage import DISMISSED, MENTIONED, READ, TOLD, Usage

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

BUDGET = 2000  # characters in one answer
MAX_PER_CONVERSATION = 15
_MAX_PATHS = 200
_MAX_HOLDS = 8
_OUTPUT_TAIL = 10_000
_ON_AN_ERROR = "may explain this error"
_HOW_TO_USE = "Read the file before you rely on it. If unrelated: `kb dismiss FILE`."


def lessons(event: Event) -> str:
    if event.is_from_user:
        if "kb-scene:" in event.prompt:
            from compound_kb.hooks import guarding

            guarding.note_scene(event)
        index = Index(event.location)
        parts = (tell_of_holds(event, index), tell(event, index, "may bear on this request", event.prompt))
        return "\n\n".join(filter(None, parts))
    if event.name == "PreToolUse":
        return _about_files(event)
    if event.name in ("PostToolUseFailure", "PostToolUse") and event.command and event.failed is not False:
        index = Index(event.location)
        if event.failed or _met_stored_error(event, index):
            return tell(event, index, _ON_AN_ERROR, event.output)
    return ""


def _met_stored_error(event: Event, index: Index) -> bool:
    """Where the exit code is unknown, only that shows that something failed."""
    if not recall.by_error(index, event.output[-_OUTPUT_TAIL:]):
        return False

    from compound_kb.hooks import viewing

    # A lesson that the agent has just opened quotes its own error.
    opened = [path for path in viewing.viewed(event) if index.rows("select 1 from records where path = ?", path)]
    Usage(event.location).note(READ, opened, event.listener)
    return not viewing.only_views(event)


def _about_files(event: Event) -> str:
    paths = event.files
    index = Index(event.location)
    if event.tool == "Read" and index.rows("select 1 from records where path = ?", paths[0]):
        Usage(event.location).note(READ, paths, event.listener)
    return tell(event, index, "bears on this file", paths=paths)


def tell_of_holds(event: Event, index: Index, again: bool = False) -> str:
    """Each once, unless the agent's context has been emptied since."""
    if not event.reaches_model:
        return ""
    active = {hold["path"]: hold for hold in holds.active(index)[:_MAX_HOLDS]}
    fresh = Usage(event.location).note(MENTIONED, active, event.listener) if active else []
    return "\n".join(f"kb: {holds.worded(active[path])}" for path in (active if again else fresh))


def tell(event: Event, index: Index, occasion: str, text: str = "", paths: Sequence[str] = ()) -> str:
    if not event.reaches_model:
        return ""
    # Cut before the told ones are taken out, or each new touch of a file would bring up ever weaker matches.
    fitting = advice.chosen(index, text, paths[:_MAX_PATHS], recall.LIMIT)
    if occasion == _ON_AN_ERROR:  # a linter or a rebase lists many files, and a lesson about one explains nothing
        fitting = [record for record in fitting if list(record["clues"]) != ["path"]]
    if not fitting:
        return ""

    from compound_kb.search import deliveries

    usage = Usage(event.location)
    known = usage.seen_in(event.listener)
    fresh = [record for record in fitting if record["path"] not in known]
    # Whoever has just dismissed a lesson does not want it again with the next file.
    misfits = usage.noted(DISMISSED, event.listener) if fresh else []
    fresh = [record for record in fresh if record["path"] not in misfits or record["why"] == "error"]
    fresh = [record for record in fresh if not _rests(usage, record, event)]
    room = MAX_PER_CONVERSATION - len(known)
    fresh = [record for place, record in enumerate(fresh) if place < room or record["why"] == "error"]
    opening = f"{advice.OPENING} that {occasion}. {_HOW_TO_USE}\n"
    while fresh and len(opening + advice.worded(fresh)) > BUDGET:
        fresh.pop()
    # Hooks run in parallel, so only the one that records a lesson may tell it.
    claimed = usage.note(TOLD, [record["path"] for record in fresh], event.listener)
    fresh = [record for record in fresh if record["path"] in claimed]
    if not fresh:
        return ""
    deliveries.note(usage, fresh, event.listener, text)
    return opening + advice.worded(fresh)


def _rests(usage: Usage, record: dict[str, Any], event: Event) -> bool:
    if list(record["clues"]) != ["path"]:
        return False

    from compound_kb.hooks import resting

    return resting.rests(usage, record, event.conversation)
