"""A program as a command guard sees it: as written, and as each call that it leads to."""

from __future__ import annotations

from functools import cached_property

from compound_kb.shell import data, runners
from compound_kb.shell.program import Program
from compound_kb.shell.spelling import spelled
from compound_kb.shell.splitter import scripted, split

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

VERSION, SCRIPT = "version", "script"
_MAX_STEPS = 5


class View:
    def __init__(self, program: Program, outer: View | None = None, kind: str = "") -> None:
        self.program = program
        # Each step from what was written to here: its kind, and the program that takes it.
        self.steps: list[tuple[str, str]] = [*outer.steps, (kind, outer.program.name)] if outer else []
        self.spellings = spelled(data.without_prose(program.lead), data.without_data(program.words))
        self.around: list[str] = [*outer.around, *outer.spellings] if outer else []

    @cached_property
    def with_data(self) -> list[str]:
        return spelled(self.program.lead, self.program.words)


def views(program: Program) -> list[View]:
    """The first is the call as written."""
    return list(_from(View(program)))


def _from(view: View) -> Iterator[View]:
    yield view
    program = view.program
    if len(view.steps) >= _MAX_STEPS:
        return
    for name in runners.plainer_names(program.name):
        yield View(Program([name, *program.words[1:]], "", program.depth), view, VERSION)
    if script := runners.script_of(program):
        for inner in split(script, program.depth + 1):
            yield from _from(View(inner, view, SCRIPT))
    for kind, start, end in runners.calls_within(program.words):
        for inner in _called(program, program.words[start:end]):
            yield from _from(View(inner, view, kind))


def _called(outer: Program, words: list[str]) -> list[Program]:
    if " " in words[0] and "/" not in words[0].partition(" ")[0]:  # `watch 'make test'`
        return split(" ".join(words), outer.depth + 1)
    program = Program(words, outer.operator, outer.depth)
    program.document, program.sources = outer.document, outer.sources
    return [program, *scripted(program)]
