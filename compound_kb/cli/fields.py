"""The flags that describe a candidate, and those that answer the gate."""

import os
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, TypeVar

import click

from compound_kb.cli import completion
from compound_kb.records.candidate import FIELDS
from compound_kb.repo.location import Location

Command = TypeVar("Command", bound=Callable[..., Any])
_SINGULAR = {"symptoms", "failed_attempts", "steps", "tags", "paths", "tool_calls", "sides", "tools"}


def field_options(hidden: bool = False) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for name, about in reversed(FIELDS.items()):
            flag = f"--{name.replace('_', '-')}"
            flags = [flag[:-1], flag] if name in _SINGULAR else [flag]
            many = bool(about.get("many"))
            meaning = about["help"] + (" Repeatable." if many else "")
            command = click.option(*flags, name, multiple=many, help=meaning, hidden=hidden and name != "title")(
                command
            )
        return command

    return decorate


def answer_options(command: Command) -> Command:
    ref_option = partial(click.option, metavar="REF", shell_complete=completion.refs)
    for option in (
        ref_option("--amends", multiple=True, help="It changes part of this decision, which stays accepted."),
        ref_option("--supersedes", multiple=True, help="It replaces this record. Repeatable."),
        ref_option("--into", help="It is the same lesson as this record: fold it in."),
        click.option("--new", is_flag=True, help="It is a lesson of its own, whatever it resembles."),
    ):
        command = option(command)
    return command


def refs_from_the_root(location: Location, given: dict[str, Any]) -> dict[str, Any]:
    """Packages repeat each other's paths, so a record's path that exists from the current folder means that file."""

    def rooted(ref: str) -> str:
        return from_the_root(location, [ref])[0] if ref and os.path.isfile(ref) else ref

    several = {key: tuple(map(rooted, given[key])) for key in ("supersedes", "amends")}
    return given | several | {"into": rooted(given["into"])}


def from_the_root(location: Location, paths: Iterable[str]) -> tuple[str, ...]:
    """A path that exists from the current folder means that file. Any other is from the root already."""
    found = []
    for path in paths:
        inside = location.relative(os.path.abspath(path)) if os.path.exists(path) else None
        if not inside:
            found.append(path)
        else:
            found.append(f"{inside}/" if path.endswith("/") else inside)
    return tuple(found)
