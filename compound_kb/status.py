"""What waits, and what is wired up."""

import shutil
import time
from collections import Counter
from pathlib import Path
from typing import Any

from compound_kb import clock
from compound_kb.harvest import ledger, selection, sources
from compound_kb.harvest.ledger import Ledger
from compound_kb.install import agent_setup, git_hook
from compound_kb.ladder.due import due
from compound_kb.open_items import holds
from compound_kb.records import memory
from compound_kb.repeats.next_step import next_step
from compound_kb.repo import log, nested
from compound_kb.repo.repository import Repo
from compound_kb.search import deliveries, dismissing
from compound_kb.search.usage import Usage
from compound_kb.search.views import WorkingView
from compound_kb.shared_stores import updating
from compound_kb.tables.kinds import LISTED_KINDS, RECALLED_KINDS
from compound_kb.text import counted, printable
from compound_kb.writing import erasure
from compound_kb.writing.apply import was_interrupted
from compound_kb.writing.inbox import Inbox

_FAULTS_SHOWN_FOR = 3 * 24 * 3600  # seconds
GIVEN_WITHIN_DAYS = 14


def survey(repo: Repo) -> dict[str, Any]:
    view = WorkingView(repo)
    records = view.catalog.of_kind(*LISTED_KINDS)
    problem = git_hook.problem(repo)
    warnings = []
    if flawed := sum(bool(record.flaw) and not record.path.endswith(".mdc") for record in records):
        warnings.append(f"{counted(flawed, 'record')} can be read only in part; `kb check` says why")
    if was_interrupted(repo):
        warnings.append("a write was cut short; `kb sync` clears it up")
    conflicted = [
        path for path in repo.git.names("diff", "--name-only", "--diff-filter=U") if repo.layout.kind_at(path)
    ]
    if conflicted:
        warnings.append(f"{conflicted[0]} has a merge conflict; run `kb sync`")
    hooked, book = agent_setup.hooked(repo), Ledger(repo)
    if hooked and not shutil.which("kb"):
        warnings.append("`kb` is not on PATH, so the agent hooks do nothing; put it there")
    if book.stopped:
        warnings.append(f"the last background harvest stopped. {book.stopped}")
    for reason, count in Counter(failure["reason"] for failure in book.failures.values()).items():
        warnings.append(f"{counted(count, 'conversation')} could not be harvested; `kb harvest` tries again. {reason}")
    faults = Path(repo.shared_state(log.FILE))
    if faults.exists() and time.time() - faults.stat().st_mtime < _FAULTS_SHOWN_FOR:
        warnings.append(f"a hook or a command failed lately; see {faults}")
    for when, what in log.unread(repo, since=time.time() - _FAULTS_SHOWN_FOR):
        warnings.append(f"{printable(what)}, last at {when}; a newer kb may understand it")
    if why := repo.layout.why_no_log():
        warnings.append(why)
    unfetched = {nested.unfetched(repo.git, f"{folder}/*") for folder, _ in repo.layout.folders}
    warnings += [nested.unfetched_notice(repo.git, folder) for folder in sorted(unfetched - {""})]
    warnings += erasure.warnings(repo, repo.layout.memory_files)
    if hooked:
        warnings += erasure.about_hooks(repo)
    usage = Usage(repo)
    in_log = Counter(repo.layout.log_of(record.path) for record in records if record.kind == "decision")
    return {
        "stores": {kind: {"path": store.folder, "off": store.off} for kind, store in repo.layout.stores.items()},
        "logs": [{"path": log, "records": in_log[log]} for log in repo.layout.logs],
        "shared": updating.states(repo, view.index.shared_counts()),
        "records": dict(sorted(Counter(record.kind for record in records).items())),
        "pointers": [name for name in repo.layout.memory_files if memory.BEGIN in repo.read(name)],
        "git_hook": {"runs": not problem, "problem": problem},
        "extractor": sources.chosen(repo),
        "agent_hooks": hooked,
        "background": {
            "last_run": book.last_run or None,
            "failures": len(book.failures),
            "tokens_today": book.tokens_today,
            "tokens_30_days": sum(book.tokens.values()),
            "daily_cap": ledger.daily_cap(repo),
        },
        "tiers": dict(Counter(usage.tier(r.path, r.date) for r in records if r.live and r.kind in RECALLED_KINDS)),
        "given": dismissing.given_lately(view),
        "times_given": _times_given(usage),
        "inbox": len(Inbox(repo).waiting()),
        "unharvested": len(selection.select(repo, sources.Models(repo)).paths),
        "holds": [{"path": hold["path"], "message": holds.worded(hold)} for hold in holds.active(view.index)],
        "due": [each._asdict() for each in due(repo, view.catalog, next_step)],
        "warnings": warnings,
    }


def _times_given(usage: Usage) -> dict[str, int]:
    lately = (each for each in deliveries.latest(usage) if clock.days_since(each["time"]) <= GIVEN_WITHIN_DAYS)
    return dict(Counter(each["path"] for each in lately))
