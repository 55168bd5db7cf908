"""A kind of record is the one module and the one row that the manual gives."""

import base64
import gzip
import json
import re
import shutil
import sys

import pytest
from lessons import LOCKED
from sandbox import PROJECT

TITLE, TEXT = "Prices are in cents", "Never divide by 100 twice."
PATH = "docs/kb/caveats/prices-are-in-cents.md"


@pytest.fixture
def kb(repo, tmp_path):
    """Runs a copy of kb that has the manual's kind."""
    section = (PROJECT / "docs/architecture.md").read_text(encoding="utf-8").partition("### A kind of record")[2]
    module, row = re.findall(r"(?ms)^```python\n(.*?)^```", section)[:2]
    copy = tmp_path / "copy"
    for folder in ("compound_kb", "templates"):
        shutil.copytree(PROJECT / folder, copy / folder)
    (copy / "compound_kb/records/caveats.py").write_text(module)
    table = copy / "compound_kb/tables/kinds.py"
    table.write_bytes(table.read_bytes().replace(b"\n)\nKINDS =", f"\n{row},\n)\nKINDS =".encode()))

    def run(*args, **options):
        return repo.run(sys.executable, "-m", "compound_kb", *args, PYTHONPATH=str(copy), **options).stdout

    return run


def test_every_command_knows_a_new_kind(repo, kb, tmp_path):
    def said(*args, **options):
        return json.loads(kb(*args, "--json", **options))

    repo.store(LOCKED)  # leaves an index that knows nothing of the kind
    repo.commit()
    repo.git("switch", "-qc", "work")

    flags = kb("add", "caveat", "--help")
    assert "--verify" in flags and "--root-cause" not in flags
    kb("add", "caveat", TITLE, "--text", TEXT, "--path", "billing/**", "--verify", "Run the invoice tests.")
    assert repo.staged() == [PATH] and "verify: Run the invoice tests." in repo.read(PATH)

    candidates = [
        {"kind": "caveat", "title": TITLE, "text": TEXT},
        {"kind": "caveat", "title": TITLE, "text": "Except for yen."},
        {"kind": "caveat", "title": "The clock runs in UTC"},
    ]
    harvested = said("harvest", "--candidates", "-", "--yes", stdin=json.dumps(candidates))
    assert [each["action"] for each in harvested["proposals"]] == ["known", "ask", "create"]
    unplaced = harvested["proposals"][2]["path"]

    assert [each["path"] for each in said("list")["records"] if each["kind"] == "caveat"] == [PATH, unplaced]
    assert [each["path"] for each in said("search", "cents")["results"]] == [PATH]
    assert TEXT in said("show", "prices-are-in-cents")["text"]
    assert TEXT in kb("recall", "--path", "billing/invoice.py")
    assert said("status")["records"] == {"caveat": 2, "solution": 1}
    findings = said("check", code=1)["findings"]
    assert [(each["code"], each["path"]) for each in findings] == [("invalid-caveat", unplaced)]

    kb("resolve", unplaced, "--yes")
    assert "status: deprecated" in repo.read(unplaced)
    repo.git("rm", "-qf", unplaced)
    repo.git("commit", "-qm", "Add a caveat", "--no-verify")
    assert f"**Caveat:** {TITLE}" in kb("review", "main")

    kb("add", "caveat", "Prices are in mills", "--path", "billing/**", "--supersedes", PATH)
    assert said("show", PATH)["superseded_by"] == ["docs/kb/caveats/prices-are-in-mills.md"]

    page = tmp_path / "report.html"
    kb("report", "--output", page)
    packed = re.search(r"H4sI[\w+/=]+", page.read_text(encoding="utf-8"))[0]
    entries = json.loads(gzip.decompress(base64.b64decode(packed)))
    assert [each["facts"]["Verify"] for each in entries if each["path"] == PATH] == [["Run the invoice tests."]]
