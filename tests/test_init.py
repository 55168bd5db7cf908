import os

import pytest
from lessons import BROKEN, decision
from sandbox import SCRIPTS

FAILING_HOOKS = {
    "shell": "#!/usr/bin/env bash\nset -e\necho theirs >&2\nexec false",
    "python": "#!/usr/bin/env python\nimport sys\nsys.exit('theirs')\n",
}


def refuses_a_broken_record(repo):
    repo.write("docs/solutions/b.md", BROKEN)
    repo.git("add", "docs/solutions/b.md")
    done = repo.run("git", "commit", "-m", "x", code=None)
    return done.returncode == 1 and "invalid-frontmatter" in done.stdout + done.stderr


@pytest.mark.parametrize("language", FAILING_HOOKS)
def test_an_existing_hook_still_blocks_and_is_restored(repo, language):
    hook = repo.write(".git/hooks/pre-commit", FAILING_HOOKS[language])
    hook.chmod(0o750)

    repo.kb("init", "--yes")
    once = hook.read_bytes()
    assert repo.json("init", "--yes")["staged"] == [] and hook.read_bytes() == once
    assert "theirs" in repo.run("git", "commit", "-m", "x", code=1).stderr
    repo.kb("init", "--remove")

    assert hook.read_text() == FAILING_HOOKS[language] and hook.stat().st_mode & 0o777 == 0o750
    assert repo.status() == ""


def test_remove_keeps_the_records(bare):
    bare.kb("init", "--yes")
    bare.kb("add", "decision", "Deploy weekly")
    bare.commit()

    bare.kb("init", "--remove")

    assert bare.git("ls-files") == "docs/adr/0001-deploy-weekly.md\n"
    assert not (bare.root / ".git/hooks/pre-commit").exists()


def test_no_hooks(repo):
    assert not repo.json("init", "--yes", "--no-hooks")["git_hook"]["runs"]
    assert not refuses_a_broken_record(repo)


def test_a_tracked_hook_runs_here_and_spares_a_teammate_without_kb(repo):
    repo.git("config", "core.hooksPath", ".githooks")

    assert ".githooks/pre-commit" in repo.json("init", "--yes")["staged"]

    assert str(SCRIPTS) not in repo.read(".githooks/pre-commit")
    assert refuses_a_broken_record(repo)
    repo.git("commit", "-m", "x", PATH="/usr/bin:/bin")


def test_the_local_hook_runs_without_kb_on_the_path(repo):
    repo.kb("init", "--yes")
    repo.env["PATH"] = "/usr/bin:/bin"

    assert refuses_a_broken_record(repo)


def test_husky(repo):
    repo.write(".husky/pre-commit", "echo lint\n")
    repo.write(".husky/_/.gitignore", "*")
    repo.write(".husky/_/pre-commit", '#!/bin/sh\nexec sh -e "$(dirname "$0")/../pre-commit"\n').chmod(0o755)
    repo.commit()
    repo.git("config", "core.hooksPath", ".husky/_")

    assert repo.json("init", "--yes")["git_hook"]["runs"]

    assert "lint" in repo.run("git", "commit", "-m", "x").stderr
    assert refuses_a_broken_record(repo)


def test_the_pre_commit_framework_keeps_its_hook_and_runs_ours(repo):
    repo.write(".pre-commit-config.yaml", "repos: []\n")
    repo.commit()
    repo.run("pre-commit", "install")
    theirs = repo.read(".git/hooks/pre-commit")

    assert repo.json("init", "--yes")["git_hook"]["runs"]

    assert repo.read(".git/hooks/pre-commit") == theirs and refuses_a_broken_record(repo)


@pytest.mark.parametrize("manager", ["lefthook", "global"])
def test_where_we_cannot_install_we_give_the_line_to_add(repo, manager):
    if manager == "lefthook":
        repo.write("lefthook.yml", "pre-commit:\n  jobs: []\n")
    else:
        repo.git("config", "--global", "core.hooksPath", str(repo.home / "hooks"))

    for command in ("init", "status"):
        said = repo.kb(command).stdout
        assert "will not run" in said and "kb check --staged" in said
    assert os.listdir(repo.home) == [".gitconfig"]


def test_a_decision_log_is_found_wherever_it_lies(bare):
    for number in (1, 2):
        bare.write(f"handbook/architecture/records/000{number}-x.md", decision(f"Choice {number}"))
    bare.write("blog/2027-01-01-hello.md", "# Hello\n")
    bare.commit()

    assert "2 in handbook/architecture/records" in bare.kb("init").stdout
    assert "handbook/architecture/records/0002-x.md" in bare.read("CLAUDE.md")


def test_an_agents_file_alone_is_not_hidden_by_a_new_claude_file(bare):
    bare.write("AGENTS.md", "# Agents\n")
    bare.commit()

    bare.kb("init")

    assert "kb:begin" in bare.read("AGENTS.md") and not (bare.root / "CLAUDE.md").exists()
