"""The faults that a kind's row names, and broken links to lessons.

The clock plays no part, so a lapse never fails a commit.
"""

from collections.abc import Iterator

from compound_kb.check.scope import Scope
from compound_kb.findings import Finding
from compound_kb.records import lineage
from compound_kb.tables import load
from compound_kb.tables.kinds import KINDS, names


def facts(scope: Scope) -> Iterator[Finding]:
    for record in scope.view.catalog.of_kind(*names(lambda row: row.faults)):
        if record.flaw:
            continue
        for key, complaint in load(KINDS[record.kind].faults)(record):
            line = scope.line_of(record.path, f"{key}:")
            yield Finding(f"invalid-{record.kind}", "error", record.path, line, complaint, key)


def embedding(scope: Scope) -> Iterator[Finding]:
    catalog = scope.view.catalog
    for path, status in lineage.failure_statuses(scope.view.repo, catalog).items():
        if (failure := catalog.get(path)) and failure.status == "embedded" and status != "embedded":
            message = "It says `embedded`, and no proven guard covers it. Add or repair one, or run `kb sync`."
            yield Finding("not-embedded", "error", path, scope.line_of(path, "status:"), message)


def orphans(scope: Scope) -> Iterator[Finding]:
    catalog = scope.view.catalog
    for record in catalog.of_kind("rule", "regression", "guard", "failure"):
        lesson = catalog.lesson_of(record)
        if record.kind == "failure" and (lesson or "#" in record.lesson):
            continue  # it is history, and may outlive its lesson; only a file that is gone was probably renamed
        if record.live and record.lesson and not (lesson.live if lesson else scope.view.exists(record.lesson)):
            state, hint = (lesson.status, "") if lesson else ("not there", " (`kb audit --fix` follows a rename)")
            message = f"Its lesson {record.lesson} is {state}. Correct the link{hint}, or remove this {record.kind}."
            line = record.line if record.is_line else scope.line_of(record.path, "lesson:")
            yield Finding("orphan", "warning", record.file, line, message, record.path)
