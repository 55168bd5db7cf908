"""Faults between records: half a supersede pair, a repeated number, a copy."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from operator import attrgetter

from compound_kb.check.scope import Scope
from compound_kb.findings import Finding
from compound_kb.records.decisions.names import number_of, place_of
from compound_kb.records.record import Record
from compound_kb.sync import clashes
from compound_kb.tables.kinds import KINDS, KINDS_WITH_A_STORE


def supersessions(scope: Scope) -> Iterator[Finding]:
    paired = [record for record in scope.view.catalog if record.supersedes or record.status == "superseded"]
    for record in paired:
        for about, message in (*_as_successor(scope, record), *_as_predecessor(scope, record)):
            yield Finding("half-pair", "error", record.file, _status_line(scope, record), message, about)


def _status_line(scope: Scope, record: Record) -> int:
    return record.line if record.is_entry else scope.line_of(record.file, "supersede", "supercede", "replace", "status")


def _as_successor(scope: Scope, record: Record) -> Iterator[tuple[str, str]]:
    if record.status in ("proposed", "rejected"):
        return  # it replaces nothing until it is accepted
    for written in record.supersedes:
        replaced = scope.view.catalog.linked(record, [written])
        if not replaced:
            yield written, f"It supersedes `{written}`, which is not there. Correct the reference, or add that file."
        elif all(old.live or old.own_status for old in replaced):
            old = replaced[0]
            yield (
                written,
                f"It supersedes {old.path}, which is still {old.own_status or old.status}. "
                "Mark that one superseded by this one, and stage both.",
            )


def _as_predecessor(scope: Scope, record: Record) -> Iterator[tuple[str, str]]:
    if record.status != "superseded" or record.own_status:
        return
    catalog = scope.view.catalog
    successors = catalog.successors(record)
    if not successors or (record.superseded_by and not catalog.linked(record, record.superseded_by)):
        named = (
            f"by `{record.superseded_by[0]}`, which is not there" if record.superseded_by else "and names no successor"
        )
        yield "", f"It is superseded {named}. Add and name the record that replaces it, or call it deprecated."
    elif not any(_mentions(scope, successor, record) for successor in successors):
        yield "back", f"It is superseded by {successors[0].path}, which does not say so. Add a `Supersedes` link there."


def _mentions(scope: Scope, successor: Record, old: Record) -> bool:
    if old in scope.view.catalog.linked(successor, successor.supersedes):
        return True
    text, number = scope.document(successor.file).text, number_of(old.path)
    by_number = number is not None and re.search(
        rf"(?i)(?:super[sc]ed|replac)[^\n]{{0,80}}?(?<![\d-])(?:[a-z]+-)?0*{number}(?![\d-])", text
    )
    return posixpath.basename(old.path) in text or bool(by_number)


def rival_successors(scope: Scope) -> Iterator[Finding]:
    """Two branches replaced one record, each in its own way. A split is different: there the record names both."""
    catalog = scope.view.catalog
    claims: dict[str, list[Record]] = defaultdict(list)
    for record in catalog:
        if record.supersedes and record.status not in ("proposed", "rejected"):
            for written in record.supersedes:
                replaced = catalog.linked(record, [written])
                if len(replaced) == 1 and record not in claims[replaced[0].path]:
                    claims[replaced[0].path].append(record)
    for path, claimants in claims.items():
        old = catalog.get(path)
        named = catalog.linked(old, old.superseded_by) if old and len(claimants) > 1 else []
        heirs = [heir for heir in map(catalog.live_successor, named) if heir]
        for claimant in claimants if heirs else ():
            rival = catalog.live_successor(claimant)
            # One that claims to replace the other successor too was written knowing of it.
            if rival and not any(each in heirs for each in (rival, *catalog.linked(rival, rival.supersedes))):
                message = (
                    f"It is superseded twice, by {heirs[0].path} and by {rival.path}. Replace both with "
                    f"`kb add {rival.kind} NEW-TITLE --supersedes {heirs[0].path} --supersedes {rival.path}`, "
                    "or if both stand, name both here as its successors."
                )
                assert old
                yield Finding("superseded-twice", "error", old.file, _status_line(scope, old), message, claimant.path)


def numbers(scope: Scope) -> Iterator[Finding]:
    for (first, *others), newcomers, _ in clashes.find(scope.view.repo, scope.view.catalog):
        for record in others:
            cure = (
                "Run `kb sync`, which gives this one the next free number."
                if record in newcomers
                else "Give this one the next free number; `kb sync` leaves alone what it did not see arrive."
                if place_of(record.path).is_markdown_file
                else "Give this one the next free number; `kb sync` renumbers only a markdown file of its own."
            )
            message = f"Number {number_of(record.path)} is taken by {first.path} too. {cure}"
            about = record.path if record.is_entry else ""
            yield Finding("repeated-number", "error", record.file, record.line, message, about, other=first.path)


def copies(scope: Scope) -> Iterator[Finding]:
    catalog, by_text = scope.view.catalog, defaultdict(list)
    stored = catalog.of_kind(*KINDS_WITH_A_STORE)
    uses = Counter(map(attrgetter("fingerprint"), stored))
    for record in stored:
        if uses[record.fingerprint] > 1 and record.fingerprint and record.live:
            # Each log may open with the same decision to keep one.
            by_text[record.kind, scope.view.repo.layout.log_of(record.path), record.fingerprint].append(record)
    for records in by_text.values():
        for record, other in _blamed(scope, records) if len(records) > 1 else ():
            if not catalog.told_apart(record, other):
                yield copy_finding(record, other)


def copy_finding(record: Record, other: Record) -> Finding:
    message = f"It is a copy of {other.path}. {cure_for_twins(record, other)}"
    return Finding("copy", "error", record.file, record.line, message, other=other.path)


def cure_for_twins(record: Record, other: Record) -> str:
    join = f"Join them with `kb merge {other.path} {record.path}`" if KINDS[record.kind].merges else "Delete this one"
    if record.is_entry or not record.path.lower().endswith((".md", ".mdc")):
        return f"{join}, or say in its text how it differs."  # it has no frontmatter
    return f"{join}, or if they differ say `distinct_from: {other.path}` in the frontmatter."


def _blamed(scope: Scope, records: list[Record]) -> list[tuple[Record, Record]]:
    """Of records that clash, the one that was there first is not at fault."""
    original, *others = sorted(records, key=lambda r: (r.path in (scope.changed or ()), r.date, len(r.path), r.path))
    return [(record, original) for record in others]
