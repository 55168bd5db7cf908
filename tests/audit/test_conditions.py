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
