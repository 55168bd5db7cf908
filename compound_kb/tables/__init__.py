"""The tables of record kinds, agent clients and extractors. Every list of them elsewhere is derived from these.

A row names its code as text, so that the lowest layer can read the tables and a command loads only what it uses.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def load(reference: str) -> Any:
    """What `package.module:name` names, below compound_kb."""
    module, _, name = reference.partition(":")
    return getattr(__import__(f"compound_kb.{module}", fromlist=[name]), name)
