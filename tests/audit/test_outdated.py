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
        (f"```python\n{FIX}```", FIXED.replace("30", "900"), "undone-fix"),
        ("Set `after_seconds=30`.", FIXED.replace("30", "900"), "undone-fix"),
        (f"```python\n{FIX}```", FIXED.replace("(url, after", "(\n        url,\n        after"), None),
        (f"```python\n{FIX}```", FIXED.replace("url", "address"), None),
        ("Remove `OLD_POOL_LIMIT`.", FIXED.replace("OLD_POOL_LIMIT = 5", ""), None),
        ("Replace `OLD_POOL_LIMIT` with `recycle_idle`.", FIXED.replace("OLD_POOL_LIMIT = 5", ""), None),
        ("```python\n# Wrong\nOLD_POOL_LIMIT = 5\n```", FIXED.replace("OLD_POOL_LIMIT = 5", ""), None),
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
