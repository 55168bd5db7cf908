"""Everything that repeats, each with the record that covers it or the command that would."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from compound_kb.guards import definition
from compound_kb.guards.types.guard import Guard
from compound_kb.ladder.track import LESSON_KINDS, Tracks
from compound_kb.records.record import Record
from compound_kb.repeats import errors, guarding, instructions, mistakes, orders, wording
from compound_kb.repeats.forms import Form
from compound_kb.repeats.history import History
from compound_kb.repeats.instructions import Instruction
from compound_kb.repeats.mistakes import Mistake
from compound_kb.repeats.next_step import next_step
from compound_kb.repeats.outcomes import Outcome
from compound_kb.repeats.repeat import MAX_EVIDENCE, Repeat, pasteable
from compound_kb.repeats.written import WrittenInstructions
from compound_kb.repo.repository import Repo
from compound_kb.search import recall
from compound_kb.search.views import WorkingView
from compound_kb.text import short_hash, shorten
from compound_kb.transcripts import prose
from compound_kb.writing.inbox import Inbox
from compound_kb.writing.pointer_forms import code

_WARNS = re.compile(r"(?i)\b(?:not?|never|avoid|instead|rather|fails?|broken)\b|n['’]t\b")
_ADD_THE_FIX = "To write down its fix, run this in a terminal, or add --fix '…':"
_MAKE_IT_A_RULE = "These may be just tasks. If one is a rule, say when it applies:"


def of_commands(repo: Repo, history: History, since: str) -> list[Repeat]:
    """The mistakes, and then the errors. A mistake whose guard the user has dropped is settled, and left out."""
    outcomes, view, guards = history.outcomes(since), WorkingView(repo), guarding.command_guards(repo)
    found = mistakes.find(outcomes)
    inbox = Inbox(repo)
    wanted = (each for each in found if guarding.guard_over(each, guards) or not guarding.was_dropped(each, inbox))
    listed = [_of_mistake(repo, each, guards) for each in wanted]
    return listed + _commonest_first(_of_error(view, each) for each in errors.find(outcomes, found))


def of_instructions(repo: Repo, history: History, since: str, reader_of: wording.ReaderOf) -> tuple[list[Repeat], str]:
    """With why a model could not word them, if it could not."""
    found = instructions.find(history.turns(since))
    lines, failure = wording.worded(found, history, reader_of)
    view = WorkingView(repo, thorough=True)
    written, listed = WrittenInstructions(repo, view.index), []
    for instruction in found:
        if not (summary := lines.get(instruction.phrase, instruction.words)):
            continue
        typical = instruction.sayings[0].order
        action = advice = ""
        if record := _line_for(instruction, summary, written):
            covered_by, action = record.path, _step_for(view, record.path)
        elif not (covered_by := written.personal_file_with(typical)):
            action = f"kb add convention {pasteable(prose.as_sentence(summary).lstrip('-'))}"
            advice = "" if instruction.phrase in lines or typical.is_lasting else _MAKE_IT_A_RULE
        listed.append(
            Repeat(
                "instruction",
                summary,
                len(instruction.sayings),
                [orders.as_typed(order.sentence, turn.text) for turn, order in instruction.quoted],
                covered_by=covered_by,
                action=action,
                advice=advice,
                id=short_hash(" ".join(instruction.phrase)),
            )
        )
    return _commonest_first(listed), failure


def _commonest_first(repeats: Iterable[Repeat]) -> list[Repeat]:
    return sorted(repeats, key=lambda each: -each.conversations)


def _line_for(instruction: Instruction, summary: str, written: WrittenInstructions) -> Record | None:
    """The line that its typical wording says, or else most of its orders do. That one of them does is not enough."""
    typical = instruction.sayings[0].order
    heading = [typical] if summary == typical.words else [*orders.orders_in(summary), typical]
    if record := next(filter(None, map(written.saying, heading)), None):
        return record
    said = list(filter(None, (written.saying(each.order) for each in instruction.sayings)))
    votes = Counter(each.path for each in said)
    return next((each for each in said if 2 * votes[each.path] > len(instruction.sayings)), None)


def _of_mistake(repo: Repo, mistake: Mistake, guards: Sequence[Guard]) -> Repeat:
    guard = guarding.guard_over(mistake, guards)
    harvest = "kb init && kb harvest" if repo.layout.why_off("guard") else "kb harvest"
    return Repeat(
        "command",
        f"{mistake.name} fails: {shorten(mistake.complaint, 200)}",
        mistake.conversations,
        _commands(mistake.failures),
        mistake.cure,
        guard.path if guard else "",
        "" if guard else harvest,
        id=guarding.id_of(mistake),
        taught_by=_line_that_recommends(repo, mistake.form),
    )


def _line_that_recommends(repo: Repo, form: Form) -> str:
    """As code in a sentence, or on a line of its own."""
    guard = definition.built(
        definition.tidied({"type": ["command"], "pattern": [form.pattern], "unless": [form.unless]})
    )
    for file in repo.layout.memory_files:
        for number, line in enumerate(repo.read(file).split("\n"), 1):
            commands = re.findall(r"`([^`]+)`", line) or [line.strip().removeprefix("$ ")]
            if form.words[0] in line and not _WARNS.search(line) and any(map(guard.fires_on, commands)):
                return f"{file}:{number}"
    return ""


def _step_for(view: WorkingView, path: str) -> str:
    """Empty for a record that is not this repository's to promote."""
    record = view.catalog.get(path)
    if record is None or record.kind not in LESSON_KINDS:
        return ""
    return next_step(Tracks(view.repo, view.catalog).of(record), view.catalog).command


def _of_error(view: WorkingView, error: errors.RecurringError) -> Repeat:
    lessons = [view.index.fields(key)["path"] for key, _ in recall.by_error(view.index, error.symptom)]
    fix = f" --fix={pasteable(f'What worked instead was {code(error.cure)}.')}" if error.cure else ""
    return Repeat(
        "error",
        error.complaint,
        error.conversations,
        _commands(error.failures),
        error.cure,
        covered_by=lessons[0] if lessons else "",
        action=_step_for(view, lessons[0]) if lessons else f"kb add solution --symptom={pasteable(error.symptom)}{fix}",
        advice="" if lessons or fix else _ADD_THE_FIX,
    )


def _commands(failures: Sequence[Outcome]) -> list[str]:
    """Of the latest, the shortest first."""
    latest = list(dict.fromkeys(each.command for each in reversed(failures)))[:MAX_EVIDENCE]
    return sorted(latest, key=len)
