"""Rewording a candidate: one field at a prompt, or all of them as a form in the user's editor."""

import re
import shutil
from dataclasses import replace

import click

from compound_kb.cli import output
from compound_kb.errors import KbError
from compound_kb.records import intake
from compound_kb.records.candidate import FIELDS, Candidate
from compound_kb.records.document import normal_key
from compound_kb.tables.kinds import KINDS, PROPOSED_KINDS
from compound_kb.text import shorten

_LABEL = re.compile(rf"(?im)^({'|'.join(['kind', *FIELDS])}):[ \t]*")
_HELP = (
    "# Write after each label; no quotes are needed, and a list takes one `- item` a line.\n# Kinds: "
    f"{', '.join(PROPOSED_KINDS)}. Empty the file to cancel.\n"
)


def edited(candidate: Candidate, root: str) -> Candidate | None:
    """None if the user cancels. A mistake reopens the editor, so that nothing typed is lost."""
    text: str | None = _form(candidate)
    while text := click.edit(text, extension=".md", require_save=False):
        if not _LABEL.search(text):
            return None
        try:
            return intake.parse(_values(text) | {"evidence": candidate.evidence}, "The form", root)[0]
        except KbError as error:
            output.note(str(error))
            if not output.has_terminal() or not click.confirm("Edit it again?", default=True):
                raise KbError(f"Nothing was written. Your text was:\n{text}") from None
    return None


def reworded(candidate: Candidate, name: str, root: str) -> Candidate:
    """Ask for new words for the field that `name` begins. Without a name, ask first which one."""
    offered = _fields_of(candidate)
    if not name:
        width, indent = shutil.get_terminal_size().columns, max(map(len, offered)) + 2
        for each in offered:
            output.say(f"  {each:{indent}}{shorten(_said(candidate, each), max(width - indent - 3, 20))}".rstrip())
        name = click.prompt("Which field, or `all` for $EDITOR?", "title", prompt_suffix=" ")
    name = normal_key(name)
    if name == "all":
        return edited(candidate, root) or candidate
    known = [each for each in [*offered, *FIELDS] if each != "evidence"]
    field = name if name in known else next((each for each in known if name and each.startswith(name)), "")
    if not field:
        raise KbError(f"There is no field `{name}`. This {candidate.kind} has: {', '.join(offered)}.")
    if field == "kind":
        kind = click.prompt("New kind", candidate.kind, type=click.Choice(PROPOSED_KINDS, case_sensitive=False))
        paths = click.prompt("For which paths", " ".join(candidate.paths) or None).split() if kind == "rule" else []
        if kind == "convention":  # with paths, it would be routed back to a rule
            candidate = replace(candidate, paths=[])
        return intake.changed(candidate, {"kind": kind, "paths": paths}, root)
    if said := _said(candidate, field):
        output.say(f"Now: {said}")
    if FIELDS[field].get("many"):
        output.say("One item a line, and an empty line to end. Enter keeps them, and - clears them.")
        typed = list(iter(lambda: _typed(f"New {field}"), ""))
    else:
        typed = [words] if (words := _typed(f"New {field} (Enter keeps it, - clears it)")) else []
    if not typed:
        return candidate
    return intake.parse(candidate.filled() | {field: [] if typed == ["-"] else typed}, "The candidate", root)[0]


def _typed(question: str) -> str:
    return str(click.prompt(question, "", show_default=False)).strip()


def _said(candidate: Candidate, name: str) -> str:
    value = getattr(candidate, name)
    return "; ".join(value) if isinstance(value, list) else value


def _fields_of(candidate: Candidate) -> list[str]:
    names = dict.fromkeys(["kind", "title", *KINDS[candidate.kind].fields, *candidate.filled()])
    return [name for name in names if name != "evidence"]


def _form(candidate: Candidate) -> str:
    lines = []
    for name in _fields_of(candidate):
        value = getattr(candidate, name)
        written = "".join(f"\n- {item}" for item in value or [""]) if isinstance(value, list) else f" {value}"
        lines.append(f"{name}:" + re.sub(r"\n(?=\w+:)", "\n ", written))
    return _HELP + "\n" + "\n".join(lines) + "\n"


def _values(text: str) -> dict[str, object]:
    _, *parts = _LABEL.split(text)
    values: dict[str, object] = {}
    for label, said in zip(parts[::2], parts[1::2], strict=True):
        is_list = label.lower() != "kind" and FIELDS[label.lower()].get("many")
        values[label] = (
            [item.strip() for item in re.split(r"(?m)^-(?: |$)", said) if item.strip()] if is_list else said.strip()
        )
    return values
