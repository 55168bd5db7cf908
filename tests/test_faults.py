"""A kill, a Ctrl-C or a full disk at any step of a write."""

import itertools
import json
import shutil
import sys

import pytest
from lessons import POSTGRES, REDIS_PATH, decision

# Runs the real command, and strikes just before the Nth step that changes a file or git's index.
STRIKE = """
import errno, os, signal, sys
from compound_kb.__main__ import main

how, remaining = os.environ["STRIKE"], int(os.environ["STRIKE_AT"])

def watch(event, args):
    global remaining
    writes_git = event == "subprocess.Popen" and {"update-index", "-w"} & set(args[1])
    if writes_git or event == "os.rename" or (event == "os.remove" and str(args[0]).endswith("journal.json")):
        remaining -= 1
        if remaining == 0:
            if how == "kill":
                os.kill(os.getpid(), signal.SIGKILL)
            raise KeyboardInterrupt if how == "interrupt" else OSError(errno.ENOSPC, "No space left on device")

sys.addaudithook(watch)
main()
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
        done = copy.run(
            sys.executable, "-B", "-c", STRIKE, *command, stdin=stdin, code=None, STRIKE=how, STRIKE_AT=str(step)
        )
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
