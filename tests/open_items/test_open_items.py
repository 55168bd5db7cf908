"""Holds, predictions and conflicts, each from its creation to its end."""

import pytest
from hook_events import failure, send
from lessons import LOCKED, PNPM, POSTGRES, REDIS, REDIS_PATH, WEBHOOK, WEBHOOK_PATH, codes

HOLD_PATH = "docs/kb/holds/no-schema-changes.md"
NPM = {"kind": "convention", "title": "Use npm, never pnpm."}
APRIL = {"KB_NOW": "2027-04-01T10:00:00+00:00"}


def opening(repo, session, env=()):
    return send(repo, "SessionStart", session, env, source="startup")


def due(repo, **env):
    return [item["kind"] for item in repo.json("status", **env)["due"]]


def test_a_hold_binds_until_it_lapses_and_is_then_retired(repo):
    repo.kb("add", "hold", "No schema changes", "--expires", "15 March 2027", "--release-when", "the audit ends")
    repo.commit()

    last_day = {"KB_NOW": "2027-03-15T23:00:00+00:00"}
    assert "No schema changes (until 2027-03-15, or sooner when: the audit ends)" in opening(repo, "a", last_day)
    assert "No schema changes" in repo.kb("status").stdout and "schema" not in repo.read("CLAUDE.md")
    assert opening(repo, "b", APRIL) == "" and send(repo, "UserPromptSubmit", "b", APRIL, prompt="schema changes") == ""
    assert due(repo, **APRIL) == ["hold"] and repo.json("list", **APRIL)["records"][0]["status"] == "expired"
    assert repo.json("check", **APRIL)["findings"] == []

    repo.kb("audit", "--fix", "--yes", **APRIL)

    assert repo.staged() == [HOLD_PATH] and due(repo, **APRIL) == []


def test_a_hold_set_mid_conversation_is_told_once_and_can_be_released(repo):
    repo.kb("add", "hold", "No schema changes", "--expires", "2w")

    assert "until 2027-03-15" in send(repo, "UserPromptSubmit", prompt="Go on")
    assert send(repo, "UserPromptSubmit", prompt="Go on") == ""
    repo.kb("resolve", "no-schema-changes")
    assert opening(repo, "next") == ""
    assert "retired already" in repo.kb("resolve", HOLD_PATH, code=2).stderr


def test_creative_mode_holds_back_precedent_and_not_guards(repo):
    guard = {"kind": "guard", "title": "No eval", "type": "forbid", "pattern": r"\beval\(", "bad": ["eval(x)"]}
    repo.write("app.py", "")
    repo.commit()
    repo.store(LOCKED, guard | {"paths": ["*.py"], "good": ["evaluate(x)"]})
    repo.kb("add", "hold", "Rethink the storage", "--mode", "Creative", "--expires", "1d")
    repo.commit()
    repo.write("app.py", "eval(text)\n")
    repo.git("add", "app.py")

    assert "different approaches" in opening(repo, "a")
    assert failure(repo, LOCKED["symptoms"][0]) == "" and repo.json("recall", LOCKED["symptoms"][0])["results"] == []
    assert "No eval" in repo.kb("check", "--staged", code=1).stdout
    assert repo.json("recall", LOCKED["symptoms"][0], **APRIL)["results"]


def test_a_prediction_falls_due_and_its_lesson_goes_through_the_gate(repo):
    repo.kb("add", "prediction", "The import takes a week", "--confidence", "80%", "--due", "2027-03-20")
    assert due(repo) == [] and opening(repo, "a") == ""
    assert due(repo, **APRIL) == ["prediction"] and "The import takes a week" in opening(repo, "b", APRIL)
    resolve = ("resolve", "the-import-takes-a-week", "--outcome", "no")
    assert "--delta, --lesson" in repo.kb(*resolve, code=2).stderr

    told = ("--delta", "It took three, since half the rows were malformed.", "--lesson", "Sample the rows first.")
    (lesson,) = repo.json(*resolve, *told, **APRIL)["proposals"]

    assert lesson["action"] == "create" and told[1] in repo.read(lesson["path"])
    assert told[1] in repo.read("docs/kb/predictions/the-import-takes-a-week.md") and due(repo, **APRIL) == []
    assert "resolved already" in repo.kb(*resolve, *told, code=2).stderr
    assert "too few for a verdict" in repo.kb("list", "--kind", "prediction").stdout
    assert codes(repo, "--staged", code=0) == []

    repo.kb("add", "prediction", "The export takes a day", "--confidence", "high", "--due", "30d")
    assert (
        repo.json("resolve", "the-export-takes-a-day", "--outcome", "false", *told)["proposals"][0]["action"]
        != "create"
    )


def test_calibration_names_a_lean_only_where_there_are_enough(repo):
    bets = [("estimates", "90%", "False")] * 5 + [("estimates", "0.9", "yes"), ("hiring", "Medium", "true")]
    for number, (area, confidence, outcome) in enumerate(bets):
        head = f"area: {area}\r\nConfidence: {confidence}\r\ndue: 1 Feb 2027\r\noutcome: {outcome}"
        repo.write(f"docs/kb/predictions/{number}.md", f"\ufeff---\r\n{head}\r\n---\r\n# Claim {number}\r\n")

    found = repo.json("list", "--kind", "prediction")["calibration"]

    assert found["brier"] == round((5 * 0.81 + 0.01 + 0.16) / 7, 3)
    assert [(band["count"], band["hits"]) for band in found["by_confidence"]] == [(1, 1), (6, 1)]
    assert [(area["area"], area["lean"]) for area in found["by_area"]] == [
        ("estimates", "overconfident"),
        ("hiring", None),
    ]


@pytest.mark.parametrize(("keep", "standing"), [("1", PNPM), ("2", NPM)])
def test_a_contradiction_is_recorded_and_resolving_it_edits_the_loser(repo, keep, standing):
    repo.store(PNPM)
    (asked,) = repo.store(NPM)
    assert asked["action"] == "ask" and "--kind conflict" in repo.kb("inbox").stdout

    (conflict,) = repo.json("inbox", "accept", asked["id"], "--kind", "conflict")["proposals"]

    assert NPM["title"] not in repo.read("CLAUDE.md") and "first_in: CLAUDE.md" in repo.read(conflict["path"])
    assert due(repo) == ["conflict"] and NPM["title"] in opening(repo, "a")
    assert "--keep" in repo.kb("resolve", conflict["path"], code=2).stderr
    repo.kb("resolve", conflict["path"], "--keep", keep)
    assert [line for line in repo.read("CLAUDE.md").splitlines() if "npm" in line] == [f"- {standing['title']}"]
    assert due(repo) == [] and "resolved already" in repo.kb("resolve", conflict["path"], "--keep", "1", code=2).stderr


def test_two_instruction_files_that_disagree_end_up_agreeing(repo):
    repo.write("CLAUDE.md", f"# Notes\n\n- {PNPM['title']}\n- Keep this.\n")
    repo.write("AGENTS.md", f"# Notes\r\n\r\n* {NPM['title']}\r\n")
    repo.commit()

    repo.kb("audit", "--fix", "--yes")
    (conflict,) = repo.json("list", "--kind", "conflict")["records"]
    keep = "1" if f"first: {PNPM['title']}" in repo.read(conflict["path"]) else "2"
    repo.kb("resolve", conflict["path"], "--keep", keep)

    assert repo.read("AGENTS.md").startswith(f"# Notes\r\n\r\n* {PNPM['title']}\r\n")
    assert repo.read("CLAUDE.md").startswith(f"# Notes\n\n- {PNPM['title']}\n- Keep this.\n")


def test_insisting_on_a_contradiction_opens_a_conflict(repo):
    repo.store(PNPM)

    repo.kb("add", "convention", NPM["title"], "--new")

    assert due(repo) == ["conflict"]
    before = repo.read("CLAUDE.md")
    repo.kb("resolve", "use-pnpm-never-npm-or-use-npm-never-pnpm", "--keep", "both")
    assert due(repo) == [] and repo.read("CLAUDE.md") == before


def test_a_rule_that_wins_is_not_copied_beyond_its_paths(repo):
    repo.store(PNPM)
    repo.store(NPM | {"paths": ["legacy/**"], "new": True})

    repo.kb("resolve", "use-pnpm-never-npm-or-use-npm-never-pnpm", "--keep", "2")

    assert "## Conventions" not in repo.read("CLAUDE.md") and "# Use npm, never pnpm\n" in repo.read(
        ".claude/rules/use-npm-never-pnpm.md"
    )


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["hold", "Freeze"], "needs `expires`"),
        (["hold", "Freeze", "--expires", "03/04/2027"], "could be 2027-03-04 or 2027-04-03"),
        (["prediction", "Soon", "--confidence", "7", "--due", "7d"], "`7` is not a confidence"),
        (["prediction", "Soon", "--confidence", "0.7"], "needs a `due` date"),
    ],
)
def test_bad_facts_name_their_cause(repo, flags, cause):
    assert cause in repo.kb("add", *flags, code=2).stderr and repo.status() == ""


def test_the_hook_refuses_a_hand_written_hold_that_could_bind_for_ever(repo):
    repo.write("docs/kb/holds/a.md", "---\nset: 2027-03-01\n---\n# Freeze\n")
    repo.write("docs/kb/holds/b.md", "---\nset: 2027-03-01\nexpires: 03/04/2027\n---\n# Thaw\n")
    repo.git("add", "-A")

    findings = repo.json("check", "--staged", code=1)["findings"]

    assert [(each["code"], each["line"]) for each in findings] == [("invalid-hold", 1), ("invalid-hold", 3)]
    assert opening(repo, "a") == ""


def test_resolve_retires_any_other_record(repo):
    repo.store(WEBHOOK, REDIS, POSTGRES | {"new": True}, PNPM)
    repo.kb("promote", WEBHOOK_PATH, "--yes")

    for ref in (WEBHOOK_PATH, "1", "use-pnpm-never-npm"):
        repo.kb("resolve", ref)

    statuses = {record["path"]: record["status"] for record in repo.json("list")["records"]}
    assert len(statuses) == 3 and statuses[WEBHOOK_PATH] == statuses[REDIS_PATH] == "deprecated"
    assert "Redis" not in repo.read("CLAUDE.md") and codes(repo, "--staged", code=0) == []


def test_basis_is_shown_and_sets_trust(repo):
    for basis in ("assumed", "observed"):
        repo.store(
            WEBHOOK | {"title": f"An {basis} webhook fix", "basis": basis, "new": True, "fix": f"Do the {basis}."}
        )

    told = repo.kb("recall", "--path", "src/billing/hooks.py").stdout

    assert told.index("(solution, observed)") < told.index("(solution, assumed)")


def test_the_command_for_a_conflict_asks_which_side_stands(repo):
    repo.store(PNPM)
    (asked,) = repo.store(NPM)
    repo.kb("inbox", "accept", asked["id"], "--kind", "conflict")
    (item,) = repo.json("status")["due"]

    child = repo.terminal(*item["command"].split()[1:])
    for question, answer in (("Which stands", "2"), ("Write it", "y")):
        child.expect(question)
        child.sendline(answer)
    child.expect("Staged")

    assert NPM["title"] in repo.read("CLAUDE.md") and PNPM["title"] not in repo.read("CLAUDE.md")
