"""Finding the commands whose own text predicts their failure.

Outcomes decide: a form is a mistake if it failed alike in two conversations, and has not worked since. The complaint
only suggests which words to suspect.
"""

import re
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations, pairwise

from compound_kb.repeats import complaints, cures, forms
from compound_kb.repeats.forms import Call, Form
from compound_kb.repeats.outcomes import Outcome, Result, is_from_the_shell
from compound_kb.writing.pointer_forms import code

MIN_CONVERSATIONS = 2
_SUSPECTS = 40  # the latest failures with one complaint, from which forms are drawn
_PAIRED = 12
_FAILURES_PER_FLUKE = 4  # a form may seem to have worked where its complaint was lost in other output


@dataclass
class Mistake:
    form: Form
    complaint: str
    failures: list[Outcome]
    cure: str = ""
    replaced: str = ""  # the call whose place the cure took

    @property
    def conversations(self) -> int:
        return len({each.conversation for each in self.failures})

    @property
    def name(self) -> str:
        lacking = f" without {code(self.form.lacks)}" if self.form.lacks else ""
        return code(str(self.form)) + (" unquoted" if self.form.is_glob else lacking)

    @property
    def is_of_this_machine(self) -> bool:
        return is_from_the_shell(self.complaint) or complaints.is_about_the_tools(self.complaint)


def find(history: Sequence[Outcome], made_in: Container[str] | None = None) -> list[Mistake]:
    """`history` is in order of time. Those made in most conversations come first.

    With `made_in`, only complaints that one of those conversations met are looked into.
    """

    def is_wanted(met: dict[int, str]) -> bool:
        return made_in is None or any(history[position].conversation in made_in for position in met)

    miner = _Miner(history)
    for met in sorted(filter(is_wanted, by_complaint(history).values()), key=len, reverse=True):
        miner.try_each(_suspects(history, met), met)
    for form, met in _omissions(history):
        if is_wanted(met):
            miner.try_each([form], met)
    return sorted(miner.found, key=lambda mistake: -mistake.conversations)


def by_complaint(history: Sequence[Outcome]) -> dict[str, dict[int, str]]:
    """For each complaint that was met in several conversations: where in the history, and in which very words."""
    groups: dict[str, dict[int, str]] = defaultdict(dict)
    for position, outcome in enumerate(history):
        for complaint in outcome.complaints:
            if shape := _shape_if_telling(complaint):
                groups[shape].setdefault(position, complaint)
    return {shape: group for shape, group in groups.items() if _conversations(history, group) >= MIN_CONVERSATIONS}


def offending_call(form: Form, command: str) -> str:
    """The call in it that has this form, as a guard would find it; empty if none has."""
    literals, pattern = _compiled(form)
    if not all(literal in command for literal in literals):
        return ""
    for spellings in forms.programs_in(command):
        matching = next((each for each in reversed(spellings) if pattern.search(each)), "")
        if matching and not (form.unless and any(re.search(form.unless, each) for each in spellings)):
            return matching
    return ""


@lru_cache(maxsize=1000)
def _compiled(form: Form) -> tuple[list[str], re.Pattern[str]]:
    return form.literals, re.compile(form.pattern)


class _Miner:
    """Tries each suspected form on every outcome."""

    def __init__(self, history: Sequence[Outcome]) -> None:
        self.found: list[Mistake] = []
        self._history = history
        self._commands = [each.command for each in history]
        self._explained: set[int] = set()
        self._mentions: dict[str, list[int]] = {}

    def try_each(self, suspects: Iterable[Form], met: dict[int, str]) -> None:
        for form in suspects:
            unexplained = {position: said for position, said in met.items() if position not in self._explained}
            if _conversations(self._history, unexplained) < MIN_CONVERSATIONS:
                return
            self._try(form, unexplained)

    def _try(self, form: Form, met: dict[int, str]) -> None:
        history = self._history
        alike = [position for position in met if offending_call(form, history[position].command)]
        if _conversations(history, alike) < MIN_CONVERSATIONS:
            return
        complaint, matching = met[alike[-1]], []
        for position in self._matching(form):
            if position > alike[-1] and history[position].result == Result.WORKED:
                return
            matching.append(position)
        matching.reverse()
        worked = [position for position in matching if history[position].result == Result.WORKED]
        if worked and form.blamed and complaints.is_about_the_tools(complaint):  # a tool or a hook has changed
            alike, matching = ([each for each in group if each > worked[-1]] for group in (alike, matching))
        elif worked and len(worked) * _FAILURES_PER_FLUKE > len(alike):
            return
        # Where most of its failures are of other kinds, it fails for what it works on and not for how it is written.
        if _conversations(history, alike) < MIN_CONVERSATIONS or len(alike) * 2 <= len(matching):
            return
        failed = sorted({*alike, *(position for position in matching if history[position].result == Result.FAILED)})
        cure = cures.cure_for(history, alike, lambda command: offending_call(form, command))
        if not cure.call and len(worked) > len(failed):
            return  # it has mostly worked, and a refusal could name nothing better
        self._explained.update(failed)
        self.found.append(Mistake(form, complaint, [history[position] for position in failed], *cure))

    def _matching(self, form: Form) -> Iterator[int]:
        """The latest first, since one late success ends the search."""
        clue = max(form.literals, key=len)
        if clue not in self._mentions:
            self._mentions[clue] = [position for position, command in enumerate(self._commands) if clue in command]
        return (each for each in reversed(self._mentions[clue]) if offending_call(form, self._history[each].command))


def _suspects(history: Sequence[Outcome], met: dict[int, str]) -> list[Form]:
    """The forms that may be behind one complaint: first those that it names, then those seen most widely."""
    seen_in: dict[Form, set[str]] = defaultdict(set)
    unnamed: dict[tuple[Call, str], list[tuple[str, Call]]] = defaultdict(list)
    for position in list(met)[-_SUSPECTS:]:
        outcome, complaint = history[position], met[position]
        calls = forms.calls_in(outcome.command)
        for form in (form for call in calls for form in forms.blamed(call, complaint)):
            seen_in[form].add(outcome.conversation)
        if not is_from_the_shell(complaint) and (call := _culprit(calls, complaint)):
            # A complaint that differs in more than the command's own words is about the state of something else.
            unnamed[forms.head_of(call), complaints.beyond(complaint, call)].append((outcome.conversation, call))
    for made in unnamed.values():
        for (conversation, call), (other, other_call) in combinations(list(dict.fromkeys(made))[-_PAIRED:], 2):
            form = forms.common_to([call, other_call])
            # A bare program that keeps failing is a broken build, or the like.
            if conversation != other and len(form.words) > form.adjacent:
                seen_in[form] |= {conversation, other}
    often = (form for form in seen_in if len(seen_in[form]) >= MIN_CONVERSATIONS)
    return sorted(often, key=lambda form: (not form.blamed, -len(seen_in[form]), len(form.words), form))


def _omissions(history: Sequence[Outcome]) -> Iterator[tuple[Form, dict[int, str]]]:
    """Calls that failed, and at once did better with the same flag, variable or wrapper added."""
    cured: dict[tuple[Call, str], dict[int, Call]] = defaultdict(dict)
    for position, (failure, retry) in enumerate(pairwise(history)):
        if failure.result == Result.FAILED and failure.complaints and retry.conversation == failure.conversation:
            for call, word in forms.additions(failure.command, retry.command):
                if failure.complaints[0] not in retry.complaints and not cures.evades_a_safeguard(retry.command):
                    cured[forms.head_of(call), word][position] = call
    for (_, word), calls in cured.items():
        met = {at: said for at in calls for said in history[at].complaints[::-1] if _shape_if_telling(said)}
        if _conversations(history, met) >= MIN_CONVERSATIONS:
            yield forms.lacking(word, [calls[position] for position in met]), met


def _culprit(calls: list[Call], complaint: str) -> Call | None:
    """None where several programs ran and none signed, since any may have failed. Git fails for its state."""
    actors = [call for call in calls if not forms.is_bystander(call)]
    actors = [call for call in actors if complaint.startswith(f"{call[0]}:")] or actors
    if len(set(map(forms.head_of, actors))) != 1 or any(call[0] == "git" for call in calls):
        return None
    return actors[0]


@lru_cache(maxsize=20_000)
def _shape_if_telling(complaint: str) -> str:
    return "" if complaints.is_ordinary(complaint) else complaints.shape(complaint)


def _conversations(history: Sequence[Outcome], positions: Sequence[int] | dict[int, str]) -> int:
    return len({history[position].conversation for position in positions})
