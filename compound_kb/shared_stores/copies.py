"""Shared stores: this user's agreement to one's address, and our copy of its records."""

import json
from dataclasses import dataclass, field
from pathlib import Path

from compound_kb.repo import files
from compound_kb.repo.git import Git
from compound_kb.repo.location import SHARED_COPIES, Location
from compound_kb.repo.settings import SharedStore

TRUST_KEY = "kb.trust"


@dataclass
class Copy:
    """What the last fetch brought. It is one file, replaced whole, so a reader never sees half a fetch."""

    fetched: str = ""
    commit: str = ""
    offered: str = ""  # what the address said of the ref; while that stays the same, nothing is downloaded
    left_out: int = 0
    problem: str = ""  # why the latest attempt failed
    # By path: `kind`, `name` within its folder, `blob` and `text`.
    files: dict[str, dict[str, str]] = field(default_factory=dict)


def trusted(git: Git) -> list[str]:
    """The addresses that this user has agreed to. Git config is the one place that no clone brings along."""
    return git.value("config", "--get-all", TRUST_KEY).split("\n")


def trust(git: Git, url: str) -> None:
    if url not in trusted(git):
        git.output("config", "--local", "--add", TRUST_KEY, url)


def load(location: Location, store: SharedStore) -> Copy:
    try:
        return Copy(**json.loads(_file(location, store).read_bytes()))
    except (OSError, ValueError, TypeError):
        return Copy()  # the next fetch replaces a damaged one


def save(location: Location, store: SharedStore, copy: Copy) -> None:
    files.replace(_file(location, store), json.dumps(vars(copy)).encode())


def forget(location: Location, store: SharedStore) -> None:
    _file(location, store).unlink(missing_ok=True)


def _file(location: Location, store: SharedStore) -> Path:
    """Named after the address and the ref, so that a changed setting never shows another's records."""
    import hashlib

    key = hashlib.sha256(f"{store.url}\n{store.ref}".encode()).hexdigest()[:32]
    return Path(location.shared_state(SHARED_COPIES), f"{key}.json")
