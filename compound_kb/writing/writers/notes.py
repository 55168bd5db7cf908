"""A note: a title, some text, and a few facts in the frontmatter."""

from typing import Any

from compound_kb import clock
from compound_kb.records import header, markup, template
from compound_kb.tables.kinds import KINDS
from compound_kb.text import slugify
from compound_kb.writing.workspace import Workspace
from compound_kb.writing.writers.assignment import Assignment


def create(workspace: Workspace, assignment: Assignment) -> str:
    """The stock writer: `text` is the body, and the row's other fields are the frontmatter."""
    candidate = assignment.candidate
    own = {key: getattr(candidate, key) for key in KINDS[candidate.kind].flags if key != "text"}
    meta = {"date": header.day(clock.today()), **own, **assignment.bookkeeping()}
    return write(workspace, candidate.kind, candidate.title, meta, markup.paragraphs(candidate.text))


def write(workspace: Workspace, kind: str, title: str, meta: dict[str, Any], text: str) -> str:
    path = workspace.free_name(workspace.repo.layout.folder_of(kind), slugify(title))
    body = template.render(workspace.repo, "note", {"title": markup.inline(title), "text": text}, {})
    workspace.create(path, {"title": title, **meta}, body)
    return path
