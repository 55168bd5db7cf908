"""Lines that say when each applies do not contradict each other."""

LINES = """# Notes

- On success with `keep=false`: the debug output folder is cleaned
- On success with `keep=true`: the debug output folder is cleaned
- The frontend is rebuilt.

If you build the binaries directly:

- The frontend is not rebuilt.

## Releases

- When releasing, run the migrations before starting the worker.
- When releasing, run the migrations after starting the worker.
"""


def test_only_lines_under_the_same_condition_contradict(repo):
    repo.write("CLAUDE.md", LINES)
    repo.commit()

    found = [each for each in repo.json("audit")["findings"] if each["code"] == "contradiction"]

    assert [each["line"] for each in found] == [14]


DESCRIBED = """# Notes

The cache client has a bug where `flush` and `reset` silently drop keys of other tenants.

Never call the cache client's `flush` or `reset`.

The linter checks imports with the `forbiddenness` rules in `lint.toml`.

- `lint.toml`: the linter's rules (forbiddenness checks of imports)

## Queues

**Redis queue** (`redis.py`)
- Jobs are retried three times before they are parked

**Postgres queue** (`postgres.py`)
- Jobs are retried three times before they are parked
"""


def test_a_description_contradicts_no_ban_and_a_line_under_another_bold_title_is_not_deleted(repo):
    repo.write("CLAUDE.md", DESCRIBED)
    repo.commit()

    assert not [each for each in repo.json("audit")["findings"] if each["code"] == "contradiction"]
    repo.kb("audit", "--fix", "--yes")
    assert repo.read("CLAUDE.md").count("Jobs are retried") == 2
