"""Carrying out a plan, wholly or not at all.

The journal is written first, then the files, then the index in one atomic step. That step is the point of no return:
whoever finds a journal keeps the files if the index has them, and restores them if it does not.

Where a sandbox makes `.git` read-only, the handover stands in for it, and the next writer outside does the staging.
"""

import os
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import takewhile
from pathlib import Path
from typing import Any

from compound_kb.errors import KbError
from compound_kb.repo import files, filters, nested
from compound_kb.repo.git import Entry
from compound_kb.repo.lock import locked
from compound_kb.repo.repository import Repo
from compound_kb.text import printable
from compound_kb.writing import takeover
from compound_kb.writing.plan import Edit, shown

_JOURNAL = "journal.json"


@contextmanager
def exclusive(repo: Repo) -> Iterator[list[str]]:
    """Be the only writer in this clone.

    First clear up after a writer that was killed, and stage what one in a sandbox could not. Yields those paths.
    """
    if repo.sandboxed and was_interrupted(repo):
        raise KbError("A write was cut short, and .git is read-only here. Run this command outside the sandbox.")
    with locked(repo):
        if _recover(repo):
            print("kb: undid a write that was cut short.", file=sys.stderr)
        yield [] if repo.sandboxed else takeover.stage_deferred(repo)


def was_interrupted(repo: Repo) -> bool:
    return os.path.exists(repo.worktree_state(_JOURNAL))


def _journal(repo: Repo) -> str:
    """A journal says what to write where, so the sandbox's own is never read outside it."""
    return repo.handover(_JOURNAL) if repo.sandboxed else repo.worktree_state(_JOURNAL)


def apply(repo: Repo, edits: list[Edit]) -> list[str]:
    """Write and stage the edits, and return the staged paths. Call it inside `exclusive`."""
    if not edits:
        return []
    for edit in edits:
        _require_writable(repo, edit)
    filters.require_faithful(repo.git, {edit.path: edit.after.encode() for edit in edits if edit.stage and edit.after})
    entries = {edit.path: _stored(repo, edit) for edit in edits if edit.stage}
    if not repo.sandboxed and any(edit.before is None for edit in edits) and repo.git.is_on("core.safecrlf"):
        edits = [_with_safe_endings(repo, edit, entries.get(edit.path)) for edit in edits]
    entries = {edit.path: entries[edit.path] for edit in edits if edit.stage and entries[edit.path] != edit.entry}
    journal = {
        "files": [{"path": edit.path, "before": edit.before, "after": edit.after} for edit in edits],
        "folders": sorted(
            {str(folder) for edit in edits for folder in repo.path(edit.path).parents if not folder.exists()}
        ),
        "staged": {path: entry and entry.blob for path, entry in entries.items()},
    }
    files.save_state(_journal(repo), journal)
    try:
        for edit in edits:
            if edit.before != edit.after:
                _put(repo.path(edit.path), edit.after, 0o755 if edit.executable and edit.before is None else None)
        if entries:
            repo.git.stage(entries)
    except BaseException as error:
        _recover(repo)
        if isinstance(error, OSError):
            cure = " Run this command outside the sandbox." if repo.sandboxed else ""
            raise KbError(f"Could not write {shown(edit.path)}: {error.strerror}. Nothing was changed.{cure}") from None
        if isinstance(error, KbError):
            raise KbError(f"{error}\nNothing was changed.") from None
        raise
    os.remove(_journal(repo))
    for edit in edits:
        if edit.after is None and not edit.is_personal:
            _remove_emptied_folders(repo, edit.path)
    for folder in sorted({edit.repository for edit in edits} - {""}):
        paths = [edit.path for edit in edits if edit.repository == folder]
        print(printable(f"kb: {nested.unstaged_notice(repo.git, folder, paths)}"), file=sys.stderr)
    if entries and repo.sandboxed:
        print(
            printable(f"kb: written, but not staged yet, since .git is read-only here: {', '.join(entries)}. ")
            + "kb's hook stages records next, and says so. `git add` with your work any that it does not name.",
            file=sys.stderr,
        )
        return []
    return list(entries)


def _remove_emptied_folders(repo: Repo, path: str) -> None:
    """As git does, but a store's folder stays: its existence may be what keeps the store on."""
    stores = {Path(store.folder) for store in repo.layout.stores.values()}
    with suppress(OSError):  # the first folder that holds anything
        for folder in takewhile(lambda each: each not in stores, Path(path).parents[:-1]):
            repo.path(str(folder)).rmdir()


def _encoded(text: str | None) -> bytes | None:
    return None if text is None else text.encode()


def _require_writable(repo: Repo, edit: Edit) -> None:
    path = repo.path(edit.path)
    if files.read_bytes(path) != _encoded(edit.before):
        raise KbError(f"{shown(edit.path)} changed while kb was working. Nothing was written; run the command again.")
    # Replacing a file needs no permission on it, so its own has to be asked for.
    if edit.before is not None and edit.before != edit.after and not path.stat().st_mode & stat.S_IWUSR:
        raise KbError(f"{shown(edit.path)} is read-only. Nothing was written; make it writable and try again.")


def _stored(repo: Repo, edit: Edit) -> Entry | None:
    if (text := edit.text_to_stage) is None:
        return None
    mode = edit.entry.mode if edit.entry else "100755" if edit.executable else "100644"
    return Entry(mode, repo.git.store(text.encode(), None if edit.as_stored else edit.path))


def _with_safe_endings(repo: Repo, edit: Edit, entry: Entry | None) -> Edit:
    if edit.before is not None or edit.after is None or entry is None:
        return edit
    return replace(edit, after=filters.with_safe_endings(repo.git, edit.path, entry.blob, edit.after))


def _put(path: Path, text: str | None, mode: int | None = None) -> None:
    if text is None:
        path.unlink(missing_ok=True)
    else:
        files.replace(path, text.encode(), mode)


def _recover(repo: Repo) -> bool:
    """Finish with the journal, if there is one. Returns whether its write was undone."""
    journal: dict[str, Any] = files.load_state(_journal(repo))
    if not journal:
        return False
    in_index = repo.git.entries(journal["staged"]) if journal["staged"] else {}
    # One side of a conflict may equal its resolution, without that having been staged.
    blobs = {path: "unmerged" if entry.conflicted else entry.blob for path, entry in in_index.items()}
    landed = [blobs.get(path) == blob for path, blob in journal["staged"].items()]
    undo = not any(landed)
    for change in journal["files"]:
        path = repo.path(change["path"])
        with suppress(OSError):
            files.temporary_name(path).unlink()
        # A file that is neither as we found it nor as we left it has been edited since, and is the user's.
        if undo and change["before"] != change["after"] and files.read_bytes(path) == _encoded(change["after"]):
            _put(path, change["before"])
    for folder in reversed(journal["folders"]):
        with suppress(OSError):
            os.rmdir(folder)
    os.remove(_journal(repo))
    return undo
