"""What the agent ran next that worked."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

from compound_kb import shell
from compound_kb.repeats import forms
from compound_kb.repeats.outcomes import Outcome, Result

_LOOK_AHEAD = 5  # commands
_LONGEST = 200
# A cure is scored by the share of words that it has in common with the call that failed, with these adjustments.
_SAME_PROGRAM, _LATER, _FITS = 0.3, 0.06, 0.4
_LATEST = 30  # failures whose sequel is looked at
_EVASION = re.compile(
    r"(?:^|\s)(?:--no-verify|--force\S*|--admin|--insecure|--no-gpg-sign|--skip-\S+|--break-system-packages|sudo"
    r"|--dangerously\S*|HUSKY|SKIP\w*|LEFTHOOK)(?![\w-])|\bgit\b.*(?:\s-[a-z]*f\b|commit.* -n\b|hooksPath)|kb-allow"
)


class Cure(NamedTuple):
    call: str = ""
    replaced: str = ""  # the call whose place it took


def evades_a_safeguard(command: str) -> bool:
    return bool(_EVASION.search(command))


def cure_for(history: Sequence[Outcome], failures: list[int], offending: Callable[[str], str]) -> Cure:
    """The call that most often took the place of the one that `offending` finds; of those, the most like it."""
    fits = dict(filter(None, (_replacement(history, position, offending) for position in failures[-_LATEST:])))
    latest = {cure.call: cure for cure in fits}
    votes = Counter(map(_gist, latest))
    return max(latest.values(), key=lambda cure: (votes[_gist(cure.call)], fits[cure]), default=Cure())


def retry_that_worked(history: Sequence[Outcome], failures: list[int]) -> str:
    """The latest call that failed, and at once worked with a flag, a variable or a wrapper added.

    An error comes from any command, so one that is merely similar would show nothing.
    """
    for position in reversed(failures[-_LATEST:]):
        failure, retry = history[position], history[min(position + 1, len(history) - 1)]
        if retry.conversation != failure.conversation or retry.result != Result.WORKED:
            continue
        for call, word in () if evades_a_safeguard(retry.command) else forms.additions(failure.command, retry.command):
            for program, typed in _calls(retry.command):
                if program == call[0] and word in typed and len(typed) <= _LONGEST and "\n" not in typed:
                    return typed
    return ""


def _replacement(
    history: Sequence[Outcome], position: int, offending: Callable[[str], str]
) -> tuple[Cure, float] | None:
    failure = history[position]
    wrong = offending(failure.command)
    wanted, alongside = _words(wrong), set(_calls(failure.command))
    fits: dict[str, float] = {}
    for distance, later in enumerate(history[position + 1 : position + 1 + _LOOK_AHEAD]):
        if later.conversation != failure.conversation or evades_a_safeguard(later.command):
            break
        for program, call in _calls(later.command) if later.result != Result.FAILED else ():
            if (program, call) in alongside or len(call) > _LONGEST or "\n" in call or offending(call):
                continue
            is_same_program = program == wrong.split()[0]
            # Another program that only looks at the same file has cured nothing, unless that was the purpose.
            is_same_sort = forms.is_bystander((program,)) == forms.is_bystander((wrong.split()[0],))
            words = _words(call)
            shared = len(wanted & words)
            if is_same_sort and shared * 2 >= min(len(wanted), len(words)) and shared * 3 >= len(wanted):
                likeness = shared / len(wanted | words)
                fits.setdefault(call, likeness + _SAME_PROGRAM * is_same_program - _LATER * distance)
    best = max(fits, key=fits.__getitem__, default="")
    typed = next((call for _, call in _calls(failure.command) if offending(call)), "")
    return (Cure(best, typed), fits[best]) if best and fits[best] >= _FITS else None


def _calls(command: str) -> list[tuple[str, str]]:
    """Each program, and its call as it was typed."""
    typed = ((each.name, shell.as_typed([*each.lead, *each.words])) for each in forms.written_in(command))
    return [(name, re.sub(r" (?:\d?>&\d|2 > \S+)|^(?:do|then|if) ", "", call)) for name, call in typed]


def _words(call: str) -> set[str]:
    return set(re.findall(r"[\w.-]+", re.sub(r" \d?>.*", "", call))) or {call}


def _gist(call: str) -> tuple[str, ...]:
    return tuple(word for word in call.split()[:3] if "/" not in word)
