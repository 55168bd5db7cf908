"""What is known of each lesson at this HEAD. Light enough for the agent hook, which leaves the checking to a child."""

from __future__ import annotations

import json
import os
import sys

from compound_kb.repo.location import Location
from compound_kb.tables.kinds import KINDS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from typing import Any

UNDONE, GONE = "undone-fix", "gone-name"
_FILE = "staleness.json"
_WAIT_SECONDS = 3


def with_warnings(location: Location, records: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Mark the records that are about to be given. A fix that was undone is not repeated."""
    paths = [each["path"] for each in records if KINDS[each["kind"]].cites_code and not each["origin"]]
    verdicts = _verdicts(location, paths) if paths else {}
    for record in records:
        if verdict := verdicts.get(record["path"]):
            code, evidence = verdict[:2]
            advice = "Read that commit before you try it again." if code == UNDONE else "Check it against the code."
            record |= {"status": "stale", "warning": f"{evidence} {advice}"}
            if code == UNDONE:
                record["gist"] = ""
    return records


def save(location: Location, head: str, verdicts: Mapping[str, Sequence[str]], is_whole: bool = False) -> None:
    """An empty verdict means sound. `is_whole` says that so is every lesson which is not named."""
    note: dict[str, Any] = {"whole": head, "lessons": {}} if is_whole else _load(location)
    note["lessons"] |= {path: [_stamp(location, head, path), verdict] for path, verdict in verdicts.items()}
    target = location.worktree_state(_FILE)
    try:
        with open(temporary := f"{target}.{os.getpid()}", "w", encoding="utf-8") as file:
            json.dump(note, file)
        os.replace(temporary, target)
    except OSError:
        return  # in a read-only checkout, each call checks anew


def head_mark(location: Location) -> str:
    """Changes when HEAD moves, and takes no git process."""
    try:
        with open(f"{location.git_dir}/HEAD", "rb") as file:
            head = os.fsdecode(file.read().strip())
        with open(f"{location.common_dir}/{head.removeprefix('ref: ')}", "rb") as file:
            return os.fsdecode(file.read().strip())
    except OSError:  # detached, or the branch is packed or in a reftable
        # A linked worktree keeps its HEAD in a reftable of its own.
        tables = (f"{folder}/reftable/tables.list" for folder in (location.common_dir, location.git_dir))
        return " ".join([head, *map(_changed_at, [f"{location.common_dir}/packed-refs", *tables])])


def _verdicts(location: Location, paths: list[str]) -> dict[str, Sequence[str]]:
    head, note = head_mark(location), _load(location)
    verdicts, unknown = {}, []
    for path in paths:
        stamp, verdicts[path] = note["lessons"].get(path, ("", ()))
        if stamp != _stamp(location, head, path) and (stamp or note["whole"] != head):
            unknown.append(path)
    if unknown:
        checked = _checked(location, unknown)
        if checked is None:  # the last verdicts stand, and no second child starts
            save(location, head, {path: verdicts[path] for path in unknown})
        verdicts |= checked or {}
    return verdicts


def _checked(location: Location, paths: list[str]) -> dict[str, Sequence[str]] | None:
    """A child that takes too long goes on alone, and leaves its verdicts in the note."""
    import subprocess

    child = subprocess.Popen(
        # -P keeps the repository's own files from being imported.
        [sys.executable, "-P", "-X", "utf8", "-m", "compound_kb.staleness.recheck", *paths],
        cwd=location.root,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
    try:
        return dict(json.loads(child.communicate(timeout=_WAIT_SECONDS)[0]))
    except (subprocess.TimeoutExpired, ValueError):
        return None


def _load(location: Location) -> dict[str, Any]:
    try:
        with open(location.worktree_state(_FILE), encoding="utf-8") as file:
            note = json.load(file)
        return {"whole": note["whole"], "lessons": dict(note["lessons"])}
    except (OSError, ValueError, LookupError, TypeError):
        return {"whole": "", "lessons": {}}


def _stamp(location: Location, head: str, path: str) -> str:
    return f"{head} {_changed_at(os.path.join(location.root, path))}"


def _changed_at(path: str) -> str:
    return str(os.stat(path).st_mtime_ns) if os.path.exists(path) else ""
