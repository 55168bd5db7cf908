"""For each kind of candidate: what it is compared with, who judges, and who writes it."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from compound_kb.guards import writer
from compound_kb.records import lineage
from compound_kb.records.candidate import Candidate, Submission
from compound_kb.records.record import Record
from compound_kb.search.similarity import Corpus
from compound_kb.writing.gate import decisions as decision_gate
from compound_kb.writing.gate import named, solutions, statements
from compound_kb.writing.gate.verdict import Verdict
from compound_kb.writing.workspace import Workspace
from compound_kb.writing.writers import conflicts, decisions, failures, folding, lessons, lines, notes, rules, skills
from compound_kb.writing.writers.assignment import Assignment

Fold = Callable[[Workspace, Submission, Record], None]
_ADVICE = lineage.INSTRUCTIONS


class Kind(NamedTuple):
    rivals: tuple[str, ...]  # the kinds of record that it may repeat or replace
    judge: Callable[[Corpus, Candidate], Verdict]
    create: Callable[[Workspace, Assignment], str]


def _personal(workspace: Workspace, assignment: Assignment) -> str:
    return (skills.create_personal if assignment.candidate.steps else lines.create_personal)(workspace, assignment)


KINDS = {
    "solution": Kind(("solution",), solutions.judge, lessons.create_solution),
    "decision": Kind(("decision",), decision_gate.judge, decisions.create),
    "checklist": Kind(("checklist",), named.judge_procedure, lessons.create_checklist),
    "convention": Kind(_ADVICE, statements.judge, lines.create_convention),
    "term": Kind(("term",), named.judge_term, lines.create_term),
    "rule": Kind(_ADVICE, statements.judge, rules.create),
    "skill": Kind(("skill",), named.judge_procedure, skills.create),
    "personal": Kind(("personal", *_ADVICE), statements.judge, _personal),
    "failure": Kind(("failure",), named.judge_failure, failures.create),
    "guard": Kind(("guard",), writer.judge, writer.create),
    "hold": Kind(("hold",), named.judge_note, notes.create_hold),
    "prediction": Kind(("prediction",), named.judge_note, notes.create_prediction),
    "conflict": Kind(("conflict",), named.judge_note, conflicts.create),
}
# By the kind of the stored record. Other kinds take nothing in, so a repeat of them is `known`.
FOLDS: dict[str, Fold] = {
    "solution": folding.fold_solution,
    "checklist": folding.fold_steps,
    "skill": folding.fold_steps,
    "rule": rules.widen,
}


def routed(candidate: Candidate) -> Candidate:
    """A convention for some paths is a rule, and a rule for none is a convention."""
    if candidate.kind in ("convention", "rule"):
        return replace(candidate, kind="rule" if candidate.paths else "convention")
    return candidate
