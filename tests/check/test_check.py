import pytest
from lessons import BROKEN, LOCKED, LOCKED_PATH, POSTGRES_PATH, REDIS_PATH, SOUND, codes, decision

TOKEN = "ghp_" + "a1B2c3D4e5" * 4


@pytest.fixture(scope="module")
def original(module_repo):
    repo = module_repo
    repo.store(LOCKED)
    repo.write(REDIS_PATH, decision("Queue jobs in Redis"))
    repo.git("add", "-A")
    repo.kb("init", "--yes")
    repo.commit()
    return repo


@pytest.fixture
def stocked(original, tmp_path):
    return original.copy_to(tmp_path)


FAULTS = {
    "invalid frontmatter": ("invalid-frontmatter", "docs/solutions/b.md", BROKEN, 2),
    "an impossible date": ("invalid-date", "docs/solutions/b.md", "---\ndate: 2027-02-30\n---\n# B\n", 2),
    "a secret": ("secret", "docs/solutions/b.md", f"---\narea: ci\n---\n# B\n\nUse {TOKEN}.\n", 6),
    "a successor alone": ("half-pair", POSTGRES_PATH, decision("Use Postgres", extra="supersedes: 0001\n"), 3),
    "a flip alone": ("half-pair", REDIS_PATH, decision("Queue jobs in Redis", "superseded by 0002"), 2),
    "a repeated number": ("repeated-number", "docs/adr/0001-a.md", decision("Deploy weekly"), 1),
    "a marker too many": ("broken-block", "CLAUDE.md", "# Notes\n<!-- kb:begin -->\n", 2),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_commit_may_not_introduce(stocked, fault):
    code, path, text, line = FAULTS[fault]
    stocked.write(path, text)
    stocked.git("add", "-A")
    before = stocked.status()

    errors = [each for each in stocked.json("check", "--staged", code=1)["findings"] if each["severity"] == "error"]

    assert [(each["code"], each["path"], each["line"]) for each in errors] == [(code, path, line)]
    assert TOKEN not in errors[0]["message"] and stocked.status() == before
    assert f"{path}:{line}: error" in stocked.run("git", "commit", "-m", "x", code=1).stderr


def test_a_copy_is_refused_unless_its_author_says_that_it_differs(stocked):
    copy = stocked.read(LOCKED_PATH).replace("three times", "twice")
    stocked.write("docs/solutions/a.md", copy)
    stocked.git("add", "-A")
    assert "copy" in codes(stocked, "--staged", code=1)

    stocked.write("docs/solutions/a.md", copy.replace("---\n", f"---\ndistinct_from: {LOCKED_PATH}\n", 1))
    stocked.git("add", "-A")
    assert codes(stocked, "--staged", code=0) == ["missing-pointer"]


def test_deleting_a_record_leaves_a_dead_pointer_until_sync(stocked):
    stocked.git("rm", "-q", LOCKED_PATH)
    assert codes(stocked, "--staged", code=1) == ["dead-pointer"]

    stocked.kb("sync")
    assert codes(stocked, "--staged", code=0) == []


@pytest.mark.parametrize(
    ("staged", "working", "code"), [(BROKEN, SOUND, 1), (SOUND, BROKEN, 0)], ids=["broken", "sound"]
)
def test_only_the_staged_text_counts(stocked, staged, working, code):
    stocked.write("docs/solutions/b.md", staged)
    stocked.git("add", "-A")
    stocked.write("docs/solutions/b.md", working)

    stocked.run("git", "commit", "-m", "x", code=code)


@pytest.mark.parametrize("how", [["-a"], [LOCKED_PATH]])
def test_commits_that_use_another_index_are_checked(stocked, how):
    stocked.write(LOCKED_PATH, BROKEN)

    assert "invalid-frontmatter" in stocked.run("git", "commit", "-m", "x", *how, code=1).stderr


def test_old_problems_never_block(repo):
    repo.write("docs/solutions/old.md", BROKEN)
    repo.write("docs/adr/0001-a.md", decision("Deploy weekly", "superseded by 0009"))
    repo.write("docs/adr/0001-b.md", decision("Log as JSON"))
    repo.commit()
    assert codes(repo, code=1).count("invalid-frontmatter") == 1
    repo.kb("init", "--yes")
    repo.commit()

    repo.git("mv", "docs/solutions/old.md", "docs/solutions/moved.md")
    for name in ("docs/adr/0001-a.md", "docs/solutions/moved.md"):
        repo.write(name, repo.read(name) + "More.\n")
    repo.git("add", "-A")
    repo.kb("sync")

    assert codes(repo, "--staged", code=0) == []
    assert codes(repo, code=0) == ["half-pair", "invalid-frontmatter", "repeated-number"]


def test_a_merge_that_brings_in_a_faulty_record_is_not_refused(stocked):
    stocked.git("switch", "-qc", "theirs")
    stocked.write("docs/solutions/b.md", BROKEN)
    stocked.git("add", "-A")
    stocked.git("commit", "-qm", "Unchecked", "--no-verify")
    stocked.git("switch", "-q", "main")

    stocked.git("merge", "--no-ff", "--no-commit", "theirs")
    stocked.git("commit", "-m", "Merge")

    assert "invalid-frontmatter" in codes(stocked, "--since", "HEAD^", code=1)


def test_a_commit_with_no_record_is_silent_even_on_an_unborn_branch(bare):
    bare.write("a.py", "")
    bare.git("add", "-A")

    done = bare.kb("check", "--staged")

    assert done.stdout == done.stderr == ""


def test_annotations_escape_what_a_record_supplies(repo):
    repo.write("docs/adr/0001-a,b:c.md", decision("A", extra='supersedes: "0009 100%\\n::error::x"\n'))

    lines = repo.kb("check", "--format", "github", code=1).stdout.splitlines()

    assert lines[0].startswith("::error file=docs/adr/0001-a%2Cb%3Ac.md,line=3,title=kb half-pair::")
    assert [line.partition("=")[0] for line in lines] == ["::error file", "::error file", "::warning file"]


def test_a_copy_is_found_among_many_new_lessons(stocked):
    for number in range(210):
        words = " ".join(f"{stem}{number}" for stem in ("gear", "pump", "valve", "hose"))
        stocked.write(f"docs/solutions/{number}.md", f"---\narea: plant\n---\n# Gear{number}\n\n## Fix\n\n{words}\n")
    stocked.write("docs/solutions/a.md", stocked.read(LOCKED_PATH).replace("three times", "twice"))
    stocked.git("add", "-A")
    findings = stocked.json("check", "--staged", code=1)["findings"]
    assert [(each["code"], each["path"]) for each in findings if each["code"] != "missing-pointer"] == [
        ("copy", "docs/solutions/a.md")
    ]
