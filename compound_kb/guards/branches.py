"""Which branch a tool call acts on. Light enough for the agent hook."""

from __future__ import annotations

import os

from compound_kb.errors import KbError
from compound_kb.repo.location import Location

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from compound_kb.shell import Program

NO_BRANCH = ""  # a detached HEAD, another repository, or a place that only running the command would tell
_CREATING = ("-b", "-B", "-c", "-C", "--create", "--force-create", "--orphan")


def checked_out(location: Location) -> str:
    with open(os.path.join(location.git_dir, "HEAD"), encoding="utf-8", errors="replace") as file:
        _, _, branch = file.read().strip().partition("ref: refs/heads/")
    if branch == ".invalid":  # the refs are in a reftable, which only git reads
        from compound_kb.repo.repository import Repo

        return Repo(location.root).git.branch()
    return branch


def worktree_at(folder: str, home: Location) -> Location | None:
    """None unless it is one of the same clone."""
    try:
        found = Location(folder)
        return found if os.path.samefile(found.common_dir, home.common_dir) else None
    except (KbError, OSError, ValueError):
        return None


def along(programs: Sequence[Program], folder: str, home: Location | None) -> Iterator[str | None]:
    """The branch on which each program runs, if those before it succeed.

    An example has no `home`, and is on None until it names a branch.
    """
    folders = {0: folder}  # by depth, since a subshell's `cd` ends with it
    switched: dict[str, str] = {}  # by worktree
    for program in programs:
        folders = {depth: each for depth, each in folders.items() if depth <= program.depth}
        here, arguments = folders[max(folders)], program.arguments
        while program.name == "git" and arguments[1:] and arguments[0].startswith("-"):
            here = _entered(here, arguments[1]) if arguments[0] == "-C" else here
            arguments = arguments[2 if arguments[0] in ("-C", "-c") else 1 :]
        worktree = worktree_at(here, home) if home and os.path.isdir(here) else None
        root = worktree.root if worktree else here
        if root in switched:
            yield switched[root]
        elif home is None:
            yield None if here == folder else NO_BRANCH
        else:
            yield checked_out(worktree) if worktree else NO_BRANCH
        if program.name in ("cd", "pushd"):
            folders[program.depth] = _entered(here, arguments[-1] if arguments else "~")
        elif program.name == "git" and (branch := _switches_to(arguments, here if home else "")) is not None:
            switched[root] = branch
        elif program.name == "gh" and arguments[:2] == ["pr", "checkout"]:
            switched[root] = NO_BRANCH
        if program.operator == ")" and program.depth:
            folders.pop(program.depth, None)


def _entered(folder: str, target: str) -> str:
    # A computed target is most often the root of the worktree: `cd "$(git rev-parse --show-toplevel)"`.
    if target in ("$()", "$PWD", "$CLAUDE_PROJECT_DIR"):
        return folder
    return os.path.normpath(os.path.join(folder, os.path.expanduser(target)))


def _switches_to(arguments: list[str], folder: str) -> str | None:
    """None if this call of git leaves the branch as it is."""
    verb, *rest = arguments or [""]
    operands = [word for word in rest if word == "-" or not word.startswith("-")]
    if verb == "branch" and {"-m", "-M", "--move"} & set(rest) and len(operands) == 1:
        return operands[0]
    if verb not in ("checkout", "switch") or "--" in rest[:-1] or {"-p", "--patch", "--ours", "--theirs"} & set(rest):
        return None
    for word, following in zip(rest, [*rest[1:], ""], strict=False):
        option, _, value = word.partition("=")
        if option in _CREATING or (option[:2] in ("-q", "-f") and f"-{option[2:]}" in _CREATING):
            return value or following
    if {"--detach", "-d"} & set(rest) or operands == ["-"]:
        return NO_BRANCH
    if len(operands) != 1 or operands == ["HEAD"]:
        return None
    name = operands[0]
    is_file = name == "." or "*" in name or (folder and os.path.lexists(os.path.join(folder, name)))
    if verb == "checkout" and is_file:
        return None
    return name.partition("/")[2] if {"-t", "--track"} & set(rest) else name
