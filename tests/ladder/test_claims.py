"""Only true claims: what identifies a lesson, what counts as a recurrence, and what counts as a catch."""

import json

import pytest
from conversations import agent, bash, claude, edit, user
from fake_api import FakeApi, lessons
from guarding import SCRIPT, VERIFY, guard_file
from hook_events import failure
from lessons import LOCKED, LOCKED_PATH, PNPM, WEBHOOK, WEBHOOK_PATH

WRAPPER = 'error: script "build" exited with code 1'
LOCK_ERROR = "E   sqlite3.OperationalError: database is locked"
SIGNATURE_ERROR = f"Error: {WEBHOOK['symptoms'][0]}"
MEETS_IT = (user("Run the tests"), bash("pytest", SIGNATURE_ERROR, failed=True))
SOLVES_THE_LOCK = (
    user("Fix the tests"),
    bash("pytest -n 4", f"{WRAPPER}\n{LOCK_ERROR}", failed=True),
    agent("The root cause is that every worker opens the same SQLite file, which allows one writer."),
    agent("I'll give each worker its own file."),
    edit("tests/conftest.py"),
    bash("pytest -n 4", "52 passed"),
)
MISTAKE = "verify(request.json)"
GUARD = {"kind": "guard", "title": "Verify the raw body", "paths": ["src/billing/**"], "lesson": WEBHOOK_PATH}
FORBID = GUARD | {"type": "forbid", "pattern": r"verify\(request\.json", "bad": [MISTAKE], "good": ["verify(body)"]}
TOGETHER = GUARD | {
    "type": "together",
    "requires": ["CHANGES.md"],
    "bad": ["src/billing/a.py"],
    "good": ["src/billing/a.py CHANGES.md"],
}


@pytest.fixture
def taught(repo):
    repo.write("src/billing/hooks.py", "verify(request.body)\n")
    repo.write("CHANGES.md", "")
    repo.store(WEBHOOK)
    repo.commit()
    return repo


def receipt(repo, **env):
    (found,) = repo.json("receipts", **env)["receipts"]
    return found


def dated(path, *days):
    """Give the lines of a transcript these days; the last stands for the rest."""
    lines = [json.loads(line) for line in path.read_text().splitlines()]
    for number, line in enumerate(lines):
        line["timestamp"] = f"{days[min(number, len(days) - 1)]}T09:00:00.000Z"
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))
    return path


@pytest.mark.parametrize(
    "line",
    [
        WRAPPER,
        "make: *** [src/billing/Makefile:12: test] Error 2",
        "subprocess.CalledProcessError: Command '['git', 'push']' returned non-zero exit status 128.",
        "Blocked by a hook: deploys go through the release pipeline",
    ],
)
def test_a_wrappers_line_neither_recalls_nor_recurs(repo, tmp_path, line):
    repo.store(WEBHOOK | {"symptoms": [line, *WEBHOOK["symptoms"]]})
    output = f"ImportError: libGL.so.1 is missing\n{line}"

    repo.kb("harvest", claude(tmp_path / "other.jsonl", user("Build it"), bash("bun run build", output, failed=True)))

    assert receipt(repo)["recurrences"] == 0
    assert WEBHOOK_PATH not in repo.kb("recall", line).stdout + str(failure(repo, output))
    assert WEBHOOK_PATH in str(failure(repo, f"{SIGNATURE_ERROR}\n{line}", session="two"))


def test_a_wrappers_line_does_not_fold(repo):
    def lesson(title, cause, fix):
        return {"kind": "solution", "title": title, "root_cause": cause, "fix": fix, "symptoms": [WRAPPER]}

    repo.store(lesson("Stale protobuf stubs", "The generated stubs are stale.", "Regenerate the stubs, then build."))

    (other,) = repo.propose(lesson("Stale icon sprite", "The generated sprite is stale.", "Regenerate the sprite."))

    assert other["action"] != "fold" and "same error" not in other["rationale"]


def test_a_harvest_stores_the_error_and_not_its_wrapper(repo, tmp_path):
    repo.kb("harvest", "--yes", claude(tmp_path / "first.jsonl", *SOLVES_THE_LOCK))

    text = repo.read(receipt(repo)["path"])
    assert "database is locked" in text and "exited" not in text


def test_what_an_earlier_release_counted_by_a_wrapper_is_forgotten(repo):
    repo.store(WEBHOOK | {"symptoms": [WRAPPER]})
    noting = (
        "from compound_kb.repo.repository import Repo; from compound_kb.search.usage import Usage; "
        f"Usage(Repo()).note('recurred', ['{WEBHOOK_PATH}'], 'abcd1234')"
    )
    repo.kb("status", prelude=noting)

    assert receipt(repo)["recurrences"] == 0


@pytest.mark.parametrize("together", [True, False])
def test_conversations_count_that_were_read_before_the_lesson_was_approved(repo, tmp_path, together):
    first = claude(tmp_path / "first.jsonl", *SOLVES_THE_LOCK)
    later = [claude(tmp_path / f"{n}.jsonl", user("Test"), bash("pytest", LOCK_ERROR, True)) for n in range(2)]
    if together:
        repo.kb("harvest", "--yes", first, *later)
    else:
        repo.kb("harvest", first)
        repo.kb("harvest", *later)
        repo.kb("harvest", "--yes")
    assert receipt(repo)["recurrences"] == 2

    repo.kb("harvest", "--yes", first, *later)

    assert receipt(repo)["recurrences"] == 2


def test_a_conversation_counts_once_however_it_met_the_error_and_however_often_it_is_read(taught, tmp_path):
    told = f"{SIGNATURE_ERROR}\n{failure(taught, SIGNATURE_ERROR)}"
    assert WEBHOOK_PATH in told
    taught.kb(
        "harvest",
        claude(tmp_path / "plain.jsonl", *MEETS_IT),
        claude(tmp_path / "told.jsonl", user("Test"), bash("pytest", told, failed=True)),
        claude(tmp_path / "piped.jsonl", user("Test"), bash("./replay-event | tail -3", SIGNATURE_ERROR)),
        claude(tmp_path / "log.jsonl", user("Look"), bash("grep Error old.log | tail -3", SIGNATURE_ERROR)),
    )
    assert receipt(taught)["recurrences"] == 3

    grown = claude(tmp_path / "plain.jsonl", *MEETS_IT, *MEETS_IT)
    fork = claude(tmp_path / "fork.jsonl", *MEETS_IT, user("Try again"), *MEETS_IT, session="plain")
    taught.kb("harvest", grown, fork)

    assert receipt(taught)["recurrences"] == 3


def test_an_old_conversation_counts_only_for_what_it_meets_after_the_lesson(taught, tmp_path):
    path, old = tmp_path / "old.jsonl", ["2027-02-01"] * 5
    before = (*MEETS_IT, edit("src/billing/hooks.py"))
    taught.kb("harvest", dated(claude(path, *before), *old))
    taught.kb("harvest", dated(claude(path, *before, user("Thanks"), session="other"), *old, "2027-03-01"))
    assert (receipt(taught)["recurrences"], receipt(taught)["exposures"]) == (0, 0)

    taught.kb("harvest", dated(claude(path, *before, *MEETS_IT), *old, "2027-03-01"))

    assert receipt(taught)["recurred_on"] == ["2027-03-01"]


def test_a_conversation_that_ran_kb_add_is_not_counted_again_by_its_transcript(repo, tmp_path):
    def hands_in(name, *args):
        said = repo.kb("add", *args)
        steps = (*MEETS_IT, edit("src/billing/hooks.py"), bash(f"kb add {args[0]} x", said.stdout + said.stderr))
        repo.kb("harvest", claude(tmp_path / f"{name}.jsonl", *steps))
        return receipt(repo)["recurrences"], receipt(repo)["verdict"]

    lesson = ("--fix", WEBHOOK["fix"], "--symptom", WEBHOOK["symptoms"][0], "--path", "src/billing/**")
    assert hands_in("teacher", "solution", WEBHOOK["title"], *lesson) == (0, "no evidence yet")
    assert hands_in("second", "failure", "Parsed first", "--lesson", WEBHOOK_PATH) == (1, "recurring")


def test_a_write_that_died_half_way_does_not_make_its_teacher_a_recurrence(repo, tmp_path):
    first = claude(tmp_path / "first.jsonl", user("Always use pnpm, never npm."))
    dies = (
        "import os; from compound_kb.writing import approval; apply = approval.apply; "
        "approval.apply = lambda *given: (apply(*given), os._exit(9))"
    )
    repo.kb("harvest", "--yes", first, prelude=dies, code=9)

    repo.kb("harvest", "--yes")

    assert repo.staged() == ["CLAUDE.md"] and repo.json("receipts")["receipts"] == []


@pytest.mark.parametrize("together", [True, False])
def test_a_failure_that_a_model_reports_is_stored_once_for_each_conversation(taught, tmp_path, together):
    said = "You parsed the body before checking the signature again."
    draft = {
        "kind": "failure",
        "title": "Parsed the body before the signature check",
        "scene": "adding refunds",
        "error_type": "wrong order",
        "root_cause": WEBHOOK["root_cause"],
        "fix_rule": WEBHOOK["fix"],
        "symptoms": WEBHOOK["symptoms"],
        "evidence": [said],
    }
    one, two = (claude(tmp_path / f"{name}.jsonl", *MEETS_IT, user(said)) for name in ("one", "two"))

    def harvest(*paths, day="2027-03-01", **worded):
        with FakeApi() as api:
            api.play(*[lessons(draft | worded)] * len(paths))
            taught.kb("harvest", "--extractor", "anthropic", "--yes", *paths, KB_NOW=f"{day}T10:00:00Z", **api.env)
        return len(taught.json("list", "--kind", "failure")["records"])

    assert (harvest(one, two) if together else [harvest(one), harvest(two)][-1]) == 2
    assert harvest(dated(one, "2027-03-01", "2027-03-02"), day="2027-03-02", title="The body was parsed too early") == 2
    assert receipt(taught)["recurrences"] == 2


def refused_at_commit(repo, guard, text=f"{MISTAKE}\n"):
    repo.store(guard)
    repo.commit()
    repo.write("src/billing/refunds.py", text)
    repo.git("add", "-A")
    repo.kb("check", "--staged", code=1)
    assert (receipt(repo)["caught"], receipt(repo)["verdict"]) == (1, "holding")


@pytest.mark.parametrize(
    ("guard", "landed"),
    [
        (FORBID, f"{MISTAKE}\n"),
        (FORBID, f"{MISTAKE}  # kb-allow: a test double\n"),
        (FORBID, f"# kb-allow: a test double\n{MISTAKE}\n"),
        (TOGETHER, f"{MISTAKE}\n"),
    ],
)
def test_a_refused_change_that_lands_anyway_is_no_catch(taught, guard, landed):
    refused_at_commit(taught, guard)

    taught.write("src/billing/refunds.py", landed)
    taught.git("commit", "-qam", "Anyway", "--no-verify")

    assert (receipt(taught)["caught"], receipt(taught)["verdict"]) == (0, "no evidence yet")


@pytest.mark.parametrize(("guard", "mended"), [(FORBID, "src/billing/refunds.py"), (TOGETHER, "CHANGES.md")])
def test_a_refused_change_that_is_mended_stays_a_catch(taught, guard, mended):
    refused_at_commit(taught, guard)

    taught.write(mended, "verify(request.body)\n")
    taught.commit()

    assert (receipt(taught)["caught"], receipt(taught)["verdict"]) == (1, "holding")


def test_what_a_script_refused_is_no_catch_once_it_is_committed(taught):
    taught.write("verify.sh", VERIFY)
    guard_file(taught, "verify", SCRIPT | {"lesson": WEBHOOK_PATH})
    taught.commit()
    taught.kb("prove", "--trust")
    taught.git("commit", "-qam", "Prove it", "--allow-empty")
    taught.write("src/billing/refunds.py", "TODO\n")
    taught.git("add", "-A")
    taught.kb("check", "--staged", code=1)
    assert receipt(taught)["caught"] == 1

    taught.git("commit", "-qm", "Anyway", "--no-verify")

    assert (receipt(taught)["caught"], receipt(taught)["verdict"]) == (0, "no evidence yet")


def test_what_ci_refused_is_a_catch_until_it_is_merged(taught):
    taught.store(FORBID)
    taught.commit()
    taught.git("checkout", "-qb", "work")
    taught.write("src/billing/refunds.py", f"{MISTAKE}\n")
    taught.commit()
    taught.kb("check", "--since", "main", code=1)
    assert receipt(taught)["caught"] == 1

    taught.git("checkout", "-q", "main")
    taught.git("merge", "-q", "work")

    assert (receipt(taught)["caught"], receipt(taught)["verdict"]) == (0, "no evidence yet")


def write_call(repo):
    given = {"file_path": str(repo.root / "src/billing/refunds.py"), "content": f"{MISTAKE}\n"}
    event = {"hook_event_name": "PreToolUse", "session_id": "one", "cwd": str(repo.root), "tool_name": "Write"}
    return repo.kb("hook", stdin=json.dumps(event | {"tool_input": given})).stdout


@pytest.mark.parametrize("written", [MISTAKE, f"{MISTAKE} // kb-allow: a test double"])
def test_a_refused_edit_that_is_made_anyway_is_no_catch(taught, written):
    taught.store(FORBID)
    taught.commit()
    assert "kb refused" in write_call(taught) and receipt(taught)["caught"] == 1

    taught.write("src/billing/refunds.py", f"{written}\n")
    assert receipt(taught)["caught"] == 0
    taught.commit()
    assert (receipt(taught)["caught"], receipt(taught)["verdict"]) == (0, "no evidence yet")


def test_a_warning_is_no_catch(taught):
    taught.store(FORBID | {"action": "warn"})
    taught.commit()

    assert "kb warns" in write_call(taught) and receipt(taught)["caught"] == 0


def test_a_lesson_just_promoted_is_untested_in_every_summary(taught, tmp_path):
    taught.store(LOCKED | {"paths": ["tests/**"]}, PNPM)
    taught.commit()
    taught.write("tests/a.py", "")
    taught.commit()
    worked = claude(tmp_path / "worked.jsonl", user("Add refunds"), edit("src/billing/refunds.py"))
    taught.kb("harvest", worked, claude(tmp_path / "met.jsonl", *MEETS_IT))

    taught.kb("promote", WEBHOOK_PATH, "--yes")

    verdicts = {each["path"]: each["verdict"] for each in taught.json("receipts")["receipts"]}
    assert verdicts == {LOCKED_PATH: "holding", WEBHOOK_PATH: "no evidence yet"}
    shown = taught.kb("receipts").stdout
    assert f"not tested yet  {WEBHOOK['title']}" in shown and f"never came back  {LOCKED['title']}" in shown
    taught.kb("report", "--output", tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text()
    assert "Too early to tell." in page and "Not tested yet" in page and "What has stopped" not in page
