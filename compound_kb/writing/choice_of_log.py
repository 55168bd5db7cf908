"""Which of a repository's decision logs a new decision is for."""

import posixpath
import re

from compound_kb.records import globs
from compound_kb.records.candidate import Submission
from compound_kb.records.catalog import AmbiguousRef
from compound_kb.search import lookup
from compound_kb.writing.gate.verdict import Verdict, first
from compound_kb.writing.workspace import Workspace


def spoken_for(workspace: Workspace, submission: Submission) -> str:
    """By its paths, or else by the folder that it was handed in from. Empty if they lead to no one package."""
    repo, folder = workspace.repo, submission.folder or ""
    if len(repo.layout.logs) == 1:
        return ""
    places = []
    for start in filter(None, map(globs.fixed_start, submission.candidate.paths)):
        # `src/**`, typed in a package, means that package's.
        is_from_here = repo.path(posixpath.join(folder, start)).exists() or not repo.path(start.split("/")[0]).exists()
        places.append(repo.relative(posixpath.join(folder if is_from_here else "", start)) or "")
    return repo.layout.log_near(posixpath.commonpath(places) if places else folder)


def minding(workspace: Workspace, submission: Submission, verdict: Verdict) -> Verdict:
    """The gate goes by words. Two packages may each decide the same, and neither retires the other's unasked."""
    layout, catalog = workspace.repo.layout, workspace.catalog
    if len(layout.logs) == 1 or not verdict.certain or submission.answer.into:
        return verdict
    log, best = spoken_for(workspace, submission), verdict.neighbours[0]
    number = re.search(r"(?i)\b(?:adr|decision)[- #]*(\d+)\b", submission.candidate.reverses)
    if number and verdict.answer == "opposite" and not submission.answer:
        meant = lookup.changeable(catalog, layout, number[1], log)
        if meant.path != best.record.path:
            raise AmbiguousRef(number[0], [meant, best.record])
    if not log or layout.log_of(best.record.path) == log:
        return verdict
    own = [each for each in verdict.neighbours if layout.log_of(each.record.path) == log]
    if verdict.answer == "same" and (twin := next((n for n in own if n.record.title == best.record.title), None)):
        return verdict._replace(reason=f"{twin.record.path} records it.", neighbours=first(twin, verdict.neighbours))
    return Verdict("unsure", f"{verdict.reason} But that is in another log than {log}.", verdict.neighbours)
