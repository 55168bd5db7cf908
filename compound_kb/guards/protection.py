"""Whether a guard counts as protection."""

from collections.abc import Collection
from functools import lru_cache

from compound_kb.guards.reader import guard_of
from compound_kb.guards.types.guard import Guard
from compound_kb.guards.types.script import Script
from compound_kb.records.record import Record
from compound_kb.repo import files
from compound_kb.repo.repository import Repo


def protects(repo: Repo, guard: Record) -> bool:
    """It is proven, and it can still fire."""
    if guard.status != "proven":
        return False
    ready = guard_of(guard, repo.layout)
    if why_dead(ready, tracked(repo)):
        return False
    return not isinstance(ready, Script) or ready.fact("proved") == ready.stamp(script_content(repo, ready) or b"")


def why_dead(guard: Guard, present: Collection[str]) -> str:
    """Why it cannot fire among these files, with the cure; empty if it can."""
    if isinstance(guard, Script) and guard.file not in present:
        return f"Its script {guard.file} is gone from git. Restore it, correct `script`, or retire the guard."
    if guard.fact("paths") and not any(map(guard.covers, present)):
        return f"No tracked file matches {', '.join(guard.facts['paths'])}. Correct `paths`, or retire the guard."
    return ""


def script_content(repo: Repo, guard: Script) -> bytes | None:
    inside = repo.relative(guard.file)
    return files.read_capped(repo.path(inside)) if inside and repo.path(inside).is_file() else None


@lru_cache(maxsize=1)
def tracked(repo: Repo) -> frozenset[str]:
    return frozenset(repo.git.names("ls-files"))
