"""Each agent's hooks and the retro skill, in files that are shared through git."""

import hashlib
import json
import re
from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

from compound_kb import templates
from compound_kb.errors import KbError
from compound_kb.install import json_text
from compound_kb.records.readers import OWN_SKILL
from compound_kb.repo import files
from compound_kb.repo.repository import Repo
from compound_kb.writing.draft import Draft

# Harmless on a teammate's machine that has no kb.
_HOOK = {"type": "command", "command": "command -v kb >/dev/null 2>&1 && kb hook || true", "timeout": 20}
_OURS = re.compile(r"\bkb[\"']? hook\b")
# What was empty in a settings file before init. The file alone cannot tell that from what init made.
_BLANKS = "blank-settings.json"
# The SHA-256 of the skill as each earlier release wrote it.
_EARLIER_SKILLS = ("243b6da228573364c8749f8924c3e25c9731b87ffd2b564bb679cebe37e345b7",)


class Agent(NamedTuple):
    title: str
    settings: str
    skills: str
    events: dict[str, str]  # each with its matcher


_EVERY_AGENT = dict.fromkeys(("SessionStart", "UserPromptSubmit", "PreToolUse", "PreCompact", "SessionEnd"), "")
AGENTS = {
    "claude": Agent(
        "Claude Code", ".claude/settings.json", ".claude/skills", _EVERY_AGENT | {"PostToolUseFailure": "Bash"}
    ),
    "codex": Agent("Codex", ".codex/hooks.json", ".agents/skills", _EVERY_AGENT | {"PostToolUse": "Bash"}),
}


def in_use(repo: Repo) -> list[str]:
    signs_of_codex = any(repo.path(name).exists() for name in ("AGENTS.md", ".codex", ".agents"))
    names = ["claude", "codex"] if signs_of_codex else ["claude"]
    return [name for name in names if is_inside(repo, AGENTS[name])]


def is_inside(repo: Repo, agent: Agent) -> bool:
    """Not so where its folder is a link to the user's own dotfiles."""
    return bool(repo.relative(agent.settings) and repo.relative(_skill(agent)))


def hooked(repo: Repo) -> list[str]:
    return [name for name, agent in AGENTS.items() if _has_hooks(repo.read(agent.settings), agent)]


def plan_hooks(draft: Draft, agent: Agent) -> None:
    before = (draft.read(agent.settings) or "").removeprefix("\ufeff").strip()
    draft.edit(agent.settings, partial(_with_hooks, agent=agent))
    if not _has_hooks(before, agent):
        state = draft.repo.shared_state(_BLANKS)
        files.save_state(state, files.load_state(state) | {agent.settings: json_text.blanks(before) if before else {}})


def plan_skill(draft: Draft, agent: Agent) -> None:
    if draft.read(_skill(agent)) is None:
        draft.create(_skill(agent), templates.load("retro.md"))
    elif _is_earlier_skill(draft.read(_skill(agent)) or ""):
        draft.edit(_skill(agent), _upgraded)


def _is_earlier_skill(text: str) -> bool:
    return hashlib.sha256(text.replace("\r\n", "\n").encode()).hexdigest() in _EARLIER_SKILLS


def _upgraded(text: str) -> str:
    if not _is_earlier_skill(text):
        return text
    return templates.load("retro.md").replace("\n", "\r\n" if "\r\n" in text else "\n")


def plan_removal(draft: Draft, agent: Agent) -> None:
    """A skill that the user has edited is theirs, and stays."""
    if _upgraded(draft.read(_skill(agent)) or "").replace("\r\n", "\n") == templates.load("retro.md"):
        draft.delete(_skill(agent))
    if _OURS.search(text := draft.read(agent.settings) or ""):
        blanks = files.load_state(draft.repo.shared_state(_BLANKS)).get(agent.settings, {})
        if blanks or _loaded(_without_hooks(text, agent, blanks), agent):
            draft.edit(agent.settings, partial(_without_hooks, agent=agent, blanks=blanks))
        else:
            draft.delete(agent.settings)


def _skill(agent: Agent) -> str:
    return f"{agent.skills}/{OWN_SKILL}/SKILL.md"


def _has_hooks(text: str, agent: Agent) -> bool:
    try:
        return any(_our_hooks(_loaded(text, agent)))
    except KbError:
        return False  # an agent ignores such a file


def _loaded(text: str, agent: Agent) -> dict[str, Any]:
    try:
        settings: dict[str, Any] = json.loads(text.removeprefix("\ufeff") or "{}")
        list(_our_hooks(settings))
    except (ValueError, AttributeError, TypeError) as error:
        why = f"is not valid JSON ({error})" if isinstance(error, ValueError) else "has `hooks` in an unknown shape"
        raise KbError(f"{agent.settings} {why}. Correct it, and run the command again.") from None
    return settings


def _our_hooks(settings: dict[str, Any]) -> Iterator[list[json_text.Step]]:
    for event, groups in settings.get("hooks", {}).items():
        if not isinstance(groups, list):
            raise TypeError
        for number, group in enumerate(groups):
            for position, hook in enumerate(group.get("hooks", [])):
                if _OURS.search(hook.get("command", "")):
                    path: list[json_text.Step] = ["hooks", event, number, "hooks", position]
                    yield path if len(group["hooks"]) > 1 else path[:3]


def _with_hooks(text: str, agent: Agent) -> str:
    text = text if text.removeprefix("\ufeff").strip() else "{}\n"
    settings = _loaded(text, agent)
    present = {path[1] for path in _our_hooks(settings)}
    if "hooks" not in settings:
        text = json_text.added(text, [], "hooks", {})
    for event, matcher in agent.events.items():
        group = ({"matcher": matcher} if matcher else {}) | {"hooks": [_HOOK]}
        if event not in settings.get("hooks", {}):
            text = json_text.added(text, ["hooks"], event, [group])
        elif event not in present:
            text = json_text.added(text, ["hooks", event], None, group)
    return text


def _without_hooks(text: str, agent: Agent, blanks: dict[str, str]) -> str:
    while path := next(_our_hooks(_loaded(text, agent)), None):
        text = json_text.removed(text, path, blanks)
    return text
