"""`kb init` and its reverse."""

from collections.abc import Mapping
from functools import partial

from compound_kb.install import agent_setup, git_hook, memory_import, stores
from compound_kb.records import memory
from compound_kb.repo import settings
from compound_kb.repo.repository import Repo
from compound_kb.tables.clients import BY_NAME, CLIENTS
from compound_kb.writing import pointers
from compound_kb.writing.apply import apply, exclusive
from compound_kb.writing.workspace import Workspace


def install(repo: Repo, hooks: bool, agents: Mapping[str, bool]) -> list[str]:
    """`agents` names those that get the skill, each with whether it gets hooks too. Returns the staged files."""
    with exclusive(repo):
        text = None if repo.path(settings.FILE).exists() else stores.settings_text(repo)
        if text:
            repo = Repo(repo.root)
            repo.settings = settings.Settings(text)
        workspace = Workspace(repo)
        if text:
            workspace.draft.create(settings.FILE, text)
        missing = agent_setup.missing_memory_files(repo, (each for each in CLIENTS if each.name in agents))
        if missing and not repo.layout.memory_sources:  # else it is for the generator to make them
            present = [name for name in workspace.memory_files if repo.path(name).is_file()]
            workspace.memory_files = workspace.without_importers([*present, *missing])
        pointers.update(workspace)
        if hooks:
            git_hook.plan_install(repo, workspace.draft)
        for name, hooked in agents.items():
            agent_setup.plan_skill(workspace.draft, BY_NAME[name])
            memory_import.plan(workspace, BY_NAME[name])
            if hooked:
                agent_setup.plan_hooks(workspace.draft, BY_NAME[name])
        staged = apply(repo, workspace.draft.edits)
        if hooks:
            git_hook.install_local(repo)
    return staged


def remove(repo: Repo) -> list[str]:
    """Take out what `install` put in, and return what changed. Records stay, and so do settings that were edited."""
    with exclusive(repo):
        workspace = Workspace(repo)
        draft = workspace.draft
        for name in dict.fromkeys([*repo.layout.memory_files, *workspace.memory_files]):
            if memory.BEGIN in (text := draft.read(name) or ""):
                if memory.without_block(text, name).strip():
                    draft.edit(name, partial(memory.without_block, name=name))
                else:
                    draft.delete(name)
        if stores.is_as_written(repo.read(settings.FILE)):
            draft.delete(settings.FILE)
        git_hook.plan_removal(repo, draft)
        for client in CLIENTS:
            if agent_setup.is_inside(repo, client):
                memory_import.plan_removal(draft, client)
                agent_setup.plan_removal(draft, client)
        apply(repo, draft.edits)
        changed = [edit.path for edit in draft.edits]
        if git_hook.remove_local(repo):
            changed.append("the pre-commit hook")
        return changed
