"""`kb add guard` with no terminal, and what a guard says once it is there."""

import shlex

import pytest
from guarding import LESSON, NAIVE, findings, guard_file, guarded

GUARD = "docs/kb/guards/naive-time.md"


def test_a_guard_for_a_lesson_takes_its_title_and_asks_for_the_rest(repo):
    told = guarded(repo).kb("add", "guard", "--lesson", LESSON, "--bad", "a = utcnow()", code=2).stderr
    (whole,) = (line.strip() for line in told.splitlines() if line.startswith("  kb add"))
    assert whole == f"kb add guard --lesson {LESSON} --bad 'a = utcnow()' --type TYPE --pattern REGEX --good EXAMPLE"

    repo.kb(*shlex.split(whole.replace("TYPE", "forbid").replace("REGEX", "utcnow").replace("EXAMPLE", "now"))[1:])

    assert "Naive time" in repo.read(GUARD) and repo.json("prove")["proofs"][0]["status"] == "proven"


@pytest.mark.parametrize("title", [(), ("Another title",)])
def test_examples_go_into_a_guard_without_its_definition(repo, title):
    guard_file(guarded(repo), "naive-time", NAIVE)
    repo.commit()

    repo.kb("add", "guard", *title, "--into", "naive-time", "--bad", "x = utcnow()")
    refused = repo.kb("add", "guard", *title, "--into", "naive-time", "--bad", "today()", code=1)

    assert "x = utcnow()" in repo.read(GUARD) and "today()" not in repo.read(GUARD)
    assert "lets its bad example pass" in refused.stdout


def test_the_help_has_the_flags_of_a_scene(repo):
    told = repo.kb("add", "guard", "--help").stdout
    assert "--step" in told and "--scene" in told and "Checklist" not in told


@pytest.mark.parametrize(
    ("fields", "said"),
    [
        (NAIVE, "kb refused this call: No naive timestamps\n    Found: datetime.utcnow()"),
        (NAIVE | {"action": "warn"}, "kb warns: "),
        ({"type": "scene", "paths": ["src"], "steps": ["Ask."], "bad": ["Edit src/a"], "good": ["Edit a"]}, "1. Ask."),
        ({"type": "together", "paths": ["src"], "requires": ["a"], "bad": ["src/b"], "good": ["a"]}, "whoever commits"),
    ],
    ids=["forbid", "warning", "scene", "together"],
)
def test_prove_shows_what_a_named_guard_says(repo, fields, said):
    guard_file(guarded(repo), "naive-time", fields)
    assert said in repo.kb("prove", "naive-time").stdout


@pytest.mark.parametrize(
    "fields",
    [NAIVE, {"type": "together", "paths": ["src"], "requires": ["a"], "bad": ["src/b"], "good": ["a"]}],
    ids=["forbid", "together"],
)
def test_a_line_whose_exception_does_not_count_is_told_why(repo, fields):
    guard_file(guarded(repo), "naive-time", fields)
    repo.commit()
    repo.write("src/new.py", "# kb-allow: x\nutcnow()\n")
    repo.git("add", "-A")

    (finding,) = findings(repo, "--staged")

    assert "its reason is not in words" in finding["message"]
