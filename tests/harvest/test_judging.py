"""With a model extractor, the gate's open questions go to the model in one call."""

import json

import pytest
from conversations import user
from fake_api import FakeApi, converse, failure, judgments, lessons, truncation
from lessons import LOCKED, LOCKED_AGAIN, LOCKED_PATH, PNPM, POSTGRES, REDIS, REDIS_PATH

from compound_kb.harvest.modelled import second_opinion
from compound_kb.records.candidate import Candidate, Judgment, Sighting, Submission
from compound_kb.repo.repository import Repo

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


@pytest.fixture
def judge(repo):
    """A chosen model, with nothing drafted."""
    with FakeApi() as server:
        yield server


def judged(repo, api, *candidates, flags=("--yes",)):
    return repo.propose(*candidates, flags=("--extractor", "anthropic", *flags), **api.env)


def cases_in(prompt):
    return [json.loads(line) for line in prompt.splitlines()[1:]]


@pytest.mark.parametrize(
    ("verdict", "path", "action"),
    [("same", LOCKED_PATH, "fold"), ("new", "", "create"), ("unsure", "", "ask"), ("opposite", LOCKED_PATH, "ask")],
)
def test_a_fold_stands_only_if_the_judge_agrees(repo, judge, verdict, path, action):
    repo.store(LOCKED)
    before = repo.read(LOCKED_PATH)
    judge.play(judgments({"verdict": verdict, "path": path}))

    assert actions(judged(repo, judge, LOCKED_AGAIN)) == [action]
    assert (repo.read(LOCKED_PATH) == before) == (action != "fold")


def test_copies_orders_and_preferences_are_not_sent(repo, judge):
    repo.store(LOCKED, PNPM)
    preference = {"kind": "personal", "title": "Use pnpm for global installs."}

    found = actions(judged(repo, judge, PNPM, LOCKED_AGAIN | {"into": LOCKED_PATH}, preference))

    assert found == ["known", "fold", "ask"] and judge.prompts == []


def test_add_asks_the_judge_which_may_say_amends(repo, judge):
    repo.store(REDIS)
    repo.git("config", "kb.extractor", "anthropic")
    judge.play(judgments({"verdict": "amends", "path": REDIS_PATH, "reason": "Only mail moves."}))

    said = repo.kb("add", "decision", "Queue mail jobs in Postgres", **judge.env).stdout

    assert f"which amends {REDIS_PATH}" in said and "amended_by" in repo.read(REDIS_PATH)
    assert repo.json("show", "1")["status"] == "accepted"
    assert repo.json("status")["background"]["tokens_today"] == 120


def test_add_goes_on_if_the_judge_fails(repo, judge):
    repo.store(REDIS)
    repo.git("config", "kb.extractor", "anthropic")
    judge.play(*failure(401))

    done = repo.kb("add", "decision", POSTGRES["title"], code=1, **judge.env)

    assert "could not judge" in done.stderr and done.stderr.count("\n") == 1 and "--supersedes" in done.stdout


def test_a_judgment_lapses_when_its_record_says_something_else(repo, judge):
    repo.store(LOCKED)
    judge.play(judgments({"verdict": "same", "path": LOCKED_PATH}))
    assert actions(judged(repo, judge, LOCKED_AGAIN, flags=())) == ["fold"]
    assert actions(repo.json("inbox")["proposals"]) == ["fold"]

    repo.write(LOCKED_PATH, repo.read(LOCKED_PATH).replace("named after the worker id", "kept in memory"))

    assert actions(repo.json("inbox")["proposals"]) == ["ask"]


def test_a_long_record_keeps_its_fix_and_errors(repo, judge):
    repo.store(LOCKED)
    story = "We looked at many things that day. " * 400
    repo.write(LOCKED_PATH, repo.read(LOCKED_PATH).replace(LOCKED["problem"], story) + f"\n## Notes\n\n{story}\n")
    judge.play(judgments({"verdict": "unsure"}))

    judged(repo, judge, LOCKED_AGAIN)

    text = cases_in(judge.prompts[0])[0]["records"][0]["text"]
    assert len(text) < 5000 and "left out" in text
    assert all(said in text[:600] for said in (LOCKED["root_cause"], LOCKED["fix"], *LOCKED["symptoms"]))


def test_cases_are_split_if_the_reply_does_not_fit(repo, judge):
    repo.store(LOCKED, REDIS)
    judge.play(truncation(), judgments({"verdict": "same", "path": LOCKED_PATH}), judgments({"verdict": "new"}))

    assert actions(judged(repo, judge, LOCKED_AGAIN, POSTGRES)) == ["fold", "create"]


@pytest.mark.parametrize(("verdict", "action"), [("same", "known"), ("new", "create"), ("unsure", "ask")])
def test_a_shared_record_is_judged_by_its_text(repo, judge, verdict, action):
    repo.git("init", "-q", "../org")
    org = repo.at("../org")
    org.write(REDIS_PATH, f"---\nstatus: accepted\n---\n\n# {REDIS['title']}\n\n## Decision\n\n{REDIS['decision']}\n")
    org.commit()
    repo.write(".kb.toml", f'[shared.org]\nurl = "{org.root}"\n')
    repo.kb("sync", "--trust", org.root)
    judge.play(judgments({"verdict": verdict, "path": f"org:{REDIS_PATH}"}))

    assert actions(judged(repo, judge, POSTGRES)) == [action]
    assert REDIS["decision"] in judge.prompts[0]


class Party:
    """Calls everything new, and keeps what it was sent."""

    def __init__(self):
        self.prompts = []

    def ask(self, system, prompt, schema):
        self.prompts.append(prompt)
        return {"judgments": [{"case": case["case"], "verdict": "new"} for case in cases_in(prompt)]}


class Parties(dict):
    for_agent = dict.get


def test_words_go_only_to_the_party_that_has_seen_them(repo, monkeypatch):
    repo.store(REDIS, LOCKED)
    monkeypatch.chdir(repo.root)
    monkeypatch.setenv("HOME", str(repo.home))
    models = Parties(claude=Party(), codex=Party())

    def said(agent, fields, **more):
        return Submission(Candidate(**fields), [Sighting("2027-03-01", agent)], agent=agent, **more)

    images = {"kind": "decision", "title": "Serve images from Fastly", "decision": "Thumbnails use the zebra cache."}
    submissions = [
        said("codex", images),
        said(
            "claude",
            images | {"title": "Serve large original images from Akamai", "decision": "Originals use the edge."},
        ),
        said("claude", POSTGRES),
        said("codex", LOCKED_AGAIN, judgment=Judgment("unsure", "", "")),
        said("codex", REDIS | {"title": "Queue reports in Redis", "decision": "Nightly reports are queued too."}),
        said("cursor", REDIS | {"title": "Queue invoices in Redis", "decision": "Invoices are queued too."}),
    ]

    proposals, failed = second_opinion.planned(Repo(), submissions, models)

    (to_claude,), (to_codex,) = models["claude"].prompts, models["codex"].prompts
    assert "Postgres" in to_claude and not any(word in to_claude for word in ("zebra", "Fastly", "Nightly", "Invoices"))
    assert "Nightly" in to_codex and len(cases_in(to_codex)) == 1 and "Postgres" not in to_codex
    assert not failed and [each.action for each in proposals] == ["create", "ask", "create", "fold", "create", "ask"]


@pytest.mark.parametrize(("verdict", "path", "action"), [("new", "", "create"), ("opposite", REDIS_PATH, "ask")])
def test_two_choices_of_one_batch_wait_unless_the_judge_lets_both_stand(repo, judge, verdict, path, action):
    judge.play(judgments({"verdict": verdict, "path": path}))

    assert actions(judged(repo, judge, REDIS, POSTGRES)) == [action] * 2
