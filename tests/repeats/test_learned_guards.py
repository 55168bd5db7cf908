"""From the second time to a guard, and from its cause's end to its retirement."""

import json
import os
import re
import shlex
import shutil
import textwrap
from unittest import mock

import pytest
from conversations import bash, edit
from guarding import codes, guard_file
from repeating import SHOW, WRONG_FLAG, converse, listed

from compound_kb.clients import reading
from compound_kb.harvest.pipeline import Goal, Harvest
from compound_kb.harvest.selection import select
from compound_kb.harvest.sources import Models
from compound_kb.repo.repository import Repo

GUARD = "docs/kb/guards/do-not-run-deployctl-list-wide.md"
ALLOWED = "deployctl list --wide  # kb-allow: a new version has it"


def refusal(repo, command, session="later"):
    call = {"tool_name": "Bash", "tool_input": {"command": command}}
    event = {"hook_event_name": "PreToolUse", "session_id": session, "cwd": str(repo.root)} | call
    answer = json.loads(repo.kb("hook", stdin=json.dumps(event)).stdout or "{}")
    return answer.get("hookSpecificOutput", {}).get("permissionDecisionReason", "")


def proposed(repo, *flags):
    return [each for each in repo.json("harvest", *flags)["proposals"] if each["action"] != "discard"]


@pytest.fixture
def met_twice(repo):
    repo.kb("init", "--yes", "--no-hooks")
    repo.commit()
    converse(repo, "one", WRONG_FLAG, SHOW)
    assert proposed(repo) == []
    converse(repo, "two", bash("deployctl list web --wide | head", WRONG_FLAG.output), SHOW)
    return repo


@pytest.fixture
def guarded(met_twice):
    met_twice.kb("harvest", "--yes")
    met_twice.commit()
    return met_twice


def test_the_second_time_proposes_a_proven_guard_and_the_third_is_denied(met_twice):
    repo = met_twice
    (guard,) = proposed(repo)

    assert (guard["kind"], guard["action"], guard["path"]) == ("guard", "create", GUARD)
    assert "would have refused 2 commands that failed, and none of the 2 that worked" in guard["diff"]
    assert refusal(repo, WRONG_FLAG.text) == "" and repo.status() == ""

    repo.kb("inbox", "accept", guard["id"])

    told = refusal(repo, "cd ops && deployctl list api --wide")
    assert SHOW.text in told and "# kb-allow: REASON" in told
    assert refusal(repo, SHOW.text) == refusal(repo, "echo deployctl list --wide") == ""
    assert repo.json("check")["findings"] == [] and listed(repo)[0]["covered_by"] == GUARD


def test_a_preview_does_not_use_up_the_proposal(met_twice):
    assert len(proposed(met_twice, "--dry-run")) == 1
    assert met_twice.json("inbox")["proposals"] == []
    assert len(proposed(met_twice)) == 1


def test_more_cases_keep_it_one_proposal_and_a_dropped_one_stays_away(met_twice):
    (first,) = proposed(met_twice)
    converse(met_twice, "three", WRONG_FLAG)
    (again,) = proposed(met_twice)
    assert again["id"] == first["id"] and "3 conversations" in again["diff"]

    met_twice.kb("inbox", "drop", first["id"])
    converse(met_twice, "four", WRONG_FLAG)

    assert proposed(met_twice) == []


def test_the_guards_own_refusal_is_no_new_mistake(guarded):
    for session in ("three", "four", "five"):
        converse(guarded, session, bash(WRONG_FLAG.text, refusal(guarded, WRONG_FLAG.text, session), True), SHOW)

    assert proposed(guarded) == []
    assert [each["conversations"] for each in guarded.json("repeats")["repeats"]] == [2]


def test_prove_tries_any_command_guard_on_the_history(met_twice):
    fields = {"type": "command", "pattern": "^deployctl list", "bad": ["deployctl list"], "good": ["deployctl ps"]}
    guard_file(met_twice, "too-wide", fields)

    (proof,) = met_twice.json("prove")["proofs"]

    assert proof["commands"] == {"refused_failed": 2, "refused_worked": 2, "worked": 2}
    assert "2 commands that failed, and 2 of the 2 that worked" in proof["message"]


def test_an_older_guard_with_a_scope_of_its_own_keeps_running(repo):
    fields = {"type": "command", "pattern": "^make clean", "bad": ["make clean"], "good": ["make"], "scope": "backend"}
    guard_file(repo, "no-clean", fields)

    assert refusal(repo, "make clean") and codes(repo) == [("unknown-guard-key", "warning")]


def test_a_mistake_of_one_machine_waits_until_a_teammate_meets_it(guarded):
    shutil.rmtree(guarded.root / ".git/kb")
    shutil.rmtree(guarded.home / ".claude")
    assert refusal(guarded, WRONG_FLAG.text) == ""

    converse(guarded, "theirs", WRONG_FLAG)

    assert proposed(guarded) == [] and refusal(guarded, WRONG_FLAG.text)


def test_a_mistake_of_the_repository_is_denied_in_every_clone(repo):
    repo.kb("init", "--yes", "--no-hooks")
    for session in ("one", "two"):
        converse(repo, session, bash("npm run types", 'npm error Missing script: "types"', True))
    repo.kb("harvest", "--yes")
    shutil.rmtree(repo.root / ".git/kb")

    assert "Missing script" in refusal(repo, "npm run types")


def test_a_guard_whose_command_now_works_gives_way_and_is_due_for_retirement(guarded):
    assert refusal(guarded, WRONG_FLAG.text) and refusal(guarded, ALLOWED) == ""
    converse(guarded, "later", edit("ops/versions"), bash(ALLOWED, "web  running"))

    assert f"kb resolve {GUARD}" in guarded.kb("harvest").stderr
    assert refusal(guarded, WRONG_FLAG.text) == ""
    assert [each["kind"] for each in guarded.json("status")["due"]] == ["retirement"]

    guarded.kb("resolve", GUARD)

    assert guarded.staged() == [GUARD] and guarded.json("status")["due"] == []


def test_a_way_past_that_fails_again_retires_nothing(guarded):
    converse(guarded, "later", bash(ALLOWED, WRONG_FLAG.output, True))

    assert "kb resolve" not in guarded.kb("harvest").stderr and refusal(guarded, WRONG_FLAG.text)


def test_a_harvest_reads_a_new_conversation_once(met_twice, monkeypatch):
    opened, read = [], reading.read
    monkeypatch.setattr(reading, "read", lambda path, *rest, **flags: opened.append(path) or read(path, *rest, **flags))
    monkeypatch.chdir(met_twice.root)

    with mock.patch.dict(os.environ, met_twice.env, clear=True):
        repo = Repo()
        models = Models(repo, "offline")
        outcome = Harvest(repo, models, select(repo, models), Goal.PREVIEW).run()

    assert [each.submission.candidate.kind for each in outcome.proposals] == ["guard"]
    assert len(opened) == 1


def test_a_guard_with_no_lesson_has_a_receipt_and_a_step_when_it_is_beaten(guarded):
    assert refusal(guarded, WRONG_FLAG.text)
    (receipt,) = guarded.json("receipts")["receipts"]
    assert (receipt["path"], receipt["verdict"], receipt["caught"]) == (GUARD, "holding", 1)

    converse(guarded, "beaten", WRONG_FLAG)
    later = {"KB_NOW": "2031-01-01T10:00:00+00:00"}
    guarded.write(GUARD, re.sub(r"(?m)^date: .*", "date: 2020-01-01", guarded.read(GUARD)))
    guarded.kb("harvest", **later)

    (due,) = guarded.json("status", **later)["due"]
    assert "despite its guard" in due["message"] and GUARD in guarded.kb(*shlex.split(due["command"])[1:]).stdout


def test_a_guard_takes_the_examples_that_it_gets_right(guarded):
    guard = ("add", "guard", "No wide", "--type", "command", "--pattern", "--wide", "--into", GUARD)
    guarded.kb(*guard, "--bad", "deployctl list db --wide", "--good", "deployctl list db")
    assert "deployctl list db --wide" in guarded.read(GUARD) and guarded.kb("prove")

    assert "lets its bad example pass" in guarded.kb(*guard, "--bad", "ps --wide", code=1).stdout
    assert "ps --wide" not in guarded.read(GUARD)


def test_the_line_that_teaches_a_failing_command_is_named(met_twice):
    met_twice.write("CLAUDE.md", "- Never run `deployctl list --wide`.\n\n```sh\ndeployctl list --wide\n```\n")
    assert [each["taught_by"] for each in listed(met_twice)] == ["CLAUDE.md:4"]


def test_a_mistake_whose_guard_was_dropped_is_no_longer_listed(met_twice):
    converse(met_twice, "three", WRONG_FLAG)
    met_twice.kb("inbox", "drop", proposed(met_twice)[0]["id"])

    assert met_twice.json("repeats")["repeats"] == []


def test_the_list_goes_by_count_and_advice_stands_under_what_needs_it(guarded):
    missing = bash("fd main", "zsh: command not found: fd", True)
    converse(guarded, "three", WRONG_FLAG, missing)
    converse(guarded, "four", missing)
    told = guarded.kb("repeats").stdout
    assert told.index("3×  `deployctl") < told.index("2×  `fd`") < told.index("kb harvest")

    for session in ("five", "six"):
        converse(guarded, session, missing)

    told = guarded.kb("repeats").stdout
    assert told.index("4×  `fd`") < told.index("kb harvest") < told.index("3×  `deployctl")
    assert told.count("kb harvest") == 1


@pytest.mark.parametrize(
    ("failed", "error", "worked", "fix"),
    [
        (
            "grep -rn parseCart --include=*.rs .",
            "zsh: no matches found: --include=*.rs",
            "grep -rn parseCart --include='*.rs' .",
            "Quote the word, or the shell takes it for a glob: `grep --include='*.rs'`.",
        ),
        ("grep -rnP a+ src", "grep: invalid option -- P", "grep -rnE a+ src", "Use `-E` in place of `-P`: `grep -E`."),
        ("ship list web --wide", "error: unknown flag: --wide", "ship list web", "Leave out `--wide`."),
        ("tox -e py", "KeyError: 'STAGE' is not set", "STAGE=dev tox -e py", "Put `STAGE=dev` before it: `STAGE=dev"),
        ("ship up web", "error: no region given", "ship up web --region eu", "Add `--region`: `ship up --region eu`."),
        ("grep -oP a.b f", "grep: invalid option -- P", "grep -o a.c f", "What worked instead was `grep -o a.c f`."),
    ],
    ids=["quoted", "swapped", "left out", "variable", "added", "more than one change"],
)
def test_the_fix_names_a_plain_difference(repo, failed, error, worked, fix):
    repo.kb("init", "--yes", "--no-hooks")
    for session in ("one", "two"):
        converse(repo, session, bash(failed, error, True), bash(worked, "done"))
    repo.kb("harvest", "--yes")

    assert f"Fix: {fix}" in refusal(repo, failed)


def test_a_refusal_quotes_the_call_as_it_was_typed(guarded):
    call = "deployctl list 'a b' --wide 2>/dev/null"
    assert f"Found: {call}\n" in refusal(guarded, f"cd ops && {call} | head")


@pytest.mark.parametrize(
    ("comment", "why"),
    [("kb-allow: x", "not in words"), ("kb-allow it is new", "needs a colon"), ("kb-allow other: new", "for `other`")],
)
def test_an_exception_that_does_not_count_is_told_why(guarded, comment, why):
    assert why in refusal(guarded, f"{WRONG_FLAG.text}  # {comment}")
    assert "Your `kb-allow`" not in refusal(guarded, WRONG_FLAG.text)


def test_prove_shows_the_refusal_and_says_where_the_guard_is_dormant(guarded):
    shown = guarded.kb("prove", GUARD).stdout
    assert textwrap.indent(refusal(guarded, WRONG_FLAG.text), "    ") in shown and "dormant" not in shown
    assert "kb refused" not in guarded.kb("prove").stdout

    shutil.rmtree(guarded.root / ".git/kb")

    assert "proven, but dormant here" in guarded.kb("prove").stdout
    (proof,) = guarded.json("prove")["proofs"]
    assert proof["status"] == "proven" and "`scope: machine`" in proof["message"]
