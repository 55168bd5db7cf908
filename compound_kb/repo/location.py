"""Where a repository and our state in it lie. Light enough for the agent hook, so it asks no git process."""

import os

from compound_kb.errors import KbError

SHARED_COPIES = "shared"  # the folder of our state that holds what was fetched from shared stores
HANDOVER = ".kb-sandbox"
HANDED_OVER = ("inbox.json", "stage.json", "dismissals.json")


class Location:
    def __init__(self, start: str = ".") -> None:
        self.root = _working_tree(os.path.realpath(start))
        self.git_dir = os.path.join(self.root, ".git")
        if os.path.isfile(self.git_dir):
            self.git_dir = _pointed_to(self.git_dir, self.root)
        link = os.path.join(self.git_dir, "commondir")
        self.common_dir = _pointed_to(link, self.git_dir) if os.path.exists(link) else self.git_dir

    def worktree_state(self, name: str) -> str:
        """A file that describes this working tree alone, such as the search index."""
        return os.path.join(self.git_dir, "kb", name)

    def shared_state(self, name: str) -> str:
        """A file that all working trees of this clone share, such as the inbox."""
        return os.path.join(self.common_dir, "kb", name)

    @property
    def sandboxed(self) -> bool:
        """Whether `.git` is read-only, as it is for the commands that Codex runs."""
        return not os.access(self.git_dir, os.W_OK)

    def handover(self, name: str = "") -> str:
        """Where a sandboxed kb leaves what belongs under `.git`, or a file there."""
        return os.path.join(self.root, HANDOVER, name) if name else os.path.join(self.root, HANDOVER)

    def has_handover(self) -> bool:
        """Whether this kb, outside the sandbox, has something to finish."""
        if not os.path.exists(self.handover()):
            return False
        return any(os.path.exists(self.handover(name)) for name in HANDED_OVER) and not self.sandboxed

    def relative(self, path: str) -> str | None:
        """The real place of `path` from the root, or None if links or `..` lead outside or into `.git`."""
        if "\0" in path:
            return None
        real = os.path.realpath(os.path.join(self.root, path))
        if not real.startswith(os.path.join(self.root, "")):
            return None
        parts = real[len(self.root) :].strip(os.sep).split(os.sep)
        return None if ".git" in (part.lower() for part in parts) else "/".join(parts)


def _working_tree(folder: str) -> str:
    while not os.path.exists(os.path.join(folder, ".git")):
        if folder == (parent := os.path.dirname(folder)):
            raise KbError("This is not a git repository. Change to one, or run `git init`.")
        folder = parent
    return folder


def _pointed_to(link: str, base: str) -> str:
    with open(link, encoding="utf-8") as file:
        return os.path.normpath(os.path.join(base, file.read().removeprefix("gitdir:").strip()))
