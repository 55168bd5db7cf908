"""A new decision, the records that it replaces or amends, and the log's index page."""

import posixpath
from collections import Counter
from functools import partial
from itertools import groupby

from compound_kb import clock
from compound_kb.errors import KbError
from compound_kb.records import markup, template
from compound_kb.records.decisions import contents, editing, names, status
from compound_kb.records.decisions.dialect import Dialect
from compound_kb.records.decisions.editing import Mention
from compound_kb.records.decisions.fields import read_fields
from compound_kb.records.decisions.reader import TEMPLATE_WORDS
from compound_kb.records.record import Record
from compound_kb.repo import logs, nested
from compound_kb.repo.git import Git
from compound_kb.text import slugify
from compound_kb.writing import choice_of_log
from compound_kb.writing.workspace import Workspace
from compound_kb.writing.writers import decision_forms as forms
from compound_kb.writing.writers.assignment import Assignment

_IMITATED = 8


def create(workspace: Workspace, assignment: Assignment) -> str:
    candidate = assignment.candidate
    stored = workspace.catalog.of_kind("decision")
    folder = _folder(workspace, assignment, stored)
    beside = sorted((r for r in stored if r.path.startswith(folder) and names.home_of(r.path) == folder), key=_age)
    dialect = Dialect(workspace.neighbours(_to_imitate(workspace, beside, stored), _IMITATED))
    if logs.is_one_file(folder):
        path, heading = forms.new_entry(workspace, folder, candidate.title)
    else:
        taken = [*(record.path for record in beside), *workspace.names_elsewhere(folder)]
        slug = slugify(candidate.title)
        slug = f"about-{slug}" if TEMPLATE_WORDS.fullmatch(slug) else slug
        name = names.next_name(taken or _numbers_of_one_file(folder, stored), slug, clock.today())
        path = forms.new_file(workspace, folder, name.removesuffix(".md"), beside)
        heading = dialect.heading(path, candidate.title)
    values = {
        "title": markup.inline(heading),
        "context": markup.paragraphs(candidate.context or candidate.problem),
        "decision": markup.paragraphs(candidate.decision or candidate.text or candidate.fix or candidate.title),
        "consequences": markup.paragraphs(candidate.consequences),
    }
    body = template.render(workspace.repo, "decision", values, dialect.headings)
    replaced = [mention(workspace, dialect, record.path, record.title, path) for record in assignment.supersedes]
    amended = [mention(workspace, dialect, record.path, record.title, path) for record in assignment.amends]
    extra = {"area": candidate.area, "tags": candidate.tags, "paths": candidate.paths}
    links = {f"{dialect.stem}s": replaced, "Amends": amended}
    forms.create(workspace, path, dialect.compose(path, body, heading, clock.today(), extra, links), beside)
    forms.add_to_toctree(workspace, path, beside)

    word = f"{dialect.stem}d"
    for old in assignment.supersedes:
        new = mention(workspace, dialect, path, candidate.title, old.path)
        forms.edit(workspace, old.path, partial(editing.retire, path=old.path, successor=new, word=word))
        for page in index_pages(workspace, names.home_of(old.path)):
            forms.edit_index(
                workspace, page, partial(contents.flip, page=page, path=old.path, successor=new, word=word)
            )
    for old in assignment.amends:
        new = mention(workspace, dialect, path, candidate.title, old.path)
        forms.edit(
            workspace, old.path, partial(editing.add_field, path=old.path, label="Amended by", lead="", others=[new])
        )
    record = Record(path, "decision", candidate.title, date=clock.today())
    for page in index_pages(workspace, folder):
        known = ({names.place_of(each.path).folder: each for each in stored} | {each.path: each for each in stored}).get
        forms.edit_index(
            workspace,
            page,
            partial(contents.add, page=page, new=record, accepted=dialect.accepted, replaced=replaced, known=known),
        )
    return path


def deprecate(workspace: Workspace, record: Record) -> None:
    """Retire a decision that nothing replaces."""
    change = partial(editing.retire, path=record.path, successor=None, word="Deprecated")
    is_markdown_file = record.file.lower().endswith(".md") and not record.is_entry
    if not is_markdown_file and not status.places(read_fields(workspace.document(record))):
        # Only a markdown file can take it as frontmatter.
        change = partial(editing.add_field, path=record.path, label="Status", lead="Deprecated", others=[])
    forms.edit(workspace, record.path, change)
    for page in index_pages(workspace, names.home_of(record.path)):
        forms.edit_index(
            workspace, page, partial(contents.flip, page=page, path=record.path, successor=None, word="Deprecated")
        )


def mention(workspace: Workspace, dialect: Dialect, path: str, title: str, within: str = "") -> Mention:
    """As the file `within` names it."""
    log_of = workspace.repo.layout.log_of
    log = log_of(path)
    if within and log_of(within) != log:
        return Mention(path, title, path)
    name, stem = names.name_of(path), names.place_of(path).stem
    if name is None or name.number is None:
        return Mention(path, title, stem)
    others = (record.path for record in workspace.catalog if record.kind == "decision" and record.path != path)
    repeated = any(names.number_of(other) == name.number and log_of(other) == log for other in others)
    label = dialect.heading(path, title)
    return Mention(path, f"{name.mark}. {title}" if label == title else label, stem if repeated else name.mark)


def index_pages(workspace: Workspace, folder: str) -> list[str]:
    if logs.is_one_file(folder):
        return [folder] if folder.lower().endswith(".md") else []
    folders = dict.fromkeys([folder, workspace.repo.layout.log_of(folder) or folder])
    repo = workspace.repo
    pages = (*contents.PAGES, *forms.MARKUP_PAGES)
    inner = nested.holder(repo.git, f"{folder}/*")
    names = (posixpath.relpath(f"{each}/{page}", inner or ".") for each in folders for page in pages)
    listed = Git(str(repo.path(inner))).entries(name for name in names if not name.startswith("../"))
    tracked = (posixpath.join(inner, name) for name in listed)
    # One that is not checked out counts if it links to anything, so that it is asked for and does not go stale.
    return [
        page
        for page in tracked
        if repo.path(page).is_file() or (page in repo.left_out and markup.LINK.search(repo.read(page)))
    ]


def _folder(workspace: Workspace, assignment: Assignment, stored: list[Record]) -> str:
    """A decision goes beside the one that it changes, or else where most of its log's are."""
    layout = workspace.repo.layout
    related = [names.home_of(record.path) for record in [*assignment.supersedes, *assignment.amends]]
    log = layout.log_of(related[0]) if related else choice_of_log.spoken_for(workspace, assignment.submission)
    log = log or layout.logs[0]
    if log == layout.logs[0] and (why := layout.why_no_log()):
        raise KbError(f"{why}.")
    homes = Counter(names.home_of(record.path) for record in stored)
    sizes = {home: size for home, size in sorted(homes.items()) if layout.log_of(home) == log}
    return related[0] if related else max(sizes, key=sizes.__getitem__, default=log)


def _numbers_of_one_file(folder: str, stored: list[Record]) -> list[str]:
    """A new folder goes on from the numbers of the file that was its package's log until now."""
    entries = (each for each in stored if each.is_entry and logs.package_of(each.file) == logs.package_of(folder))
    return [f"{number:04}-.md" for entry in entries if (number := names.number_of(entry.path)) is not None]


def _to_imitate(workspace: Workspace, beside: list[Record], stored: list[Record]) -> list[Record]:
    """No annex. A package's first decision follows the main log."""
    layout = workspace.repo.layout
    models = beside or sorted((each for each in stored if layout.log_of(each.path) == layout.logs[0]), key=_age)
    kept = []
    for series, group in groupby(models[-4 * _IMITATED :], key=lambda record: names.series_of(record.path)):
        namesakes = list(group)
        attached = workspace.catalog.annexes_among(namesakes) if series and len(namesakes) > 1 else {}
        kept += [record for record in namesakes if record.path not in attached]
    return kept


def _age(record: Record) -> tuple[int, str]:
    name = names.name_of(record.path)
    return (name.number or 0, record.path) if name else (0, record.date)
