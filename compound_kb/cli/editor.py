"""A candidate as a form in the user's editor."""

import re

import click

from compound_kb.cli import output
from compound_kb.errors import KbError
from compound_kb.records import intake
from compound_kb.records.candidate import FIELDS, KINDS, USUAL_FIELDS, Candidate

_LABEL = re.compile(rf"(?im)^({'|'.join(['kind', *FIELDS])}):[ \t]*")
_HELP = (
    "# Write after each label; no quotes are needed, and a list takes one `- item` a line.\n# Kinds: "
    f"{', '.join(KINDS)}. Empty the file to cancel.\n"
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


def _form(candidate: Candidate) -> str:
    lines = []
    for name in dict.fromkeys(["kind", "title", *USUAL_FIELDS.get(candidate.kind, ()), *candidate.filled()]):
        value = getattr(candidate, name)
        written = "".join(f"\n- {item}" for item in value or [""]) if isinstance(value, list) else f" {value}"
        if name != "evidence":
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
