"""Edits that are not yet made. Each is worked out twice where the working copy and the index differ."""

import os
import shlex
from collections.abc import Callable
from dataclasses import replace

from compound_kb.errors import KbError
from compound_kb.records.header import SpliceError
from compound_kb.repo import files, filters, nested, sparse
from compound_kb.repo.git import SYMLINK_MODE, Entry
from compound_kb.search.views import GitView
from compound_kb.writing.plan import Edit, shown

Change = Callable[[str], str]


class Draft:
    def __init__(self, staged: GitView) -> None:
        self.repo, self._staged = staged.repo, staged
        self.state: dict[str, Edit] = {}

    @property
    def edits(self) -> list[Edit]:
        return [edit for edit in self.state.values() if edit.before != edit.after or self._index_changes(edit)]

    def read(self, path: str) -> str | None:
        """The file as the draft would leave it."""
        path = self._resolved(path)
        if path in self.state:
            return self.state[path].after
        if os.path.isabs(path):
            content = files.read_capped(self.repo.path(path))
            return None if content is None else files.decode(content, shown(path))
        content = self.repo.content(path)
        return None if content is None else self.repo.decode(content, path)

    def is_taken(self, path: str) -> bool:
        if path in self.state or os.path.lexists(self.repo.path(path)):
            return True
        if os.path.isabs(path):
            return False
        return bool(self._staged.entry(path)) if path.endswith(".md") else self._staged.exists(path)

    def is_untracked(self, path: str) -> bool:
        """Whether this is someone's file that git could track and does not yet."""
        if path in self.repo.left_out:
            return False
        edit = self._opened(path)
        if edit.before is None or edit.entry or edit.repository:
            return False
        return not self.repo.git.ignores(edit.path)

    def require_no_hidden_edits(self, path: str) -> None:
        """For a file that is to be moved, removed or quoted, which would publish such edits or lose them."""
        git, path = self.repo.git, self._resolved(path)
        if git.hidden([path]) and path not in self.repo.left_out and self._opened(path).staged_apart is not None:
            named = shlex.quote(os.path.relpath(self.repo.path(path)))
            cure = " && ".join(f"git update-index --no-{bit} {named}" for bit in ("skip-worktree", "assume-unchanged"))
            raise KbError(
                f"{path} has edits that git was told to overlook, and this would publish or lose them. Take them out, "
                f"or run `{cure}`."
            )

    def create(self, path: str, text: str) -> None:
        self.edit(path, lambda _: text)

    def edit(self, path: str, change: Change, stands_alone: bool = False, executable: bool = False) -> None:
        """Apply `change` to a file, or to "" if there is none.

        A file that git does not track stays so, unless our part `stands_alone`: then that part is staged.
        """
        edit = self._opened(path)
        if stands_alone and not edit.stage and not os.path.isabs(edit.path) and self.is_untracked(path):
            edit = replace(edit, stage=True, staged_apart="")
        try:
            after = change(edit.after or "")
            staged_apart = None if edit.staged_apart is None else change(edit.staged_apart)
        except SpliceError as error:
            raise KbError(f"{edit.path} cannot be edited: {error}. Correct its frontmatter first.") from None
        self.state[edit.path] = replace(edit, after=after, staged_apart=staged_apart, executable=executable)

    def delete(self, path: str) -> None:
        edit = self._opened(path)
        if edit.staged_apart is not None:
            self.require_no_hidden_edits(edit.path)
        self.state[edit.path] = replace(edit, after=None, staged_apart=None)

    def move(self, path: str, new_path: str) -> None:
        """What was staged of the file stays staged, and what was not stays unstaged."""
        edit = self._opened(path)
        self.delete(path)
        self.state[new_path] = replace(
            edit, path=new_path, before=None, entry=None, executable=bool(edit.entry and edit.entry.mode == "100755")
        )

    def resolve(self, path: str, text: str, whole: bool) -> None:
        """Open an unmerged file with this text. Unless it is resolved `whole`, git goes on calling it unmerged."""
        self.state[path] = Edit(path, self.read(path), text, stage=whole, entry=self.repo.git.entries([path])[path])

    def is_unmerged(self, path: str) -> bool:
        edit = self.state.get(path)
        entry = edit.entry if edit else self.repo.git.entries([path]).get(path)
        return bool(entry and entry.conflicted and not (edit and edit.stage))

    def _index_changes(self, edit: Edit) -> bool:
        if edit.stage and edit.entry and edit.entry.conflicted:
            return True
        if edit.staged_apart is None or not edit.stage:
            return False
        staged = filters.staged_text(self.repo.git, edit.path, edit.entry.blob)[0] if edit.entry else b""
        return staged != edit.staged_apart.encode()

    def _resolved(self, path: str) -> str:
        # Only our own code makes absolute paths, for the user's personal files.
        real = os.path.realpath(path) if os.path.isabs(path) else self.repo.relative(path)
        if real is None:
            raise KbError(f"{path} leads outside the repository, so kb will not touch it. Replace the link.")
        return real

    def _opened(self, path: str) -> Edit:
        path = self._resolved(path)
        if path in self.state:
            return self.state[path]
        text = self.read(path)
        if os.path.isabs(path):
            return Edit(path, text, text, stage=False)
        git = self.repo.git
        entry = self._staged.entry(path)
        self._require_checked_out(path, entry)
        if entry is None and (repository := nested.holder(git, path)):
            return Edit(path, text, text, stage=False, repository=repository)
        if entry is None:
            return Edit(path, text, text, stage=text is None and not git.ignores(path))
        if entry.conflicted:
            raise KbError(f"{path} has a merge conflict. Run `kb sync`, then resolve and `git add` what it leaves.")
        if entry.mode == SYMLINK_MODE:
            return Edit(path, text, text, stage=False)
        filters.require_faithful(git, {path: (text or "").encode()})
        if text is not None and git.blob_id(path, text.encode()) == entry.blob:
            return Edit(path, text, text, stage=True, entry=entry)
        content, is_filtered = filters.staged_text(git, path, entry.blob)
        staged = files.decode(content, f"The staged {path}")
        if is_filtered and staged == text:  # a filter that encrypts may give another blob each time
            return Edit(path, text, text, stage=True, entry=entry)
        return Edit(path, text, text, stage=True, entry=entry, staged_apart=staged, as_stored=not is_filtered)

    def _require_checked_out(self, path: str, entry: Entry | None) -> None:
        repo = self.repo
        memory_files = repo.layout.memory_files
        # Which memory file gets a line depends on which of them exist.
        if absent := repo.left_out.keys() & (memory_files if path in memory_files else [path]):
            raise sparse.refusal(repo.git, absent)
        if entry is None:
            nested.require_checked_out(repo.git, path)
        elif not os.path.lexists(repo.path(path)) and repo.git.hidden([path]):
            raise sparse.refusal(repo.git, [path])
