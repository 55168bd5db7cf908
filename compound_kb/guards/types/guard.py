"""What all types of guard share. Light enough for the agent hook."""

from __future__ import annotations

import re
from functools import cache

from compound_kb import patterns
from compound_kb.text import composed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from compound_kb.guards.subjects import Call, Change

    Places = list[tuple[bool, list[list[str]], str]]  # for each glob: whether it includes, its clues, its expression

# Each type's module here, and its class.
TYPES = {
    "forbid": "Forbid",
    "require": "Require",
    "together": "Together",
    "command": "Command",
    "scene": "Scene",
    "script": "Script",
}
EXEMPTION = "kb-allow"


class Hit:
    def __init__(self, path: str, line: int, what: str, once: bool = False, advisory: bool = False) -> None:
        self.path, self.line, self.what = path, line, what
        self.once = once  # said one time in a conversation, and no catch: nothing has gone wrong yet
        self.advisory = advisory  # it never blocks
        self.unexcused = ""  # why the exemption that came with it does not count

    @property
    def mark(self) -> str:
        """The same for each try at one change, and safe to keep: the line may be a secret."""
        from compound_kb.text import short_hash

        return short_hash(f"{self.path} {self.what if self.line else ''}")


class Guard:
    """Its attributes are plain JSON, so that a cache can hold it."""

    NEEDS: tuple[str, ...] = ()  # the keys that it cannot do without
    TAKES: tuple[str, ...] = ()  # its other keys
    PATTERNS: tuple[str, ...] = ("pattern", "unless")
    GLOBS: tuple[str, ...] = ("paths",)
    EXEMPTS = False  # whether a line can be exempted from it

    path = title = reason = cure = lesson = fault = ""
    fault_line = 1
    facts: dict[str, list[str]]
    clues: list[list[str]]
    places: dict[str, Places]  # by key
    spared: list[str]  # the stores, whose records quote the mistakes

    def __init__(self, fields: dict[str, Any]) -> None:
        vars(self).update(fields)

    def fact(self, key: str) -> str:
        return next(iter(self.facts.get(key, ())), "")

    @property
    def blocks(self) -> bool:
        return self.fact("action") != "warn"

    @property
    def slug(self) -> str:
        return self.path.rpartition("/")[2].rpartition(".")[0]

    def covers(self, path: str, key: str = "paths") -> bool:
        """The last glob that names a path decides, as in `.gitignore`. No glob at all means every path."""
        places, folded = self.places.get(key, []), path.casefold()
        for includes, clues, expression in reversed(places):
            if patterns.may_match(clues, folded) and re.search(expression, composed(path)):
                return includes
        return not any(includes for includes, _, _ in places)

    def applies_on(self, branch: str | None) -> bool:
        """The last glob that names it decides. An example is on None, which stands for a guarded branch."""
        globs = self.facts.get("branches")
        if not globs or branch is None:
            return True
        if not branch:
            return False

        from fnmatch import fnmatchcase

        for glob in reversed(globs):
            if fnmatchcase(branch, glob.removeprefix("!")):
                return not glob.startswith("!")
        return all(glob.startswith("!") for glob in globs)

    def matches(self, text: str) -> bool:
        return patterns.may_match(self.clues, text.casefold()) and patterns.found(self.fact("pattern"), text)

    def excuses(self, text: str) -> bool:
        return bool(self.fact("unless")) and patterns.found(self.fact("unless"), text)

    def exempts(self, line: str) -> bool:
        """Whether the line holds `kb-allow: a reason`, or `kb-allow this-guard: a reason`."""
        said = EXEMPTION in line and re.search(rf"{EXEMPTION}(?: +([\w.-]+))? *:[\W_]*(?:\w )?[^\W_]{{2}}", line)
        return bool(said and said[1] in (None, self.slug))

    def objection_to(self, line: str) -> str:
        """Why the `kb-allow` in this line exempts nothing. Empty if it does, or if there is none."""
        if EXEMPTION not in line or self.exempts(line):
            return ""
        said = re.search(rf"{EXEMPTION}(?: +([\w.-]+))? *:", line)
        if not said:
            return f"Your `{EXEMPTION}` needs a colon, and then a reason."
        if said[1] not in (None, self.slug):
            return f"Your `{EXEMPTION}` is for `{said[1]}`, and this guard is `{self.slug}`."
        return f"Your `{EXEMPTION}` does not count, because its reason is not in words."

    def faults(self) -> Iterator[tuple[str, str]]:
        """What only this type can get wrong: the key, and the complaint."""
        return iter(())

    def may_fire_on(self, command: str) -> bool:
        """A quick look, for going through many. Word by word, since `pip3 install` is also `pip install`."""
        folded = command.casefold()
        return all(any(all(word in folded for word in clue.split()) for clue in choices) for choices in self.clues)

    def fires_on(self, example: str) -> bool | None:
        """None if reading alone cannot tell."""
        return None

    def on_example(self, example: str) -> list[Hit]:
        """None are found where reading alone cannot tell."""
        return []

    def on_change(self, change: Change) -> list[Hit]:
        return []

    def on_call(self, call: Call) -> list[Hit]:
        return []


def restored(fields: dict[str, Any]) -> Guard:
    """One that is at fault comes back without a type, so that it fires on nothing."""
    if fields.get("fault"):
        return Guard(fields)
    return type_named(fields["facts"]["type"][0])(fields)


@cache
def type_named(name: str) -> type[Guard]:
    found: type[Guard] = getattr(__import__(f"{__package__}.{name}", fromlist=[TYPES[name]]), TYPES[name])
    return found
