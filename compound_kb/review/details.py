"""What a reviewer needs to know of a new record besides its title, and what it lacks."""

import re
from collections.abc import Iterator

from compound_kb.findings import Finding
from compound_kb.records import roles
from compound_kb.records.record import Record
from compound_kb.review import guards
from compound_kb.review.model import clipped, file_name, quoted
from compound_kb.review.versions import Version
from compound_kb.search.views import WorkingView

_CAUSE = re.compile(r"(?i)\b(because|caused by|due to|root cause)\b|^#+ why\b", re.M)
_CHECK = re.compile(r"(?i)\b(verif(y|ied) (it |this )?(by|with)|regression tests?|confirmed (by|with))\b")


def of(view: WorkingView, record: Record) -> str:
    return "; ".join(filter(None, _facts(view, record)))


def _facts(view: WorkingView, record: Record) -> Iterator[str]:
    if record.kind == "guard":
        yield guards.proof(view.repo, record)
        yield guards.rule(record)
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
        "cause": parts.get("root_cause") or " " in document.value("root_cause") or _CAUSE.search(document.text),
        "check": parts.get("verify") or document.value("verify", "verification") or _CHECK.search(document.text),
    }
    if lacking := [part for part, present in has.items() if not present]:
        message = f"{quoted(record.title)} gives no {' and no '.join(lacking)}."
        yield Finding(f"no-{lacking[0]}", "warning", record.path, 1, message)
