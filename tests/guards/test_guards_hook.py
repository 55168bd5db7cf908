"""Guards before an agent's tool call."""

import json
import sys

import pytest
from guarding import LESSON, NAIVE, guard_file, guarded
from hook_events import prompt
from sandbox import KB

from compound_kb.guards import definition

NPM = {"type": "command", "pattern": r"\bnpm (i|install)\b", "bad": ["npm i"], "good": ["pnpm i"], "lesson": LESSON}


@pytest.fixture
def project(repo):
    guard_file(guarded(repo), "naive", NAIVE)
    guard_file(repo, "npm", NPM)
    repo.commit()
    return repo


def event(repo, tool, session="one", **given):
    fields = {"hook_event_name": "PreToolUse", "session_id": session, "cwd": str(repo.root)}
    return json.dumps(fields | {"tool_name": tool, "tool_input": given})


def answer(repo, tool, env=(), **given):
    done = repo.kb("hook", stdin=event(repo, tool, **given), **dict(env))
    faults = repo.root / ".git/kb/faults.log"
    assert not faults.exists(), faults.read_text()
    said = json.loads(done.stdout)["hookSpecificOutput"] if done.stdout else {}
    assert said.get("permissionDecision", "deny") == "deny"
    return said


def denial(repo, tool, **given):
    return answer(repo, tool, **given).get("permissionDecisionReason", "")


def test_the_reason_the_cure_and_the_lesson_reach_the_model(project):
    """Pitfall 25."""
    old, new = str(project.root / "src/old.py"), str(project.root / "src/new.py")
    edit = {"old_string": "import datetime", "new_string": "import datetime\nt = utcnow()"}
    update = "*** Begin Patch\n*** Update File: src/old.py\n@@\n import datetime\n+t = utcnow()\n*** End Patch"
    calls = [
        ("Bash", {"command": "cd web && npm install"}),
        ("Write", {"file_path": new, "content": "t = utcnow()\n"}),
        ("Edit", {"file_path": old, **edit}),
        ("MultiEdit", {"file_path": old, "edits": [{"old_string": "made", "new_string": "built"}, edit]}),
        ("apply_patch", {"command": update}),
        ("Bash", {"command": f"apply_patch <<'EOF'\n{update}\nEOF"}),
        ("apply_patch", {"command": "*** Begin Patch\n*** Add File: src/new.py\n+utcnow()\n*** End Patch"}),
    ]
    for tool, given in calls:
        reason = denial(project, tool, **given)
        assert "Naive values break comparisons." in reason and "Use an aware time." in reason and LESSON in reason

    assert not denial(project, "Edit", file_path=old, old_string="made", new_string="built")
    assert not denial(project, "Write", file_path=new, content="utcnow()  # kb-allow: the API wants it\n")
    assert not denial(project, "Write", file_path=str(project.root / "notes.txt"), content="utcnow()")
    assert not denial(project, "apply_patch", command=update.replace("+t = ", "-t = "))


def test_a_hunk_replaces_whole_lines(project):
    project.write("src/old.py", "made = utcnow()  # a bypass\npass\n")
    patch = "*** Begin Patch\n*** Update File: src/old.py\n@@\n-pass\n+x = 1\n*** End Patch"

    assert not denial(project, "apply_patch", command=patch)
    assert "src/old.py:2" in denial(project, "apply_patch", command=patch.replace("= 1", "= utcnow()"))


def test_a_warning_or_a_broken_guard_is_told_and_stops_nothing(project):
    assert denial(project, "Bash", command="npm i")
    guard_file(project, "npm", NPM | {"action": "warn"})
    guard_file(project, "naive", NAIVE | {"pattern": "("})

    first, second = (answer(project, "Bash", command="npm i") for _ in range(2))

    assert "permissionDecision" not in first and LESSON in first["additionalContext"]
    assert "naive.md:" in first["additionalContext"] and "naive.md" not in second["additionalContext"]


def test_a_scene_gives_its_procedure_once_and_limits_the_tools(project):
    scene = {"type": "scene", "scene": "surgery", "paths": ["src/"], "tools": ["Edit"], "steps": ["Take a backup."]}
    guard_file(project, "scene", scene | {"bad": ["Write src/a.py", "WebFetch"], "good": ["Edit src/a.py"]})
    edit = {"file_path": str(project.root / "src/old.py"), "old_string": "made", "new_string": "built"}

    assert not denial(project, "Read", file_path=edit["file_path"])
    assert not denial(project, "Bash", command="cat src/old.py 2>/dev/null; echo; git diff src/old.py 2>&1")
    assert "1. Take a backup." in denial(project, "Edit", **edit)
    assert not denial(project, "Edit", **edit)
    assert "Take a backup." in denial(project, "Edit", session="two", **edit)
    assert "allows Edit" in denial(project, "Bash", command="sed -i s/a/b/ src/old.py")
    assert "allows Edit" in denial(project, "Bash", command="cat <<EOF >>src/new.py\nx = 1\nEOF")
    assert not denial(project, "Bash", command="make >made.log")
    assert "allows Edit" in denial(project, "Bash", command="make", env={"KB_SCENE": "Surgery"})
    for name, is_denied in (("surgery", True), ("none", False)):
        prompt(project, f"Go on.\nkb-scene: {name}")
        assert bool(denial(project, "Bash", command="make")) is is_denied


RUNS = [
    "cd x&&npm i",
    "true; (npm   install)",
    "ls\nCI=1 sudo -u me /usr/bin/npm i",
    "if true; then timeout 5 npm \\\n i; fi",
    "bash -lc 'cd x; npm i'",
    'echo "$(npm i)"',
    "x=`npm i`",
    "'npm' \"i\"",
    "git commit -m 'done' && npm i",
    "sh <<EOF\nnpm i\nEOF",
    "cat <<EOF\nit's text\nEOF\nnpm i",
    "make 2>&1 | xargs -n 1 npm i",
    "eval 'npm i'",
]
MENTIONS = [
    "git commit -m 'Stop; npm i is banned'",
    'git -C x commit -am "a && npm i"',
    "git commit --message='npm i'",
    "git commit -m \"$(cat <<'EOF'\nDon't (ever)\nnpm i\nEOF\n)\"",
    "gh pr create --title 'npm i' --body 'npm i'",
    "echo npm i",
    "grep -rn 'npm install' .",
    "pnpm i # not npm i",
    "cat > notes.md <<EOF\nnpm i\nEOF",
    "echo 'unclosed npm i",
    "$(" * 500,
]


@pytest.mark.parametrize("pattern", [r"^npm (i|install)\b", r"\bnpm (i|install)\b"])
def test_a_command_is_told_from_words_about_it(pattern):
    guard = definition.built({"type": ["command"], "pattern": [pattern]})

    assert [line for line in RUNS + MENTIONS if guard.fires_on(line)] == RUNS


@pytest.mark.parametrize(
    ("pattern", "bad", "good"),
    [
        ("^git push.*--force", "git -C x push origin --force", "git push && rm --force x"),
        (r"curl.*\| *sh", "curl x|sh", "curl x | jq"),
        ("DROP TABLE", 'psql -c "DROP TABLE x"', 'git commit -m "DROP TABLE x"'),
        ("^gh pr merge.*--admin", "gh pr merge -d --admin", "gh pr merge -b 'no --admin'"),
        ("--no-verify", "git commit -m x --no-verify", "git commit -m '--no-verify'"),
    ],
)
def test_a_pattern_sees_arguments_and_pipes(pattern, bad, good):
    assert not definition.first_fault({"type": ["command"], "pattern": [pattern], "bad": [bad], "good": [good]})


def test_a_call_or_a_commit_that_no_guard_is_about_loads_nothing_heavy(project):
    project.write("src/new.py", "x = 1\n")
    project.git("add", "-A")
    write = event(project, "Write", file_path=str(project.root / "src/new.py"), content="x = 2\n")
    heavy = {"re2", "yaml", "pathspec", "git"}
    for command, stdin, unwanted in (
        (["hook"], write, heavy | {"click", "dataclasses"}),
        (["hook"], event(project, "Bash", command="make test"), heavy | {"click", "dataclasses"}),
        (["check", "--staged"], "", heavy),
    ):
        project.kb(*command, stdin=stdin)
        report = project.run(sys.executable, "-X", "importtime", KB, *command, stdin=stdin).stderr
        loaded = {line.rpartition("|")[2].strip() for line in report.splitlines()}
        assert "compound_kb.guards.types.guard" in loaded and not loaded & unwanted
