"""What is particular to Claude Code and to Codex."""

import json

from conversations import claude, codex, codex_path, user
from guarding import guard_file
from hook_events import failure, send
from lessons import LOCKED, LOCKED_PATH

ERROR = LOCKED["symptoms"][0]
RULE = "Always use pnpm, never npm."


def commit_says(repo):
    return repo.run("git", "commit", "-qa", "--allow-empty", "-m", "Work").stderr


def codex_is_told(repo, session, words):
    """A conversation for which no SessionEnd has come."""
    rollout = codex(codex_path(repo.home, session), user(words), cwd=repo.root)
    send(repo, "UserPromptSubmit", session, turn_id="1", prompt=words, transcript_path=str(rollout))


def test_claude_code_in_a_folder_with_an_emoji(repo):
    repo.git("clone", "-q", ".", "../shop 🚀")
    shop = repo.at("../shop 🚀")
    folder = "".join(letter if letter.isalnum() else "-" for letter in str(repo.root.parent)) + "-shop---"
    claude(repo.home / ".claude/projects" / folder / "one.jsonl", user(RULE), cwd=shop.root.resolve())

    assert [each["title"] for each in shop.json("harvest")["proposals"]] == [RULE]


def test_a_powershell_call_is_guarded_and_its_failure_explained(repo):
    repo.store(LOCKED)
    guard_file(repo, "no-npm", {"type": "command", "pattern": "^npm ", "bad": ["npm ci"], "good": ["pnpm i"]})
    call = {"tool_name": "PowerShell", "tool_input": {"command": "Set-Location web; npm ci"}}

    assert "kb refused" in repo.kb("hook", stdin=json.dumps(call | {"hook_event_name": "PreToolUse"})).stdout
    assert LOCKED_PATH in failure(repo, ERROR, **call)


def test_an_error_that_codex_only_reads_is_not_its_own(repo):
    def told(session, command, output):
        call = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_response": output}
        return send(repo, "PostToolUse", session, turn_id="1", **call)

    repo.store(LOCKED)

    assert not told("a", f"cat {LOCKED_PATH} && make", repo.read(LOCKED_PATH))
    assert not told("b", "cd docs && rg -n locked | head", f"notes.md:3: {ERROR}")
    assert LOCKED_PATH in told("b", "pytest | tail", ERROR)


def test_a_scene_does_not_leak_from_the_terminal_that_started_codexs_daemon(repo):
    def is_denied(rollout):
        call = {"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": "make"}}
        event = call | {"session_id": "one", "turn_id": "1", "transcript_path": str(rollout)}
        return "kb refused" in repo.kb("hook", stdin=json.dumps(event), KB_SCENE="surgery").stdout

    guard_file(
        repo, "surgery", {"type": "scene", "scene": "surgery", "tools": ["Edit"], "bad": ["Bash"], "good": ["Edit"]}
    )
    interactive = codex(codex_path(repo.home), user("Build it."), cwd=repo.root)
    headless = repo.write(repo.home / "exec.jsonl", interactive.read_text().replace('"cli"', '"exec"'))

    assert is_denied(headless) and not is_denied(interactive)
    codex_is_told(repo, "one", "kb-scene: surgery")
    assert is_denied(interactive)


def test_a_commit_before_codex_reports_the_end_hears_of_its_lessons_once(repo):
    repo.kb("init", "--yes")
    codex_is_told(repo, "one", RULE)

    assert "1 new lesson in the inbox" in commit_says(repo)
    assert commit_says(repo) == "" and repo.status() == ""
    assert [each["title"] for each in repo.json("inbox")["proposals"]] == [RULE]

    repo.git("config", "kb.extractor", "codex")
    codex_is_told(repo, "two", "Never commit generated protobuf files.")

    assert "1 recent conversation may hold lessons" in commit_says(repo)
    assert commit_says(repo) == ""
