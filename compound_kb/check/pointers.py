"""Whether the pointer block agrees with the records."""

import posixpath
from collections.abc import Iterator
from contextlib import suppress

from compound_kb.check.scope import Scope
from compound_kb.errors import KbError
from compound_kb.findings import Finding
from compound_kb.records.document import Document
from compound_kb.repo import nested
from compound_kb.tables.kinds import POINTED_KINDS, names
from compound_kb.writing import pointer_reading, pointers

_CURE = "Run `kb sync`."


def block(scope: Scope) -> Iterator[Finding]:
    repo, catalog = scope.view.repo, scope.view.catalog
    unlisted: dict[str, str] = {}
    has_block = False
    live, retired = ([r.path for r in catalog.of_kind(*POINTED_KINDS) if r.live == wanted] for wanted in (True, False))
    for name in repo.layout.memory_files:
        try:
            found = pointers.block_in(scope.document(name), name)
        except KbError as error:
            message = str(error).removeprefix(f"{name}: ").replace("keep", "Keep", 1)
            yield Finding("broken-block", "error", name, scope.line_of(name, "kb:begin", "kb:end"), message)
            has_block = True
            continue
        if found is None:
            continue
        has_block, (text, first_line) = True, found
        present = pointer_reading.targets(text, live, retired)
        for path, offset in present.items():
            record = catalog.get(path)
            if record is None and not scope.view.exists(path):
                message = f"It points to {path}, which is not there. Add that file, or run `kb sync`."
                yield Finding("dead-pointer", "error", name, first_line + offset, message, path)
            elif record and not record.live:
                yield Finding(
                    "stale-pointer",
                    "warning",
                    name,
                    first_line + offset,
                    f"It points to {path}, which is {record.status}. {_CURE}",
                    path,
                )
        unlisted |= dict.fromkeys(_missing(scope, name, text) - unlisted.keys(), name)
    if not has_block:
        records = catalog.of_kind(*names(lambda row: row.pointed_to and row.setting))
        paths = [
            record.path for record in records if record.live and (scope.changed is None or record.path in scope.changed)
        ]
        unlisted = _unlisted_outside_git(scope, paths) if paths else {}
    # With no file that kb may write, a sync would change nothing.
    cure = (
        _CURE if _has_a_home(scope) else "CLAUDE.md leads outside the repository; add an AGENTS.md, and run `kb sync`."
    )
    # The block lists what this repository's commits hold.
    ours = {folder for folder in set(map(posixpath.dirname, unlisted)) if not nested.holder(repo.git, f"{folder}/*")}
    for path, name in sorted(unlisted.items()):
        if posixpath.dirname(path) in ours:
            yield Finding("missing-pointer", "warning", path, 1, f"No line in {name} points to it. {cure}")


def _has_a_home(scope: Scope) -> bool:
    repo = scope.view.repo
    return bool(repo.relative("CLAUDE.md")) or any(repo.path(name).is_file() for name in repo.layout.memory_files)


def _unlisted_outside_git(scope: Scope, paths: list[str]) -> dict[str, str]:
    """A memory file that git ignores is in no commit, so its working copy is all that `kb sync` can put right."""
    repo = scope.view.repo
    for name in repo.layout.memory_files:
        with suppress(KbError):
            if not scope.view.exists(name) and (found := pointers.block_in(Document(repo.read(name)), name)):
                return dict.fromkeys(_missing(scope, name, found[0]).intersection(paths), name)
    return {paths[0]: "a memory file"}


def _missing(scope: Scope, name: str, text: str) -> set[str]:
    if not pointer_reading.is_whole(text):
        return set()
    expected = {record.path for record in pointers.listed(scope.view.catalog, scope.view.repo.layout, name)}
    return expected - pointer_reading.targets(text, expected).keys()
