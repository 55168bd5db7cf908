"""What is shown before a write is all that the write stages."""

import json

import pytest
from lessons import LOCKED, LOCKED_AGAIN, LOCKED_PATH, PNPM, POSTGRES, REDIS, REDIS_PATH, WEBHOOK, WEBHOOK_PATH

FAILURE = {"kind": "failure", "title": "Shared one database again", "fix_rule": "One file each.", "lesson": LOCKED_PATH}
RULE = {"kind": "rule", "title": "Indent with tabs.", "paths": ["web/**"]}
TERM = {"kind": "term", "title": "Tenant", "text": "One paying organisation."}


def signed(diff, sign):
    return sorted(line for line in diff.splitlines() if line.startswith(sign) and not line.startswith(sign * 3 + " "))


@pytest.mark.parametrize("stored", [(), (LOCKED, REDIS)], ids=["first lessons", "fold and supersede"])
def test_the_diffs_shown_are_the_lines_staged(repo, stored):
    repo.write("CLAUDE.md", "# Notes\n")
    repo.write("AGENTS.md", "# Agents\n")
    repo.commit()
    if stored:
        repo.store(*stored)
        repo.commit()
    own = [LOCKED_AGAIN, POSTGRES | {"supersedes": [REDIS_PATH]}] if stored else [LOCKED, REDIS]
    batch = [PNPM, WEBHOOK, *own, RULE, TERM, FAILURE]

    printed = repo.kb("harvest", "--candidates", "-", "--dry-run", stdin=json.dumps(batch)).stdout
    diffs = [each["diff"] for each in repo.propose(*batch)]
    assert all(each["written"] for each in repo.store(*batch))

    staged = repo.git("diff", "--cached", "--no-renames")
    for sign in "+-":
        assert signed("".join(diffs), sign) == signed(staged, sign)
    assert signed("\n".join(line.removeprefix("    ") for line in printed.splitlines()), "+") == signed(staged, "+")
    pointer = f"- {WEBHOOK_PATH}"
    assert [sum(pointer in line for line in signed(diff, "+")) for diff in diffs] == [0, 2, 0, 0, 0, 0, 0]


def test_the_skill_of_kb_itself_is_no_record(repo):
    repo.kb("init", "--yes")
    assert ".claude/skills/kb-retro/SKILL.md" in repo.staged()

    assert repo.json("list", "--kind", "skill")["records"] == [] and repo.json("search", "retro")["results"] == []
    (proposal,) = repo.propose({"kind": "skill", "title": "Retro", "text": "Run a retro.", "steps": ["List lessons."]})
    assert proposal["matches"] == []
    for command in ("review", "audit", "status"):
        assert "kb-retro" not in repo.kb(command, "--json", code=None).stdout
