"""`scene`: for some work, the tools allowed and the procedure to read first. An example is a tool and a path."""

from __future__ import annotations

import re

from compound_kb.guards.subjects import Call
from compound_kb.guards.types.guard import Guard, Hit

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_LOOKING = ("read", "grep", "glob")  # always allowed, or the procedure could not be read
# Codex reads through the shell, and every agent commits through it.
_HARMLESS = r"(cat|cd|echo|head|tail|nl|wc|ls|pwd|grep|rg|sed -n|git (add|commit|diff|log|show|status))( [^>]*)?"
_WRITES_NO_FILE = r" (\d?>&\d|&?> ?/dev/null)"
_SAME_AS = {"apply_patch": ("edit", "write"), "multiedit": ("edit",), "powershell": ("bash",)}


class Scene(Guard):
    TAKES = ("paths", "scene", "tools", "steps")

    def faults(self) -> Iterator[tuple[str, str]]:
        if not (self.fact("paths") or self.fact("scene")):
            yield "type", "A scene needs `paths`, or a name in `scene`, or it never begins. Add one."
        if not (self.fact("tools") or self.fact("steps")):
            yield "type", "A scene needs `tools` or `steps`, or it asks nothing. Add one."

    def fires_on(self, example: str) -> bool:
        return bool(self.on_example(example))

    def on_example(self, example: str) -> list[Hit]:
        tool, _, path = example.strip().partition(" ")
        call = Call(tool, paths=[path.strip()]) if path else Call(tool, scene=self.fact("scene"))
        return [hit for hit in self.on_call(call) if not (hit.once and self.fact("tools"))]

    def on_call(self, call: Call) -> list[Hit]:
        named = bool(call.scene) and call.scene.casefold() in (self.fact("scene").casefold(), self.slug)
        path = next(filter(self.covers, call.paths), "") if self.fact("paths") else ""
        tool = call.tool.lower()
        if tool in _LOOKING or not (named or path):
            return []
        if call.command and all(_is_harmless(spellings[-1]) for spellings in call.programs[1:]):
            return []
        hits = []
        allowed = self.facts.get("tools", [])
        if allowed and not {tool, *_SAME_AS.get(tool, ())} & {name.lower() for name in allowed}:
            hits.append(Hit(path, 0, f"{call.tool} is not for this work, which allows {', '.join(allowed)}"))
        if steps := self.facts.get("steps"):
            procedure = "".join(f"\n  {number}. {step}" for number, step in enumerate(steps, 1))
            hits.append(Hit(path, 0, f"follow this procedure, then make the call again:{procedure}", once=True))
        return hits


def _is_harmless(program: str) -> bool:
    return bool(re.fullmatch(_HARMLESS, re.sub(_WRITES_NO_FILE, "", program)))
