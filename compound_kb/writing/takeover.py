"""Checking what a sandboxed kb handed over. On its word we keep candidates and stage records, and do nothing else."""

import re
from dataclasses import asdict
from typing import Any

from compound_kb import clock
from compound_kb.errors import KbError
from compound_kb.records import intake
from compound_kb.records.candidate import Sighting, Submission
from compound_kb.repo import files, handover
from compound_kb.repo.git import Entry
from compound_kb.repo.repository import Repo

KEYED = ("waiting", "archived", "approved")  # the inbox's tables; a change is a new entry, or None for one that went
LISTED = ("dropped", "reworded")  # its lists; a change is one more item
_FILE_MODE = "100644"


def stage_deferred(repo: Repo) -> list[str]:
    """Stage the records and memory files that were written in the sandbox, and return their paths."""
    deferred = handover.deferred(repo)
    present = repo.git.entries(deferred) if deferred else {}
    entries: dict[str, Entry | None] = {}
    for path, each in deferred.items():
        entry = present.get(path)
        if _may_stage(repo, path, entry) and _is_in_sight(repo, path, each):
            blob = repo.git.store(each.text.encode(), path if each.filtered else None) if each.blob else ""
            entries[path] = Entry(entry.mode if entry else _FILE_MODE, blob) if blob else None
    if entries:
        repo.git.stage(entries)
    handover.discard(repo, handover.STAGE)
    return sorted(entries)


def _may_stage(repo: Repo, path: str, entry: Entry | None) -> bool:
    if not repo.layout.kind_at(path):
        return False
    return entry.mode.startswith("100") and not entry.conflicted if entry else not repo.git.ignores(path)


def _is_in_sight(repo: Repo, path: str, each: handover.Deferred) -> bool:
    """Whether the working file shows the whole change. If not, it was undone since, or kb never made it."""
    if not each.blob:
        return not repo.path(path).exists()
    if not repo.path(path).is_file():
        return False
    before = repo.git.texts({path: each.base})[path] if each.base else b""
    working = files.read_capped(repo.path(path)) or b""
    old, new, shown = (set(text.splitlines()) for text in (before, str(each.text).encode(errors="replace"), working))
    return new - old <= shown and not (old - new) & shown


def inbox_changes(repo: Repo, stored: dict[str, Any]) -> dict[str, Any]:
    """What the sandbox changed in the inbox that is `stored` under `.git`."""
    given = handover.load(repo, handover.INBOX)
    known = stored.get("archived", {}) | stored.get("waiting", {})
    try:
        changes: dict[str, Any] = {
            table: {
                _matching(r"\w+", key): _entry(repo, table, key, entry, known.get(key, {})) if entry else None
                for key, entry in given.get(table, {}).items()
            }
            for table in KEYED
        }
        changes["dropped"] = [
            each | {"kind": str(each["kind"]), "title": str(each["title"]), "marks": list(map(str, each["marks"]))}
            for each in given.get("dropped", ())
        ]
        changes["reworded"] = [[str(before), str(after)] for before, after in given.get("reworded", ())]
    except (KbError, AttributeError, KeyError, TypeError, ValueError):
        raise handover.damaged(repo, handover.INBOX) from None
    return changes


def _entry(repo: Repo, table: str, key: str, given: dict[str, Any], known: dict[str, Any]) -> dict[str, Any]:
    """Taken in like any agent's candidate. Its transcript and a model's judgment are not the sandbox's to claim."""
    candidate, answer = intake.parse(given["candidate"] | given["answer"], "A candidate", repo.root)
    sightings = [
        Sighting(clock.parse_date(each["date"]), _matching(r"[\w-]+", each["conversation"]))
        for each in given["sightings"]
    ]
    agent = _matching(r"[\w-]*", given["agent"])
    entry = asdict(Submission(candidate, sightings, known.get("source"), agent, answer, id=key))
    entry |= {"branch": str(given["branch"]), "added": clock.parse_date(given["added"])}
    if given["judgment"] == known.get("judgment"):
        entry["judgment"] = given["judgment"]
    if table == "approved":
        entry |= {
            "worktree": repo.git_dir,
            "head": _matching("[0-9a-f]*", given["head"]),
            "file": repo.relative(given["file"]) or ".",
            "line": _matching(r"[^\0]*", given["line"]),
        }
    return entry


def _matching(pattern: str, text: str) -> str:
    if not re.fullmatch(pattern, text):
        raise ValueError
    return text
