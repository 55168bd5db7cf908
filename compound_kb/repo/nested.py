"""Submodules and other repositories inside this one. kb reads and writes records there, and stages none."""

import os
import shlex
from pathlib import PurePosixPath

from compound_kb.errors import KbError
from compound_kb.repo.git import Git

_GITLINK_MODE = "160000"


def holder(git: Git, path: str) -> str:
    """The folder of the repository that this file belongs to; empty if that is ours."""
    for folder in map(str, PurePosixPath(path).parents[:-1]):
        # Once it tracks files in a folder, git takes no notice of a repository there.
        if os.path.exists(os.path.join(git.root, folder, ".git")) and git.listing([folder]).keys() <= {folder}:
            return folder
    return ""


def require_checked_out(git: Git, path: str) -> None:
    """A submodule that was never fetched is an empty folder, in which every name and number seems free."""
    if folder := unfetched(git, path):
        raise KbError(f"{unfetched_notice(git, folder)}.")


def unfetched(git: Git, path: str) -> str:
    folders = [str(each) for each in PurePosixPath(path).parents[:-1]]
    if not os.path.exists(os.path.join(git.root, ".gitmodules")):
        return ""
    bare = [each for each in folders if not os.path.exists(os.path.join(git.root, each, ".git"))]
    listed = git.listing(bare[-1:]) if bare else {}
    return next((each for each in bare if listed.get(each, "").startswith(_GITLINK_MODE)), "")


def unfetched_notice(git: Git, folder: str) -> str:
    command = shlex.join(["git", "submodule", "update", "--init", "--", _from_here(git, folder)])
    return f"{folder} is a submodule that is not checked out, so its records are unknown. Run `{command}`"


def unstaged_notice(git: Git, folder: str, paths: list[str]) -> str:
    inside = [path.removeprefix(f"{folder}/") for path in paths]
    command = shlex.join(["git", "-C", _from_here(git, folder), "add", "--", *inside])
    cause = f"{folder} is a submodule or a nested repository, so nothing is staged in it."
    return f"{cause} Run `{command}`, and commit there."


def _from_here(git: Git, folder: str) -> str:
    return os.path.relpath(os.path.join(git.root, folder))
