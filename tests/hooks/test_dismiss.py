"""`kb dismiss`, what `kb status` says was given, and how often a start mentions what waits."""

import sqlite3

import pytest
from conversations import claude, edit, user
from hook_events import failure, prompt, send, touch
from lessons import LOCKED, LOCKED_PATH, PNPM, REDIS, WEBHOOK, WEBHOOK_PATH

ERROR = LOCKED["symptoms"][0]
ASKED = "Why do parallel pytest workers lock the SQLite database?"
PAYING = "src/billing/hooks.py"


@pytest.fixture
def stocked(repo):
    repo.write(PAYING, "pass\n")
    repo.store(LOCKED, WEBHOOK)
    repo.commit()
    return repo


def start(repo, session, day="2027-03-01"):
    return send(repo, "SessionStart", session, {"KB_NOW": day}, source="startup")


def test_dismissed_words_bring_it_no_more_and_a_further_word_does(stocked):
    fewer = "Why do parallel workers lock the database?"
    assert "`kb dismiss FILE`" in prompt(stocked, fewer)

    said = stocked.kb("dismiss", "parallel-tests-lock-the-sqlite-database").stdout

    assert (
        LOCKED_PATH in said
        and "parallel" in said.partition("words")[2].lower()
        and "database" in said.partition("words")[2]
    )
    assert not prompt(stocked, fewer, "two") and not prompt(stocked, "The database locks, parallel workers!", "two")
    assert not stocked.kb("recall", fewer).stdout and LOCKED_PATH in stocked.kb("search", fewer).stdout
    assert LOCKED_PATH in prompt(stocked, ASKED, "two")
    assert not prompt(stocked, ASKED) and LOCKED_PATH in failure(stocked, ERROR)
    assert stocked.status() == ""


def test_a_file_is_dismissed_alone_and_undo_brings_it_back(stocked):
    touch(stocked, PAYING)

    first, again = (stocked.json("dismiss", WEBHOOK_PATH)["given"] for _ in range(2))

    assert first == again and [(each["why"], each["clues"]) for each in first] == [("path", [PAYING])]
    assert not touch(stocked, PAYING, "two") and not touch(stocked, "src/billing/other.py")
    assert WEBHOOK_PATH in touch(stocked, "src/billing/other.py", "two")
    stocked.kb("dismiss", WEBHOOK_PATH)
    assert stocked.kb("dismiss", WEBHOOK_PATH, "--undo").stdout.count("may be given again") == 2
    assert WEBHOOK_PATH in touch(stocked, PAYING, "three") and not touch(stocked, PAYING)
    assert "not dismissed" in stocked.kb("dismiss", WEBHOOK_PATH, "--undo").stdout


def test_an_error_is_the_same_whatever_surrounds_it(stocked):
    failure(stocked, ERROR)
    stocked.kb("dismiss", LOCKED_PATH)

    assert not failure(stocked, f"parallel pytest workers\n{ERROR}", "two")
    assert LOCKED_PATH in prompt(stocked, ASKED, "two")


def test_only_what_was_given_can_be_dismissed(stocked):
    assert "has not given" in stocked.kb("dismiss", LOCKED_PATH, code=2).stderr
    assert "No record is called" in stocked.kb("dismiss", "nothing-like-it", code=2).stderr


def test_a_dismissed_delivery_is_no_hit(stocked):
    for session in "ab":
        failure(stocked, ERROR, session)
    prompt(stocked, ASKED, "c")
    touch(stocked, LOCKED_PATH, "c", "Read")
    assert "hot" in stocked.json("status")["tiers"]

    stocked.kb("dismiss", LOCKED_PATH)
    assert "hot" not in stocked.json("status")["tiers"]

    stocked.kb("dismiss", LOCKED_PATH, "--undo")
    assert "hot" in stocked.json("status")["tiers"]


def test_a_dismissed_file_is_no_exposure(stocked):
    touch(stocked, PAYING)
    stocked.kb("dismiss", WEBHOOK_PATH)

    for name, file in (("one", PAYING), ("two", "src/billing/other.py")):
        stocked.kb("harvest", claude(stocked.home / f"{name}.jsonl", user("Tidy up"), edit(file), cwd=stocked.root))

    assert {each["path"]: each["exposures"] for each in stocked.json("receipts")["receipts"]}[WEBHOOK_PATH] == 1


def test_status_shows_what_was_given_and_why(stocked):
    assert "Given" not in stocked.kb("status").stdout
    prompt(stocked, ASKED)
    failure(stocked, ERROR, "two")
    touch(stocked, PAYING)
    stocked.kb("dismiss", WEBHOOK_PATH)

    given, shown = stocked.json("status")["given"], stocked.kb("status").stdout

    assert [(each["path"], each["why"], each["dismissed"]) for each in given] == [
        (WEBHOOK_PATH, "path", True),
        (LOCKED_PATH, "error", False),
        (LOCKED_PATH, "words", False),
    ]
    assert {"sqlite", "parallel"} <= set(map(str.lower, given[2]["clues"])) and "lite" not in given[2]["clues"]
    assert given[0]["time"].startswith("2027-03-01T")
    assert f"for the file {PAYING} (dismissed)" in shown and "database is locked”" in shown
    assert stocked.json("status", KB_NOW="2027-04-01")["given"] == []


def test_nothing_else_of_a_prompt_is_kept(stocked):
    token = "ghp_" + "a1b2c3d4e5" * 3
    stocked.write(LOCKED_PATH, f"{stocked.read(LOCKED_PATH)}\nAsk quentin@corp.io, with {token}.\n")
    asked = f"{ASKED} Zanzibar quentin@corp.io {token}"
    assert LOCKED_PATH in prompt(stocked, asked)
    assert WEBHOOK_PATH in prompt(stocked, f"Look at src/billing/{token}.py")

    kept = (stocked.root / ".git/kb/usage.db").read_bytes().lower()

    assert not any(word in kept for word in (b"zanzibar", b"quentin", b"a1b2c3"))
    stocked.kb("dismiss", LOCKED_PATH)
    assert not prompt(stocked, asked, "two")


def test_the_counts_of_release_1_open(stocked):
    file = stocked.root / ".git/kb/usage.db"
    file.unlink(missing_ok=True)
    db = sqlite3.connect(file)
    columns = "path text, event text, conversation text, day text, unique (path, event, conversation)"
    db.execute(f"create table events ({columns})")
    db.executemany("insert into events values (?, 'told', ?, '2027-03-01')", [(LOCKED_PATH, name) for name in "abc"])
    db.commit()
    db.close()

    status = stocked.json("status")

    assert status["tiers"]["hot"] == 1 and status["given"] == []
    assert not failure(stocked, ERROR, "a") and failure(stocked, ERROR, "d")
    assert stocked.json("dismiss", LOCKED_PATH)["given"][0]["dismissed"]


def test_the_inbox_is_mentioned_when_something_is_new_and_after_a_long_while(repo):
    repo.propose(PNPM, flags=())
    assert "1 lesson" in start(repo, "a") and not start(repo, "b") and not start(repo, "c", "2027-03-09")

    repo.propose(REDIS, flags=())

    assert "2 lessons" in start(repo, "d", "2027-03-10") and not start(repo, "e", "2027-03-20")
    assert "2 lessons" in start(repo, "f", "2027-03-24") and not start(repo, "g", "2027-03-25")


def test_a_due_item_is_mentioned_once(repo):
    for title, day in (("The cache halves the build", "2027-03-02"), ("Signups double", "2027-03-05")):
        repo.kb("add", "prediction", title, "--due", day, "--confidence", "0.7")

    assert "cache halves" in start(repo, "a", "2027-03-03") and not start(repo, "b", "2027-03-04")
    told = start(repo, "c", "2027-03-06")
    assert "Signups double" in told and "cache halves" not in told and "1 more" in told


def test_a_lesson_that_goes_unused_rests_for_that_file_alone(stocked):
    assert all(touch(stocked, PAYING, session) for session in "abc")

    assert not touch(stocked, PAYING, "d")
    shown = stocked.kb("status").stdout
    assert shown.count(f"for the file {PAYING}") == 1 and "3 times in 14 days" in shown
    assert f"kb dismiss {WEBHOOK_PATH}" in shown and "1 of 2 lessons often given" in shown
    assert touch(stocked, "src/billing/other.py", "d") and prompt(stocked, f"{WEBHOOK['title']} in {PAYING}", "e")
    assert touch(stocked, PAYING, "f", env={"KB_NOW": "2027-03-16"})


@pytest.mark.parametrize("use", ["opened", "met again"])
def test_a_lesson_in_use_does_not_rest(stocked, use):
    for session in "abc":
        touch(stocked, PAYING, session)

    if use == "opened":
        touch(stocked, WEBHOOK_PATH, "c", "Read")
    else:
        assert failure(stocked, WEBHOOK["symptoms"][0], "d")

    assert touch(stocked, PAYING, "e")


def test_its_own_subagents_do_not_keep_a_lesson_from_a_conversation(stocked):
    assert all(touch(stocked, PAYING, agent_id=name) for name in "abc") and touch(stocked, PAYING)
