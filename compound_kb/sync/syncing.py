"""`kb sync`: resolve what a merge left, rebuild what is generated, and stage it, all in one write."""

from typing import NamedTuple

from compound_kb.records import memory
from compound_kb.repo.repository import Repo
from compound_kb.sync import conflicts, renumbering
from compound_kb.writing import erasure, pointers
from compound_kb.writing.apply import apply, exclusive
from compound_kb.writing.workspace import Workspace
from compound_kb.writing.writers import failures


class Synced(NamedTuple):
    changed: list[str]
    resolved: list[str]
    unmerged: list[str]  # left for a person
    renumbered: dict[str, str]
    postponed: list[str]  # to be renumbered once the rebase is over
    block_conflicted: bool


def sync(repo: Repo) -> Synced:
    with exclusive(repo):
        workspace = Workspace(repo)
        in_block = any(memory.has_conflict_in_block(repo.read(name)) for name in workspace.memory_files)
        conflicted = conflicts.resolve(workspace)
        unmerged = list(filter(workspace.draft.is_unmerged, conflicted))
        renumbered, postponed = renumbering.renumber(workspace)
        failures.restate(workspace)
        pointers.update(workspace)
        edits = workspace.draft.edits
        apply(repo, edits)
        erasure.tell(repo, (edit.path for edit in edits if edit.after))
    changed = [edit.path for edit in edits if edit.path not in unmerged]
    resolved = [path for path in conflicted if path not in unmerged]
    return Synced(changed, resolved, unmerged, renumbered, postponed, in_block)
