"""Shared stores: how the settings name one, this user's agreement to its address, and our copy of its records."""

import json
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from compound_kb.repo import files
from compound_kb.repo.git import Git
from compound_kb.repo.location import SHARED_COPIES, Location

TRUST_KEY = "kb.trust"

_NAME = r"[A-Za-z][A-Za-z0-9_-]{1,31}"  # one letter would read as a Windows drive
_HOST = r"(?:\w[\w.%+-]*@)?(?:\w[\w.-]*|\[[0-9a-f:]+\])"
_ADDRESSES = (
    rf"(?:https?|ssh|git)://{_HOST}(?::\d+)?/(?!-)\S+",
    rf"{_HOST}:(?![-:]|//)\S+",
    r"(?:file:///|/(?![/\\])|\.\.?[/\\]|[a-z]:[/\\])[^:]*[^:\s]",
)
_REF = r"(?!.*\.\.)\w[\w./+@-]*"


class SharedStore(NamedTuple):
    name: str
    url: str
    ref: str = "HEAD"

    def objection(self) -> str:
        """Why this must not be handed to git, with the cure."""
        if not re.fullmatch(_NAME, self.name):
            return "needs another name. Use 2 to 32 letters, digits, `-` or `_`, starting with a letter"
        if not self.url.isprintable() or not any(re.fullmatch(form, self.url, re.I | re.A) for form in _ADDRESSES):
            return (
                "has a `url` that kb will not fetch. Use https://, ssh://, user@host:path, or a path that starts "
                "with / or ../, and no password"
            )
        if not re.fullmatch(_REF, self.ref):
            return "has a `ref` that kb will not fetch. Name a branch, a tag or a full commit id"
        return ""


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
