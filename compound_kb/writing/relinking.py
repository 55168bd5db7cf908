"""Making the references to a record lead to another path. Each keeps the form in which it was written."""

import posixpath
import re
from collections.abc import Iterator
from functools import partial
from urllib.parse import quote, unquote

from compound_kb.records.decisions.names import name_of
from compound_kb.records.document import Document, normal_key
from compound_kb.records.record import Record
from compound_kb.repo import files, sparse
from compound_kb.writing.workspace import Workspace

_REFERRING_KEYS = ("supersedes", "superseded_by", "distinct_from", "lesson", "checklist", "amends", "amended_by")
_ENTRY = re.compile(r"(?m)^[\"']?([\w -]+)[\"']?:(.*(?:\n[ \t-].*)*)")
_FOLDERS = r"(?<![\w./%:@~+-])((?:[\w.%@~+-]*/)*)"


def repoint(workspace: Workspace, old: Record, new_path: str) -> None:
    """Draft the edits to every other markdown file that names `old`. Call it while the catalog still has `old`."""
    for file, text in mentioning(workspace, _names(old)):
        change = partial(_repointed, workspace=workspace, file=file, old=old, new_path=new_path)
        if (file != old.file or old.is_line) and change(text) != text:
            workspace.draft.edit(file, change)


def mentioning(workspace: Workspace, words: list[str]) -> Iterator[tuple[str, str]]:
    """Each record and each tracked markdown file that holds one of these words, with its text in the draft."""
    repo, draft = workspace.repo, workspace.draft
    tracked = (file for file in repo.git.names("ls-files") if file.lower().endswith((".md", ".mdc")))
    known = {*tracked, *(record.file for record in workspace.view.records)}
    sought = re.compile("|".join(map(re.escape, words)).encode())
    absent = sparse.contents(repo.git, {file: blob for file, blob in repo.left_out.items() if file in known})
    for file in sorted(known | {path for path, edit in draft.state.items() if not edit.is_personal}):
        if file in draft.state:
            content = (draft.state[file].after or "").encode()
        elif repo.relative(file) == file and repo.path(file).is_file():
            content = files.read_capped(repo.path(file)) or b""
        else:
            content = absent.get(file, b"")
        if len(content) <= files.MAX_WHOLE_BYTES and sought.search(content):
            text = content.decode(errors="replace")
            if text.encode() == content and "\0" not in text:
                yield file, text


def _stem(path: str) -> str:
    return posixpath.basename(path.removesuffix("/SKILL.md")).rpartition("#")[2].removesuffix(".md")


def _names(old: Record) -> list[str]:
    name = name_of(old.path) if old.kind == "decision" else None
    return [_stem(old.path), quote(_stem(old.path)), *([str(name.number)] if name and name.number else [])]


def _repointed(text: str, workspace: Workspace, file: str, old: Record, new_path: str) -> str:
    def means_old(written: str) -> bool:
        found = workspace.catalog.linked(Record(file, old.kind, ""), [written])
        return [record.path for record in found] == [old.path]

    def by_path(found: re.Match[str]) -> str:
        written, folder = unquote(found[0]), posixpath.dirname(file)
        if posixpath.normpath(posixpath.join(folder, written)) == old.path:
            new = posixpath.relpath(new_path, folder or ".")
        elif written.removeprefix(".").removeprefix("/") == old.path:
            new = new_path
        elif not found[1] and means_old(written):
            new = posixpath.basename(new_path)
        else:
            return found[0]
        lead = next((each for each in ("./", "/") if written.startswith(each) and not new.startswith("../")), "")
        in_link = written != found[0] or found.string.endswith("](", 0, found.start())
        return lead + (re.sub(r"[ ()]", lambda unsafe: quote(unsafe[0]), new) if in_link else new)

    def by_short_name(entry: re.Match[str]) -> str:
        key, value = normal_key(entry[1]), entry[2]
        for written in filter(means_old, Document(text).values(key) if key in _REFERRING_KEYS else ()):
            if not written.endswith(".md"):
                value = re.sub(rf"(?<![\w./-]){re.escape(written)}(?![\w./-])", _short(written, old, new_path), value)
        return entry[0].removesuffix(entry[2]) + value

    if span := Document(text).header:
        text = text[: span[0]] + _ENTRY.sub(by_short_name, text[slice(*span)]) + text[span[1] :]
    name = posixpath.basename(old.path)
    return re.sub(rf"{_FOLDERS}(?:{re.escape(name)}|{re.escape(quote(name))})(?![\w-]|\.\w)", by_path, text)


def _short(written: str, old: Record, new_path: str) -> str:
    """A number for a number and a slug for a slug, as a pattern's replacement."""
    name, digits = name_of(new_path), re.fullmatch(r"(\D*)(\d+)", written)
    if old.kind == "decision" and digits and name and name.number is not None:
        new = digits[1] + str(name.number).zfill(len(digits[2]))
    else:
        new = new_path if "/" in written or old.is_line else _stem(new_path)
    return new.replace("\\", r"\\")
