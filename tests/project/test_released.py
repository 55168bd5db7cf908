"""The two promises. The files in `released/` are what a release offered and wrote: add to them, and never edit them."""

import re

import click
from lessons import LOCKED_PATH, POSTGRES_PATH, REDIS_PATH, WEBHOOK_PATH
from sandbox import PROJECT

from compound_kb.cli.group import kb

RELEASED = PROJECT / "tests/released"


def test_every_released_command_and_flag_is_still_there():
    for name, *flags in map(str.split, (RELEASED / "commands.txt").read_text(encoding="utf-8").splitlines()):
        command = kb.get_command(click.Context(kb), name)
        assert set(flags) <= {flag for option in command.params for flag in option.opts}, name


def test_a_store_in_format_1_opens_whole(bare):
    _, *parts = re.split(r"(?m)^==> (.*) <==\n", (RELEASED / "format-1.txt").read_text(encoding="utf-8"))
    for path, text in zip(parts[::2], parts[1::2], strict=True):
        bare.write(path, text)
    bare.commit()

    records = bare.json("list")["records"]
    receipts = {each["path"]: each for each in bare.json("receipts")["receipts"]}

    assert {record["kind"]: record["status"] for record in records if record["path"] != REDIS_PATH} == {
        **dict.fromkeys(
            ("solution", "checklist", "convention", "term", "rule", "skill", "regression", "hold"), "active"
        ),
        "decision": "accepted",
        "failure": "embedded",
        "guard": "proven",
        "prediction": "resolved",
        "conflict": "open",
    }
    assert len(records) == 16 and bare.json("show", "1")["superseded_by"] == [POSTGRES_PATH]
    assert [step["recurrences_before"] for step in receipts[WEBHOOK_PATH]["promotions"]] == [1, 1, 1]
    assert (receipts[LOCKED_PATH]["level"], receipts[LOCKED_PATH]["recurrences"]) == ("rule", 1)
    assert bare.json("list", "--kind", "prediction")["calibration"]["brier"] == 0.64
    assert [each["title"] for each in bare.json("inbox")["proposals"]] == ["Keep money in cents."]
    assert bare.propose({"kind": "convention", "title": "Indent with tabs."})[0]["action"] == "discard"
    assert bare.json("check")["findings"] == [] and bare.status() == ""


def test_a_later_format_is_refused_and_left_alone(repo):
    repo.write(".kb.toml", "format = 2\n")
    repo.commit()

    assert "Upgrade kb" in repo.kb("add", "convention", "Use tabs.", code=2).stderr and repo.status() == ""
