"""`command`: a shell command that an agent may not run. An example is a command line."""

from __future__ import annotations

import re
from functools import cached_property

from compound_kb.guards.subjects import Call
from compound_kb.guards.types.guard import EXEMPTION, Guard, Hit

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from compound_kb.shell.views import View

_OPERATORS = ("\\|", "[|]", "&&", ";")
_LONGEST_CALL = 500


class Command(Guard):
    NEEDS = ("pattern",)
    TAKES = ("unless", "error", "scope")

    def faults(self) -> Iterator[tuple[str, str]]:
        if self.fact("scope") and (self.fact("scope").lower() != "machine" or not self.fact("error")):
            yield "scope", "The only `scope` is `machine`, and it needs the `error` that such a machine gives."

    def fires_on(self, example: str) -> bool:
        return bool(self._refused(Call("Bash", example)))

    def on_example(self, example: str) -> list[Hit]:
        return self.on_call(Call("Bash", example))

    def on_call(self, call: Call) -> list[Hit]:
        if not (words := self._refused(call)):
            return []
        hit = Hit("", 0, _as_written(words, call.command))
        if self.fact("error"):
            hit.unexcused = self.objection_to(call.command)
        elif re.search(rf"#\s*{EXEMPTION}", call.command):
            hit.unexcused = f"`{EXEMPTION}` makes no exception to this guard."
        return [hit]

    def _refused(self, call: Call) -> list[str]:
        if not call.command:
            return []
        found = self._found(call, with_data=False)
        if not found and (in_data := self._found(call, with_data=True)) and self._is_about_data:
            found = in_data
        return found

    def _found(self, call: Call, with_data: bool) -> list[str]:
        """The words of the call that it refuses, or the whole line as one."""
        programs = call.views
        if self.fact("branches"):
            programs = [each for each, branch in zip(programs, call.branches, strict=True) if self.applies_on(branch)]
        for views in programs:
            if any(self._refuses(view, with_data) and self._sees(view) for view in views):
                return [*views[0].program.lead, *views[0].program.words]
        # Otherwise `git push.*--force` would find its end in the next command.
        if programs and any(operator in self.fact("pattern") for operator in _OPERATORS):
            from compound_kb.shell.spelling import outline

            written = [views[0] for views in call.views]
            spellings = [view.with_data if with_data else view.spellings for view in written]
            whole = outline([view.program for view in written], spellings)
            if self.matches(whole) and not self.excuses(whole):
                return [call.command]
        return []

    def _refuses(self, view: View, with_data: bool) -> bool:
        if not any(map(self.matches, view.with_data if with_data else view.spellings)):
            return False
        return not any(map(self.excuses, [*view.around, *view.spellings, *view.with_data]))

    def _sees(self, view: View) -> bool:
        """A learned guard is about one exact spelling: that `pip` is missing says nothing of `pip3`."""
        if not view.steps:
            return True
        return not self.fact("error") and not any(self._cures.intersection(step) for step in view.steps)

    @cached_property
    def _cures(self) -> set[str]:
        """The kinds of step, and the runners, that its good examples show to be the right way."""
        from compound_kb.shell.runners import RUNNER

        good = [view for each in self.facts.get("good", ()) for views in Call("Bash", each).views for view in views]
        steps = [(*view.steps[0], view) for view in good if view.steps]
        kinds = {kind for kind, _, view in steps if self._refuses(view, with_data=True)}
        return kinds | {program for kind, program, _ in steps if kind == RUNNER}

    @cached_property
    def _is_about_data(self) -> bool:
        """Whether a bad example has its mistake in what is otherwise data, such as the script of `sed`."""
        return not all(self._found(Call("Bash", each), with_data=False) for each in self.facts.get("bad", ()))


def _as_written(words: list[str], command: str) -> str:
    """From the command itself, since its words alone do not tell `2>x` from `2 > x`."""
    from compound_kb.text import shorten

    typed = [getattr(word, "typed", word) for word in words]
    whole = " ".join(typed)
    written = len(whole) <= _LONGEST_CALL and re.search(r"\s*".join(map(re.escape, typed)), command)
    return shorten(written[0] if written else whole, _LONGEST_CALL)
