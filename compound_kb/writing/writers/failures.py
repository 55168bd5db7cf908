"""A failure: one time that a mistake happened, linked to the lesson that should have stopped it."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from compound_kb import clock
from compound_kb.records import header, lineage, markup, template
from compound_kb.records.candidate import PRIVATE_NOTE, Candidate, Submission
from compound_kb.records.record import Record
from compound_kb.repo.repository import Repo
from compound_kb.search.similarity import Words
from compound_kb.search.terms import identifying_shapes, terms
from compound_kb.search.usage import TAUGHT, Usage
from compound_kb.tables.kinds import INSTRUCTIONS
from compound_kb.text import plain_words, short_hash, shorten, slugify
from compound_kb.wrappers import is_particular
from compound_kb.writing.gate import solutions, statements
from compound_kb.writing.plan import Proposal
from compound_kb.writing.workspace import Workspace
from compound_kb.writing.writers.assignment import Assignment

_ALIKE = 80


def create(workspace: Workspace, assignment: Assignment) -> str:
    """One file for each conversation. Returns the path of the first."""
    submission = assignment.submission
    if not submission.source:
        return _create_one(workspace, assignment)
    recorded = _recorded(workspace, submission.candidate)
    paths = []
    for sighting in submission.sightings:
        if sighting.conversation not in recorded:
            candidate = replace(submission.candidate, time=submission.candidate.time and sighting.date)
            before = dict(workspace.draft.state)
            paths.append(_create_one(workspace, Assignment(Submission(candidate, [sighting], submission.source))))
            workspace.absorb(before)  # so that the next finds this one to link to
    return next(iter(paths), "")


def recorded_as(workspace: Workspace, submission: Submission) -> str:
    """The failure that tells this already, if one does for each of its conversations."""
    if submission.candidate.kind != "failure" or not submission.source:
        return ""
    recorded = _recorded(workspace, submission.candidate)
    paths = [recorded.get(sighting.conversation, "") for sighting in submission.sightings]
    return paths[0] if all(paths) else ""


def _recorded(workspace: Workspace, candidate: Candidate) -> dict[str, str]:
    """By conversation. One that has grown has another last day, and a model words it anew."""
    errors = identifying_shapes(candidate.symptoms).keys()
    return {
        record.source: record.path
        for record in workspace.catalog.of_kind("failure")
        if _same_title(candidate, record) or errors & identifying_shapes(record.symptoms).keys()
    }


def _same_title(candidate: Candidate, record: Record) -> bool:
    from rapidfuzz import fuzz  # slow to load, and most writes need none of it

    return fuzz.token_set_ratio(*(" ".join(terms(each.title)) for each in (candidate, record))) >= _ALIKE


def _create_one(workspace: Workspace, assignment: Assignment) -> str:
    candidate, sighting = assignment.candidate, assignment.submission.sightings[-1]
    lesson = workspace.catalog.find(candidate.lesson) if candidate.lesson else _lesson_for(workspace, candidate)
    lesson = lesson and lineage.root_of(workspace.catalog, workspace.catalog.live_successor(lesson) or lesson)
    moment = candidate.time or (f"{clock.now():%Y-%m-%d %H:%M}" if sighting.date == clock.today() else sighting.date)
    path = workspace.free_name(workspace.repo.layout.folder_of("failure"), _name(assignment, moment))
    meta = {
        "title": candidate.title,
        "time": moment,
        "status": "pending",
        "scene": candidate.scene,
        "error_type": candidate.error_type,
        "error_class": candidate.error_class,
        "lesson": lesson and lesson.path,
        "area": candidate.area,
        "symptoms": candidate.symptoms,
        "paths": candidate.paths,
        "tool_calls": candidate.tool_calls,
        # The same words handed in on another day tell of another time.
        "source": sighting.conversation if assignment.submission.source else short_hash(sighting.conversation + moment),
    }
    values = {
        "title": markup.inline(candidate.title),
        "problem": markup.paragraphs(candidate.problem or candidate.text),
        "root_cause": markup.paragraphs(candidate.root_cause),
        "fix_rule": markup.paragraphs(candidate.fix_rule or candidate.fix),
    }
    workspace.create(path, meta, template.render(workspace.repo, "failure", values, {}))
    return path


def _name(assignment: Assignment, moment: str) -> str:
    """Two branches may record one mistake on one day, so the conversation is part of the name."""
    conversation = assignment.submission.sightings[-1].conversation
    return f"{moment[:10]}-{slugify(shorten(assignment.candidate.title, 50))}-{conversation[:4]}"


def _lesson_for(workspace: Workspace, candidate: Candidate) -> Record | None:
    """The lesson of the same error class, one that the gate is sure of, or an earlier failure much like this."""
    named = {plain_words(name) for name in (candidate.error_class, candidate.error_type)} - {""}
    for kind in ("solution", "failure"):
        for record in workspace.catalog.of_kind(kind):
            if record.live and plain_words(record.error_class) in named:
                return record
    as_solution = replace(candidate, kind="solution", fix=candidate.fix or candidate.fix_rule, fix_rule="")
    verdicts = [solutions.compare(workspace.corpus("solution"), as_solution)]
    if candidate.fix_rule:
        verdicts.append(statements.judge(workspace.corpus(*INSTRUCTIONS), Candidate("convention", candidate.fix_rule)))
    found = [verdict.neighbours[0].record for verdict in verdicts if verdict.answer == "same"]

    # An error type as broad as `AssertionError` does not make two failures one mistake.
    for other in workspace.corpus("failure").nearest(Words.of(candidate.facets)):
        same_type = plain_words(other.record.fact("error_type")) == plain_words(candidate.error_type)
        if same_type and is_particular(candidate.title) and _same_title(candidate, other.record):
            found.append(other.record)
    return next(iter(found), None)


def count_repeat(workspace: Workspace, submission: Submission, instruction: Record) -> str:
    """A line has no frontmatter to count in, so a correction that repeats it becomes a failure. Returns its path."""
    candidate, repo = submission.candidate, workspace.repo
    if instruction.kind == candidate.kind == "failure" and submission.source:
        return create(workspace, Assignment(submission))  # the same words on the same day, in another conversation
    # A private note only retells the correction that taught the line.
    was_said = (submission.source or candidate.evidence) and submission.origin != PRIVATE_NOTE
    if instruction.kind not in INSTRUCTIONS or candidate.kind == "personal" or not was_said:
        return ""
    if instruction.is_private or repo.layout.why_off("failure") or not workspace.view.catalog.get(instruction.path):
        return ""
    lesson = workspace.catalog.lesson_of(instruction) or instruction
    counted = {record.source for record in lineage.by_lesson(workspace.catalog).get(lineage.key_of(lesson), ())}
    counted |= {lesson.source, *teachers(repo, instruction)}
    failure = Candidate(
        "failure",
        f"Corrected again: {shorten(instruction.title, 120)}",
        error_type="repeated correction",
        tool_calls=candidate.tool_calls,
        fix_rule=instruction.title,
        lesson=lesson.path,
    )
    fresh = (sighting for sighting in submission.sightings if sighting.conversation not in counted)
    paths = [
        _create_one(workspace, Assignment(Submission(failure, [each], submission.source or "-"))) for each in fresh
    ]
    return next(iter(paths), "")


def note_teachers(repo: Repo, proposals: Sequence[Proposal]) -> None:
    """Remember which conversations an instruction came from, so that reading them again is no recurrence."""
    for proposal in proposals:
        candidate = proposal.submission.candidate
        if candidate.kind in INSTRUCTIONS and proposal.action != "fold" and (proposal.writes or not proposal.waits):
            titles = [markup.prose(candidate.statement), candidate.title]
            titles += [match.title for match in proposal.matches[:1] if proposal.action == "known"]
            for sighting in proposal.submission.sightings:
                Usage(repo).note(TAUGHT, map(_teaching, titles), sighting.conversation, sighting.date)


def teachers(repo: Repo, instruction: Record) -> set[str]:
    return set(Usage(repo).events(_teaching(instruction.title), TAUGHT))


def _teaching(title: str) -> str:
    return f"#{slugify(title)}"


def restate(workspace: Workspace) -> None:
    for path, status in lineage.failure_statuses(workspace.repo, workspace.catalog).items():
        stored = workspace.catalog.get(path)
        if stored and stored.status != status and not stored.flaw and not workspace.draft.is_untracked(path):
            workspace.draft.edit(path, partial(header.set_value, key="status", value=status))
