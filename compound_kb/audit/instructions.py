"""The statements of a memory file or a rule, each with what surrounds it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from compound_kb.records import memory
from compound_kb.records.document import Document
from compound_kb.records.memory import Statement

_BULLET = re.compile(r"[-*+]\s")


class Instruction(NamedTuple):
    statement: Statement
    context: tuple[int, str]  # the line and words of what introduces it: a heading, or a line that leads a list
    stands_alone: bool  # a bullet that is no step of a procedure, and has nothing under it


def instructions(document: Document) -> Iterator[Instruction]:
    headings = [(each.heading_line.number, each.heading) for each in document.sections if each.heading_line]
    following = {line.number - 1: line.text for line in document.lines}
    context = (0, "")
    for statement in memory.statements(document):
        while headings and headings[0][0] < statement.first.number:
            context = headings.pop(0)
        if statement.text.rstrip("*_ ").endswith(":"):
            context = (statement.first.number, statement.text)
            continue
        below = following.get(statement.last.number, "").strip("\r") or following.get(statement.last.number + 1, "")
        is_bullet = bool(_BULLET.match(statement.first.text))
        yield Instruction(statement, context, is_bullet and not below[:1].isspace())
        if statement.first.text.startswith(("**", "__")) and _BULLET.match(below):  # bold, in place of a heading
            context = (statement.first.number, statement.text)
