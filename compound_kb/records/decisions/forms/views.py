"""Any record as a markdown document, and an edit of that document as an edit of its file."""

from collections.abc import Callable

from compound_kb.errors import KbError
from compound_kb.records.decisions.forms.asciidoc import AsciiDoc
from compound_kb.records.decisions.forms.entries import Entry, Linked, entries_in
from compound_kb.records.decisions.forms.rst import Rst
from compound_kb.records.decisions.forms.view import Markup, Unfaithful
from compound_kb.records.document import Document
from compound_kb.repo.log_files import ASCIIDOC, file_of


def markup_of(path: str, text: str, is_sphinx: bool = False) -> Markup | None:
    """None for markdown."""
    if path.lower().endswith(".rst"):
        view = Rst(text, path)
        view.is_sphinx = is_sphinx
        return view
    return AsciiDoc(text, path) if path.lower().endswith(ASCIIDOC) else None


def as_markdown(file: str, text: str) -> str:
    view = markup_of(file, text)
    return view.markdown if view else text


def entry_at(path: str, text: str) -> Entry | None:
    file = file_of(path)
    entries = entries_in(as_markdown(file, text), file) if file != path else ()
    return next((entry for entry in entries if path == f"{file}#{entry.anchor}"), None)


def document(path: str, text: str) -> Document:
    """Of the record at `path`, given the text of its whole file."""
    entry = entry_at(path, text)
    return Document(entry.markdown if entry else as_markdown(path, text))


def source(path: str, text: str) -> str:
    """The record as it is written."""
    entry = entry_at(path, text)
    return "\n".join(text.split("\n")[entry.start : entry.stop]) + "\n" if entry else text


def edited(text: str, path: str, change: Callable[[str], str], is_sphinx: bool = False) -> str:
    """The file's text, after a change to the markdown of the record at `path`."""
    file = file_of(path)
    try:
        if file == path:
            view = markup_of(path, text, is_sphinx)
            return view.edited(change) if view else change(text)
        entry = entry_at(path, text)
        if entry is None:
            raise KbError(f"{path} is not in git, so only half of the pair could be staged. `git add {file}` first.")
        if not entry.level or markup_of(file, ""):
            raise Unfaithful("it does not lie under a markdown heading of its own")
        linked = Linked(text, file)
        linked.raise_headings(Document(text), entry.start, entry.stop, entry.level - 1)
        return linked.edited(change, entry.start, entry.stop)
    except Unfaithful as why:
        raise KbError(f"kb cannot edit {path} faithfully, because {why}. Make this change by hand.") from None
