"""Every test runs the real `kb` in a real repository, with a home of its own and none of this machine's variables."""

import gc
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest
from fork_server import serving
from sandbox import ENV, KB, Sandbox

SHARED_DATA = Path(__file__).parents[2] / "shared" / "data"
OPT_IN = {
    "browser": "open the report in the Chromium on PATH",
    "installs": "install kb and its dependencies from a package index",
    "client": "run the real agent clients, installed from npm",
}


def pytest_addoption(parser):
    parser.addoption("--no-fork", action="store_true", help="start the installed kb for every command")
    for mark, what in OPT_IN.items():
        parser.addoption(f"--run-{mark}", action="store_true", help=f"also run the tests that {what}")


def pytest_configure(config):
    gc.set_threshold(500_000)  # as kb does, for the tests that call its parts
    for mark, what in OPT_IN.items():
        config.addinivalue_line("markers", f"{mark}: tests that {what}")
    if hasattr(config, "workerinput"):
        Sandbox.servers = config.workerinput["servers"]
    elif sys.platform == "linux" and not config.getoption("--no-fork"):
        stack = ExitStack()
        config.add_cleanup(stack.close)
        Sandbox.servers = stack.enter_context(serving(KB, ENV))


@pytest.hookimpl(optionalhook=True)
def pytest_configure_node(node):
    node.workerinput["servers"] = Sandbox.servers


def pytest_runtest_setup(item):
    for mark in OPT_IN:
        if item.get_closest_marker(mark) and not item.config.getoption(f"--run-{mark}"):
            pytest.skip(f"needs --run-{mark}")


def _started(sandbox):
    sandbox.write("CLAUDE.md", "# Notes\n")
    for store in ("solutions", "adr", "strategies"):
        sandbox.write(f"docs/{store}/.gitkeep", "")
    sandbox.commit("Start")
    return sandbox


@pytest.fixture
def bare(tmp_path):
    """A repository with no commit and no files."""
    return Sandbox.create(tmp_path)


@pytest.fixture
def repo(bare):
    """A repository with a memory file and empty stores, and no hooks."""
    return _started(bare)


@pytest.fixture(scope="module")
def module_repo(tmp_path_factory):
    """The same, for a set-up that a file's tests share. Each takes its own `copy_to(tmp_path)`."""
    return _started(Sandbox.create(tmp_path_factory.mktemp("module")))


@pytest.fixture
def data():
    """The public stores and transcripts, which are not part of this project."""
    if not SHARED_DATA.is_dir():
        pytest.skip("the public data is not beside this checkout")
    return SHARED_DATA
