"""A kill, a Ctrl-C or a full disk at any step of a write, and many writers at once."""

import itertools
import json
import shutil
import subprocess

import pytest
from lessons import LOCKED, LOCKED_AGAIN, LOCKED_PATH, POSTGRES, REDIS_PATH, codes, decision
from sandbox import PROJECT

# Runs in the real command, and strikes just before the Nth step that changes a file or git's index.
STRIKE = """
import errno, os, signal, sys

how, remaining = os.environ["STRIKE"], int(os.environ["STRIKE_AT"])

def watch(event, args):
    global remaining
    writes_git = event == "subprocess.Popen" and {"update-index", "-w"} & set(args[1])
    if writes_git or event == "os.rename" or (event == "os.remove" and str(args[0]).endswith((".json", ".md"))):
        remaining -= 1
        if remaining == 0:
            if how == "kill":
                os.kill(os.getpid(), signal.SIGKILL)
            raise KeyboardInterrupt if how == "interrupt" else OSError(errno.ENOSPC, "No space left on device")

sys.addaudithook(watch)
"""


def snapshot(repo):
    files = {path: path.read_bytes() for path in repo.root.rglob("*") if path.is_file() and ".git" not in path.parts}
    return {str(path.relative_to(repo.root)): content for path, content in files.items()}, repo.git(
        "ls-files", "--stage"
    )


def strike_everywhere(repo, how, *command, stdin=""):
    """Yields after each strike, with whether the change is there; it must be wholly there or wholly absent."""
    before = snapshot(repo)

    def attempt(step):
        copy = repo.at(f"../copy-{step}")
        shutil.copytree(repo.root, copy.root)
        done = copy.kb(*command, prelude=STRIKE, stdin=stdin, code=None, STRIKE=how, STRIKE_AT=str(step))
        return copy, done

    after = snapshot(attempt(0)[0])
    assert after != before
    for step in itertools.count(1):
        copy, done = attempt(step)
        if done.returncode == 0:
            return
        if how == "kill":
            copy.kb("sync")
        assert snapshot(copy) in (before, after), f"step {step}: {done.stderr}"
        assert how != "full" or "No space left" in done.stderr
        yield snapshot(copy) == after


@pytest.mark.parametrize("how", ["kill", "interrupt", "full"])
def test_a_reversal_is_wholly_there_or_wholly_absent(repo, how):
    repo.write(REDIS_PATH, decision("Queue jobs in Redis"))
    repo.git("add", "-A")
    repo.kb("sync")
    repo.commit()
    repo.write("CLAUDE.md", "My unstaged line.\n\n" + repo.read("CLAUDE.md"))
    batch = json.dumps([{**POSTGRES, "supersedes": "1"}])

    landed = list(strike_everywhere(repo, how, "harvest", "--candidates", "-", "--yes", stdin=batch))

    assert len(landed) >= 8 and landed[-1] and not landed[0]


def test_a_killed_harvest_loses_no_lesson(repo):
    repo.kb("sync")
    repo.commit()
    repo.write("CLAUDE.md", "My unstaged line.\n\n" + repo.read("CLAUDE.md"))
    harvest = ("harvest", "--yes", str(PROJECT / "examples/conversations/monday.jsonl"))

    landed = list(strike_everywhere(repo, "kill", *harvest))

    assert landed[-1] and not landed[0]
    last_undone = repo.at(f"../copy-{landed.index(True)}")
    last_undone.kb("inbox", "accept", "--all")
    assert snapshot(last_undone) == snapshot(repo.at("../copy-0"))


def test_a_killed_merge_of_two_lessons_is_wholly_there_or_wholly_absent(repo):
    _, twin = repo.store(LOCKED, LOCKED_AGAIN | {"new": True})
    repo.commit()
    repo.write(LOCKED_PATH, repo.read(LOCKED_PATH) + "\nMy unstaged line.\n")

    landed = list(strike_everywhere(repo, "kill", "merge", LOCKED_PATH, twin["path"], "--yes"))

    assert landed[-1] and not landed[0]


def test_an_edit_made_after_a_kill_is_not_undone(repo):
    adding = ("add", "convention", "Use pnpm, never npm.")
    repo.kb(*adding, prelude=STRIKE, code=-9, STRIKE="kill", STRIKE_AT="4")  # the file is written, and not yet staged
    assert "pnpm" in repo.read("CLAUDE.md") and repo.staged() == []
    mine = repo.read("CLAUDE.md") + "\nTyped afterwards.\n"
    repo.write("CLAUDE.md", mine)

    repo.kb("add", "hold", "Freeze", "--expires", "7d")

    assert "Typed afterwards." in repo.read("CLAUDE.md")


def test_eight_writers_across_worktrees_lose_nothing_and_share_no_number(repo):
    repo.git("worktree", "add", "-q", "../second", "-b", "second")
    trees = [repo, repo.at("../second")]
    topics = ["logging", "caching", "billing", "search", "mail", "images", "metrics", "backups"]
    writers = [
        subprocess.Popen(
            ["kb", "add", "decision", f"Buy {topic}", "--new"],
            cwd=trees[number % 2].root,
            env=repo.env,
            stdout=subprocess.DEVNULL,
        )
        for number, topic in enumerate(topics)
    ]

    assert [writer.wait() for writer in writers] == [0] * 8
    names = [path.removeprefix("docs/adr/") for tree in trees for path in tree.staged() if path != "CLAUDE.md"]
    assert sorted(name[:4] for name in names) == [f"{number:04}" for number in range(1, 9)]
    assert sorted(name[9:-3] for name in names) == sorted(topics)
    assert all(codes(tree, "--staged", code=0) == [] for tree in trees)
