"""An organisation's store: fetched once agreed, found everywhere, and changed or counted nowhere."""

import json
import shutil
import socket
import sys

import pexpect
import pytest
from hook_events import failure, touch
from lessons import (
    BROKEN,
    LOCKED,
    LOCKED_AGAIN,
    LOCKED_PATH,
    POSTGRES,
    REDIS,
    REDIS_PATH,
    WEBHOOK,
    WEBHOOK_PATH,
    codes,
    decision,
)
from sandbox import KB, NOW

ERROR = LOCKED["symptoms"][0]
SHARED_LOCKED = f"org:{LOCKED_PATH}"


def solution(title, *, paths=(), symptom=""):
    front = f"paths: {json.dumps(list(paths))}\nsymptoms: {json.dumps([symptom] * bool(symptom))}"
    return f"---\n{front}\n---\n\n# {title}\n\n## Fix\n\n{title}, every time and on every machine.\n"


def as_markdown(lesson):
    front = f"symptoms: {json.dumps(lesson['symptoms'])}\npaths: {json.dumps(lesson.get('paths', []))}"
    parts = {"Problem": "problem", "Root cause": "root_cause", "Fix": "fix", "How to verify": "verify"}
    body = "".join(f"\n## {heading}\n\n{lesson[key]}\n" for heading, key in parts.items() if key in lesson)
    return f"---\n{front}\n---\n\n# {lesson['title']}\n{body}"


@pytest.fixture
def org(repo):
    """A working copy of the organisation's repository, which publishes to a bare one beside it."""
    repo.git("init", "-q", "--bare", "../org.git")
    repo.git("clone", "-q", "../org.git", "../org")
    org = repo.at("../org")
    org.write(LOCKED_PATH, as_markdown(LOCKED))
    org.write(WEBHOOK_PATH, as_markdown(WEBHOOK))
    org.write(
        REDIS_PATH,
        f"---\nstatus: accepted\n---\n\n# {REDIS['title']}\n\n## Context\n\n{REDIS['context']}\n\n"
        f"## Decision\n\n{REDIS['decision']}\n",
    )
    publish(org)
    return org


def publish(org):
    org.commit()
    org.git("push", "-q", "origin", "main")


def name(repo, url="../org.git", ref="main", store="org"):
    repo.write(".kb.toml", f"[shared.{store}]\nurl = {json.dumps(url)}\nref = {json.dumps(ref)}\n")


def join(repo, url="../org.git", ref="main"):
    name(repo, url, ref)
    return repo.json("sync", "--trust", url)["shared"][0]


def found(repo, query, **env):
    return [result["path"] for result in repo.json("search", query, **env)["results"]]


def test_nothing_is_fetched_until_this_user_agrees_to_that_address(repo, org):
    name(repo)
    repo.commit()
    assert "kb sync --trust ../org.git" in repo.kb("sync").stderr
    assert "exactly as it is written" in repo.kb("sync", "--trust", "../org", code=2).stderr
    assert found(repo, ERROR) == [] and not (repo.root / ".git/kb/shared").exists()
    assert "has not been fetched" in repo.kb("show", SHARED_LOCKED, code=2).stderr

    for answer, results in (("", []), ("y", [SHARED_LOCKED])):
        with repo.terminal("sync") as terminal:
            terminal.expect(r"(?s)\.\./org\.git.*\[y/N\]")
            terminal.sendline(answer)
            terminal.expect(pexpect.EOF)
        assert found(repo, ERROR) == results
    assert ".kb.toml" not in repo.status()

    repo.git("clone", "-q", ".", "../teammate")
    assert not repo.at("../teammate").json("sync")["shared"][0]["trusted"]

    repo.git("clone", "-q", "--bare", "../org.git", "../moved.git")
    name(repo, "../moved.git")
    assert found(repo, ERROR) == [] and repo.json("sync")["shared"][0]["fetched"] is None
    repo.write(".kb.toml", "")
    assert found(repo, ERROR) == []
    name(repo)
    assert found(repo, ERROR) == [SHARED_LOCKED]

    repo.git("config", "--unset-all", "kb.trust")
    repo.kb("sync")
    assert found(repo, ERROR) == []


def test_it_follows_its_ref_and_works_offline(repo, org):
    first = org.git("rev-parse", "HEAD").strip()
    org.git("tag", "-am", "First", "v1")
    org.git("push", "-q", "origin", "v1")
    assert join(repo)["commit"] == first and found(repo, "webhook") == [f"org:{WEBHOOK_PATH}"]
    org.git("rm", "-q", WEBHOOK_PATH)
    publish(org)
    repo.kb("sync")
    assert found(repo, "webhook") == []
    assert [join(repo, ref=ref)["records"] for ref in ("v1", first, "HEAD", "main")] == [3, 3, 2, 2]
    assert "couldn't find remote ref" in join(repo, ref="gone")["warning"]

    name(repo)
    for copy in (repo.root / ".git/kb/shared").iterdir():
        copy.write_text("{ cut short")
    assert found(repo, ERROR) == [] and repo.json("sync")["shared"][0]["records"] == 2

    shutil.rmtree(repo.root / "../org.git")
    warned = repo.kb("sync", KB_NOW="2027-04-01").stderr
    assert "could not be fetched" in warned and "The copy of 2027-03-01 stays in use" in warned
    (repo.root / ".git/kb/index.db").unlink()
    assert found(repo, ERROR) == [SHARED_LOCKED]
    assert repo.json("status")["shared"][0]["fetched"] == NOW
    assert "org (../org.git at main): 2 records, fetched 2027-03-01 10:00" in repo.kb("status").stdout
    assert "left out for now" in join(repo, "../missing.git")["warning"]


def test_a_server_that_never_answers_is_a_warning(repo):
    repo.git("config", "kb.fetchSeconds", "1")
    with socket.create_server(("127.0.0.1", 0)) as silent:
        store = join(repo, f"git://127.0.0.1:{silent.getsockname()[1]}/org.git")
    assert "no answer in 1 s" in store["warning"]


def test_settings_that_git_would_misread_are_refused(repo):
    for url in (
        "--upload-pack=x",
        "ext::x",
        "other://example.invalid/x",
        "ssh://-x/y",
        "example.invalid:-x",
        "https://me:word@example.invalid/x",
        "../x\n",
        "",
    ):
        name(repo, url)
        assert "[shared.org] has a `url`" in repo.kb("list", code=2).stderr
    for ref in ("--upload-pack=x", "main:other", "+main", "refs/*", ""):
        name(repo, ref=ref)
        assert "[shared.org] has a `ref`" in repo.kb("list", code=2).stderr
    for text, cure in (
        ('[shared]\nurl = "../x"', "needs a name"),
        ('[shared."../x"]\nurl = "../x"', "needs another name"),
        ("[shared.org]", "has no `url`"),
        ("[shared.org]\nurl = 1", "text in quotes"),
        ('[shared.org]\nurl = "../x"\ntrusted = true', "is not a setting"),
    ):
        repo.write(".kb.toml", text)
        assert cure in repo.kb("list", code=2).stderr
    usual = ("https://example.invalid/a/b.git", "git@example.invalid:a/b.git", "ssh://git@example.invalid:22/a", "/a b")
    repo.write(".kb.toml", "".join(f'[shared.s{n}]\nurl = "{url}"\n' for n, url in enumerate(usual)))
    assert [store["url"] for store in repo.json("status")["shared"]] == list(usual)


def test_only_its_own_plain_records_are_taken(repo, org):
    quokka = solution("Quokka builds need a clean cache")
    org.write(".kb.toml", '[checklists]\npath = "lists"\n[shared.further]\nurl = "../project"\n')
    org.git("mv", "docs/adr", "decisions")
    org.write("lists/quokka.md", "\ufeff" + quokka.replace("\n", "\r\n"))
    for path in ("CLAUDE.md", "docs/kb/guards/q.md", "docs/kb/holds/q.md", ".claude/skills/q/SKILL.md", "other/q.md"):
        org.write(path, quokka)
    org.write("docs/solutions/huge.md", quokka + "word " * 50_000)
    (org.root / "docs/solutions/quokka-link.md").symlink_to("../../other/q.md")
    org.write(".gitattributes", "* filter=mark\n")
    publish(org)
    marker = repo.home / "ran"
    hook = repo.at("../home").write("hooks/reference-transaction", f"#!/bin/sh\ntouch {marker}\n")
    hook.chmod(0o755)
    repo.git("config", "--global", "core.hooksPath", hook.parent)
    repo.git("config", "--global", "filter.mark.smudge", f"touch {marker}; cat")

    store = join(repo)

    assert found(repo, "quokka") == ["org:lists/quokka.md"] and not marker.exists()
    assert repo.json("show", "org:1")["path"] == "org:decisions/0001-queue-jobs-in-redis.md"
    assert store["records"] == 4 and "1 file past the limits" in store["warning"]
    org.write(".kb.toml", '[solutions]\npath = "../project/docs"\n')
    publish(org)
    (store,) = repo.json("sync")["shared"]
    assert store["records"] == 4 and "lies outside the repository" in store["warning"]


def test_people_and_agents_are_told_where_it_is_from_and_how_to_read_it(repo, org):
    org.write("docs/solutions/it's a plan.md", solution("Pin Terraform providers", paths=["**/*.tf"]))
    org.write("docs/solutions/all.md", solution("Mind everything in src/app/main.py", paths=["**", "*"]))
    org.write("docs/adr/0002-cron.md", decision("Run cron", "superseded by 0001"))
    publish(org)
    join(repo)

    for command in ("search", "recall"):
        (result,) = repo.json(command, ERROR)["results"]
        assert (result["path"], result["origin"]) == (SHARED_LOCKED, "org")
    assert "(shared: org)" in repo.kb("search", ERROR).stdout
    assert repo.json("show", SHARED_LOCKED)["text"] == org.read(LOCKED_PATH)
    assert repo.json("show", "org:cron")["superseded_by"] == [f"org:{REDIS_PATH}"]
    told = failure(repo, ERROR)
    assert "from the shared store org" in told and f"Read: kb show {SHARED_LOCKED}" in told
    assert touch(repo, "src/billing/hook.py") == touch(repo, "src/app/main.py") == ""
    command = touch(repo, "infra/main.tf").rpartition("Read: ")[2]
    assert "# Pin Terraform providers" in repo.run("sh", "-c", command).stdout

    event = json.dumps({"hook_event_name": "UserPromptSubmit", "session_id": "two", "prompt": ERROR})
    hooked = repo.run(sys.executable, "-X", "importtime", KB, "hook", stdin=event)
    loaded = {line.rpartition("|")[2].strip() for line in hooked.stderr.splitlines()}
    assert SHARED_LOCKED in hooked.stdout
    assert not loaded & {
        "subprocess",
        "tomllib",
        "compound_kb.shared_stores.records",
        "compound_kb.shared_stores.copies",
    }

    ours = repo.write(LOCKED_PATH, org.read(LOCKED_PATH))
    assert [(each["path"], each["origin"]) for each in repo.json("recall", ERROR)["results"]] == [(LOCKED_PATH, None)]
    ours.unlink()
    assert found(repo, ERROR) == [SHARED_LOCKED]


def test_the_gate_knows_it_and_never_writes_to_it(repo, org):
    join(repo)
    repo.commit()
    reversal = POSTGRES | {"reverses": "Queue jobs in Redis"}
    answered = [WEBHOOK | {"into": f"org:{WEBHOOK_PATH}"}, POSTGRES | {"supersedes": [f"org:{REDIS_PATH}"]}]

    proposals = repo.propose(LOCKED, REDIS, LOCKED_AGAIN, reversal, *answered)

    assert [each["action"] for each in proposals] == ["known", "known", "ask", "ask", "blocked", "blocked"]
    assert [each["matches"][0]["path"] for each in proposals[:4]] == [SHARED_LOCKED, f"org:{REDIS_PATH}"] * 2
    assert proposals[0]["path"] == SHARED_LOCKED and proposals[0]["matches"][0]["origin"] == "org"
    assert "failed attempts" in proposals[2]["rationale"]
    assert all("read-only" in each["rationale"] for each in proposals[2:]) and not any(p["diff"] for p in proposals)

    _, waiting, ours = repo.store(LOCKED, LOCKED_AGAIN, reversal | {"new": True})
    assert ours["path"] == "docs/adr/0001-queue-jobs-in-postgres.md"
    with repo.terminal("harvest", "--extractor", "offline") as terminal:
        terminal.expect_exact("[n]ew\r\n> ")  # neither fold nor supersede is offered
        terminal.sendline("l")
        terminal.expect(pexpect.EOF)
    (created,) = repo.json("inbox", "accept", waiting["id"], "--new")["proposals"]
    (again,) = repo.propose(LOCKED_AGAIN | {"prevention": ["Review fixtures for shared paths."]})
    assert (created["action"], again["action"], again["path"]) == ("create", "fold", created["path"])


def test_it_stays_out_of_everything_that_is_ours(repo, org):
    org.write("docs/solutions/broken.md", BROKEN)
    org.write("docs/adr/0001-twice.md", decision("Number twice", "superseded by 0009"))
    publish(org)
    repo.write(LOCKED_PATH, as_markdown(LOCKED | {"problem": "The suite fails now and then."}))
    repo.git("add", "-A")
    repo.kb("sync")

    def ours():
        reports = [repo.json(command, code=None) for command in ("list", "receipts", "audit", "review")]
        return reports, repo.read("CLAUDE.md"), codes(repo, "--staged"), codes(repo), repo.json("status")["records"]

    before = ours()
    assert join(repo)["records"] == 5
    repo.git("add", "-A")
    assert ours() == before
    assert found(repo, ERROR) == [LOCKED_PATH, SHARED_LOCKED]


def test_linked_worktrees_share_one_copy_and_a_hooks_environment_is_safe(repo, org):
    name(repo)
    repo.commit()
    repo.git("worktree", "add", "-q", "../trees/linked")
    linked = repo.at("../trees/linked")
    assert found(repo, ERROR) == []
    git_dir = repo.root / ".git/worktrees/linked"
    in_hook = {"GIT_DIR": str(git_dir), "GIT_INDEX_FILE": str(git_dir / "index"), "GIT_WORK_TREE": str(linked.root)}

    linked.kb("sync", "--trust", "../org.git", **in_hook)

    assert found(linked, ERROR, **in_hook) == found(repo, ERROR) == [SHARED_LOCKED]
    assert (
        repo.git("config", "core.bare") == "false\n" and repo.git("rev-parse", "--is-shallow-repository") == "false\n"
    )
    assert not (git_dir / "FETCH_HEAD").exists()
    repo.git("cat-file", "-e", org.git("rev-parse", "HEAD").strip(), code=1)
