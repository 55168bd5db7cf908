"""kb as its users get it. These download its dependencies, so they run only with --run-installs."""

import shutil
import subprocess
import sys

import pytest
from lessons import BROKEN
from package_index import pip_settings
from sandbox import PROJECT

pytestmark = pytest.mark.installs


@pytest.fixture
def published(repo):
    """This checkout, uncommitted work included, as a git repository elsewhere."""
    copy = repo.at("../published")
    listed = subprocess.check_output(["git", "ls-files", "-co", "--exclude-standard", "-z"], cwd=PROJECT, text=True)
    for name in listed.split("\0"):
        if (PROJECT / name).is_file():
            (copy.root / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(PROJECT / name, copy.root / name)
    copy.git("init", "-q")
    copy.commit()
    repo.env |= pip_settings()
    return copy.root


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_kb_harvests(repo, published, tmp_path, source):
    if source == "wheel":
        repo.run(sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path / "dist", published)
    wanted = next(tmp_path.glob("dist/compound_kb-*.whl"), f"git+{published.resolve().as_uri()}")
    repo.run(sys.executable, "-m", "venv", tmp_path / "venv")
    repo.run(tmp_path / "venv/bin/pip", "install", "--quiet", "--no-compile", wanted)
    shutil.rmtree(published)

    repo.run(tmp_path / "venv/bin/kb", "harvest", "--yes", PROJECT / "examples/conversations/monday.jsonl")

    assert "CLAUDE.md" in repo.staged() and any(path.startswith("docs/solutions/") for path in repo.staged())


def test_the_hook_works_under_the_real_pre_commit(repo, published):
    commit = repo.at(published).git("rev-parse", "HEAD").strip()
    repo.write(
        ".pre-commit-config.yaml", f"repos:\n- repo: {published}\n  rev: '{commit}'\n  hooks:\n  - id: kb-check\n"
    )
    repo.run("pre-commit", "install")
    repo.commit()
    assert repo.json("status")["git_hook"]["runs"]

    repo.write("docs/solutions/b.md", BROKEN)
    repo.git("add", "-A")

    assert "invalid-frontmatter" in repo.run("git", "commit", "-m", "x", code=1).stderr
