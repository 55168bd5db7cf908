import pytest
from lessons import LOCKED, LOCKED_PATH, PNPM, POSTGRES, POSTGRES_PATH, REDIS, REDIS_PATH, codes, decision


def statuses(repo):
    return {record["path"]: (record["status"], record["superseded_by"]) for record in repo.json("list")["records"]}


def test_a_reversal_in_words_lands_as_a_pair(repo):
    repo.store(REDIS)
    repo.commit()
    reversal = {**POSTGRES, "reverses": "jobs are queued in Redis"}

    (proposal,) = repo.store(reversal)

    assert (proposal["action"], proposal["matches"][0]["path"]) == ("supersede", REDIS_PATH)
    assert statuses(repo) == {REDIS_PATH: ("superseded", [POSTGRES_PATH]), POSTGRES_PATH: ("accepted", [])}
    assert "(0001-queue-jobs-in-redis.md)" in repo.read(POSTGRES_PATH)
    assert REDIS_PATH not in repo.read("CLAUDE.md") and POSTGRES_PATH in repo.read("CLAUDE.md")
    assert codes(repo, "--staged") == []
    assert [each["action"] for each in repo.store(reversal, {**POSTGRES, "supersedes": "1"})] == ["known", "known"]


@pytest.mark.parametrize(("status", "heading"), [("Accepted", "Decision"), ("Akzeptiert", "Entscheidung")])
def test_a_long_list_of_replaced_decisions_is_read_to_its_end(repo, status, heading):
    paths = [f"docs/adr/{number:04}-give worker {number} a queue of its own.md" for number in range(1, 16)]
    for number, path in enumerate(paths, 1):
        title = f"Give worker {number} a queue of its own"
        repo.write(path, f"# {title}\n\n**Status:** {status}\n\n## {heading}\n\n{title}.\n")
    repo.commit()

    (proposal,) = repo.store({**POSTGRES, "supersedes": paths})

    assert max(map(len, repo.read(proposal["path"]).splitlines())) > 1000
    assert codes(repo, "--staged") == []


def test_a_reversal_of_nothing_writes_neither_half(repo):
    (proposal,) = repo.store({**POSTGRES, "reverses": "Kafka carries all events"})

    assert proposal["action"] == "blocked" and "--new" in proposal["rationale"]
    assert repo.status() == ""


def test_a_number_means_the_record_with_that_number(repo):
    repo.write("docs/adr/0002-use-oauth-5-flow.md", decision("Use OAuth 5 flow"))
    repo.write("docs/adr/0005-log-as-json.md", decision("Log as JSON"))
    repo.commit()

    assert repo.propose({**POSTGRES, "supersedes": "5"})[0]["matches"][0]["path"] == "docs/adr/0005-log-as-json.md"
    repo.write("docs/adr/0005-deploy-weekly.md", decision("Deploy weekly"))
    repo.commit()
    (proposal,) = repo.json("add", "decision", "Log as text", "--supersedes", "5", code=1)["proposals"]
    assert proposal["action"] == "ask" and len(proposal["matches"]) == 2
    assert repo.status() == ""


@pytest.mark.parametrize(
    ("ref", "says"), [("9", "No record is called `9`"), ("1", f"live successor is {POSTGRES_PATH}")]
)
def test_a_missing_or_superseded_record_cannot_be_superseded(repo, ref, says):
    repo.write(REDIS_PATH, decision("Queue jobs in Redis", "superseded by 0002"))
    repo.write(POSTGRES_PATH, decision("Queue jobs in Postgres", extra="supersedes: 0001\n"))
    repo.commit()

    done = repo.kb("add", "decision", "Queue jobs in SQS", "--supersedes", ref, code=1)

    assert says in " ".join(done.stdout.split())
    assert repo.status() == ""


def test_one_decision_supersedes_several_and_amends_another(repo):
    for number, title in enumerate(["Use cron", "Use celery", "Log as JSON"], 1):
        repo.write(f"docs/adr/000{number}-x.md", decision(title))
    repo.commit()

    (proposal,) = repo.store({**POSTGRES, "supersedes": ["1", "2"], "amends": "3"})

    found = statuses(repo)
    assert found["docs/adr/0001-x.md"] == found["docs/adr/0002-x.md"] == ("superseded", [proposal["path"]])
    assert found["docs/adr/0003-x.md"] == ("accepted", []) and "amended_by" in repo.read("docs/adr/0003-x.md")
    assert codes(repo, "--staged") == []


def test_solutions_and_conventions_can_be_superseded_too(repo):
    repo.write("AGENTS.md", "# Agents\n")
    repo.commit()
    repo.store(LOCKED, PNPM)
    repo.commit()
    solution = {"kind": "solution", "title": "Test against Postgres", "fix": "Drop SQLite.", "supersedes": LOCKED_PATH}

    new, _ = repo.store(
        solution, {"kind": "convention", "title": "Use bun.", "supersedes": "CLAUDE.md#use-pnpm-never-npm"}
    )

    assert statuses(repo)[LOCKED_PATH] == ("superseded", [new["path"]])
    for name in ("CLAUDE.md", "AGENTS.md"):
        assert "pnpm" not in repo.read(name) and repo.read(name).count("- Use bun.") == 1
        assert LOCKED_PATH not in repo.read(name)
    assert codes(repo) == []


def test_a_new_number_is_one_that_no_branch_has_used(repo):
    repo.git("switch", "-qc", "other")
    repo.store(REDIS)
    repo.commit()
    repo.git("switch", "-q", "main")

    assert repo.store(POSTGRES)[0]["path"] == POSTGRES_PATH
