"""Guard files that fail their proof, or can no longer fire. `enforcement` runs the sound ones."""

from collections.abc import Iterator, Mapping

from compound_kb.findings import Finding
from compound_kb.guards import protection, reader, strays
from compound_kb.guards.types.script import Script
from compound_kb.records.document import Document
from compound_kb.search.views import GitView, View


def soundness(view: View, documents: Mapping[str, Document]) -> Iterator[Finding]:
    """Of the guards among these documents."""
    records = [each for each in view.catalog.of_kind("guard") if each.live and each.path in documents]
    for record in (record for record in records if not record.flaw):
        guard, document = reader.guard_of(record, view.repo.layout), documents[record.path]
        if guard.fault:
            yield Finding("broken-guard", "error", record.path, guard.fault_line, guard.fault, guard.fault)
            continue
        for key, message, _ in strays.ignored(guard, document):
            line = reader.line_of(document, key, None)
            yield Finding("unknown-guard-key", "warning", record.path, line, message, key)
        present = view.paths if isinstance(view, GitView) else protection.tracked(view.repo)
        if isinstance(guard, Script) and not view.exists(guard.file):
            line = reader.line_of(document, "script")
            yield Finding("dead-guard", "error", record.path, line, protection.why_dead(guard, ()))
        elif why := protection.why_dead(guard, present):
            yield Finding("dead-guard", "warning", record.path, reader.line_of(document, "paths"), why)
        elif not (guard.fact("bad") and guard.fact("good")):
            message = (
                "It runs, but it is unproven: nothing shows that it is right. Give it a `bad` and a `good` example."
            )
            yield Finding("unproven-guard", "warning", record.path, 1, message)
        elif isinstance(guard, Script) and guard.fact("proved") != guard.stamp(view.content(guard.file) or b""):
            message = f"It is not proven with {guard.file} as that now reads. Read it, then run `kb prove --trust`."
            yield Finding("unproven-guard", "warning", record.path, reader.line_of(document, "script"), message)
