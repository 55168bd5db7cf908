"""`kb promote --to guard`: from the command that a line forbids, and only from a commit that is known to be the fix."""

import json

import pytest
from conversations import bash, claude, claude_path, user
from guarding import LESSON, guarded

from compound_kb.clients import reading


def promote(repo, line, *flags, code=0):
    repo.write("CLAUDE.md", f"## Conventions\n\n- {line}\n")
    repo.commit()
    (record,) = repo.json("list", "--kind", "convention")["records"]
    return repo.kb("promote", record["path"], "--to", "guard", *flags, code=code)


def denial(repo, command):
    call = {"tool_name": "Bash", "tool_input": {"command": command}}
    event = {"hook_event_name": "PreToolUse", "session_id": "s", "cwd": str(repo.root), **call}
    said = repo.kb("hook", stdin=json.dumps(event)).stdout
    return said if '"deny"' in said else ""


@pytest.mark.parametrize(
    ("line", "refused", "passed"),
    [
        (
            "Never run `gh pr merge`",
            ["gh pr merge 7 -d", "gh -R a/b pr merge"],
            ["gh pr view merge", "gh pr merge --help"],
        ),
        ("Use pnpm (not npm or yarn).", ["cd web && npm ci", "yarn"], ["pnpm add npm"]),
        ("Don't use `git add -A`; add files by name", ["git add -vA", "git -C x add . --all"], ["git add a-A.py"]),
        ("Run `uv run pytest` instead of bare `pytest`", ["pytest -x"], ["uv run pytest -x", "uv run -q pytest"]),
        ("Never `git push --force`", ["git push origin topic -f"], ["git push --force-with-lease", "git fetch -f"]),
        ("Never run `rm -rf`.", ["rm -fr x", "rm -f x -R"], ["rm -r x", "rm -f rf"]),
        ("Use `python3`, not `python`.", ["python a.py"], ["python3 a.py"]),
        ("Never use `npm install -g`.", ["npm -g i x"], ["npm install x", "npm ls -g"]),
        ("Never run `pytest` without `-x`.", ["pytest tests"], ["pytest tests -x"]),
        ("Never run `./bin/ship.sh`: it is live.", ["bash bin/ship.sh now"], ["cat bin/ship.sh"]),
    ],
)
def test_a_line_that_forbids_a_command_drafts_its_guard(repo, line, refused, passed):
    promote(repo, line, "--yes")

    assert repo.json("prove")["proofs"][0]["status"] == "proven"
    assert [command for command in refused + passed if denial(repo, command)] == refused


def test_a_ban_on_a_branch_applies_only_there(repo):
    promote(repo, "Never commit or push directly to `main`; open a pull request.", "--yes")
    commands = ["git commit -m x", "git push -u origin HEAD", "git push origin HEAD:main", "git push origin main-menu"]

    assert [command for command in commands if denial(repo, command)] == commands[:3]
    assert "Open a pull request." in denial(repo, commands[0])
    repo.git("switch", "-qc", "topic")
    assert [command for command in commands if denial(repo, command)] == [commands[2]]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("Never run `git push` unless asked.", "cannot judge “unless asked”"),
        ("In `web/`, use `pnpm` instead of `npm`.", "cannot judge “In `web/`”"),
        ("Never run `git reset --hard`. It is fine on a scratch branch.", "cannot judge “is fine"),
        ("Never run `git rebase` on main.", "cannot judge “on main”"),
        ("Never run `git checkout <file>`.", "more than a program"),
        ("Never run `reindex`.", "not clear that `reindex` is a program"),
        ("CI does not run `npm test`.", "a description"),
        ("`notes.md` says why it is proven by hand, not `bun test`.", "a description"),
        ("The jobs build and never push.", "a description"),
        ("Edit `package.json`, not `package-lock.json`.", "forbids no command"),
        ("Use `filter`, not `find`.", "forbids no command"),
        ("Don't forget to run `npm test`.", "forbids no command"),
        ("The job is a check, never a push.", "forbids no command"),
        ("Never commit secrets.", "forbids no command"),
        ("Do not make changes on Friday.", "forbids no command"),
    ],
)
def test_a_line_that_leaves_doubt_drafts_nothing(repo, line, cause):
    said = promote(repo, line, "--yes", code=2).stderr

    assert cause in said and "kb add guard" in said and repo.status() == ""


def test_a_rule_for_some_paths_drafts_no_command_guard(repo):
    (rule,) = repo.store({"kind": "rule", "title": "Use `pnpm`, not `npm`", "paths": ["web/**"]})

    assert "only for web/**" in repo.kb("promote", rule["path"], "--to", "guard", code=2).stderr


def test_a_failure_drafts_from_its_mended_command_and_not_from_another(repo):
    failure = {"kind": "failure", "error_type": "env", "scene": "testing"}
    (mended,) = repo.store(failure | {"title": "No module", "tool_calls": ["tox -q"], "fix_rule": "Run `uv run tox`."})
    (other,) = repo.store(
        failure | {"title": "Stale", "error_type": "git", "tool_calls": ["git log"], "fix_rule": "Run `git pull`."}
    )

    repo.kb("promote", mended["path"], "--to", "guard", "--yes")
    repo.kb("promote", other["path"], "--to", "guard", "--yes", code=2)

    assert denial(repo, "tox") and not denial(repo, "uv run tox")


def test_a_draft_says_what_it_would_have_refused(repo):
    steps = [bash("npm ci", "npm error no lockfile", failed=True), bash("npm -v", "10"), bash("pnpm i", "Done")]
    claude(claude_path(repo.home, repo.root), user("Install it"), *steps, cwd=repo.root)

    said = promote(repo, "Use `pnpm`, not `npm`").stdout

    assert "refused 1 command that failed, and 1 of the 2 that worked" in said and repo.status() == ""


@pytest.fixture
def fix(repo):
    """A commit that comes right after the lesson, and changes what it describes."""
    guarded(repo).write("src/old.py", repo.read("src/old.py").replace("utcnow()", "now(UTC)"))
    repo.commit()
    return repo.git("rev-parse", "--short", "HEAD").strip()


def test_a_commit_is_used_only_if_someone_names_it_as_the_fix(repo, fix):
    text = repo.read(LESSON)
    for remark in ("", f"Introduced in {fix}."):
        repo.write(LESSON, f"{text}\n{remark}\n")
        assert "--to guard --fix COMMIT" in repo.kb("promote", LESSON, "--to", "guard", code=2).stderr
    assert "utcnow" in repo.kb("promote", LESSON, "--fix", fix).stdout

    repo.write(LESSON, f"{text}\nFixed in {fix}.\n")
    assert f"The lesson names the commit {fix}" in repo.kb("promote", LESSON, "--to", "guard").stdout


@pytest.mark.parametrize(
    ("command", "is_its_own", "code"),
    [("git commit -am x", True, 0), ("cat log", True, 2), ("git commit -am x", False, 2)],
)
def test_a_commit_is_used_if_the_lessons_conversation_made_it(repo, fix, command, is_its_own, code):
    steps = [user("Mend the clock"), bash(command, f"[main {fix}] x\n 1 file changed")]
    path = claude(claude_path(repo.home, repo.root), *steps, cwd=repo.root)
    source = reading.read(path, str(repo.root)).conversation if is_its_own else "0a1b2c3d"
    repo.write(LESSON, repo.read(LESSON).replace("date:", f"source: '{source}'\ndate:"))

    done = repo.kb("promote", LESSON, "--to", "guard", code=code)

    assert (f"conversation made the commit {fix}" in done.stdout) == (code == 0)
