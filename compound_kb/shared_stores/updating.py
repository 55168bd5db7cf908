"""Keeping the copies of shared stores fresh, and saying what state each is in."""

import shlex
from typing import Any

from compound_kb.errors import KbError
from compound_kb.repo import settings
from compound_kb.repo.lock import locked
from compound_kb.repo.repository import Repo
from compound_kb.repo.settings import SharedStore
from compound_kb.shared_stores import copies, fetching
from compound_kb.text import counted


def untrusted(repo: Repo) -> list[str]:
    """The addresses in the settings that this user has not agreed to."""
    named = dict.fromkeys(store.url for store in repo.settings.shared.values())
    return [url for url in named if url not in copies.trusted(repo.git)]


def trust(repo: Repo, urls: list[str]) -> None:
    named = {store.url for store in repo.settings.shared.values()}
    for url in urls:
        if url not in named:
            cure = f"Give one exactly as it is written: {', '.join(sorted(named))}" if named else "Add it there first"
            raise KbError(f"No shared store in {settings.FILE} has the address {url}. {cure}.")
    for url in urls:
        copies.trust(repo.git, url)


def update(repo: Repo) -> None:
    """Fetch each store that the user has agreed to. The lock is not held while we wait for the network."""
    waiting = untrusted(repo)
    for store in repo.settings.shared.values():
        if store.url in waiting:
            copies.forget(repo, store)
            continue
        copy = fetching.fetch(repo, store, copies.load(repo, store))
        with locked(repo):
            copies.save(repo, store, copy)


def states(repo: Repo, counts: dict[str, int]) -> list[dict[str, Any]]:
    """`counts` is the number of records that the index has from each."""
    waiting, found = untrusted(repo), []
    for store in repo.settings.shared.values():
        copy, agreed = copies.load(repo, store), store.url not in waiting
        facts = {"trusted": agreed, "fetched": copy.fetched or None, "commit": copy.commit or None}
        warning = _warning(store, copy, agreed)
        found.append(store._asdict() | facts | {"records": counts.get(store.name, 0), "warning": warning})
    return found


def _warning(store: SharedStore, copy: copies.Copy, agreed: bool) -> str | None:
    subject = f"the shared store {store.name}"
    if not agreed:
        return f"{subject} is not fetched until you agree to its address: kb sync --trust {shlex.quote(store.url)}"
    if copy.problem:
        fallback = f"The copy of {copy.fetched[:10]} stays in use" if copy.fetched else "It is left out for now"
        return f"{subject} could not be fetched: {copy.problem}. {fallback}."
    if copy.left_out:
        return (
            f"{subject} has {counted(copy.left_out, 'file')} past the limits ({fetching.MAX_FILE_BYTES:,} bytes each; "
            f"{fetching.MAX_FILES:,} files and {fetching.MAX_STORE_BYTES:,} bytes in all), which kb leaves out."
        )
    return None
