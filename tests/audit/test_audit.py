"""`kb audit`, on stores that have gone stale in real histories."""

import json
import shlex
import shutil

import guarding
from lessons import LOCKED, LOCKED_PATH, WEBHOOK, codes, decision

LESSON = "docs/solutions/retry.md"


def audit(repo, *flags, **options):
    return repo.json("audit", *flags, **options)["findings"]


def verdicts(repo, **options):
    return [(each["code"], each["path"], each["recommendation"]) for each in audit(repo, **options)]


def source(name, verb="load"):
    return "".join(f"{name}_{n} = {verb}('{name}', {n})\n" for n in range(20))


def test_renames_are_followed_and_nothing_else_changes(repo):
    before = (
        "\ufeff---\r\npaths:\r\n  - src/net/**\r\n---\r\n# Retry\r\n\r\n"
        "See `src/net/client.py:12`, [it](../../src/net/client.py#L3) and [notes](guides/why.md).\r\n"
        "Not `lib/src/net/client.py`, `src/net/client.pyi`, `never/was.py` or [this](../../never/was.py).\r\n"
        "```\r\n[sample](nowhere.md)\r\n```"
    )
    repo.write(LESSON, before)
    repo.write("docs/strategies/why.md", "# Why\n\n- Think.\n")
    repo.write("src/net/client.py", source("client"))
    repo.commit()
    repo.git("mv", "src/net", "src/http")
    repo.commit()
    repo.git("mv", "src/http", "src/web")  # not committed yet
    repo.write(LESSON, before + "\r\nUnstaged.\r\n")

    planned = repo.at("src").json("audit", "--fix")
    assert sorted(each["code"] for each in planned["findings"]) == ["dead-link"] * 2 + ["renamed-file"] * 2
    assert not planned["written"] and LESSON not in repo.staged()

    repo.kb("audit", "--fix", "--yes")

    after = before.replace("- src/net", "- src/web").replace("`src/net/client.py:", "`src/web/client.py:")
    after = after.replace("../src/net", "../src/web").replace("(guides/", "(../strategies/")
    assert repo.read(LESSON) == after + "\r\nUnstaged.\r\n"
    assert repo.git("show", f":{LESSON}") == after.replace("\r\n", "\n")
    assert audit(repo) == [] and codes(repo, "--staged") == []


def test_all_that_hangs_on_a_lesson_follows_its_rename(repo):
    guarding.guarded(repo)
    repo.write("docs/spec.md", "# Spec\n")
    repo.commit()
    failure = {"kind": "failure", "title": "Naive time in invoices", "scene": "Wrote the invoice job."}
    failure |= {"error_type": "time", "root_cause": "It has no zone.", "fix_rule": "Use an aware time."}
    repo.kb("promote", guarding.LESSON, "--to", "rule", "--path", "src/**", "--yes")
    repo.kb("promote", guarding.LESSON, "--to", "boot", "--yes")
    repo.store(guarding.NAIVE, failure | {"lesson": guarding.LESSON})
    repo.write("docs/spec.md", f"# Spec\n\n- 2027-01-01: Use aware times. → `{guarding.LESSON}`\n")
    repo.write(guarding.LESSON, repo.read(guarding.LESSON).replace("---\n", "---\npromoted_to: [docs/spec.md]\n", 1))
    repo.commit()
    repo.git("mv", guarding.LESSON, "docs/solutions/zones.md")
    assert codes(repo).count("orphan") == 4  # the rule has the lesson's slug, and is not taken for it

    found = audit(repo, "--fix", "--yes")

    assert [each["code"] for each in found] == ["renamed-file"] * 5
    boot = next(each["line"] for each in found if each["path"] == "CLAUDE.md")
    assert repo.read("CLAUDE.md").split("\n")[boot - 1] == "  → `docs/solutions/zones.md`"
    assert repo.git("grep", "--cached", guarding.LESSON, code=1) == ""
    assert audit(repo) == [] and "orphan" not in codes(repo)


def test_a_guard_without_a_live_lesson_is_an_orphan(repo):
    repo.write("docs/solutions/old.md", "---\nstatus: deprecated\n---\n# Old\n\nWords.\n")
    for slug, lesson in (("a", "docs/solutions/old.md"), ("b", "docs/solutions/never.md"), ("c", "NOTES.md")):
        guarding.guard_file(repo, slug, guarding.NAIVE | {"lesson": lesson})
    repo.write("NOTES.md", "Not a record, but there.\n")

    assert verdicts(repo) == [("orphan", "docs/kb/guards/a.md", "delete"), ("orphan", "docs/kb/guards/b.md", "update")]
    assert codes(repo).count("orphan") == 2


def test_deleted_and_rewritten_files_are_evidence_and_age_is_not(repo):
    texts = {
        "gone": "Batch the calls in `src/gone.py`.",
        "partly": "Both `src/gone.py` and `src/same.py` parse dates.",
        "rewritten": "Lock before `pool_3` is read in `src/pool.py`.",
        "survived": "Keep `cache_size` small in `src/cache.py`.",
        "formatted": "Mind the order in `src/same.py`.",
        "told": "The parser in `src/gone.py` was removed later.",
        "listed": "Sort first.\n\n## Files modified\n\n- `src/gone.py`\n- `src/same.py`\n- `src/cache.py`",
        "marked": "Retry in `src/gone.py`.",
        "story": "We removed `src/legacy.py` to end this.",
    }
    for name in ("gone", "same", "pool", "cache", "legacy"):
        repo.write(f"src/{name}.py", source(name) + "cache_size = 1\n" * (name == "cache"))
    repo.commit()
    for name, text in texts.items():
        status = "status: stale\n" if name == "marked" else ""
        repo.write(f"docs/solutions/{name}.md", f"---\ndate: 2015-01-01\n{status}---\n# {name}\n\n{text}\n")
    repo.git("rm", "-q", "src/legacy.py")
    repo.commit()
    repo.git("rm", "-q", "src/gone.py")
    repo.write("src/same.py", source("same").replace("'", '"'))
    repo.write("src/pool.py", source("queue", "open"))
    repo.write("src/cache.py", source("store", "open") + "cache_size = 1\n")
    repo.commit()

    named, *found = audit(repo)

    assert named["code"] == "gone-name" and "`pool_3`" in named["message"]
    assert [(each["path"][15:-3], each["recommendation"]) for each in found] == [
        ("gone", "delete"),
        ("partly", "update"),
        ("rewritten", "update"),
    ]
    assert repo.git("rev-parse", "HEAD")[:7] in found[0]["message"] and "`pool_3` went" in found[2]["message"]

    day = repo.git("log", "-1", "--format=%cs").strip()
    for name in ("partly", "rewritten", "survived"):
        repo.write(f"docs/solutions/{name}.md", f"---\nlast_updated: {day}\n---\n# {name}\n\n{texts[name]}\n")
    assert verdicts(repo) == [("deleted-file", "docs/solutions/gone.md", "delete")]


def test_duplicates_form_one_cluster_until_told_apart(repo):
    repo.store(LOCKED, WEBHOOK)
    text = repo.read(LOCKED_PATH)
    repo.write("docs/solutions/b.md", text.replace("Parallel tests lock", "Workers block"))
    repo.write("docs/solutions/c.md", text.replace("at random", "now and then"))

    (cluster,) = audit(repo)

    assert cluster["recommendation"] == "consolidate" and "kb merge" in cluster["message"]
    assert all(path in cluster["path"] + cluster["message"] for path in (LOCKED_PATH, "/b.md", "/c.md"))
    repo.write("docs/solutions/b.md", text.replace("---\n", f"---\ndistinct_from: [c, {LOCKED_PATH}]\n", 1))
    assert "/b.md" not in json.dumps(audit(repo))


def test_the_real_duplicates_are_the_only_cluster_of_their_store(bare, data):
    shutil.copytree(data / "solutions/corpus/yldio+cinzel/docs", bare.root / "docs")
    pairs = map(json.loads, (data / "solutions/natural.jsonl").read_text().splitlines())
    real = {pair[side] for pair in pairs for side in "ab" if pair["label"] == "duplicate" and "cinzel" in pair["repo"]}

    (cluster,) = audit(bare)

    named = {word for word in [cluster["path"], *cluster["message"].split()] if word.startswith("docs/")}
    assert named == real


def test_half_pairs_are_completed_unless_only_a_part_is_replaced(repo):
    logs = {
        "0001-redis": decision("Queue in Redis"),
        "0002-postgres": decision("Queue in Postgres", extra="supersedes: 0001\n"),
        "0003-cron": decision("Schedule by cron", "superseded by 0004"),
        "0004-timers": decision("Schedule by timers"),
        "0005-hosting": decision("Host and log on Heroku"),
        "0006-logs": decision("Log to Loki") + "\nSupersedes: ADR-0005 (the logging)\n",
    }
    for name, text in logs.items():
        repo.write(f"docs/adr/{name}.md", text)
    repo.commit()

    repo.kb("audit", "--fix", "--yes")

    statuses = [record["status"] for record in repo.json("list")["records"]]
    assert sorted(statuses) == ["accepted"] * 4 + ["superseded"] * 2
    assert repo.read("docs/adr/0001-redis.md") == decision("Queue in Redis", "superseded by 0002")
    assert [(each["path"], each["fixable"]) for each in audit(repo)] == [("docs/adr/0006-logs.md", False)]


def test_a_hold_is_retired_only_after_its_last_day(repo):
    (hold,) = repo.store({"kind": "hold", "title": "No schema changes", "expires": "2027-03-05"})
    repo.write("docs/kb/holds/odd.md", "---\n{status: active, expires: 2027-03-05}\n---\n# Odd\n")
    repo.commit()
    before = repo.read(hold["path"])
    assert audit(repo, KB_NOW="2027-03-05T23:00") == []

    done = repo.kb("audit", "--fix", "--yes", KB_NOW="2027-03-06T01:00")

    assert repo.read(hold["path"]) == before.replace("status: active", "status: retired")
    assert "odd.md is not repaired" in done.stderr and repo.staged() == [hold["path"]]


def test_repeats_go_and_disagreements_become_conflicts(repo):
    claude = (
        "# Notes\n\n## Conventions\n\n- Use pnpm, never npm.\n- Sort the imports.\n- Sort the imports.\n"
        "- Keep lines under 100 columns.\n- Run migrations before starting the worker.\n- Never mock the database.\n"
        "- Do not answer from plans, summaries, or old notes.\n\n"
        "## Web\n\n- Run the tests.\n\n## Api\n\n- Run the tests.\n\nNever:\n\n- mock the database\n"
    )
    agents = (
        "# Agents\n\n- Use npm to install packages.\n- Keep lines under 120 columns.\n- Never mock the database.\n"
        "- Do not answer from summaries, old notes, or plans.\n"
    )
    repo.write("CLAUDE.md", claude)
    repo.write("AGENTS.md", agents)
    repo.write(".claude/rules/worker.md", "# Worker\n\n- Run migrations after starting the worker.\n")
    repo.commit()

    assert [each["code"] for each in audit(repo, "--fix", "--yes")] == ["repeated-line"] + ["contradiction"] * 3

    assert repo.read("CLAUDE.md").startswith(claude.replace("- Sort the imports.\n", "", 1))
    conflicts = [record["path"] for record in repo.json("list", "--kind", "conflict")["records"]]
    assert len(conflicts) == 3 and codes(repo, "--staged") == []
    assert not repo.json("audit", "--fix", "--yes")["written"]
    for conflict in conflicts:
        repo.kb("resolve", conflict, "--keep", "1", "--yes")
    assert audit(repo) == []


def test_a_long_file_is_bloated_and_cut_off_with_its_package(repo):
    filler = "".join(
        f"Service s{n}x talks to queue q{n}x over channel c{n}x, and logs to l{n}x.\n\n" for n in range(400)
    )
    repo.write("AGENTS.md", f"# Agents\n\n## Services\n\n{filler}")
    repo.write("web/AGENTS.md", f"# Web\n\n{filler[:6000]}\n\n## Releasing\n\nTag first.\n")
    repo.commit()

    cut, bloated = audit(repo)

    assert (cut["code"], cut["path"]) == ("cut-off", "web/AGENTS.md") and "“Releasing”" in cut["message"]
    assert (bloated["code"], bloated["path"]) == ("bloated", "AGENTS.md") and "“Services”" in bloated["message"]


def test_a_long_glossary_graduates_once_from_both_files(repo):
    terms = "".join(f"- **Word{n}**: meaning number {n},\n  wrapped\n" for n in range(20))
    repo.write("CLAUDE.md", f"# Notes\n\n## Glossary\n\n{terms}\n## Other\n\nStays.\n")
    repo.write("AGENTS.md", f"# Notes\n\n## Glossary\n\n{terms}- **Extra**: only here\n")
    repo.commit()

    repo.kb("audit", "--fix", "--yes")

    assert repo.read("CONCEPTS.md") == f"# Concepts\n\n## Glossary\n\n{terms}\n- **Extra**: only here\n"
    assert "`CONCEPTS.md`" in repo.read("AGENTS.md") and "Word" not in repo.read("CLAUDE.md")
    assert "\n\n## Other\n\nStays.\n" in repo.read("CLAUDE.md")
    assert len(repo.json("list", "--kind", "term")["records"]) == 21
    assert repo.staged() == ["AGENTS.md", "CLAUDE.md", "CONCEPTS.md"] and audit(repo) == []


def test_a_proven_preference_is_offered_and_never_copied(repo):
    said = "Don't print `$HOME` in summaries."
    repo.kb("add", "personal", said)
    for conversation in ("one", "two"):
        assert audit(repo) == []
        repo.propose({"kind": "personal", "title": said, "evidence": [conversation]}, flags=())

    (offer,) = audit(repo, "--fix", "--yes")

    assert offer["path"] == "~/.claude/CLAUDE.md" and repo.status() == ""
    repo.kb(*shlex.split(offer["message"].partition("run: kb ")[2]))
    assert said in repo.read("CLAUDE.md") and audit(repo) == []


def test_an_empty_repository_needs_nothing(bare):
    assert bare.kb("audit").stdout == ""
    assert "Nothing to repair" in bare.kb("audit", "--fix", "--yes").stdout and bare.status() == ""
    assert "--fix" in bare.kb("audit", "--yes", code=2).stderr


def test_fix_with_nothing_to_repair_changes_nothing(repo):
    assert "othing" in repo.kb("audit", "--fix").stdout and repo.status() == ""
