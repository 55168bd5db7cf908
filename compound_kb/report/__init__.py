"""`kb report`: one HTML file that shows whether the repository is learning."""

import os
from pathlib import Path

from compound_kb.errors import KbError
from compound_kb.repo import files
from compound_kb.repo.repository import Repo
from compound_kb.report import page
from compound_kb.report.contents import Contents

FILE = "report.html"
_SIGNATURE = b'<meta name="generator" content="kb report">'
_SIGNED_WITHIN = 1000  # bytes


def write(repo: Repo, output: str | None, quote: bool = False) -> tuple[Path, dict[str, int]]:
    """Returns the page's path and its counts. By default it lies where git does not see it.

    A page written elsewhere is made to be passed on, so it quotes conversations only if asked to.
    """
    target = Path(repo.worktree_state(FILE)) if output is None else _chosen(output)
    contents = Contents(repo, quotes=quote or output is None)
    files.replace(target, page.render(contents).encode("utf-8", "replace"))
    return target, contents.counts()


def _chosen(output: str) -> Path:
    target = Path(os.path.realpath(os.path.expanduser(output)))
    if target.is_dir() or output.endswith(("/", os.sep)):
        raise KbError(f"{output or '.'} is a folder. Name a file, such as {os.path.join(output, FILE)}.")
    if target.exists() and not _may_replace(target):
        raise KbError(f"{output} exists and is not a kb report. Name another file, or remove that one.")
    return target


def _may_replace(path: Path) -> bool:
    """An earlier report, or an empty file such as `mktemp` makes."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        head = file.read(_SIGNED_WITHIN)
    return not head or (head.startswith(b"<!doctype html>") and _SIGNATURE in head)
