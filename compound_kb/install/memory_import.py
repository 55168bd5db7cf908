"""One line that imports the repository's memory file, for a client that would else need a copy of its own."""

import posixpath
import re
from functools import partial

from compound_kb.records import memory
from compound_kb.repo.repository import Repo
from compound_kb.tables import load
from compound_kb.tables.clients import Client
from compound_kb.writing.draft import Draft
from compound_kb.writing.workspace import Workspace

_MARK = "<!-- kb:import -->"
_IMPORT = rf"@\S+\s+{_MARK}"
_OUR_LINE = re.compile(rf"(?m)(?<=\n)\r?\n{_IMPORT}\r?\n\Z|(?:^|(?<=\A\ufeff)){_IMPORT}(?:\r?\n){{0,2}}")


def plan(workspace: Workspace, client: Client) -> None:
    if not client.context_files:
        return
    draft, targets = workspace.draft, workspace.memory_files
    loaded = _loaded(workspace.repo, client)
    known = [name for name in workspace.repo.layout.memory_files if draft.read(name) is not None]
    has_it = any(file == name or memory.imports(draft.read(file) or "", name) for file in loaded for name in known)
    is_generated = workspace.repo.layout.memory_sources and any(memory.BEGIN in (draft.read(f) or "") for f in loaded)
    if loaded and targets and not has_it and not is_generated:
        file = min(loaded, key=lambda file: draft.read(file) is None)
        target = posixpath.relpath(targets[-1], posixpath.dirname(file) or ".")
        draft.edit(file, partial(_with_import, target=target))


def plan_removal(draft: Draft, client: Client) -> None:
    for file in _loaded(draft.repo, client) if client.context_files else ():
        if _OUR_LINE.search(text := draft.read(file) or ""):
            if _without_import(text).strip() not in ("", memory.TITLE.strip()):
                draft.edit(file, _without_import)
            else:
                draft.delete(file)


def _loaded(repo: Repo, client: Client) -> list[str]:
    named = load(client.context_files)(repo.read(client.settings))
    # A repository's settings could name any file, such as a script.
    prose = (name for name in [*named, *client.memory_files] if name.lower().endswith(".md"))
    return [file for file in dict.fromkeys(map(repo.relative, prose)) if file and file.lower().endswith(".md")]


def _with_import(text: str, target: str) -> str:
    """It goes first, where no open code fence can hide it, but below any frontmatter and the title."""
    text, newline = _without_import(text) or memory.TITLE, "\r\n" if "\r\n" in text else "\n"
    if re.fullmatch(r"\ufeff?# .*\n", text):
        return f"{text}{newline}@./{target} {_MARK}{newline}"
    head = re.match(r"(?s)\ufeff?(?:---\r?\n.*?\n---\r?\n(?:\r?\n)?)?(?:# [^\n]*\n\r?\n)?", text)
    at = head.end() if head else 0
    return f"{text[:at]}@./{target} {_MARK}{newline}{newline if text[at:] else ''}{text[at:]}"


def _without_import(text: str) -> str:
    return _OUR_LINE.sub("", text)
