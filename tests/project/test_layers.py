"""Imports point down, and the commands that must be quick load nothing heavy."""

import ast
import sys

import pytest
from lessons import LOCKED
from sandbox import KB, PROJECT

LAYERS = [
    {"__main__"},
    {"cli", "agents"},
    {"upkeep"},
    {"install"},
    {"harvest", "loop"},
    {"writing"},
    {"search"},
    {"records", "transcripts"},
    {"repo", "model", "redact"},
    {"clock", "errors", "templates", "text", "__init__", "__version__"},
]
DEPTH = {name: depth for depth, names in enumerate(LAYERS) for name in names}


def test_imports_point_down():
    package = PROJECT / "compound_kb"
    upward = []
    for path in package.rglob("*.py"):
        own = path.relative_to(package).parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("compound_kb"):
                targets = node.module.split(".")[1:2] or [alias.name for alias in node.names]
                upward += [(path.name, target) for target in targets if DEPTH[target] < DEPTH[own]]
    assert upward == []


@pytest.mark.parametrize("command", [["search", "locked"], ["check", "--staged"]])
def test_quick_commands_load_nothing_heavy(repo, command):
    repo.store(LOCKED)
    repo.commit()
    repo.kb("list")

    report = repo.run(sys.executable, "-X", "importtime", KB, *command).stderr

    loaded = {line.rpartition("|")[2].strip() for line in report.splitlines()}
    assert "click" in loaded and not loaded & {"sklearn", "anthropic", "git", "yaml", "filelock"}
