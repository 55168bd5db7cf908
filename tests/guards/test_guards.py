"""Guards as files, and at commit and in CI."""

import random
import re

import pytest
from guarding import LESSON, NAIVE, SCRIPT, VERIFY, codes, guard_file, guarded, refused_lines

from compound_kb import patterns


@pytest.fixture
def project(repo):
    return guarded(repo)


def test_a_guard_is_written_exactly_and_only_if_it_passes_its_proof(project):
    home = {
        "pattern": r"/home/\w+/ #|a@b\.com ",
        "bad": ["  /home/alice/ # no: 1", "a@b.com ;"],
        "good": ["`~`\n  0012"],
    }
    proposals = project.store(
        NAIVE | home | {"title": "No home folders"},
        NAIVE | {"title": "Misses", "bad": ["now()"]},
        NAIVE | {"title": "Too wide", "pattern": "now"},
        NAIVE | {"title": "Looks ahead", "pattern": "utc(?=now)"},
        NAIVE,
        NAIVE,
    )

    assert [each["action"] for each in proposals] == ["create", "blocked", "blocked", "blocked", "create", "known"]
    for proposal, why in zip(proposals[1:], ("bad example", "good example", "`unless`"), strict=False):
        assert why in proposal["rationale"]
    assert "/home/alice/ # no: 1" in project.read(proposals[0]["path"])
    assert "has no zone" in project.read(proposals[4]["path"])
    assert {each["status"] for each in project.json("list", "--kind", "guard")["records"]} == {"proven"}
    assert codes(project) == codes(project, "--staged") == []


def test_a_commit_is_refused_for_its_own_new_lines_alone(project):
    guard_file(project, "naive", NAIVE | {"lesson": "naive-time", "paths": ["src/**", "!src/vendor/"]})
    project.write("src/resaved.py", "utcnow()\nif x: utcnow()\n")
    project.commit()
    project.git("mv", "src/old.py", "src/moved.py")
    project.write("src/resaved.py", "\ufeffutcnow()\r\n  if x: utcnow()\r\n")
    project.write("src/vendor/lib.py", "utcnow()\n")
    project.write(
        "src/naïve file.py",
        "a = utcnow()  # kb-allow: the API wants it\n# kb-allow naive: as above\nb = utcnow()\n"
        "c = utcnow()  # kb-allow:\nd = utcnow()  # kb-allow other: not this guard\n",
    )
    project.git("add", "-A")
    project.write("src/naïve file.py", "repaired = 'only in the working copy'\n")
    (project.root / "docs/kb/guards/naive.md").unlink()

    assert refused_lines(project.at("src"), "--staged") == ["src/naïve file.py:4", "src/naïve file.py:5"]
    said = project.kb("check", "--staged", code=1).stdout
    assert "Naive values break comparisons" in said and "Use an aware time" in said and LESSON in said


def test_of_two_equal_lines_the_new_one_is_named(project):
    guard_file(project, "naive", NAIVE)
    project.commit()
    project.write("src/old.py", "def first():\n    return datetime.utcnow()\n" + project.read("src/old.py"))
    project.git("add", "-A")

    assert refused_lines(project, "--staged") == ["src/old.py:2"]


def test_ci_refuses_what_slipped_past_the_hook_and_a_merge_of_old_lines_passes(project):
    project.git("checkout", "-qb", "theirs")
    project.write("src/theirs.py", "utcnow()\n")
    project.commit()
    project.git("checkout", "-q", "main")
    guard_file(project, "naive", NAIVE)
    project.commit()
    project.git("merge", "--no-commit", "--no-ff", "theirs")
    assert codes(project, "--staged") == []
    project.commit()
    assert codes(project) == []

    project.git("checkout", "-qb", "work")
    project.write("src/mine.py", "x = 1\nutcnow()\n")
    project.commit()

    assert refused_lines(project) == refused_lines(project, "--since", "main") == ["src/mine.py:2"]
    assert [each["caught"] for each in project.json("receipts")["receipts"] if each["path"] == LESSON] == [1]
    project.git("clone", "-q", "--depth=1", project.root.as_uri(), "../shallow")
    assert set(codes(project.at("../shallow"))) == {("guard", "warning")}


@pytest.mark.parametrize("altered", [None, {"paths": ["*.md"]}, {"status": "deprecated"}])
def test_a_change_that_gets_past_a_guard_by_altering_it_is_told_so(project, altered):
    guard_file(project, "naive", NAIVE)
    project.commit()
    project.git("checkout", "-qb", "work")
    if altered:
        guard_file(project, "naive", NAIVE | altered)
    else:
        project.git("rm", "-q", "docs/kb/guards/naive.md")
    project.git("add", "-A")
    assert codes(project, "--staged") == []

    project.write("src/new.py", "utcnow()\n")
    project.git("add", "-A")
    assert "alters or removes the guard" in project.kb("check", "--staged").stdout
    project.commit()
    assert codes(project, "--since", "main") == [("guard", "warning")]


def test_a_finished_rebase_is_not_taken_for_a_merge(project):
    paired = {"type": "together", "paths": ["src/"], "requires": ["NEWS"], "bad": ["src/a"], "good": ["NEWS"]}
    guard_file(project, "paired", paired)
    project.commit()
    project.git("update-ref", "REBASE_HEAD", "HEAD^")  # as `git rebase --continue` leaves it
    project.write("src/new.py", "x = 1\n")
    project.git("add", "-A")

    assert codes(project, "--staged") == [("guard", "error")]


def test_a_script_is_given_only_files_that_exist_and_is_missed_however_its_path_is_spelt(project):
    project.write("verify.sh", 'for f in $(cat "$KB_PATHS_FILE"); do grep -qv TODO "$f" || exit 1; done\n')
    guard_file(project, "verify", SCRIPT | {"script": "./verify.sh"})
    project.commit()
    project.git("mv", "src/old.py", "src/moved.py")
    assert codes(project, "--staged", "--run-scripts") == []

    project.git("rm", "-q", "verify.sh")
    assert codes(project, "--staged") == [("dead-guard", "warning")]


def test_require_together_and_warnings(project):
    project.write("schema.sql", "create table a;\n")
    locked = {"type": "require", "pattern": r"connect\(", "requires": ["busy_timeout"], "paths": ["*.py"]}
    guard_file(project, "locked", locked | {"bad": ["connect(p)"], "good": ["connect(p)\nbusy_timeout"]})
    paired = {"type": "together", "action": "WARN", "paths": ["schema.sql"], "requires": "migrations/, NEWS"}
    guard_file(project, "paired", paired | {"bad": ["schema.sql"], "good": ["schema.sql, migrations/1.sql"]})
    project.commit()
    project.write("src/db.py", "db = connect(p)\n")
    project.write("schema.sql", "create table b;\n")
    project.git("add", "-A")
    assert codes(project, "--staged") == [("guard", "error"), ("guard", "warning")]

    project.write("src/db.py", "db = connect(p)\ndb.busy_timeout = 5\n")
    project.write("migrations/2.sql", "")
    project.git("add", "-A")
    assert codes(project, "--staged") == []


def test_a_bad_guard_is_named_with_its_line_and_disables_no_other(project):
    sound = "type: forbid\npattern: x\n"
    faulty = {
        "pattern": ("type: forbid\npattern: 'a('\n", 3),
        "glob": (f"{sound}paths:\n  - src/\n  - 'src/[a'\n", 6),
        "key": (f"{sound}path: src/\n", 4),
        "list": ("type: forbid\npattern: [abc]\n", 3),
        "backspace": ('type: forbid\npattern: "\\bx"\n', 3),
        "type": ("date: 2027-01-01\ntype: ban\n", 3),
        "yaml": (f"{sound}bad: 'x\n", 4),
        "example": (f"{sound}bad:\n  - x\n  - y\n", 6),
        "crlf": ("type: forbid\npattern: '\\r$'\nbad: \"x\\r\\n\"\n", 4),
        "escape": ("type: script\nscript: ../x.sh\n", 3),
    }
    for name, (front, _) in faulty.items():
        project.write(f"docs/kb/guards/{name}.md", f"\ufeff---\n{front}---\n# {name}\n".replace("\n", "\r\n"))
    guard_file(project, "naive", NAIVE)
    project.git("add", "-A")

    assert set(refused_lines(project, "--staged")) == {f"docs/kb/guards/{n}.md:{at}" for n, (_, at) in faulty.items()}
    project.commit()
    project.write("src/new.py", "utcnow()\n")
    project.git("add", "-A")
    assert codes(project, "--staged") == [("broken-guard", "warning")] * len(faulty) + [("guard", "error")]


def test_a_script_runs_only_as_it_was_trusted_and_sees_what_is_staged(project):
    project.write("verify.sh", VERIFY)
    guard_file(project, "verify", SCRIPT)
    project.commit()
    project.write("src/new.py", "TODO\n")
    project.git("add", "-A")
    project.write("src/new.py", "done\n")

    assert codes(project, "--staged") == [("guard-skipped", "warning")]
    assert not (project.home / "ran").exists()
    assert "src/new.py:1:TODO" in project.kb("check", "--staged", "--run-scripts", code=1).stdout
    project.git("add", "-A")
    project.kb("prove", "--trust")
    project.write("src/new.py", "TODO\n")
    project.git("add", "-A")
    assert codes(project, "--staged") == [("guard", "error")]

    project.write("verify.sh", "sleep 600\n")
    guard_file(project, "verify", SCRIPT | {"time_limit": "1"})
    project.git("add", "-A")
    assert ("guard-skipped", "warning") in codes(project, "--staged")
    assert ("guard-unfinished", "error") in codes(project, "--staged", "--run-scripts")


@pytest.mark.parametrize(("guard", "removed"), [(NAIVE, "src"), (SCRIPT, "verify.sh")])
def test_a_guard_that_cannot_fire_is_reported_and_protects_nothing(project, guard, removed):
    """Pitfall 26."""
    project.write("verify.sh", VERIFY)
    project.write("docs/kb/failures/late.md", f"---\nstatus: pending\nlesson: {LESSON}\n---\n# It came back\n")
    guard_file(project, "guard", guard)
    project.commit()
    project.kb("prove", "--trust")
    project.kb("sync")
    assert "status: embedded" in project.read("docs/kb/failures/late.md")
    project.commit()

    project.git("rm", "-rq", removed)

    assert ("dead-guard", "warning") in codes(project, "--staged")
    assert "dead-guard" in dict(codes(project))
    assert project.json("prove", code=1)["proofs"][0]["status"] == "dead"
    project.kb("sync")
    assert "status: pending" in project.read("docs/kb/failures/late.md")


def test_a_pattern_that_would_backtrack_for_ever_finishes(project):
    guard_file(project, "slow", {"type": "forbid", "pattern": "(a+)+$", "bad": ["aa"], "good": ["a" * 200 + "!"]})
    project.write("src/long.py", "a" * 100_000 + "!\n")
    project.git("add", "-A")

    assert codes(project, "--staged") == []


def test_the_plain_text_filter_never_hides_a_match():
    chance = random.Random(5)
    parts = [*"abK.()|*+?^$]{-ß", "(?i)", "(?:", "(?i:", "[ab]", "[]a]", "[[:alpha:]]", "{2}", "{0,1}", "{,2}"]
    parts += [r"\.", r"\b", r"\w", r"\x61", r"\141", r"\pL", r"\Qa.\E", "ab", "(?P<n>"]
    matched = 0
    for _ in range(6000):
        pattern = "".join(chance.choices(parts, k=chance.randint(1, 6)))
        try:
            patterns.compiled(pattern)
        except patterns.KbError:
            continue
        for text in [
            re.sub(r"\W", "", pattern),
            *("".join(chance.choices("aabbAkK\u212a.ß]{-", k=5)) for _ in range(8)),
        ]:
            if patterns.found(pattern, text):
                matched += 1
                assert patterns.may_match(patterns.clues(pattern), text.casefold()), (pattern, text)
    assert matched > 1000
    assert not patterns.may_match(patterns.clues(r"\b(eval|exec)\s*\("), "evaluate this")
