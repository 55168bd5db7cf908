"""Decisions that share a number, and which of them may keep it."""

import math
from collections import defaultdict
from typing import NamedTuple

from compound_kb.records.catalog import Catalog
from compound_kb.records.decisions.names import place_of, series_of
from compound_kb.records.record import Record
from compound_kb.repo import changes, settings
from compound_kb.repo.repository import Repo
from compound_kb.sync import history


class Clash(NamedTuple):
    records: list[Record]  # in the order in which they reached the default branch
    newcomers: list[Record]  # those that kb may renumber: not the first, nor one from before it was set up
    annexes: dict[str, str]  # each with the decision that it belongs to, if it says


def find(repo: Repo, catalog: Catalog) -> list[Clash]:
    by_number = defaultdict(list)
    for record in catalog.of_kind("decision"):
        by_number[series_of(record.path)].append(record)
    shared = [(series[0], records) for series, records in by_number.items() if series and len(records) > 1]
    annexes = {series_of(records[0].path): _annexes(repo, catalog, records) for _, records in shared}
    shared = [
        (folder, decisions)
        for folder, records in shared
        if len(decisions := [each for each in records if each.path not in annexes[series_of(each.path)]]) > 1
    ]
    if not shared:
        return []
    git, adoption = repo.git, changes.adoption(repo)
    branches = [*history.trunks(git), *changes.parents(repo)]
    added = {folder: [history.order_added(git, each, folder) for each in branches] for folder in dict(shared)}
    published = branches[0] if branches and branches[0].startswith("origin/") else ""
    before_kb = adoption if repo.path(settings.FILE).exists() else published
    from_before_kb = git.entries(added, before_kb) if before_kb else {}
    clashes = []
    for folder, records in shared:
        order = {record.path: [each.get(record.path, math.inf) for each in added[folder]] for record in records}
        first, *later = records = sorted(
            records, key=lambda record: (order[record.path], record.line, record.date, record.path)
        )
        # With no history from before kb, two that came in one commit are taken for an imported log.
        may_be_imported = bool(branches) and not adoption and math.inf not in order[first.path]
        newcomers = [record for record in later if record.path not in from_before_kb and _can_move(record)]
        if may_be_imported:
            newcomers = [record for record in newcomers if order[record.path] != order[first.path]]
        clashes.append(Clash(records, newcomers, annexes[series_of(first.path)]))
    return clashes


def _can_move(record: Record) -> bool:
    """Renumbering rewrites markdown's headings and links, and moves one file."""
    return place_of(record.path).is_markdown_file


def _annexes(repo: Repo, catalog: Catalog, namesakes: list[Record]) -> dict[str, str]:
    """A bare file is no annex if it and the decision were written on branches that could not see each other."""
    found = catalog.annexes_among(namesakes)
    decisions = [record.path for record in namesakes if record.path not in found]
    doubted = [path for path, annex in found.items() if annex.by_form_alone]
    sides = changes.parents(repo) if doubted else []
    paths = [*decisions, *doubted]
    commits = (
        repo.git.log("--format=%H", "--no-renames", "--diff-filter=A", *sides, "--", *paths).split() if sides else []
    )
    trees = [repo.git.entries(paths, commit).keys() for commit in commits] if len(commits) > 1 else []
    apart = {
        path
        for path in doubted
        if any(path in tree for tree in trees) and not any(path in tree and tree & set(decisions) for tree in trees)
    }
    return {path: annex.owner for path, annex in found.items() if path not in apart}
