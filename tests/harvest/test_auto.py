"""The `auto` extractor: who is sent what, with whose consent, and how a backlog is read."""

import json
import os
import signal
import subprocess
import time
import tomllib

import pexpect
import pytest
from conversations import agent, bash, claude, claude_path, codex, codex_path, edit, user
from fake_api import FakeApi, lessons
from lessons import LOCKED
from sandbox import KB, hear_ctrl_c
from stand_ins import StandIns

SAID, TOLD = "why is the changelog not updated?", "that belongs behind a feature flag"
CHANGELOG = {"kind": "convention", "title": "Update the changelog with each change.", "evidence": [SAID]}
FLAGS = {"kind": "convention", "title": "Put unfinished screens behind a flag.", "evidence": [TOLD]}


@pytest.fixture
def clients(repo):
    return StandIns(repo, CHANGELOG, FLAGS)


def with_claude(repo, *steps, session="one"):
    return claude(claude_path(repo.home, repo.root, session), *steps, cwd=repo.root)


def with_codex(repo, *steps, provider="openai"):
    path = codex(codex_path(repo.home), *steps, cwd=repo.root)
    path.write_text(path.read_text().replace('"source": "cli"', f'"source": "cli", "model_provider": "{provider}"'))
    os.utime(path, (4e9, 4e9))


def harvest(repo, *flags, **env):
    return sorted(each["title"] for each in repo.json("harvest", "--extractor", "auto", *flags, **env)["proposals"])


def in_terminal(repo, command, typed):
    child = repo.terminal(*command)
    child.expect_exact("write the lessons? [Y/n]")
    shown = child.before
    child.sendline(typed)
    child.expect(pexpect.EOF)
    return shown


def test_each_conversation_goes_only_to_the_agent_that_held_it(repo, clients):
    with_claude(repo, user(SAID))
    with_codex(repo, user(TOLD))
    repo.write(".specstory/history/chat.md", "_**User**_\n\nAlways sign the release tags.\n")
    os.utime(repo.root / ".specstory/history/chat.md", (4e9, 4e9))
    repo.kb("init", "--yes", "--no-hooks", "--extractor", "auto")

    repo.kb("harvest", "--yes")

    assert all(words in repo.read("CLAUDE.md") for words in (CHANGELOG["title"], FLAGS["title"], "sign the release"))
    to_claude, to_codex = ("".join(call["stdin"] for call in clients.calls(name)) for name in ("claude", "codex"))
    assert SAID in to_claude and "flag" not in to_claude and "release tags" not in to_claude
    assert TOLD in to_codex and "changelog" not in to_codex and "release tags" not in to_codex
    assert clients.calls("claude")[0]["env"]["MAX_THINKING_TOKENS"] == "0"


def test_a_key_stands_in_for_claude_code_and_never_for_codex(repo, clients):
    for name in ("claude", "codex"):
        (clients.folder / name).unlink()
    with_claude(repo, user(SAID))
    with_codex(repo, user(TOLD))
    with FakeApi() as api:
        api.play(lessons(CHANGELOG))
        done = repo.kb("harvest", "--extractor", "auto", **api.env)
    assert CHANGELOG["title"] in done.stdout and TOLD not in api.prompts[0]
    assert "Read 1 conversation offline" in done.stderr


def test_a_conversation_with_another_provider_stays_here(repo, clients):
    repo.write(".claude/settings.local.json", '{"env": {"ANTHROPIC_BASE_URL": "http://127.0.0.1:1"}}')
    with_claude(repo, user(SAID))
    with_codex(repo, user(TOLD), provider="ollama")
    assert harvest(repo) == [] and clients.calls() == []


def test_codex_keeps_the_users_provider_and_loses_their_tools(repo, clients):
    with_codex(repo, user(f"{TOLD}, as $deploy says"), provider="corp")
    (repo.home / ".codex/config.toml").write_text(
        'model = "m1"\nmodel_provider = "corp"\n[mcp_servers.x]\ncommand = "x"\n[model_providers.corp]\n'
        'base_url = "http://127.0.0.1:1/v1"\nexperimental_bearer_token = "hush"\nhttp_headers = { X-Key = "quiet" }\n'
    )
    assert harvest(repo) == [FLAGS["title"]]
    (call,) = clients.calls("codex")
    arguments = call["arguments"]
    settings = tomllib.loads("\n".join(arguments[at + 1] for at, word in enumerate(arguments) if word == "-c"))
    provider = settings["model_providers"]["corp"]
    assert (settings["model"], settings["model_provider"], provider["base_url"][-3:]) == ("m1", "corp", "/v1")
    assert [call["env"][name] for name in (provider["env_key"], provider["env_http_headers"]["X-Key"])] == [
        "hush",
        "quiet",
    ]
    assert {"--ephemeral", "--ignore-user-config", "shell_tool", "read-only"} <= set(arguments)
    assert "mcp_servers" not in settings and "hush" not in str(arguments) and "$deploy" not in call["stdin"]


@pytest.mark.parametrize(
    ("event", "code", "message"),
    [
        ({"type": "turn.failed", "error": {"message": "401 Unauthorized"}}, 1, "401 Unauthorized"),
        ({"type": "item.completed", "item": {"type": "agent_message", "text": "Sorry."}}, 0, "answered in prose"),
    ],
)
def test_a_failure_of_codex_is_explained(repo, clients, event, code, message):
    clients.install("codex", f"print({json.dumps(event)!r}); raise SystemExit({code})")
    with_codex(repo, user(TOLD))
    assert message in repo.kb("harvest", "--extractor", "codex", code=2).stderr
    assert repo.json("status")["unharvested"] == 1


def test_nothing_is_sent_without_consent(repo, clients):
    with_claude(repo, user(SAID))
    repo.kb("init", "--yes")
    said = repo.kb("harvest", "--yes").stderr
    assert clients.calls() == [] and repo.json("status")["extractor"] == "offline"
    assert "A model could write up 1 conversation" in said and said.count("\n") == 1

    repo.kb("init", "--yes", "--extractor", "offline")
    assert repo.kb("harvest", "--yes", with_claude(repo, user(SAID))).stderr == ""


def test_init_offers_a_model_with_its_cost_and_yes_is_the_default(repo, clients):
    with_claude(repo, user(SAID))
    shown = in_terminal(repo, ["init", "--no-hooks"], "")
    assert "1 conversation, about" in shown and "tokens through `claude -p`" in shown and "secrets removed" in shown
    assert repo.git("config", "kb.extractor") == "auto\n" and clients.calls() == []


def test_the_first_harvest_offers_it_and_a_no_is_remembered(repo, clients):
    with_claude(repo, user(SAID))
    in_terminal(repo, ["harvest"], "n")
    again = repo.terminal("harvest").read()
    assert again.strip().endswith("Nothing new to harvest.") and clients.calls() == []


@pytest.mark.parametrize("from_release_1", [False, True])
def test_what_offline_passed_over_is_read_once_by_a_model(repo, clients, from_release_1):
    with_claude(repo, user(SAID))
    assert repo.json("harvest")["proposals"] == []
    if from_release_1:
        cursors = json.loads(repo.read(".git/kb/cursors.json"))
        repo.write(".git/kb/cursors.json", json.dumps({key: cursors[key] for key in ("first_day", "files", "marks")}))
    assert harvest(repo) == harvest(repo) == [CHANGELOG["title"]]
    assert len(clients.calls()) == 1


def test_a_backlog_shows_its_cost_runs_at_once_and_resumes(repo, clients):
    for number, words in enumerate([SAID, *["Take your time."] * 5]):
        os.utime(with_claude(repo, user(words), session=f"s{number}"), (4e9 + number,) * 2)
    (clients.folder / "wait").touch()
    child = subprocess.Popen(
        [KB, "harvest", "--extractor", "auto"],
        cwd=repo.root,
        env=repo.env,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=hear_ctrl_c,
    )
    deadline = time.monotonic() + 90
    while len(clients.calls()) < 5 and time.monotonic() < deadline:
        time.sleep(0.05)
    child.send_signal(signal.SIGINT)
    said = child.communicate(timeout=90)[1]

    assert child.returncode == 130 and said.startswith("To read: 6 conversations, about")
    assert len(clients.calls()) == 5 and not any(os.path.exists(f"/proc/{call['pid']}") for call in clients.calls())
    (clients.folder / "wait").unlink()
    assert harvest(repo) == [CHANGELOG["title"]]
    assert len(clients.calls()) == 10


def test_the_prompt_holds_what_is_known_and_leaves_out_routine_git(repo, clients):
    repo.write("CLAUDE.md", "# Notes\n\n- Indent with tabs.\n\n```sh\nmake lint\n```\n")
    repo.store(LOCKED)
    with_claude(
        repo,
        user("The parallel tests lock the SQLite database"),
        bash("git status && git add -A && git commit -m 'Routine'", "1 file changed"),
        bash("git push", "rejected: protected branch", failed=True),
        bash("make report", "\n".join(["first line", *["filler"] * 900, "last line"])),
        edit("AGENTS.md", "- Give each worker a database."),
    )
    (prompt,) = repo.json("harvest", "--extractor", "auto", "--show-prompt")["prompts"]
    wanted = ("Indent with tabs", "make lint", LOCKED["title"], "Give each worker a database", "protected branch")
    assert all(words in prompt for words in (*wanted, "first line", "left out …]", "last line"))
    assert "Routine'" not in prompt and "kb sync" not in prompt


def test_a_lesson_that_the_agent_saved_by_hand_is_no_repeat(repo, clients):
    repo.write("CLAUDE.md", f"# Notes\n\n- {CHANGELOG['title']}\n")
    repo.commit()
    with_claude(repo, user(SAID), edit("CLAUDE.md", f"- {CHANGELOG['title']}"))
    assert harvest(repo, "--yes") == [] and repo.status() == ""


def test_the_agents_own_words_make_no_convention(repo, clients):
    with_claude(repo, user("What might a rule look like?"), agent(f"For example: {TOLD}."))
    assert harvest(repo) == []


def test_a_later_conversation_improves_a_waiting_proposal(repo):
    better = {"kind": "convention", "title": "Log each change under Unreleased.", "evidence": [TOLD]}
    clients = StandIns(repo, CHANGELOG, better | {"reverses": CHANGELOG["title"]})
    os.utime(with_claude(repo, user(SAID)), (4e9, 4e9))
    os.utime(with_claude(repo, user(TOLD), session="two"), (5e9, 5e9))
    assert harvest(repo) == harvest(repo) == [better["title"]]
    assert CHANGELOG["title"] in clients.calls()[1]["stdin"]
