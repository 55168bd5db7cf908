"""A record or a candidate as the judge reads it: by section, with its cause, fix and decision served first."""

from compound_kb.harvest.modelled.parts import both_ends, scrubbed
from compound_kb.records import roles
from compound_kb.records.candidate import Candidate
from compound_kb.records.decisions.forms import views
from compound_kb.records.record import Record

NEAREST_ROOM = 12_000
OTHER_ROOM = 3000

_SUBSTANCE = ("title", "root_cause", "fix", "fix_rule", "decision", "steps", "reverses", "errors", "paths")
_SETTING = ("symptoms", "problem", "context")
_BOOKKEEPING = ("status", "recurrences", "evidence")
_FOR_THE_SETTING = 1 / 8  # of the room, however long the fix is
_BESIDE_A_REMEDY = 1 / 4  # of the room: where the fix is known, the rest seldom changes a verdict
_WORTH_SENDING = 100


def of_candidate(candidate: Candidate) -> str:
    sections = {
        name: "\n".join(value) if isinstance(value, list) else value for name, value in candidate.filled().items()
    }
    return f"kind: {sections.pop('kind')}\n\n{_fitted(sections, NEAREST_ROOM)}"


def of_record(record: Record, file_text: str, room: int) -> str:
    """A line of a memory file is given alone, without the file around it."""
    if record.is_line:
        return _fitted({"title": record.title, "text": record.gist}, room)
    document = views.document(record.path, file_text)
    body = roles.text_by_role(document)
    sections = {"title": record.title, "errors": "\n".join(record.symptoms), "paths": ", ".join(record.paths)}
    for role, key in (("root_cause", "root_cause"), ("fix", "solution"), ("problem", "problem")):
        body[role] = "\n".join([*document.values(key), body.get(role, "")])
    body[""] = "\n".join([*document.values("summary", "description"), body.get("", "")])
    return _fitted(sections | {role or "text": text for role, text in body.items()}, room)


def _fitted(sections: dict[str, str], room: int) -> str:
    texts = {name: scrubbed(text).strip() for name, text in sections.items() if name not in _BOOKKEEPING}
    substance = {name: texts.pop(name) for name in _SUBSTANCE if texts.get(name)}
    setting = {name: texts.pop(name) for name in _SETTING if texts.get(name)}
    rest = {name: text for name, text in texts.items() if text}

    kept = _shared_out(substance, room - min(_size(setting), int(room * _FOR_THE_SETTING)))
    left = room - _size(kept)
    if substance.keys() & {"fix", "decision"}:
        left = min(left, int(room * _BESIDE_A_REMEDY))
        shown = _shared_out(setting, left)
        kept |= shown | _shared_out(rest, left - _size(shown))
    else:  # the advice may be under any heading
        kept |= _shared_out(setting | rest, left)
    parts = [f"{name}: {text}" for name, text in kept.items()]
    if left_out := [name for name in (*setting, *rest) if name not in kept]:
        parts.append(f"[… left out: {', '.join(left_out)} …]")
    return "\n\n".join(parts)


def _shared_out(sections: dict[str, str], room: int) -> dict[str, str]:
    """Short sections stay whole, and the long ones share what they leave."""
    limits = {}
    for position, name in enumerate(sorted(sections, key=lambda name: len(sections[name]))):
        limits[name] = min(len(sections[name]), room // (len(sections) - position))
        room -= limits[name]
    return {
        name: both_ends(text, limits[name])
        for name, text in sections.items()
        if limits[name] >= min(len(text), _WORTH_SENDING)
    }


def _size(sections: dict[str, str]) -> int:
    return sum(map(len, sections.values()))
