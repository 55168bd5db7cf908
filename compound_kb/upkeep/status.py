"""What waits, and what is wired up."""

from collections import Counter
from typing import Any

from compound_kb.harvest import gathering, sources
from compound_kb.install import git_hook
from compound_kb.records import memory
from compound_kb.repo.repository import Repo
from compound_kb.search.ranking import SEARCHED_KINDS
from compound_kb.search.views import WorkingView
from compound_kb.text import counted
from compound_kb.writing.apply import was_interrupted
from compound_kb.writing.inbox import Inbox


def survey(repo: Repo) -> dict[str, Any]:
    records = WorkingView(repo).catalog.of_kind(*SEARCHED_KINDS)
    problem = git_hook.problem(repo)
    warnings = []
    if flawed := sum(bool(record.flaw) and not record.path.endswith(".mdc") for record in records):
        warnings.append(f"{counted(flawed, 'record')} can be read only in part; `kb check` says why")
    if was_interrupted(repo):
        warnings.append("a write was cut short; `kb sync` clears it up")
    return {
        "stores": {kind: {"path": store.folder, "off": store.off} for kind, store in repo.layout.stores.items()},
        "records": dict(sorted(Counter(record.kind for record in records).items())),
        "pointers": [name for name in repo.layout.memory_files if memory.BEGIN in repo.read(name)],
        "git_hook": {"runs": not problem, "problem": problem},
        "extractor": sources.chosen(repo),
        "inbox": len(Inbox(repo).waiting()),
        "unharvested": len(gathering.select(repo).paths),
        "warnings": warnings,
    }
