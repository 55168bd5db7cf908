"""Failures, recurrence, promotion and receipts."""

import json
import re

import pytest
from conversations import agent, bash, claude, edit, rejected, user
from hook_events import send
from lessons import LOCKED, LOCKED_PATH, PNPM, WEBHOOK, WEBHOOK_PATH, codes
from reports import offered, page_of, records, sections

RULE_PATH = ".claude/rules/webhook-signatures-fail-after-json-parsing.md"
SIGNATURE_ERROR = f"Error: {WEBHOOK['symptoms'][0]}"
RAW_BODY = {
    "kind": "guard",
    "title": "Verify webhooks against the raw body",
    "type": "forbid",
    "pattern": r"verify\(request\.json",
    "paths": ["src/billing/**"],
    "bad": ["verify(request.json)"],
    "good": ["verify(request.body)"],
    "lesson": WEBHOOK_PATH,
}


@pytest.fixture
def taught(repo):
    repo.write("src/billing/hooks.py", "verify(request.body)\n")
    repo.store(WEBHOOK)
    repo.commit("Fix the webhook")
    return repo


def on(day):
    return {"KB_NOW": f"2027-03-{day:02}T10:00:00+00:00"}


def receipt(repo, **env):
    (found,) = repo.json("receipts", **env)["receipts"]
    return found


def fail_again(repo, title, **env):
    repo.kb("add", "failure", title, "--lesson", WEBHOOK_PATH, **env)
    repo.commit(title)


def test_a_failure_keeps_its_story_and_the_weekly_review_counts_it(taught):
    taught.kb("add", "failure", "Deployed on a Friday", "--error-type", "timing", KB_NOW="2027-02-01T09:00:00+00:00")
    told = {
        "kind": "failure",
        "title": "Parsed the body first",
        "scene": "adding refunds",
        "error_type": "wrong order",
        "tool_calls": ["Edit src/billing/hooks.py", "curl -d '{a: 1}' localhost # no"],
        "root_cause": "The middleware parsed the payload, so the signed bytes were gone.",
        "symptoms": WEBHOOK["symptoms"],
        "fix_rule": "Verify the signature against the raw request body.",
    }
    (failure,) = taught.store(told)

    text = taught.read(failure["path"])
    for part in ("time: 2027-03-01 10:00", "status: pending", "scene: adding refunds", f"lesson: {WEBHOOK_PATH}"):
        assert part in text
    assert told["tool_calls"][0] in text and told["fix_rule"] in text
    assert taught.store(told)[0]["action"] == "known"
    review = ("list", "--kind", "failure", "--unembedded", "--since", "7d")
    assert taught.kb(*review).stdout.splitlines()[1:] == ["1 new, 0 embedded, 1 pending."]

    taught.store(RAW_BODY)

    assert "status: embedded" in taught.read(failure["path"])
    assert taught.kb(*review).stdout == "1 new, 1 embedded, 0 pending.\n"
    assert codes(taught, "--staged", code=0) == []


def test_only_a_proven_guard_makes_a_failure_embedded(taught):
    taught.write("docs/kb/failures/by-hand.md", "---\ndate: 2027-03-01\nstatus: Embedded\n---\n\n# It broke\n")
    taught.git("add", "-A")

    assert codes(taught, "--staged", code=1) == ["not-embedded"]
    assert taught.json("list", "--kind", "failure")["counts"] == {"new": 1, "embedded": 0, "pending": 1}


def test_an_error_recurs_once_per_conversation_and_never_by_being_shown(taught, tmp_path):
    failing = bash("pytest", SIGNATURE_ERROR, failed=True)
    met = claude(tmp_path / "met.jsonl", user("Run the tests"), failing, bash("pytest -x", SIGNATURE_ERROR, True))
    shown = claude(
        tmp_path / "shown.jsonl",
        user("What do we know?"),
        bash(f"cat {WEBHOOK_PATH} missing.md", taught.read(WEBHOOK_PATH), failed=True),
        agent(f"The lesson mentions {SIGNATURE_ERROR}"),
    )

    done = taught.kb("harvest", met, shown)
    taught.kb("harvest", met)

    assert f"kb promote {WEBHOOK_PATH} --to rule" in done.stderr
    found = receipt(taught)
    assert (found["recurrences"], found["local"]["recurrences"], found["verdict"]) == (1, 1, "recurring")
    assert "1 recurrence (local)" in taught.kb("receipts").stdout

    taught.kb("promote", WEBHOOK_PATH, "--yes")

    found = receipt(taught)
    assert (found["recurrences"], found["local"]["recurrences"], found["verdict"]) == (1, 0, "no evidence yet")


def test_the_conversation_that_taught_a_lesson_is_no_recurrence(repo, tmp_path):
    episode = claude(
        tmp_path / "first.jsonl",
        user("Fix the tests"),
        bash("pytest -n 4", "E   sqlite3.OperationalError: database is locked", failed=True),
        agent("The root cause is that every worker opens the same SQLite file, which allows one writer."),
        agent("I'll give each worker its own file."),
        edit("tests/conftest.py"),
        bash("pytest -n 4", "52 passed"),
    )
    repo.kb("harvest", "--yes", episode)
    repo.commit()
    repo.kb("harvest", "--yes", episode)

    assert receipt(repo)["recurrences"] == 0 and repo.status() == ""


def test_a_repeated_correction_counts_against_its_convention(repo, tmp_path):
    first = claude(tmp_path / "first.jsonl", user("Always use pnpm, never npm."))
    second = claude(
        tmp_path / "second.jsonl", user("Add lodash"), rejected("npm i lodash", "Always use pnpm, never npm.")
    )
    repo.kb("harvest", "--yes", first)
    repo.commit()
    repo.kb("harvest", "--yes", first)
    assert repo.status() == ""

    done = repo.kb("harvest", "--yes", second)
    (failure,) = repo.staged()
    repo.commit()
    repo.kb("harvest", "--yes", first, second)

    assert failure.startswith("docs/kb/failures/") and repo.status() == ""
    assert "npm i lodash" in repo.read(failure) and "--to guard" in done.stderr
    found = receipt(repo)
    assert found["path"].startswith("CLAUDE.md#") and (found["level"], found["recurrences"]) == ("rule", 1)


def test_a_lesson_climbs_and_comes_back_down(taught):
    before = taught.read("CLAUDE.md")
    assert "Add --yes" in taught.kb("promote", WEBHOOK_PATH).stdout and taught.status() == ""

    assert taught.json("promote", WEBHOOK_PATH, "--yes")["to"] == "rule"
    assert "src/billing/**" in taught.read(RULE_PATH) and WEBHOOK["fix"] in taught.read(RULE_PATH)
    taught.kb("promote", WEBHOOK_PATH, "--yes", **on(5))
    line = f"## Regressions\n\n- 2027-03-05: {WEBHOOK['title']}.\n  {WEBHOOK['fix']}\n  → `{WEBHOOK_PATH}`\n"
    assert line in taught.read("CLAUDE.md") and receipt(taught)["level"] == "boot"
    assert codes(taught, "--staged", code=0) == []

    taught.kb("promote", WEBHOOK_PATH, "--to", "rule", "--yes")
    assert "2027-03-05" not in taught.read("CLAUDE.md") and receipt(taught)["level"] == "rule"
    taught.kb("promote", WEBHOOK_PATH, "--to", "lesson", "--yes")
    assert taught.read("CLAUDE.md") == before and taught.status() == ""


def test_superseding_a_lesson_retires_all_that_came_from_it(taught):
    taught.write("docs/billing.md", "# Billing\r\n\r\nOur own words.\r\n")
    taught.commit()
    taught.kb("promote", WEBHOOK_PATH, "--file", "docs/billing.md", "--text", "Sign @raw bytes.", "--yes")
    assert f"- 2027-03-01: Sign `@raw` bytes.\r\n  → `{WEBHOOK_PATH}`\r\n" in taught.read("docs/billing.md")
    taught.kb("promote", WEBHOOK_PATH, "--yes")
    (guard,) = taught.store(RAW_BODY)
    taught.commit()
    assert [step["level"] for step in receipt(taught)["promotions"]] == ["rule", "boot", "guard"]

    taught.store(LOCKED | {"supersedes": WEBHOOK_PATH})

    assert taught.read("docs/billing.md") == "# Billing\r\n\r\nOur own words.\r\n"
    assert WEBHOOK_PATH not in taught.read("CLAUDE.md") and not (taught.root / guard["path"]).exists()
    assert codes(taught, "--staged", code=0) == []


def test_a_full_budget_names_what_to_demote(taught):
    taught.write(".kb.toml", "[ladder]\nboot_lines = 1\n")
    taught.store(LOCKED)
    taught.kb("promote", WEBHOOK_PATH, "--to", "boot", "--yes")

    refused = taught.kb("promote", LOCKED_PATH, "--yes", code=2)

    assert f"kb promote {WEBHOOK_PATH} --to rule" in refused.stderr
    taught.kb("promote", WEBHOOK_PATH, "--to", "rule", "--yes")
    assert taught.json("promote", LOCKED_PATH, "--yes")["to"] == "boot"


def test_a_convention_keeps_its_failures_wherever_it_moves(repo):
    repo.store(PNPM)
    repo.kb("add", "failure", "Ran npm again", "--fix-rule", PNPM["title"])

    repo.kb("promote", "use-pnpm-never-npm", "--to", "boot", "--yes")
    assert repo.read("CLAUDE.md").count("pnpm") == 1 and "- 2027-03-01 (recurred 1×): Use pnpm" in repo.read(
        "CLAUDE.md"
    )
    assert (receipt(repo)["level"], receipt(repo)["recurrences"]) == ("boot", 1)
    repo.kb("promote", "use-pnpm-never-npm", "--path", "web/**", "--yes")
    assert (receipt(repo)["path"], receipt(repo)["recurrences"]) == (".claude/rules/use-pnpm-never-npm.md", 1)


def test_receipts_need_exposure_and_work_in_a_fresh_clone(taught, tmp_path):
    taught.write("README.md", "Elsewhere\n")
    taught.commit()
    assert (receipt(taught)["exposures"], receipt(taught)["verdict"]) == (0, "no evidence yet")
    taught.write("src/billing/refunds.py", "")
    taught.commit()
    assert (receipt(taught)["exposures"], receipt(taught)["verdict"]) == (1, "holding")

    # All on one day, so dates cannot tell before from after.
    fail_again(taught, "Refund events were parsed first")
    assert [item["command"] for item in taught.json("status")["due"]] == [f"kb promote {WEBHOOK_PATH} --to rule"]
    taught.kb("promote", WEBHOOK_PATH, "--yes")
    taught.commit()
    assert receipt(taught)["verdict"] == "no evidence yet" and taught.json("status")["due"] == []
    fail_again(taught, "Dispute events were parsed first")
    assert receipt(taught)["verdict"] == "recurring"
    taught.kb("promote", WEBHOOK_PATH, "--yes", **on(9))
    taught.commit()
    taught.write("src/billing/disputes.py", "")
    taught.commit()

    taught.git("clone", "-q", ".", tmp_path / "clone")
    found = receipt(taught.at(tmp_path / "clone"), **on(10))

    assert (found["level"], found["since"], found["verdict"]) == ("boot", "2027-03-01", "holding")
    assert (found["exposures"], found["recurrences"], found["caught"]) == (2, 2, 0)
    assert [(each["recurrences_before"], each["recurrences_after"]) for each in found["promotions"]] == [(1, 1), (2, 0)]
    assert not any(found["local"].values())


def test_the_same_words_on_another_day_are_another_recurrence(taught):
    fail_again(taught, "Parsed first", **on(2))
    taught.kb("promote", WEBHOOK_PATH, "--yes", **on(3))
    fail_again(taught, "Parsed first", **on(3))  # in one commit with the promotion

    found = receipt(taught)

    assert (found["recurrences"], found["verdict"]) == (2, "recurring")


def test_neither_the_first_mistake_nor_a_shared_error_type_is_a_recurrence(repo):
    repo.kb("add", "failure", "Signature rejected", "--error-class", "raw-body")
    repo.kb("add", "failure", "The cart total was wrong", "--error-type", "AssertionError")
    repo.kb("add", "failure", "Login redirected twice", "--error-type", "AssertionError")
    repo.store(WEBHOOK | {"error_class": "Raw body"})

    assert [each["recurrences"] for each in repo.json("receipts")["receipts"]] == [0, 0, 0]
    assert (
        "recurred once" in repo.kb("add", "failure", "Cart total wrong again", "--error-type", "AssertionError").stderr
    )


def test_a_proposal_can_be_declined_until_the_next_recurrence(taught):
    fail_again(taught, "Parsed first")

    assert "stays at lesson" in taught.kb("promote", WEBHOOK_PATH, "--to", "lesson").stdout

    assert taught.json("status")["due"] == [] and taught.status() == ""
    fail_again(taught, "Parsed first, in refunds")
    assert len(taught.json("status")["due"]) == 1


def test_taking_a_conventions_guard_away_keeps_the_convention(repo):
    repo.store(PNPM)
    repo.commit()
    repo.kb("promote", "use-pnpm-never-npm", "--yes")
    assert repo.staged() == ["docs/kb/guards/use-pnpm-never-npm.md"]

    repo.kb("promote", "use-pnpm-never-npm", "--to", "rule", "--yes")

    assert repo.status() == ""


def test_a_failure_follows_its_lessons_successor(taught):
    fail_again(taught, "Parsed first")
    taught.store(LOCKED | {"supersedes": WEBHOOK_PATH})

    taught.store(RAW_BODY | {"lesson": LOCKED_PATH})

    assert taught.json("list", "--kind", "failure")["counts"]["embedded"] == 1


def test_only_a_mistake_that_had_come_back_has_stopped(taught):
    taught.write("src/billing/refunds.py", "")
    taught.commit()
    assert (receipt(taught)["verdict"], receipt(taught)["stopped"]) == ("holding", False)
    counts, said = taught.json("report"), sections(page_of(taught))
    assert (counts["holding"], counts["stopped"]) == (1, 0) and "stopped" not in said
    assert "Too early to tell" in said["answer"] and WEBHOOK["title"] in said["never"]
    assert records(page_of(taught))[WEBHOOK_PATH]["verdict"] == ""

    fail_again(taught, "Parsed first")
    taught.kb("promote", WEBHOOK_PATH, "--to", "boot", "--yes")
    taught.commit()
    taught.write("src/billing/disputes.py", "")
    taught.commit()

    shown, said = taught.kb("receipts").stdout, sections(page_of(taught))
    assert shown.startswith("stopped  ") and "boot line; stored 2027-03-01; 3 exposures; 1 recurrence" in shown
    assert "1 problem has stopped" in said["answer"] and "before the boot line · 3 exposures" in said["stopped"]


def test_a_recurrence_is_one_exposure_whether_or_not_it_touched_the_files(taught, tmp_path):
    failing = bash("pytest", SIGNATURE_ERROR, failed=True)
    taught.kb("harvest", claude(tmp_path / "a.jsonl", user("Run the tests"), failing))
    taught.kb("harvest", claude(tmp_path / "b.jsonl", user("Add refunds"), edit("src/billing/hooks.py"), failing))

    assert "2 exposures (local); 2 recurrences (local)" in taught.kb("receipts").stdout


def test_a_guard_with_no_lesson_says_what_came_before_it_and_what_its_catches_count(repo):
    examples = ("--bad", "npm install", "--good", "pnpm install")
    repo.kb("add", "guard", "No npm", "--type", "command", "--pattern", "^npm ", *examples)
    repo.kb("add", "failure", "Ran npm", "--lesson", "no-npm")
    repo.commit()
    shown = repo.kb("receipts").stdout
    assert shown.startswith("not tested yet  ") and "1 recurrence, before or on the day of the guard" in shown

    for session, command in (("one", "npm ci"), ("one", "npm i"), ("two", "npm ci")):
        call = {"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": command}}
        assert "deny" in repo.kb("hook", stdin=json.dumps(call | {"session_id": session})).stdout

    assert "caught in 2 conversations" in repo.kb("receipts").stdout
    assert "caught in 2 conversations" in sections(page_of(repo))["stopped"]


def test_a_convention_that_no_guard_can_check_is_offered_no_step(repo):
    repo.kb("add", "convention", "Update the changelog at release time.")

    failed = repo.kb("add", "failure", "Changed it in a feature", "--lesson", "update-the-changelog-at-release-time")

    assert "Next step" not in failed.stderr and repo.json("status")["due"] == []
    assert receipt(repo)["verdict"] == "recurring" and offered(page_of(repo)) == ["kb init"]


def test_a_start_mentions_a_step_once_for_each_rung_and_never_one_for_an_editor(taught):
    def start(day):
        return send(taught, "SessionStart", f"on day {day}", on(day), source="startup")

    fail_again(taught, "Parsed first", **on(1))
    assert f"`kb promote {WEBHOOK_PATH} --to rule --yes`" in start(1)
    fail_again(taught, "Refunds bounced", **on(2))
    assert not start(2)
    agree, decline = re.findall("`kb (.*?)`", start(15))
    assert f"To decline: kb {decline}" in taught.kb("status").stdout
    taught.kb(*decline.split())
    assert taught.json("status")["due"] == []

    taught.kb(*agree.split(), **on(15))
    fail_again(taught, "Payouts stuck", **on(16))
    assert "--to boot --yes" in start(16)

    taught.kb("promote", WEBHOOK_PATH, "--yes", **on(16))
    fail_again(taught, "Invoices lost", **on(17))
    shown = taught.kb("status").stdout
    assert not start(17) and "kb add guard" in shown and "1 boot line" in shown
