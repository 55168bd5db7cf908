"""Asking the working agent to propose lessons, once, when a conversation that taught something nears a commit."""

from __future__ import annotations

import re
import time
from collections import Counter

from compound_kb.clients.event import Event
from compound_kb.search.usage import ASKED, CORRECTED, FAILED, Usage

_HARD_WON = 2  # failures of one command
_PROMPT_CHARACTERS = 4000
_LEAD_IN = (
    r"(?:^|[.!?,;:&+/]|\b(?:please|pls|and|then|now|just|also|ok|okay|yes|let'?s|can|(?:can|could|would) you"
    r"|(?:you|ready|time) to))\s*"
)
_ASKS_FOR_COMMIT = (
    rf"(?im){_LEAD_IN}(?:(?:git )?commit\b(?! (?:[0-9a-f]{{7}}|messages?\b|hooks?\b|history\b))|ship it\b"
    r"|(?:make|create|do|open|raise|submit|send|prepare|put up) (?:[\w-]+ ){0,3}?"
    r"(?:commits?|PR|MR|(?:pull|merge) request)\b)"
)
_COMMITS = r"(?:git (?:add|commit)|gh pr create)(?![\w-])"
_OUTPUT_FILTERS = ("head", "tail", "grep", "tee")
_REQUEST = (
    "kb: in this conversation {sign}, and work is about to be committed. Do not hold the commit up. "
    "If you learned something that a future agent here would need, that the code does not show and that will still "
    "hold next month, follow the kb-retro skill before your final answer: one `kb inbox propose` call, and then a "
    "short list for the user to approve. If nothing lasts, do nothing and do not mention this."
)


def request(event: Event) -> str:
    """Note what this event shows. The answer is nearly always empty."""
    if not event.conversation:
        return ""
    if event.is_from_user:
        return _on_prompt(event)
    command = event.command
    if event.name == "PreToolUse":
        if event.tool.endswith("kb__propose") or _proposes(command):
            Usage(event.location).note(ASKED, [""], event.conversation)
        elif _commits(command):
            return _once(event)
    elif command and event.failed:
        from compound_kb.text import short_hash

        failure = f"{short_hash(_essence(command))} {event.call or time.time_ns()}"
        Usage(event.location).note(FAILED, [failure], event.conversation)
    return ""


def _on_prompt(event: Event) -> str:
    if _corrects(event):
        Usage(event.location).note(CORRECTED, [""], event.conversation)
    said = event.prompt[-_PROMPT_CHARACTERS:].lower()
    # Compiling the pattern takes longer than this look.
    hinted = any(word in said for word in ("commit", " pr", " mr", " request", "ship it"))
    return _once(event) if hinted and re.search(_ASKS_FOR_COMMIT, said) else ""


def _corrects(event: Event) -> bool:
    from compound_kb.harvest.offline.signs import sounds_like_correction

    if not sounds_like_correction(event.prompt):
        return False

    from compound_kb.hooks import corrections  # slow to load, and most prompts stop above

    return corrections.reaches_past_the_task(event)


def _once(event: Event) -> str:
    if not event.reaches_model:
        return ""
    usage = Usage(event.location)
    # A subagent cannot put the list to the user.
    if event.listener != event.conversation or usage.noted(ASKED, event.conversation):
        return ""
    if usage.noted(CORRECTED, event.conversation):
        sign = "the user may have corrected you or said how they want things done"
    elif max(Counter(_failures(event, usage)).values(), default=0) >= _HARD_WON:
        sign = "a command failed more than once"
    else:
        return ""
    # Hooks run in parallel, so only the one that records the request may make it.
    if not usage.note(ASKED, [""], event.conversation):
        return ""

    from compound_kb.repo.git import Git

    extractor = Git(event.location.root).value("config", "--get", "kb.extractor")
    return _REQUEST.format(sign=sign) if extractor.lower() in ("", "offline") else ""


def _failures(event: Event, usage: Usage) -> list[str]:
    """A name for the command of each."""
    noted = [each.partition(" ")[0] for each in usage.noted(FAILED, event.conversation)]
    if noted or event.reports_failures:
        return noted

    from pathlib import Path

    from compound_kb.clients import reading
    from compound_kb.errors import KbError

    try:
        events = reading.read(Path(event.transcript), event.location.root).events if event.transcript else []
    except (KbError, OSError):
        return []
    # Codex's sandbox refuses every `git add`, which teaches nothing.
    failed = [each.command for each in events if each.role == "command" and each.failed]
    return [_essence(command) for command in failed if not _commits(command)]


def _essence(command: str) -> str:
    """The same for two runs that differ only in where their output goes."""
    if "<<" in command:  # a here-document is among no program's words, and is what tells such runs apart
        return " ".join(command.split())

    from compound_kb import shell

    kept: list[str] = []
    piped = False
    for program in shell.programs(command):
        if piped and program.name in _OUTPUT_FILTERS:
            break
        kept += program.words
        piped = program.operator == "|"
    return re.split(r" (?:\d ?|&)?>", " ".join(kept))[0]


def _commits(command: str) -> bool:
    if not any(word in command for word in ("add", "commit", "create")):
        return False

    from compound_kb import shell

    return any(re.match(_COMMITS, forms[-1]) for forms in shell.spellings(command)[1:])


def _proposes(command: str) -> bool:
    if "kb" not in command:
        return False

    from compound_kb import shell

    return any(map(_is_proposal, shell.kb_calls(command)))


def _is_proposal(arguments: list[str]) -> bool:
    match arguments:
        case ["add", _, *_]:
            return True
        case ["inbox", *rest]:
            return "propose" in rest
        case ["harvest", *rest]:
            return any(word.startswith("--candidates") for word in rest)
    return False
