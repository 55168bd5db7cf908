"""kb in a sandbox such as Codex's, where `.git` is read-only and the hooks run outside."""

import json
import shutil
import subprocess

import pytest
from hook_events import failure, send
from lessons import LOCKED, LOCKED_AGAIN, LOCKED_PATH, PNPM, REDIS, WEBHOOK, WEBHOOK_PATH

MOUNT = 'mount --bind "$0" "$0" && mount -o remount,bind,ro "$0" && exec "$@"'
# What `unshare -rm` does, but in kb's own process, so that kb can be forked.
FREEZE = """
import ctypes, os, subprocess

user, group = os.geteuid(), os.getegid()
assert ctypes.CDLL(None).unshare(0x10000000 | 0x20000) == 0  # CLONE_NEWUSER | CLONE_NEWNS
for name, text in (("setgroups", "deny"), ("uid_map", f"0 {{user}} 1"), ("gid_map", f"0 {{group}} 1")):
    with open(f"/proc/self/{{name}}", "w") as file:
        file.write(text)
subprocess.run(["sh", "-c", {mount!r}, {frozen!r}, "true"], check=True)
os.chdir(os.getcwd())  # into the new mount
"""
HANDOVER = ".kb-sandbox"


@pytest.fixture
def inside(repo):
    """Runs kb with `.git`, or another folder, mounted read-only."""
    trial = ["unshare", "-rm", "sh", "-c", MOUNT, repo.home, "true"]
    if not shutil.which("unshare") or subprocess.run(trial, capture_output=True).returncode:
        pytest.skip("needs `unshare -rm`")

    def kb(*args, at=repo, frozen=repo.root / ".git", given=None, **options):
        freeze = FREEZE.format(mount=MOUNT, frozen=str(frozen))
        return at.kb(*args, prelude=freeze, stdin=json.dumps(given), **options)

    return kb


def propose(inside, *candidates, **options):
    reply = inside("inbox", "propose", "--json", "-", given=candidates, **options)
    return [each["id"] for each in json.loads(reply.stdout)["proposals"]]


def hook(repo):
    return send(repo, "PostToolUse", tool_name="Bash", tool_input={"command": "kb"}, tool_response="")


def waiting(repo):
    return sorted(each["title"] for each in repo.json("inbox")["proposals"])


@pytest.mark.parametrize("state", ["fresh", "stale", "none"])
def test_reading_works_and_leaves_nothing(repo, inside, state):
    repo.store(LOCKED)
    repo.propose(PNPM, flags=())
    repo.kb("show", LOCKED_PATH)
    if state == "stale":
        repo.write("CLAUDE.md", f"{repo.read('CLAUDE.md')}\n## Conventions\n\n- {PNPM['title']}\n")
    repo.commit()
    if state == "none":
        shutil.rmtree(repo.root / ".git/kb")

    for command in (["show", LOCKED_PATH], ["search", "sqlite"], ["recall", LOCKED["symptoms"][0]], ["list"]):
        assert LOCKED["title"] in inside(*command).stdout
    for command in (["inbox"], ["status"], ["check"], ["check", "--staged"]):
        inside(*command)
    assert not (repo.root / HANDOVER).exists()


def test_a_retro_in_the_sandbox_ends_staged(repo, inside):
    (redis,) = (each["id"] for each in repo.propose(REDIS, flags=()))
    repo.write("CLAUDE.md", "# Notes\n\nA line that the user has not staged.\n")
    locked, pnpm, _ = propose(inside, LOCKED, PNPM, WEBHOOK)
    assert repo.status() == " M CLAUDE.md\n" and not hook(repo)
    assert not (repo.root / HANDOVER).exists() and len(waiting(repo)) == 4

    done = inside("inbox", "answer", "--json", "-", given={"accept": [locked], "drop": [redis]})
    inside("inbox", "accept", pnpm)
    inside("inbox", "answer", "-", given={"accept": [{"id": propose(inside, LOCKED_AGAIN)[0], "into": LOCKED_PATH}]})

    assert "not staged yet" in done.stderr and json.loads(done.stdout)["staged"] == repo.staged() == []
    assert hook(repo) == f"kb: staged CLAUDE.md, {LOCKED_PATH}. Commit that with the work."
    assert repo.status() == f"MM CLAUDE.md\nA  {LOCKED_PATH}\n" and not (repo.root / HANDOVER).exists()
    staged = repo.git("diff", "--cached")
    assert PNPM["title"] in staged and "gw2" in staged and "has not staged" not in staged
    assert waiting(repo) == [WEBHOOK["title"]] and repo.propose(REDIS)[0]["action"] == "discard"
    repo.kb("check", "--staged")
    repo.git("reset", "-q", "--hard")
    assert PNPM["title"] in waiting(repo)


def test_harvest_and_the_staged_check_work_in_the_sandbox(repo, inside):
    repo.write(".git/kb/arrivals/3f9a77c0", "")

    inside("check", "--staged")
    inside("harvest", "--json", "--candidates", "-", given=[PNPM])

    assert waiting(repo) == [PNPM["title"]]


def test_with_no_hook_the_next_kb_outside_finishes(repo, inside):
    repo.git("worktree", "add", "-q", "../side")
    side = repo.at("../side")
    locked, _ = propose(inside, LOCKED, PNPM, at=side)
    inside("inbox", "accept", locked, at=side)
    repo.git("switch", "-q", "--detach")
    repo.propose(WEBHOOK, flags=())  # the inbox grows meanwhile

    assert waiting(side) == [PNPM["title"], WEBHOOK["title"]]
    assert side.staged() == ["CLAUDE.md", LOCKED_PATH]


def test_what_was_committed_or_undone_meanwhile_is_not_staged(repo, inside):
    inside("inbox", "accept", *propose(inside, LOCKED))
    repo.commit()
    inside("inbox", "accept", *propose(inside, WEBHOOK))
    repo.git("checkout", "CLAUDE.md")
    (repo.root / WEBHOOK_PATH).unlink()

    assert not hook(repo) and repo.status() == "" and waiting(repo) == [WEBHOOK["title"]]


def test_a_personal_lesson_waits_for_a_command_outside(repo, inside):
    personal, pnpm = propose(inside, {"kind": "personal", "title": "Answer in short sentences."}, PNPM)

    done = inside("inbox", "answer", "--json", "-", given={"accept": [personal, pnpm]}, code=1)

    assert f"kb inbox accept {personal}" in done.stdout and "staged CLAUDE.md" in hook(repo)
    assert not (repo.home / ".claude").exists() and waiting(repo) == ["Answer in short sentences."]


def test_where_nothing_is_writable_the_cure_is_named(repo, inside):
    inside("list", frozen=repo.root)

    done = inside("inbox", "propose", "-", given=[PNPM], frozen=repo.root, code=2)

    assert "outside the sandbox" in done.stderr


def staging(text, base=""):
    return {"base": base, "blob": "1" * 40, "mode": "100755", "text": text, "filtered": True}


def test_only_what_a_record_shows_is_staged_on_the_sandboxs_word(repo):
    for name in ("deploy.sh", "docs/solutions/shown.md", "docs/solutions/hidden.md"):
        repo.write(name, "Words.\n")
    (repo.home / "notes.md").write_text("Words.\n")
    (repo.root / "docs/solutions/link.md").symlink_to(repo.home / "notes.md")
    names = ("deploy.sh", "docs/solutions/shown.md", "docs/solutions/link.md", "../home/notes.md", ".git/config")
    handed = dict.fromkeys(names, staging("Words.\n")) | {"docs/solutions/hidden.md": staging("Other words.\n")}
    repo.write(f"{HANDOVER}/stage.json", json.dumps(handed))
    journal = {"files": [{"path": "deploy.sh", "before": "x", "after": "Words.\n"}], "folders": [], "staged": {}}
    repo.write(f"{HANDOVER}/journal.json", json.dumps(journal))

    hook(repo)

    assert repo.staged() == ["docs/solutions/shown.md"] and repo.read("deploy.sh") == "Words.\n"
    assert repo.git("ls-files", "--stage", "docs/solutions/shown.md").startswith("100644")


def test_a_handover_that_came_with_the_repository_is_ignored(repo, inside):
    propose(inside, PNPM)
    repo.git("add", "-f", HANDOVER)
    repo.commit()

    assert not hook(repo) and waiting(repo) == [] and repo.status() == ""
    assert "Remove it" in inside("inbox", "propose", "-", given=[LOCKED], code=2).stderr


@pytest.mark.parametrize("content", ["{[", '{"waiting": {"a": {"candidate": 1}}}'])
def test_a_damaged_handover_is_named_once(repo, content):
    repo.write(f"{HANDOVER}/inbox.json", content)

    assert f"{HANDOVER}/inbox.json is damaged" in hook(repo) and not hook(repo)


def test_a_dismissal_in_the_sandbox_is_kept_by_the_next_hook(repo, inside):
    repo.store(LOCKED)
    repo.commit()
    error = LOCKED["symptoms"][0]
    assert failure(repo, error)

    inside("dismiss", LOCKED_PATH)
    assert "may be given again" in inside("dismiss", LOCKED_PATH, "--undo").stdout
    inside("dismiss", LOCKED_PATH)

    assert repo.status() == "" and not hook(repo) and not (repo.root / HANDOVER).exists()
    assert not failure(repo, error, "two")

    repo.write(f"{HANDOVER}/dismissals.json", '{"one": []}')
    assert "dismissals.json is damaged" in hook(repo)
