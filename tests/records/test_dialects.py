"""Small decision logs, one in each dialect: what a new record looks like, and what a flip changes."""

import shutil

import pytest
from lessons import POSTGRES, codes

from compound_kb.records.decisions import contents, editing, reader
from compound_kb.records.decisions.editing import Mention
from compound_kb.records.document import Document
from compound_kb.records.record import Record

NEW = {**POSTGRES, "context": "Why.", "decision": "What.", "consequences": "So."}
NYGARD = "## Context\n\nWhy.\n\n## Decision\n\nWhat.\n\n## Consequences\n\nSo.\n"
MADR = "## Context and Problem Statement\n\nWhy.\n\n## Decision Outcome\n\nWhat.\n\n### Consequences\n\nSo.\n"
# A file's name and text, in which a new record must differ from its neighbours only by its links.
LOGS = {
    "adr-tools": ("doc/adr/000{n}-{slug}.md", "# {n}. {title}\n\nDate: {date}\n\n## Status\n\nAccepted\n\n" + NYGARD),
    "madr-2": ("docs/decisions/000{n}-{slug}.md", "# {title}\n\n* Status: accepted\n* Date: {date}\n\n" + MADR),
    "madr-4": (
        "docs/decisions/000{n}-{slug}.md",
        "---\nparent: Decisions\nnav_order: {n}\nstatus: accepted\ndate: {date}\n---\n\n# {title}\n\n" + MADR,
    ),
    "log4brains": ("docs/adr/{digits}-{slug}.md", "# {title}\n\n- Status: accepted\n- Date: {date}\n\n" + MADR),
    "bold": (
        "design/adr/adr-00{n}-{slug}.md",
        "# ADR-00{n}: {title}\n\n**Status:** Approved\n**Date:** {date}\n\n" + NYGARD,
    ),
    "table": (
        "records/ADR-000{n}-{slug}.md",
        "# {title}\n\n|        |            |\n| ------ | ---------- |\n"
        "| Date   | {date} |\n| Status | Accepted   |\n\n" + NYGARD,
    ),
    "titled": (
        "adrs/{n}-{slug}.md",
        "---\ntitle: {title}\nid: ADR-0{n}\nstatus: Accepted\ndate: {date}\n---\n\n" + NYGARD,
    ),
}
TITLES = ["Use cron", "Use celery", "Log as JSON", "Queue jobs in Postgres", "Move jobs to SQS"]
SUCCESSOR = Mention("docs/adr/0009-b.md", "9. B", "0009")
LINK = "[9. B](0009-b.md)"


def record(dialect, n, date):
    title = TITLES[n - 1]
    values = {"n": n, "title": title, "slug": title.lower().replace(" ", "-"), "date": date}
    return [part.format(**values, digits=date.replace("-", "")) for part in LOGS[dialect]]


@pytest.mark.parametrize("dialect", LOGS)
def test_a_log_is_found_and_continued_in_its_own_dialect(bare, dialect):
    old = [record(dialect, n, f"2026-01-0{n}") for n in (1, 2, 3)]
    for n, (path, text) in enumerate(old):
        bare.write(path, text.replace("What.", f"What {n}."))
    bare.commit()
    first, second, third = (path for path, _ in old)
    assert f"3 in {first.rpartition('/')[0]}\n" in bare.kb("init", "--yes", "--no-hooks").stdout

    plain, changing = bare.store(
        {**NEW, "new": True}, {"kind": "decision", "title": TITLES[4], "supersedes": [first, second], "amends": third}
    )

    assert [plain["path"], bare.read(plain["path"])] == record(dialect, 4, "2027-03-01")
    found = {each["path"]: (each["status"], each["superseded_by"]) for each in bare.json("list")["records"]}
    assert found[first] == found[second] == ("superseded", [changing["path"]])
    assert found[third] == found[changing["path"]] == ("accepted", [])
    assert "amended" in bare.read(third).lower()
    assert codes(bare, "--staged") == []


# What stands before the status, the status, what it becomes, and what follows it.
FLIPS = [
    ("---\n# kept\nzip:  0012\nstatus: ", "accepted", "superseded by 0009", " # kept\n---\n# A\n"),
    ("---\nStatus: ", '"Proposed"', '"Superseded by 0009"', "\n---\n\n# A\n"),
    ("# A\n\n```\nStatus: x\n```\n\n## Status\n\n", "Accepted", f"Superseded by {LINK}", "\n\nAmends [1](0001-a.md)\n"),
    ("# A\n\n## Decision\n\nWe do.\n\n## Status\n", "ACCEPTED", f"SUPERSEDED by {LINK}", "\n"),
    ("A\n===\n\nStatus\n------\n\n", "Done", f"Superseded by {LINK}", "\n"),
    ("# A\n\n## Status: ", "Accepted", f"Superseded by {LINK}", "\n"),
    ("# A\n\n-   **Status:** ", "approved", f"superseded by {LINK}", " <!-- optional -->\n"),
    ("# A\n\n**Status: ", "Accepted", f"Superseded by {LINK}", "**\n"),
    ("# A\n\n**Date**: 2026-01-01 | **Status**: ", "✅ Accepted", f"Superseded by {LINK}", " | **By**: us\n"),
    ("# A\n\nStatus: ", "Partly superseded", f"Superseded by {LINK}; was: Partly superseded", "  \nDate: 2026-01-01\n"),
    ("# A\n\n| | |\n|-|-|\n| Status | ", "TBD    ", f"Superseded by {LINK}", " |\n"),
    ("# A\n\n| Date | Status | By |\n|-|-|-|\n| 2026-01-01 | ", "Draft", f"Superseded by {LINK}", " | us |\n"),
    ("# A\n## Status\n| On | Was |\n|-|-|\n| 2025 | Draft |\n| 2026 | ", "Accepted", f"Superseded by {LINK}", " |\n"),
    ("# A\n\n## Status\n\n- [ ] Proposed\n- [x] ", "Accepted", f"Superseded by {LINK}", "\n- [ ] Rejected\n"),
    ("# A", "", f"\n\nStatus: Superseded by {LINK}", "\n\nWords.\n"),
]  # fmt: skip


@pytest.mark.parametrize(("before", "old", "new", "after"), FLIPS)
def test_a_flip_changes_only_the_status_however_the_file_was_saved(before, old, new, after):
    savings = (str, lambda text: text.replace("\n", "\r\n"), str.rstrip, lambda text: f"\ufeff{text}")
    for saved in savings:
        flipped = editing.retire(saved(before + old + after), "docs/adr/0002-a.md", SUCCESSOR, "Superseded")

        assert flipped == saved(before + new + after)
        ((found, _),) = reader.read("decision", "docs/adr/0002-a.md", "0002-a.md", Document(flipped))
        assert found.status == "superseded" and found.superseded_by == ["0009-b.md" if LINK in new else "0009"]


def test_a_hand_written_record_is_staged_with_only_its_status_changed(repo):
    text = "\ufeff# 1. Use cron\r\n\r\n## Decision\r\n\r\nWe do.  \r\n\r\n## Status\r\n\r\nAccepted"
    repo.write("docs/adr/0001-use-cron.md", text)
    repo.commit()

    repo.store({**NEW, "supersedes": "1"})

    flipped = text.replace("Accepted", "Superseded by [2. Queue jobs in Postgres](0002-queue-jobs-in-postgres.md)")
    assert repo.read("docs/adr/0001-use-cron.md") == flipped
    assert repo.git("diff") == "" and codes(repo, "--staged") == []


def with_new_row(page):
    def known(path):
        return Record(path, "decision", "A", "deprecated" if "old" in path else "accepted")

    return contents.add(page, "docs/adr/README.md", Record(SUCCESSOR.path, "decision", "B"), "Accepted", [], known)


def test_an_index_gains_a_row_and_shows_the_flip_in_its_status_column():
    head = "| No | Title | Status |\n|-|-|-|\n| [0001](0001-a.md) | Open it | Accepted |\n"
    page = head + "| [0002](0002-a.md) | Use `a|b` | Accepted |\n"

    flipped = contents.flip(page, "docs/adr/README.md", "docs/adr/0002-a.md", SUCCESSOR, "Superseded")

    assert flipped == head + "| [0002](0002-a.md) | Use `a|b` | Superseded by [0009](0009-b.md) |\n"
    assert with_new_row(page) == page + "| [0009](0009-b.md) | B | Accepted |\n"


def test_a_new_row_goes_under_no_heading_that_misdescribes_it():
    current, retired = "## Current\n\n- [A](0001-a.md)\n- [A](0002-a.md)\n", "\n## Retired\n\n- [A](0003-old.md)\n"
    by_subject = "## Login\n\n- [A](0001-a.md)\n\n## Storage\n\n- [A](0002-a.md)\n"

    assert with_new_row(current + retired) == current + "- [B](0009-b.md)\n" + retired
    assert with_new_row(by_subject) == by_subject


@pytest.mark.skipif(not shutil.which("adr"), reason="adr-tools is not installed")
def test_adr_tools_still_lists_and_links_its_own_log(bare):
    def adr(*args):
        return bare.run(shutil.which("adr"), *args, VISUAL="true").stdout

    adr("init", "doc/log")
    adr("new", "Use cron")
    adr("new", "Log as JSON")
    bare.commit()

    (proposal,) = bare.store({**NEW, "supersedes": "2", "amends": "3"})

    assert adr("list").split()[-1] == proposal["path"] == "doc/log/0004-queue-jobs-in-postgres.md"
    graph = adr("generate", "graph")
    assert '_4 -> _2 [label="Super' in graph and '_4 -> _3 [label="Amends"' in graph
    successor = adr("new", "-s", "4", "Move jobs to SQS").strip()
    found = {each["path"]: each["superseded_by"] for each in bare.json("list")["records"]}
    assert found[proposal["path"]] == [successor]
