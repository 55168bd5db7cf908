from conversations import claude, user
from lessons import LOCKED, LOCKED_PATH, PNPM, WEBHOOK


def titles(repo, *flags, **options):
    return [each["title"] for each in repo.json("inbox", *flags, **options)["proposals"]]


def test_without_a_terminal_lessons_wait_for_an_answer(repo):
    locked, webhook, pnpm = repo.propose(LOCKED, WEBHOOK, PNPM, flags=())
    assert repo.status() == ""
    assert locked["id"] in repo.kb("inbox").stdout
    assert LOCKED["fix"] in repo.kb("inbox", "show", locked["id"][:4]).stdout

    repo.kb("inbox", "accept", locked["id"])
    repo.kb("inbox", "drop", webhook["id"])

    assert repo.staged() == ["CLAUDE.md", LOCKED_PATH]
    assert titles(repo) == [pnpm["title"]]
    assert "No candidate has the id" in repo.kb("inbox", "accept", webhook["id"], code=2).stderr


def test_a_dropped_candidate_never_returns(repo):
    repo.propose(PNPM, flags=())
    repo.kb("inbox", "drop", "--all")

    again = repo.store(PNPM, {"kind": "personal", "title": "use pnpm, never npm"}, KB_NOW="2028-01-01")

    assert [each["action"] for each in again] == ["discard", "discard"]
    assert titles(repo) == [] and repo.status() == ""


def test_accept_can_redirect(repo):
    (proposal,) = repo.propose(PNPM, flags=())

    repo.kb("inbox", "accept", proposal["id"], "--kind", "rule", "--path", "web/**", "--title", "Install with pnpm.")

    assert "web/**" in repo.read(".claude/rules/install-with-pnpm.md")
    assert titles(repo) == []


def test_a_question_waits_until_it_is_answered(repo):
    repo.store(PNPM)
    (proposal,) = repo.store({"kind": "convention", "title": "Use npm, never pnpm."})
    assert (proposal["action"], proposal["written"]) == ("ask", False)

    repo.kb("inbox", "accept", proposal["id"], code=1)
    repo.kb("inbox", "accept", proposal["id"], "--supersedes", proposal["matches"][0]["path"])

    assert "Use npm, never pnpm." in repo.read("CLAUDE.md") and "Use pnpm" not in repo.read("CLAUDE.md")


def test_each_branch_has_its_own_and_old_ones_are_archived(repo):
    repo.propose(PNPM, flags=())
    assert titles(repo, KB_NOW="2027-04-15") == []
    assert titles(repo, "--all", KB_NOW="2027-04-15") == [PNPM["title"]]

    repo.git("switch", "-qc", "feature")
    assert titles(repo) == [] and "1 more on other branches" in repo.kb("inbox").stderr
    repo.git("branch", "-qD", "main")
    assert titles(repo) == [PNPM["title"]]


def test_the_most_repeated_comes_first(repo, tmp_path):
    said = ["Never edit the generated client by hand.", "Always run the linter before you commit."]
    for number, text in enumerate([*said, said[1]]):
        claude(tmp_path / f"{number}.jsonl", user(f"Look at item {number}."), user(text), session=f"s{number}")
        repo.kb("harvest", tmp_path / f"{number}.jsonl")

    first, second = titles(repo)

    assert "linter" in first and "generated" in second


def test_an_approval_that_a_reset_destroyed_is_offered_again(repo):
    repo.store(LOCKED)
    assert titles(repo) == []
    repo.git("reset", "-q", "--hard")
    assert titles(repo) == [LOCKED["title"]]

    repo.kb("harvest", "--yes")
    repo.git("switch", "-qc", "feature")
    repo.commit()
    repo.git("switch", "-q", "main")
    assert titles(repo) == []
