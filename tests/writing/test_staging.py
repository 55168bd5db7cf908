"""The user's files are theirs: only our bytes change, only our change is staged, and all of it or none."""

import json

from lessons import LOCKED, LOCKED_PATH, PNPM, codes


def test_the_users_own_edits_stay_where_they_were(repo):
    repo.write("CLAUDE.md", "# Notes\n\nStaged by me.\n")
    repo.write("mine.txt", "x")
    repo.git("add", "CLAUDE.md")
    repo.write("CLAUDE.md", "# Notes\n\nStaged by me.\n\nNot ready.\n")

    repo.store(LOCKED, PNPM)

    staged = repo.git("show", ":CLAUDE.md")
    assert "Staged by me." in staged and LOCKED_PATH in staged and "pnpm" in staged and "Not ready." not in staged
    assert "Not ready." in repo.read("CLAUDE.md") and LOCKED_PATH in repo.read("CLAUDE.md")
    assert "?? mine.txt" in repo.status()


def test_an_ignored_memory_file_stays_untracked(bare):
    bare.write(".gitignore", "CLAUDE.md\n")
    bare.write("CLAUDE.md", "# Mine\n")
    bare.write("docs/solutions/.gitkeep", "")
    bare.commit()

    bare.store(LOCKED)

    assert bare.staged() == [LOCKED_PATH] and LOCKED_PATH in bare.read("CLAUDE.md")


def test_a_linked_memory_file_stays_a_link_with_one_block(repo):
    repo.git("mv", "CLAUDE.md", "AGENTS.md")
    (repo.root / "CLAUDE.md").symlink_to("AGENTS.md")
    repo.commit()

    repo.store(LOCKED, PNPM)

    assert (repo.root / "CLAUDE.md").is_symlink()
    assert repo.staged() == ["AGENTS.md", LOCKED_PATH]
    assert repo.read("AGENTS.md").count("kb:begin") == repo.read("AGENTS.md").count("pnpm") == 1


def test_a_file_that_imports_the_other_gets_no_block(repo):
    repo.write("CLAUDE.md", "@AGENTS.md\n")
    repo.write("AGENTS.md", "# Agents\n")
    repo.commit()

    repo.store(LOCKED)

    assert repo.staged() == ["AGENTS.md", LOCKED_PATH]


def test_line_endings_and_a_byte_order_mark_are_kept(repo):
    before = "\ufeff# Notes\r\n\r\n## conventions\r\n\r\n* Keep it small\r\n\r\n## Other\r\n"
    repo.write("CLAUDE.md", before)
    repo.commit()

    repo.store(PNPM, LOCKED)

    after = repo.read("CLAUDE.md")
    assert after.startswith(before.replace("small\r\n", "small\r\n* Use pnpm, never npm.\r\n"))
    assert after.count("\n") == after.count("\r\n")


def test_pointers_leave_out_drafts_that_git_does_not_have(repo):
    repo.write("docs/solutions/draft.md", "# A draft about caches\n")

    repo.store(LOCKED)
    assert "draft.md" not in repo.read("CLAUDE.md")
    repo.git("add", "docs")
    assert "missing-pointer" in codes(repo, "--staged", code=0)
    assert repo.json("sync")["staged"] == ["CLAUDE.md"] and "draft.md" in repo.git("show", ":CLAUDE.md")
    assert repo.kb("sync").stdout == "Up to date.\n"


def test_a_held_index_lock_leaves_everything_as_it_was(repo):
    lock = repo.write(".git/index.lock", "")

    done = repo.kb("harvest", "--candidates", "-", "--yes", stdin=json.dumps([LOCKED, PNPM]), code=2)

    assert "index.lock" in done.stderr and "Nothing was changed" in done.stderr
    lock.unlink()
    assert repo.status() == ""
    assert len(repo.json("harvest", "--yes")["staged"]) == 2


def test_a_read_only_file_stops_the_whole_write(repo):
    (repo.root / "CLAUDE.md").chmod(0o444)

    assert "CLAUDE.md is read-only" in repo.kb("add", "solution", "Slow build", "--fix", "Cache it.", code=2).stderr
    assert repo.status() == ""


def test_a_link_out_of_the_repository_is_never_written_through(repo, tmp_path):
    outside = tmp_path / "outside.md"
    outside.write_text("mine\n")
    (repo.root / "CLAUDE.md").unlink()
    (repo.root / "CLAUDE.md").symlink_to(outside)

    assert repo.store(PNPM)[0]["action"] == "blocked"
    assert outside.read_text() == "mine\n"
