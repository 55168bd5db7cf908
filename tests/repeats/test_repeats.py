"""`kb repeats`: which commands count as mistakes, their cures, the errors, and the record that outlives transcripts."""

import shlex

import pytest
from conversations import bash, claude_path, codex, codex_path, user
from repeating import NO_FLAG, SHOW, WRONG_FLAG, converse, listed

WORKING = bash("make check", "all good")
UNQUOTED_PATH = "`git add …[…]…` unquoted"


def twice(repo, *steps):
    for session in ("one", "two"):
        converse(repo, session, *steps)


def test_a_newcomer_sees_the_mistake_its_cure_and_the_next_step(bare):
    twice(bare, WRONG_FLAG, SHOW)

    told = bare.kb("repeats").stdout

    assert "2×  `deployctl list --wide` fails: error: unknown flag: --wide" in told
    assert "worked instead: deployctl list --format=long" in told and "kb harvest" in told
    assert bare.status() == ""
    (repeat,) = listed(bare)
    assert repeat["evidence"] == ["deployctl list --wide"] and repeat["covered_by"] is None


def test_no_conversations_and_no_repeats_are_told_apart(bare):
    assert "No conversation" in bare.kb("repeats").stdout
    converse(bare, "one", WRONG_FLAG, WRONG_FLAG, WRONG_FLAG)

    assert bare.kb("repeats").stdout == "Nothing repeats in 1 conversation.\n"


@pytest.mark.parametrize(
    ("failure", "cure", "name"),
    [
        (bash("sort -V tags | head", "sort: invalid option -- V"), "sort -n tags", "`sort -V`"),
        (bash("yarn run types", 'error Command "types" not found.', True), "yarn run tsc", "`yarn run types`"),
        (bash("fd main", "zsh: command not found: fd", True), "", "`fd`"),
        (bash("tox -e py", "KeyError: 'STAGE' is not set", True), "STAGE=dev tox -e py", "`tox py` without `STAGE`"),
        (
            bash("grep -r x --include=*.rs", "zsh: no matches found: --include=*.rs", True),
            "grep -r x --include='*.rs'",
            "`grep --include=*…` unquoted",
        ),
        (bash("git add a/[id].ts", "zsh: no matches found: a/[id].ts", True), "git add 'a/[id].ts'", UNQUOTED_PATH),
        (bash("git status --terse", "error: unknown option `terse'", True), "git status -s", "`git status --terse`"),
        (bash("gh pr view --json id,ci", 'Unknown field: "ci"', True), "gh pr view --json id", "`gh pr --json ci`"),
    ],
    ids=["behind a pipe", "script", "program", "variable", "option's glob", "brackets", "bare option", "in a list"],
)
def test_a_command_whose_text_predicts_its_failure_is_a_mistake(bare, failure, cure, name):
    twice(bare, failure, *([bash(cure, "done")] if cure else []))

    (repeat,) = listed(bare)

    assert repeat["summary"].startswith(f"{name} fails") and repeat["cure"] == (cure or None)


@pytest.mark.parametrize(
    "failure",
    [
        bash("pytest tests/cart", "FAILED tests/cart/test_sum.py::test_sum - assert 1 == 2", True),
        bash("git merge main", "CONFLICT (content): Merge conflict in app.py", True),
        bash("pip download left-pad", "ERROR: Could not connect to the index", True),
        bash("bun run build", 'error: script "build" exited with code 1', True),
    ],
    ids=["tests", "conflict", "network", "wrapper"],
)
def test_ordinary_work_is_no_mistake(bare, failure):
    for session in ("one", "two", "three"):
        converse(bare, session, failure)

    assert listed(bare) == listed(bare, "error") == []


def test_a_command_that_has_worked_since_is_no_mistake(bare):
    twice(bare, WRONG_FLAG)
    converse(bare, "upgraded", bash(WRONG_FLAG.text, "web  running"))

    assert listed(bare) == []


def test_a_way_round_a_safeguard_is_never_the_cure(bare):
    twice(bare, WRONG_FLAG, bash("deployctl list --force", "web"))

    assert [each["cure"] for each in listed(bare)] == [None]


def test_conversations_with_different_agents_count_together(bare):
    converse(bare, "one", WRONG_FLAG)
    codex(codex_path(bare.home), user("List the apps"), WRONG_FLAG, session="two", cwd=bare.root)

    assert [each["conversations"] for each in listed(bare)] == [2]


def test_an_error_is_listed_by_its_fixed_part_with_the_lesson_that_covers_it(repo):
    symptom = "OSError: the font cache is not writable"
    for day in ("1", "2", "3"):
        converse(repo, day, bash("make book", f"{symptom} /var/fonts{day}", True), bash("make book", "done"))

    (error,) = listed(repo, "error")
    assert error["summary"] == f"{symptom} …" and error["conversations"] == 3
    assert error["action"] == f"kb add solution --symptom='{symptom}'"

    cause = ("--root-cause", "Root made the folder.", "--fix", "Give the folder to the build user.")
    repo.kb("add", "solution", "The font cache belongs to root", "--problem", "No book.", "--symptom", symptom, *cause)
    assert listed(repo, "error")[0]["covered_by"] == "docs/solutions/the-font-cache-belongs-to-root.md"


def test_the_record_outlives_the_transcripts_and_counts_a_grown_one_once(bare):
    converse(bare, "one", WRONG_FLAG)
    assert listed(bare) == []
    claude_path(bare.home, bare.root, "one").unlink()
    converse(bare, "two", WRONG_FLAG)
    listed(bare)
    converse(bare, "two", WRONG_FLAG, WORKING, WRONG_FLAG)

    found = bare.json("repeats")

    assert found["conversations"] == 2 and [each["conversations"] for each in found["repeats"]] == [2]


def test_the_record_keeps_no_secret(bare):
    token = "ghp_" + "a1B2" * 9
    twice(bare, user(f"The token is {token}"), bash(f"deployctl list --wide --token {token}", NO_FLAG, True))

    assert token not in bare.kb("repeats", "--json").stdout
    assert token.encode() not in (bare.root / ".git/kb/history.db").read_bytes()


def test_a_damaged_record_is_set_aside(bare):
    twice(bare, WRONG_FLAG)
    bare.write(".git/kb/history.db", "not a database" * 100)

    assert len(listed(bare)) == 1 and (bare.root / ".git/kb/history.db.damaged").exists()


def test_since_leaves_out_earlier_conversations(bare):
    twice(bare, WRONG_FLAG)

    assert bare.json("repeats", "--since", "2027-03-02") == {"conversations": 0, "repeats": []}
    assert bare.json("repeats", "--since", "2027-02-28")["conversations"] == 2


def test_a_form_that_mostly_worked_is_a_mistake_only_with_a_cure(repo):
    converse(repo, "early", *[bash("deployctl list --wide", "web  running")] * 5)
    for session in ("later", "latest"):
        converse(repo, session, WRONG_FLAG)
    assert listed(repo) == []

    converse(repo, "mended", WRONG_FLAG, SHOW)
    assert [each["cure"] for each in listed(repo)] == ["deployctl list --format=long"]


def test_an_error_that_a_retry_ended_has_a_step_that_runs_as_printed(repo):
    error = "OSError: the font cache is not writable"
    converse(repo, "one", bash("make book", error, True))
    converse(repo, "two", bash("sphinx-build docs", error, True))
    converse(repo, "three", bash("make all", error, True), bash("FONTS=/tmp make all 2>&1 | tail", "done"))

    repo.run("sh", "-c", listed(repo, "error")[0]["action"])

    assert "`FONTS=/tmp make all`" in repo.read(listed(repo, "error")[0]["covered_by"])


def test_an_error_with_no_known_fix_says_what_to_add(repo):
    for day in ("1", "2", "3"):
        converse(repo, day, bash("make book", "OSError: the font cache is not writable", True))
    (error,) = listed(repo, "error")

    told = repo.kb(*shlex.split(error["action"])[1:], code=2).stderr
    assert "--fix" in error["advice"] and repo.status() == ""
    repo.run("sh", "-c", told.splitlines()[-1].replace("CAUSE", "'Root made it.'").replace("FIX", "'Own the folder.'"))

    assert "Own the folder." in repo.read(listed(repo, "error")[0]["covered_by"])
