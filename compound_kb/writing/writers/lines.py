"""Conventions, terms and personal preferences: one line in a file that an agent always loads."""

import os
from collections.abc import Sequence
from functools import partial

from compound_kb.errors import KbError
from compound_kb.records import markup, memory, tidy
from compound_kb.records.candidate import Submission
from compound_kb.records.record import Record
from compound_kb.repo.layout import GLOSSARY
from compound_kb.repo.repository import Repo
from compound_kb.search.usage import TAUGHT, Usage
from compound_kb.tables import clients
from compound_kb.text import plain_words, slugify
from compound_kb.writing.plan import Proposal, shown
from compound_kb.writing.workspace import Workspace
from compound_kb.writing.writers.assignment import Assignment

MAX_LINE = 600


def personal_file(submission: Submission) -> str:
    """That of the agent that the lesson came from."""
    return str(clients.of_format(submission.agent).personal_file())


def personal_files() -> list[str]:
    return [str(client.personal_file()) for client in clients.CLIENTS]


def note_preferences(repo: Repo, proposals: Sequence[Proposal]) -> None:
    """Count, in this clone only, the conversations in which each personal preference was said."""
    for proposal in proposals:
        if proposal.personal and not proposal.waits and proposal.action != "discard":
            is_known = proposal.action == "known"
            title = proposal.matches[0].title if is_known else markup.prose(proposal.submission.candidate.statement)
            for sighting in proposal.submission.sightings:
                Usage(repo).note(TAUGHT, [f"~#{slugify(title)}"], sighting.conversation, sighting.date)


def times_said(usage: Usage, preference: str) -> int:
    return len(usage.events(f"~#{slugify(preference)}", TAUGHT))


def create_convention(workspace: Workspace, assignment: Assignment) -> str:
    return write(
        workspace,
        workspace.memory_files,
        "Conventions",
        markup.memory_line(assignment.candidate.statement),
        assignment.supersedes,
    )


def create_term(workspace: Workspace, assignment: Assignment) -> str:
    if not assignment.candidate.text:
        raise KbError("A term needs its meaning. Give it as `text`.")
    files = [GLOSSARY] if workspace.draft.read(GLOSSARY) is not None else workspace.memory_files
    term = tidy.phrase(markup.memory_line(assignment.candidate.title))
    line = f"**{term}**: {markup.memory_line(assignment.candidate.text)}"
    return write(workspace, files, "Glossary", line, assignment.supersedes)


def create_personal(workspace: Workspace, assignment: Assignment) -> str:
    file, line = personal_file(assignment.submission), markup.memory_line(assignment.candidate.statement)
    if any(old.file != shown(file) for old in assignment.supersedes):
        if elsewhere := next((old.file for old in assignment.supersedes if _is_the_users(old)), ""):
            raise KbError(f"kb writes preferences only to {shown(file)}. Edit {elsewhere} yourself, or add --new.")
        raise KbError(
            "A personal preference cannot replace what the repository says. Make it a convention, or add --new."
        )
    write(workspace, [file], "Preferences", line, assignment.supersedes)
    return shown(file)


def _is_the_users(record: Record) -> bool:
    return record.is_private or record.file.startswith(("~", "/"))


def write(workspace: Workspace, files: list[str], heading: str, line: str, replaced: list[Record]) -> str:
    """Put the line where the one that it replaces stood, or else under its heading. Returns the first file."""
    if len(line) > MAX_LINE:
        raise KbError(
            f"Every conversation would load these {len(line)} characters. Say it in {MAX_LINE}, or make it a skill."
        )
    if not files:
        raise KbError("CLAUDE.md leads outside the repository. Replace the link, or add an AGENTS.md.")
    for file in files:
        is_new = workspace.draft.read(file) is None and not os.path.isabs(file)
        put = partial(_put, heading=heading, line=line, replaced=replaced, title=memory.TITLE if is_new else "")
        workspace.draft.edit(file, put, stands_alone=True)
    for old in replaced:
        if not old.file.startswith(("~", "/")):
            remove(workspace, old, kept=line)
    return files[0]


def remove(workspace: Workspace, old: Record, kept: str = "") -> None:
    """Take a rule or a line out, the line from each file that has it."""
    if not old.is_line:
        workspace.draft.delete(old.path)
        return
    for file in dict.fromkeys([old.file, *workspace.memory_files]):
        text = workspace.draft.read(file)
        if text is not None and not (kept and plain_words(kept) in plain_words(text)):
            workspace.draft.edit(file, partial(memory.replace_line, title=old.title, line=None))


def _put(text: str, heading: str, line: str, replaced: list[Record], title: str) -> str:
    changed = text
    for old in replaced:
        changed = memory.replace_line(changed, old.title, line if changed == text else None)
    return changed if changed != text else memory.add_line(text or title, heading, line)
