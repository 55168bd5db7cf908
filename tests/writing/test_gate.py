"""Same, opposite, new or unsure, for lessons as short as kb writes them."""

import pytest
from lessons import LOCKED, LOCKED_PATH, PNPM, POSTGRES, REDIS, REDIS_PATH, WEBHOOK, WEBHOOK_PATH, codes

REWORDED = {
    "kind": "solution",
    "title": "Stripe rejects our webhook events",
    "problem": "Every payment event fails verification since the body parser was added.",
    "root_cause": "Middleware parses the payload first, and the signed bytes are lost.",
    "fix": "Check the signature on the raw request body.",
}
OTHER_CAUSE = {
    "kind": "solution",
    "title": "Webhook signatures fail in staging",
    "problem": "Stripe events were rejected in staging.",
    "symptoms": WEBHOOK["symptoms"],
    "root_cause": "Staging was configured with the secret of another endpoint.",
    "fix": "Copy the endpoint's own secret from the dashboard.",
}
UNRELATED = {
    "kind": "solution",
    "title": "Fonts flash on first paint",
    "root_cause": "The stylesheet is loaded after hydration.",
    "fix": "Preload the woff2 files.",
}


@pytest.fixture(scope="module")
def original(module_repo):
    repo = module_repo
    repo.store(LOCKED, WEBHOOK, REDIS, PNPM, {"kind": "convention", "title": "Run the linter before each commit."})
    repo.commit()
    return repo


@pytest.fixture
def stocked(original, tmp_path):
    return original.copy_to(tmp_path)


def verdicts(repo, *candidates):
    return [(each["action"], each["matches"] and each["matches"][0]["path"]) for each in repo.propose(*candidates)]


def test_solutions_are_one_lesson_only_when_cause_and_fix_agree(stocked):
    same, other_cause, unrelated = stocked.propose(REWORDED, OTHER_CAUSE, UNRELATED)

    assert same["action"] == "fold" and same["matches"][0]["path"] == WEBHOOK_PATH
    assert "shared:" in same["rationale"]
    assert other_cause["action"] == "ask" and "same error" in other_cause["rationale"]
    assert unrelated["action"] == "create"


def test_opposite_advice_is_never_folded(stocked):
    opposite = LOCKED | {"fix": "Never give each worker its own database file, named after the worker id."}

    (proposal,) = stocked.propose(opposite)

    assert (proposal["action"], proposal["matches"][0]["path"]) == ("ask", LOCKED_PATH)
    assert "opposite" in proposal["rationale"]


def test_a_convention_is_known_only_when_it_says_the_same(stocked):
    said = [
        "use pnpm never NPM",
        "Use npm, never pnpm.",
        "Run the linter after each commit.",
        "Name branches by ticket.",
    ]

    proposals = stocked.propose(*({"kind": "convention", "title": title} for title in said))

    assert [each["action"] for each in proposals] == ["known", "ask", "ask", "create"]
    assert all("contradicts" in each["rationale"] for each in proposals[1:3])


def test_a_compatible_convention_is_no_duplicate(stocked):
    (proposal,) = stocked.propose({"kind": "convention", "title": "Pin the pnpm version in package.json."})

    # Words cannot show that it only adds to the stored line, so a person is asked.
    assert proposal["action"] == "ask" and "is close to “Use pnpm, never npm.”" in proposal["rationale"]


def test_a_reversal_in_words_is_paired_only_when_one_record_fits(stocked):
    assert verdicts(stocked, POSTGRES | {"reverses": "queueing jobs in Redis"}) == [("supersede", REDIS_PATH)]
    assert verdicts(stocked, POSTGRES) == [("ask", REDIS_PATH)]
    assert verdicts(stocked, POSTGRES | {"reverses": "hosting on Heroku"})[0][0] == "blocked"


def test_check_holds_hand_written_lessons_to_the_same_gate(stocked):
    text = stocked.read(WEBHOOK_PATH)
    stocked.write("docs/solutions/copy.md", text)
    stocked.git("add", "-A")
    assert "copy" in codes(stocked, "--staged", code=1)

    reworded = text.replace(
        "Stripe events were rejected in production", "Our tunnel dropped every payment notice today"
    )
    reworded = reworded.replace(WEBHOOK["title"], "Notices vanish behind the tunnel")
    stocked.write("docs/solutions/copy.md", reworded)
    stocked.git("add", "-A")
    assert "likely-duplicate" in codes(stocked, "--staged", code=0)

    stocked.write("docs/solutions/copy.md", reworded.replace("---\n", f"---\ndistinct_from: {WEBHOOK_PATH}\n", 1))
    stocked.git("add", "-A")
    assert codes(stocked, "--staged", code=0) == ["missing-pointer"]


def test_one_word_in_common_with_a_long_memory_file_is_no_question(repo):
    lines = [f"- Step {word} is logged to its own file." for word in "abcdefghijklmnopqrstuvwxyz"]
    repo.write("CLAUDE.md", "\n".join(["# Notes", "", "When adding fields:", "", "- one intent per commit", *lines]))
    said = ["Do not add dependencies without asking.", "Never commit generated YAML by hand."]

    assert [action for action, _ in verdicts(repo, *({"kind": "convention", "title": each} for each in said))] == [
        "create"
    ] * 2


def test_a_title_that_reports_a_fault_is_no_opposite_advice(repo):
    stuck = {"kind": "solution", "title": "Terraform state lock stuck", "fix": "Run force-unlock with the lock id."}
    repo.store(stuck)

    (proposal,) = repo.propose(stuck | {"title": "Terraform cannot acquire state lock"})

    assert "opposite" not in proposal["rationale"] and proposal["action"] == "fold"
