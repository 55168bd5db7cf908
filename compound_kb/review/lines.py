"""Conventions, terms and boot lines. A line is known by its words, so moving or copying it changes nothing."""

import posixpath
from collections.abc import Iterable, Iterator

from rapidfuzz import fuzz, process

from compound_kb.records.catalog import Catalog
from compound_kb.records.record import Record
from compound_kb.review.model import Entry, quoted
from compound_kb.review.versions import Versions
from compound_kb.text import plain_words
from compound_kb.writing.gate.verdict import contradiction

_REWORDED = 70  # of 100
_RELATED = 40


def _by_words(records: Iterable[Record]) -> dict[tuple[str, str], Record]:
    found: dict[tuple[str, str], Record] = {}
    for record in sorted(records, key=lambda record: (record.file != "CLAUDE.md", record.file, record.line)):
        package = posixpath.dirname(record.file).removesuffix(".claude")
        found.setdefault((package, plain_words(f"{record.title} {record.gist}")), record)
    return found


def entries(catalog: Catalog, versions: Versions) -> Iterator[Entry]:
    lines = [record for record in catalog if record.is_line]
    before = _by_words([*versions.old_lines, *(line for line in lines if line.file not in versions.line_files)])
    after = _by_words(lines)
    gone = {key: record for key, record in before.items() if key not in after}
    for key, record in after.items():
        if key in before:
            continue
        titles = {other: old.title.lower() for other, old in gone.items() if other[0] == key[0]}
        closest = process.extractOne(record.title.lower(), titles, scorer=fuzz.token_sort_ratio, score_cutoff=_RELATED)
        if not closest:
            yield Entry("new", record)
            continue
        _, likeness, old_key = closest
        if contradiction(record.title, gone[old_key].title):
            yield Entry("reversed", record, other=gone.pop(old_key))
        elif likeness >= _REWORDED:
            old = gone.pop(old_key)
            yield Entry("edited", record, f"was {quoted(old.gist if old.title == record.title else old.title, 90)}")
        else:
            yield Entry("new", record)
    yield from (Entry("removed", record) for record in gone.values())
