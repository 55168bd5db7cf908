"""A commit, the index or the working tree, as the change that guards are shown."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from compound_kb.guards.subjects import Change, File, as_text
from compound_kb.repo.repository import Repo

INDEX, WORKING = "--cached", ""
Wanted = Callable[[str], bool]
_REGULAR = "100"  # how the mode of a file starts, unless it is a link, a submodule or absent


class _Row(NamedTuple):
    before: str  # its path in the parent
    old: str  # the blobs; empty where there is no regular file
    new: str


def between(repo: Repo, parents: Sequence[str], target: str, wanted: Wanted) -> Change:
    """What `target` holds that none of the parents does. Only the wanted files are read."""
    parents = parents or [repo.git.value("hash-object", "-t", "tree", "--stdin")]
    sides = [_rows(repo, parent, target) for parent in parents]
    changed = [path for path in sides[0] if all(path in side for side in sides)]
    read = [path for path in changed if sides[0][path].new and wanted(path)]
    names = {side[path].old for side in sides for path in read}
    texts = _texts(repo, names if target == WORKING else names | {sides[0][path].new for path in read})
    files = [
        File(
            path,
            working_text(repo, path) if target == WORKING else texts[sides[0][path].new],
            [File(side[path].before, texts[side[path].old]) for side in sides if side[path].old],
        )
        for path in read
    ]
    paths = dict.fromkeys([*changed, *(sides[0][path].before for path in changed)])
    return Change(files, list(paths), merging=len(parents) > 1)


def of_commit(repo: Repo, commit: str, wanted: Wanted, parent: str | None = None) -> Change:
    """Against its first parent, so that a merge stands for its whole branch. A known `parent` spares the lookup."""
    if parent is None:
        parent = repo.git.commit(f"{commit}^")
    return between(repo, [parent] if parent else [], commit, wanted)


def tree(repo: Repo, revision: str, wanted: Wanted) -> list[File]:
    """The wanted files of a commit, or the tracked ones of the working tree."""
    if revision == WORKING:
        return [File(path, working_text(repo, path)) for path in repo.git.names("ls-files") if wanted(path)]
    entries = repo.git.entries([], revision).items()
    blobs = {path: entry.blob for path, entry in entries if entry.mode.startswith(_REGULAR) and wanted(path)}
    texts = _texts(repo, set(blobs.values()))
    return [File(path, texts[blob]) for path, blob in blobs.items()]


def working_text(repo: Repo, path: str) -> str:
    file = repo.path(path)
    return as_text(file.read_bytes()) if file.is_file() and repo.relative(path) == path else ""


def _texts(repo: Repo, blobs: set[str]) -> dict[str, str]:
    names = sorted(blobs - {""})
    return dict(zip(names, map(as_text, repo.git.blobs(names)), strict=True))


def _rows(repo: Repo, parent: str, target: str) -> dict[str, _Row]:
    # Not GitPython's `Diff`: no odd file name may hide a change from a guard, and the commit hook cannot wait for it.
    options = ("--raw", "--no-abbrev", "--find-renames", "--no-relative")
    fields = iter(repo.git.names("diff", *options, parent, *filter(None, [target]), "--"))
    rows = {}
    for facts in fields:
        old_mode, new_mode, old, new, status = facts[1:].split()
        before = next(fields)
        rows[next(fields) if status[0] == "R" else before] = _Row(
            before, old if old_mode.startswith(_REGULAR) else "", new if new_mode.startswith(_REGULAR) else ""
        )
    if target == WORKING:
        untracked = repo.git.names("ls-files", "--others", "--exclude-standard")
        rows |= {path: _Row(path, "", "untracked") for path in untracked}
    return rows
