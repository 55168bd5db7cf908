"""What a command line would run. Light enough for the agent hook."""

from __future__ import annotations

from compound_kb.shell.program import Program, as_typed, name_of
from compound_kb.shell.spelling import outline, spelled
from compound_kb.shell.splitter import split

__all__ = ["Program", "as_typed", "kb_calls", "main_words", "programs", "spellings"]


def spellings(line: str) -> list[list[str]]:
    """First the whole line; then each program's call, as written and without what wraps it."""
    found = split(line)
    each = [spelled(program.lead, program.words) for program in found]
    return [[outline(found, each)], *(list(dict.fromkeys(forms)) for forms in each)]


def programs(line: str) -> list[Program]:
    """Each with all its words, those that are only text included."""
    return [program for program in split(line) if program.words]


def main_words(line: str) -> list[str]:
    """The call that the line is there for: the first outermost one that does more than change folder."""
    working = [program for program in programs(line) if program.name != "cd"]
    return min(working, key=lambda program: program.depth).words if working else []


def kb_calls(line: str) -> list[list[str]]:
    """The arguments of each call of kb, whether direct or through a runner such as `uv run` or `uvx`."""
    found = []
    for program in programs(line) if "kb" in line else ():
        words = program.words
        through_runner = program.name == "uvx" or "run" in words[:3]
        for at, word in enumerate(words if through_runner else words[:1]):
            if name_of([word]) in ("kb", "compound-kb"):
                found.append(words[at + 1 :])
    return found
