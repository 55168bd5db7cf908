"""Each changed record as it was at the merge base, and as it is now."""

from collections.abc import Sequence
from typing import NamedTuple

from compound_kb.records import readers
from compound_kb.records.decisions.forms import views
from compound_kb.records.document import MAX_BYTES, Document
from compound_kb.records.record import Parsed, Record
from compound_kb.repo.changes import Change
from compound_kb.repo.log_files import file_of
from compound_kb.search.views import GitView, View, WorkingView


class Version(NamedTuple):
    parsed: Parsed
    document: Document

    @property
    def record(self) -> Record:
        return self.parsed.record


class Versions(NamedTuple):
    added: list[Version]
    removed: list[Version]
    kept: list[tuple[Version, Version]]
    old_lines: list[Record]  # of the memory files that changed
    line_files: set[str]


def read(view: View, path: str, as_path: str = "") -> list[Version]:
    """The records in a file, or the one entry that the path names."""
    file = file_of(path)
    content = view.content(file)
    if content is None:
        return []
    text = content[:MAX_BYTES].decode("utf-8", "replace")
    whole, found = Document(text), readers.read_file(view.repo.layout, as_path or file, content)
    return [
        Version(parsed, views.document(parsed.record.path, text) if parsed.record.kind == "decision" else whole)
        for parsed in found
        if path in (file, parsed.record.path)
    ]


def of(before: GitView, now: WorkingView, changes: Sequence[Change]) -> Versions:
    kind_at = now.repo.layout.kind_at
    found = Versions([], [], [], [], set())
    for status, path, earlier in changes:
        # A record that moved with its whole store is read as what it is now.
        old_path = earlier if kind_at(earlier) else path
        if not kind_at(old_path):
            continue
        old = [] if status == "A" else read(before, earlier, old_path)
        new = read(now, path) if now.catalog.get(path) or kind_at(path) == "decision" else []
        found.old_lines.extend(version.record for version in old if version.record.is_line)
        found.line_files.update(name for name in (path, earlier) if kind_at(name) == "memory")
        old = [version for version in old if not version.record.is_line]
        if any(version.record.is_entry for version in (*old, *new)):
            _pair_entries(found, old, new)
        elif old and new and old[0].record.kind == new[0].record.kind:
            found.kept.append((old[0], new[0]))
        else:
            found.added.extend(new)
            found.removed.extend(old)
    _pair_moves(found)
    return found


def _pair_entries(found: Versions, old: list[Version], new: list[Version]) -> None:
    earlier = {version.record.path.rpartition("#")[2]: version for version in old}
    for version in new:
        was = earlier.pop(version.record.path.rpartition("#")[2], None)
        if was is None:
            found.added.append(version)
        elif was.document.text != version.document.text:
            found.kept.append((was, version))
    found.removed.extend(earlier.values())


def _pair_moves(found: Versions) -> None:
    """Git sees no rename until both names are staged."""
    gone = {version.record.fingerprint: version for version in found.removed if version.record.fingerprint}
    for version in list(found.added):
        if old := gone.pop(version.record.fingerprint, None):
            found.added.remove(version)
            found.removed.remove(old)
            found.kept.append((old, version))
