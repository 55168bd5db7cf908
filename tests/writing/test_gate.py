"""Same, opposite, new or unsure, for lessons as short as kb writes them."""

import pytest
from lessons import LOCKED, LOCKED_PATH, PNPM, POSTGRES, REDIS, REDIS_PATH, WEBHOOK, WEBHOOK_PATH, codes

REWORDED = {
    "kind": "solution",
    "title": "Stripe rejects our webhook events",
    "problem": "Every payment event fails verification since the body parser was added.",
    "root_cause": "Middleware parses the payload, and the signed bytes are gone.",
    "fix": "Verify signatures on the raw body of the request.",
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

    assert proposal["action"] == "create"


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


def actions(repo, *candidates):
    """Each in a batch of its own, so that they cannot match each other."""
    return [repo.propose(each)[0]["action"] for each in candidates]


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"root_cause": f"{LOCKED['root_cause']} The network mount drops locks.", "symptoms": []}, "network"),
        ({"fix": "Give each worker its own database file, and switch on write-ahead logging."}, "logging"),
        ({"root_cause": "Every worker opens the same SQLite file, and SQLite never allows one writer."}, "opposite"),
        (
            {
                "root_cause": "Every worker opens the same SQLite lockfile, and SQLite allows one writer at a time.",
                "fix": "Give each worker its own database lockfile, named after the worker id.",
            },
            "lockfile",
        ),
    ],
)
def test_a_fold_needs_the_record_to_hold_both_cause_and_fix(stocked, changes, reason):
    before = stocked.read(LOCKED_PATH)

    (proposal,) = stocked.propose(LOCKED | changes)

    assert (proposal["action"], proposal["matches"][0]["path"]) == ("ask", LOCKED_PATH)
    assert reason in proposal["rationale"] and stocked.read(LOCKED_PATH) == before


def test_the_same_error_with_the_same_fix_is_a_recurrence_however_its_cause_is_told(stocked):
    again = LOCKED | {"title": "Nightly run broke", "root_cause": "Parallel processes contend for one SQLite file."}

    assert actions(stocked, again, again | {"root_cause": "", "problem": "It hung on Friday."}) == ["fold", "fold"]


def test_words_scattered_over_a_long_record_prove_nothing(repo):
    filler = [" ".join(f"{stem}{letter}" for letter in "bcfghjklmnpqrtvwxz" * 4) for stem in ("lo", "mi", "nu", "pa")]
    words = ["The proxy caches.", "A tenant has a header.", "Each response varies.", "Purge the edge key."]
    body = "\n\n".join(part for pair in zip(words, filler, strict=True) for part in pair)
    repo.write("docs/solutions/edge.md", f"# Notes on the edge\n\n## Solution\n\n{body}\n")
    scattered = {
        "kind": "solution",
        "title": "Tenant response in the proxy",
        "root_cause": "The proxy caches a response without the tenant header in its key.",
        "fix": "Vary the edge key on the tenant header, and purge the proxy.",
    }

    assert actions(repo, scattered)[0] in ("ask", "create")


def test_a_number_or_the_order_of_words_makes_another_record(repo):
    def decided(title):
        return {"kind": "decision", "title": title, "context": "Audits and costs pull apart.", "decision": title}

    def checklist(title):
        return {"kind": "checklist", "title": title, "steps": ["Run the smoke tests."]}

    def term(text):
        return {"kind": "term", "title": "Small tenant", "text": text}

    stored = [
        decided("Retain logs for 30 days"),
        decided("Move sessions from Redis to Postgres"),
        checklist("Upgrade to Node 18"),
        checklist("Before a release"),
        term("A customer with up to 50 seats."),
    ]
    repo.store(*(each | {"new": True} for each in stored))
    others = [
        decided("Retain logs for 90 days"),
        decided("Move sessions from Postgres to Redis"),
        checklist("Upgrade to Node 20"),
        checklist("After a release"),
        term("A customer with up to 20 seats."),
    ]

    assert [each["action"] for each in repo.propose(*stored)] == ["known"] * 5
    assert [each["action"] for each in repo.propose(*others)] == ["ask"] * 5
