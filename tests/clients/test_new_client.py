"""A new client or backend is one module and one row. These add the manual's to a copy of the package."""

import json
import re
import shutil
import sys

import pytest
from guarding import guard_file, guarded
from lessons import LOCKED
from sandbox import KB, PROJECT

MANUAL = (PROJECT / "docs/architecture.md").read_text(encoding="utf-8").partition("### An agent client")[2]
CLIENT_ROW, CLIENT_MODULE = re.findall(r"(?s)```python\n(.*?)```", MANUAL)[:2]
BACKEND_ROW = '    "parrot": "model.parrot:Parrot",\n'
BACKEND_MODULE = """\
from pathlib import Path

from compound_kb.model.client import Model


class Parrot(Model):
    TITLE = "the parrot"

    def is_set_up(self):
        return True

    def has_seen(self, root, provider):
        return True

    def _reply(self, system, prompt, schema):
        (Path.home() / "heard").write_text(prompt)
        return {"candidates": []}
"""
RULE = "Always run the migrations before you start the server."


@pytest.fixture(scope="module")
def extended(tmp_path_factory):
    folder = tmp_path_factory.mktemp("extended")
    package = shutil.copytree(PROJECT / "compound_kb", folder / "compound_kb")
    shutil.copytree(PROJECT / "templates", folder / "templates")
    (package / "clients/toy.py").write_text(CLIENT_MODULE)
    (package / "model/parrot.py").write_text(BACKEND_MODULE)
    row = CLIENT_ROW.rstrip().removesuffix(")") + 'extractors=("parrot",)),\n'
    add_last_row(package / "tables/clients.py", "CLIENTS = (", ")", row)
    add_last_row(package / "tables/extractors.py", "BACKENDS = {", "}", BACKEND_ROW)
    return folder


def add_last_row(table, opening, closing, row):
    text = table.read_text()
    end = text.index(f"\n{closing}\n", text.index(opening)) + 1
    table.write_text(text[:end] + row + text[end:])


@pytest.fixture
def toy(repo, extended):
    repo.env["PYTHONPATH"] = str(extended)
    return repo


def hook(repo, **fields):
    printed = repo.kb("hook", stdin=json.dumps({"chat": "one", "folder": str(repo.root), **fields})).stdout
    assert not (repo.root / ".git/kb/faults.log").exists()
    return json.loads(printed or "{}")


def chat(repo, name, folder):
    path = repo.home / f".toy/chats/{name}.log"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"toy in {folder}\nyou: Start the server.\ntoy: It failed to start.\nyou: {RULE}\ntoy: Done.\n")
    return path


def test_it_is_set_up_shown_and_removed(toy):
    toy.write("TOY.md", "# Notes\n")
    toy.commit()

    staged = toy.json("init", "--agent", "toy")["staged"]

    assert {".toy/hooks.json", ".toy/skills/kb-retro/SKILL.md", "TOY.md"} <= set(staged)
    assert list(json.loads(toy.read(".toy/hooks.json"))["hooks"]) == ["asked", "running"]
    assert "Agent hooks  Toy\n" in toy.kb("status").stdout
    toy.kb("init", "--remove")
    assert toy.status() == ""


def test_a_sign_of_it_is_enough_for_init(toy):
    toy.write(".toy/theme", "dark")
    assert toy.json("init")["agent_hooks"] == ["claude", "toy"]


def test_its_hook_recalls_and_refuses_in_its_own_words(repo, extended):
    guarded(repo).store(LOCKED)
    guard = {"type": "command", "pattern": "^npm install", "bad": ["npm install"], "good": ["pnpm install"]}
    guard_file(repo, "no-npm", guard)
    repo.commit()
    repo.env["PYTHONPATH"] = str(extended)

    told = hook(repo, toy_step="asked", words=f"I get {LOCKED['symptoms'][0]}")
    refused = hook(repo, toy_step="running", sh="npm install left-pad")

    assert list(told) == ["whisper"] and LOCKED["title"] in told["whisper"]
    assert list(refused) == ["stop"] and "no-npm" in refused["stop"]
    assert hook(repo, toy_step="running", sh="pnpm install") == {}


def test_its_conversations_in_this_project_are_harvested(toy):
    ours = chat(toy, "ours", toy.root)
    chat(toy, "elsewhere", toy.home)

    harvested = toy.json("harvest", "--yes", "--since", "2020-01-01")

    assert harvested["transcripts"] == [{"path": str(ours), "format": "toy", "human_turns": 2}]
    assert RULE in toy.read("CLAUDE.md")


@pytest.mark.parametrize("extractor", ["parrot", "auto"])
def test_a_new_backend_is_asked_by_name_and_as_its_clients_own(toy, extractor):
    toy.kb("harvest", chat(toy, "ours", toy.root), "--extractor", extractor)
    assert RULE in (toy.home / "heard").read_text()


def imported_by(repo, *command, stdin=""):
    report = repo.run(sys.executable, "-v", KB, *command, stdin=stdin).stderr
    return {line.split("'")[1] for line in report.splitlines() if line.startswith("import 'compound_kb.")}


@pytest.mark.parametrize("of_client", [{}, {"turn_id": "1"}])
def test_a_hook_loads_no_transcript_reader(repo, of_client):
    repo.kb("list")
    event = {"hook_event_name": "UserPromptSubmit", "session_id": "one", "prompt": "Add an export"} | of_client

    loaded = imported_by(repo, "hook", stdin=json.dumps(event))

    assert "compound_kb.clients.event" in loaded
    assert [name for name in loaded if "transcripts" in name] == []


def test_an_offline_harvest_loads_no_backend(repo):
    loaded = {name for name in imported_by(repo, "harvest") if name.startswith("compound_kb.model.")}
    assert loaded == {"compound_kb.model.client"}
