import pytest
from pathspec.patterns.gitignore.basic import GitIgnoreBasicPattern

from compound_kb.records import globs


@pytest.mark.parametrize("path", ["src/a.py", "a-b/c_d/e.f.g", "größe/1", "a.py", "src/", "src/../a", "src/*.py"])
def test_a_plain_path_means_what_pathspec_says(path):
    assert globs.pattern(path) == f"(?:{GitIgnoreBasicPattern(path).regex.pattern})"
