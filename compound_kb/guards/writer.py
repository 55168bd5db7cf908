"""A guard: written only if it passes its proof, and once only."""

from functools import partial
from typing import Any

from compound_kb import clock
from compound_kb.errors import KbError
from compound_kb.guards import definition, protection
from compound_kb.guards.types.script import Script
from compound_kb.ladder.track import Tracks
from compound_kb.records import common, header, lineage, markup, roles, template
from compound_kb.records.candidate import Candidate, Submission
from compound_kb.records.record import Record
from compound_kb.search.similarity import Corpus, Words
from compound_kb.text import plain_words, slugify
from compound_kb.writing.gate.verdict import Verdict, first
from compound_kb.writing.workspace import Workspace
from compound_kb.writing.writers.assignment import Assignment

_EXAMPLES = ("bad", "good")
_PROOF_KEYS = (*_EXAMPLES, "proved")


def judge(corpus: Corpus, candidate: Candidate) -> Verdict:
    """Guards are told apart by what they check, however alike their words are."""
    facts = definition.facts_of(candidate)
    if fault := definition.first_fault(facts):
        raise KbError(fault.message)
    neighbours = corpus.nearest(Words.of(candidate.facets))
    for other in neighbours:
        record = other.record
        changed = [key for key in definition.KEYS if key != "proved" and record.facts.get(key) != facts.get(key)]
        if record.live and not changed:
            return Verdict("same", f"{record.path} checks it already.", first(other, neighbours), certain=True)
        alike = set(changed) <= {"action", *_PROOF_KEYS} or plain_words(record.title) == plain_words(candidate.title)
        if record.live and alike:
            return Verdict("unsure", f"{record.path} is like it, but for `{changed[0]}`.", first(other, neighbours))
    if definition.status_of(facts) == definition.PROVEN:
        return Verdict("new", candidate.verify or "It fires on its bad examples and passes its good ones.", neighbours)
    step = "run `kb prove --trust`" if "bad" in facts and "good" in facts else "give it a bad and a good example"
    return Verdict("new", f"It is unproven until you {step}.", neighbours)


def add_examples(workspace: Workspace, submission: Submission, record: Record) -> None:
    """The stored guard must get the new examples right too. A script's would have to be run, so it takes none."""
    said = definition.facts_of(submission.candidate)
    new = {key: [each for each in said.get(key, ()) if each not in record.facts.get(key, ())] for key in _EXAMPLES}
    if not any(new.values()):
        return
    if record.fact("script"):
        raise KbError(f"{record.path} runs a script. Add the examples to it by hand, then run `kb prove --trust`.")
    facts = {key: values for key, values in record.facts.items() if key in definition.KEYS}
    if fault := definition.first_fault(facts | {key: [*facts.get(key, ()), *new[key]] for key in _EXAMPLES}):
        raise KbError(f"{record.path} cannot take these examples. {fault.message}")
    for key in filter(new.get, _EXAMPLES):
        workspace.draft.edit(record.path, partial(header.extend_list, key=key, items=new[key]))


def create(workspace: Workspace, assignment: Assignment) -> str:
    candidate, repo = assignment.candidate, workspace.repo
    facts = definition.facts_of(candidate)
    guard = definition.built(facts)
    if isinstance(guard, Script) and guard.file not in protection.tracked(repo):
        raise KbError(f"{guard.file} is not a file in git. Give the script's path alone, and `git add` it first.")
    lesson = workspace.catalog.find(candidate.lesson) if candidate.lesson else None
    if lesson and not lesson.live:
        raise KbError(f"{lesson.path} is {lesson.status}. Name a lesson that still holds.")
    if lesson and lesson.kind != "failure":
        lesson = lineage.root_of(workspace.catalog, lesson)
    meta: dict[str, Any] = {"title": candidate.title, "date": header.day(clock.today())}
    meta |= {"lesson": lesson and lesson.path, "supersedes": [record.path for record in assignment.supersedes]}
    if lesson:
        meta["after_recurrences"] = len(Tracks(repo, workspace.catalog).of(lesson).recurrences)
    meta |= {key: facts[key] if key in definition.LISTS else facts[key][0] for key in definition.KEYS if key in facts}
    # A refusal must stand alone, so what the candidate leaves unsaid is taken from the lesson.
    told = roles.text_by_role(workspace.document(lesson)) if lesson and not lesson.is_line else {}
    reason = common.summary(told.get("root_cause") or told.get("problem") or told.get("context", ""))
    cure = (lesson.gist or (lesson.title if lesson.is_line else "")) if lesson else ""
    values = {
        "title": markup.inline(candidate.title),
        "text": markup.paragraphs(candidate.text or candidate.problem or candidate.root_cause or reason),
        "fix": markup.paragraphs(candidate.fix or candidate.fix_rule or cure),
        "verify": markup.paragraphs(candidate.verify),
    }
    path = workspace.free_name(repo.layout.folder_of("guard"), slugify(candidate.title))
    workspace.create(path, meta, template.render(repo, "guard", values, {}))
    return path
