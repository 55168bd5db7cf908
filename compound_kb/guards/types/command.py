"""`command`: a shell command that an agent may not run. An example is a command line."""

from __future__ import annotations

from compound_kb.guards.subjects import Call
from compound_kb.guards.types.guard import Guard, Hit

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_OPERATORS = ("\\|", "[|]", "&&", ";")


class Command(Guard):
    NEEDS = ("pattern",)
    TAKES = ("unless", "error", "scope")

    def faults(self) -> Iterator[tuple[str, str]]:
        if self.fact("scope") and (self.fact("scope").lower() != "machine" or not self.fact("error")):
            yield "scope", "The only `scope` is `machine`, and it needs the `error` that such a machine gives."

    def fires_on(self, example: str) -> bool:
        return bool(self.on_call(Call("Bash", example)))

    def on_call(self, call: Call) -> list[Hit]:
        if not call.command:
            return []
        whole, *programs = call.programs
        if self.fact("branches"):
            programs = [program.spellings for program, branch in call.on_branches if self.applies_on(branch)]
        # Otherwise `git push.*--force` would find its end in the next command.
        if programs and any(operator in self.fact("pattern") for operator in _OPERATORS):
            programs.append(whole)
        for spellings in programs:
            if any(map(self.matches, spellings)) and not any(map(self.excuses, spellings)):
                return [Hit("", 0, spellings[0])]
        return []
