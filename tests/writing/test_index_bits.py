"""What git was told to overlook stays overlooked, and stays out of every commit."""

import pytest
from cures import follow
from lessons import LOCKED, LOCKED_AGAIN, LOCKED_PATH, PNPM, WEBHOOK, WEBHOOK_PATH

BITS = {"S": ["--skip-worktree"], "h": ["--assume-unchanged"], "s": ["--skip-worktree", "--assume-unchanged"]}


def hide(repo, path, tag):
    for bit in BITS[tag]:
        repo.git("update-index", bit, path)


@pytest.mark.parametrize(("tag", "index"), [("S", "--split-index"), ("h", "--index-version=4"), ("s", "--refresh")])
def test_the_bits_are_kept_and_private_lines_are_never_staged(repo, tag, index):
    repo.git("update-index", index)
    hide(repo, "CLAUDE.md", tag)
    repo.write("CLAUDE.md", "# Notes\n\n## Conventions\n\n- Always deploy from the zebra laptop.\n")
    said_again = {"kind": "convention", "title": "Always deploy from the zebra laptop.", "evidence": ["No, from there"]}

    repo.store(PNPM, LOCKED, said_again)
    repo.git("commit", "-qam", "Work")

    assert repo.git("ls-files", "-v", "CLAUDE.md") == f"{tag} CLAUDE.md\n"
    assert "pnpm" in repo.git("show", "HEAD:CLAUDE.md") and "zebra" not in repo.git("log", "-p")
    assert "zebra" in repo.read("CLAUDE.md") and "pnpm" in repo.read("CLAUDE.md")


def test_hidden_edits_of_a_lesson_reach_no_other_file(repo):
    repo.store(LOCKED, WEBHOOK)
    repo.commit()
    hide(repo, LOCKED_PATH, "s")
    repo.write(LOCKED_PATH, repo.read(LOCKED_PATH).replace("database is locked", "zebra is locked"))

    repo.kb("sync")
    assert repo.staged() == []
    repo.store(LOCKED_AGAIN | {"into": LOCKED_PATH})
    assert "gw2" in repo.git("diff", "--cached") and "zebra" not in repo.git("diff", "--cached")
    assert "overlook" in repo.kb("promote", LOCKED_PATH, "--to", "boot", "--yes", code=2).stderr
    follow(repo, repo.kb("merge", WEBHOOK_PATH, LOCKED_PATH, "--yes", code=2).stderr)
    repo.kb("merge", WEBHOOK_PATH, LOCKED_PATH, "--yes")


def test_a_hidden_file_that_was_removed_is_not_made_again(repo):
    hide(repo, "CLAUDE.md", "S")
    (repo.root / "CLAUDE.md").unlink()

    [blocked] = repo.store(PNPM)

    assert blocked["action"] == "blocked" and repo.status() == ""
    follow(repo, blocked["rationale"])
    assert repo.store(PNPM)[0]["written"] and repo.read("CLAUDE.md").startswith("# Notes")


def test_a_file_that_is_only_announced_counts_as_untracked_and_a_mode_is_kept(repo):
    repo.store(LOCKED)
    repo.git("reset", "-q", "--", LOCKED_PATH)
    repo.git("add", "-N", LOCKED_PATH)
    (repo.root / "CLAUDE.md").chmod(0o755)
    repo.git("add", "CLAUDE.md")

    repo.store(LOCKED_AGAIN | {"into": LOCKED_PATH}, PNPM)

    assert f" A {LOCKED_PATH}" in repo.status() and "gw2" in repo.read(LOCKED_PATH)
    assert LOCKED_PATH not in repo.git("show", ":CLAUDE.md")
    assert repo.git("ls-files", "-s", "CLAUDE.md").startswith("100755") and "M  CLAUDE.md" in repo.status()
