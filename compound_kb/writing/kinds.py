"""Calling the gate, the writer and the fold that a kind's row names."""

from dataclasses import replace

from compound_kb.records.candidate import Candidate, Submission
from compound_kb.records.record import Record
from compound_kb.search.similarity import Corpus
from compound_kb.tables import load
from compound_kb.tables.kinds import KINDS
from compound_kb.writing.gate.verdict import Verdict
from compound_kb.writing.workspace import Workspace
from compound_kb.writing.writers.assignment import Assignment


def judge(corpus: Corpus, candidate: Candidate) -> Verdict:
    verdict: Verdict = load(KINDS[candidate.kind].gate)(corpus, candidate)
    return verdict


def create(workspace: Workspace, assignment: Assignment) -> str:
    """Returns the path of the file that has the new record."""
    return str(load(KINDS[assignment.candidate.kind].writer)(workspace, assignment))


def fold(workspace: Workspace, submission: Submission, target: Record) -> None:
    if reference := KINDS[target.kind].fold:
        load(reference)(workspace, submission, target)


def routed(candidate: Candidate) -> Candidate:
    """A convention for some paths is a rule, and a rule for none is a convention."""
    if candidate.kind in ("convention", "rule"):
        return replace(candidate, kind="rule" if candidate.paths else "convention")
    return candidate
