"""Guards that are limited to branches."""

import json

import pytest
from guarding import NAIVE, guard_file, guarded, refused_lines


@pytest.fixture
def project(repo):
    guarded(repo).git("branch", "-M", "main")
    flags = ["--type", "command", "--pattern", r"^git commit\b", "--branches", "main", "--branches", "release/*"]
    examples = ["--bad", "git commit -m x", "--good", "git switch -c topic && git commit -m x"]
    repo.kb("add", "guard", "Never commit on main", *flags, *examples)
    repo.commit()
    return repo


def denied(repo, command="", tool="Bash", **given):
    event = {"hook_event_name": "PreToolUse", "session_id": "one", "cwd": str(repo.root), "tool_name": tool}
    return '"deny"' in repo.kb("hook", stdin=json.dumps(event | {"tool_input": given or {"command": command}})).stdout


def test_the_branch_is_followed_through_the_command(project):
    project.git("worktree", "add", "-b", "side", "trees/side")
    project.git("init", "-b", "main", "other")
    on_main = [
        "git commit -m x",
        "cd src && git commit -m x",
        "git checkout src/old.py && git commit",
        "git checkout side -- src && git commit",
        "git commit && git checkout -b topic",
        "(cd trees/side && ls) && git commit",
        "git -C trees/side switch -c topic && git commit",
        "cd trees/side && git switch release/2 2>/dev/null && git commit",
    ]
    elsewhere = [
        "git checkout -b topic && git commit",
        "git checkout -q -b topic origin/main 2>&1 | tail -1; git commit",
        "git switch --detach && git commit",
        "cd trees/side && git commit",
        "git -C trees/side commit",
        "cd other && git commit",
        "git worktree add ../new && cd ../new && git commit",
    ]

    assert [line for line in on_main + elsewhere if denied(project, line)] == on_main
    (proof,) = project.json("prove")["proofs"]
    assert proof["status"] == "proven" and "only on main, release/*" in proof["message"]


def test_another_branch_and_a_detached_head_are_free(project):
    for switch in (["-c", "maintenance"], ["--detach"]):
        project.git("switch", *switch)
        assert not denied(project, "git commit")
        assert denied(project, "git checkout main && git commit")


def test_a_guard_on_files_is_limited_at_commit_and_in_the_hook(project):
    guard_file(project, "naive", NAIVE | {"branches": ["!spike/*"]})
    project.commit()
    project.write("src/new.py", "utcnow()\n")
    project.git("add", "-A")
    write = {"tool": "Write", "file_path": str(project.root / "src/other.py"), "content": "utcnow()\n"}

    assert refused_lines(project, "--staged") == ["src/new.py:1"] and denied(project, **write)
    project.git("switch", "-c", "spike/time")
    assert not refused_lines(project, "--staged") and not refused_lines(project) and not denied(project, **write)


def test_a_pattern_is_no_branch(project):
    guard_file(project, "naive", NAIVE | {"branches": "^main$"})

    assert "`release/*`" in project.kb("prove", "naive", code=1).stdout
