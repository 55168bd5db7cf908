"""A procedure, as a skill that the agent loads when its description fits."""

import re
from pathlib import Path

from compound_kb.records import markup, template
from compound_kb.tables import clients
from compound_kb.text import short_hash, shorten, slugify
from compound_kb.writing.plan import shown
from compound_kb.writing.workspace import Workspace
from compound_kb.writing.writers import lines
from compound_kb.writing.writers.assignment import Assignment

_MAX_DESCRIPTION = 1024


def create(workspace: Workspace, assignment: Assignment) -> str:
    repo = workspace.repo
    client = clients.of_format(assignment.submission.agent)
    folder = client.skills
    if client is clients.DEFAULT:
        folder = next((each for each in clients.SKILL_FOLDERS if repo.path(each).is_dir()), folder)
    for old in assignment.supersedes:
        lines.remove(workspace, old)
    return _write(workspace, assignment, repo.relative(folder) or folder)


def create_personal(workspace: Workspace, assignment: Assignment) -> str:
    """A preference with steps is a skill of the user's own, and any other is one line."""
    if not assignment.candidate.steps:
        return lines.create_personal(workspace, assignment)
    folder = clients.of_format(assignment.submission.agent).personal_skills()
    return shown(_write(workspace, assignment, str(folder)))


def _write(workspace: Workspace, assignment: Assignment, folder: str) -> str:
    candidate = assignment.candidate
    name = re.sub("[^a-z0-9]+", "-", slugify(candidate.title))[:60].strip("-") or f"skill-{short_hash(candidate.title)}"
    path = workspace.free_name(folder, name, "/SKILL.md")
    when = f" Use when: {'; '.join(candidate.applies_when)}" if candidate.applies_when else ""
    meta = {"name": Path(path).parent.name, "description": shorten(candidate.statement + when, _MAX_DESCRIPTION)}
    values = {
        "title": markup.skill_line(candidate.title),
        "text": markup.skill_line(candidate.text),
        "steps": "\n".join(
            f"{n}. {markup.list_item(markup.skill_line(step))}" for n, step in enumerate(candidate.steps, 1)
        ),
    }
    workspace.create(path, meta, template.render(workspace.repo, "skill", values, {}))
    return path
