"""Solutions and checklists: a file each, shaped like its neighbours."""

import posixpath
import re
from collections import Counter
from functools import partial
from typing import Any

from compound_kb import clock
from compound_kb.records import common, header, markup, roles, template
from compound_kb.records.document import Document
from compound_kb.records.record import Record
from compound_kb.text import plain_words, slugify
from compound_kb.writing.homes.order import Order
from compound_kb.writing.workspace import Workspace

_IMITATED = 12
_KEYS_SET_BY_FOLDER = ("category", "problem_type", "type")


def create_solution(workspace: Workspace, order: Order) -> str:
    candidate = order.candidate
    stored = sorted(workspace.catalog.of_kind("solution"), key=lambda record: (record.date, record.path))
    folder = _folder(workspace, order, stored)
    beside = [record for record in stored if posixpath.dirname(record.path) == folder]
    neighbours = [document for _, document in workspace.neighbours(beside or stored, _IMITATED)]
    path = workspace.free_name(folder, _dated(slugify(candidate.title), beside or stored))

    def usual(*keys: str) -> str:
        return max(keys, key=lambda key: sum(key in document.meta for document in neighbours))

    meta: dict[str, Any] = {
        "title": candidate.title,
        usual(*common.DATE_KEYS): header.day(order.submission.sightings[0].date),
        **_implied_by_folder(neighbours if beside else []),
        usual("area", "module"): candidate.area,
        usual("tags", "keywords"): candidate.tags,
        usual("symptoms", "errors", "error_messages"): candidate.symptoms,
        "applies_when": candidate.applies_when,
        "paths": candidate.paths,
        "error_class": candidate.error_class,
        "basis": candidate.basis or "inferred",
        "checklist": next((each.path for each in _same_area(workspace, "checklist", candidate.area)), ""),
        **order.bookkeeping(),
    }
    values = {
        name: markup.paragraphs(getattr(candidate, name)) for name in ("text", "problem", "root_cause", "fix", "verify")
    }
    values |= {name: markup.bullets(getattr(candidate, name)) for name in ("failed_attempts", "prevention")}
    headings = {role: heading for role, heading in roles.usual_headings(neighbours).items() if role in values}
    body = template.render(workspace.repo, "solution", {"title": markup.inline(candidate.title), **values}, headings)
    workspace.create(path, meta, body, neighbours)
    return path


def create_checklist(workspace: Workspace, order: Order) -> str:
    candidate = order.candidate
    path = workspace.free_name(workspace.repo.layout.stores["checklist"].folder, slugify(candidate.title))
    meta = {
        "title": candidate.title,
        "date": header.day(clock.today()),
        "area": candidate.area,
        "tags": candidate.tags,
        "applies_when": candidate.applies_when,
        "paths": candidate.paths,
        **order.bookkeeping(),
    }
    steps = markup.bullets(candidate.steps or candidate.prevention, "- [ ]")
    values = {"title": markup.inline(candidate.title), "text": markup.paragraphs(candidate.text), "steps": steps}
    workspace.create(path, meta, template.render(workspace.repo, "checklist", values, {}))
    for solution in _same_area(workspace, "solution", candidate.area):
        if "checklist" not in workspace.document(solution).meta and not workspace.draft.is_untracked(solution.path):
            workspace.draft.edit(solution.path, partial(header.set_value, key="checklist", value=path))
    return path


def retire(workspace: Workspace, old: Record, successor: str) -> None:
    workspace.draft.edit(old.path, partial(header.set_value, key="status", value="superseded"))
    workspace.draft.edit(old.path, partial(header.set_value, key="superseded_by", value=successor))


def _same_area(workspace: Workspace, kind: str, area: str) -> list[Record]:
    records = workspace.catalog.of_kind(kind) if plain_words(area) else []
    return [r for r in records if r.live and not r.flaw and plain_words(r.topic) == plain_words(area)]


def _folder(workspace: Workspace, order: Order, stored: list[Record]) -> str:
    """In a nested store: the folder named like the area, or else where the nearest lessons lie."""
    top = workspace.repo.layout.stores["solution"].folder
    sizes = Counter(posixpath.dirname(record.path) for record in stored)
    if sizes[top] * 2 >= len(stored):
        return top
    area = slugify(order.candidate.area or "-")
    if named := [folder for folder in sorted(sizes) if posixpath.basename(folder) == area]:
        return named[0]
    votes = dict.fromkeys(sizes, 0.0)
    for neighbour in order.neighbours[:5]:
        folder = posixpath.dirname(neighbour.record.path)
        if folder in votes:
            votes[folder] += neighbour.score**2
    return max(sorted(votes), key=lambda folder: (votes[folder], sizes[folder]))


def _dated(slug: str, neighbours: list[Record]) -> str:
    """Put the date in the name where most recent neighbours have it."""
    recent = neighbours[-_IMITATED:]
    dated = [record for record in recent if common.date_in_name(record.path)]
    if len(dated) * 2 <= len(recent):
        return slug
    written = common.date_in_name(dated[-1].path)
    today = clock.today() if "-" in written else clock.today().replace("-", "")
    return f"{today}-{slug}" if re.match(r"\d{4}", posixpath.basename(dated[-1].path)) else f"{slug}-{today}"


def _implied_by_folder(neighbours: list[Document]) -> dict[str, str]:
    implied = {}
    for key in _KEYS_SET_BY_FOLDER:
        for value, count in Counter(document.value(key) for document in neighbours).most_common(1):
            if value and count * 3 >= len(neighbours) * 2:
                implied[key] = value
    return implied
