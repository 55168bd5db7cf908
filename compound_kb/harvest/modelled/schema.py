"""The shapes that a model is asked to answer in."""

from typing import Any

from compound_kb.errors import KbError
from compound_kb.records.candidate import BASES, FIELDS
from compound_kb.tables.kinds import HARVESTED_KINDS

Schema = dict[str, Any]


def list_of(key: str, properties: dict[str, Schema]) -> Schema:
    """`{key: [object]}`. Every property is required, since the API allows only 24 optional ones."""
    return _object({key: {"type": "array", "items": _object(properties)}})


def _object(properties: dict[str, Schema]) -> Schema:
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


def items_in(reply: dict[str, Any], key: str) -> list[object]:
    items = reply.get(key)
    if not isinstance(items, list):
        raise KbError(f"The model's reply has no list of {key}. Try again.")
    return items


def candidates_schema() -> Schema:
    # Properties are written in this order, so the model quotes before it concludes.
    properties: dict[str, Schema] = {"evidence": {}, "kind": {"type": "string", "enum": list(HARVESTED_KINDS)}}
    for name, about in FIELDS.items():
        if not about["harvested"]:
            continue
        shape: Schema = {"type": "array", "items": {"type": "string"}} if about.get("many") else {"type": "string"}
        properties[name] = shape | {"description": about["help"]}
    properties["basis"]["enum"] = [*BASES, ""]
    return list_of("candidates", properties)
