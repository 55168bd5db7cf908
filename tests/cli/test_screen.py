"""The approval screen, in a pseudo-terminal."""

import json
import re

import pytest
from conversations import claude, user
from lessons import LOCKED, LOCKED_AGAIN, LOCKED_PATH, PNPM, POSTGRES, REDIS, REDIS_PATH, WEBHOOK, WEBHOOK_PATH

PROMPT = "\n> "


@pytest.fixture
def terminal(repo):
    opened = []

    def start(*args, **env):
        opened.append(repo.terminal(*args, **env))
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


def typing(*lines):
    return [(PROMPT, line) for line in lines]


def waiting(repo):
    return [each["title"] for each in repo.json("inbox")["proposals"]]


def test_sixteen_proposals_fit_one_screen_and_one_key_approves_them(repo, terminal):
    terms = [{"kind": "term", "title": f"Zone{letter * 3}", "text": "Long words. " * 20} for letter in "abcdefghijklmn"]

    shown, code = answer(harvest(repo, terminal, LOCKED, PNPM, *terms), *typing("a"))

    lines = re.sub(r"\x1b\[\d+m", "", shown.partition(PROMPT)[0].rpartition("\x1b[K")[2]).splitlines()
    assert lines[0].split(maxsplit=3) == ["1", "create", "solution", LOCKED["title"]]
    assert len(lines) <= 20 and max(map(len, lines)) < 80 and lines[15].startswith("16")
    assert code == 0 and repo.staged() == ["CLAUDE.md", LOCKED_PATH]


@pytest.mark.parametrize("candidates", [(LOCKED,), (LOCKED, PNPM)])
def test_enter_a_number_and_a_slip_approve_nothing(repo, terminal, candidates):
    slips = ["", "1", "n", "no", "a 9", "a 1 x", "a 2-1", "?", "e 1 colour"]

    shown, code = answer(harvest(repo, terminal, *candidates), *typing(*slips, "l"))

    assert "Nothing stored covers it." in shown and f"- {LOCKED_PATH}" in shown and "drop these for good" in shown
    assert code == 0 and repo.status() == "" and len(waiting(repo)) == len(candidates)


def test_some_are_approved_some_dropped_and_the_rest_left(repo, terminal):
    answer(harvest(repo, terminal, LOCKED, WEBHOOK, REDIS, PNPM), *typing("d", "d 1", "a 1-3", "l"))

    assert repo.staged() == ["CLAUDE.md", REDIS_PATH, WEBHOOK_PATH]
    assert waiting(repo) == [PNPM["title"]]
    assert repo.propose(LOCKED)[0]["action"] == "discard"


def test_a_fold_into_a_lesson_that_is_not_approved_is_shown_again(repo, terminal):
    shown, _ = answer(harvest(repo, terminal, LOCKED, LOCKED_AGAIN), *typing("a 2", "l"))

    assert "2 built on one that is not approved" in shown and repo.status() == ""


def test_any_field_can_be_reworded(repo, terminal):
    child = harvest(repo, terminal, LOCKED)

    fix = [(PROMPT, "e"), ("Which field", "fix"), ("New fix", "Run the suite: one worker.")]
    tags = [(PROMPT, "e 1 tags"), ("New tags", "locks"), ("New tags", "workers"), ("New tags", "")]
    answer(child, *fix, *tags, (PROMPT, "e 1 ver"), ("New verify", "-"), (PROMPT, "a"))

    text = repo.read(LOCKED_PATH)
    assert "Run the suite: one worker." in text and "locks" in text and LOCKED["root_cause"] in text
    assert LOCKED["fix"] not in text and LOCKED["verify"] not in text


def test_redirecting_to_another_home_other_words_and_the_editor(repo, terminal):
    editor = repo.write("../editor", "#!/bin/sh\nsed -i 's/^text:.*/text: The lockfile is shared./' \"$1\"\n")
    editor.chmod(0o755)
    child = harvest(repo, terminal, PNPM, EDITOR=str(editor))

    moved = [(PROMPT, "e kind"), ("New kind", "rule"), ("which paths", "web/**")]
    answer(child, *moved, (PROMPT, "e title"), ("New title", "Install with pnpm."), *typing("e all", "a"))

    rule = repo.read(".claude/rules/install-with-pnpm.md")
    assert "web/**" in rule and "The lockfile is shared." in rule


def test_questions_outlast_approving_all_and_are_answered_on_the_screen(repo, terminal):
    repo.store(PNPM, REDIS)
    child = harvest(repo, terminal, {"kind": "convention", "title": "Use npm, never pnpm."}, WEBHOOK, POSTGRES)

    shown, _ = answer(child, *typing("a", "s 1", "n"))

    assert "contradicts: Use pnpm" in shown and "replaces? Queue jobs in Redis" in shown
    assert "Use pnpm" not in repo.read("CLAUDE.md") and WEBHOOK_PATH in repo.staged()
    assert [each["status"] for each in repo.json("list", "--kind", "decision")["records"]] == ["accepted"] * 2


def test_without_a_terminal_each_gets_a_line_and_a_question_its_records(repo):
    repo.store(REDIS)

    printed = repo.kb("harvest", "--candidates", "-", stdin=json.dumps([LOCKED, WEBHOOK, POSTGRES])).stdout

    lines = printed.splitlines()
    assert LOCKED["title"] in lines[0] and WEBHOOK["title"] in lines[1] and f"    - {REDIS_PATH}" in lines[3:]
    assert repo.kb("inbox").stdout == printed


def test_ctrl_c_changes_nothing_and_loses_nothing(repo, terminal, tmp_path):
    claude(tmp_path / "talk.jsonl", user("Always run the linter before you commit."))
    child = terminal("harvest", tmp_path / "talk.jsonl", "--extractor", "offline")
    child.expect_exact(PROMPT)
    assert "Reading conversation 1 of 1" in child.before

    child.sendintr()

    assert answer(child)[1] == 130 and repo.status() == ""
    assert len(repo.json("inbox")["proposals"]) == 1


def test_a_file_edited_while_the_screen_is_open_is_not_overwritten(repo, terminal):
    child = harvest(repo, terminal, PNPM)
    child.expect_exact(PROMPT)

    repo.write("CLAUDE.md", "# Notes\n\nTyped meanwhile.\n")
    child.sendline("a")

    assert answer(child)[1] == 0
    assert "Typed meanwhile." in repo.read("CLAUDE.md") and "pnpm" in repo.read("CLAUDE.md")
