"""Imports point down, and the commands that must be quick load nothing heavy."""

import ast
import graphlib
import re
import subprocess
import sys

import pytest
from lessons import LOCKED
from sandbox import KB, PROJECT

from compound_kb import tables

PACKAGE = PROJECT / "compound_kb"
# Top first. Those on one line do not import each other.
LAYERS = [
    "__main__",
    "cli",
    "hooks",
    "status",
    "report",
    "audit",
    "review",
    "check",
    "sync merge",
    "install",
    "harvest",
    "repeats",
    "guards",
    "ladder",
    "open_items",
    "writing",
    "search",
    "staleness",
    "shared_stores",
    "records",
    "clients",
    "transcripts model",
    "repo",
    "tables findings patterns redact shell templates wrappers",
    "clock text",
    "errors",
]
DEPTH = {name: depth for depth, names in enumerate(LAYERS) for name in names.split()}
MODULES = {
    ".".join(path.relative_to(PACKAGE).with_suffix("").parts).removesuffix(".__init__"): path
    for path in PACKAGE.rglob("*.py")
    if path != PACKAGE / "__init__.py"
}


def imported_by(path):
    """Our modules, wherever in the file the import stands."""
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{path} has a relative import"
            for alias in node.names:
                inner = f"{node.module}.{alias.name}"
                yield inner if inner.removeprefix("compound_kb.") in MODULES else node.module


@pytest.fixture(scope="module")
def imports():
    prefix = "compound_kb."
    return {
        module: {name.removeprefix(prefix) for name in imported_by(path) if name.startswith(prefix)}
        for module, path in MODULES.items()
    }


def test_imports_point_down(imports):
    wrong = []
    for module, targets in imports.items():
        for target in targets:
            own, other = module.partition(".")[0], target.partition(".")[0]
            if own != other and DEPTH[other] <= DEPTH[own]:
                wrong.append(f"{module} imports {target}")
    assert wrong == []


def test_no_modules_import_each_other_in_a_circle(imports):
    order = list(graphlib.TopologicalSorter(imports).static_order())  # its error names the circle
    assert sorted(order) == sorted(MODULES)


def test_every_reference_in_the_tables_loads():
    references = [
        reference
        for path in (PACKAGE / "tables").glob("*.py")
        for reference in re.findall(r'"([a-z_.]+:\w+)"', path.read_text(encoding="utf-8"))
    ]
    assert "guards.reader:read" in references
    assert [reference for reference in references if tables.load(reference) is None] == []


def test_the_tables_import_nothing_heavy():
    names = ", ".join(f"compound_kb.{module}" for module in MODULES if module.startswith("tables."))
    code = f"import os, sys; before = set(sys.modules); import {names}; print(*set(sys.modules) - before)"

    loaded = subprocess.check_output([sys.executable, "-S", "-c", code], cwd=PROJECT, text=True).split()

    assert {name.partition(".")[0] for name in loaded} <= {"compound_kb", "__future__"}


@pytest.mark.parametrize("command", [["search", "locked"], ["check", "--staged"]])
def test_quick_commands_load_nothing_heavy(repo, command):
    repo.store(LOCKED)
    repo.commit()
    repo.kb("list")

    report = repo.run(sys.executable, "-X", "importtime", KB, *command).stderr

    loaded = {line.rpartition("|")[2].strip() for line in report.splitlines()}
    assert "click" in loaded and not loaded & {"sklearn", "anthropic", "git", "yaml", "filelock"}


def test_the_manual_shows_these_layers():
    section = (PROJECT / "docs/architecture.md").read_text(encoding="utf-8").partition("## Layers")[2]
    rows = re.findall(r"(?m)^\| (`.*?) \|", section.partition("\n## ")[0])
    assert [re.sub("[`,]", "", row) for row in rows] == LAYERS[1:]
