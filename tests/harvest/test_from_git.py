"""`kb harvest --from-git` finds lessons in the messages of fixes and reverts."""

import os
import shutil

import pytest

from compound_kb.harvest.history import MAX_COMMITS
from compound_kb.harvest.offline.commits import lesson_in

POOL = """fix(db): connections run out under load (#41)

The nightly import died after ten minutes with:

    TimeoutError: QueuePool limit of size 5 overflow 10 reached

Each retry opened a new session and never closed it, so the pool
drained. Close the session in a finally block.

Reported by ann@corp.example on the list.

Fixes #40
Signed-off-by: Ann <ann@corp.example>
"""


def commit(repo, message, path="src/db/pool.py"):
    repo.write(path, message)
    repo.commit(message)
    return repo.git("rev-parse", "HEAD").strip()


def mined(repo, revisions="HEAD", flag="--dry-run"):
    return repo.json("harvest", "--from-git", revisions, flag)["proposals"]


def test_an_explained_fix_becomes_a_lesson_once(repo):
    repo.write("docs/solutions/.gitkeep", "")
    repo.commit()
    fix = commit(repo, POOL)

    (proposal,) = mined(repo, flag="--yes")

    assert (proposal["title"], proposal["source"]) == ("Connections run out under load", f"commit {fix[:8]}")
    lesson = repo.read(proposal["path"])
    for part in ("QueuePool limit of size 5", "area: db", "src/db/pool.py", "never closed it", "finally", fix[:8]):
        assert part in lesson
    assert not any(noise in lesson for noise in ("Ann", "corp.example", "#40", "Reported"))
    repo.commit()
    assert [again["action"] for again in mined(repo, flag="--yes")] == ["known"]
    assert repo.status() == ""


def test_a_reverted_fix_is_an_approach_that_failed(repo):
    fix = commit(repo, POOL)
    reason = "Closing the session broke lazy loading in the report job."
    commit(repo, f'Revert "fix(db): close sessions early"\n\nThis reverts commit {fix}.\n\n{reason}')

    (proposal,) = mined(repo)

    assert proposal["title"] == "Tried and reverted: close sessions early"
    assert reason in proposal["evidence"]


@pytest.mark.parametrize(
    ("later", "lessons"),
    [("size = 5\nlog = True\n", 0), ("size = 50\nlog = True\n", 1), ("size = setting('pool')\n", 1)],
    ids=["undone", "kept", "reworked"],
)
def test_a_fix_that_a_later_commit_quietly_undid_gives_nothing(repo, later, lessons):
    for content, message in [("size = 5\n", "Add a pool"), ("size = 50\n", POOL), (later, "Tune the pool")]:
        repo.write("src/db/pool.py", content)
        repo.commit(message)

    assert len(mined(repo)) == len(mined(repo, "HEAD~1")) == lessons


def test_a_test_that_outlives_its_fix_does_not_keep_the_lesson(repo):
    commit(repo, "Start")
    repo.write("tests/test_pool.py", "assert pool.is_closed\n")
    commit(repo, POOL)
    commit(repo, "Start")

    assert mined(repo) == []


def test_only_the_range_is_read_and_fixes_to_prose_are_passed_over(repo):
    commit(repo, POOL)
    commit(repo, "fix: dead link\n\nThe link gave a 404 because the vendor moved its manual.", "README.md")

    assert mined(repo, "HEAD~1..HEAD") == []


@pytest.mark.parametrize(
    ("subject", "body"),
    [
        ("fix typo", ""),
        ("Fix typo in the banner", "It looked odd because two letters were swapped in the product name."),
        ("fix(ui): align the button", "Co-authored-by: Ann <ann@corp.example>\nCloses #3"),
        ("fix: review comments", "- Rename the helper\n- Add a test"),
        ("fix lint", "Ruff complained because the import was unused."),
        ("fix: address review feedback", "Renamed the helper because the old name was confusing."),
        ("fix: address review findings", "The lock was held too long because the flush ran inside it."),
        ("fix(sync): address remaining PR comments", "The lock was held too long because the flush ran inside it."),
        ("Fix issues from code review", "The lock was held too long because the flush ran inside it."),
        ("fix: harden the export", "- Clamp the count\n- Dedupe queries because they repeat\n- Escape the braces"),
        ("fix: resolve 6 code review TODOs", "The lock was held too long because the flush ran inside it."),
        ("fix(lint): new warnings", "The total grew because the linter stops at the first package."),
        ("fix: fix async issues", "Fix the missing await in the runner. Add a page on checkpoints."),
        ("fix CI", "The job timed out because the cache key changed."),
        ("fix(api): return 404 for unknown ids", "This has been broken since 2.3 came out in March."),
        ("feat: cache prices", "Lookups were slow because every request hit the database."),
        ('Revert "Cache prices"', "This reverts commit 0123456789abcdef0123456789abcdef01234567."),
        ('Revert "Revert "Cache prices""', "The crash came from elsewhere, because the disk was full."),
    ],
)
def test_a_message_that_explains_no_fault_gives_nothing(subject, body):
    assert lesson_in(subject, body) is None


@pytest.mark.parametrize(
    ("subject", "body", "expected"),
    [
        (
            "auth: Fix login loop on Safari",
            "Problem: users bounce back to the form.\nRoot cause: Safari drops Secure cookies on localhost.\n"
            "Fix: omit Secure in development.",
            (
                "Login loop on Safari",
                "auth",
                "Safari drops Secure cookies on localhost.",
                "Omit Secure in development.",
            ),
        ),
        (
            "[PAY-12] fix!: round the tax once",
            "Tax was rounded per line. This caused totals to drift.",
            ("Round the tax once", "", "Tax was rounded per line. This caused totals to drift.", "Round the tax once."),
        ),
        (
            "fix: crash on an empty cart because the mean divides by the item count",
            "",
            ("Crash on an empty cart", "", "The mean divides by the item count.", ""),
        ),
        (
            "Fix flaky upload test (#88)",
            "* wip\n\n* fix: upload test\n\nBucket listings are eventually consistent. Poll for the key.\n\n* lint",
            ("Flaky upload test", "", "Bucket listings are eventually consistent.", "Poll for the key."),
        ),
        (
            "Fix hang at exit",
            "The worker thread is not a daemon, so join it before closing the queue.",
            ("Hang at exit", "", "The worker thread is not a daemon.", "Join it before closing the queue."),
        ),
    ],
)
def test_messages_in_other_styles_are_taken_apart(subject, body, expected):
    lesson = lesson_in(subject, body)

    assert (lesson.title, lesson.area, lesson.root_cause, lesson.fix) == expected


def test_a_range_that_cannot_be_read_is_explained(repo):
    repo.commit()
    for revisions, message in [
        ("nowhere..HEAD", "main..HEAD"),
        ("--output=leak", "not a range"),
        ("", "not a range"),
        ("HEAD^{tree}", "names no commit"),
    ]:
        assert message in repo.kb("harvest", f"--from-git={revisions}", code=2).stderr
    assert repo.status() == ""

    repo.git("checkout", "-q", "--orphan", "fresh")
    assert "no commits yet" in repo.kb("harvest", "--from-git", "HEAD", code=2).stderr


def test_a_huge_history_is_refused_with_a_range_that_works(repo):
    step = "commit refs/heads/long\ncommitter Dev <dev@example.com> 1700000000 +0000\ndata 4\nWork\n"
    repo.git("fast-import", "--quiet", stdin=step * (MAX_COMMITS + 1))

    refusal = repo.kb("harvest", "--from-git", "long", code=2).stderr

    assert f"{MAX_COMMITS:,} commits" in refusal
    assert mined(repo, refusal.split()[-1].rstrip(".")) == []


def sha256(repo):
    shutil.rmtree(repo.root / ".git")
    repo.git("init", "-q", "--object-format=sha256")


def odd_settings(repo):
    for setting in ("diff.noprefix", "diff.mnemonicPrefix", "diff.relative", "log.showSignature", "log.follow"):
        repo.git("config", setting, "true")
    for setting, value in (("diff.renames", "copies"), ("diff.external", "false"), ("color.ui", "always")):
        repo.git("config", setting, value)


def unknown_encoding(repo):
    repo.git("config", "i18n.commitEncoding", "no-such-encoding")


@pytest.mark.parametrize("prepare", [sha256, odd_settings, unknown_encoding])
@pytest.mark.parametrize("odd", ["src/db/größe [1].py", ':a "b"\n\tc.py', os.fsdecode(b"caf\xe9.py")])
def test_any_repository_and_file_name_is_read(repo, prepare, odd):
    prepare(repo)
    repo.write("src/db/pool.py", "leak\n")
    commit(repo, "Start", odd)
    repo.write(odd, "mended\n")
    fix = commit(repo, POOL)
    assert [each["source"] for each in mined(repo)] == [f"commit {fix[:8]}"]

    repo.write("src/db/pool.py", "leak\n")
    commit(repo, "Start", odd)
    assert mined(repo) == []


@pytest.mark.parametrize("cut", ["shallow", "replace", "grafts"])
def test_history_ends_where_git_says_it_does(repo, cut):
    commit(repo, POOL.replace("connections run out", "sessions leak"))
    fix = commit(repo, POOL)
    if cut == "shallow":
        repo.git("clone", "-q", "--depth=1", repo.root.as_uri(), "../clone")
        repo = repo.at("../clone")
    elif cut == "replace":
        repo.git("replace", "--graft", fix)
    else:
        repo.write(".git/info/grafts", f"{fix}\n")
    assert [each["source"] for each in mined(repo)] == [f"commit {fix[:8]}"]


def test_a_linked_worktree_reads_its_own_branch(repo):
    commit(repo, "Start")
    repo.git("worktree", "add", "-q", "../side $HOME", "-b", "side")
    side = repo.at("../side $HOME")
    fix = commit(side, POOL)
    assert [each["source"] for each in mined(side)] == [f"commit {fix[:8]}"]
    assert mined(repo) == []


def test_the_daily_commands_do_without_gitpython(repo):
    repo.write("docs/solutions/.gitkeep", "")
    commit(repo, "Start")
    commit(repo, POOL)
    repo.kb("init")

    def loads_it(*arguments):
        imports = repo.kb(*arguments, PYTHONPROFILEIMPORTTIME="1").stderr
        return "git.repo" in imports.split()

    assert not loads_it("add", "convention", "Use pnpm, not npm")
    assert not loads_it("harvest")
    assert not loads_it("check")
    assert loads_it("harvest", "--from-git", "HEAD", "--dry-run")
