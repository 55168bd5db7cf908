"""A file brings a lesson only if the lesson is about that file."""

import json

from hook_events import send, touch


def write_lesson(repo, name, title, fix="Mend it.", rest="", paths=()):
    header = f"---\ntitle: {json.dumps(title)}\npaths: {json.dumps(list(paths))}\n---\n"
    repo.write(f"docs/solutions/{name}.md", f"{header}\n## Problem\n\nIt broke.\n\n## Fix\n\n{fix}\n\n{rest}\n")


def brought(repo, path):
    told = touch(repo, path, session=path, tool="Read")
    return sorted(line.rpartition("/")[2].removesuffix(".md") for line in told.splitlines() if "Read: " in line)


def test_a_file_that_is_cited_in_passing_brings_nothing(repo):
    aside = "## Related\n\nSee src/mail.py, tests/test_pool.py, web/package.json and docs/setup.md."
    write_lesson(repo, "leak", "Connections leak", "Close them in `src/pool.py`.", aside)
    listed = "\n".join(f"- lib/{name}.py" for name in ("alpha", "beta", "gamma", "delta", "rate_limiter"))
    write_lesson(repo, "feature", "The rate limiter starves", listed, "`gamma.py` counts, and `gamma.py` resets.")

    assert brought(repo, "src/pool.py") == ["leak"]
    assert brought(repo, "lib/rate_limiter.py") == brought(repo, "lib/gamma.py") == ["feature"]
    for path in ("src/mail.py", "tests/test_pool.py", "web/package.json", "docs/setup.md", "lib/alpha.py"):
        assert not brought(repo, path), path


def test_everyday_and_large_files_must_be_named_in_the_title(repo):
    repo.write("src/engine.py", "pass\n" * 10_000)
    write_lesson(repo, "part", "Timers drift", "Use the monotonic clock in src/engine.py.", paths=["package.json"])
    write_lesson(repo, "whole", "engine.py is generated", "Edit the grammar, not src/engine.py.")
    write_lesson(repo, "exports", "Order the exports of package.json", paths=["package.json"])

    assert brought(repo, "src/engine.py") == ["whole"] and brought(repo, "package.json") == ["exports"]


def test_a_wide_glob_brings_nothing(repo):
    for number in range(50):
        repo.write(f"db/migrations/{number}.py", "")
    write_lesson(repo, "wide", "Clocks drift", paths=["**", "src/**", "**/*.{ts,py}", "apps/shop/**", "db/**"])
    write_lesson(repo, "topic", "Migrations lock the table", paths=["**/migrations/**"])
    write_lesson(repo, "narrow", "Cents are rounded twice", paths=["src/billing/**", "*.tf"])
    repo.commit()

    assert brought(repo, "src/billing/tax.py") == brought(repo, "infra/main.tf") == ["narrow"]
    assert brought(repo, "db/migrations/1.py") == ["topic"] and not brought(repo, "apps/shop/cart.ts")
    repo.git("switch", "-qc", "work")
    repo.write("src/theme.py", "pass\n")
    assert not send(repo, "SessionStart")
