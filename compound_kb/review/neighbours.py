"""The gate's view of each new record: what lies nearest, and whether it repeats or contradicts that."""

from collections.abc import Iterator, Sequence

from compound_kb.check import duplicates
from compound_kb.check.scope import Scope
from compound_kb.findings import Finding
from compound_kb.records.candidate import Candidate
from compound_kb.records.catalog import Catalog
from compound_kb.records.record import Record
from compound_kb.review import versions
from compound_kb.review.model import Entry, quoted
from compound_kb.search.similarity import Corpus, Words
from compound_kb.search.views import WorkingView
from compound_kb.tables.kinds import INSTRUCTIONS
from compound_kb.writing.gate import statements
from compound_kb.writing.gate.verdict import Verdict, contradiction, is_copy

_WORTH_NAMING = 0.1
_SAME_SUBJECT = 0.5  # for one sentence, which shares a word or two with many


def compare(view: WorkingView, entries: Sequence[Entry]) -> Iterator[Finding]:
    """Give each new entry its nearest older record, and yield the warnings."""
    added = {entry.record.path: entry for entry in entries if entry.change in ("new", "reversed")}
    records = [entry.record for entry in added.values() if entry.record.live]
    judged = (
        *duplicates.verdicts(Scope(view), view.index, [record.path for record in records]),
        *_documents(view, [record for record in records if record.kind == "decision"]),
        *_documents(view, [record for record in records if record.kind == "checklist"]),
        # What was promoted from a lesson repeats it on purpose.
        *_statements(view, [r for r in records if r.kind in ("convention", "rule") and not r.lesson]),
    )
    for record, verdict in judged:
        entry, bar = added[record.path], _SAME_SUBJECT if record.kind in INSTRUCTIONS else _WORTH_NAMING
        older = (each for each in verdict.neighbours if each.score >= bar and each.record.path not in added)
        if entry.change == "new" and (nearest := next(older, None)):
            entry.other, entry.likeness = nearest.record, nearest.score
        if code := _fault(view.catalog, record, verdict):
            other = verdict.neighbours[0].record
            verb = {"copy": "is a copy of", "contradiction": "may contradict", "likely-duplicate": "may repeat"}[code]
            evidence = f" ({verdict.evidence})" if verdict.evidence else ""
            message = f"{quoted(record.title)} {verb} {quoted(other.title)}{evidence}."
            yield Finding(code, "warning", record.file, record.line, message, other.path)


def _fault(catalog: Catalog, record: Record, verdict: Verdict) -> str:
    if record.kind == "solution":
        finding = duplicates.finding_for(catalog, record, verdict)
        return finding.code if finding else ""
    if verdict.answer not in ("same", "opposite") or catalog.told_apart(record, verdict.neighbours[0].record):
        return ""
    return "contradiction" if verdict.answer == "opposite" else "likely-duplicate"


def _documents(view: WorkingView, new: list[Record]) -> Iterator[tuple[Record, Verdict]]:
    """The gate asks about any decision on a known subject, which is too often for a warning."""
    if not new:
        return
    corpus = Corpus(view.index, (new[0].kind,))
    for record in new:
        corpus.replace_file(record.path, [])
    for record in new[-duplicates.MAX_GATED :]:
        parsed = versions.read(view, record.path)[0].parsed
        words = Words.of(parsed.facets)
        neighbours = corpus.nearest(words)
        corpus.replace_file(record.path, [parsed])
        verdict = Verdict("new", "", neighbours)
        if neighbours:
            nearest = neighbours[0].record
            if contradiction(f"{record.title}\n{record.gist}", f"{nearest.title}\n{nearest.gist}"):
                verdict = verdict._replace(answer="opposite")
            elif is_copy(corpus, words, neighbours[0]):
                verdict = verdict._replace(answer="same")
        yield record, verdict


def _statements(view: WorkingView, new: list[Record]) -> Iterator[tuple[Record, Verdict]]:
    if not new:
        return
    corpus, titles = Corpus(view.index, INSTRUCTIONS), {record.title for record in new}
    files = {record.file for record in view.catalog if record.kind in INSTRUCTIONS and record.title in titles}
    stored = {file: [version.parsed for version in versions.read(view, file)] for file in files}
    for file, parsed in stored.items():
        corpus.replace_file(file, [each for each in parsed if each.record.title not in titles])
    for record in new[-duplicates.MAX_GATED :]:
        yield record, statements.judge(corpus, Candidate(record.kind, record.title, paths=record.paths))
