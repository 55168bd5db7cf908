"""Holds and predictions: a few facts, a title, and a day on which they fall due."""

from typing import Any

from compound_kb import clock
from compound_kb.errors import KbError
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


def create_hold(workspace: Workspace, assignment: Assignment) -> str:
    hold = assignment.candidate
    if hold.expires < clock.today():
        raise KbError(f"It would have expired on {hold.expires}. Give a day from today on.")
    meta = {
        "status": "active",
        "set": header.day(clock.today()),
        "expires": header.day(hold.expires),
        "release_when": hold.release_when,
        "mode": hold.mode,
        "paths": hold.paths,
    }
    return write(workspace, "hold", hold.title, meta, markup.paragraphs(hold.text))


def create_prediction(workspace: Workspace, assignment: Assignment) -> str:
    claim = assignment.candidate
    meta = {
        "status": "open",
        "date": header.day(clock.today()),
        "confidence": float(claim.confidence),
        "due": header.day(claim.due),
        "area": claim.area,
    }
    return write(workspace, "prediction", claim.title, meta, markup.paragraphs(claim.text))


def write(workspace: Workspace, kind: str, title: str, meta: dict[str, Any], text: str) -> str:
    path = workspace.free_name(workspace.repo.layout.loops[kind].folder, slugify(title))
    body = template.render(workspace.repo, "note", {"title": markup.inline(title), "text": text}, {})
    workspace.create(path, {"title": title, **meta}, body)
    return path
