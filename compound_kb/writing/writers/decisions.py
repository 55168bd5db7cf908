"""A new decision, the records that it replaces or amends, and the log's index page."""

import posixpath
from collections import Counter
from functools import partial

from compound_kb import clock
from compound_kb.records import markup, template
from compound_kb.records.decisions import contents, editing, names
from compound_kb.records.decisions.dialect import Dialect
from compound_kb.records.decisions.editing import Mention
from compound_kb.records.decisions.reader import TEMPLATE_WORDS
from compound_kb.records.record import Record
from compound_kb.text import slugify
from compound_kb.writing.workspace import Workspace
from compound_kb.writing.writers.assignment import Assignment

_IMITATED = 8


def create(workspace: Workspace, assignment: Assignment) -> str:
    candidate, draft = assignment.candidate, workspace.draft
    stored = workspace.catalog.of_kind("decision")
    folder = _folder(workspace, [*assignment.supersedes, *assignment.amends], stored)
    beside = sorted((r for r in stored if posixpath.dirname(r.path) == folder), key=_age)
    dialect = Dialect(workspace.neighbours(beside, _IMITATED))
    taken = [*(record.path for record in beside), *workspace.names_elsewhere(folder)]
    slug = slugify(candidate.title)
    name = names.next_name(taken, f"about-{slug}" if TEMPLATE_WORDS.fullmatch(slug) else slug, clock.today())
    path = workspace.free_name(folder, name.removesuffix(".md"), guard_name=False)

    heading = dialect.heading(path, candidate.title)
    values = {
        "title": markup.inline(heading),
        "context": markup.paragraphs(candidate.context or candidate.problem),
        "decision": markup.paragraphs(candidate.decision or candidate.text or candidate.fix or candidate.title),
        "consequences": markup.paragraphs(candidate.consequences),
    }
    body = template.render(workspace.repo, "decision", values, dialect.headings)
    replaced = [mention(workspace, dialect, record.path, record.title) for record in assignment.supersedes]
    amended = [mention(workspace, dialect, record.path, record.title) for record in assignment.amends]
    extra = {"area": candidate.area, "tags": candidate.tags, "paths": candidate.paths}
    links = {f"{dialect.stem}s": replaced, "Amends": amended}
    draft.create(path, dialect.compose(path, body, heading, clock.today(), extra, links))

    new, word = mention(workspace, dialect, path, candidate.title), f"{dialect.stem}d"
    for old in assignment.supersedes:
        draft.edit(old.path, partial(editing.retire, path=old.path, successor=new, word=word))
    for old in assignment.amends:
        draft.edit(old.path, partial(editing.add_field, path=old.path, label="Amended by", lead="", others=[new]))
    record = Record(path, "decision", candidate.title, date=clock.today())
    for page in index_pages(workspace, folder):
        for old in assignment.supersedes:
            draft.edit(page, partial(contents.flip, page=page, path=old.path, successor=new, word=word))
        known = workspace.catalog.get
        draft.edit(
            page,
            partial(contents.add, page=page, new=record, accepted=dialect.accepted, replaced=replaced, known=known),
        )
    return path


def deprecate(workspace: Workspace, record: Record) -> None:
    """Retire a decision that nothing replaces."""
    workspace.draft.edit(record.path, partial(editing.retire, path=record.path, successor=None, word="Deprecated"))
    for page in index_pages(workspace, posixpath.dirname(record.path)):
        workspace.draft.edit(
            page, partial(contents.flip, page=page, path=record.path, successor=None, word="Deprecated")
        )


def mention(workspace: Workspace, dialect: Dialect, path: str, title: str) -> Mention:
    name, stem = names.name_of(path), posixpath.basename(path).removesuffix(".md")
    if name is None or name.number is None:
        return Mention(path, title, stem)
    others = (record.path for record in workspace.catalog if record.kind == "decision" and record.path != path)
    repeated = any(names.number_of(other) == name.number for other in others)
    label = dialect.heading(path, title)
    return Mention(path, f"{name.mark}. {title}" if label == title else label, stem if repeated else name.mark)


def index_pages(workspace: Workspace, folder: str) -> list[str]:
    folders = dict.fromkeys([folder, workspace.repo.layout.stores["decision"].folder])
    tracked = workspace.repo.git.entries(f"{each}/{page}" for each in folders for page in contents.PAGES)
    return [page for page in tracked if workspace.repo.path(page).is_file()]


def _folder(workspace: Workspace, related: list[Record], stored: list[Record]) -> str:
    """In a log with subfolders, a decision goes beside the one that it changes, or else where most are."""
    folders = Counter(posixpath.dirname(record.path) for record in related[:1] or stored)
    return next((folder for folder, _ in folders.most_common(1)), workspace.repo.layout.stores["decision"].folder)


def _age(record: Record) -> tuple[int, str]:
    name = names.name_of(record.path)
    return (name.number or 0, record.path) if name else (0, record.date)
