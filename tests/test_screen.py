"""The approval screen, in a pseudo-terminal."""

import json
import signal

import pexpect
import pytest
from conversations import claude, user
from lessons import LOCKED, LOCKED_PATH, PNPM, WEBHOOK, WEBHOOK_PATH
from sandbox import KB


def hear_ctrl_c():
    """A test run that was started in the background has the signal turned off."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


@pytest.fixture
def terminal(repo):
    opened = []

    def start(*args, **env):
        opened.append(
            pexpect.spawn(
                KB,
                list(map(str, args)),
                cwd=repo.root,
                env=repo.env | env,
                encoding="utf-8",
                timeout=90,
                preexec_fn=hear_ctrl_c,
            )
        )
        return opened[-1]

    yield start
    for child in opened:
        child.close(force=True)


def harvest(repo, terminal, *candidates, **env):
    return terminal("harvest", "--candidates", repo.write("../batch.json", json.dumps(candidates)), **env)


def answer(child, *exchanges):
    """Returns all that was shown, and the exit code."""
    shown = ""
    for prompt, typed in exchanges:
        child.expect_exact(prompt)
        shown += child.before + prompt
        child.sendline(typed)
    shown += child.read()
    child.close()
    return shown, child.exitstatus


def test_one_key_approves_the_whole_list(repo, terminal):
    shown, code = answer(harvest(repo, terminal, LOCKED, PNPM), ("[l]ater", ""))

    listing = shown.partition("Approve all 2?")[0]
    assert LOCKED_PATH in listing and "Nothing stored covers it." in listing and "+- Use pnpm, never npm." in listing
    assert code == 0 and repo.staged() == ["CLAUDE.md", LOCKED_PATH]


def test_each_can_be_approved_deferred_or_killed(repo, terminal):
    child = harvest(repo, terminal, LOCKED, WEBHOOK, PNPM)

    answer(child, ("[l]ater", "o"), ("[k]ill", "?"), ("[k]ill", "k"), ("[k]ill", "a"), ("[k]ill", "d"))

    assert repo.staged() == ["CLAUDE.md", WEBHOOK_PATH]
    assert [each["title"] for each in repo.json("inbox")["proposals"]] == [PNPM["title"]]
    assert repo.propose(LOCKED)[0]["action"] == "discard"


def test_redirecting_to_another_home_other_words_and_the_editor(repo, terminal):
    editor = repo.write("../editor", "#!/bin/sh\nsed -i 's/^text:.*/text: The lockfile is shared./' \"$1\"\n")
    editor.chmod(0o755)
    child = harvest(repo, terminal, PNPM, EDITOR=str(editor))

    moved = [("[k]ill", "m"), ("Home", "rule"), ("which paths", "web/**")]
    answer(child, *moved, ("[k]ill", "r"), ("New words", "Install with pnpm."), ("[k]ill", "e"), ("[k]ill", "a"))

    rule = repo.read(".claude/rules/install-with-pnpm.md")
    assert "web/**" in rule and "The lockfile is shared." in rule


def test_a_question_is_answered_on_the_screen(repo, terminal):
    repo.store(PNPM)
    child = harvest(repo, terminal, {"kind": "convention", "title": "Use npm, never pnpm."})

    shown, _ = answer(child, ("[k]ill", "s"), ("[k]ill", ""))

    assert "contradicts" in shown and "-- Use pnpm, never npm." in shown
    assert "Use pnpm" not in repo.read("CLAUDE.md")


def test_ctrl_c_changes_nothing_and_loses_nothing(repo, terminal, tmp_path):
    claude(tmp_path / "talk.jsonl", user("Always run the linter before you commit."))
    child = terminal("harvest", tmp_path / "talk.jsonl")
    child.expect_exact("[k]ill")
    assert "Reading conversation 1 of 1" in child.before

    child.sendintr()

    assert answer(child)[1] == 130 and repo.status() == ""
    assert len(repo.json("inbox")["proposals"]) == 1


def test_a_file_edited_while_the_screen_is_open_is_not_overwritten(repo, terminal):
    child = harvest(repo, terminal, PNPM)
    child.expect_exact("[k]ill")

    repo.write("CLAUDE.md", "# Notes\n\nTyped meanwhile.\n")
    child.sendline("a")

    assert answer(child)[1] == 0
    assert "Typed meanwhile." in repo.read("CLAUDE.md") and "pnpm" in repo.read("CLAUDE.md")


def test_init_asks_who_extracts(repo, terminal):
    answer(terminal("init", "--no-hooks"), ("Extractor [offline]", "claude"))

    assert repo.git("config", "kb.extractor") == "claude\n"


def test_quitting_keeps_the_answers_so_far(repo, terminal):
    child = harvest(repo, terminal, LOCKED, WEBHOOK, PNPM)

    shown, _ = answer(child, ("[l]ater", "o"), ("[k]ill", "?"), ("[k]ill", "a"), ("[k]ill", "q"))

    assert "drop it for good" in shown and shown.count(WEBHOOK["title"] + "\x1b") > 1
    assert repo.staged() == ["CLAUDE.md", LOCKED_PATH] and len(repo.json("inbox")["proposals"]) == 2
