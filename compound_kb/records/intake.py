"""Checking and scrubbing candidates that come from outside: JSON, flags, an editor or a model."""

import difflib
import json
import re
from typing import Any

from compound_kb import clock
from compound_kb.errors import KbError
from compound_kb.records import open_items
from compound_kb.records.candidate import BASES, FIELDS, VERBATIM, Answer, Candidate, Sighting, Submission
from compound_kb.records.document import normal_key
from compound_kb.redact import find_secrets, redact
from compound_kb.tables.kinds import PROPOSED_KINDS
from compound_kb.text import one_line, printable, short_hash

MAX_BATCH_BYTES = 20_000_000
MAX_BATCH = 1000
MAX_CANDIDATE_CHARACTERS = 100_000
MAX_TITLE = 1000

_ANSWERS = tuple(vars(Answer()))
_ONE_LINE = ("title", "area", "error_class", "basis", "tags", "paths", "applies_when", "scene", "error_type", "lesson")


def read_batch(content: bytes, name: str, root: str) -> list[Submission]:
    shape = 'Give {"candidates": [{"kind": "…", "title": "…"}]}.'
    if len(content) > MAX_BATCH_BYTES:
        raise KbError(f"{name} is larger than {MAX_BATCH_BYTES:,} bytes. Split it.")
    try:
        loaded = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise KbError(f"{name} is not valid JSON: {error}. {shape}") from None
    if isinstance(loaded, dict):
        loaded = (
            [loaded] if "kind" in loaded else {key.lower(): value for key, value in loaded.items()}.get("candidates")
        )
    if not isinstance(loaded, list):
        raise KbError(f"{name} has no list of candidates. {shape}")
    if len(loaded) > MAX_BATCH:
        raise KbError(f"{name} holds more than {MAX_BATCH} candidates. Split it.")
    return as_batch([parse(raw, f"{name}, candidate {number}", root) for number, raw in enumerate(loaded, 1)])


def as_batch(parsed: list[tuple[Candidate, Answer]]) -> list[Submission]:
    """Candidates handed in together count as one conversation."""
    sighting = Sighting(clock.today(), short_hash(json.dumps([candidate.filled() for candidate, _ in parsed])))
    return [Submission(candidate, [sighting], answer=answer) for candidate, answer in parsed]


def parse(raw: object, where: str, root: str) -> tuple[Candidate, Answer]:
    if not isinstance(raw, dict):
        raise KbError(f"{where} should be an object with `kind` and `title`.")
    given = {normal_key(re.sub("(?<=[a-z])(?=[A-Z])", "_", str(key))): value for key, value in raw.items()}
    given = {key: value for key, value in given.items() if value not in (None, "", [], ())}
    known = ["kind", *FIELDS, *_ANSWERS]
    for key in given.keys() - known:
        guess = difflib.get_close_matches(key, known, 1)
        cure = f"Did you mean `{guess[0]}`?" if guess else f"The fields are: {', '.join(known)}."
        raise KbError(f"{where} has an unknown field `{key}`. {cure}")
    kind = str(given.get("kind", "")).strip().lower()
    if kind not in PROPOSED_KINDS:
        found = f"the unknown kind `{given['kind']}`" if kind else "no `kind`"
        raise KbError(f"{where} has {found}. Use one of: {', '.join(PROPOSED_KINDS)}.")
    strings = {key: _strings(value, key, where) for key, value in given.items() if key not in ("kind", "new")}
    if sum(len(item) + 1 for items in strings.values() for item in items) > MAX_CANDIDATE_CHARACTERS:
        raise KbError(f"{where} is longer than {MAX_CANDIDATE_CHARACTERS:,} characters. Keep the lesson, not the log.")
    for key in ("pattern", "unless"):
        if len(strings.get(key, ())) > 1:
            raise KbError(f"{where}: `{key}` is one pattern. Join several with `|`.")
    values: dict[str, Any] = {}
    for key in strings.keys() & FIELDS:
        items = [clean for item in strings[key] if (clean := _scrubbed(item, key, root))]
        values[key] = (
            list(dict.fromkeys(items)) if FIELDS[key].get("many") else (" " if key in _ONE_LINE else "\n\n").join(items)
        )
    if not 0 < len(values.get("title", "")) <= MAX_TITLE:
        raise KbError(f"{where} needs a `title` of at most {MAX_TITLE} characters.")
    values["basis"] = values.get("basis", "").lower()
    if values["basis"] not in ("", *BASES):
        raise KbError(f"{where} has the unknown basis `{values['basis']}`. Use one of: {', '.join(BASES)}.")
    try:
        values |= open_items.checked(kind, values)
    except KbError as error:
        raise KbError(f"{where}: {error}") from None
    return Candidate(kind, **values), answer_from({**strings, "new": given.get("new", False)}, where)


def changed(candidate: Candidate, changes: dict[str, Any], root: str) -> Candidate:
    """A candidate in other words, or of another kind, with its advice moved to the field which that kind reads."""
    values = candidate.filled()
    kind = changes.get("kind", candidate.kind)
    if kind != candidate.kind:
        advice = candidate.text or candidate.fix or candidate.decision or candidate.fix_rule
        if kind == "solution":
            values |= {"fix": advice or candidate.title, "problem": candidate.problem or candidate.context, "text": ""}
        elif kind == "failure":
            values |= {"fix_rule": advice or candidate.title, "text": ""}
        elif kind == "decision":
            values |= {"decision": advice, "context": candidate.context or candidate.root_cause or candidate.problem}
        else:
            values |= {"text": advice, "paths": candidate.paths if kind == "rule" else []}
    return parse(values | {key: value for key, value in changes.items() if value}, "The candidate", root)[0]


def answer_from(given: dict[str, Any], where: str) -> Answer:
    new = str(given.get("new", False)).lower()
    if new not in ("true", "false") or len(given.get("into", [])) > 1:
        raise KbError(f"{where}: `new` is true or false, and `into` names one record.")
    into, supersedes, amends = (list(map(_ref, given.get(key, []))) for key in ("into", "supersedes", "amends"))
    answer = Answer(new == "true", "".join(into), supersedes, amends)
    if answer.into and (answer.new or answer.supersedes or answer.amends):
        raise KbError(f"{where}: `into` makes no record, so it cannot go with `new`, `supersedes` or `amends`.")
    return answer


def _ref(given: str) -> str:
    """One that names no record waits in the inbox, so it must hold no secret."""
    return redact(given) if find_secrets(given) else given


def _strings(value: object, key: str, where: str) -> list[str]:
    items = list(value) if isinstance(value, list | tuple) else [value]
    if any(isinstance(item, bool) or not isinstance(item, str | int | float) for item in items):
        raise KbError(f"{where}: `{key}` should be text, or a list of texts.")
    return [printable(str(item).replace("\r\n", "\n").replace("\r", "\n")) for item in items]


def _scrubbed(text: str, key: str, root: str) -> str:
    if key in VERBATIM:
        if secrets := find_secrets(text):
            raise KbError(f"A guard's `{key}` holds what looks like a real {secrets[0].name}. Use a placeholder.")
        return text.strip("\n")
    text = redact(text.replace(f"{root}/", "")).strip()
    if key == "paths":
        text = text.replace("\\", "/").removeprefix("./")
    return one_line(text) if key in _ONE_LINE else text
