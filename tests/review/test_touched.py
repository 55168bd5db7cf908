"""`kb review` lists a lesson only if the changed lines touch what it names."""

import pytest

CODE = """\
from pool import lease_connection


def open_session():
    lease = lease_connection(idle_limit=30)
    lease.release_on_exit()
    return lease


def render_page():
    return "page"
"""
FILES = "\n".join(f"- src/{name}.py" for name in ("hub", "one", "two", "three", "four"))
LESSON = f"""\
# Sockets leak under load

## Problem

`lease_connection` kept its socket, since `release_on_exit` was never called.

## Fix

Call `release_on_exit` after each `lease_connection`.

## Files

{FILES}
"""


@pytest.fixture
def work(repo):
    repo.write("src/hub.py", CODE)
    repo.write("docs/solutions/leak.md", LESSON)
    repo.commit()
    repo.git("switch", "-qc", "work")
    return repo


def listed(repo):
    return [(entry["title"], entry["detail"]) for entry in repo.json("review")["entries"]]


def test_undoing_the_fix_lists_the_lesson(work):
    undone = CODE.replace("    lease.release_on_exit()\n", "").replace("idle_limit=30", "")
    work.write("src/hub.py", undone)

    assert listed(work) == [("Sockets leak under load", "`release_on_exit` in `src/hub.py`")]


def test_other_lines_comments_spacing_and_moves_list_nothing(work):
    for changed in (
        CODE.replace('"page"', '"other"'),
        CODE.replace("    return lease", "    # lease_connection needs release_on_exit\n    return lease"),
        CODE.replace("    ", "\t"),
        CODE.replace("(idle_limit=30)", "(\n        idle_limit=30,\n    )").replace("_exit()", "_exit();"),
    ):
        work.write("src/hub.py", changed)
        assert not listed(work)

    moved, _, kept = CODE.partition("def render_page")
    work.write("src/hub.py", f"def render_page{kept}")
    work.write("src/my sessions.py", moved)
    work.commit()
    assert not listed(work)


def test_a_declared_file_lists_its_lesson_unless_the_lesson_is_about_other_lines(repo):
    repo.write("src/hub.py", CODE)
    for name, fix in (("all", "Deploy it first."), ("part", "Call `release_on_exit`.")):
        repo.write(f"docs/solutions/{name}.md", f"---\ntitle: {name}\npaths: [src/hub.py]\n---\n\n## Fix\n\n{fix}\n")
    repo.commit()
    repo.git("switch", "-qc", "work")
    repo.write("src/hub.py", CODE.replace('"page"', '"other"'))

    assert listed(repo) == [("all", "`src/hub.py`")]
