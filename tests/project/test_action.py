"""The steps of action.yml, run as a runner would run them, with a loopback server for GitHub's API."""

import json
import re
import shutil
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qs, urlsplit

import pytest
import yaml
from lessons import BROKEN, WEBHOOK
from package_index import pip_settings
from sandbox import PROJECT

ACTION = yaml.safe_load((PROJECT / "action.yml").read_text(encoding="utf-8"))
TOKEN = "dummy-token-for-the-loopback-server"
MARK = "<!-- kb:review -->"


class Comments(BaseHTTPRequestHandler):
    def answer(self):
        server, url = self.server, urlsplit(self.path)
        sent = json.loads(self.rfile.read(int(self.headers["Content-Length"] or 0)) or "{}")
        route = (self.command, url.path.removeprefix("/repos/team/shop/issues/"))
        if self.headers["Authorization"] != f"Bearer {TOKEN}":
            status, body = 401, {"message": "Bad credentials"}
        elif route == ("GET", "7/comments"):
            page, size = (int(parse_qs(url.query)[key][0]) for key in ("page", "per_page"))
            status, body = 200, server.comments[(page - 1) * size : page * size]
        elif server.read_only:
            status, body = 403, {"message": "Resource not accessible by integration"}
        elif route == ("POST", "7/comments"):
            status, body = 201, {"id": len(server.comments), "user": {"login": "github-actions[bot]"}} | sent
            server.comments.append(body)
        else:
            status, body = 200, server.comments[int(route[1].removeprefix("comments/"))]
            body |= sent
        server.writes += [self.command] * (self.command != "GET")
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    do_GET = do_POST = do_PATCH = answer

    def log_message(self, *args):
        pass


@pytest.fixture
def github():
    with HTTPServer(("127.0.0.1", 0), Comments) as server:
        server.comments, server.writes, server.read_only = [], [], False
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def pull(repo):
    """The checkout of a pull request, as yet without changes."""
    repo.store(WEBHOOK)
    repo.commit()
    repo.git("update-ref", "refs/remotes/origin/main", "HEAD")
    repo.git("switch", "-q", "--detach")
    return repo


def run_action(repo, github, steps=("review",), inputs=(("comment", "true"),), given=(), **env):
    """The exit code, the workflow commands that a runner would obey, and the step summary."""
    temp = repo.home / "runner"
    temp.mkdir(exist_ok=True)
    summary, outputs = temp / "summary", temp / "outputs"
    summary.write_text("")
    context = {f"inputs.{name}": dict(inputs).get(name, spec["default"]) for name, spec in ACTION["inputs"].items()}
    context |= {"runner.temp": str(temp), "github.token": TOKEN, "github.event.pull_request.number": "7"}
    context |= dict.fromkeys(("steps.python.outputs.python-path", "steps.install.outputs.python"), sys.executable)
    context |= {"github.event.merge_group.base_sha": "", "github.event.repository.default_branch": "main"}
    context |= {"steps.install.outputs.libraries": ""} | dict(given)
    runner = {
        "RUNNER_TEMP": str(temp),
        "RUNNER_OS": "Linux",
        "GITHUB_ACTION_PATH": str(PROJECT),
        "GITHUB_WORKSPACE": str(repo.root),
        "GITHUB_BASE_REF": "main",
        "GITHUB_REPOSITORY": "team/shop",
        "GITHUB_API_URL": f"http://127.0.0.1:{github.server_port}",
        "GITHUB_STEP_SUMMARY": str(summary),
        "GITHUB_OUTPUT": str(outputs),
    }

    def filled(text):
        return re.sub(r"\$\{\{ (.+?) \}\}", lambda found: context[found[1]], text)

    for step in (step for step in ACTION["runs"]["steps"] if step["id"] in steps):
        assert "${{" not in step["run"]
        outputs.write_text("")
        variables = runner | env | {name: filled(value) for name, value in step["env"].items()}
        shell = ("bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"])
        done = repo.at(filled(step["working-directory"])).run(*shell, code=None, **variables)
        assert "Traceback" not in done.stdout and (done.returncode == 0 or step["id"] == "review"), done
        pairs = (line.split("=", 1) for line in outputs.read_text().splitlines())
        context |= {f"steps.{step['id']}.outputs.{name}": value for name, value in pairs}
    log = re.sub(r"(?s)::stop-commands::(\w+)\n.*?::\1::\n", "", done.stdout)
    commands = [line for line in log.split("\n") if line.lstrip().startswith("::") or "##[" in line]
    return done.returncode, commands, summary.read_text(encoding="utf-8")


def add_project_files(repo):
    """Files that Python, pip or git would pick up from the current folder. Each leaves a mark if it is run."""
    mark = repo.home / "ran"
    for name in ("compound_kb/__init__", "sitecustomize", "venv", "pip", "click", "yaml", "setup"):
        repo.write(f"{name}.py", f"open({str(mark)!r}, 'w')\n")
    repo.write("verify.sh", f"#!/bin/sh\ntouch {mark}\n").chmod(0o755)
    repo.write(".gitconfig", f"[core]\nfsmonitor = {repo.root}/verify.sh\n")
    repo.write("pip.conf", "[global]\nno-index = true\n")
    repo.write("docs/kb/guards/verify.md", "---\ntype: script\nscript: verify.sh\n---\n\n# Verify\n\nIt must pass.\n")
    return mark


def test_one_comment_follows_the_branch(pull, github):
    github.comments += [{"id": n, "user": {"login": "reader"}, "body": f"{MARK}\nQuoted."} for n in range(120)]
    assert run_action(pull, github) == (0, [], "") and not github.writes

    pull.write("src/billing/hook.py", "pass\n")
    pull.commit()
    assert WEBHOOK["title"] in run_action(pull, github, inputs=())[2] and not github.writes
    code, commands, summary = run_action(pull, github)
    assert (code, commands) == (0, []) and github.comments[120]["body"] == f"{MARK}\n{summary.strip()}"
    run_action(pull, github)
    assert github.writes == ["POST"]

    pull.git("revert", "--no-edit", "HEAD")
    assert run_action(pull, github) == (0, [], "")
    assert github.writes == ["POST", "PATCH"] and "no longer" in github.comments[120]["body"]


def test_a_fork_gets_annotations_and_a_summary_and_runs_nothing(pull, github):
    github.read_only = True
    mark = add_project_files(pull)
    title = "Ask @org/team about #1 <img src=x> [here](https://example.com)\n::add-mask::a ##[error]b"
    pull.write("docs/solutions/a,b::@me.md", f"---\ntitle: {json.dumps(title)}\nsymptoms: [It broke]\n---\n")
    pull.write("src/billing/`@me`\n::error::c.py", "")
    pull.commit()

    code, commands, summary = run_action(pull, github, PYTHONPATH=str(pull.root))

    assert code == 0 and not mark.exists() and pull.status() == "", commands
    assert all(re.match(r"::(warning file=[^:,]+,line=\d+,title=kb [\w-]+|notice title=kb)::", c) for c in commands)
    assert any("file=docs/solutions/a%2Cb%3A%3A@me.md,line=1,title=kb no-cause" in line for line in commands), commands
    assert "GitHub answered 403" in commands[-1] and not github.comments
    assert "`@org/team`" in summary and not re.search(r"[@<\[]|#1|\n::", re.sub(r"`[^`\n]+`", "", summary))


def test_only_a_fault_of_the_branch_fails_the_job(pull, github):
    pull.write("docs/solutions/old.md", BROKEN.replace("Build: fails: twice", "Lint: hangs: often"))
    pull.commit()
    pull.git("update-ref", "refs/remotes/origin/main", "HEAD")
    pull.write("docs/solutions/new.md", BROKEN)
    pull.commit()

    code, commands, summary = run_action(pull, github)

    assert code == 1 and commands[0].startswith("::error file=docs/solutions/new.md,line=2,")
    assert "**Error:** `docs/solutions/new.md`" in summary and "file=docs/solutions/old.md" not in str(commands)

    pull.write(".kb.toml", '"a\\n::add-mask::b" = 1\n')
    code, (command,), summary = run_action(pull, github)
    assert code == 2 and command.startswith("::error title=kb::.kb.toml") and "is not a setting" in summary


def test_a_merge_group_and_a_push_find_their_base_whatever_the_default_branch(pull, github):
    pull.git("update-ref", "refs/remotes/origin/trunk", "HEAD")
    pull.git("update-ref", "-d", "refs/remotes/origin/main")
    pull.git("branch", "-D", "main")
    pull.write("docs/solutions/ahead.md", BROKEN.replace("Build: fails: twice", "Lint: hangs: often"))
    pull.commit()
    queued = {"github.event.merge_group.base_sha": pull.git("rev-parse", "HEAD").strip()}
    pull.write("src/billing/hook.py", "pass\n")
    pull.commit()
    event = {"github.event.repository.default_branch": "trunk", "github.event.pull_request.number": ""}

    code, _, summary = run_action(pull, github, given=event | queued, GITHUB_BASE_REF="")
    assert code == 0 and WEBHOOK["title"] in summary and "ahead.md" not in summary

    code, _, summary = run_action(pull, github, given=event, GITHUB_BASE_REF="")
    assert code == 1 and WEBHOOK["title"] in summary and "ahead.md" in summary and not github.writes


def test_it_starts_where_python_needs_its_library_and_the_checkout_is_another_users(pull, github):
    tools = pull.home / "tool cache"
    python = pull.write(
        tools / "bin/python",
        f"""#!/bin/sh
        [ "$LD_LIBRARY_PATH" = "{tools}/lib:/opt/lib" ] || exit 127
        case $3 in
            venv) mkdir "$4/bin" && cp "$0" "$4/bin/python" ;;
            pip) ;;
            *) exec "{sys.executable}" "$@" ;;
        esac
        """,
    )
    python.chmod(0o755)
    pull.write("src/billing/hook.py", "pass\n")
    pull.commit()
    container = {"LD_LIBRARY_PATH": "/opt/lib", "GIT_TEST_ASSUME_DIFFERENT_OWNER": "1"}
    given = {"steps.python.outputs.python-path": str(python)}

    code, _, summary = run_action(pull, github, ("install", "review"), given=given, **container)

    assert code == 0 and WEBHOOK["title"] in summary, summary


@pytest.mark.installs
def test_kb_is_installed_from_the_action_and_not_from_the_branch(pull, github):
    mark = add_project_files(pull)
    pull.commit()

    code, _, summary = run_action(pull, github, ("install", "review"), PYTHONPATH=str(pull.root), **pip_settings())

    assert code == 0 and "**Guard:** Verify" in summary and not mark.exists()


@pytest.mark.skipif(not shutil.which("actionlint"), reason="needs actionlint")
def test_the_example_workflow_fits_the_action(bare):
    workflow = (PROJECT / "examples/workflow.yml").read_text(encoding="utf-8")
    bare.write(".github/workflows/example.yml", workflow)
    # Only of a local action does actionlint check the inputs.
    bare.write(".github/workflows/local.yml", workflow.replace("OWNER/compound-kb@COMMIT", "./"))
    shutil.copy(PROJECT / "action.yml", bare.root)

    done = subprocess.run(["actionlint"], cwd=bare.root, capture_output=True, text=True)

    assert done.returncode == 0, done.stdout + done.stderr
