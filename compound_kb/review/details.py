"""What a reviewer needs to know of a record besides its title: its facts, what it lacks, and a guard's proof."""

import re
from collections.abc import Iterator, Sequence

from compound_kb.findings import Finding
from compound_kb.guards import protection
from compound_kb.guards.reader import guard_of
from compound_kb.guards.types.script import Script
from compound_kb.records import roles
from compound_kb.records.record import Record
from compound_kb.repo.changes import Change
from compound_kb.repo.repository import Repo
from compound_kb.review.model import clipped, file_name, quoted
from compound_kb.review.versions import Version
from compound_kb.search.views import WorkingView
from compound_kb.text import counted

_SECTIONS = {"cause": "Root cause", "check": "How to verify"}
_CAUSE = re.compile(r"(?i)\b(because|caused by|due to|root cause)\b|^#+ why\b", re.M)
_CHECK = re.compile(r"(?i)\b(verif(y|ied) (it |this )?(by|with)|regression tests?|confirmed (by|with))\b")


def of(view: WorkingView, record: Record) -> str:
    return "; ".join(filter(None, _facts(view, record)))


def _facts(view: WorkingView, record: Record) -> Iterator[str]:
    if record.kind == "guard":
        yield guard_proof(view.repo, record)
        yield _guard_rule(record)
    elif record.status not in ("active", "accepted", "open", "pending", "unknown"):
        yield record.status
    if record.kind == "hold":
        yield f"until {clipped(record.fact('expires'), 20) or 'no set day'}"
        yield record.fact("release_when") and f"released when {quoted(record.fact('release_when'), 50)}"
    elif record.kind == "prediction":
        yield f"confidence {clipped(record.fact('confidence'), 10)}, due {clipped(record.fact('due'), 20)}"
    elif record.kind == "conflict":
        sides = dict.fromkeys(filter(None, map(record.fact, ("first_in", "second_in"))))
        yield " and ".join(clipped(side, 50) for side in sides)
    if record.kind in ("rule", "guard", "hold") and record.paths:
        more = f" and {len(record.paths) - 1} more" if record.paths[1:] else ""
        yield f"for {file_name(clipped(record.paths[0], 50))}{more}"
    if lesson := view.catalog.lesson_of(record):
        yield f"{'repeats' if record.kind == 'failure' else 'enforces'} {quoted(lesson.title, 60)}"


def gaps(version: Version) -> Iterator[Finding]:
    record, document = version.record, version.document
    parts = roles.text_by_role(document)
    # Advice that tells of no problem has no cause to give.
    if record.kind != "solution" or not record.live or not (record.symptoms or {"problem", "symptoms"} & parts.keys()):
        return
    has = {
        "cause": parts.get("root_cause") or _CAUSE.search(document.text),
        "check": parts.get("verify") or document.value("verify", "verification") or _CHECK.search(document.text),
    }
    if lacking := [part for part, present in has.items() if not present]:
        sections = " and ".join(f"a “{_SECTIONS[part]}” section" for part in lacking)
        message = f"{quoted(record.title)} gives no {' and no '.join(lacking)}. Add {sections}."
        yield Finding(f"no-{lacking[0]}", "warning", record.path, 1, message)


def _guard_rule(guard: Record) -> str:
    subject = guard.fact("pattern") or guard.fact("script")
    return f"{clipped(guard.fact('type'), 20)} {file_name(clipped(subject, 50))}" if subject else ""


def guard_proof(repo: Repo, guard: Record) -> str:
    """Patterns are tried on their examples as they are read; a script is never run."""
    if not protection.protects(repo, guard):
        return f"not to be relied on: {_weakness(repo, guard)}"
    bad, good = (len(guard.facts.get(key, ())) for key in ("bad", "good"))
    by = " by its author" if guard.fact("script") else ""
    return f"proven{by}: catches {counted(bad, 'bad example')}, passes {good} good"


def _weakness(repo: Repo, guard: Record) -> str:
    if guard.status != "proven" and not guard.fact("fault"):
        return guard.status
    why = guard.fact("fault") or protection.why_dead(guard_of(guard, repo.layout), protection.tracked(repo))
    return clipped(why.partition(". ")[0], 120).rstrip(".") or "its script changed after it was proven"


def disabled_guards(view: WorkingView, changes: Sequence[Change]) -> Iterator[Finding]:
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
