"""Decision logs that are not one markdown file each: folders, reStructuredText, AsciiDoc and a single file."""

import re
from functools import partial

import pytest

from compound_kb.errors import KbError
from compound_kb.records.decisions import editing, names
from compound_kb.records.decisions.forms import reading, views
from compound_kb.records.document import Document

RST = """\
.. _ADR-{n}:

{n}. {title}
##############################

Status
******

Accepted

Context
*******

Run it like this::

    Status: rejected

Decision
********

We use ``{title}``.
"""
ADOC = """\
= ADR-{n}: {title}
:toc:
:status: Accepted
:date: 2024-02-0{n}

== Context

----
Status: rejected
----

== Decision

We use `{title}`.
"""
ONE_FILE = """\
# Decisions

| ADR | Title | Status |
| --- | --- | --- |
| [ADR-001](#adr-001-queue-in-redis) | Queue in Redis | Accepted |
| [ADR-002](#adr-002-trace-with-zipkin) | Trace with Zipkin | Accepted |

## ADR-NNN: Title

- **Status:** Proposed

## ADR-001: Queue in Redis

- **Date:** 2024-02-01
- **Status:** Accepted
- **Why:** Jobs get lost.
- **Decision:** Jobs wait in Redis.

---

## ADR-002: Trace with Zipkin

- **Date:** 2024-02-02
- **Status:** Accepted
- **Why:** Calls cross services.
- **Decision:** Spans go to Zipkin.
"""
TITLES = {1: "Queue in Redis", 2: "Trace with Zipkin"}
ADD = ("add", "decision", "Queue in Postgres", "--context", "One server fewer.")


def _read(path, text):
    return [record for record, _ in reading.read("decision", path, path.removeprefix("log/"), Document(text))]


def _adopt(bare, files):
    for path, text in files.items():
        bare.write(path, text)
    bare.commit()
    bare.kb("init", "--yes")
    bare.commit()


def _numbered(pattern, form):
    return {pattern.format(n=n): form.format(n=n, title=title) for n, title in TITLES.items()}


def _serves_everywhere(repo, old, new):
    listed = {each["path"]: each for each in repo.json("list")["records"]}
    assert (listed[old]["status"], listed[old]["superseded_by"]) == ("superseded", [new])
    assert listed[new]["title"] == "Queue in Postgres"
    assert repo.json("show", "3")["path"] == new
    assert new in repo.kb("search", "Postgres").stdout
    assert new in repo.read("CLAUDE.md") and old not in repo.read("CLAUDE.md")
    assert repo.json("check")["findings"] == []
    assert "Queue in Postgres" in repo.kb("review", "HEAD").stdout


@pytest.mark.parametrize(
    ("suffix", "before", "after"),
    [
        ("rst", "====\nUse\n====\n\n:Status: Accepted\n", ":Status: Superseded by `2. B <2-b.rst>`__\n"),
        ("rst", "Use\n===\n\nStatus\n------\nAccepted, see :ref:`x`\n", "`__; was: Accepted, see :ref:`x`\n"),
        ("rst", "Use\n===\n\nStatus\n   Accepted\n", "Status\n   Superseded by `2. B <2-b.rst>`__\n"),
        ("rst", "Use\n===\n\n.. list-table::\n\n   * - Status\n     - Accepted\n", "     - Superseded by `2"),
        ("rst", "Use\n===\n\n====== ========\nStatus Accepted\n====== ========\n", "Status Superseded by `2"),
        ("rst", "Use\n===\n\nWords.", "Use\n===\n\nStatus: Superseded by `2. B <2-b.rst>`__\n\nWords."),
        ("adoc", "= Use\n\n== Status\n\nACCEPTED\n", "\nSUPERSEDED by xref:2-b.adoc[2. B]\n"),
        (
            "adoc",
            "= Use\n\n*Status:* Accepted +\n*Date:* 2024-01-01\n",
            "*Status:* Superseded by xref:2-b.adoc[2. B] +\n",
        ),
        ("adoc", "= Use\n\nStatus:: Accepted\n", "Status:: Superseded by xref:2-b.adoc[2. B]\n"),
        ("adoc", "= Use\n\n|===\n|Status\n|Accepted\n|===\n", "|Status\n|Superseded by xref:2-b.adoc[2. B]\n|===\n"),
        ("adoc", "= Use\nAnn\n:toc:\n\nWords.\n", ":toc:\n\nStatus: Superseded by xref:2-b.adoc[2. B]\n\nWords.\n"),
    ],
)
def test_a_flip_is_made_in_the_markup_and_keeps_line_endings(suffix, before, after):
    path, successor = f"log/1-a.{suffix}", editing.Mention(f"log/2-b.{suffix}", "2. B", "2")
    retire = partial(editing.retire, path=path, successor=successor, word="Superseded")
    flipped = views.edited(before, path, retire)
    assert after in flipped
    [record] = _read(path, flipped)
    assert (record.title, record.status, record.superseded_by) == ("Use", "superseded", [f"2-b.{suffix}"])
    assert views.edited("\ufeff" + before.replace("\n", "\r\n"), path, retire) == "\ufeff" + flipped.replace(
        "\n", "\r\n"
    )


def test_a_drawn_table_is_read_and_not_edited():
    text = "Use\n===\n\n+--------+----------+\n| Status | Accepted |\n+--------+----------+\n"
    assert _read("log/1-a.rst", text)[0].status == "accepted"
    with pytest.raises(KbError, match=r"1-a\.rst.*aligned.*by hand"):
        views.edited(
            text, "log/1-a.rst", partial(editing.retire, path="log/1-a.rst", successor=None, word="Deprecated")
        )


def test_words_do_not_become_directives():
    said = "# T\n\n## Context\n\n.. include:: secret\n\ninclude::secret[]\n\n:a: b\n\npass:[x] +++y+++ {z} *.py it_\n"
    assert views.markup_of("a.rst", "").imitated(said).splitlines()[6::2] == [
        "\\ .. include:: secret",
        "include::secret[]",
        "\\ :a: b",
        "pass:[x] +++y+++ {z} \\*.py it\\_",
    ]
    assert views.markup_of("a.adoc", "").imitated(said).splitlines()[4::2] == [
        "{empty}.. include{two-colons} secret",
        "{empty}include::secret[]",
        "{empty}:a: b",
        "\\pass:[x] {plus}{plus}{plus}y{plus}{plus}{plus} \\{z} *.py it_",
    ]


def test_a_number_is_found_in_a_file_a_folder_or_an_anchor():
    numbers = {
        "log/0007-a.rst": 7,
        "log/0007-a/README.md": 7,
        "log/adr-7/adr-7.adoc": 7,
        "log/0007-a.pdf": 7,
        "DECISIONS.md#d-7-a": 7,
        "log/0007-c#.md": 7,
        "log/0007-a.png": None,
        "log/2024/README.md": None,
        "log/0007-a/notes.md": None,
    }
    assert {path: names.number_of(path) for path in numbers} == numbers
    assert _read("log/01-storage/README.md", "# Storage\n\n- [One](0001-one.md)\n") == []


@pytest.mark.parametrize(
    "text",
    [
        "# Log\n\n## 2024-02-01 — Use Redis\n\nA.\n\n### 1. Option\n\nNo.\n\n## 2024-02-02 — Use Zipkin\n\nB.\n",
        "# Log\n\n## 1. Storage\n\n### D-1: Use Redis (2024-02-01)\n\nA.\n\n### D-2: Use Zipkin (2024-02-02)\n\nB.\n",
        "# Log\n\n## Use Redis\n\nDate: 2024-02-01\n\n### Decision\n\nYes.\n\n## Use Zipkin\n\nDate: 2024-02-02\n",
        "# Log\n\n## 2024-02-01\n\n### Use Redis\n\nFast.\n\n## 2024-02-02\n\n### Use Zipkin\n\nSmall.\n",
        "| # | Date | Decision |\n|---|---|---|\n| 1 | 2024-02-01 | Use Redis |\n| 2 | 2024-02-02 | Use Zipkin |\n",
        "# Log\n\n- 2024-02-01: Use Redis. It is fast.\n- **2024-02-02** Use Zipkin.\n",
    ],
)
def test_the_entries_of_one_file_are_told_apart(text):
    for saved in (text, "\ufeff" + text.replace("\n", "\r\n")):
        found = [(record.title, record.date) for record in _read("DECISIONS.md", saved)]
        assert found == [("Use Redis", "2024-02-01"), ("Use Zipkin", "2024-02-02")]


def test_a_folder_for_each_decision(bare):
    form = "# {n}. {title}\n\n## Status\n\nAccepted\n\n## Decision\n\nWe do.\n"
    log = "docs/developer/decision-records"
    index = "- [Queue in Redis](0001-x/)\n- [Trace with Zipkin](0002-x/)\n"
    _adopt(bare, _numbered(log + "/000{n}-x/README.md", form) | {f"{log}/README.md": index})
    bare.kb(*ADD, "--supersedes", f"{log}/0001-x")
    assert "Superseded by [3. Queue in Postgres](../0003-queue-in-postgres/README.md)" in bare.read(
        f"{log}/0001-x/README.md"
    )
    assert bare.read(f"{log}/README.md") == index + "- [Queue in Postgres](0003-queue-in-postgres/)\n"
    _serves_everywhere(bare, f"{log}/0001-x/README.md", f"{log}/0003-queue-in-postgres/README.md")


def test_a_sphinx_log(bare):
    index = "Log\n===\n\n.. toctree::\n   :maxdepth: 1\n\n   0001-x\n   0002-x\n"
    files = _numbered("docs/decisions/000{n}-x.rst", RST) | {"docs/conf.py": "", "docs/decisions/index.rst": index}
    _adopt(bare, files)
    bare.kb(*ADD, "--supersedes", "1")
    old, new = "docs/decisions/0001-x.rst", "docs/decisions/0003-queue-in-postgres.rst"
    flipped = "Superseded by :doc:`3. Queue in Postgres <0003-queue-in-postgres>`"
    assert bare.read(old) == files[old].replace("Accepted", flipped)
    assert bare.read(new).startswith("3. Queue in Postgres\n####################\n")
    assert "Status\n******\n\nAccepted\n\nSupersedes :doc:`1. Queue in Redis <0001-x>`\n" in bare.read(new)
    assert bare.read("docs/decisions/index.rst") == index + "   0003-queue-in-postgres\n"
    _serves_everywhere(bare, old, new)


def test_an_asciidoc_log(bare):
    _adopt(bare, files := _numbered("dev/adr/000{n}-x.adoc", ADOC))
    bare.kb(*ADD, "--supersedes", "1")
    old, new = "dev/adr/0001-x.adoc", "dev/adr/0003-queue-in-postgres.adoc"
    flipped = "Superseded by xref:0003-queue-in-postgres.adoc[ADR-3: Queue in Postgres]"
    assert bare.read(old) == files[old].replace("Accepted", flipped)
    assert bare.read(new).startswith("= ADR-3: Queue in Postgres\n:status: Accepted\n:date: ")
    _serves_everywhere(bare, old, new)


def test_a_single_file(bare):
    _adopt(bare, {"DECISIONS.md": ONE_FILE})
    bare.kb(*ADD, "--supersedes", "1")
    today, link = bare.json("show", "3")["date"], "(#adr-003-queue-in-postgres)"
    assert bare.read("DECISIONS.md") == (
        ONE_FILE.replace("Redis | Accepted", f"Redis | Superseded by [003]{link}")
        .replace("Zipkin | Accepted |\n", f"Zipkin | Accepted |\n| [ADR-003]{link} | Queue in Postgres | Accepted |\n")
        .replace("Accepted\n- **Why:** Jobs", f"Superseded by [ADR-003: Queue in Postgres]{link}\n- **Why:** Jobs")
        + f"\n---\n\n## ADR-003: Queue in Postgres\n\n- **Date:** {today}\n- **Status:** Accepted\n"
        "- **Supersedes:** [ADR-001: Queue in Redis](#adr-001-queue-in-redis)\n"
        "- **Why:** One server fewer.\n- **Decision:** Queue in Postgres\n"
    )
    assert "Redis" not in bare.kb("show", "2").stdout
    _serves_everywhere(bare, "DECISIONS.md#adr-001-queue-in-redis", "DECISIONS.md#adr-003-queue-in-postgres")

    bare.git("switch", "-c", "other")
    bare.commit()
    bare.git("switch", "-")
    bare.kb("add", "decision", "Bill monthly", "--new")
    assert "## ADR-004: Bill monthly" in bare.read("DECISIONS.md")
    bare.write("DECISIONS.md", bare.read("DECISIONS.md").replace("ADR-004", "ADR-002"))
    assert re.search(r"DECISIONS.md:\d\d.*Number 2 is taken", bare.kb("check", code=1).stdout)


def test_a_table_is_read_and_a_write_to_it_is_refused(bare):
    _adopt(bare, {"docs/decisions.md": "| ID | Decision | Why |\n|---|---|---|\n| D-7 | Queue in Redis | Speed |\n"})
    assert bare.json("show", "7")["title"] == "Queue in Redis"
    assert "Add it by hand" in bare.kb(*ADD, "--new", code=1).stdout
    assert not bare.status()
    bare.write(".kb.toml", bare.read(".kb.toml").replace("docs/decisions.md", "docs/adr"))
    bare.kb(*ADD, "--new")
    assert bare.json("show", "8")["path"] == "docs/adr/0008-queue-in-postgres.md"
    assert bare.json("show", "7")["title"] == "Queue in Redis"


def test_a_log_with_bare_carriage_returns_is_found_and_not_edited(bare):
    files = _numbered("api/notes/000{n}-x.adoc", ADOC) | {"DECISIONS.md": ONE_FILE}
    _adopt(bare, {path: text.replace("\n", "\r") for path, text in files.items()})
    assert sorted(each["title"] for each in bare.json("list")["records"]) == sorted([*TITLES.values()] * 2)
    assert bare.kb("check").stdout.count("CR alone") == 3
    assert "CR alone" in bare.kb(*ADD, "--new", code=1).stdout
    assert not bare.status()


def test_the_audit_mends_a_pair_across_logs_by_path(bare):
    old = "api/docs/adr/0001-x.md"
    later = ONE_FILE.replace("- **Why:** Calls", f"- **Supersedes:** [Old]({old})\n- **Why:** Calls")
    _adopt(bare, {"DECISIONS.md": later, old: "---\nstatus: accepted\n---\n\n# Trace by hand\n"})
    bare.kb("audit", "--fix", "--yes")
    assert "superseded by DECISIONS.md#adr-002-trace-with-zipkin" in bare.read(old)
    assert bare.json("check")["findings"] == []


def test_a_decomposed_heading_and_a_no_break_space_read_as_clean_ones(bare):
    entries = "".join(f"## ADR-{n}: Cafe\u0301 {n}\n\nStatus: Accepted\n\nWhy.\n\n" for n in (1, 2))
    adoc = "=\u00a01. Queue jobs\n\n== Status\n\nAccepted\n\n== Context\n\nSlow.\n\n== Decision\n\nRedis.\n"
    _adopt(bare, {"DECISIONS.md": f"# Decisions\n\n{entries}", "api/docs/adr/0001-q.adoc": adoc})

    titles = {record["path"]: record["title"] for record in bare.json("list")["records"]}

    assert "DECISIONS.md#adr-1-caf\u00e9-1" in titles and titles["api/docs/adr/0001-q.adoc"] == "Queue jobs"
