"""The lessons that a background harvest brought and nobody has been told of yet.

Each is an empty file named by its id, so that a commit needs no lock and never waits for a harvest.
"""

from collections.abc import Iterable
from pathlib import Path

from compound_kb.repo.repository import Repo

_FOLDER = "arrivals"


def add(repo: Repo, ids: Iterable[str]) -> None:
    folder = Path(repo.shared_state(_FOLDER))
    folder.mkdir(parents=True, exist_ok=True)
    for each in ids:
        (folder / each).touch()


def take(repo: Repo) -> int:
    """How many of them wait on this branch. After this those count as mentioned."""
    marks = list(Path(repo.shared_state(_FOLDER)).glob("*"))
    if not marks:
        return 0

    from compound_kb.search.usage import ANNOUNCED, Usage
    from compound_kb.writing.inbox import Inbox

    inbox = Inbox(repo)
    here = {each.id for each in inbox.waiting()}
    elsewhere = {each.id for each in inbox.waiting(everything=True)} - here
    for mark in marks:
        if mark.name not in elsewhere and not repo.sandboxed:
            mark.unlink(missing_ok=True)
    # A harvest marks a waiting lesson again when it meets it again.
    return len(Usage(repo).news(ANNOUNCED, [mark.name for mark in marks if mark.name in here]))
