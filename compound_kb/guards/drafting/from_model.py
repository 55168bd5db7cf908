"""A guard that a model suggests. It is proven like any other, and never names a script."""

import difflib
import json
from collections.abc import Sequence

from compound_kb import templates
from compound_kb.guards import definition
from compound_kb.guards.subjects import File
from compound_kb.model.client import Model
from compound_kb.redact import redact
from compound_kb.text import printable

_TYPES = ("forbid", "require", "together", "command")
_KEYS = ("pattern", "unless", "requires", "paths", "bad", "good")
_TEXT = {"type": "string"}
_SCHEMA = {
    "type": "object",
    "properties": {"type": _TEXT | {"enum": [*_TYPES, "none"]}}
    | {key: {"type": "array", "items": _TEXT} if key in definition.LISTS else _TEXT for key in _KEYS},
    "required": ["type", *_KEYS],
    "additionalProperties": False,
}
_PART_CHARACTERS = 12_000


def idea(model: Model, lesson: str, fixed: Sequence[File], calls: Sequence[str], rejected: str) -> definition.Facts:
    """Empty if the model sees no mechanical check."""
    parts = {
        "lesson": lesson,
        "fix": "\n".join(line for file in fixed for line in _diff(file)),
        "failing_commands": "\n".join(calls),
        "rejected": rejected,
    }
    case = {name: redact(printable(text))[:_PART_CHARACTERS] for name, text in parts.items()}
    prompt = f"Draft a guard for this case.\n{json.dumps(case, ensure_ascii=False)}"
    reply = model.ask(templates.load("guard-draft.md"), prompt, _SCHEMA)
    if str(reply.get("type")).lower() not in _TYPES:
        return {}
    said = {key: value if isinstance(value := reply.get(key), list) else [value] for key in ("type", *_KEYS)}
    return definition.tidied({key: [item for item in items if isinstance(item, str)] for key, items in said.items()})


def _diff(file: File) -> list[str]:
    before = file.earlier[0].lines if file.earlier else []
    return list(difflib.unified_diff(before, file.lines, file.path, file.path, lineterm=""))
