"""A convention for some paths, put where the agents in use will load it."""

import posixpath
from typing import Any

from compound_kb.records import globs, markup, template
from compound_kb.records.candidate import Submission
from compound_kb.records.header import extend_list
from compound_kb.records.record import Record
from compound_kb.tables import clients
from compound_kb.text import plain_words, slugify
from compound_kb.writing.workspace import Workspace
from compound_kb.writing.writers import lines
from compound_kb.writing.writers.assignment import Assignment


def create(workspace: Workspace, assignment: Assignment) -> str:
    candidate = assignment.candidate
    if package_files := _package_memory(workspace, candidate.paths):
        return lines.write(
            workspace, package_files, "Conventions", markup.memory_line(candidate.statement), assignment.supersedes
        )
    for old in assignment.supersedes:
        lines.remove(workspace, old)
    return write_file(workspace, candidate.title, candidate.text, candidate.paths, {})


def write_file(workspace: Workspace, title: str, text: str, paths: list[str], extra: dict[str, Any]) -> str:
    repo = workspace.repo
    inside = (rules for rules in clients.RULES if repo.relative(rules.folder))
    rules = next((rules for rules in inside if any(repo.path(rules.folder).glob("*.md*"))), clients.RULES[0])
    path = workspace.free_name(repo.relative(rules.folder) or rules.folder, slugify(title), rules.ending)
    said = "" if plain_words(text) == plain_words(title) else text
    values = {"title": markup.memory_line(title), "text": "\n\n".join(map(markup.memory_line, said.split("\n\n")))}
    header = rules.header(title, [globs.escaped(glob) for glob in paths])  # the agent's own program reads these
    workspace.create(path, header | extra, template.render(repo, "rule", values, {}))
    return path


def widen(workspace: Workspace, submission: Submission, record: Record) -> None:
    """The same rule, said of more paths."""
    paths = [globs.escaped(path) for path in submission.candidate.paths if globs.unescaped(path) not in record.paths]
    if paths and "paths" in workspace.document(record).meta:
        workspace.draft.edit(record.path, lambda text: extend_list(text, "paths", paths))


def _package_memory(workspace: Workspace, paths: list[str]) -> list[str]:
    """A package's own memory files, for a rule about the whole of that package."""
    folders = {globs.fixed_start(path) for path in paths}
    folder = folders.pop()
    if folders or not folder or any(globs.unescaped(path).removeprefix(folder).strip("/*") for path in paths):
        return []
    found = (workspace.repo.relative(posixpath.join(folder, name)) for name in reversed(clients.MEMORY_NAMES))
    return workspace.without_importers(
        [name for name in dict.fromkeys(found) if name and workspace.repo.path(name).is_file()]
    )
