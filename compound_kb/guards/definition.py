"""What a guard must say, and the proof on its examples. The same for a stored guard and a proposed one."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from compound_kb import patterns
from compound_kb.errors import KbError
from compound_kb.guards.types.guard import TYPES, Guard, type_named
from compound_kb.guards.types.script import Script
from compound_kb.records import common, globs
from compound_kb.records.candidate import Candidate
from compound_kb.text import shorten

Facts = dict[str, list[str]]
PROVEN, UNPROVEN, BROKEN = "proven", "unproven", "broken"
# In the order in which they are written.
KEYS = (
    *("type", "action", "scene", "branches", "paths", "pattern", "unless", "requires"),
    *("tools", "steps", "script", "time_limit", "error", "scope", "bad", "good", "proved"),
)
LISTS = ("branches", "paths", "requires", "tools", "steps", "bad", "good")
_ANY_TYPE = ("type", "action", "branches", "bad", "good")
_ACTIONS = {"block": "block", "error": "block", "deny": "block", "warn": "warn", "warning": "warn"}


class Fault(NamedTuple):
    key: str
    message: str
    item: int = 0  # which of the key's values


def facts_of(candidate: Candidate) -> Facts:
    said = {key: getattr(candidate, key, "") for key in KEYS}
    return tidied({key: value if isinstance(value, list) else [value] for key, value in said.items()})


def tidied(written: Facts) -> Facts:
    facts = {key: [value for value in values if value.strip()] for key, values in written.items()}
    for key in facts.keys() & {"type", "action"}:
        facts[key] = [_ACTIONS.get(value.lower(), value.lower()) for value in facts[key]]
    # Elsewhere `requires` holds patterns, whose commas are their own.
    for key in facts.keys() & {
        "branches",
        "paths",
        "tools",
        *(["requires"] if facts.get("type") == ["together"] else []),
    }:
        facts[key] = common.comma_separated(facts[key])
    return {key: values for key, values in facts.items() if values and (key, values) != ("action", ["block"])}


def first_fault(facts: Facts) -> Fault | None:
    """Why the guard cannot run, or else the first example that it gets wrong."""
    fault = next(_misspellings(facts), None)
    if fault:
        return fault
    guard = built(facts)
    return next((Fault(*each) for each in guard.faults()), None) or next(_failed_examples(guard), None)


def status_of(facts: Facts) -> str:
    """For a guard without a fault."""
    has_run = facts["type"] != ["script"] or Script({"facts": facts}).is_stamped
    return PROVEN if facts.get("bad") and facts.get("good") and has_run else UNPROVEN


def built(facts: Facts, path: str = "") -> Guard:
    """A guard that is ready to run, from facts that are spelled right."""
    kind = type_named(facts["type"][0])
    places = {key: [_place(glob) for glob in facts.get(key, ())] for key in kind.GLOBS}
    clues = patterns.clues(facts["pattern"][0]) if "pattern" in facts else []
    return kind({"path": path, "facts": facts, "places": places, "clues": clues, "spared": []})


def wrong_example(key: str, item: int, example: str) -> Fault:
    verdict = "lets its bad example pass" if key == "bad" else "fires on its good example"
    return Fault(key, f"It {verdict}: `{shorten(example, 120)}`. Correct the guard or the example.", item)


def _place(glob: str) -> tuple[bool, list[list[str]], str]:
    expression = re.sub(r"\(\?P<\w+>", "(?:", globs.pattern(glob.removeprefix("!")))
    return not glob.startswith("!"), patterns.clues(expression)[:2], expression


def _misspellings(facts: Facts) -> Iterator[Fault]:
    for key in sorted(facts.keys() - LISTS):
        if len(facts[key]) > 1:
            yield Fault(key, f"`{key}` takes one value. Put quotes around it.")
    name = facts.get("type", [""])[0]
    if name not in TYPES:
        found = f"`{name}` is not a type of guard" if name else "A guard needs a `type`"
        yield Fault("type", f"{found}. Use one of: {', '.join(TYPES)}.")
        return
    kind = type_named(name)
    if facts.get("action", ["warn"]) != ["warn"]:
        yield Fault("action", f"`{facts['action'][0]}` is not an action. Use block or warn.")
    for key in kind.NEEDS:
        if key not in facts:
            yield Fault("type", f"A {name} guard needs `{key}`. Add it.")
    for key in sorted(facts.keys() - {*_ANY_TYPE, *kind.NEEDS, *kind.TAKES}):
        yield Fault(key, f"A {name} guard takes no `{key}`. Remove it, or change the type.")
    checks = ((kind.PATTERNS, _about_pattern), (kind.GLOBS, _about_glob), (("branches",), _about_branch))
    for keys, complaint in checks:
        for key in keys:
            said = (complaint(value) for value in facts.get(key, ()))
            yield from (Fault(key, message, item) for item, message in enumerate(said) if message)


def _about_pattern(pattern: str) -> str:
    if "\b" in pattern:
        return "Between double quotes, YAML reads `\\b` as a backspace. Use single quotes."
    try:
        patterns.compiled(pattern)
    except KbError as error:
        return str(error)
    return ""


def _about_glob(glob: str) -> str:
    bare = re.sub(r"\\.|\[[^\]]+\]", "", glob[: globs.MAX_CHARACTERS])
    if "[" in bare or bare.count("{") != bare.count("}") or ".." in glob.split("/") or not _place(glob)[2]:
        return f"`{glob}` is not a valid glob. Write it as in .gitignore, from the root, with at most 8 wildcards."
    return ""


def _about_branch(name: str) -> str:
    if name == "!" or name.startswith("refs/") or re.search(r"[\s~^:\\{}]|\.\.|\$$", name):
        return f"`{name}` is not a branch's name or a glob for one. Write it like `main` or `release/*`, one an item."
    return ""


def _failed_examples(guard: Guard) -> Iterator[Fault]:
    for key, wrong in (("bad", False), ("good", True)):
        for item, example in enumerate(guard.facts.get(key, ())):
            if guard.fires_on(example) is wrong:
                yield wrong_example(key, item, example)
