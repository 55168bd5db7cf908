"""The user's own pre-commit hook keeps working, also where release 1 set up the clone, and a broken kb stops nobody."""

import json
import os
import re
import sys

import pytest
from lessons import BROKEN, LOCKED, LOCKED_PATH

HOOK = ".git/hooks/pre-commit"
# Each refuses only if it finds its own name, its neighbour and the file `block` at the top of the working tree.
SHELL = """\
#!/bin/sh
here=$(dirname "$0")
[ "$(basename "$0")" = pre-commit ] && [ -e "$here/../../block" ] && . "$here/lib/say.sh" || exit 0
exit 1
"""
PYTHON = """\
import os, sys, neighbour
here, name = os.path.split(sys.argv[0])
if name == "pre-commit" and os.path.exists(f"{here}/../../block"):
    sys.exit(neighbour.WORD)
"""
THEIRS = {
    "shell": SHELL,
    "link": SHELL.replace("exit 1", '[ ! -e "$here/$(readlink "$0")" ]'),
    "python": f"#!{sys.executable} -BS\n{PYTHON}",
    "python through a shell": f'#!/bin/sh\n"exec" "{sys.executable}" "-BS" "$0" "$@"\n{PYTHON}',
}
BLOCK_OF_RELEASE_1 = """\
# kb:begin (`kb init --remove` takes this out)
kb=$(command -v kb) || kb=""
[ -n "$kb" ] || kb=/opt/release-1/bin/kb
[ ! -x "$kb" ] || "$kb" check --staged || [ $? -ne 1 ] || exit 1
# kb:end
"""
WRAPPER_OF_RELEASE_1 = f'#!/bin/sh\n{BLOCK_OF_RELEASE_1}[ ! -x "$0.before-kb" ] || exec "$0.before-kb" "$@"\n'
AGENT_COMMAND_OF_RELEASE_1 = "command -v kb >/dev/null 2>&1 && kb hook || true"
OVERCOMMIT = '#!/usr/bin/perl\n# Overcommit::HookRunner\ndie "theirs" if $0 =~ m{/hooks/pre-commit$} and -e "block";\n'


def install(repo, form):
    if form == "link":
        repo.write("tools/dispatch", THEIRS[form]).chmod(0o755)
        (repo.root / HOOK).symlink_to("../../tools/dispatch")
    else:
        repo.write(HOOK, THEIRS.get(form, form)).chmod(0o750)


def add_neighbours(repo):
    repo.write(".git/hooks/lib/say.sh", "echo theirs >&2\n")
    repo.write(".git/hooks/neighbour.py", "WORD = 'theirs'\n")


def as_release_1_left_it(repo):
    os.rename(repo.root / HOOK, repo.root / f"{HOOK}.before-kb")
    repo.write(HOOK, WRAPPER_OF_RELEASE_1).chmod(0o755)


def hooks(repo):
    return {
        path: (path.lstat().st_mode, os.readlink(path) if path.is_symlink() else path.is_file() and path.read_bytes())
        for folder in repo.root.glob(".git/hooks*")
        for path in [folder, *folder.rglob("*")]
    }


def commit(repo, code, **env):
    return repo.run("git", "commit", "--allow-empty", "-m", "x", code=code, **env).stderr


def stage_a_broken_record(repo):
    repo.write("docs/solutions/b.md", BROKEN)
    repo.git("add", "docs/solutions/b.md")


@pytest.mark.parametrize("form", THEIRS)
def test_a_hook_keeps_its_name_its_neighbours_and_its_bytes(repo, form):
    install(repo, form)
    add_neighbours(repo)
    before = hooks(repo)

    assert repo.json("init", "--yes")["git_hook"]["runs"]

    commit(repo, 0)
    repo.write("block", "")
    assert "theirs" in commit(repo, 1)
    stage_a_broken_record(repo)
    assert "invalid-frontmatter" in commit(repo, 1)
    repo.kb("init", "--remove")
    assert hooks(repo) == before


def test_neighbours_come_and_go_and_what_the_hook_wrote_comes_home(repo):
    script = '#!/bin/sh\necho ran >>"${0%/*}/log"\nfor job in "$0"-*; do "$job" || exit; done\n'
    repo.write("tools/dispatch", script).chmod(0o755)
    (repo.root / HOOK).symlink_to(repo.root / "tools/dispatch")
    repo.kb("init", "--yes")
    repo.write(f"{HOOK}-a", "#!/bin/sh\n").chmod(0o755)
    repo.write(f"{HOOK}-b", "#!/bin/sh\nexit 1\n").chmod(0o755)

    commit(repo, 1)
    os.remove(repo.root / f"{HOOK}-b")
    repo.git("worktree", "add", "-q", "../other")
    commit(repo.at("../other"), 0)
    repo.kb("init", "--remove")

    assert repo.read(".git/hooks/log") == "ran\nran\n" and not list(repo.root.glob(".git/hooks.*"))


@pytest.mark.parametrize("form", ["link", "python", OVERCOMMIT], ids=["link", "python", "overcommit"])
def test_the_first_commit_repairs_what_release_1_left_and_is_itself_judged(repo, form):
    install(repo, form)
    add_neighbours(repo)
    before = hooks(repo)
    as_release_1_left_it(repo)
    repo.write("block", "")

    first, second = commit(repo, 1), commit(repo, 1)

    assert "kb: " in first and "theirs" in first and "theirs" in second and "kb: " not in second
    assert repo.json("status")["git_hook"]["runs"] == (form != OVERCOMMIT)
    repo.kb("init", "--remove")
    assert hooks(repo) == before


def test_the_hook_that_the_framework_hid_behind_release_1s_runs_again(repo):
    install(repo, "python")
    add_neighbours(repo)
    as_release_1_left_it(repo)
    repo.write(".pre-commit-config.yaml", "repos: []\n")
    repo.git("add", ".")
    repo.run("pre-commit", "install")
    repo.write("block", "")

    assert "theirs" in commit(repo, 1)


def test_a_clone_as_release_1_set_it_up_still_works(repo):
    repo.store(LOCKED)
    ours = [{"hooks": [{"type": "command", "command": AGENT_COMMAND_OF_RELEASE_1, "timeout": 20}]}]
    events = dict.fromkeys(("SessionStart", "UserPromptSubmit", "PreToolUse", "PreCompact", "SessionEnd"), ours)
    events["PostToolUseFailure"] = [{"matcher": "Bash"} | ours[0]]
    repo.write(".claude/settings.json", json.dumps({"hooks": events}, indent=2))
    repo.commit()
    repo.write(HOOK, f"#!/bin/sh\n{BLOCK_OF_RELEASE_1}").chmod(0o755)
    event = json.dumps({"hook_event_name": "UserPromptSubmit", "session_id": "1", "prompt": LOCKED["symptoms"][0]})
    stage_a_broken_record(repo)

    assert "invalid-frontmatter" in commit(repo, 1)
    assert LOCKED_PATH in repo.run("sh", "-c", AGENT_COMMAND_OF_RELEASE_1, stdin=event).stdout
    status = repo.json("status")
    assert status["git_hook"]["runs"] and status["agent_hooks"] == ["claude"]
    repo.run("sh", "-c", "git commit -m x 2>&1", PATH=path_with(repo, BROKEN_KBS["lost package"]))
    repo.kb("init", "--remove")
    assert not (repo.root / HOOK).exists() and not (repo.root / ".claude/settings.json").exists()


def test_a_shared_hook_of_release_1_is_repaired_by_init_and_checks_only_commits(repo):
    repo.write(".githooks/all", f"#!/bin/sh\n{BLOCK_OF_RELEASE_1}echo ran\n").chmod(0o755)
    for name in ("pre-commit", "pre-push"):
        (repo.root / ".githooks" / name).symlink_to("all")
    repo.commit()
    repo.git("config", "core.hooksPath", ".githooks")

    assert repo.json("init", "--yes")["warnings"] == []

    stage_a_broken_record(repo)
    assert "invalid-frontmatter" in commit(repo, 1)
    assert repo.run(".githooks/pre-push").stdout == "ran\n"


@pytest.mark.parametrize(
    "script", [OVERCOMMIT, '#!/usr/bin/perl\nexec "find $0.d -type f";\n'], ids=["manager", "find"]
)
def test_a_hook_that_works_only_in_its_place_stays_there(repo, script):
    install(repo, script)
    repo.write(f"{HOOK}.d/lint", "")
    before = hooks(repo)

    hook = repo.json("init", "--yes")["git_hook"]

    assert not hook["runs"] and "kb check --staged" in hook["problem"] and hooks(repo) == before


def test_older_husky_runs_the_check_once_and_can_turn_it_off(repo):
    repo.write(".husky/_/husky.sh", '[ "$HUSKY" != 0 ] || exit 0\n[ -n "$again" ] || { again=1 sh -e "$0"; exit; }\n')
    repo.write(".husky/pre-commit", '#!/bin/sh\n. "$(dirname -- "$0")/_/husky.sh"\n\necho lint\n').chmod(0o755)
    repo.commit()
    repo.git("config", "core.hooksPath", ".husky")
    repo.kb("init", "--yes")

    assert commit(repo, 0, PATH=path_with(repo, "#!/bin/sh\necho called\n")).count("called") == 1
    stage_a_broken_record(repo)
    commit(repo, 0, HUSKY="0")


def _without(module):
    start = f"import sys\nsys.modules[{module!r}] = None\nfrom compound_kb.__main__ import main\nmain()\n"
    return f"#!{sys.executable}\n{start}"


BROKEN_KBS = {
    "dead interpreter": "#!/gone/bin/python3\n",
    "lost package": f"#!{sys.executable} -IS\nfrom compound_kb.__main__ import main\n",
    "lost module": _without("compound_kb.errors"),
    "lost dependency": _without("yaml"),
    "killed": "#!/bin/sh\nkill -KILL $$\n",
}


def path_with(repo, kb):
    repo.write("../broken/kb", kb).chmod(0o755)
    return f"{repo.root.parent / 'broken'}:/usr/bin:/bin"


def test_a_broken_kb_refuses_no_commit_and_blocks_no_agent(repo):
    repo.write(HOOK, "#!/bin/sh -eu\necho theirs >&2\n").chmod(0o755)
    agents = ("claude", "codex", "copilot", "gemini", "cursor")
    staged = repo.json("init", "--yes", *(f"--agent={name}" for name in agents))["staged"]
    found = [re.findall(r'"command": "(.*?)"', repo.read(name)) for name in staged if name.endswith(".json")]
    assert len(found) == len(agents)
    (command,) = set().union(*found)
    event = json.dumps({"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": "ls"}})
    stage_a_broken_record(repo)

    for kb in BROKEN_KBS.values():
        path = path_with(repo, kb)
        said = repo.run("sh", "-c", f"{HOOK} 2>&1", PATH=path).stdout
        assert "this commit was not checked" in said and said.endswith("theirs\n")
        assert repo.run("sh", "-c", f"({command}) 2>/dev/null", stdin=event, PATH=path).stdout == ""
    assert "invalid-frontmatter" in commit(repo, 1)


def test_the_line_that_we_advise_refuses_only_a_finding(repo):
    repo.write("lefthook.yml", "")
    line = re.search("`- run: (.*?)`", repo.json("status")["git_hook"]["problem"])[1] + "; exit $?"
    repo.run("sh", "-c", line)
    stage_a_broken_record(repo)

    repo.run("sh", "-c", line, code=1)
    repo.run("sh", "-c", f"exec 2>&1; {line}", PATH=path_with(repo, BROKEN_KBS["lost package"]))


def test_a_kb_without_a_module_says_so_and_keeps_its_exit_codes(repo):
    kb = repo.write("../kb", BROKEN_KBS["lost module"])
    kb.chmod(0o755)

    assert "Install it again" in repo.run(kb, "check", "--staged", code=70).stderr
    repo.run(kb, "hook", stdin="{}")
    repo.run(kb, "check", "--under-pre-commit", GIT_INDEX_FILE=".git/index")
    repo.run(kb, "check", "--under-pre-commit", code=70)
