"""Frontmatter that a guard ignores."""

from guarding import NAIVE, findings, guard_file, guarded, refused_lines


def test_each_is_a_warning_with_its_cure_and_the_guard_still_runs(repo):
    strays = {"exclude": ["src/vendor"], "branch": "main", "files": ["a"], "status": "disabled", "colour": "red"}
    guard_file(guarded(repo), "naive", NAIVE | strays | {"tags": ["time"], "errors": ["TypeError"]})
    repo.commit()
    lines = (repo.root / "docs/kb/guards/naive.md").read_text().split("\n")
    found = [each for each in findings(repo) if each["code"] == "unknown-guard-key"]
    said = {lines[each["line"] - 1].partition(":")[0]: each["message"] for each in found}

    assert said.keys() == strays.keys() and {each["severity"] for each in found} == {"warning"}
    assert "`!` glob" in said["exclude"] and "`branches`" in said["branch"] and "`paths`" in said["files"]
    assert "status: deprecated" in said["status"]
    repo.write("src/new.py", "utcnow()\n")
    assert refused_lines(repo) == ["src/new.py:1"]

    guard_file(repo, "naive", NAIVE | {"status": "deprecated"})
    assert not findings(repo)
