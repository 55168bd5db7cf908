"""With a model extractor, the gate's open questions go to the model in one call."""

import json

import pytest
from conversations import user
from fake_api import FakeApi, converse, failure, judgments, lessons

TOKEN = "ghp_" + "a1B2c3D4e5F6" * 3
STORED = {
    "docs/adr/0001-queue.md": ("Queue background jobs in Redis", "Background jobs are queued in Redis."),
    "docs/adr/0002-uploads.md": ("Keep uploaded images on local disk", "Uploaded images are kept on local disk."),
}
QUEUE, UPLOADS = STORED
DRAFTS = [
    {
        "kind": "decision",
        "title": title,
        "context": "We run on several small servers.",
        "decision": decision,
        "consequences": "Every server needs the same settings.",
        "evidence": [decision],
    }
    for title, decision in [
        ("Queue background jobs in Postgres", "Background jobs are queued in Postgres."),
        ("Keep uploaded videos on local disk", "Uploaded videos are kept on local disk."),
    ]
]


@pytest.fixture
def api(repo):
    """A server that has drafted two decisions, each too near a stored one for the gate to settle."""
    for path, (title, decision) in STORED.items():
        context = f"We run on several small servers. {TOKEN}"
        sections = f"## Status\n\nAccepted\n\n## Context\n\n{context}\n\n## Decision\n\n{decision}\n"
        repo.write(path, f"# {title}\n\n{sections}")
    repo.commit()
    converse(repo, *(user(draft["decision"]) for draft in DRAFTS))
    with FakeApi() as server:
        server.play(lessons(*DRAFTS))
        yield server


def harvest(repo, api):
    return repo.json("harvest", "--extractor", "anthropic", "--yes", **api.env)["proposals"]


def actions(proposals):
    return [proposal["action"] for proposal in proposals]


def test_open_cases_are_judged_in_one_call(repo, api):
    reversal = {"verdict": "opposite", "path": QUEUE, "reason": "Jobs cannot live in both."}
    api.play(judgments(reversal, {"verdict": "new", "reason": "Videos are not images."}))
    proposals = harvest(repo, api)
    assert actions(proposals) == ["supersede", "create"]
    assert "Jobs cannot live in both" in proposals[0]["rationale"]
    assert "superseded" in repo.read(QUEUE).lower()
    cases = [json.loads(line) for line in api.prompts[1].splitlines()[1:]]
    assert [case["records"][0]["path"] for case in cases] == [QUEUE, UPLOADS]
    assert "queued in Redis" in api.prompts[1] and TOKEN not in api.prompts[1]


def test_doubt_and_a_path_that_was_not_offered_leave_questions(repo, api):
    api.play(judgments({"verdict": "unsure"}, {"verdict": "same", "path": "CLAUDE.md"}))
    assert actions(harvest(repo, api)) == ["ask", "ask"]
    assert repo.status() == ""


def test_if_the_judge_fails_the_questions_wait_in_the_inbox(repo, api):
    api.play(*failure(500))
    assert actions(harvest(repo, api)) == ["ask", "ask"]
    assert actions(repo.json("inbox")["proposals"]) == ["ask", "ask"]
    assert repo.status() == ""
