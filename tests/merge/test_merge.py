"""`kb merge`: nothing is lost, the kept file only gains, and every reference follows."""

import random
from difflib import SequenceMatcher

from lessons import BROKEN, codes, decision

from compound_kb import merge
from compound_kb.records.document import Document
from compound_kb.repo.repository import Repo
from compound_kb.text import one_line
from compound_kb.writing.workspace import Workspace

KEEP, DROP = "docs/solutions/locked.md", "docs/solutions/db/busy.md"
KEPT = """\
---
date: 2027-01-05
severity: low
tags: [sqlite]  # by hand
symptoms:
  - database is locked
distinct_from: [busy]
---

# Tests lock the database

## Problem

Workers share one file.

## Fix

- Raise the timeout.
- Give each worker a file.

```sh
pytest -n 4
```
"""
DROPPED = """\
---
date: 2027-02-01
source: 1a2b3c4d
severity: high
keywords: SQLite, xdist
symptom: "gw2: crashed"
paths: [tests/**]
recurred: [2027-02-10 99999999]
---

# Busy database

## Problem

Workers share
one file.

Only on [the build server](../../ci.md), not `[here](x.md)`.

## What didn't work

- Raise the timeout.

## Solution

* Give each worker a file.

```sh
pytest -n 4
```

```python
# not a heading

name = worker_id
```
"""


def test_a_merge_joins_both_and_repoints_all_that_linked(repo):
    repo.write(KEEP, KEPT.replace("\n", "\r\n"))
    repo.write(DROP, DROPPED)
    repo.write("README.md", f"See [busy]({DROP}#problem).\n")
    repo.write(".claude/rules/db.md", f"---\nlesson: {DROP}\n---\n# One file for each worker\n")
    repo.write("docs/kb/failures/again.md", "---\nstatus: pending\nlesson: busy\n---\n# Again\n")
    repo.commit()

    assert "--yes" in repo.kb("merge", "locked", "busy").stdout and repo.status() == ""
    assert repo.json("merge", "locked", "busy", "--yes")["written"]

    merged = repo.read(KEEP)
    meta = Document(merged).meta
    assert (meta["tags"], meta["symptoms"]) == (["sqlite", "xdist"], ["database is locked", "gw2: crashed"])
    assert meta["recurred"] == ["2027-02-01 1a2b3c4d", "2027-02-10 99999999"] and meta["paths"] == ["tests/**"]
    assert meta["severity"] == "low" and "severity: high" in merged and not meta["distinct_from"]
    assert merged.count("\n") == merged.count("\r\n") and "# by hand" in merged and "Busy database" in merged
    assert [merged.count(said) for said in ("Workers share", "pytest -n 4", "Give each", "Raise the")] == [1, 1, 1, 2]
    assert "[the build server](../ci.md), not `[here](x.md)`" in merged
    assert "```python\r\n# not a heading\r\n\r\nname = worker_id\r\n```" in merged
    assert repo.read("README.md") == f"See [busy]({KEEP}#problem).\n"
    assert KEEP in repo.read(".claude/rules/db.md") and "lesson: locked" in repo.read("docs/kb/failures/again.md")
    assert not (repo.root / DROP).exists() and "busy" not in repo.read("CLAUDE.md")
    assert repo.git("diff") == "" and codes(repo, "--staged") == []


def test_what_cannot_merge_is_refused_with_its_cause(repo):
    repo.write(DROP, DROPPED)
    repo.write("docs/solutions/broken.md", BROKEN)
    repo.write("docs/solutions/old.md", "---\nstatus: deprecated\n---\n# Old\n")
    repo.write("docs/adr/0001-redis.md", decision("Queue in Redis"))
    repo.commit()
    repo.write(KEEP, KEPT)
    causes = {"busy": "Both names", "broken": "YAML", "old": "deprecated", "1": "decision", "locked": "git add"}

    for keep, cause in (causes | {"nothing": "No record"}).items():
        assert cause in repo.kb("merge", keep, "busy", "--yes", code=2).stderr
    assert repo.status() == f"?? {KEEP}\n"


def test_no_line_of_a_real_lesson_is_lost(bare, data):
    lessons = [path.read_text(encoding="utf-8") for path in sorted(data.glob("solutions/corpus/*/docs/**/*.md"))]
    sound = [text for text in lessons if not Document(text).flaw]
    chance = random.Random(6)
    for _ in range(40):
        kept, dropped = chance.sample(sound, 2)
        bare.write(KEEP, kept)
        bare.write("docs/solutions/other.md", dropped)
        workspace = Workspace(Repo(str(bare.root)))

        merge.merge(workspace, KEEP, "other")

        merged = Document(workspace.draft.read(KEEP))
        bodies = [[line.text for line in document.lines] for document in (Document(kept), merged)]
        changes = {tag for tag, *_ in SequenceMatcher(None, *bodies, autojunk=False).get_opcodes()}
        assert changes <= {"equal", "insert"} and not merged.flaw
        whole = one_line(merged.text)
        lines = (line.text for section in Document(dropped).sections for line in section.lines)
        assert [line for line in lines if one_line(line).lstrip("-*+0123456789. ") not in whole] == []


def test_steps_and_new_sections_arrive_whole(repo):
    steps = "1. Stop the service\n2. {}\n3. Start the service\n"
    own = "## Rollback\n\n- Tell the team.\n- Restore the backup.\n\n### On macOS\n\nUse launchctl.\n"
    kept = f"# Disk full\n\nUse launchctl.\n\n## Fix\n\n{steps.format('Delete the cache')}\n- Tell the team.\n"
    kept += "\n## Setup\n\n### On macOS\n\nInstall it with brew.\n"
    repo.write("docs/solutions/a.md", kept)
    repo.write("docs/solutions/b.md", f"# Disk full\n\n## Fix\n\n{steps.format('Rotate the logs')}\n{own}")
    repo.commit()

    repo.kb("merge", "a", "b", "--yes")

    joined = kept.replace("## Setup", f"{steps.format('Rotate the logs')}\n## Setup")
    assert repo.read("docs/solutions/a.md") == f"{joined}\n{own}"
