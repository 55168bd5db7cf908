"""`kb search`, `kb recall` and the index under them."""

import random

import pytest
from lessons import LOCKED, LOCKED_PATH, POSTGRES, POSTGRES_PATH, REDIS, REDIS_PATH, WEBHOOK, WEBHOOK_PATH

AWKWARD = {
    "path": ("Locales load twice from `src/lib/i18n.ts`.", "src/lib/i18n.ts"),
    "package": ("Upgrading @scope/pkg breaks the build.", "@scope/pkg"),
    "apostrophe": ("Workers don’t restart after a deploy.", "don't"),
    "camel": ("Call `useSessionTimeout` once.", "timeout"),
    "middle": ("The flag is named prefetchable.", "fetchab"),
    "chinese": ("并行测试时数据库被锁定。", "数据库"),
    "korean": ("병렬 테스트에서 데이터베이스가 잠깁니다.", "데이터베이스"),
    "operators": ("Quote every pre-commit argument.", 'pre-commit AND "NEAR( *'),
}


def paths(repo, command, *args):
    return [result["path"] for result in repo.json(command, *args)["results"]]


def lesson(repo, name, text, head="date: 2027-01-05"):
    repo.write(f"docs/solutions/{name}.md", f"---\n{head}\n---\n\n# Note\n\n## Problem\n\n{text}\n")


def test_what_people_really_type_is_found(repo):
    for name, (text, _) in AWKWARD.items():
        lesson(repo, name, text)

    found = {name: paths(repo, "search", query)[:1] for name, (_, query) in AWKWARD.items()}

    assert found == {name: [f"docs/solutions/{name}.md"] for name in AWKWARD}


def test_a_whole_sentence_in_a_large_store_gives_a_short_list(repo):
    chance, words = (
        random.Random(1),
        ["tests", "run", "database", "error", "build", "file", "server", "cache", "deploy", "request", "slow"],
    )
    for number in range(300):
        lesson(repo, f"other-{number}", " ".join(chance.choices(words, k=30)))
    repo.store(LOCKED | {"new": True})
    query = "why do the tests fail with a locked sqlite database when I run several pytest workers"

    (best, *others) = repo.json("search", query)["results"]

    assert best["path"] == LOCKED_PATH and "worker" in best["snippet"] and len(others) < 5
    assert paths(repo, "recall", query) == [LOCKED_PATH]


def test_recall_matches_errors_and_paths_and_is_otherwise_silent(repo):
    symptom = "Error: ENOSPC at /home/ci/app/node_modules/watch.js:41:7 while watching job 9f8e7d6c5b"
    lesson(repo, "watchers", "The dev server dies.", f'symptoms: ["{symptom}"]')
    repo.store(LOCKED, WEBHOOK)

    elsewhere = "npm run dev\nError: ENOSPC at C:\\code\\shop\\watch.js:908:12 while watching job 01ab23cd45\n"
    assert paths(repo, "recall", elsewhere) == ["docs/solutions/watchers.md"]
    assert paths(repo, "recall", "--path", "src/billing/refunds.py") == [WEBHOOK_PATH]
    for idle in ("Rename the helper and update the docs", "yes, go on", "Add a test for the cart"):
        assert repo.kb("recall", idle).stdout == ""


def test_a_superseded_decision_is_never_advice(repo):
    repo.store(REDIS | {"paths": ["jobs/**"]}, POSTGRES | {"supersedes": "1", "paths": ["jobs/**"]})

    assert REDIS_PATH not in paths(repo, "recall", "Background jobs are queued in Redis")
    assert paths(repo, "recall", "--path", "jobs/mail.py") == [POSTGRES_PATH]
    assert REDIS_PATH not in repo.read("CLAUDE.md")
    assert "(superseded)" in repo.kb("search", "redis").stdout
    assert POSTGRES_PATH in repo.kb("show", "1").stderr


@pytest.mark.parametrize("damage", [lambda db: b"not a database" * 99, lambda db: db[: len(db) // 2], lambda db: b""])
def test_the_index_follows_edits_and_survives_damage(repo, damage):
    lesson(repo, "one", "A walrus in the logs.")
    assert paths(repo, "search", "walrus") == ["docs/solutions/one.md"]
    lesson(repo, "one", "A weasel in the logs.")
    assert paths(repo, "search", "walrus") == []

    repo.write(".git/kb/index.db", damage((repo.root / ".git/kb/index.db").read_bytes()))

    assert paths(repo, "search", "weasel") == ["docs/solutions/one.md"]


def test_a_file_with_broken_frontmatter_is_found_with_a_warning(repo):
    lesson(repo, "broken", "A walrus in the logs.", "title: Build: fails: twice")

    done = repo.kb("search", "walrus")

    assert "docs/solutions/broken.md" in done.stdout and "not valid YAML" in done.stderr
