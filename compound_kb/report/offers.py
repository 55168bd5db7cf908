"""The commands that the page offers. Each is complete, and comes with what it does in plain words."""

from typing import NamedTuple

from compound_kb.ladder.due import Due

_RUNGS = {
    "rule": "Add a rule, which tells agents whenever they work on its files",
    "boot": "Add a boot line, which tells agents at the start of every conversation",
    "guard": "Add a guard, a check that refuses the mistake",
}
_OTHERS = {
    "kb add convention": "Write it down where agents read it",
    "kb add solution": "Write down its fix, in your editor",
    "kb add guard": "Write a guard, a check that refuses the mistake, in your editor",
    "kb prove": "See what its guard catches, then widen the guard",
    "kb harvest": "Add a guard that stops agents, and tells them what works",
    "kb init": "Set kb up, then add a guard that stops agents and tells them what works",
}
# For each kind of thing that is due: its choices, and the flags that make them.
_CHOICES = {
    "conflict": {
        "Keep 1, and remove 2": "--keep 1",
        "Keep 2, and remove 1": "--keep 2",
        "Keep both": "--keep both",
    },
    "prediction": {
        "It came true (kb asks what you learned)": "--outcome true",
        "It did not (kb asks what you learned)": "--outcome false",
    },
    "hold": {"Release it": ""},
    "retirement": {"Retire the guard": ""},
}


class Offer(NamedTuple):
    purpose: str
    command: str


def explained(command: str) -> Offer:
    if command.startswith("kb promote"):
        return Offer(_RUNGS.get(command.rpartition(" ")[2], "Make agents heed it"), command)
    return Offer(next((words for start, words in _OTHERS.items() if command.startswith(start)), "Run"), command)


def choices(item: Due) -> list[Offer]:
    flags = _CHOICES.get(item.kind, {"Run": ""})
    return [Offer(purpose, f"{item.command} {flag}".rstrip()) for purpose, flag in flags.items()]
