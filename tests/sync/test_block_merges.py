"""The pointer block under plain git, and the block of release 1."""

import block_merges
import pytest
from lessons import LOCKED, LOCKED_PATH, WEBHOOK, WEBHOOK_PATH, codes

from compound_kb.writing import pointer_reading


@pytest.mark.parametrize("size", [0, 45, 90, 140, 400])
def test_two_new_lessons_seldom_conflict_and_both_are_named(module_repo, size):
    records = block_merges.made_up(size + 8)
    results = list(block_merges.merges(module_repo, records[8:], records[:8]))
    clean = [(pair, text) for pair, text in results if text]

    assert len(clean) > len(results) * 0.9
    for pair, text in clean:
        assert {each.path for each in pair} <= pointer_reading.targets(text, (each.path for each in records)).keys()


def test_the_first_two_lessons_merge_and_need_no_sync(repo):
    repo.kb("init", "--yes", "--no-hooks")
    repo.commit()
    for branch, lesson in (("one", LOCKED), ("two", WEBHOOK)):
        repo.git("switch", "-qc", branch, "main")
        repo.store(lesson)
        repo.commit()

    repo.git("merge", "-q", "one")

    assert codes(repo) == [] and repo.json("sync")["staged"] == []


def test_a_block_of_release_1_is_accepted_in_each_form_and_upgraded(repo):
    repo.store(LOCKED, WEBHOOK)
    for old in (
        f"**testing**\n\n* Tests lock →\n  `{LOCKED_PATH}`\n\n* Webhooks → `{WEBHOOK_PATH}`",
        "In `docs/solutions/`:\n\n- parallel-tests\\*\n\n- webhook-signatures-fail-after-json-parsing.md: “No\n  luck”",
        "**testing** (lock, sqlite): `grep -rilE '^\\W*testing' docs/solutions`",
    ):
        repo.write("CLAUDE.md", f"# Notes\n\n<!-- kb:begin -->\n## Learned\n\n{old}\n<!-- kb:end -->\n")
        assert codes(repo) == []
    repo.commit()

    repo.store({"kind": "convention", "title": "Use pnpm."})

    assert pointer_reading.targets(repo.read("CLAUDE.md")).keys() == {LOCKED_PATH, WEBHOOK_PATH}


def test_without_spacers_the_block_is_a_plain_list(repo):
    repo.write(".kb.toml", "[pointers]\nspacers = 0\n")
    repo.store(WEBHOOK, LOCKED)

    listed = repo.read("CLAUDE.md").split("```")[1].splitlines()[1:]

    assert [line for line in listed if not line.startswith("  ")] == [f"- {LOCKED_PATH}", f"- {WEBHOOK_PATH}"]
    assert codes(repo) == [] and repo.json("sync")["staged"] == []


def test_a_new_section_goes_above_the_block(repo):
    repo.store(LOCKED)
    repo.store({"kind": "convention", "title": "Use pnpm."})
    repo.store({"kind": "convention", "title": "Store money as cents."})

    assert "\n\n## Conventions\n\n- Use pnpm.\n- Store money as cents.\n\n<!-- kb:begin -->" in repo.read("CLAUDE.md")


def test_a_memory_file_whose_lines_end_in_cr_is_not_written_to(repo):
    repo.write("CLAUDE.md", "# Notes\r\r- Use pnpm.\r")
    repo.commit()

    assert "CR alone" in repo.kb("add", "convention", "Use pnpm.", code=2).stderr and repo.status() == ""


def test_a_conflict_in_the_block_names_the_setting_that_makes_it_rare(repo):
    repo.write(".kb.toml", "[pointers]\nspacers = 0\n")
    repo.kb("init", "--yes", "--no-hooks")
    repo.commit()
    for branch, lesson in (("one", LOCKED), ("two", WEBHOOK)):
        repo.git("switch", "-qc", branch, "main")
        repo.store(lesson)
        repo.commit()
    repo.git("merge", "-q", "one", code=1)

    assert "spacers = 99" in repo.kb("sync").stderr and repo.kb("sync").stderr == ""
