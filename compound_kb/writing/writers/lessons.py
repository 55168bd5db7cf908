"""Solutions and checklists: a file each, shaped like its neighbours."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import partial
from heapq import nlargest
from itertools import chain
from operator import attrgetter
from typing import Any

from compound_kb import clock
from compound_kb.records import common, header, markup, roles, template
from compound_kb.records.document import Document
from compound_kb.records.record import Record
from compound_kb.search.terms import terms
from compound_kb.text import plain_words, slugify
from compound_kb.writing.workspace import Workspace
from compound_kb.writing.writers.assignment import Assignment

_IMITATED = 12
_RELATED = 0.2  # a lesson less alike than this says nothing about where a new one belongs
_KEYS_SET_BY_FOLDER = ("category", "problem_type", "type")
_FAULTS = re.compile(r"[-_/](errors|issues|failures|bugs)$")
_CATEGORY = re.compile(rf"{_FAULTS.pattern}|[-_/](practices|patterns|gaps|decisions|conventions|experience)$")
_HEADINGS = {"failed_attempts": "What didn't work", "root_cause": "Root cause", "verify": "How to verify"}
# Read as one of our parts, but the wrong words to write above it.
_OTHER_SENSE = re.compile(r"(?i)tests|why|wrong|correct|guidance|(the )?rule")


def create_solution(workspace: Workspace, assignment: Assignment) -> str:
    candidate = assignment.candidate
    folders = workspace.catalog.by_folder("solution")
    folder = _folder(workspace, assignment, Counter({name: len(held) for name, held in folders.items()}))
    beside = _latest(folders.get(folder) or chain(*folders.values()))
    recent = workspace.neighbours(beside, _IMITATED)
    neighbours = [document for _, document in recent]
    path = workspace.free_name(folder, _dated(slugify(candidate.title), beside))

    def usual(*keys: str) -> str:
        return max(keys, key=lambda key: sum(key in document.meta for document in neighbours))

    meta: dict[str, Any] = {
        "title": candidate.title,
        usual(*common.DATE_KEYS): header.day(assignment.submission.sightings[0].date),
        **_implied_by_folder(folder, recent, shared=folder in folders),
        usual("area", "module"): candidate.area,
        usual("tags", "keywords"): candidate.tags,
        usual("symptoms", "errors", "error_messages"): candidate.symptoms,
        "applies_when": candidate.applies_when,
        "paths": candidate.paths,
        "error_class": candidate.error_class,
        "basis": candidate.basis or "inferred",
        "checklist": next((each.path for each in _same_area(workspace, "checklist", candidate.area)), ""),
        **assignment.bookkeeping(),
    }
    values = {
        name: markup.paragraphs(getattr(candidate, name)) for name in ("text", "problem", "root_cause", "fix", "verify")
    }
    values |= {name: markup.bullets(getattr(candidate, name)) for name in ("failed_attempts", "prevention")}
    headings = {role: roles.cased_like(heading, neighbours) for role, heading in _HEADINGS.items()}
    usual_headings = roles.usual_headings(neighbours).items()
    headings |= {role: said for role, said in usual_headings if role in values and not _OTHER_SENSE.match(said)}
    headed = sum(bool(document.title_section) for document in neighbours) * 2 > len(neighbours)
    values["title"] = markup.inline(candidate.title)
    body = template.render(workspace.repo, "solution", values, headings, headed)
    workspace.create(path, meta, body, neighbours)
    return path


def create_checklist(workspace: Workspace, assignment: Assignment) -> str:
    candidate = assignment.candidate
    path = workspace.free_name(workspace.repo.layout.stores["checklist"].folder, slugify(candidate.title))
    meta = {
        "title": candidate.title,
        "date": header.day(clock.today()),
        "area": candidate.area,
        "tags": candidate.tags,
        "applies_when": candidate.applies_when,
        "paths": candidate.paths,
        **assignment.bookkeeping(),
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


def _latest(records: Iterable[Record]) -> list[Record]:
    """Oldest first, with room for some that are too flawed to imitate."""
    return nlargest(_IMITATED * 4, records, key=attrgetter("date", "path"))[::-1]


def _same_area(workspace: Workspace, kind: str, area: str) -> list[Record]:
    records = workspace.catalog.of_kind(kind) if plain_words(area) else []
    topics = {topic for topic in set(map(attrgetter("topic"), records)) if plain_words(topic) == plain_words(area)}
    return [record for record in records if record.topic in topics and record.live and not record.flaw]


def _folder(workspace: Workspace, assignment: Assignment, sizes: Counter[str]) -> str:
    """In a nested store: where the area or related lessons lie, or else a new folder for the area."""
    top, area = workspace.repo.layout.stores["solution"].folder, assignment.candidate.area
    if sizes[top] * 2 >= sizes.total():
        return top
    folders, words = sorted(sizes, key=lambda folder: (-sizes[folder], folder)), set(terms(area))
    names = {folder: set(terms(folder.removeprefix(top))) for folder in folders}
    related: dict[str, float] = defaultdict(float)
    for neighbour in assignment.neighbours[:5]:
        if neighbour.record.kind == "solution" and neighbour.score >= _RELATED:
            related[posixpath.dirname(neighbour.record.path)] += neighbour.score**2
    of_area = Counter(posixpath.dirname(record.path) for record in _same_area(workspace, "solution", area))
    choices = [
        *(folder for folder in folders if words and words == names[folder]),
        *(folder for folder in folders if words and words <= names[folder]),
        *sorted(related, key=lambda folder: -related[folder]),
        *(folder for folder, _ in of_area.most_common()),
    ]
    if choices:
        return choices[0]
    if sum(bool(_CATEGORY.search(folder)) for folder in folders) * 2 >= len(folders):
        # These folders are kinds of problem, and one for an area would be out of place.
        nearest = (
            posixpath.dirname(each.record.path) for each in assignment.neighbours if each.record.kind == "solution"
        )
        return next((folder for folder in [*nearest, *folders] if _FAULTS.search(folder)), folders[0])
    own = slugify(area)
    return f"{top}/{own}" if plain_words(area) and common.may_be_record(f"{own}/x.md") else top


def _dated(slug: str, neighbours: list[Record]) -> str:
    """Put the date in the name where most recent neighbours have it."""
    recent = neighbours[-_IMITATED:]
    dated = [record for record in recent if common.date_in_name(record.path)]
    if len(dated) * 2 <= len(recent):
        return slug
    written = common.date_in_name(dated[-1].path)
    today = clock.today() if "-" in written else clock.today().replace("-", "")
    return f"{today}-{slug}" if re.match(r"\d{4}", posixpath.basename(dated[-1].path)) else f"{slug}-{today}"


def _implied_by_folder(folder: str, neighbours: list[tuple[str, Document]], shared: bool) -> dict[str, str]:
    """Keys that repeat the folder's name, or that have one value for most of the lessons that share our folder."""
    implied = {}
    for key in _KEYS_SET_BY_FOLDER:
        values = Counter(document.value(key) for _, document in neighbours)
        naming = sum(document.value(key) == path.split("/")[-2] for path, document in neighbours)
        if naming * 2 > len(neighbours):
            implied[key] = posixpath.basename(folder)
        elif shared:
            value, count = max(values.items(), key=lambda vote: vote[1], default=("", 0))
            if count > 1 and count * 3 >= len(neighbours) * 2:
                implied[key] = value
    return implied
