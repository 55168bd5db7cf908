"""`command`: a shell command that an agent may not run. An example is a command line."""

from compound_kb.guards.subjects import Call
from compound_kb.guards.types.guard import Guard, Hit

_OPERATORS = ("\\|", "[|]", "&&", ";")


class Command(Guard):
    NEEDS = ("pattern",)
    TAKES = ("unless",)

    def fires_on(self, example: str) -> bool:
        return bool(self.on_call(Call("Bash", example)))

    def on_call(self, call: Call) -> list[Hit]:
        if not call.command:
            return []
        whole, *programs = call.programs
        # Otherwise `git push.*--force` would find its end in the next command.
        if any(operator in self.fact("pattern") for operator in _OPERATORS):
            programs.append(whole)
        for spellings in programs:
            if any(map(self.matches, spellings)) and not any(map(self.excuses, spellings)):
                return [Hit("", 0, spellings[0])]
        return []
