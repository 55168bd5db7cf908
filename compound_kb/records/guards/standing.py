"""Whether a guard counts as protection."""

from compound_kb.records.record import Record
from compound_kb.repo.repository import Repo


def protects(repo: Repo, guard: Record) -> bool:
    return guard.status == "proven"
