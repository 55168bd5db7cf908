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
    *("2>/dev/null npm i", ">log 2>&1 npm i", "< list xargs npm i", "&>log npm i", "CI=1 >>log npm i"),
    *("sudo --user me npm i", "sudo -Eu me npm i", "xargs -a list npm i", "timeout --signal KILL 5 npm i"),
    *("env --chdir web npm i", "env -S 'npm i'", "flock /tmp/lock npm i", "watch -n 5 'npm i'", "su me -c 'npm i'"),
    *("npx -y npm@10 i", "pnpm --filter web exec npm i", "bundle exec npm i", "mise x node@22 -- npm i"),
    *("uv run --with x --frozen npm i", "conda run -n web npm i", "direnv exec . npm i", "poetry run sh -c 'npm i'"),
    r"find . -name package.json -execdir npm i \;",
    r"find . -exec ls {} + -exec sh -c 'npm i' \;",
    *("echo 'npm i' | bash", r"printf 'cd x\nnpm %s\n' i | sudo sh -s", "echo npm i | tee log | sh -"),
    *("cat <<'EOF' | bash\nnpm i\nEOF", "{ echo ls; echo npm i; } | sh", "(echo npm i) | sh", "bash <(echo npm i)"),
    *("bash -c \"$(cat <<'EOF'\nnpm i\nEOF\n)\"", "bash -euo pipefail <<EOF\nnpm i\nEOF", "bash <<< 'npm i'"),
    *("bash -c $'ls\\nnpm i'", "f() { npm i; }; f", "function f { npm i; }", "trap 'npm i' EXIT"),
    *("a=(x $(npm i))", "cat <<EOF\n$(npm i)\nEOF", 'curl -d "$(npm i)" x', 'sed "s/a/`npm i`/" f'),
    *("case $x in a) ls ;; b|c) npm i ;; esac", "case $x in a) ls;; esac; npm i", "[[ -f x && -d y ]] && npm i"),
    *("echo $((1<<2))\nnpm i", "((n<<=1))\nnpm i", "x=$(case a in a) npm i;; esac)", "((cd x; npm i) | cat)"),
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
    *("steps=(npm i)", "declare -a steps=(\n 'ls' # it's one)\n npm install\n)", "steps+=('npm i')"),
    *("case $x in\n 'npm i') ls ;;\n (a|npm\\ i) ls ;;\nesac", "for x in 'npm i' ls; do echo $x; done"),
    *("[[ $x =~ ^(a|npm i)$ ]]", '[ "$x" = "npm i" ]', "ls @(a|npm i)", "echo ${x/;npm i/}", "HINT='run npm i'"),
    *("export HINT='npm i'", "HINT='npm i' make", "cat <<'EOF'\n$(npm i) `npm i`\nEOF", "cat <<'A B'\nnpm i\nA B"),
    *("cat <<EOF\nnpm i", "bash run.sh <<EOF\nnpm i\nEOF", "echo npm i | bash run.sh", "wc <<< 'npm i'"),
    *("sed -i 's/npm i/x/' f", "sed -i '' -ne '/npm i/p' f", "awk -F , '/npm i/' f", "perl -pi -e 's/npm i//' f"),
    *("jq --arg a 'npm i' '.b = \"npm i\"' f", "git -C x grep 'npm i'", "git log -S'npm i'", "pgrep -f 'npm i'"),
    *("curl -sd 'npm i' x", "curl --data-raw='npm i' x", "gh api x -f body='npm i'", "gh search code 'npm i'"),
    *("find . -name 'npm i*'", r"find . -exec grep 'npm i' {} \;", "uv run rg 'npm i'", "xargs sed 's/npm i//'"),
    "./post \"$(cat <<'EOF'\nnpm i\nEOF\n)\"",
    *("$(" * 500, "a=($(" * 500, "$((" * 500, "case a in $(" * 500, "npx " * 500, "cat|" * 500 + "sh"),
]


@pytest.mark.parametrize("pattern", [r"^npm (i|install)\b", r"\bnpm (i|install)\b"])
def test_a_command_is_told_from_words_about_it(pattern):
    guard = definition.built({"type": ["command"], "pattern": [pattern]})

    assert [line for line in RUNS if not guard.fires_on(line)] == []
    assert [line for line in MENTIONS if guard.fires_on(line)] == []


@pytest.mark.parametrize(
    ("pattern", "bad", "good"),
    [
        ("^git push.*--force", "git -C x push origin --force", "git push && rm --force x"),
        (r"curl.*\| *sh", "curl x|sh", "curl x | jq"),
        ("DROP TABLE", 'psql -c "DROP TABLE x"', 'git commit -m "DROP TABLE x"'),
        ("^gh pr merge.*--admin", "gh pr merge -d --admin", "gh pr merge -b 'no --admin'"),
        ("--no-verify", "git commit -m x --no-verify", "git commit -m '--no-verify'"),
        ("--no-verify", "git push --no-verify", "grep -r -e --no-verify . || echo --no-verify"),
        ("^sed .*s/http:", "sed -i s/http:/https:/ f", "sed -n 1p f"),
        ("^curl .*password=", "curl -d password=x y", "curl -d @form y"),
    ],
)
def test_a_pattern_sees_arguments_and_pipes(pattern, bad, good):
    assert not definition.first_fault({"type": ["command"], "pattern": [pattern], "bad": [bad], "good": [good]})


SPELLINGS = ["pip x", "pip3 x", "python3.12 -I -m pip x", "uv run pip x", "poetry run python -m pip x", "uv pip x"]


@pytest.mark.parametrize(
    ("fields", "passing"),
    [
        ({"good": ["uv pip x"]}, ["uv pip x"]),
        ({"good": ["uv run pip x"]}, SPELLINGS[3:]),
        ({"good": ["uv run main.py"]}, ["uv run pip x", "uv pip x"]),
        ({"good": ["python -m pip x"]}, [SPELLINGS[2], *SPELLINGS[4:]]),
        ({"good": ["pip3 x"]}, ["pip3 x", "uv pip x"]),
        ({"good": ["ls"], "unless": "^poetry "}, SPELLINGS[4:]),
        ({"good": ["ls"], "error": "pip: command not found"}, SPELLINGS[1:]),
    ],
)
def test_another_spelling_is_refused_unless_it_is_the_cure_or_the_guard_was_learned(project, fields, passing):
    guard_file(project, "pip", {"type": "command", "pattern": r"^pip(\s|$)", "bad": ["pip x"], **fields})

    assert [line for line in SPELLINGS if not denial(project, "Bash", command=line)] == passing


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
