"""Each agent's hooks and the retro skill, in files that are shared through git."""

import hashlib
import re
from collections.abc import Iterable
from functools import partial

from compound_kb import templates
from compound_kb.clients.hook_file import HookFile
from compound_kb.records.readers import OWN_SKILL
from compound_kb.repo import files
from compound_kb.repo.repository import Repo
from compound_kb.tables import load
from compound_kb.tables.clients import BY_NAME, CLIENTS, DEFAULT, SHARED_SIGNS, Client
from compound_kb.text import plain_words
from compound_kb.writing.draft import Draft

_BLANKS = "blank-settings.json"  # what was empty in each file of hooks before init
# The SHA-256 of the skill's words as each earlier release wrote it.
_EARLIER_SKILLS = ("85f3ed4aa5a31b3695008cfd016beddbb313b1961f320c20ae18376faed8f0e3",)


def in_use(repo: Repo) -> list[str]:
    """Those that this repository or this user shows signs of."""
    set_up = hooked(repo)
    signs = {client: {sign for sign in client.signs if repo.path(sign).exists()} for client in CLIENTS}
    certain = [
        client
        for client in CLIENTS
        if signs[client].difference(SHARED_SIGNS) or client.name in set_up or client.personal_folder().is_dir()
    ]
    likeliest = next((client for client in CLIENTS if signs[client]), DEFAULT)
    return [client.name for client in certain or [likeliest] if is_inside(repo, client)]


def missing_memory_files(repo: Repo, clients: Iterable[Client]) -> list[str]:
    """The file to create for each client that would load none."""
    missing: list[str] = []
    for client in clients:
        if client.context_files:
            continue  # it imports another's
        loaded = (*client.memory_files, *client.also_reads)
        if not any(name in missing or repo.path(name).is_file() for name in loaded):
            missing.append(client.memory_files[0])
    return list(filter(None, map(repo.relative, missing)))


def warnings(repo: Repo) -> list[str]:
    hook_files = list(dict.fromkeys(BY_NAME[name].settings for name in hooked(repo)))
    # Git does not look behind a link.
    ignored = repo.git.ignored(list(filter(None, map(repo.relative, hook_files))))
    return [
        f"git ignores {path}, so teammates will not get these hooks; to share them, run `git add -f {path}`"
        for path in sorted(ignored)
    ]


def is_inside(repo: Repo, client: Client) -> bool:
    """Not so where its folder is a link to the user's own dotfiles."""
    return bool(repo.relative(client.settings) and repo.relative(_skill(client)))


def hooked(repo: Repo) -> list[str]:
    return [client.name for client in CLIENTS if _hook_file(client).has_hooks(repo.read(client.settings))]


def plan_hooks(draft: Draft, client: Client) -> None:
    file, before = _hook_file(client), draft.read(client.settings) or ""
    draft.edit(client.settings, file.with_hooks)
    if not file.has_hooks(before):
        state = draft.repo.shared_state(_BLANKS)
        files.save_state(state, files.load_state(state) | {client.settings: file.blanks(before)})


def plan_skill(draft: Draft, client: Client) -> None:
    if draft.read(_skill(client)) is None:
        draft.create(_skill(client), templates.load("retro.md"))
    elif _is_earlier_skill(draft.read(_skill(client)) or ""):
        draft.edit(_skill(client), _upgraded)


def _is_earlier_skill(text: str) -> bool:
    return hashlib.sha256(_words(text).encode()).hexdigest() in _EARLIER_SKILLS


def _words(skill: str) -> str:
    """A formatter's pass is no edit."""
    return plain_words(re.sub(r"(?m)^\d+\. ", "", skill))


def _upgraded(text: str) -> str:
    if not _is_earlier_skill(text):
        return text
    return templates.load("retro.md").replace("\n", "\r\n" if "\r\n" in text else "\n")


def plan_removal(draft: Draft, client: Client) -> None:
    """A skill that the user has edited is theirs, and stays."""
    if _words(_upgraded(draft.read(_skill(client)) or "")) == _words(templates.load("retro.md")):
        draft.delete(_skill(client))
    file, text = _hook_file(client), draft.read(client.settings) or ""
    blanks = files.load_state(draft.repo.shared_state(_BLANKS)).get(client.settings, {})
    rest = file.without_hooks(text, blanks)
    if rest == text:
        return
    if blanks or not file.is_empty(rest):
        draft.edit(client.settings, partial(file.without_hooks, blanks=blanks))
    else:
        draft.delete(client.settings)


def _skill(client: Client) -> str:
    return f"{client.skills}/{OWN_SKILL}/SKILL.md"


def _hook_file(client: Client) -> HookFile:
    file_class: type[HookFile] = load(client.hook_file)
    return file_class(client)
