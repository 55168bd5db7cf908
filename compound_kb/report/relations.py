"""How records replace and amend each other, seen from both ends."""

from collections import defaultdict
from typing import NamedTuple

from compound_kb.records.catalog import Catalog
from compound_kb.records.decisions.names import name_of
from compound_kb.records.record import Record


class Link(NamedTuple):
    record: Record
    depth: int  # 0 for the last word; each other was replaced by the nearest link above it that is less deep


def number_of(record: Record) -> str:
    """A decision's number as people say it: `ADR-32`, or with its log's own prefix."""
    name = name_of(record.path) if record.kind == "decision" else None
    if not name or name.number is None:
        return ""
    return f"{name.prefix.strip('-_ ').upper() or 'ADR'}-{name.number}"


class Relations:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._replaces: dict[str, list[Record]] = defaultdict(list)
        self._amends: dict[str, list[Record]] = defaultdict(list)
        self._amended_by: dict[str, list[Record]] = defaultdict(list)
        for old in catalog:
            for new in catalog.successors(old):
                self._replaces[new.path].append(old)
            for new in catalog.amenders(old):
                self._amends[new.path].append(old)
                self._amended_by[old.path].append(new)

    def of(self, record: Record) -> dict[str, list[Record]]:
        """By the label that the page gives them. Each record comes once, under the first label that fits."""
        catalog, lesson = self._catalog, self._catalog.lesson_of(record)
        successors, in_force = catalog.successors(record), self._in_force_after(record)
        would = "Would " if record.status in ("proposed", "rejected") else ""
        groups = {
            "Replaced by": successors,
            "In force now": in_force,
            "Amended by": [*self._amended_by[record.path], *catalog.linked(record, record.amended_by)],
            "Replaces": self._replaces[record.path],
            "Would amend" if would else "Amends": [*self._amends[record.path], *catalog.linked(record, record.amends)],
            "Would replace" if would else "Says it replaces": catalog.linked(record, record.supersedes),
            "Lesson": [lesson] if lesson else [],
        }
        placed: dict[str, str] = {}
        found: dict[str, list[Record]] = defaultdict(list)
        for label, others in groups.items():
            for other in others:
                if other.path not in placed:
                    placed[other.path] = label
                    found[label].append(other)
        return found

    def dead_end(self, record: Record) -> str:
        """Why following a superseded record leads to nothing that is in force, if it does."""
        if record.status != "superseded" or self._in_force_after(record):
            return ""
        if self._catalog.successors(record):
            return "Nothing: what replaced it is no longer in force either."
        if record.superseded_by:
            return f"Unknown: it names {', '.join(record.superseded_by)}, which is not in this repository."
        return "Unknown: no record is named as its replacement."

    def chains(self) -> list[list[Link]]:
        """Each decision that replaced others, with all that came before it. The latest first."""
        newer = [each for each in self._catalog.of_kind("decision") if self._replaces[each.path]]
        found: list[list[Link]] = []
        shown: set[str] = set()
        # Decisions that replace each other in a ring have no last word, so any of them leads.
        for record in sorted(newer, key=lambda each: bool(self._catalog.successors(each))):
            if record.path not in shown:
                found.append(self._behind(record))
                shown |= {link.record.path for link in found[-1]}
        return sorted(found, key=lambda chain: (chain[0].record.date, chain[0].record.path), reverse=True)

    def _in_force_after(self, record: Record) -> list[Record]:
        """More than one where a decision was split."""
        reached = {record.path: record}
        waiting = [record]
        while waiting:
            following = [each for each in self._catalog.successors(waiting.pop()) if each.path not in reached]
            reached |= {each.path: each for each in following}
            waiting += following
        return [each for each in reached.values() if each.live and each is not record]

    def _behind(self, last: Record) -> list[Link]:
        chain: dict[str, Link] = {}
        waiting = [Link(last, 0)]
        while waiting:
            link = waiting.pop()
            if chain.setdefault(link.record.path, link) is link:
                waiting += [Link(earlier, link.depth + 1) for earlier in self._replaces[link.record.path]]
        return list(chain.values())
