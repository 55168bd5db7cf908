"""Every test runs the real `kb` in a real repository, with a home of its own and none of this machine's variables."""

from pathlib import Path

import pytest
from sandbox import Sandbox

SHARED_DATA = Path(__file__).parents[2] / "shared" / "data"


@pytest.fixture
def bare(tmp_path):
    """A repository with no commit and no files."""
    return Sandbox.create(tmp_path)


@pytest.fixture
def repo(bare):
    """A repository with a memory file and empty stores, and no hooks."""
    bare.write("CLAUDE.md", "# Notes\n")
    for store in ("solutions", "adr", "strategies"):
        bare.write(f"docs/{store}/.gitkeep", "")
    bare.commit("Start")
    return bare


@pytest.fixture
def data():
    """The public stores and transcripts, which are not part of this project."""
    if not SHARED_DATA.is_dir():
        pytest.skip("the public data is not beside this checkout")
    return SHARED_DATA
