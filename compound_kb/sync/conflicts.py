"""Drafting the resolution of each unmerged record, memory file and index page."""

import posixpath
from collections import defaultdict
from contextlib import suppress

from compound_kb.errors import KbError
from compound_kb.records.decisions.names import number_of, place_of
from compound_kb.repo import files
from compound_kb.repo.git import SYMLINK_MODE
from compound_kb.sync import history, joining, markers, renumbering
from compound_kb.tables.kinds import KINDS_WITH_A_STORE
from compound_kb.writing.workspace import Workspace

_BASE, _OURS, _THEIRS = "123"


def resolve(workspace: Workspace) -> list[str]:
    """Returns the files that were unmerged. Those that still need a person stay so."""
    repo = workspace.repo
    stages: dict[str, dict[str, str]] = defaultdict(dict)
    for row in repo.git.names("ls-files", "--unmerged"):
        facts, path = row.split("\t", 1)
        mode, blob, stage = facts.split()
        if repo.layout.kind_at(path) and mode != SYMLINK_MODE:
            stages[path][stage] = blob
    theirs_first = bool(stages) and history.theirs_came_first(repo)
    for path, blobs in stages.items():
        with suppress(KbError):  # not UTF-8, so not ours to edit
            _resolve(workspace, path, blobs, theirs_first)
    workspace.absorb({})
    return list(stages)


def _resolve(workspace: Workspace, path: str, blobs: dict[str, str], theirs_first: bool) -> None:
    repo, draft = workspace.repo, workspace.draft
    if (text := draft.read(path)) is None:
        return
    kind = repo.layout.kind_at(path)
    if not {_OURS, _THEIRS} <= blobs.keys():
        draft.resolve(path, text, whole=False)  # one side deleted it
    elif _BASE not in blobs and kind in KINDS_WITH_A_STORE and workspace.parse(path, text):
        if kind == "decision" and (repo.layout.is_one_file(path) or not place_of(path).is_markdown_file):
            draft.resolve(path, text, whole=False)
        else:
            _keep_both(workspace, path, text, theirs_first)
    else:
        base = repo.git.texts({path: blobs[_BASE]})[path] if _BASE in blobs else b""
        draft.resolve(path, *joining.join(repo.git, text, files.decode(base, path), kind == "memory", theirs_first))


def _keep_both(workspace: Workspace, path: str, text: str, theirs_first: bool) -> None:
    """Two records under one name become two files. Whether they are one lesson is for `kb check` and a person."""
    pieces, style = markers.parse(joining.plain(text))
    if style is None:
        workspace.draft.resolve(path, text, whole=False)
        return
    names = ("theirs", "ours") if theirs_first else ("ours", "theirs")
    kept, added = (joining.with_endings_of(text, markers.side(pieces, name)) for name in names)
    workspace.draft.resolve(path, kept, whole=True)
    if workspace.repo.layout.kind_at(path) == "decision" and number_of(path) is not None:
        other = renumbering.free_path(workspace, path)
        added = renumbering.with_own_number(added, path, other)
    else:
        other = workspace.free_name(posixpath.dirname(path), posixpath.splitext(posixpath.basename(path))[0])
    workspace.draft.create(other, added)
