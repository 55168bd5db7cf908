"""Two branches meet. Each is written in a clone of its own, so that neither knows the other's numbers."""

import pytest
import simulation
from lessons import BROKEN, LOCKED, LOCKED_AGAIN, LOCKED_PATH, PNPM, POSTGRES, REDIS, WEBHOOK, WEBHOOK_PATH, decision

SQS = {"kind": "decision", "title": "Queue jobs in SQS", "context": "We left our servers.", "decision": "Use SQS."}
TABS = {"kind": "convention", "title": "Indent makefiles with tabs."}
SKU = {"kind": "term", "title": "SKU", "text": "One sellable variant of a product."}


def new(candidate, **more):
    return candidate | {"new": True} | more


def cloned(repo):
    repo.git("clone", "-q", ".", "../clone")
    clone = repo.at("../clone")
    clone.git("switch", "-qc", "topic")
    return clone


def meet(repo, clone, how="merge", code=1):
    """Commit both sides, and bring the default branch into the clone's."""
    repo.commit("On main")
    clone.commit("On the branch")
    clone.git("fetch", "-q")
    clone.git(how, "origin/main", code=code, GIT_EDITOR="true")


def findings(repo, *flags, code=None):
    return {each["code"]: each for each in repo.json("check", *flags, code=code)["findings"]}


def own_text(text):
    return text.partition("<!-- kb:begin -->")[0] + text.partition("<!-- kb:end -->")[2]


def adr(number, title, status="Accepted", more=""):
    return f"# ADR-{number:04}: {title}\n\nStatus: {status}\n\n## Decision\n\nWe {title.lower()}.{more}\n"


@pytest.mark.parametrize(
    ("how", "when"), [("merge", "during"), ("merge", "after"), ("rebase", "during"), ("rebase", "after")]
)
def test_two_decisions_with_one_number_end_up_unique_and_their_links_follow(repo, how, when):
    """Pitfall 7."""

    def write(side, old, title, slug):
        old_path = f"docs/adr/{old}"
        side.write(old_path, side.read(old_path).replace("Accepted", "Superseded by ADR-0003"))
        side.write(f"docs/adr/0003-{slug}.md", adr(3, title, f"Accepted\n\nSupersedes: ADR-{old[:4]}", " Wait 3 s."))
        side.write(f"{slug}.md", f"See [ADR-0003](docs/adr/0003-{slug}.md#decision), or ADR 3. Port 0003, 3 tries.\n")

    repo.write("docs/adr/0001-use-rest.md", adr(1, "Use REST"))
    repo.write("docs/adr/0002-use-mysql.md", adr(2, "Use MySQL"))
    page = "| ADR | Title |\n|---|---|\n| 1 | [REST](0001-use-rest.md) |\n| 2 | [MySQL](0002-use-mysql.md) |\n"
    repo.write("docs/adr/README.md", page)
    repo.commit()
    clone = cloned(repo)
    write(repo, "0002-use-mysql.md", "Use Postgres", "use-postgres")
    write(clone, "0001-use-rest.md", "Use gRPC", "use-grpc")
    clone.write("docs/adr/README.md", page + "| 3 | [gRPC](0003-use-grpc.md) |\n")
    if when == "during":
        repo.write("docs/adr/README.md", page + "| 3 | [Postgres](0003-use-postgres.md) |\n")
    meet(repo, clone, how, code=int(when == "during"))
    clash = findings(clone, code=1)["repeated-number"]
    assert clash["path"] == "docs/adr/0003-use-grpc.md" and "Run `kb sync`" in clash["message"]

    assert clone.json("sync")["renumbered"] == {"docs/adr/0003-use-grpc.md": "docs/adr/0004-use-grpc.md"}

    assert clone.read("docs/adr/0004-use-grpc.md") == adr(
        4, "Use gRPC", "Accepted\n\nSupersedes: ADR-0001", " Wait 3 s."
    )
    assert clone.read("docs/adr/0001-use-rest.md") == adr(1, "Use REST", "Superseded by ADR-0004")
    link = "See [ADR-0004](docs/adr/0004-use-grpc.md#decision), or ADR 4. Port 0003, 3 tries.\n"
    assert clone.read("use-grpc.md") == link
    assert clone.read("docs/adr/README.md") == repo.read("docs/adr/README.md") + "| 4 | [gRPC](0004-use-grpc.md) |\n"
    for untouched in ("docs/adr/0002-use-mysql.md", "docs/adr/0003-use-postgres.md", "use-postgres.md"):
        assert clone.read(untouched) == repo.read(untouched)
    assert clone.git("diff") == "" and findings(clone, code=0) == {}


def test_the_default_branch_keeps_its_number_once_both_are_on_it_and_an_old_clash_is_left_alone(repo):
    repo.write("docs/adr/0001-ship-weekly.md", decision("Ship weekly"))
    repo.commit()
    repo.write("docs/adr/0001-test-nightly.md", decision("Test nightly"))
    repo.commit()
    repo.kb("init", "--yes", "--no-hooks")
    repo.commit()
    clone = cloned(repo)
    clone.write("docs/adr/0002-a-came-late.md", decision("Came late"))
    repo.write("docs/adr/0002-z-came-first.md", decision("Came first"))
    meet(repo, clone, code=0)
    repo.git("pull", "-q", "--no-ff", "--no-rebase", "--no-edit", "../clone", "topic")
    repo.write("docs/adr/0002-a-came-late.md", decision("Came late") + "\nAn unstaged thought.\n")

    assert repo.json("sync")["renumbered"] == {"docs/adr/0002-a-came-late.md": "docs/adr/0003-a-came-late.md"}
    assert "+An unstaged thought." in repo.git("diff", "docs/adr/0003-a-came-late.md")


def test_a_number_waits_while_the_rest_of_a_rebase_still_uses_it(repo):
    clone = cloned(repo)
    repo.store(new(SQS, title="Store files in S3", decision="Uploads go to S3."))
    clone.store(REDIS)
    clone.commit()
    clone.store(POSTGRES | {"supersedes": ["1"]})
    meet(repo, clone, "rebase")

    assert "after the rebase" in clone.kb("sync").stderr
    while clone.run("git", "rebase", "--continue", code=None, GIT_EDITOR="true").returncode:
        clone.kb("sync")
    clone.kb("sync")

    records = {each["title"]: each for each in clone.json("list")["records"]}
    assert records["Store files in S3"]["path"] == "docs/adr/0001-store-files-in-s3.md"
    assert records[REDIS["title"]]["superseded_by"] == [records[POSTGRES["title"]]["path"]]
    assert findings(clone, code=0) == {}


@pytest.mark.parametrize(("style", "newline"), [("merge", "\n"), ("diff3", "\r\n"), ("zdiff3", "\n")])
def test_both_sides_lines_and_folds_are_kept(repo, style, newline):
    repo.write("CLAUDE.md", "\ufeff# Notes\n\nOur own words.\n".replace("\n", newline))
    repo.commit()
    repo.store(LOCKED)
    lesson = repo.read(LOCKED_PATH).replace("tags:\n  - sqlite\n  - pytest", "tags: [sqlite, pytest] # ours")
    repo.write(LOCKED_PATH, lesson.replace("\n", newline))
    repo.commit()
    clone = cloned(repo)
    clone.git("config", "merge.conflictStyle", style)
    again = LOCKED | {
        "symptoms": ["disk I/O error in gw0"],
        "tags": ["wal"],
        "problem": "Coverage runs froze on macOS.",
    }
    again |= {"failed_attempts": ["Journal mode made no difference."], "into": LOCKED_PATH}
    repo.store(LOCKED_AGAIN | {"into": LOCKED_PATH}, PNPM, WEBHOOK)
    clone.store(again, SKU, TABS, REDIS)
    meet(repo, clone)

    assert set(clone.json("sync")["staged"]) == {"CLAUDE.md", LOCKED_PATH}

    own = "\ufeff# Notes\n\nOur own words.\n\n## Conventions\n\n- Use pnpm, never npm.\n"
    own += "- Indent makefiles with tabs.\n\n## Glossary\n\n- **SKU**: One sellable variant of a product.\n\n\n"
    assert own_text(clone.read("CLAUDE.md")) == own.replace("\n", newline)
    assert WEBHOOK_PATH in clone.read("CLAUDE.md")
    joined = clone.read(LOCKED_PATH)
    for side in (repo.read(LOCKED_PATH), clone.run("git", "show", f"HEAD:{LOCKED_PATH}").stdout):
        assert all(
            joined.splitlines().count(line) == side.splitlines().count(line)
            for line in side.splitlines()
            if line and "tags:" not in line
        )
    assert "tags: [sqlite, pytest, xdist, wal] # ours" in joined and joined.count("\n") == joined.count(newline)
    assert clone.git("diff") == "" and findings(clone, code=0) == {}


def test_both_sides_created_the_memory_file(repo):
    repo.git("rm", "-q", "CLAUDE.md")
    repo.commit()
    clone = cloned(repo)
    repo.store(PNPM, LOCKED)
    clone.store(WEBHOOK)
    clone.store(TABS)
    meet(repo, clone)
    clone.kb("sync")

    text = clone.read("CLAUDE.md")
    for once in ("kb:begin", "## Conventions", PNPM["title"], TABS["title"], LOCKED_PATH, WEBHOOK_PATH):
        assert text.count(once) == 1
    assert clone.git("ls-files", "--unmerged") == ""


def test_a_conflict_in_the_users_own_text_stays_theirs(repo):
    repo.write("CLAUDE.md", "# Notes\n\nDeploy on Monday.\n\n## Build\n\n- Run make.\n")
    repo.commit()
    clone = cloned(repo)
    for side, day, lesson in ((repo, "Tuesday", LOCKED), (clone, "Friday", WEBHOOK)):
        side.write("CLAUDE.md", side.read("CLAUDE.md").replace("Monday", day) + f"- Rest on {day}.\n")
        side.store(lesson)
    meet(repo, clone)

    assert clone.json("sync", code=1)["unmerged"] == ["CLAUDE.md"]
    text = clone.read("CLAUDE.md")
    disputed = "<<<<<<< HEAD\nDeploy on Friday.\n=======\nDeploy on Tuesday.\n>>>>>>> origin/main\n"
    assert disputed in text and "- Rest on Friday.\n=======\n- Rest on Tuesday.\n>>>>>>>" in text
    block = text.partition("kb:begin")[2]
    assert LOCKED_PATH in block and WEBHOOK_PATH in block and "=======" not in block
    assert "UU CLAUDE.md" in clone.status()

    clone.write("CLAUDE.md", text := text.replace(disputed, "Deploy any day.\n"))
    clone.kb("sync", code=1)
    assert clone.read("CLAUDE.md") == text


def test_a_resolution_that_cannot_be_staged_is_undone(repo):
    clone = cloned(repo)
    repo.store(REDIS, PNPM)
    clone.store(new(SQS), TABS)
    meet(repo, clone)
    before = clone.status(), clone.read("CLAUDE.md")
    lock = clone.write(".git/index.lock", "")

    assert "Nothing was changed" in clone.kb("sync", code=2).stderr
    lock.unlink()
    assert (clone.status(), clone.read("CLAUDE.md")) == before


def test_one_lesson_from_both_sides_is_found_and_its_cure_works(repo):
    clone = cloned(repo)
    repo.store(LOCKED, WEBHOOK)
    clone.store(LOCKED_AGAIN, WEBHOOK | {"root_cause": "Express had decoded it.", "fix": "Mount express.raw first."})
    meet(repo, clone)
    clone.kb("sync")
    clone.git("commit", "--no-edit")

    assert clone.read(WEBHOOK_PATH) == repo.read(WEBHOOK_PATH)
    found = clone.json("check", code=None)["findings"]
    assert [each["code"] for each in found] == ["likely-duplicate"] * 2
    for each in found:
        clone.kb(*each["message"].split("`")[1].split()[1:], "--yes")
    assert findings(clone, code=0) == {} and "express.raw" in clone.read(WEBHOOK_PATH)


@pytest.mark.parametrize(("how", "init"), [("merge", False), ("rebase", False), ("rebase", True)])
def test_both_authors_are_told_that_they_added_one_lesson(repo, how, init):
    if init:
        repo.kb("init", "--yes", "--no-hooks")
        repo.commit()
    clone = cloned(repo)
    repo.store(LOCKED)
    clone.store(LOCKED_AGAIN)
    meet(repo, clone, how, code=0 if init else 1)  # without init, each side creates the block
    if not init:
        clone.kb("sync")
        clone.git(how, "--continue", GIT_EDITOR="true")
    repo.git("pull", "-q", "--ff-only", "../clone", "topic")

    assert list(findings(repo)) == ["likely-duplicate"] and findings(clone) == findings(repo)


def test_a_decision_superseded_twice_is_found_and_its_cure_works(repo):
    repo.store(REDIS)
    repo.commit()
    clone = cloned(repo)
    repo.store(POSTGRES | {"supersedes": ["1"]})
    clone.store(SQS | {"supersedes": ["1"]})
    clone.git("config", "branch.topic.mergeOptions", "--no-commit")
    meet(repo, clone, code=0)
    clone.kb("sync")

    assert findings(clone, "--staged", code=0)["superseded-twice"]["severity"] == "warning"
    clone.git("commit", "--no-edit")
    cure = findings(clone, code=1)["superseded-twice"]["message"].split("`")[1]
    assert "0002-queue-jobs-in-postgres.md" in cure and "0003-queue-jobs-in-sqs.md" in cure
    clone.kb(*cure.split()[1:], "--context", "Two queues were chosen.", "--decision", "Postgres feeds SQS.")
    assert findings(clone, code=0) == {}


def test_two_flips_in_a_table_leave_the_first_successor_named(repo):
    old = "# Queue jobs\n\n| Field | Value |\n|---|---|\n| Status | Accepted |\n| Superseded by | N/A |\n\nIn Redis.\n"
    repo.write("docs/adr/0001-queue-jobs.md", old)
    repo.commit()
    clone = cloned(repo)
    repo.store(POSTGRES | {"supersedes": ["1"]})
    clone.store(SQS | {"supersedes": ["1"]})
    meet(repo, clone)
    clone.kb("sync")

    assert clone.read("docs/adr/0001-queue-jobs.md") == repo.read("docs/adr/0001-queue-jobs.md")
    assert [each["code"] for each in clone.json("check", code=1)["findings"]] == ["superseded-twice"]


def test_a_merge_is_not_refused_for_someone_elses_faulty_record(repo):
    """Pitfall 7a. The faulty decision even changes its name on the way in."""
    repo.kb("init", "--yes")
    repo.commit()
    clone = cloned(repo)
    clone.write("docs/solutions/broken.md", BROKEN)
    clone.write("docs/adr/0001-broken.md", BROKEN)
    clone.commit()
    repo.store(REDIS)
    repo.commit()
    repo.git("pull", "-q", "--no-rebase", "--no-commit", "../clone", "topic")

    assert "kb sync" in repo.run("git", "commit", "--no-edit", code=1).stderr
    assert repo.json("sync")["renumbered"] == {"docs/adr/0001-broken.md": "docs/adr/0002-broken.md"}
    repo.git("commit", "--no-edit")


def test_twenty_branches_lose_nothing_and_need_no_hand_edit(bare):
    team = simulation.run(bare, seed=1, spacers=99)

    assert team.losses() == []
    assert team.tally["block conflicts"] < 3 and team.tally["lesson conflicts"] and team.tally["renumbered"]
    assert findings(team.main) == {}
