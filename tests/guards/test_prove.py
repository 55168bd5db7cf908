"""`kb prove`, and drafting a guard from a lesson."""

import pytest
from guarding import LESSON, NAIVE, SCRIPT, VERIFY, codes, guard_file, guarded, lesson

from compound_kb.errors import KbError
from compound_kb.guards import definition
from compound_kb.guards.drafting.cases import draft
from compound_kb.model.client import Meter, Model
from compound_kb.repo.repository import Repo
from compound_kb.search.views import WorkingView


@pytest.fixture
def fixed(repo):
    guarded(repo).write("src/old.py", repo.read("src/old.py").replace("utcnow()", "now(UTC)"))
    repo.commit("Fix naive time")
    return repo


def drafted(sandbox, ref, fix="", model=None):
    repo = Repo(str(sandbox.root))
    ((candidate, account),) = draft(repo, WorkingView(repo).catalog.find(ref), fix, model)
    return definition.built(definition.facts_of(candidate)), account


def test_a_guard_is_proven_on_its_fix_and_measured_on_tree_and_history(fixed):
    guard_file(fixed, "naive-time", NAIVE)
    fixed.write("src/later.py", "\nutcnow()\n")
    fixed.commit()

    (proof,) = fixed.json("prove", "naive-time", "--fix", "HEAD^")["proofs"]

    assert proof["status"] == "proven" and proof["fix"]["fires_before"] and proof["fix"]["passes_after"]
    assert proof["tree"] == {"checked": 2, "refused": ["src/later.py:2"]}
    assert (proof["history"]["checked"], len(proof["history"]["refused"])) == (4, 2)
    assert "does not fire on the code before" in fixed.kb("prove", LESSON, "--fix", "HEAD", code=1).stdout
    assert "not a commit" in fixed.kb("prove", "--fix", "nowhere", code=2).stderr

    guard_file(fixed, "bare", {"type": "forbid", "pattern": "x"})
    guard_file(fixed, "wrong", NAIVE | {"good": ["utcnow()"]})
    assert [each["status"] for each in fixed.json("prove", code=1)["proofs"]] == ["unproven", "proven", "broken"]


def test_a_scripts_proof_travels_with_a_clone_and_its_trust_does_not(fixed):
    fixed.write("src/job.py", "TODO\n")
    fixed.commit()
    fixed.write("src/job.py", "done\n")
    fixed.write("verify.sh", VERIFY)
    guard_file(fixed, "verify", SCRIPT)
    fixed.commit()

    assert fixed.json("prove", code=1)["proofs"][0]["status"] == "skipped"
    assert not (fixed.home / "ran").exists()
    assert "docs/kb/guards/verify.md" in fixed.json("prove", "verify", "--trust", "--fix", "HEAD")["staged"]
    fixed.commit()
    assert codes(fixed) == []

    fixed.git("clone", "-q", ".", "../clone")
    clone = fixed.at("../clone")
    assert clone.json("list", "--kind", "guard")["records"][0]["status"] == "proven"
    assert codes(clone) == [("guard-skipped", "warning")]

    fixed.write("verify.sh", "exit 0\n")
    assert ("unproven-guard", "warning") in codes(fixed)
    assert "lets its bad example pass" in fixed.kb("prove", "--trust", code=1).stdout
    fixed.git("add", "-A")
    assert ("broken-guard", "error") in codes(fixed, "--staged")


@pytest.mark.parametrize(
    ("before", "after", "words", "again", "fine"),
    [
        (
            "t = datetime.utcnow()",
            "t = datetime.now(UTC)",
            "datetime.utcnow is naive.",
            "f(datetime.utcnow ())",
            "now()",
        ),
        (
            "r = s.post(u, verify=False)",
            "r = s.post(u)",
            "TLS was off by verify.",
            "get(verify = False)",
            "verify=True",
        ),
        (
            "requests.get(u)",
            "requests.get(u, timeout=5)",
            "requests.get has no timeout.",
            "requests.get(a, b)",
            "d.get(k)",
        ),
        ("db = connect(p)", "db = connect(p)\ndb.busy_timeout(5)", "connect sets no busy_timeout.", "connect(q)", "x"),
    ],
)
def test_a_draft_catches_the_same_mistake_in_other_words(repo, before, after, words, again, fine):
    repo.write("src/a.py", f"import x\n{before}\n")
    repo.commit()
    repo.write("src/a.py", f"import x\n{after}\n")
    repo.write(LESSON, lesson("It broke", words, "See the commit."))
    repo.commit()
    repo.commit("Later work")

    guard, account = drafted(repo, LESSON, "HEAD^")

    assert guard.fires_on(again) and not guard.fires_on(fine) and guard.covers("src/deep/b.py")
    assert "fires on the code before" in account and "Today it matches 0" in account


class Scripted(Model):
    def __init__(self, *replies):
        super().__init__("scripted", Meter())
        self.replies, self.prompts = list(replies), []

    def _reply(self, system, prompt, schema):
        self.prompts.append(prompt)
        return self.replies.pop(0)

    def is_set_up(self):
        return True

    def has_seen(self, root, provider):
        return False


def test_a_models_draft_is_proven_too(fixed):
    too_wide = NAIVE | {"pattern": "datetime", "good": ["x"]}
    model = Scripted(too_wide, NAIVE)

    assert drafted(fixed, LESSON, "HEAD", model)[0].fact("pattern") == NAIVE["pattern"]
    assert "-    return datetime.utcnow()" in model.prompts[0] and "fires on the fixed tree" in model.prompts[1]

    guard, account = drafted(fixed, LESSON, "HEAD", Scripted(SCRIPT))
    assert guard.fact("type") == "forbid" and "The model gave no guard" in account


def test_a_model_is_shown_no_commit_that_is_not_known_to_be_the_fix(fixed):
    model = Scripted(NAIVE)
    with pytest.raises(KbError, match="--fix COMMIT"):
        drafted(fixed, LESSON, "", model)
    assert model.prompts == []

    fixed.write("CLAUDE.md", "## Conventions\n\n- No naive time.\n- Never push unless asked.\n")
    with pytest.raises(KbError, match="unless asked"):
        drafted(fixed, "never-push-unless-asked", "", model)
    drafted(fixed, "no-naive-time", "", model)
    assert '"fix": ""' in model.prompts[0]
