"""`kb sync`: rebuild what is generated, and stage it."""

from compound_kb.repo.repository import Repo
from compound_kb.writing import pointers
from compound_kb.writing.apply import apply, exclusive
from compound_kb.writing.workspace import Workspace


def sync(repo: Repo) -> list[str]:
    """Returns the files that changed."""
    with exclusive(repo):
        workspace = Workspace(repo)
        pointers.update(workspace)
        edits = workspace.draft.edits
        apply(repo, edits)
    return [edit.path for edit in edits]
