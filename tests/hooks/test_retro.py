"""The working agent writes: the hook's request, the retro's two calls, and the skill."""

import json
import re
import sys
from pathlib import Path

import pytest
from hook_events import failure, prompt, send, shell
from lessons import LOCKED, LOCKED_AGAIN, LOCKED_PATH, PNPM, POSTGRES, REDIS, WEBHOOK, WEBHOOK_PATH
from sandbox import KB, PROJECT

from compound_kb.clients.event import Event
from compound_kb.hooks import asking
from compound_kb.repo.location import Location

CORRECTION = "No, don't use pip here. Always use uv."
REQUEST = "kb-retro"
SKILL = ".claude/skills/kb-retro/SKILL.md"
FIRST_SKILL = Path(__file__).with_name("retro_skill_of_release_1.md").read_text(encoding="utf-8")


def propose(repo, *candidates):
    return repo.json("inbox", "propose", "-", stdin=json.dumps({"candidates": candidates}))


def answer(repo, code=0, **lists):
    return repo.kb("inbox", "answer", "--json", "-", stdin=json.dumps(lists), code=code)


def waiting(repo):
    return [each["title"] for each in repo.json("inbox")["proposals"]]


def test_a_correction_and_then_a_commit_bring_one_request(repo):
    assert not prompt(repo, "Commit this.")
    assert not prompt(repo, CORRECTION) and not shell(repo, "git status")
    assert not shell(repo, "git commit -m x", "another") and not shell(repo, "git add -A", agent_id="helper")

    assert REQUEST in prompt(repo, "Good. Commit it and open a PR.")

    assert not shell(repo, "git add -A") and not prompt(repo, f"{CORRECTION} Then commit.")
    assert not send(repo, "Stop")


def test_a_command_that_failed_twice_is_a_hard_won_fix(repo):
    failure(repo, "boom", tool_use_id="1")
    failure(repo, "boom", tool_use_id="1")  # a second hook, for the same call
    failure(repo, "boom", tool_use_id="2", tool_input={"command": "make lint"})
    failure(repo, "", tool_use_id="3", is_interrupt=True)
    assert not shell(repo, "git add -A")

    failure(repo, "boom", tool_use_id="4", tool_input={"command": "make test 2>&1 | tail -5"})

    assert "failed more than once" in shell(repo, "git add -A && git commit -m Fix")


def test_codex_failures_are_read_from_its_transcript(repo, tmp_path):
    def rollout(*commands):
        items = [
            {"type": "CommandExecution", "id": str(number), "command": ["bash", "-lc", command], "exit_code": 1}
            for number, command in enumerate(commands)
        ]
        lines = [{"type": "event_msg", "payload": {"type": "item_completed", "item": item}} for item in items]
        (tmp_path / "rollout.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
        return {"turn_id": "1", "transcript_path": str(tmp_path / "rollout.jsonl")}

    assert not shell(repo, "git add -A", **rollout("make test", "git add -A", "git add -A"))
    assert REQUEST in shell(repo, "git add -A", **rollout("make test", "make test"))


@pytest.mark.parametrize("extractor", ["auto", "offline"])
def test_a_chosen_model_does_the_writing_instead(repo, extractor):
    repo.git("config", "kb.extractor", extractor)

    assert (REQUEST in prompt(repo, f"{CORRECTION} Then commit.")) == (extractor == "offline")


@pytest.mark.parametrize(
    "call",
    [
        {"tool_name": "Bash", "tool_input": {"command": "kb inbox propose --json - <<'JSON'\n{}\nJSON"}},
        {"tool_name": "Bash", "tool_input": {"command": "cat x | kb harvest --json --candidates -"}},
        {"tool_name": "mcp__kb__propose", "tool_input": {"candidates": []}},
    ],
)
def test_an_agent_that_has_proposed_is_not_asked(repo, call):
    prompt(repo, CORRECTION)
    send(repo, "PreToolUse", **call)

    assert not shell(repo, "git commit -m Fix")


def test_what_counts_as_nearing_a_commit(repo):
    def asks(text, is_prompt):
        def event(name, **fields):
            return Event({"hook_event_name": name, "session_id": text, **fields}, Location(str(repo.root)))

        asking.request(event("UserPromptSubmit", prompt=CORRECTION))
        call = {"tool_name": "Bash", "tool_input": {"command": text}}
        return bool(
            asking.request(event("UserPromptSubmit", prompt=text) if is_prompt else event("PreToolUse", **call))
        )

    orders = ["commit", "looks good, please commit", "Can you open a draft PR?", "/commit", "Fix it and commit"]
    talk = ["The last commit broke it", "Don't commit yet", "Review this PR", "Look at it. Commit 3f9a77c0 is wrong"]
    commits = ["git add .", "cd web && git -C . commit -am x", "GIT_EDITOR=true git commit", "gh pr create --fill"]
    others = ["git log --grep commit", "echo git add", "git commit-graph write", "git worktree add ../x"]

    assert [text for text in orders + talk if asks(text, True)] == orders
    assert [text for text in commits + others if asks(text, False)] == commits


def test_noting_a_sign_loads_nothing_heavy_and_starts_no_process(repo):
    prompt(repo, "Warm the index.")
    event = {"hook_event_name": "UserPromptSubmit", "session_id": "one", "cwd": str(repo.root), "prompt": CORRECTION}

    report = repo.run(sys.executable, "-X", "importtime", KB, "hook", stdin=json.dumps(event)).stderr

    loaded = {line.rpartition("|")[2].strip() for line in report.splitlines()}
    assert "compound_kb.hooks.asking" in loaded and not loaded & {"subprocess", "click", "yaml", "filelock"}


def test_a_command_that_names_no_file_loads_no_database_and_no_search(repo):
    shell(repo, "true")  # which looks for guards
    event = {"hook_event_name": "PreToolUse", "session_id": "one", "cwd": str(repo.root), "tool_name": "Bash"}
    stdin = json.dumps(event | {"tool_input": {"command": "git status --short && make | tail"}})

    report = repo.run(sys.executable, "-X", "importtime", KB, "hook", stdin=stdin).stderr

    loaded = {line.rpartition("|")[2].strip() for line in report.splitlines()}
    assert "compound_kb.shell" in loaded and not loaded & {"sqlite3", "datetime", "snowballstemmer"}


def test_one_call_proposes_and_one_answers(repo):
    repo.store(LOCKED | {"problem": "The suite fails at random. " * 100}, PNPM)
    repo.commit()
    propose(repo, REDIS)

    reply = propose(repo, WEBHOOK, {"kind": "convention", "title": "Use npm, never pnpm."}, LOCKED_AGAIN)

    (webhook, npm, again), (redis,) = reply["proposals"], reply["waiting"]
    assert repo.status() == "" and (npm["action"], redis["title"]) == ("ask", REDIS["title"])
    assert PNPM["title"] in npm["matches"][0]["text"] and npm["candidate"]["kind"] == "convention"

    done = answer(
        repo,
        accept=[
            {"id": webhook["id"], "fix": "Sign the raw bytes.", "tags": ["stripe"]},
            {"id": npm["id"], "title": "Install with npm, never pnpm.", "supersedes": npm["matches"][0]["path"]},
            {"id": again["id"], "into": LOCKED_PATH},
        ],
        drop=[redis["id"]],
    )

    reply = json.loads(done.stdout)
    assert sorted(reply["staged"]) == repo.staged() == ["CLAUDE.md", LOCKED_PATH, WEBHOOK_PATH]
    assert reply["dropped"] == [redis["id"]] and waiting(repo) == []
    assert "Sign the raw bytes." in repo.read(WEBHOOK_PATH) and "gw2" in repo.read(LOCKED_PATH)
    assert "Install with npm" in repo.read("CLAUDE.md") and PNPM["title"] not in repo.read("CLAUDE.md")
    assert propose(repo, REDIS)["proposals"][0]["action"] == "discard"


def test_a_question_comes_with_the_gist_of_a_long_match_and_waits_for_its_answer(repo):
    repo.store(REDIS | {"context": "Assignment mail must not slow the checkout. " * 100})

    (question,) = propose(repo, POSTGRES)["proposals"]

    assert question["action"] == "ask" and REDIS["decision"] in question["matches"][0]["text"]
    answer(repo, accept=[question["id"]], code=1)
    assert waiting(repo) == [POSTGRES["title"]]


def test_one_bad_answer_changes_nothing(repo):
    pnpm, webhook = (each["id"] for each in propose(repo, PNPM, WEBHOOK)["proposals"])

    for lists, complaint in [
        ({"accept": [pnpm], "drop": ["ffff"]}, "No candidate has the id `ffff`"),
        ({"accept": [pnpm, {"id": webhook, "fixx": "x"}]}, "answer 2 has an unknown field `fixx`"),
        ({"accept": [pnpm], "drop": [pnpm]}, "twice"),
        ({"accept": [{"title": "x"}]}, "No candidate"),
        ({"approve": [pnpm]}, "`accept` and `drop`"),
    ]:
        assert complaint in answer(repo, code=2, **lists).stderr
    assert "not valid JSON" in repo.kb("inbox", "answer", "-", stdin="{", code=2).stderr
    assert "one file" in repo.kb("inbox", "answer", code=2).stderr
    assert repo.status() == "" and len(waiting(repo)) == 2


def test_the_skills_commands_work_as_written(repo):
    repo.kb("init", "--yes")
    repo.commit()
    proposing, answering = re.findall(r"(?s)```sh\n(.*?)```", repo.read(SKILL))

    (convention,) = json.loads(repo.run("sh", "-c", proposing).stdout)["proposals"]
    repo.run("sh", "-c", answering.replace("ID", convention["id"]))

    assert "+- Use pnpm" in repo.git("diff", "--cached")


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_the_first_releases_skill_is_upgraded_and_removed(repo, ending):
    repo.write(SKILL, FIRST_SKILL.replace("\n", ending))
    repo.commit()

    repo.kb("init", "--yes")
    assert repo.read(SKILL) == (PROJECT / "templates/retro.md").read_text().replace("\n", ending)
    assert SKILL in repo.staged()

    repo.git("checkout", "HEAD", "--", SKILL)
    repo.kb("init", "--remove", "--yes")
    assert not (repo.root / SKILL).exists()


def test_accepting_all_says_why_a_personal_preference_waits(repo):
    propose(repo, PNPM, {"kind": "personal", "title": "Keep pull request descriptions short."})

    said = repo.kb("inbox", "accept", "--all", code=1).stdout

    assert "outside the repository" in said
    repo.kb(*said.rpartition("To accept it: kb ")[2].split())
    assert waiting(repo) == []
