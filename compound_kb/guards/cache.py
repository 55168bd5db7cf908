"""The live guards, ready to run. Parsing them needs YAML and RE2, so the result is kept until a guard changes.

It is a file beside the search index, and not a table in it: opening the index looks at every record.
"""

from __future__ import annotations

import json
import os

from compound_kb import __version__
from compound_kb.errors import KbError
from compound_kb.repo.location import Location
from compound_kb.repo.signatures import file_signatures

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from compound_kb.guards.types.guard import Guard
    from compound_kb.repo.repository import Repo

_VERSION = f"{__version__}/4"


def working(location: Location) -> list[Guard]:
    file = location.worktree_state("guards.json")
    kept = _load(file)
    if kept and kept["key"] == file_signatures(location.root, *kept["watched"]):
        return _restored(kept["guards"])

    from compound_kb.repo import files, sparse
    from compound_kb.repo.layout import CONFIG_FILES
    from compound_kb.repo.repository import Repo

    repo = Repo(location.root)
    try:
        folder = repo.layout.folder_of("guard")
    except KbError as error:
        # Broken settings must not switch off what was in force.
        last = kept.get("guards", [])
        return _restored([*last, {"path": CONFIG_FILES[0], "facts": {}, "fault": str(error)}] if last else [])
    watched = ([folder], [*CONFIG_FILES, *sparse.watched(repo)])
    key = file_signatures(repo.root, *watched)
    paths = [path for line in key if (path := line.rpartition("\t")[0]).startswith(f"{folder}/")]
    contents = {path: files.read_capped(repo.path(path)) or b"" for path in paths}
    absent = {path: blob for path, blob in repo.left_out.items() if path.startswith(f"{folder}/")}
    try:
        guards = _parsed(repo, dict(sorted((contents | sparse.contents(repo.git, absent)).items())))
    except KbError as error:
        guards = [*_parsed(repo, contents), {"path": folder, "facts": {}, "fault": str(error)}]
    _save(file, {"watched": watched, "key": key, "guards": guards})
    return _restored(guards)


def staged(repo: Repo) -> list[Guard]:
    """As the commit in the making has them."""
    from compound_kb.repo import nested

    folder = repo.layout.folder_of("guard")
    if nested.holder(repo.git, f"{folder}/*"):
        return working(repo)  # no commit of ours has them
    entries = repo.git.entries([folder])
    blobs = {path: entry.blob for path, entry in entries.items() if entry.mode.startswith("100")}
    file, key = repo.worktree_state("staged-guards.json"), [blobs, [folder for folder, _ in repo.layout.folders]]
    kept = _load(file)
    if kept.get("key") != key:
        kept = {"key": key, "guards": _parsed(repo, repo.git.texts(blobs))}
        _save(file, kept)
    return _restored(kept["guards"])


def committed(repo: Repo, commit: str, paths: list[str]) -> list[Guard]:
    """These guards as a commit has them. Only a change to one asks for that, so nothing is kept."""
    return _restored(_parsed(repo, repo.git.texts({path: f"{commit}:{path}" for path in paths})))


def _parsed(repo: Repo, contents: dict[str, bytes]) -> list[dict[str, Any]]:
    """Guard files as the plain values that are kept."""
    if not contents:
        return []

    from compound_kb.guards import reader
    from compound_kb.records import readers
    from compound_kb.search.views import WorkingView

    records = [
        record for path, content in contents.items() for record, _ in readers.read_file(repo.layout, path, content)
    ]
    # A lesson may be named by its slug or its number, and a refusal must give its path.
    unplaced = [each for each in records if each.lesson and not os.path.isfile(repo.path(each.lesson.split("#")[0]))]
    catalog = WorkingView(repo).catalog if unplaced else None
    for record in unplaced:
        lesson = catalog and catalog.lesson_of(record)
        record.lesson = lesson.path if lesson else record.lesson
    return [vars(reader.guard_of(record, repo.layout)) for record in records if record.live]


def _restored(guards: list[dict[str, Any]]) -> list[Guard]:
    if not guards:
        return []

    from compound_kb.guards.types.guard import restored

    return list(map(restored, guards))


def _load(file: str) -> dict[str, Any]:
    try:
        with open(file, "rb") as source:
            kept = dict(json.load(source))
    except (OSError, ValueError, TypeError):
        return {}
    return kept if kept.get("version") == _VERSION else {}


def _save(file: str, kept: dict[str, Any]) -> None:
    own = f"{file}.{os.getpid()}"  # hooks run in parallel
    try:
        os.makedirs(os.path.dirname(file), exist_ok=True)
        with open(own, "w", encoding="ascii") as target:
            json.dump(kept | {"version": _VERSION}, target)
        os.replace(own, file)
    except OSError:
        return  # a read-only checkout is parsed each time
