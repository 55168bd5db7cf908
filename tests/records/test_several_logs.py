"""A monorepo's decision logs, what is no log, and annexes."""

import pytest

from compound_kb.records.catalog import AmbiguousRef, Catalog, Stored
from compound_kb.records.record import Record
from compound_kb.repo import logs
from compound_kb.repo.location import Location

ROOT, API, WEB = "docs/adr", "packages/api/docs/adr", "packages/web/architecture/records"
TICKET = "---\nstatus: pending\npriority: p2\n---\n# Speed up\n\n## Proposed Solution\n\nCache.\n\n## Work Log\n"


def adr(title, status="Accepted"):
    return f"# {title}\n\n## Status\n\n{status}\n\n## Context\n\nWe had to choose.\n\n## Decision\n\n{title}.\n"


@pytest.fixture
def mono(repo):
    for log, second in ((ROOT, "Tag releases"), (API, "Keep sessions in Redis"), (WEB, "Render with Svelte")):
        repo.write(f"{log}/0001-record.md", adr("Record architecture decisions"))
        repo.write(f"{log}/0002-{second.split()[-1].lower()}.md", adr(second))
    repo.write(f"{WEB}/0003-vite.md", adr("Bundle with Vite"))
    repo.write("packages/api/src/main.py", "")
    repo.commit()
    return repo


def added(place, title, *flags, code=0):
    return place.json("add", "decision", title, "--context", "It hurt.", *flags, code=code)["proposals"][0]


def test_every_log_is_read_also_one_that_arrives_later(mono):
    mono.kb("sync")
    assert f"{API}/0002-redis.md" in mono.read("CLAUDE.md")
    assert mono.json("check")["findings"] == []
    mono.write("tools/doc/adr/0001-zig.md", adr("Compile with Zig"))
    mono.commit()

    assert mono.json("search", "Zig")["results"][0]["path"] == "tools/doc/adr/0001-zig.md"
    counts = {log["path"]: log["records"] for log in mono.json("status")["logs"]}
    assert counts == {ROOT: 2, API: 2, WEB: 3, "tools/doc/adr": 1}


def test_a_decision_goes_to_the_nearest_log(mono):
    api = mono.at("packages/api/src")
    mono.write("packages/cli/docs/adr/0001-click.md", adr("Parse with click"))  # not in git yet

    assert added(api, "Paginate by cursor", "--new")["path"] == f"{API}/0003-paginate-by-cursor.md"
    assert added(api, "Inline fonts", "--new", "--path", "packages/web/**")["path"] == f"{WEB}/0004-inline-fonts.md"
    both = ("--path", "packages/web/**", "--path", "packages/api/**")
    assert added(api, "Share types", "--new", *both)["path"] == f"{ROOT}/0003-share-types.md"
    assert added(mono, "Use Rollup", "--supersedes", "0003-vite")["path"] == f"{WEB}/0005-use-rollup.md"
    assert added(mono.at("packages/cli"), "Exit with 2", "--new")["path"].startswith("packages/cli/docs/adr/0002")


def test_a_number_is_the_packages_own_or_is_asked_about(mono):
    api = mono.at("packages/api")
    asked = added(mono, "Sign artefacts", "--supersedes", "2", code=1)
    assert asked["action"] == "ask" and len(asked["matches"]) == 3
    assert added(api, "Drop bundling", "--supersedes", "3", code=1)["action"] == "ask"
    assert added(mono, "Go without", "--reverses", "ADR 2, releases", code=1)["action"] == "ask"
    for command in ("show", "resolve"):
        assert f"{WEB}/0002-svelte.md" in mono.kb(command, "2", code=2).stderr
    # What was asked at the root is not settled by accepting it elsewhere.
    api.kb("inbox", "accept", asked["id"], code=1)
    assert mono.staged() == []

    assert api.json("show", "2")["path"] == f"{API}/0002-redis.md"
    added(api, "Keep sessions in Postgres", "--supersedes", "2")
    added(api, "Keep a wiki", "--supersedes", "docs/adr/0001-record.md")
    assert all(path.startswith(API) for path in mono.staged() if path != "CLAUDE.md")
    assert mono.json("check")["findings"] == []


def test_a_records_own_number_stays_in_its_log(mono):
    mono.write(f"{API}/0004-rest.md", adr("Serve REST", "Accepted\n\nSupersedes ADR-0003"))

    [finding] = [each for each in mono.json("check", code=1)["findings"] if each["code"] == "half-pair"]
    assert "not there" in finding["message"]


def test_renumbering_keeps_to_one_log_and_takes_annexes_along(mono):
    mono.kb("init", "--no-hooks")
    mono.commit()
    mono.git("checkout", "-qb", "work")
    mono.write(f"{API}/0003-grpc.md", adr("Speak gRPC"))
    mono.write(f"{API}/0003-timings.md", "# ADR-0003: Timings\n\nFast.\n")
    for package in ("api", "web"):
        mono.write(f"packages/{package}/README.md", "See ADR-0003.\n")
    mono.commit()
    mono.git("checkout", "-q", "main")
    mono.write(f"{API}/0003-queues.md", adr("Queue in SQS"))
    mono.write(f"{API}/0003-kosten.md", "# Kosten\n\nGering.\n")
    mono.commit()
    mono.git("merge", "-q", "--no-edit", "work")

    moved = mono.json("sync")["renumbered"]

    assert moved == {f"{API}/0003-{name}.md": f"{API}/0004-{name}.md" for name in ("grpc", "timings")}
    assert mono.read(f"{API}/0004-timings.md").startswith("# ADR-0004")
    assert [mono.read(f"packages/{each}/README.md") for each in ("api", "web")] == [
        "See ADR-0004.\n",
        "See ADR-0003.\n",
    ]
    assert mono.json("check")["findings"] == []
    assert mono.at("packages/api").json("show", "3")["path"] == f"{API}/0003-queues.md"


def test_only_what_shows_itself_to_be_our_log_is_one(bare):
    ours = {
        "a/docs/adr": "# Plain\n\nOne paragraph.\n",
        "b/doku/protokoll": "\ufeff# X\r\n\r\n## Kontext\r\n\r\nA\r\n\r\n## Entscheidung\r\n\r\nB\r\n",
        "c/registre": "# X\n\n**Statut :** Accepte\u0301\n\n## De\u0301cision\n\nB\n",
        "d/設計": "# X\n\n## ステータス\n\n承認\n\n## 決定\n\nB\n",
        "e/kumbukumbu": "# ADR-1: Hifadhi\n\n## Hali\n\n## Uamuzi\n",
        "f/notes": "# Named by its package\n",
        "packages/vendor/docs/adr": adr("Pay monthly"),
    }
    theirs = {
        **dict.fromkeys(("work", "docs/decisions"), TICKET),
        **dict.fromkeys(("specs", "docs/plans", "_posts", "tests/x/docs/adr", "third_party/y/adr"), adr("X")),
        **dict.fromkeys(("templates/service/docs/adr", "{{name}}/docs/adr", "copied/docs/adr"), adr("X")),
        "book": "# One\n\n## Background\n\n## Outcome\n",
        "aufgaben": "# X\n\nStatus: offen\nPriorität: hoch\n\n## Entscheidung\n",
        "src/decisions": "# The rules engine\n",
    }
    for folder, text in (ours | theirs).items():
        bare.write(f"{folder}/0001-x.md", text)
    bare.write("f/.adr-dir", "notes\r\n")
    bare.write(".gitattributes", "copied/** linguist-vendored\npackages/vendor/** -linguist-vendored\n")
    bare.commit()

    assert logs.found(Location(str(bare.root))) == sorted(ours)


def test_init_adopts_no_tickets_or_sales_pages_and_says_so(bare):
    for folder in ("todos", "docs/decisions"):
        bare.write(f"{folder}/001-speed.md", TICKET)
    bare.write("docs/solutions/retail.md", "# Retail\n\n## Key benefits\n\nNever fail.\n")
    bare.write("docs/choices/001-x.md", adr("Use X"))
    bare.commit()

    said = bare.kb("init").stdout

    assert "Adopted docs/choices for decisions" in said and "Left docs/solutions alone" in said
    assert added(bare, "Sign artefacts", "--new")["path"] == "docs/choices/002-sign-artefacts.md"
    assert "retail" not in bare.read("CLAUDE.md")


def test_tickets_that_were_adopted_earlier_take_no_decision(repo):
    repo.write("todos/001-speed.md", TICKET)
    repo.write(".kb.toml", '[decisions]\npath = "todos"\n')

    assert "holds tickets" in added(repo, "Sign artefacts", "--new", code=1)["rationale"]
    assert "holds tickets" in repo.kb("status").stdout
    repo.write(".kb.toml", repo.read(".kb.toml") + "enabled = true\n")
    assert added(repo, "Sign artefacts", "--new")["written"]


@pytest.mark.parametrize(
    ("name", "text", "is_annex"),
    [
        ("0007-appendix-a.md", adr("Figures"), True),
        ("0007-figures.md", adr("Anhang B: Zahlen"), True),
        ("0007-付録.md", adr("数値"), True),
        ("0007.1-figures.md", adr("Figures"), True),
        ("0007-use-kafka.de.md", adr("Kafka nutzen"), True),
        ("0007-use-kafka-kiambatisho.md", "# Takwimu\n\nStatus: Accepted\n", True),
        ("0007-numbers.md", "# Numbers\n\nStatus: Accepted\n\nFor [it](0007-use-kafka.md).\n", True),
        ("0007-load-tests.md", "# Load tests\n\n## Results\n", True),
        ("annexes/0007-load-tests.md", "# Load tests\n", True),
        ("0007-use-kafka-streams.md", adr("Use Kafka Streams"), False),
        ("0007-use-git-annex.md", adr("Use git annex"), False),
        ("0007-appendix-rendering.md", adr("Appendix rendering is lazy"), False),
        ("0007-short.md", "# Short\n\nStatus: Accepted\n", False),
    ],
)
def test_an_annex_is_told_from_a_second_decision(name, text, is_annex):
    files = {f"{ROOT}/0007-use-kafka.md": adr("Use Kafka"), f"{ROOT}/{name}": text}
    records = [Record(path, "decision", text[2:].partition("\n")[0]) for path, text in files.items()]
    catalog = Catalog(Stored(records, lambda _: ROOT, lambda path: files[path].encode()))

    if is_annex:
        assert catalog.find("7") is records[0]
    else:
        with pytest.raises(AmbiguousRef):
            catalog.find("7")


def test_a_bare_decision_from_another_branch_is_no_annex(repo):
    repo.kb("init", "--no-hooks")
    repo.commit()
    repo.git("checkout", "-qb", "work")
    repo.write(f"{ROOT}/0001-tabs.md", "# Indent with tabs\n\nThey are narrower.\n")
    repo.commit()
    repo.git("checkout", "-q", "main")
    repo.write(f"{ROOT}/0001-queues.md", adr("Queue in SQS"))
    repo.commit()
    repo.git("merge", "-q", "--no-edit", "work")

    assert repo.json("sync")["renumbered"] == {f"{ROOT}/0001-tabs.md": f"{ROOT}/0002-tabs.md"}
