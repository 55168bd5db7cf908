"""A lesson whose fix was undone, or whose named code is gone, is found by the audit and marked by recall."""

import json

import pytest

LESSON = "docs/solutions/pool.md"
ERROR = "TimeoutError: QueuePool limit of size 5 overflow 10 reached"
BEFORE = "import db\n\nOLD_POOL_LIMIT = 5\n\n\ndef connect(url):\n    return db.open_engine(url)\n"
FIX = "    db.recycle_idle(url, after_seconds=30)\n"
FIXED = BEFORE.replace("    return", f"{FIX}    return")


def lesson(fix, header=""):
    return (
        f"---\nsymptoms: ['{ERROR}']\n{header}---\n# The pool runs dry\n\n"
        f"## Root cause\n\nIdle connections are kept.\n\n## Solution\n\n{fix}\n"
    )


def commit(repo, message, code=None, text=None):
    for path, content in (("src/pool.py", code), (LESSON, text)):
        if content is not None:
            repo.write(path, content)
    repo.commit(message)
    return repo.git("rev-parse", "HEAD").strip()


def found(repo):
    return [(each["code"], each["message"]) for each in repo.json("audit")["findings"]]


def recalled(repo):
    (result,) = repo.json("recall", ERROR)["results"]
    return result


def test_a_fix_that_was_removed_is_not_advised_in_a_fresh_clone(repo):
    commit(repo, "Start", BEFORE)
    repo.write("tests/test_pool.py", "def test_pool():\n    assert connect(SOME_URL).is_open\n")
    commit(repo, "Recycle", FIXED, lesson("Recycle idle connections."))
    assert recalled(repo)["warning"] == "" and found(repo) == []
    outage = commit(repo, "Stop recycling: it caused an outage", BEFORE)
    repo.git("clone", "-q", ".", "../clone")
    event = {"hook_event_name": "UserPromptSubmit", "session_id": "one", "prompt": ERROR}

    told = repo.at("../clone").kb("hook", stdin=json.dumps(event)).stdout

    assert outage[:7] in told and "caused an outage" in told and "Recycle idle connections" not in told
    assert recalled(repo)["status"] == "stale" and outage[:7] in repo.kb("recall", ERROR).stdout
    ((code, message),) = found(repo)
    assert code == "undone-fix" and outage[:7] in message and "recycle_idle" in message

    commit(repo, "Recycle after all", FIXED)
    assert recalled(repo)["warning"] == "" and found(repo) == []


def test_the_commit_that_a_lesson_came_from_is_reverted_and_restored(repo):
    commit(repo, "Start", "fits = size < limit\n")
    fix = commit(repo, "Allow the last one", "fits = size <= limit\n")
    commit(repo, "Learn", text=lesson("Count the last one.", f"source: {fix[:8]}\n"))
    repo.git("revert", "--no-edit", fix)

    ((code, message),) = found(repo)

    assert code == "undone-fix" and fix[:7] in message and "Allow the last one" in message
    repo.git("revert", "--no-edit", "HEAD")
    assert found(repo) == []


@pytest.mark.parametrize(
    ("fix", "later", "code"),
    [
        ("Raise `OLD_POOL_LIMIT`.", FIXED.replace("OLD_POOL_LIMIT = 5", "# OLD_POOL_LIMIT went"), "gone-name"),
        ("Raise OLD_POOL_LIMIT a little.", FIXED.replace("OLD_POOL_LIMIT", "CAP"), "gone-name"),
        (f"```python\n{FIX}```", BEFORE, "undone-fix"),
        (f"```python\n{FIX}```", FIXED.replace("30", "900"), None),
        ("Set `after_seconds=30`.", FIXED.replace("30", "900"), None),
        (f"```python\n{FIX}```", FIXED.replace("(url, after", "(\n        url,\n        after"), None),
        (f"```python\n{FIX}```", FIXED.replace("url", "address"), None),
        ("Remove `OLD_POOL_LIMIT`.", FIXED.replace("OLD_POOL_LIMIT = 5", ""), None),
        ("Replace `OLD_POOL_LIMIT` with `recycle_idle`.", FIXED.replace("OLD_POOL_LIMIT = 5", ""), None),
        ("```python\n# Wrong\nOLD_POOL_LIMIT = 5\n```", FIXED.replace("OLD_POOL_LIMIT = 5", ""), None),
        ("Simplified the limit from `OLD_POOL_LIMIT` to none.", FIXED.replace("OLD_POOL_LIMIT = 5", ""), None),
        (f"```python\n{FIX}    return db.open_engine(url)\n```", BEFORE, None),
        (f"```python\n{FIX}warm_up(url, eagerly)\nlog_the_pool(url, level)\n```", BEFORE, None),
        (f"```python\n{FIX}```\n\n## Examples\n\nWrong:\n\n```python\n{FIX}```", BEFORE, None),
        ("Export `PG_POOL_MODE` on the server.", BEFORE, None),
    ],
)
def test_only_code_that_the_lesson_leans_on_counts(repo, fix, later, code):
    commit(repo, "Start", FIXED)
    commit(repo, "Learn", text=lesson(fix).replace("\n", "\r\n"))
    change = commit(repo, "Tidy the pool", later)

    warning = recalled(repo)["warning"]

    assert [each for each, _ in found(repo)] == ([code] if code else [])
    assert (change[:7] in warning and "Tidy the pool" in warning) if code else warning == ""


def test_a_move_is_no_loss_and_a_confirmed_lesson_is_left_alone(repo):
    commit(repo, "Start", BEFORE)
    commit(repo, "Recycle", FIXED, lesson("Call `recycle_idle`."))
    repo.write("src/idle.py", f"def sweep(url):\n{FIX}")
    commit(repo, "Move it", BEFORE)
    assert found(repo) == []
    repo.git("rm", "-q", "src/idle.py")
    removal = commit(repo, "Drop it")
    assert removal[:7] in found(repo)[0][1] and recalled(repo)["warning"]

    day = repo.git("log", "-1", "--format=%cs").strip()
    repo.write(LESSON, lesson("Call `recycle_idle`.", f"last_updated: {day}\n"))

    assert recalled(repo)["warning"] == "" and found(repo) == []


def test_a_verdict_is_kept_until_head_moves_and_a_damaged_one_is_made_again(repo):
    commit(repo, "Start", FIXED, lesson("Call `recycle_idle`."))
    commit(repo, "Drop it", BEFORE)
    trace = repo.root.parent / "trace"

    def asks_git():
        trace.write_text("")
        assert "Drop it" in repo.kb("recall", ERROR, GIT_TRACE=str(trace)).stdout
        return " grep " in trace.read_text()

    assert asks_git() and not asks_git()
    repo.write(".git/kb/staleness.json", "[")
    assert asks_git()
    commit(repo, "More", BEFORE + "more = 1\n")
    assert asks_git()


@pytest.mark.parametrize("cut", ["--depth=1", "--filter=blob:none"])
def test_a_clone_without_the_history_gives_the_lesson_as_it_is(repo, cut):
    commit(repo, "Start", FIXED, lesson("Call `recycle_idle`."))
    commit(repo, "Drop it", BEFORE)
    repo.git("config", "uploadpack.allowFilter", "true")
    repo.git("clone", "-q", cut, repo.root.as_uri(), "../clone")
    clone = repo.at("../clone")
    packs = sorted((repo.root.parent / "clone/.git/objects/pack").iterdir())

    assert recalled(clone)["warning"] == ""
    assert sorted((repo.root.parent / "clone/.git/objects/pack").iterdir()) == packs
    assert found(clone) == []


def test_another_value_undoes_a_fix_only_if_it_is_the_old_one(repo):
    commit(repo, "Start", "pool_size: 5\n")
    commit(repo, "Widen", "pool_size: 20\n", lesson("Set `pool_size: 20`."))
    commit(repo, "Read it from outside", "pool_size: ${{ vars.WIDTH }}\n")
    assert found(repo) == []
    commit(repo, "Widen again", "pool_size: 20\n")
    commit(repo, "Narrow", "pool_size: 5\n")
    assert [code for code, _ in found(repo)] == ["undone-fix"]


@pytest.mark.parametrize(
    ("holder", "text", "codes"),
    [
        ("web/node_modules/pg/index.js", "Raise `MAX_WAIT`.", []),
        ("src/api.generated.ts", "Raise `MAX_WAIT`.", []),
        ("src/wait/limits.py", "Raise `MAX_WAIT` in `src/wait.py`, for `src/pool.py`.", ["gone-name"]),
        ("tools/mail.py", "Raise `MAX_WAIT` in `src/pool.py`.", []),
        ("apps/web/lib/wait.py", "Raise `MAX_WAIT` in `lib/wait.py`, for `src/pool.py`.", ["gone-name"]),
    ],
)
def test_a_name_counts_only_where_the_lesson_points(repo, holder, text, codes):
    repo.write(holder, "MAX_WAIT = 3\n")
    commit(repo, "Start", BEFORE)
    commit(repo, "Learn", text=lesson(text))
    repo.write(holder, "pass\n")
    commit(repo, "Tidy")

    assert [code for code, _ in found(repo)] == codes
    assert bool(recalled(repo)["warning"]) == bool(codes)


def test_a_finding_names_the_merged_commit_its_own_line_and_the_lessons_date_key(repo):
    repo.write("src/old.py", "pass\n")
    commit(repo, "Start", "MAX_WAIT = 1\nMIN_IDLE = 2\nMAX_WAIT_TOTAL = 3\n")
    text = lesson("Not `MAX_WAIT_TOTAL`.\n\nRaise `MAX_WAIT` and `MIN_IDLE`.", "updated_date: 2001-01-01\n")
    commit(repo, "Learn", text=text + "\nSee `src/pool.py` and `src/old.py`.\n")
    repo.git("checkout", "-qb", "side")
    repo.git("rm", "-q", "src/old.py")
    first = commit(repo, "Wait no more", "MIN_IDLE = 2\nMAX_WAIT_TOTAL = 3\n")
    commit(repo, "Idle no more", "MAX_WAIT_TOTAL = 3\n")
    repo.git("checkout", "-q", "-")
    repo.git("merge", "--no-ff", "-m", "Merge pull request #1\n\nTidy up", "side")

    name, file = repo.json("audit")["findings"]

    assert "Wait no more" in name["message"] and "Other commits removed `MIN_IDLE`" in name["message"]
    assert text.split("\n")[name["line"] - 1].startswith("Raise")
    assert all(first[:7] in each["message"] and "`updated_date: " in each["message"] for each in (name, file))


def test_a_path_from_a_package_or_one_to_avoid_is_not_gone(repo):
    for path in ("lib/db.py", "lib/mail.py", "web/lib/db.py", "web/lib/mail.py", "lib/bad.py", "lib/worse.py"):
        repo.write(path, f"{path!r}\n" * 3)
    text = lesson("Use `lib/db.py` and `lib/mail.py`. Do NOT trust `lib/bad.py`, and avoid `lib/worse.py`.")
    repo.write("CLAUDE.md", "# Notes\n\n- Queries go through `lib/db.py`.\n")
    commit(repo, "Start", text=text)
    repo.git("rm", "-q", "lib/db.py", "lib/bad.py")
    repo.git("mv", "lib", "attic")
    commit(repo, "Clear the root")

    assert repo.json("audit", "--fix", "--yes")["findings"] == []
    assert repo.read(LESSON) == text and recalled(repo)["warning"] == ""


def test_a_file_whose_content_the_clone_lacks_is_skipped(repo):
    start = commit(repo, "Start", FIXED, lesson("Call `recycle_idle` in `src/pool.py`."))
    repo.write("assets/[big].js", "big\n")
    commit(repo, "Drop it", BEFORE)
    blob = repo.git("rev-parse", "HEAD:assets/[big].js").strip()
    (repo.root / ".git/objects" / blob[:2] / blob[2:]).unlink()
    repo.write("assets/[big].js", "bigger\n")
    commit(repo, "Grow")
    assert "Drop it" in recalled(repo)["warning"]

    audit, review = repo.kb("audit"), repo.kb("review", "HEAD~1")

    assert "Drop it" in audit.stdout and "Skipped 1 file" in audit.stderr and "assets/[big].js" in audit.stderr
    assert review.returncode == 0 and "pool" in repo.kb("review", start).stdout
