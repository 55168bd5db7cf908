"""What counts though it is not where or how kb would write it: claims, statuses, causes and accents."""

from unicodedata import normalize

from compound_kb import patterns
from compound_kb.records import globs, readers
from compound_kb.records.catalog import Catalog
from compound_kb.records.document import Document
from compound_kb.search.terms import error_shape, terms
from compound_kb.text import plain_words


def decision(title, status="Accepted", more=""):
    return f"# {title}\n\n## Status\n\n{status}\n\n{more}\n\n## Decision\n\n{title}.\n"


def log(*texts):
    names = [f"000{number}-d.md" for number in range(1, len(texts) + 1)]
    files = zip(names, texts, strict=True)
    catalog = Catalog(readers.read("decision", f"a/{name}", name, Document(text))[0].record for name, text in files)
    catalog.settle()
    old = catalog.find("1")
    return old.status, *([each.path[5] for each in found] for found in (catalog.successors(old), catalog.amenders(old)))


def test_a_whole_claim_retires_and_a_partial_one_amends():
    old = decision("Use Redis")
    for claim in (
        "Supersedes ADR-1",
        "Supersedes: ADR-0001: Use Redis",
        "Remplace [1](0001-d.md)",
        "ADR-1 を置き換える",
    ):
        assert log(old, decision("New", more=claim)) == ("superseded", ["2"], []), claim
    for claim in (
        "Partially supersedes ADR-1",
        "Supersedes the cache of [1](0001-d.md)",
        "Supersedes ADR-1 (its eviction rule)",
        "Amends: 1",
        "Ersetzt teilweise ADR-1",
        "Reemplaza parcialmente a ADR-1",
        "ADR-1 の一部を置き換える",
        "部分取代 ADR-1",
    ):
        assert log(old, decision("New", more=claim)) == ("accepted", [], ["2"]), claim
    assert log(old, decision("New", "Proposed", "Supersedes ADR-1")) == ("accepted", [], [])
    partly = decision("Use Redis", "Partly superseded by ADR-2")
    assert log(partly, decision("New", more="Supersedes ADR-1")) == ("accepted", [], ["2"])


def test_a_claim_counts_beside_the_successor_that_the_record_names():
    claimant = decision("Third", more="Supersedes ADR-1 in part")
    assert log(decision("Old", "Superseded by ADR-2"), decision("New"), claimant) == ("superseded", ["2", "3"], [])
    assert log(decision("Old", "Superseded"), decision("New"), claimant) == ("superseded", ["3"], [])


def test_a_claim_retires_a_decision_everywhere_until_it_is_withdrawn(repo):
    old, new = "docs/adr/0001-redis.md", "docs/adr/0002-postgres.md"
    repo.write(old, decision("Keep sessions in Redis"))
    repo.write(new, decision("Use Postgres", more="Supersedes ADR-1"))
    repo.commit()
    repo.kb("sync")
    assert "0001-redis" not in repo.read("CLAUDE.md")
    assert repo.json("recall", "keep sessions in Redis")["results"] == []
    assert [each["code"] for each in repo.json("check", code=1)["findings"]] == ["half-pair"]
    shown = repo.json("show", "1")
    assert (shown["status"], shown["superseded_by"]) == ("accepted", [new])

    repo.write(new, decision("Use Postgres", more="Supersedes ADR-1 in part"))
    shown = repo.json("show", "1")
    assert (shown["status"], shown["amended_by"]) == ("accepted", [new])


def test_an_unknown_status_is_shown_reported_once_and_mapped(repo):
    repo.write("docs/adr/0001-a.md", decision("Use Redis", "Shelved"))
    repo.write("docs/adr/0002-b.md", decision("Use Kafka", "**shelved** (2026-01-02)"))
    repo.commit()
    repo.kb("sync")
    assert "Use Redis (Shelved)" in repo.kb("list").stdout
    assert repo.json("show", "1")["status"] == "unknown"
    [finding] = repo.json("check")["findings"]
    assert "`Shelved` (2 decisions)" in finding["message"]

    repo.write(".kb.toml", '[statuses]\nShelved = "rejected"\n')
    assert [record["status"] for record in repo.json("list", "--kind", "decision")["records"]] == ["rejected"] * 2


def test_a_cause_and_an_error_in_frontmatter_are_read_as_in_the_text():
    def read(text):
        return readers.read("solution", "s/a.md", "a.md", Document(text))[0]

    record, facets = read("---\nerror: 'E: it is locked'\nroot_cause: 接続が残る\nfix: Close it first.\n---\n# T\n")
    assert (record.symptoms, record.cause, record.gist) == (["E: it is locked"], "接続が残る", "Close it first.")
    assert "接続が残る" in facets.remedy
    record, facets = read("---\nroot_cause: async_timing\n---\n# T\n")
    assert (record.cause, facets.remedy.strip(), facets.rest.strip()) == ("", "", "async_timing")


def test_text_in_nfd_equals_its_nfc_form():
    text, path = "Échec de la requête: データがない", "src/données/été.py"
    for function in (terms, error_shape, plain_words):
        assert function(normalize("NFD", text)) == function(text)
    for one, other in (("NFC", "NFD"), ("NFD", "NFC")):
        assert globs.matches(globs.pattern(normalize(one, "src/données/*.py")), normalize(other, path))
        pattern, line = normalize(one, "requête"), normalize(other, text)
        assert patterns.may_match(patterns.clues(pattern), line.casefold())
        assert patterns.found(pattern, line)


def test_a_lesson_in_nfd_is_recalled_by_its_error_and_its_path(repo):
    error = "Échec de la requête: délai dépassé côté serveur"
    text = f"---\nerror: '{error}'\npaths: [src/données/été.py]\nroot_cause: The pool is empty.\n---\n# Pool\n"
    repo.write("docs/solutions/pool.md", normalize("NFD", text))
    assert [each["why"] for each in repo.json("recall", error)["results"]] == ["error"]
    [found] = repo.json("recall", "--path", "src/données/été.py")["results"]
    assert found["gist"] == "The pool is empty."
