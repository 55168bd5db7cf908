"""`kb harvest --extractor claude`, with a stand-in for the program."""

import json
import os
import shutil
import sys
from pathlib import Path

import pytest
from conversations import user
from fake_api import USAGE, check_schema, converse

CONVENTION = {"kind": "convention", "title": "Use pnpm, never npm.", "evidence": ["We use pnpm here"]}
STAND_IN = """\
import json, os, pathlib, sys
folder = pathlib.Path(__file__).parent
call = {"arguments": sys.argv[1:], "stdin": sys.stdin.read(), "env": dict(os.environ), "cwd": os.getcwd()}
call["system"] = pathlib.Path(sys.argv[sys.argv.index("--system-prompt-file") + 1]).read_text("utf-8")
(folder / "call.json").write_text(json.dumps(call))
output, code = json.loads((folder / "reply.json").read_text())
print(output)
sys.exit(code)
"""


def result(**fields):
    return json.dumps({"type": "result", "subtype": "success", "is_error": False, "usage": USAGE} | fields)


SUCCESS = result(structured_output={"candidates": [CONVENTION]})


@pytest.fixture
def program(repo, tmp_path):
    """The stand-in, on a PATH that holds only it and git, so that a real `claude` is never found."""
    folder = tmp_path / "bin"
    folder.mkdir()
    (folder / "git").symlink_to(shutil.which("git", path=repo.env["PATH"]))
    script = folder / "claude"
    script.write_text(f"#!{sys.executable} -S\n{STAND_IN}")
    script.chmod(0o755)
    repo.env["PATH"] = os.fspath(folder)
    converse(repo, user("We use pnpm here, never npm. See @package.json"))
    return script


def harvest(repo, program, output, exit_code=0, **options):
    program.with_name("reply.json").write_text(json.dumps([output, exit_code]))
    return repo.kb("harvest", "--extractor", "claude", "--yes", **options)


def test_claude_runs_with_no_tools_hooks_attachments_or_repository(repo, program):
    shown = repo.kb("harvest", "--extractor", "claude", "--show-prompt").stdout
    assert not program.with_name("call.json").exists()
    harvest(repo, program, SUCCESS)
    assert CONVENTION["title"] in repo.read("CLAUDE.md")
    call = json.loads(program.with_name("call.json").read_text())
    *flags, _, format_flag, output_format, schema_flag, schema = call["arguments"]
    assert flags == [
        *("-p", "--safe-mode", "--strict-mcp-config", "--disable-slash-commands", "--tools", ""),
        *("--no-session-persistence", "--model", "claude-haiku-4-5", "--system-prompt-file"),
    ]
    assert (format_flag, output_format, schema_flag) == ("--output-format", "json", "--json-schema")
    assert not any("\n" in argument for argument in call["arguments"])
    check_schema(json.loads(schema))
    assert call["env"]["CLAUDE_CODE_DISABLE_ATTACHMENTS"] == call["env"]["KB_CHILD"] == "1"
    assert not Path(call["cwd"]).is_relative_to(repo.root)
    assert call["stdin"].startswith("Here is") and shown.strip() == f"{call['system']}\n{call['stdin']}"


def test_each_failure_is_explained_and_the_conversation_is_tried_again(repo, program):
    for output, exit_code, message in [
        (result(result="I would rather not."), 0, "answered in prose"),
        (result(is_error=True, result="Not logged in"), 1, "Not logged in"),
        (result(is_error=True, errors=["Five invalid attempts"]), 1, "Five invalid attempts"),
        (result(is_error=True, result="Prompt is too long"), 1, "token limit"),
        (result(structured_output={"lessons": []}), 0, "no list of candidates"),
        ("Welcome!", 0, "valid JSON"),
    ]:
        assert message in " ".join(harvest(repo, program, output, exit_code, code=2).stderr.split())
        assert repo.status() == ""
    harvest(repo, program, SUCCESS)
    assert CONVENTION["title"] in repo.read("CLAUDE.md")


def test_a_missing_program_is_named(repo, program):
    program.unlink()
    assert "not on PATH" in " ".join(harvest(repo, program, SUCCESS, code=2).stderr.split())


def test_a_repository_cannot_pass_a_flag_as_its_model(repo, program):
    repo.write(".kb.toml", '[harvest]\nmodel = "--verbose"\n')
    assert "not the name of a model" in harvest(repo, program, SUCCESS, code=2).stderr
    assert not program.with_name("call.json").exists()
