"""Two proposals of one batch that contradict each other."""

import json

import pytest
from lessons import LOCKED, PNPM, POSTGRES, REDIS, WEBHOOK

NPM = {"kind": "convention", "title": "Use npm, never pnpm."}
NO_REDIS = {"kind": "convention", "title": "Never queue background jobs in Redis."}
SHARED_FILE = {"kind": "convention", "title": "Do not give each worker its own database file."}
TENANT = {"kind": "term", "title": "Tenant", "text": "A paying organisation."}
PAIRS = {
    "conventions": (PNPM, NPM),
    "rule and convention": (PNPM | {"paths": ["web/**"]}, NPM),
    "solutions": (LOCKED, LOCKED | {"title": "Workers lose fixtures", "fix": SHARED_FILE["title"]}),
    "two amounts": (LOCKED | {"fix": "Run at most 4 workers."}, LOCKED | {"fix": "Run at most 2 workers."}),
    "two choices": (REDIS, POSTGRES),
    "decisions": (REDIS, {"kind": "decision", "title": "Do not queue jobs in Redis", "context": "It lost mail."}),
    "decision and convention": (REDIS, NO_REDIS),
    "convention and solution": (SHARED_FILE, LOCKED),
    "terms": (TENANT, TENANT | {"text": "One database schema."}),
}


def harvest(repo, *candidates):
    batch = json.dumps({"candidates": candidates})
    return repo.json("harvest", "--candidates", "-", "--yes", stdin=batch)["proposals"]


@pytest.mark.parametrize("pair", PAIRS.values(), ids=PAIRS)
def test_both_wait_and_each_names_the_other(repo, pair):
    one, unrelated, other = harvest(repo, pair[0], WEBHOOK, pair[1])

    assert [each["action"] for each in (one, unrelated, other)] == ["ask", "create", "ask"]
    assert other["id"] in one["rationale"] and one["id"] in other["rationale"]
    assert [each["written"] for each in (one, unrelated, other)] == [False, True, False]


@pytest.mark.parametrize("verb", ["accept", "drop"])
def test_answering_one_settles_the_pair(repo, verb):
    pnpm, npm = harvest(repo, PNPM, NPM)
    assert "contradicts the proposed: Use npm, never pnpm." in repo.kb("inbox").stdout
    assert not any(each["written"] for each in repo.json("inbox", "accept", "--all", code=1)["proposals"])

    repo.kb("inbox", verb, pnpm["id"])

    (left,) = repo.json("inbox")["proposals"]
    assert (left["id"], left["action"]) == (npm["id"], "ask" if verb == "accept" else "create")


def test_a_repeat_of_one_side_waits_too(repo):
    proposals = harvest(repo, REDIS, REDIS | {"title": "Queue jobs in Redis."}, POSTGRES)

    assert [each["action"] for each in proposals] == ["ask"] * 3


def test_a_declared_reversal_and_rules_for_separate_folders_are_no_clash(repo):
    reversal = harvest(repo, REDIS, POSTGRES | {"reverses": "queueing jobs in Redis"})
    rules = harvest(repo, PNPM | {"paths": ["web/**"]}, NPM | {"paths": ["legacy/**"]})

    assert [each["action"] for each in reversal] == ["create", "supersede"]
    assert rules[0]["written"]


def test_what_the_store_says_already_stays_known(repo):
    repo.store(PNPM)

    assert [each["action"] for each in harvest(repo, NPM, PNPM)] == ["ask", "known"]
