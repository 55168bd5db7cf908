"""Sparse checkouts, partial clones, submodules and reftables."""

import json
import os
import shutil

import pytest
from cures import follow
from guarding import NAIVE, guard_file, guarded
from lessons import LOCKED, LOCKED_PATH, PNPM, POSTGRES, REDIS, REDIS_PATH, WEBHOOK, codes, decision

from compound_kb.repo.location import Location
from compound_kb.staleness.notes import head_mark

OTHER = {"kind": "decision", "title": "Render invoices as PDF", "context": "Customers print them."}
REVERSAL = POSTGRES | {"supersedes": [REDIS_PATH]}


@pytest.fixture(scope="module")
def stocked(module_repo):
    guarded(module_repo).kb("init", "--yes")
    guard_file(module_repo, "naive", NAIVE)
    module_repo.store(LOCKED, REDIS)
    module_repo.git("add", "-A")
    module_repo.git("commit", "-qnm", "Lessons")
    return module_repo


@pytest.mark.parametrize(
    "how", [["--cone", "--sparse-index", "src"], ["--no-cone", "/*", "!/docs/**/*.md"]], ids=["cone", "patterns"]
)
def test_records_that_are_not_checked_out_still_count(stocked, tmp_path, how):
    repo = stocked.copy_to(tmp_path)
    repo.git("update-index", "--refresh")  # or git takes the copies for edits, and keeps them
    repo.git("sparse-checkout", "set", *how)
    assert not (repo.root / REDIS_PATH).exists()

    assert codes(repo) == []
    assert LOCKED_PATH in repo.kb("search", "sqlite").stdout and "one writer" in repo.kb("show", LOCKED_PATH).stdout
    edit = {"file_path": str(repo.root / "src/new.py"), "content": "datetime.utcnow()"}
    event = {"hook_event_name": "PreToolUse", "session_id": "s", "cwd": str(repo.root), "tool_name": "Write"}
    assert "deny" in repo.kb("hook", stdin=json.dumps(event | {"tool_input": edit})).stdout

    again, other, _, reversal = repo.store(REDIS, OTHER, WEBHOOK, REVERSAL)
    assert again["action"] == "known" and other["path"].startswith("docs/adr/0002-")
    assert LOCKED_PATH in repo.git("show", ":CLAUDE.md") and reversal["action"] == "blocked"
    follow(repo, reversal["rationale"])
    assert repo.store(REVERSAL)[0]["path"].startswith("docs/adr/0003-")


def test_a_memory_file_that_is_not_checked_out_is_not_replaced(stocked, tmp_path):
    repo = stocked.copy_to(tmp_path)
    repo.git("update-index", "--refresh")  # or git takes the copies for edits, and keeps them
    repo.git("sparse-checkout", "set", "--no-cone", "/src/")
    inside = repo.at("src")

    assert codes(repo) == []
    follow(inside, inside.store(PNPM)[0]["rationale"])
    assert inside.store(PNPM)[0]["written"] and repo.staged() == ["CLAUDE.md"]
    assert LOCKED_PATH in repo.read("CLAUDE.md")


def test_a_log_that_is_not_checked_out_is_adopted_and_continued(bare):
    bare.write("doc/decisions/0007-use-go.md", decision("Use Go"))
    bare.write("doc/decisions/0006-use-make.md", decision("Use Make"))
    bare.write("doc/decisions/README.md", "- [Use Make](0006-use-make.md)\n- [Use Go](0007-use-go.md)\n")
    bare.write("src/a.py", "")
    bare.commit()
    bare.git("sparse-checkout", "set", "src")

    bare.kb("init", "--yes")

    follow(bare, bare.store(OTHER)[0]["rationale"])  # its index page needs a row
    assert bare.store(OTHER)[0]["path"].startswith("doc/decisions/0008-")
    assert "0008-" in bare.git("show", ":doc/decisions/README.md")


def test_a_partial_clone_says_what_it_cannot_fetch(stocked, tmp_path):
    origin = stocked.copy_to(tmp_path)
    origin.git("config", "uploadpack.allowFilter", "true")
    origin.git("clone", "-q", "--sparse", "--filter=blob:none", "--depth=1", origin.root.as_uri(), "../partial")
    repo = origin.at(tmp_path / "partial")
    origin.root.rename(away := tmp_path / "away")

    refusal = repo.kb("add", "decision", REDIS["title"], "--context", REDIS["context"], code=2).stderr

    assert "could not fetch" in refusal and repo.status() == ""
    away.rename(origin.root)
    assert repo.store(REDIS)[0]["action"] == "known"
    follow(repo, refusal)
    assert (repo.root / REDIS_PATH).exists()


def test_a_store_in_a_submodule_is_written_and_left_for_its_own_commit(bare):
    bare.git("init", "-q", "docs")
    docs = bare.at("docs")
    docs.write("adr/0001-queue-jobs-in-redis.md", decision("Queue jobs in Redis"))
    docs.write("adr/README.md", "# Decisions\n\n- [Queue jobs in Redis](0001-queue-jobs-in-redis.md) (Accepted)\n")
    docs.commit()
    bare.git("submodule", "-q", "add", "./docs", "docs")
    bare.git("submodule", "-q", "absorbgitdirs")
    bare.kb("init", "--yes")
    bare.commit()

    done = bare.kb("add", "decision", POSTGRES["title"], "--context", POSTGRES["context"], "--supersedes", "1")

    follow(bare, done.stderr)
    assert len(docs.staged()) == 3 and bare.staged() == [] and codes(bare) == []
    docs.commit()
    bare.commit()
    bare.git("submodule", "-q", "deinit", "docs")
    assert "not checked out" in bare.kb("status").stdout
    follow(bare, bare.store(OTHER)[0]["rationale"])
    assert bare.store(OTHER)[0]["path"].startswith("docs/adr/0003-")


def test_a_guard_in_a_nested_repository_judges_commits(repo):
    guarded(repo).git("init", "-q", "docs/kb")
    guard_file(repo, "naive", NAIVE)
    repo.write("src/new.py", "datetime.utcnow()\n")
    repo.git("add", "src")

    assert "guard" in codes(repo, "--staged", code=1)


def test_a_reftable_shows_what_is_picked_and_where_head_is(bare, tmp_path):
    (tmp_path / "newest").mkdir()
    (tmp_path / "newest/git").symlink_to(shutil.which("git"))  # the developer's may be newer than the system's
    bare.env["PATH"] = f"{tmp_path / 'newest'}{os.pathsep}{bare.env['PATH']}"
    if bare.run("git", "init", "-q", "--ref-format=reftable", "--object-format=sha256", "new", code=None).returncode:
        pytest.skip("needs git 2.45")
    repo = guarded(bare.at("new"))
    guard_file(repo, "naive", NAIVE)
    repo.commit()
    repo.git("worktree", "add", "-q", "--detach", "../linked")
    linked = repo.at("../linked")
    before = head_mark(Location(str(linked.root)))
    linked.write("src/a.py", "datetime.utcnow()\n")
    linked.commit()
    assert head_mark(Location(str(linked.root))) != before

    repo.write("src/a.py", "x = 1\n")
    repo.commit()
    repo.git("cherry-pick", linked.git("rev-parse", "HEAD").strip(), code=1)
    repo.write("src/a.py", "x = 1\ndatetime.utcnow()\n")
    repo.git("add", "src")
    assert codes(repo, "--staged") == []
