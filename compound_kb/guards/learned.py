"""A command guard that was learned from failures. It is only a forecast, so it gives way where a rule would not."""

from __future__ import annotations

from compound_kb.search.usage import MET_HERE, OUTLIVED, OVERRIDDEN, Usage

TYPE_CHECKING = False
if TYPE_CHECKING:
    from compound_kb.guards.types.guard import Guard


def applies(guard: Guard, command: str, conversation: str, usage: Usage) -> bool:
    """Whether a guard that fires on this command should stop it, in this clone."""
    if not guard.fact("error"):
        return True
    if guard.exempts(command):
        usage.note(OVERRIDDEN, [guard.path], conversation)
        return False
    return not why_dormant(guard, usage)


def why_dormant(guard: Guard, usage: Usage) -> str:
    """Empty for a guard that refuses in this clone."""
    if not guard.fact("error"):
        return ""
    if usage.events(guard.path, OUTLIVED):
        return f"its command has worked since. `kb resolve {guard.slug}` retires it"
    if guard.fact("scope") and not usage.events(_key(guard.fact("pattern")), MET_HERE):
        return (
            "it has `scope: machine`, and no harvest here has seen its command fail. "
            "Delete that line to have it refuse in every clone"
        )
    return ""


def note_met_here(usage: Usage, pattern: str) -> None:
    usage.note(MET_HERE, [_key(pattern)], "")


def _key(pattern: str) -> str:
    """By pattern, since a guard that is only proposed has no path yet."""
    return f"pattern {pattern}"
