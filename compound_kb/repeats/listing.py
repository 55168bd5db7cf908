"""Everything that repeats, each with the record that covers it or the command that would."""

from collections.abc import Sequence

from compound_kb.guards.types.guard import Guard
from compound_kb.ladder import promotion
from compound_kb.ladder.track import Tracks
from compound_kb.repeats import errors, guarding, instructions, mistakes, orders, wording
from compound_kb.repeats.history import History
from compound_kb.repeats.mistakes import Mistake
from compound_kb.repeats.outcomes import Outcome
from compound_kb.repeats.repeat import MAX_EVIDENCE, Repeat, pasteable
from compound_kb.repeats.written import WrittenInstructions
from compound_kb.repo.repository import Repo
from compound_kb.search import recall
from compound_kb.search.index import Index
from compound_kb.search.views import WorkingView
from compound_kb.text import short_hash, shorten
from compound_kb.transcripts import prose


def of_commands(repo: Repo, history: History, since: str) -> list[Repeat]:
    """The mistakes, and then the errors."""
    outcomes, index, guards = history.outcomes(since), Index(repo), guarding.command_guards(repo)
    found = mistakes.find(outcomes)
    listed = [_of_mistake(repo, each, guards) for each in found]
    return listed + [_of_error(index, each) for each in errors.find(outcomes, found)]


def of_instructions(repo: Repo, history: History, since: str, reader_of: wording.ReaderOf) -> tuple[list[Repeat], str]:
    """With why a model could not word them, if it could not."""
    found = instructions.find(history.turns(since))
    lines, failure = wording.worded(found, history, reader_of)
    view = WorkingView(repo, thorough=True)
    written, listed = WrittenInstructions(repo, view.index), []
    for instruction in found:
        if not (summary := lines.get(instruction.phrase, instruction.words)):
            continue
        said = [*orders.orders_in(summary), *(each.order for each in instruction.quoted)]
        if record := next(filter(None, map(written.saying, said)), None):
            track = Tracks(repo, view.catalog).of(record)
            rung = promotion.next_rung(track)
            action = f"kb promote {pasteable(track.lesson.path)} --to {rung}" if rung else ""
        else:
            action = f"kb add convention {pasteable(prose.as_sentence(summary).lstrip('-'))}"
        listed.append(
            Repeat(
                "instruction",
                summary,
                len(instruction.sayings),
                [orders.as_typed(order.sentence, turn.text) for turn, order in instruction.quoted],
                covered_by=record.path if record else "",
                action=action,
                id=short_hash(" ".join(instruction.phrase)),
            )
        )
    return listed, failure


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
        id=short_hash(mistake.form.pattern),  # its guard has the same in the inbox
    )


def _of_error(index: Index, error: errors.RecurringError) -> Repeat:
    lessons = [index.fields(key)["path"] for key, _ in recall.by_error(index, error.symptom)]
    return Repeat(
        "error",
        error.complaint,
        error.conversations,
        _commands(error.failures),
        covered_by=lessons[0] if lessons else "",
        action=f"kb promote {pasteable(lessons[0])}"
        if lessons
        else f"kb add solution --symptom={pasteable(error.symptom)}",
    )


def _commands(failures: Sequence[Outcome]) -> list[str]:
    """Of the latest, the shortest first."""
    latest = list(dict.fromkeys(each.command for each in reversed(failures)))[:MAX_EVIDENCE]
    return sorted(latest, key=len)
