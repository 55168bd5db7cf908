"""Files that a sparse checkout leaves out. kb reads them from git's index, and changes none."""

import os
import posixpath
import shlex
from collections.abc import Collection, Mapping

from compound_kb.errors import KbError
from compound_kb.repo.git import Entry, Git
from compound_kb.repo.location import Location

_OF_INTEREST = ("*.md", "*.mdc", "*.rst", "*.adoc", ".kb.toml", ".adr-dir", ".compound-engineering")


def is_sparse(location: Location) -> bool:
    """Takes no git process. It stays true after `git sparse-checkout disable`, when nothing is left out."""
    return os.path.exists(os.path.join(location.git_dir, "info", "sparse-checkout"))


def watched(location: Location) -> list[str]:
    """What changes when a file that is left out does, as a path from the root."""
    return [os.path.relpath(os.path.join(location.git_dir, "index"), location.root)] if is_sparse(location) else []


def left_out(git: Git) -> dict[str, str]:
    """The blob of each document and settings file that git has and the working tree lacks."""
    rows = os.fsdecode(git.output("--no-literal-pathspecs", "ls-files", "-z", "-t", "--stage", "--", *_OF_INTEREST))
    skipped = (row[2:].split("\t", 1) for row in rows.split("\0") if row.startswith("S 100"))
    return {
        path: Entry.listed_as(facts).blob
        for facts, path in skipped
        if path.isprintable() and not os.path.lexists(os.path.join(git.root, path))
    }


def contents(git: Git, blobs: Mapping[str, str]) -> dict[str, bytes]:
    try:
        if len(blobs) > 1 and git.value("config", "--get-regexp", r"^remote\..*\.promisor$"):
            # A comparison makes a partial clone fetch them all at once, where reading would fetch one at a time.
            folders = {posixpath.dirname(path) or path for path in blobs}
            git.output("diff", "--cached", "--shortstat", git.empty_tree(), "--", *folders)
        return git.texts(blobs)
    except KbError:
        raise KbError(
            f"This clone lacks the content of {min(blobs)}, and git could not fetch it. "
            f"When the remote can be reached, run `{cure(git, blobs)}`."
        ) from None


def cure(git: Git, paths: Collection[str]) -> str:
    """The command that checks these files out, from the folder that the user is in."""
    start = ["git", *([] if os.path.samefile(".", git.root) else ["-C", os.path.relpath(git.root)])]
    if not git.is_on("core.sparseCheckout"):
        return shlex.join([*start, "checkout", "--ignore-skip-worktree-bits", "--", *sorted(paths)])
    folders = {posixpath.dirname(path) for path in paths}
    outermost = sorted(each for each in folders if each and not any(each.startswith(f"{top}/") for top in folders))
    if not git.is_on("core.sparseCheckoutCone"):
        outermost = [*(f"/{each}/**" for each in outermost), *(f"/{path}" for path in sorted(paths) if "/" not in path)]
    return shlex.join([*start, "sparse-checkout", *(["add", *outermost] if outermost else ["reapply"])])


def refusal(git: Git, paths: Collection[str]) -> KbError:
    return KbError(f"{min(paths)} is not checked out, and kb needs it. Run `{cure(git, paths)}`.")
