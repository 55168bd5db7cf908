import json
import os
import re
import time

import pytest
from conversations import agent, claude, user
from lessons import LOCKED, LOCKED_AGAIN, LOCKED_PATH, PNPM, REDIS, WEBHOOK, codes


def home_transcript(repo, name, *steps):
    folder = repo.home / ".claude/projects" / re.sub("[^A-Za-z0-9]", "-", str(repo.root))
    folder.mkdir(parents=True, exist_ok=True)
    claude(folder / f"{name}.jsonl", *steps, session=name, cwd=str(repo.root))
    return folder / f"{name}.jsonl"


@pytest.fixture
def now_repo(repo):
    """Files have real times, so finding recent ones needs the real clock."""
    del repo.env["KB_NOW"]
    return repo


def test_three_lessons_with_two_alike_make_two_files(repo):
    proposals = repo.store(LOCKED, WEBHOOK, LOCKED_AGAIN)

    assert [each["action"] for each in proposals] == ["create", "create", "fold"]
    assert proposals[2]["matches"][0]["path"] == LOCKED_PATH
    assert len(list(repo.root.glob("docs/solutions/*.md"))) == 2
    assert "recurred" not in repo.read(LOCKED_PATH)
    assert codes(repo, "--staged") == codes(repo) == []


def test_json_has_the_promised_fields(repo):
    result = repo.json("harvest", "--candidates", "-", "--yes", stdin=json.dumps({"candidates": [LOCKED]}))

    assert result["transcripts"] == []
    assert sorted(result["staged"]) == sorted(repo.staged()) == ["CLAUDE.md", LOCKED_PATH]
    (proposal,) = result["proposals"]
    assert proposal.keys() == {
        "id",
        "kind",
        "title",
        "action",
        "path",
        "rationale",
        "matches",
        "source",
        "evidence",
        "diff",
        "written",
    }
    assert (proposal["source"], proposal["evidence"], proposal["written"]) == (None, [], True)


def test_dry_run_changes_nothing_and_harvests_nothing(now_repo):
    home_transcript(now_repo, "one", user("Always run the linter before you commit."), agent("Understood."))

    for _ in range(2):
        assert "linter" in now_repo.kb("harvest", "--dry-run").stdout
    assert now_repo.status() == ""
    assert now_repo.json("inbox")["proposals"] == []


def test_only_new_and_recent_conversations_are_read(now_repo):
    old = home_transcript(now_repo, "old", user("Never edit the generated client by hand."))
    os.utime(old, (time.time() - 40 * 86400,) * 2)
    home_transcript(now_repo, "new", user("Always run the linter before you commit."))

    first = now_repo.kb("harvest", "--yes")
    assert "Left out 1 older conversation" in first.stderr
    assert "linter" in now_repo.read("CLAUDE.md") and "generated client" not in now_repo.read("CLAUDE.md")
    second = now_repo.kb("harvest", "--yes")
    assert (second.stdout, second.stderr) == ("Nothing new to harvest.\n", "")
    now_repo.kb("harvest", "--yes", "--since", "60d")
    assert "generated client" in now_repo.read("CLAUDE.md")


def test_what_the_first_harvest_was_told_to_leave_out_stays_out(now_repo):
    skipped = home_transcript(now_repo, "skipped", user("Never edit the generated client by hand."))
    os.utime(skipped, (time.time() - 5 * 86400,) * 2)
    home_transcript(now_repo, "new", user("Always run the linter before you commit."))

    now_repo.kb("harvest", "--yes", "--since", "2d")
    now_repo.kb("harvest", "--background")

    assert now_repo.json("inbox")["proposals"] == [] and now_repo.json("status")["unharvested"] == 0


def test_a_proposal_that_names_a_missing_file_says_so(now_repo):
    now_repo.write("scripts/lint.sh", "true\n")
    said = ("Always run scripts/lint.sh before you commit.", "Always deploy with scripts/ship.sh, never by hand.")
    home_transcript(now_repo, "one", user(said[0]), agent("Done."), user(said[1]))

    shown = " ".join(now_repo.kb("harvest").stdout.split())

    assert "It names scripts/ship.sh, which is not in this checkout." in shown and shown.count("It names") == 1


def test_a_conversation_with_no_lesson_gets_one_line(repo, tmp_path):
    claude(tmp_path / "quiet.jsonl", user("Rename this variable."), agent("Done."))

    assert repo.kb("harvest", tmp_path / "quiet.jsonl").stdout == "No new lesson in 1 conversation.\n"


def test_the_quality_bar_discards_what_would_change_nothing(repo):
    proposals = repo.store(
        {"kind": "solution", "title": "The build failed"},
        {"kind": "solution", "title": "NameError", "root_cause": "A typo.", "fix": "Corrected it."},
        {"kind": "convention", "title": "Write good, clean code."},
        {"kind": "convention", "title": "Skip the slow tests for now."},
        {"kind": "term", "title": "Ledger"},
    )

    assert {each["action"] for each in proposals} == {"discard"}
    assert repo.status() == "" and repo.json("inbox")["proposals"] == []


@pytest.mark.parametrize(
    ("batch", "says"),
    [
        ("{", "not valid JSON"),
        ('{"lessons": []}', "no list of candidates"),
        ('{"candidates": [{"title": "x"}]}', "no `kind`"),
        ('{"candidates": [{"kind": "poem", "title": "x"}]}', "unknown kind `poem`"),
        ('{"candidates": [{"kind": "solution"}]}', "needs a `title`"),
        ('{"candidates": [{"kind": "solution", "title": "x", "symtoms": ["y"]}]}', "Did you mean `symptoms`"),
        ('{"candidates": [{"kind": "solution", "title": "x", "fix": {"a": 1}}]}', "should be text"),
    ],
)
def test_wrong_candidate_json_is_explained(repo, batch, says):
    assert says in repo.kb("harvest", "--candidates", "-", "--yes", stdin=batch, code=2).stderr
    assert repo.status() == ""


@pytest.mark.parametrize(
    ("settings", "says"),
    [
        ("[solutions\n", "not valid TOML"),
        ("format = 9\n", "Upgrade kb"),
        ('[harvest]\nextractor = "anthropic"\n', "cannot choose an extractor"),
        ('[pointers]\nbudget = "big"\n', "whole number"),
        ('[solutions]\npath = "../elsewhere"\n', "outside the repository"),
        ('[solutions]\npath = ".git/hooks"\n', "inside .git"),
    ],
)
def test_bad_settings_are_explained_and_the_conversation_waits(now_repo, settings, says):
    home_transcript(now_repo, "one", user("Always run the linter before you commit."))
    path = now_repo.write(".kb.toml", settings)

    complaint = now_repo.kb("harvest", "--yes", code=2).stderr
    assert says in complaint and ".kb.toml" in complaint
    path.unlink()
    assert now_repo.json("harvest", "--yes")["staged"] == ["CLAUDE.md"]


def test_outside_a_repository(repo):
    assert "not a git repository" in repo.at(repo.home).kb("harvest", code=2).stderr


def test_a_store_that_is_off_blocks_and_says_how_to_turn_it_on(bare):
    bare.write("docs/agents/cantrips-loop.md", "- `docs/solutions/`: **disabled**\n- `docs/adr/`: **enabled**\n")
    bare.write("docs/solutions/.gitkeep", "")
    checklist = {"kind": "checklist", "title": "Release", "steps": ["Tag it."]}

    solution, decision, steps = bare.store(LOCKED, REDIS, checklist)

    assert solution["action"] == "blocked" and "**enabled**" in solution["rationale"]
    assert decision["written"]
    assert steps["action"] == "blocked" and "kb init" in steps["rationale"]
    assert len(bare.json("inbox")["proposals"]) == 2


def test_a_subfolder_gives_the_same_result_as_the_root(repo):
    repo.write("src/deep/x.py", "")
    inside = repo.at("src/deep")

    assert inside.propose(LOCKED, PNPM) == repo.propose(LOCKED, PNPM)
    inside.store(LOCKED)
    for command in (["list"], ["search", "locked"], ["check"], ["check", "--staged"], ["status"], ["sync"]):
        assert inside.json(*command) == repo.json(*command)
    assert inside.kb("show", f"../../{LOCKED_PATH}").stdout == repo.read(LOCKED_PATH)


def test_a_lesson_lands_on_its_own_worktree(repo):
    repo.git("worktree", "add", "-q", "../feature", "-b", "feature")
    tree = repo.at("../feature")

    tree.kb("init", "--yes")
    tree.store(LOCKED)
    tree.git("commit", "-qm", "Learn")

    assert LOCKED_PATH in repo.git("ls-tree", "-r", "--name-only", "feature")
    assert repo.status() == "" and not (repo.root / LOCKED_PATH).exists()


def test_unicode_survives_a_locale_that_is_not_utf8(repo):
    plain = {"LANG": "C", "LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    title = "Don’t “fix” the café 🚀 menu"

    repo.kb("add", "solution", title, "--fix", "Leave ✓ alone.", **plain)

    assert title in repo.kb("search", "café", **plain).stdout
    assert title in repo.read("CLAUDE.md")


def test_a_note_in_running_text_becomes_a_solution(repo):
    note = 'The build failed with "no space left on device"; the cause was a stale cache. Fixed by pruning the cache.'

    (proposal,) = repo.json("harvest", repo.write("../lessons.md", f"- {note}\n"), "--yes")["proposals"]

    text = repo.read(proposal["path"])
    assert "  - no space left on device\n" in text and "A stale cache." in text and "Fixed by pruning" in text


def test_a_mistyped_ref_in_add_queues_nothing(repo):
    done = repo.kb("add", "decision", "Queue jobs in Postgres", "--supersedes", "99", code=1)

    assert "No record is called `99`" in done.stdout and repo.json("inbox")["proposals"] == []


def test_a_path_is_taken_from_the_current_folder_if_it_is_there(repo):
    repo.write("src/net.py", "")

    repo.at("src").kb("add", "rule", "Set a timeout on each request.", "--path", "net.py", "--path", "lib/**")

    assert "  - src/net.py\n  - lib/**\n" in repo.read(".claude/rules/set-a-timeout-on-each-request.md")
