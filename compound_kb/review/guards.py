"""What a guard's proof is worth. Patterns are tried on their examples as they are read; a script is never run."""

from collections.abc import Iterator, Sequence

from compound_kb.findings import Finding
from compound_kb.guards import protection
from compound_kb.guards.reader import guard_of
from compound_kb.guards.types.script import Script
from compound_kb.records.record import Record
from compound_kb.repo.changes import Change
from compound_kb.repo.repository import Repo
from compound_kb.review.model import clipped, file_name, quoted
from compound_kb.search.views import WorkingView
from compound_kb.text import counted


def rule(guard: Record) -> str:
    subject = guard.fact("pattern") or guard.fact("script")
    return f"{clipped(guard.fact('type'), 20)} {file_name(clipped(subject, 50))}" if subject else ""


def proof(repo: Repo, guard: Record) -> str:
    if not protection.protects(repo, guard):
        return f"no protection: {_weakness(repo, guard)}"
    bad, good = (len(guard.facts.get(key, ())) for key in ("bad", "good"))
    by = " by its author" if guard.fact("script") else ""
    return f"proven{by}: catches {counted(bad, 'bad example')}, passes {good} good"


def _weakness(repo: Repo, guard: Record) -> str:
    if guard.status != "proven" and not guard.fact("fault"):
        return guard.status
    why = guard.fact("fault") or protection.why_dead(guard_of(guard, repo.layout), protection.tracked(repo))
    return clipped(why.partition(". ")[0], 120).rstrip(".") or "its script changed after it was proven"


def disabled(view: WorkingView, changes: Sequence[Change]) -> Iterator[Finding]:
    """Guards that the branch leaves as they are, and yet puts out of action."""
    changed = {path for change in changes for path in (change.path, change.before)}
    gone = [change.before for change in changes if change.status in "DR"]
    for record in view.catalog.of_kind("guard"):
        if record.status == "proven" and record.path not in changed:
            guard = guard_of(record, view.repo.layout)
            affected = (isinstance(guard, Script) and guard.file in changed) or any(map(guard.covers, gone))
            if affected and not protection.protects(view.repo, record):
                message = f"The guard {quoted(record.title)} no longer protects: {_weakness(view.repo, record)}."
                yield Finding("disabled-guard", "warning", record.path, 1, message)
