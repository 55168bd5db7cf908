"""Each decision that replaced others, with all that came before it."""

from collections import defaultdict
from typing import NamedTuple

from compound_kb.records.catalog import Catalog
from compound_kb.records.record import Record


class Link(NamedTuple):
    record: Record
    depth: int  # 0 for the last word; each other was replaced by the nearest link above it that is less deep


def of(catalog: Catalog) -> list[list[Link]]:
    """The latest first."""
    replaced: dict[str, list[Record]] = defaultdict(list)
    for record in catalog.of_kind("decision"):
        for successor in catalog.successors(record):
            replaced[successor.path].append(record)
    outdated = {record.path for records in replaced.values() for record in records}
    found: list[list[Link]] = []
    shown: set[str] = set()
    # Decisions that replace each other in a ring have no last word, so any of them leads.
    for path in sorted(replaced, key=lambda path: path in outdated):
        if path not in shown:
            found.append(_behind(catalog.find(path), replaced))
            shown |= {link.record.path for link in found[-1]}
    return sorted(found, key=lambda chain: (chain[0].record.date, chain[0].record.path), reverse=True)


def _behind(last: Record, replaced: dict[str, list[Record]]) -> list[Link]:
    chain: dict[str, Link] = {}
    waiting = [Link(last, 0)]
    while waiting:
        link = waiting.pop()
        if chain.setdefault(link.record.path, link) is link:
            waiting += [Link(earlier, link.depth + 1) for earlier in replaced.get(link.record.path, ())]
    return list(chain.values())
