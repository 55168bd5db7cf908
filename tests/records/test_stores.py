"""Whole stores: the public ones as they are, and the pointer block as a store grows."""

import difflib
import random
import re
import shutil
from fnmatch import fnmatch
from itertools import product

import pytest
from lessons import POSTGRES, codes, decision

from compound_kb.records import memory
from compound_kb.records.catalog import Catalog
from compound_kb.records.document import Document
from compound_kb.records.record import Record
from compound_kb.repo.repository import Repo
from compound_kb.writing import pointer_reading, pointers

SUBJECTS = ["auth", "billing", "cache", "deploy", "export", "fonts", "grafana", "hooks", "images", "jobs", "kafka"]
FAULTS = ["leaks-memory", "drops-events", "hangs-on-start", "loses-its-lock", "retries-forever", "skips-the-last-page"]


def opened(bare, source, name):
    """A repository that holds a copy of a public store, after `kb init`, and what that printed."""
    repo = bare.at(f"../{name}")
    shutil.copytree(source, repo.root, copy_function=shutil.copyfile)
    repo.git("init", "-q")
    repo.commit()
    said = repo.kb("init", "--yes", "--no-hooks").stdout
    repo.commit()
    return repo, said


def is_live(listed):
    """`status` is the file's own word. A later decision's claim shows only in `superseded_by`."""
    return listed["status"] not in ("superseded", "deprecated", "rejected") and not listed["superseded_by"]


def unpadded(text):
    """A table that was lined up is lined up again, which changes the padding of its other rows."""
    return [re.sub(r"([ -])\1+(?=[ :]*\|)", r"\1", line) if line[0] == "|" else line for line in text.splitlines(True)]


def changed_lines(before, after):
    diff = list(difflib.unified_diff(unpadded(before), unpadded(after), n=0))[2:]
    return [[line[1:] for line in diff if line[0] == sign and line[1:].strip()] for sign in "-+"]


def test_every_public_decision_can_be_superseded_and_only_its_status_changes(bare, data):
    for source in sorted((data / "adr/corpus").iterdir()):
        repo, said = opened(bare, source, source.name)
        records = repo.json("list", "--kind", "decision")["records"]
        assert re.search(rf"Decisions +{len(records)} in ", said) and len(records) > 8
        amenders = {each["path"]: each["amended_by"] for each in records if is_live(each)}
        live = list(amenders)
        before = {path: repo.read(path) for path in live}

        (proposal,) = repo.store({**POSTGRES, "supersedes": live})

        assert proposal["action"] == "supersede", proposal["rationale"]
        after = {each["path"]: each for each in repo.json("list")["records"]}
        for path in live:
            successor, *of_a_part = after[path]["superseded_by"]
            assert (after[path]["status"], successor) == ("superseded", proposal["path"]), path
            assert set(of_a_part) <= set(amenders[path]), path
            removed, added = changed_lines(before[path], repo.read(path))
            assert len(removed) <= len(added) <= 2 and all(re.search("(?i)super[sc]eded", line) for line in added)
        for page in set(repo.staged()) - {*live, proposal["path"], "CLAUDE.md"}:
            removed, added = changed_lines(repo.git("show", f"HEAD:{page}"), repo.read(page))
            assert len(added) - len(removed) == 1 and proposal["path"].rpartition("/")[2] in added[-1], page
            assert all(re.search(r"(?i)\| superseded by \[", line) for line in added[:-1]), page
        assert codes(repo, "--staged") == []


def test_the_block_names_every_live_record_of_a_public_store_within_its_budget(bare, data):
    for source in [*sorted((data / "solutions/corpus").iterdir()), data / "adr/corpus/ADORSYS-GIS+ai-helm"]:
        repo, _ = opened(bare, source, source.name)
        block = repo.read("CLAUDE.md").strip()
        globs = [name if "/" in name else f"*/{name}" for name in pointer_reading.targets(block)]

        assert len(block.encode()) <= 6000
        for each in repo.json("list")["records"]:
            wanted = each["kind"] != "skill" and is_live(each)
            assert sum(fnmatch(each["path"], glob) for glob in globs) == wanted, each["path"]


def lessons(count):
    pairs = [(*pair, n) for n in range(count // 66 + 1) for pair in product(SUBJECTS, FAULTS)]
    return [
        Record(
            f"docs/solutions/{subject}-{fault}-in-region-{n}.md",
            "solution",
            f"{subject} {fault} in region {n}".replace("-", " "),
            topic=subject,
            symptoms=["It felt slow", f"TimeoutError: no reply from the {subject} worker"],
        )
        for subject, fault, n in random.Random(1).sample(pairs, count)
    ]


def block_of(repo, records, budget=6000):
    return pointers.render(Catalog(records), Repo(str(repo.root)).layout, "CLAUDE.md", budget, 20)


@pytest.mark.parametrize(
    ("count", "line"),
    [
        (10, r"- docs/solutions/.*\.md\n  \w+: [\w ]+ \(“TimeoutError: [^”]*”\)"),
        (50, r"- docs/solutions/.*\.md\n  “TimeoutError: .*”"),
        (150, r"- [\w-]+\*"),
        (1000, r"\+ more in docs/solutions/\n  billing: .*"),
    ],
)
def test_detail_goes_before_any_record_does(repo, count, line):
    records = lessons(count)
    paths = {record.path for record in records}

    assert re.search(f"(?m)^{line}$", block_of(repo, records))
    for budget in (200, 700, 2000, 6000):
        block = block_of(repo, records, budget)
        assert len(memory.marked(block).encode()) <= budget
        assert block == block_of(repo, records[::-1], budget)
        assert pointer_reading.targets(block, paths).keys() <= paths


@pytest.mark.parametrize(
    ("budget", "packages", "said"),
    [
        (1000, 2, "+ more in app0/docs/adr/, app1/docs/adr/, docs/adr/\n"),
        (1000, 12, "+ more in the decision logs that `kb status` lists\n"),
        (250, 2, "docs/adr docs/strategies app0/docs/adr app1/docs/adr`"),
        (250, 12, "`git grep -il WORD '*.md'`"),
    ],
)
def test_a_block_over_its_budget_leads_to_every_log(repo, budget, packages, said):
    for package in ["", *(f"app{number}/" for number in range(packages))]:
        for number, subject in enumerate(SUBJECTS[: 24 // packages], 1):
            repo.write(f"{package}docs/adr/{number:04}-split-{subject}.md", decision(f"Split {subject} in {package}"))
    repo.write(".kb.toml", f"[pointers]\nbudget = {budget}\n")
    repo.commit()

    repo.kb("sync")

    block, _ = pointers.block_in(Document(repo.read("CLAUDE.md")), "CLAUDE.md")
    assert said in block and len(block.encode()) <= budget and codes(repo) == []


def test_branches_that_each_add_a_decision_merge_and_a_clash_is_regenerated(repo):
    def add_on(branch, number, title):
        repo.git("switch", "-qc", branch, "main")
        repo.write(f"docs/adr/000{number}-{title.lower().replace(' ', '-')}.md", decision(title))
        repo.git("add", "-A")
        repo.kb("sync")
        repo.commit()

    repo.write("docs/adr/0001-log-as-json.md", decision("Log as JSON"))
    repo.commit()
    repo.kb("sync")
    repo.commit()
    add_on("one", 2, "Adopt uv")
    add_on("two", 3, "Use cron")
    add_on("three", 4, "Use cron")  # the same words, so the same place in the block

    repo.git("merge", "-q", "one")
    assert codes(repo) == []
    repo.git("merge", "two", code=1)
    repo.git("add", "CLAUDE.md")
    repo.kb("sync")
    assert len(pointer_reading.targets(repo.read("CLAUDE.md"))) == 4 and "=====" not in repo.read("CLAUDE.md")
