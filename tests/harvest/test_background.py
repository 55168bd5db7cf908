"""The harvest that nobody watches: started by a hook or by cron."""

import json
import time

from conversations import agent, claude, claude_path, read, user
from fake_api import FakeApi, failure, lessons
from hook_events import send
from lessons import LOCKED, LOCKED_PATH

PNPM = "Always use pnpm, never npm."
TABS = "Never commit generated protobuf files."


def converse(repo, session, *steps, branch="main"):
    return claude(claude_path(repo.home, repo.root, session), *steps, cwd=repo.root, branch=branch)


def drafted(title):
    return lessons({"kind": "convention", "title": title, "evidence": [title]})


def titles(repo, *flags):
    return sorted(each["title"] for each in repo.json("inbox", *flags)["proposals"])


def tree(repo):
    files = [path for path in repo.root.rglob("*") if ".git" not in path.parts] + [repo.root / ".git/index"]
    return {path: (path.stat().st_mtime_ns, path.is_file() and path.read_bytes()) for path in files}


def end(repo, event, transcript):
    """Send the event, and wait for the detached harvest to sign the ledger."""
    ledger = repo.root / ".git/kb/ledger.json"
    ledger.unlink(missing_ok=True)
    assert not send(repo, event, transcript_path=str(transcript))
    deadline = time.monotonic() + 200
    while not ledger.exists() and time.monotonic() < deadline:
        time.sleep(0.1)
    assert json.loads(ledger.read_text())["stopped"] == ""


def commit_says(repo):
    return repo.run("git", "commit", "-q", "--allow-empty", "-m", "Work").stderr


def test_hooks_fill_the_inbox_and_the_next_commit_says_so_once(repo):
    repo.kb("init", "--yes")
    repo.write("compound_kb.py", "raise SystemExit('the project was imported')\n")
    repo.commit()
    before = tree(repo)

    end(repo, "PreCompact", converse(repo, "one", user(PNPM)))
    end(repo, "SessionEnd", converse(repo, "one", user(PNPM), agent("Fine."), user(TABS)))

    assert tree(repo) == before
    assert titles(repo) == [PNPM, TABS] and repo.json("status")["unharvested"] == 0
    said = commit_says(repo)
    assert "2 new lessons in the inbox" in said and said.count("\n") == 1
    assert commit_says(repo) == ""
    end(repo, "SessionEnd", converse(repo, "two", user(PNPM)))
    assert commit_says(repo) == ""


def test_an_arrival_waits_for_its_own_branch(repo):
    repo.kb("init", "--yes")
    repo.commit()
    repo.git("branch", "feature")
    converse(repo, "one", user(PNPM), branch="feature")

    assert repo.kb("harvest", "--background").stdout == ""

    assert commit_says(repo) == "" and titles(repo) == []
    repo.git("switch", "-q", "feature")
    assert "1 new lesson in the inbox" in commit_says(repo)


def test_the_daily_cap(repo):
    repo.git("config", "kb.extractor", "anthropic")
    repo.git("config", "kb.dailyTokens", "100")
    converse(repo, "a", user(PNPM))
    converse(repo, "b", user(TABS))
    with FakeApi() as api:
        api.play(drafted(PNPM))
        for _ in range(2):
            repo.kb("harvest", "--background", **api.env)
        said = repo.kb("status").stdout
        assert "120 tokens today" in said and "tokens are spent" in said and "1 recent conversation" in said

        repo.env["KB_NOW"] = "2027-03-02T10:00:00+00:00"
        api.play(drafted(TABS))
        repo.kb("harvest", "--background", **api.env)

    status = repo.json("status")
    assert (status["background"]["tokens_30_days"], status["inbox"], status["warnings"]) == (240, 2, [])
    repo.git("config", "kb.dailyTokens", "lots")
    assert "kb.dailyTokens" in repo.kb("harvest", "--background", code=2).stderr


def test_a_conversation_that_outlasts_the_cap_counts_as_a_failure(repo):
    repo.git("config", "kb.dailyTokens", "100")
    converse(repo, "long", *(user(f"Step {number}. " + "Go on with the work. " * 400) for number in range(40)))
    with FakeApi() as api:
        api.play(lessons())
        repo.kb("harvest", "--background", "--extractor", "anthropic", code=2, **api.env)

    assert "ran out part way" in repo.json("status")["warnings"][0]


def test_three_failures_end_the_retries_until_the_user_harvests(repo):
    repo.git("config", "kb.extractor", "anthropic")
    converse(repo, "one", user(PNPM))
    with FakeApi() as api:
        for _ in range(3):
            api.play(*failure(401))
            assert "ANTHROPIC_API_KEY" in repo.kb("harvest", "--background", code=2, **api.env).stderr
        repo.kb("harvest", "--background", **api.env)
        said = repo.kb("status").stdout
        assert "1 conversation could not be harvested" in said and "ANTHROPIC_API_KEY" in said

        api.play(drafted(PNPM))
        repo.kb("harvest", **api.env)

    assert repo.json("status")["warnings"] == [] and titles(repo) == [PNPM]


def test_the_nightly_job_counts_reads(repo):
    repo.store(LOCKED)
    repo.write("README.md", "We use argparse, not Typer, to have no dependencies.\n")
    repo.commit()
    for day in ("02-27", "02-28"):
        path = converse(repo, day, user("Look into the slow suite"), read(LOCKED_PATH))
        path.write_text(path.read_text().replace("2027-03-01T", f"2027-{day}T"))

    done = repo.kb("harvest", "--background", "--since", "3650d", PATH="/usr/bin:/bin", LANG="C")

    assert done.stdout + done.stderr == "" and repo.status() == ""
    assert repo.json("status")["tiers"] == {"hot": 1}


def test_the_offline_extractor_has_no_prompt_and_the_background_never_writes(repo):
    converse(repo, "one", user(PNPM))

    assert repo.json("harvest", "--show-prompt") == {"prompts": []}
    assert "only fills the inbox" in repo.kb("harvest", "--background", "--yes", code=2).stderr
