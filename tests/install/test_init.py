import json
import os

import pexpect
import pytest
from lessons import BROKEN, LOCKED, LOCKED_PATH, decision
from sandbox import SCRIPTS

FAILING_HOOKS = {
    "shell": "#!/usr/bin/env bash\nset -e\necho theirs >&2\nexec false",
    "python": "#!/usr/bin/env python\nimport sys\nsys.exit('theirs')\n",
}


def refuses_a_broken_record(repo):
    repo.write("docs/solutions/b.md", BROKEN)
    repo.git("add", "docs/solutions/b.md")
    done = repo.run("git", "commit", "-m", "x", code=None)
    return done.returncode == 1 and "invalid-frontmatter" in done.stdout + done.stderr


@pytest.mark.parametrize("language", FAILING_HOOKS)
def test_an_existing_hook_still_blocks_and_is_restored(repo, language):
    hook = repo.write(".git/hooks/pre-commit", FAILING_HOOKS[language])
    hook.chmod(0o750)

    repo.kb("init", "--yes")
    once = hook.read_bytes()
    assert repo.json("init", "--yes")["staged"] == [] and hook.read_bytes() == once
    assert "theirs" in repo.run("git", "commit", "-m", "x", code=1).stderr
    repo.kb("init", "--remove")

    assert hook.read_text() == FAILING_HOOKS[language] and hook.stat().st_mode & 0o777 == 0o750
    assert repo.status() == ""


def test_remove_keeps_the_records(bare):
    bare.kb("init", "--yes")
    bare.kb("add", "decision", "Deploy weekly")
    bare.commit()

    bare.kb("init", "--remove")

    assert bare.git("ls-files") == "docs/adr/0001-deploy-weekly.md\n"
    assert not (bare.root / ".git/hooks/pre-commit").exists()


def test_no_hooks(repo):
    assert not repo.json("init", "--yes", "--no-hooks")["git_hook"]["runs"]
    assert not refuses_a_broken_record(repo)


def test_a_tracked_hook_runs_here_and_spares_a_teammate_without_kb(repo):
    repo.git("config", "core.hooksPath", ".githooks")

    assert ".githooks/pre-commit" in repo.json("init", "--yes")["staged"]

    assert str(SCRIPTS) not in repo.read(".githooks/pre-commit")
    assert refuses_a_broken_record(repo)
    repo.git("commit", "-m", "x", PATH="/usr/bin:/bin")


def test_the_local_hook_runs_without_kb_on_the_path(repo):
    repo.kb("init", "--yes")
    repo.env["PATH"] = "/usr/bin:/bin"

    assert refuses_a_broken_record(repo)


def test_husky(repo):
    repo.write(".husky/pre-commit", "echo lint\n")
    repo.write(".husky/_/.gitignore", "*")
    repo.write(".husky/_/pre-commit", '#!/bin/sh\nexec sh -e "$(dirname "$0")/../pre-commit"\n').chmod(0o755)
    repo.commit()
    repo.git("config", "core.hooksPath", ".husky/_")

    assert repo.json("init", "--yes")["git_hook"]["runs"]

    assert "lint" in repo.run("git", "commit", "-m", "x").stderr
    assert refuses_a_broken_record(repo)


def test_the_pre_commit_framework_keeps_its_hook_and_runs_ours(repo):
    repo.write(".pre-commit-config.yaml", "repos: []\n")
    repo.commit()
    repo.run("pre-commit", "install")
    theirs = repo.read(".git/hooks/pre-commit")

    assert repo.json("init", "--yes")["git_hook"]["runs"]

    assert repo.read(".git/hooks/pre-commit") == theirs and refuses_a_broken_record(repo)


@pytest.mark.parametrize("manager", ["lefthook", "global"])
def test_where_we_cannot_install_we_give_the_line_to_add(repo, manager):
    if manager == "lefthook":
        repo.write("lefthook.yml", "pre-commit:\n  jobs: []\n")
    else:
        repo.git("config", "--global", "core.hooksPath", str(repo.home / "hooks"))

    for command in ("init", "status"):
        said = repo.kb(command).stdout
        assert "will not run" in said and "kb check --staged" in said
    assert os.listdir(repo.home) == [".gitconfig"]


def test_a_decision_log_is_found_wherever_it_lies(bare):
    for number in (1, 2):
        bare.write(f"handbook/architecture/records/000{number}-x.md", decision(f"Choice {number}"))
    bare.write("blog/2027-01-01-hello.md", "# Hello\n")
    bare.commit()

    assert "2 in handbook/architecture/records" in bare.kb("init").stdout
    assert "handbook/architecture/records/0002-x.md" in bare.read("CLAUDE.md")


def test_an_agents_file_alone_is_not_hidden_by_a_new_claude_file(bare):
    bare.write("AGENTS.md", "# Agents\n")
    bare.commit()

    bare.kb("init")

    assert "kb:begin" in bare.read("AGENTS.md") and not (bare.root / "CLAUDE.md").exists()


SETTINGS = (".claude/settings.json", ".codex/hooks.json")
THEIR_HOOK = {"matcher": "Bash", "hooks": [{"type": "command", "command": "./lint.sh"}]}
THEIRS = {"env": {"NOTE": "é, {]"}, "hooks": {"PreToolUse": [THEIR_HOOK], "Stop": [THEIR_HOOK]}, "model": "opus"}
SAVED_AS = {
    "indented": json.dumps(THEIRS, indent=4, ensure_ascii=False) + "\n",
    "one line": json.dumps(THEIRS, separators=(",", ":")),
    "windows": "\ufeff" + json.dumps(THEIRS, indent="\t").replace("\n", "\r\n"),
    "no hooks": '{\n  "permissions": {"allow": ["Bash(kb hook:*)"], "deny": []}\n}\n',
    "empty": "{\n}\n",
    "empty hooks": '{"hooks": { }}',
    "empty event": '{"hooks": {"SessionEnd": []}}',
}


def hook_commands(repo, name):
    events = json.loads(repo.read(name).removeprefix("\ufeff"))["hooks"]
    return {event: [hook["command"] for each in groups for hook in each["hooks"]] for event, groups in events.items()}


@pytest.mark.parametrize("form", SAVED_AS)
def test_agent_hooks_are_merged_and_removed_byte_for_byte(repo, form):
    for name in SETTINGS:
        repo.write(name, SAVED_AS[form])
    repo.commit()

    done = repo.json("init", "--yes")

    assert done["agent_hooks"] == ["claude", "codex"] and set(SETTINGS) <= set(done["staged"])
    for name, on_failure in zip(SETTINGS, ("PostToolUseFailure", "PostToolUse"), strict=True):
        commands = hook_commands(repo, name)
        for event in ("SessionStart", "UserPromptSubmit", "PreToolUse", on_failure, "PreCompact", "SessionEnd"):
            assert sum("kb hook" in command for command in commands[event]) == 1
        assert repo.read(name).count("./lint.sh") == SAVED_AS[form].count("./lint.sh")
    assert repo.json("init", "--yes")["staged"] == []
    repo.kb("init", "--remove")
    assert [repo.read(name) for name in SETTINGS] == [SAVED_AS[form]] * 2 and repo.status() == ""
    assert not (repo.root / ".agents").exists()


def test_untracked_settings_stay_untracked_and_later_edits_survive(repo):
    repo.write(SETTINGS[0], '{"model": "opus"}')
    assert SETTINGS[0] not in repo.json("init", "--yes")["staged"]
    settings = json.loads(repo.read(SETTINGS[0]))
    settings["hooks"]["SessionEnd"][0]["hooks"] += THEIR_HOOK["hooks"]
    repo.write(SETTINGS[0], json.dumps(settings))
    repo.write(".claude/skills/kb-retro/SKILL.md", "Our own retro.\n")

    repo.kb("init", "--remove")

    assert hook_commands(repo, SETTINGS[0]) == {"SessionEnd": ["./lint.sh"]} and SETTINGS[0] not in repo.staged()
    assert repo.read(".claude/skills/kb-retro/SKILL.md") == "Our own retro.\n"


@pytest.mark.parametrize("text", ['{"model": "opus",}', "[]", '{"hooks": {"Stop": {}}}'])
def test_unreadable_settings_stop_init_before_any_write(repo, text):
    repo.write(SETTINGS[0], text)
    repo.commit()

    assert SETTINGS[0] in repo.kb("init", "--yes", code=2).stderr and repo.status() == ""
    assert repo.json("init", "--yes", "--no-hooks")["agent_hooks"] == []


def test_an_agent_folder_that_links_outside_is_left_alone(repo):
    (repo.home / "dotfiles").mkdir()
    (repo.root / ".claude").symlink_to(repo.home / "dotfiles")

    assert repo.json("init", "--yes")["agent_hooks"] == []
    repo.kb("init", "--remove")

    assert os.listdir(repo.home / "dotfiles") == []


def test_the_installed_command_delivers_and_spares_a_teammate_without_kb(repo):
    repo.store(LOCKED)
    repo.kb("init", "--yes")
    (command,) = hook_commands(repo, SETTINGS[0])["UserPromptSubmit"]
    event = json.dumps({"hook_event_name": "UserPromptSubmit", "session_id": "1", "prompt": LOCKED["symptoms"][0]})

    without = repo.run("sh", "-c", command, stdin=event, PATH="/usr/bin:/bin")

    assert without.stdout + without.stderr == ""
    assert LOCKED_PATH in repo.run("sh", "-c", command, stdin=event).stdout
    assert "not on PATH" in repo.kb("status", PATH="/usr/bin:/bin").stdout


@pytest.mark.parametrize(
    ("signs", "agents", "memory_files"),
    [
        ([], ["claude"], ["CLAUDE.md"]),
        (["AGENTS.md"], ["codex"], ["AGENTS.md"]),
        (["AGENTS.md", "../home/.claude/history.jsonl"], ["claude"], ["AGENTS.md"]),
        (["../home/.codex/config.toml"], ["codex"], ["AGENTS.md"]),
        (["CLAUDE.md", "../home/.codex/config.toml"], ["claude", "codex"], ["CLAUDE.md", "AGENTS.md"]),
    ],
)
def test_only_the_agents_that_show_are_set_up(bare, signs, agents, memory_files):
    for sign in signs:
        bare.write(sign, "\n")

    done = bare.json("init")

    assert (done["agent_hooks"], done["pointers"]) == (agents, memory_files)


def test_a_named_agent_gets_its_own_memory_file_and_outlasts_the_next_init(bare):
    assert bare.json("init", "--agent", "codex")["pointers"] == ["AGENTS.md"]
    assert bare.json("init", "--agent", "claude")["agent_hooks"] == ["claude", "codex"]
    assert bare.json("init")["staged"] == [] and not (bare.root / "CLAUDE.md").exists()


def test_an_ignored_hook_file_is_said_to_reach_no_teammate(repo):
    repo.write(".gitignore", ".claude/\n")

    assert "git ignores .claude/settings.json, so teammates will not get" in repo.kb("init").stdout
    repo.git("add", "-f", SETTINGS[0])
    assert repo.json("init")["warnings"] == []


def test_the_hooks_of_release_1_are_repaired_and_nothing_else_changes(repo):
    ours = {"type": "command", "command": "command -v kb >/dev/null 2>&1 && kb hook || true", "timeout": 20}
    common = {name: [{"hooks": [ours]}] for name in ("SessionStart", "UserPromptSubmit", "PreToolUse", "PreCompact")}

    def written(on_failure, matcher, timeout):
        ending = [{"hooks": [*THEIR_HOOK["hooks"], ours | {"timeout": timeout}]}]
        return json.dumps(
            {"hooks": common | {on_failure: [{"matcher": matcher, "hooks": [ours]}], "SessionEnd": ending}}
        )

    repo.write(SETTINGS[0], written("PostToolUseFailure", "Bash", 20))
    repo.write(SETTINGS[1], written("PostToolUse", "Bash", 20))

    repo.kb("init")

    assert repo.read(SETTINGS[0]) == written("PostToolUseFailure", "Bash|PowerShell", 20)
    assert repo.read(SETTINGS[1]) == written("PostToolUse", "Bash", 3)


def test_a_terminal_is_asked_about_each_agent_and_the_extractor(repo):
    (repo.home / ".codex").mkdir()
    with repo.terminal("init") as terminal:
        for question, answer in (
            ("Let Claude Code", "n"),
            ("Let Codex", ""),
            ("Let your agent write the lessons", "y"),
        ):
            terminal.expect(question)
            terminal.sendline(answer)
        terminal.expect("/hooks there")
        terminal.expect(pexpect.EOF)

    status = repo.json("status")
    assert (status["agent_hooks"], status["extractor"]) == (["codex"], "auto")


def test_an_empty_store_folder_outlasts_a_write_that_is_undone(bare):
    bare.write("CLAUDE.md", "# Notes\n")
    bare.commit()
    (bare.root / "docs/adr").mkdir(parents=True)
    bare.write(".git/index.lock", "")

    assert "Nothing was changed" in bare.kb("add", "decision", "Deploy weekly", code=2).stderr

    assert os.listdir(bare.root / "docs/adr") == []
