"""Drafting a decision's markdown in the form that its log has: a file in some markup, a folder, or an entry."""

import re
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import PurePosixPath

from compound_kb import clock
from compound_kb.errors import KbError
from compound_kb.records.decisions import names
from compound_kb.records.decisions.forms import appending, rst, views
from compound_kb.records.decisions.forms.entries import Heading, Linked, anchor_of, entries_in
from compound_kb.records.decisions.forms.view import Unfaithful
from compound_kb.records.document import Document, require_lines
from compound_kb.records.record import Record
from compound_kb.repo.log_files import file_of, is_named_as_a_log
from compound_kb.writing.workspace import Workspace

_SAMPLE = 8
MARKUP_PAGES = ("index.rst", "README.rst", "index.adoc", "README.adoc", "nav.adoc")


def new_file(workspace: Workspace, folder: str, stem: str, beside: list[Record]) -> str:
    """A free path in the commonest form of the latest neighbours."""
    endings = Counter(names.place_of(record.path).named(stem).ending for record in reversed(beside[-_SAMPLE:]))
    ending = next((ending for ending, _ in endings.most_common(1)), ".md")
    return workspace.free_name(folder, stem, ending, guard_name=False)


def new_entry(workspace: Workspace, file: str, title: str) -> tuple[str, str]:
    """The path and heading of the next entry, under a number that no known branch or working tree has used."""
    require_lines(workspace.repo.read(file), file)
    entries = entries_in(views.as_markdown(file, workspace.draft.read(file) or ""), file)
    numbers = [int(entry.heading.digits) for entry in entries if entry.heading.digits]
    last = max([*numbers, *_numbers_elsewhere(workspace, file, {entry.level for entry in entries})], default=0)
    heading = appending.heading_after(entries, title, last, clock.today())
    path = f"{file}#{anchor_of(heading)}"
    if workspace.catalog.get(path):
        raise KbError(f"{path} has that heading already. Give this decision another title.")
    return path, heading


def _numbers_elsewhere(workspace: Workspace, file: str, levels: set[int]) -> list[int]:
    added = workspace.repo.git.log("--all", "--root", "--format=", "--patch", "--unified=0", "--text", "--", file)
    copies = (tree / file for tree in workspace.working_trees())
    texts = [added, *(copy.read_text("utf-8", "replace") for copy in copies if copy.is_file())]
    found = (each for text in texts for each in re.findall(r"(?m)^\+?(#+) +(.*)", text))
    headings = (Heading.of(words) for marks, words in found if len(marks) in levels)
    return [int(heading.digits) for heading in headings if heading.digits]


def create(workspace: Workspace, path: str, markdown: str, beside: list[Record]) -> None:
    file, draft = file_of(path), workspace.draft
    try:
        if file != path:
            if views.markup_of(file, ""):
                raise Unfaithful("it is one file that is not markdown")
            draft.edit(file, partial(appending.with_entry, file=file, markdown=_without_frontmatter(markdown, beside)))
        elif views.markup_of(path, ""):
            latest = next(record for record in reversed(beside) if record.path.endswith(PurePosixPath(path).suffix))
            model = views.markup_of(path, draft.read(latest.path) or "", _is_sphinx(workspace, path))
            assert model
            draft.create(path, model.imitated(_without_frontmatter(markdown, beside)))
        else:
            draft.create(path, markdown)
    except Unfaithful as why:
        raise KbError(
            f"kb cannot add a decision to {names.home_of(path)} faithfully, because {why}. "
            "Add it by hand, or set `path` under [decisions] in .kb.toml to a new folder for the next ones."
        ) from None


def _without_frontmatter(markdown: str, beside: list[Record]) -> str:
    """Where no neighbour states a status the dialect falls back on frontmatter, which only a markdown file can have."""
    document = Document(markdown.replace("\r\n", "\n"))
    if not document.header:
        return document.text
    facts = [] if beside and all(record.status == "unknown" for record in beside) else ["Status: Accepted"]
    title, _, rest = document.text[document.body_start :].lstrip().partition("\n")
    facts += [] if clock.today() in title else [f"Date: {clock.today()}"]
    return "\n\n".join([title, *facts, rest.lstrip()])


def edit(workspace: Workspace, path: str, change: Callable[[str], str]) -> None:
    """Apply a change that is meant for markdown to a decision or an index page."""
    require_lines(workspace.repo.read(file_of(path)), file_of(path))
    is_sphinx = _is_sphinx(workspace, path)
    workspace.draft.edit(file_of(path), partial(views.edited, path=path, change=change, is_sphinx=is_sphinx))


def edit_index(workspace: Workspace, page: str, change: Callable[[str], str]) -> None:
    """A log that is one file may list its entries above the first."""

    def above_the_entries(text: str) -> str:
        first = next(iter(entries_in(text, page)), None)
        return Linked(text, page).edited(change, 0, first.start) if first and first.level else text

    if workspace.repo.layout.is_one_file(page) or is_named_as_a_log(page):
        workspace.draft.edit(page, above_the_entries)
    else:
        workspace.draft.edit(
            page, partial(views.edited, path=page, change=change, is_sphinx=_is_sphinx(workspace, page))
        )


def add_to_toctree(workspace: Workspace, path: str, beside: list[Record]) -> None:
    """Sphinx warns of a page that no table of contents lists. That table may lie in a folder above."""
    if path.endswith(".rst"):
        folders = PurePosixPath(path).parents
        pages = [str(each / "index.rst") for each in folders] + [f"{each}.rst" for each in folders[:-1]]
        neighbours = [record.path for record in beside]
        for page in workspace.repo.git.entries([*pages, f"{names.home_of(path)}/README.rst"]):
            if workspace.repo.path(page).is_file():
                workspace.draft.edit(page, partial(rst.with_toctree_entry, page=page, path=path, neighbours=neighbours))


def _is_sphinx(workspace: Workspace, path: str) -> bool:
    above = PurePosixPath(path).parents if path.endswith(".rst") else ()
    return any(workspace.repo.path(str(folder / "conf.py")).is_file() for folder in above)
