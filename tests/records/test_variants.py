"""A file as people really save it gives the same result as a clean one, or a message that names the cause."""

import json

import pytest
from conversations import agent, claude, user
from lessons import LOCKED

from compound_kb.clients import reading
from compound_kb.records import intake
from compound_kb.repo.settings import Settings

SAVINGS = {
    "clean": str,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "bom": lambda text: f"\ufeff{text}",
    "no-final-newline": str.rstrip,
    "blank-lines-around": lambda text: f"\n\n{text}\n\n",
    "trailing-spaces": lambda text: text.replace("\n", "  \n"),
}
TYPINGS = {
    "capitals": lambda text: text.replace("date:", "Date:").replace("Status", "STATUS").replace("title:", "Title:"),
    "pasted-spaces": lambda text: text.replace("# ", "#\xa0").replace(":** ", ":**\xa0"),
    "date-in-words": lambda text: text.replace("2026-03-14", "March 14, 2026"),
    "date-with-slashes": lambda text: text.replace("2026-03-14", "2026/03/14"),
    "timestamp": lambda text: text.replace("2026-03-14", "2026-03-14T09:30:00Z"),
}
RECORDS = {
    "docs/solutions/{name}.md": ("---\ntitle: Café cron\ndate: 2026-03-14\nstatus: deprecated\n---\n\nWords.\n"),
    "docs/adr/0001-{name}.md": "# 1. Café cron\n\nDate: 2026-03-14\n\n## Status\n\nDeprecated\n",
    "docs/adr/0002-{name}.md": "# Café cron\n\n- **Status:** deprecated\n- **Date:** 2026-03-14\n",
}


def test_a_record_reads_the_same_however_it_was_saved_or_typed(repo):
    for name, change in (SAVINGS | TYPINGS).items():
        for path, text in RECORDS.items():
            repo.write(path.format(name=name), change(text))

    records = repo.json("list", LC_ALL="C", LANG="C", PYTHONUTF8="0", PYTHONCOERCECLOCALE="0")["records"]

    assert len(records) == len(SAVINGS | TYPINGS) * len(RECORDS)
    for each in records:
        assert (each["title"], each["date"], each["status"]) == ("Café cron", "2026-03-14", "deprecated"), each["path"]


@pytest.mark.parametrize(
    ("content", "says"),
    [("# Café\n\nWords.\n".encode("utf-16"), "Save it as UTF-8"), (b"# Cron\r\rWords.\r", "end in CR alone")],
)
def test_a_record_that_cannot_be_read_whole_says_why(repo, content, says):
    repo.write("docs/solutions/cron.md", content)

    assert says in " ".join(repo.kb("check", code=None).stdout.split())


@pytest.mark.parametrize("saved", SAVINGS.values(), ids=SAVINGS)
def test_settings_candidates_and_transcripts_read_the_same(tmp_path, saved):
    assert Settings(saved('format = 1\n[solutions]\npath = "café"\n')).get("solutions", "path") == "café"

    batch = json.dumps({"candidates": [LOCKED]}, indent=2)
    assert intake.read_batch(saved(batch).encode(), "batch.json", "/project")[0].candidate.filled() == LOCKED

    path = claude(tmp_path / "one.jsonl", user("Use pnpm in the café."), agent("Noted."))
    path.write_bytes(saved(path.read_bytes().decode()).encode())
    assert [event.text for event in reading.read(path, "/project").events] == ["Use pnpm in the café.", "Noted."]
