"""From a repeated mistake to a guard, with its proof from history; and from later outcomes to its retirement."""

from collections.abc import Iterator, Sequence

from compound_kb.errors import KbError
from compound_kb.guards import cache, definition, learned
from compound_kb.guards.proof import CommandProof
from compound_kb.guards.trial import Trial
from compound_kb.guards.types.guard import Guard
from compound_kb.records import intake
from compound_kb.records.candidate import Candidate, Sighting, Submission
from compound_kb.redact import redact
from compound_kb.repeats import differences, mistakes
from compound_kb.repeats.history import History
from compound_kb.repeats.mistakes import Mistake
from compound_kb.repeats.outcomes import Outcome, Result
from compound_kb.repo.repository import Repo
from compound_kb.search.usage import OUTLIVED, Usage
from compound_kb.text import counted, short_hash, shorten
from compound_kb.writing.inbox import DROPPED, Inbox

SOURCE = "kb repeats"
_ERROR_CHARACTERS = 200


def propose(repo: Repo, history: History, made_in: set[str]) -> list[Submission]:
    """A guard for each repeated mistake of these conversations that has none."""
    outcomes, guards = history.outcomes(), command_guards(repo)
    _follow_up(repo, guards, outcomes)
    unguarded = (each for each in mistakes.find(outcomes, made_in) if not guard_over(each, guards))
    return [submission for each in unguarded if (submission := _submission_for(repo, each, outcomes))]


def command_guards(repo: Repo) -> list[Guard]:
    return [guard for guard in cache.working(repo) if guard.fact("type") == "command"]


def prove_on_history(repo: Repo, trials: Sequence[Trial]) -> None:
    """Add to each command guard's trial what it would have done in this repository's conversations."""
    on_commands = [each for each in trials if each.guard.fact("type") == "command" and not each.guard.fault]
    if not on_commands:
        return
    history = History(repo)
    history.catch_up()
    outcomes = history.outcomes()
    for trial in on_commands if outcomes else ():
        trial.commands = proof_of(trial.guard, outcomes)


def proof_of(guard: Guard, history: Sequence[Outcome]) -> CommandProof:
    refused = list(_refused(guard, history))
    failed = sum(bool(each.result == Result.FAILED or each.complaints) for each in refused)
    return CommandProof(failed, _worked(refused), _worked(history))


def guard_over(mistake: Mistake, guards: Sequence[Guard]) -> Guard | None:
    """One that refuses its latest case, and nearly all the others."""
    for guard in guards:
        missed = [each for each in mistake.failures if not guard.fires_on(each.command)]
        if mistake.failures[-1] not in missed and len({each.conversation for each in missed}) < 2:
            return guard
    return None


def id_of(mistake: Mistake) -> str:
    """Its guard's words change as the counts grow, and it must stay one proposal."""
    return short_hash(mistake.form.pattern)


def was_dropped(mistake: Mistake, inbox: Inbox) -> bool:
    """If so, no harvest will propose its guard again."""
    proposal = Submission(Candidate("guard", _title(mistake)), [], SOURCE, id=id_of(mistake))
    return inbox.merged(proposal).objection == DROPPED


def _title(mistake: Mistake) -> str:
    return f"Do not run {mistake.name}"


def _submission_for(repo: Repo, mistake: Mistake, history: Sequence[Outcome]) -> Submission | None:
    """None where no guard can be written for it, as when its command has a secret in it."""
    form, error = mistake.form, shorten(mistake.complaint, _ERROR_CHARACTERS)
    # Examples are stored as they are, and the history may be older than today's rules.
    if any(redact(example) != example for example in (form.example, mistake.cure)):
        return None
    said = {
        "kind": "guard",
        "title": _title(mistake),
        "type": "command",
        "pattern": form.pattern,
        "unless": form.unless,
        "error": error,
        "scope": "machine" if mistake.is_of_this_machine else "",
        "bad": form.example,
        "good": mistake.cure or f"echo {form.words[0]}",
        "text": f"It failed in {counted(mistake.conversations, 'conversation')}, with “{error}”.",
        "fix": differences.fix_for(mistake),
        "evidence": list(dict.fromkeys(shorten(each.command, 300) for each in reversed(mistake.failures)))[:3],
    }
    try:
        candidate, _ = intake.parse(said, "The learned guard", repo.root)
    except KbError:
        return None
    facts = definition.facts_of(candidate)
    if definition.first_fault(facts):
        return None
    candidate.verify = str(proof_of(definition.built(facts), history))
    learned.note_met_here(Usage(repo), form.pattern)
    sightings = {each.conversation: Sighting(each.day, each.conversation) for each in mistake.failures}
    return Submission(candidate, list(sightings.values()), SOURCE, id=id_of(mistake))


def _follow_up(repo: Repo, guards: Sequence[Guard], history: Sequence[Outcome]) -> None:
    """Note which learned guards this machine needs, and which refuse a command that has been seen to work."""
    usage = Usage(repo)
    for guard in (each for each in guards if each.fact("error")):
        refused = list(_refused(guard, history))
        if any(each.complaints for each in refused):
            learned.note_met_here(usage, guard.fact("pattern"))
        tried = [each for each in refused if guard.exempts(each.command)]
        if tried and tried[-1].result == Result.WORKED:
            usage.note(OUTLIVED, [guard.path], tried[-1].conversation)


def _refused(guard: Guard, history: Sequence[Outcome]) -> Iterator[Outcome]:
    suspects = (each for each in history if guard.may_fire_on(each.command))
    return (each for each in suspects if guard.fires_on(each.command))


def _worked(outcomes: Sequence[Outcome]) -> int:
    return sum(each.result == Result.WORKED for each in outcomes)
