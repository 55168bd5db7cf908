"""The agent clients that kb works with. The hook reads this on every call, so it imports next to nothing."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from pathlib import Path
    from typing import Any


class Rules:
    """A folder of instructions that an agent loads for some paths."""

    def __init__(self, folder: str, ending: str, header: Callable[[str, list[str]], dict[str, Any]]) -> None:
        self.folder = folder
        self.ending = ending  # of a new file's name
        self.header = header  # its frontmatter, given its title and its paths


class Client:
    def __init__(
        self,
        name: str,  # for `kb init --agent`
        title: str,  # as the user knows it
        *,
        signs: tuple[str, ...],  # paths in a repository that show it to be in use there
        memory_files: tuple[str, ...],  # what it loads at its start; the first also names the user's own
        skills: str,  # the repository's folder of them
        home: str,  # its personal folder, below the user's home
        settings: str,  # the repository's file of hooks
        events: dict[str, str],  # those to hook, by its own names, each with its matcher
        sent: Callable[[dict[str, Any]], bool],  # whether a hook's payload is from it
        event: str,  # the `Event` class that reads such a payload and words the answer
        transcripts: str,  # the module that has its `find`, `recognises` and `read`
        transcript_format: str = "",  # in JSON output and the inbox, if not `name`
        extractors: tuple[str, ...] = (),  # those that `auto` tries in turn for its conversations
        hook_file: str = "clients.hook_file:HookFile",  # the class that edits `settings`
        setup_note: str = "",  # what the user must do before new hooks run
        rules: Rules | None = None,
        also_reads: tuple[str, ...] = (),  # other clients' memory files, with which it needs none of its own
        follows_imports: bool = False,  # `@path` in a memory file
        context_files: str = "",  # lists more of them, given `settings`; its files then get an import, and no copy
        home_variable: str = "",  # moves `home`
        personal_name: str = "",  # of the user's own memory file there, if not as in a repository
        user_home_variable: str = "",  # moves the folder that `home` lies in
        skills_in_home: str = "",  # below the user's home, if not `skills` in its personal folder
        project_variable: str = "",  # tells a hook where the conversation began
    ) -> None:
        self.name, self.title, self.signs = name, title, signs
        self.memory_files, self.follows_imports = memory_files, follows_imports
        self.also_reads = also_reads
        self.skills, self.rules = skills, rules
        self.personal_name = personal_name or os.path.basename(memory_files[0])
        self.home, self.home_variable, self.skills_in_home = home, home_variable, skills_in_home
        self.settings, self.events, self.hook_file, self.setup_note = settings, events, hook_file, setup_note
        self.sent, self.event, self.project_variable = sent, event, project_variable
        self.transcripts, self.transcript_format = transcripts, transcript_format or name
        self.extractors = extractors
        self.context_files, self.user_home_variable = context_files, user_home_variable

    def personal_folder(self) -> Path:
        from pathlib import Path

        usual = Path(os.environ.get(self.user_home_variable) or Path.home(), self.home)
        return Path(os.environ.get(self.home_variable) or usual).expanduser().absolute()

    def personal_file(self) -> Path:
        return self.personal_folder() / self.personal_name

    def personal_skills(self) -> Path:
        from pathlib import Path

        return Path.home() / self.skills_in_home if self.skills_in_home else self.personal_folder() / "skills"


_COMMON_EVENTS = dict.fromkeys(("SessionStart", "UserPromptSubmit", "PreToolUse", "PreCompact", "SessionEnd"), "")

# Others imitate the earlier rows, so a payload or a transcript is offered to the last row first.
CLIENTS = (
    Client(
        "claude",
        "Claude Code",
        signs=("CLAUDE.md", ".claude"),
        memory_files=("CLAUDE.md", ".claude/CLAUDE.md"),
        also_reads=("AGENTS.md",),
        follows_imports=True,
        skills=".claude/skills",
        rules=Rules(".claude/rules", ".md", lambda title, paths: {"paths": paths}),
        home=".claude",
        home_variable="CLAUDE_CONFIG_DIR",
        settings=".claude/settings.json",
        events=_COMMON_EVENTS | {"PostToolUseFailure": "Bash|PowerShell"},
        sent=lambda payload: True,
        event="clients.event:Event",
        project_variable="CLAUDE_PROJECT_DIR",
        transcripts="clients.claude_code.transcripts",
        transcript_format="claude-code",
        extractors=("claude", "anthropic"),
    ),
    Client(
        "codex",
        "Codex",
        signs=("AGENTS.md", ".codex", ".agents"),
        memory_files=("AGENTS.md",),
        skills=".agents/skills",
        home=".codex",
        home_variable="CODEX_HOME",
        skills_in_home=".agents/skills",
        settings=".codex/hooks.json",
        events=_COMMON_EVENTS | {"PostToolUse": "Bash"},
        hook_file="clients.codex.hook_file:CodexHookFile",
        setup_note="Codex skips hooks until you approve them: type /hooks there.",
        sent=lambda payload: "turn_id" in payload,
        event="clients.codex.event:CodexEvent",
        transcripts="clients.codex.transcripts",
        extractors=("codex",),
    ),
    Client(
        "copilot",
        "Copilot",
        signs=(".github/copilot-instructions.md", ".github/instructions", ".github/hooks", ".github/copilot"),
        memory_files=("AGENTS.md",),
        also_reads=("CLAUDE.md",),
        skills=".agents/skills",
        home=".copilot",
        home_variable="COPILOT_HOME",
        personal_name="copilot-instructions.md",
        settings=".github/hooks/kb.json",
        events=_COMMON_EVENTS | {"PostToolUse": "Bash", "Stop": ""},  # VS Code has no SessionEnd
        hook_file="clients.flat_hook_file:FlatHookFile",
        setup_note="Copilot CLI runs hooks once you trust the folder.",
        sent=lambda payload: "timestamp" in payload and "turn_id" not in payload,
        event="clients.copilot.event:CopilotEvent",
        project_variable="COPILOT_PROJECT_DIR",
        transcripts="clients.copilot.transcripts",
        extractors=("copilot",),
    ),
    Client(
        "opencode",
        "OpenCode",
        signs=(".opencode", "opencode.json", "opencode.jsonc"),
        memory_files=("AGENTS.md",),
        also_reads=("CLAUDE.md",),
        skills=".agents/skills",
        home=".config/opencode",
        settings=".opencode/plugins/kb.js",
        events={},  # the plugin chooses them
        hook_file="clients.opencode.plugin:Plugin",
        sent=lambda payload: "opencode_event" in payload,
        event="clients.opencode.event:OpenCodeEvent",
        transcripts="clients.opencode.transcripts",
    ),
    Client(
        "gemini",
        "Gemini CLI",
        signs=("GEMINI.md", ".gemini/settings.json"),
        memory_files=("GEMINI.md",),
        follows_imports=True,
        context_files="clients.gemini.settings:context_files",
        skills=".agents/skills",
        home=".gemini",
        user_home_variable="GEMINI_CLI_HOME",
        settings=".gemini/settings.json",
        # Not PreCompress, which comes before every request, whether or not anything is compressed.
        events=dict.fromkeys(("SessionStart", "BeforeAgent", "BeforeTool", "AfterTool", "SessionEnd"), ""),
        hook_file="clients.gemini.settings:GeminiHookFile",
        setup_note="Gemini CLI runs hooks once you trust the folder.",
        sent=lambda payload: (
            str(payload.get("hook_event_name")).startswith(("Before", "After"))
            or ("timestamp" in payload and "/chats/" in str(payload.get("transcript_path")).replace("\\", "/"))
        ),
        event="clients.gemini.event:GeminiEvent",
        project_variable="GEMINI_PROJECT_DIR",
        transcripts="clients.gemini.transcripts",
        extractors=("gemini",),
    ),
    Client(
        "cursor",
        "Cursor",
        signs=(".cursor", ".cursorrules"),
        memory_files=("AGENTS.md",),
        skills=".agents/skills",
        home=".cursor",
        settings=".cursor/hooks.json",
        events=dict.fromkeys(("sessionStart", "beforeSubmitPrompt", "preToolUse", "postToolUse"), "")
        | {"postToolUseFailure": "Shell", "preCompact": "", "sessionEnd": ""},
        hook_file="clients.flat_hook_file:FlatHookFile",
        sent=lambda payload: "cursor_version" in payload or "workspace_roots" in payload,
        event="clients.cursor.event:CursorEvent",
        project_variable="CURSOR_PROJECT_DIR",
        transcripts="clients.cursor.transcripts",
    ),
)

# Of agents that have no row.
_OTHER_RULES = (
    Rules(
        ".cursor/rules",
        ".mdc",
        lambda title, paths: {"description": title, "globs": ",".join(paths), "alwaysApply": False},
    ),
    Rules(".github/instructions", ".instructions.md", lambda title, paths: {"applyTo": ",".join(paths)}),
)

DEFAULT = CLIENTS[0]  # set up where no client shows, and given what came from no client's conversation
SHARED_SIGNS = ("AGENTS.md", ".agents")  # several clients read these, so they tell little
BY_NAME = {client.name: client for client in CLIENTS}
BY_FORMAT = {client.transcript_format: client for client in CLIENTS}
MEMORY_FILES = tuple(dict.fromkeys(file for each in CLIENTS if not each.context_files for file in each.memory_files))
MEMORY_NAMES = tuple(file for file in MEMORY_FILES if "/" not in file)  # a package may have its own
PRIVATE_MEMORY_FILE = "CLAUDE.local.md"
# These are only read.
OTHER_MEMORY_FILES = (PRIVATE_MEMORY_FILE, "AGENTS.override.md", "GEMINI.md", ".github/copilot-instructions.md")
SKILL_FOLDERS = tuple(dict.fromkeys(client.skills for client in CLIENTS))
RULES = (*(client.rules for client in CLIENTS if client.rules), *_OTHER_RULES)
RULE_FOLDERS = tuple(rules.folder for rules in RULES)


def of_format(transcript_format: str) -> Client:
    """Whose files take a lesson from a transcript of this format."""
    return BY_FORMAT.get(transcript_format, DEFAULT)
