"""The gate, applied to lessons that were written by hand."""

from collections import Counter
from collections.abc import Iterator

from compound_kb.check.pairs import copy_finding, cure_for_twins
from compound_kb.check.scope import Scope
from compound_kb.findings import Finding
from compound_kb.records import readers
from compound_kb.records.candidate import Candidate
from compound_kb.records.catalog import Catalog
from compound_kb.records.record import Parsed, Record
from compound_kb.search.alike import alike_pairs
from compound_kb.search.index import Index
from compound_kb.search.schema import OWN
from compound_kb.search.similarity import Corpus, Words
from compound_kb.text import plain_words
from compound_kb.writing.gate import solutions
from compound_kb.writing.gate.verdict import Verdict

MAX_GATED = 200  # judging each against those before it is quadratic
_WORTH_JUDGING = 0.2  # likeness
_COPY = 0.9
_LIKELY = 0.45


def as_candidate(parsed: Parsed) -> Candidate:
    record, facets = parsed
    return Candidate(
        record.kind,
        record.title,
        problem=facets.problem,
        root_cause=facets.remedy,
        fix=record.gist,
        verify=facets.rest,
        symptoms=record.symptoms,
        tags=[facets.head],
        paths=record.paths,
    )


def among_new(scope: Scope, index: Index, added: list[str]) -> Iterator[Finding]:
    catalog = scope.view.catalog
    new = [record.path for record in _lessons(catalog, added)]
    if len(new) > MAX_GATED:
        likeness = _likeness_to_nearest(catalog, index)
        new = sorted(filter(likeness.__contains__, new), key=lambda path: -likeness[path])[:MAX_GATED]
    found = (finding_for(catalog, *judged) for judged in verdicts(scope, index, new, _LIKELY))
    return filter(None, found)


def _lessons(catalog: Catalog, paths: list[str]) -> list[Record]:
    return [record for path in paths if (record := catalog.get(path)) and record.kind == "solution" and record.live]


def _likeness_to_nearest(catalog: Catalog, index: Index) -> dict[str, float]:
    """For each lesson that is like another. A shared title or error counts as 1."""
    paths = dict(index.rows(f"select id, path from records where kind = 'solution' and live and {OWN}"))
    keys = list(paths)
    pairs = alike_pairs((Words(*index.terms_of(key)) for key in keys), _WORTH_JUDGING) if keys else ()
    likeness: dict[str, float] = {}
    for one, other, score in sorted(pairs, key=lambda pair: pair[2]):
        likeness[paths[keys[one]]] = likeness[paths[keys[other]]] = score
    repeated = "select shape from errors group by shape having count(*) > 1"
    erring = index.rows(f"select path from errors join records using (id) where shape in ({repeated})")
    titles = {record.path: plain_words(record.title) for record in catalog.of_kind("solution")}
    uses = Counter(titles.values())
    titled = [path for path, title in titles.items() if uses[title] > 1]
    return likeness | dict.fromkeys([*titled, *(path for (path,) in erring)], 1.0)


def verdicts(scope: Scope, index: Index, added: list[str], worth_asking: float = 0) -> Iterator[tuple[Record, Verdict]]:
    """Judge each added lesson against those that were there before it."""
    catalog, layout = scope.view.catalog, scope.view.repo.layout
    new = _lessons(catalog, added)
    if not new:
        return
    new = sorted(new, key=lambda record: (record.date, len(record.path), record.path))[-MAX_GATED:]
    corpus = Corpus(index, ("solution",))
    drafts = [path for path in corpus.files if not catalog.get(path)]
    for path in [*drafts, *(record.path for record in new)]:
        corpus.replace_file(path, [])
    for record in new:
        (parsed,) = readers.read_file(layout, record.path, scope.view.content(record.path) or b"")
        verdict = solutions.compare(corpus, as_candidate(parsed), worth_asking)
        corpus.replace_file(record.path, [parsed])
        yield record, verdict


def finding_for(catalog: Catalog, record: Record, verdict: Verdict) -> Finding | None:
    titled = (each.record for each in verdict.neighbours if plain_words(each.record.title) == plain_words(record.title))
    if verdict.answer in ("new", "unsure") and (twin := next(titled, None)) and not catalog.told_apart(record, twin):
        message = f"{twin.path} has the same title. {cure_for_twins(record, twin)}"
        return Finding("likely-duplicate", "warning", record.path, 1, message)
    if verdict.answer == "new" or catalog.told_apart(record, (nearest := verdict.neighbours[0]).record):
        return None
    if verdict.certain and nearest.score >= _COPY:
        return copy_finding(record, nearest.record)
    if verdict.answer == "unsure" and nearest.score < _LIKELY and not verdict.same_error:
        return None
    cure = cure_for_twins(record, nearest.record)
    code = "contradiction" if verdict.answer == "opposite" else "likely-duplicate"
    return Finding(code, "warning", record.path, 1, f"{verdict.reason} {cure}")
