"""`kb report`: where the page goes, and what it says."""

import re
from pathlib import Path

import pytest
from lessons import LOCKED, LOCKED_PATH, WEBHOOK, WEBHOOK_PATH, decision
from reports import MARKUP_PATH, MARKUP_TITLE, keep_a_log, page_of, records, sections, tell_story

from compound_kb import report
from compound_kb.repo.repository import Repo
from compound_kb.report import library
from compound_kb.report.timeline import Timeline


def test_the_page_tells_the_story_and_leaves_the_tree_alone(repo):
    tell_story(repo)
    repo.propose(WEBHOOK | {"title": "A private draft", "symptoms": ["E_PRIVATE"], "new": True}, flags=())

    told = repo.json("report")

    assert repo.status() == "" and Path(told["path"]) == repo.root / ".git/kb/report.html"
    assert (told["holding"], told["recurring"], told["due"]) == (1, 2, 4)
    page = Path(told["path"]).read_text(encoding="utf-8")
    said = sections(page)
    assert list(said) == [
        "answer",
        "repeats",
        "stopped",
        "next",
        "ladder",
        "lessons",
        "decisions",
        "calibration",
        "upkeep",
    ]
    assert "In part. 2 problems still repeat, and 1 has stopped." in said["answer"]
    assert "Written down 2027-01-04. Came back on 2027-01-18. Promoted to rule on 2027-01-25." in page
    assert re.search("Inbox 1 .* Lesson 2 .* Rule 1 .* Boot line 0 .* Guard 0", said["ladder"])
    assert re.search("Postgres.*replaced Queue jobs in Redis.*replaced Run jobs from cron", said["decisions"])
    assert "Too few for a verdict" in said["calibration"] and "(Brier score) is 0.2;" in said["calibration"]
    due, still_open, stale = re.split(r"Open 1|May be out of date \d", said["upkeep"])
    assert f"kb promote {LOCKED_PATH}" in said["repeats"] and WEBHOOK["title"] in said["stopped"]
    assert "Refunds ship" in due and "No deploys" in due
    assert "No schema changes until 2027-03-15" in still_open and "gone.md" in stale and "no-deploys" not in stale
    assert records(page).keys() == {record["path"] for record in repo.json("list")["records"]}
    assert len(records(page)) == told["records"]
    assert not re.search(re.escape(str(repo.root)), page + str(records(page))) and "A private draft" in said["next"]
    assert MARKUP_TITLE in said["repeats"] and page.count("<script") == 3
    tags = set(re.findall(r"<(\w+)", records(page)[MARKUP_PATH]["html"]))
    assert tags == {"h3", "p", "a", "table", "thead", "tbody", "tr", "th", "td", "code", "pre"}
    assert page_of(repo) == page


def test_an_empty_store_says_what_to_do_and_empty_sections_are_left_out(bare):
    page = page_of(bare)
    assert list(sections(page)) == ["answer", "next"] and "Nothing is recorded yet" in page and "kb harvest" in page

    bare.write("docs/adr/0001-cron.md", decision("Run jobs from cron"))

    said = sections(page_of(bare))
    assert list(said) == ["answer", "next", "lessons"] and "Too early to tell" in said["answer"]


def test_a_decision_is_linked_both_ways_and_leads_to_what_is_in_force(repo):
    found = {each["number"]: each for each in records(keep_a_log(repo).read_text(encoding="utf-8")).values()}

    numbers = {each["path"]: number for number, each in found.items()}
    links = {
        number: {label: [numbers[path] for path in paths] for label, paths in each["links"].items()}
        for number, each in found.items()
    }
    assert links == {
        "ADR-1": {"Replaced by": ["ADR-2"], "In force now": ["ADR-32"]},
        "ADR-2": {"Replaced by": ["ADR-32"], "Replaces": ["ADR-1"]},
        "ADR-32": {"Amended by": ["ADR-33"], "Replaces": ["ADR-2"]},
        "ADR-33": {"Amends": ["ADR-32"]},
        "ADR-34": {"Would replace": ["ADR-32"]},
        "ADR-320": {},
    }
    assert "0999, which is not in this repository" in found["ADR-320"]["facts"]["In force now"][0]
    text = found["ADR-32"]["html"]
    assert re.findall('href="(.*?)"', text) == ["#record=docs/adr/0002-redis.md", "https://docs.invalid/jobs"]
    assert (text.count('type="checkbox"'), text.count('checked="checked"')) == (2, 1)


def test_output_replaces_only_a_report(repo):
    repo.write("notes.html", "<p>Mine</p>")
    repo.write("empty.html", "")
    inside = repo.at("docs")

    assert inside.json("report", "--output", "site/kb.html")["path"] == "docs/site/kb.html"
    repo.store(LOCKED)
    inside.kb("report", "--output", "site/kb.html")
    repo.kb("report", "--output", "empty.html")

    assert LOCKED_PATH in records(repo.read("docs/site/kb.html")) and LOCKED_PATH in records(repo.read("empty.html"))
    assert "not a kb report" in repo.kb("report", "--output", "notes.html", code=2).stderr
    assert "is a folder" in repo.kb("report", "--output", "docs", code=2).stderr
    assert repo.read("notes.html") == "<p>Mine</p>"


def test_files_as_people_save_them(repo):
    clean = "---\narea: Mail\n---\n\n# Mail is slow\n\n## Fix\n\nQueue **it**.\n"
    repo.write("docs/solutions/clean.md", clean)
    repo.write("docs/solutions/windows.md", "\ufeff" + clean.replace("\n", "\r\n"))
    repo.write("docs/solutions/underlined.md", clean.replace("# Mail is slow", "Mail is slow\n====="))
    repo.write("docs/solutions/latin.md", b"---\nrecurred: [often]\n---\n# Caf\xe9\n\nWords.\n")
    repo.write("docs/adr/0001-tabs.md", decision("Use tabs", "superseded by 0002"))
    repo.write("docs/adr/0002-spaces.md", decision("Use spaces", "superseded by 0001"))

    page = page_of(repo)

    alike = [records(page)[f"docs/solutions/{name}.md"] for name in ("clean", "windows", "underlined")]
    assert {(each["topic"], each["html"]) for each in alike} == {
        ("mail", "<h3>Fix</h3>\n<p>Queue <strong>it</strong>.</p>\n")
    }
    assert "UTF-8" in records(page)["docs/solutions/latin.md"]["facts"]["Read in part"][0]
    assert [sections(page)["decisions"].count(title) for title in ("Use tabs", "Use spaces")] == [1, 1]


def test_past_the_limit_the_oldest_records_are_shown_as_typed(repo, monkeypatch):
    repo.write(LOCKED_PATH, "---\ndate: 2027-02-01\n---\n# New\n\n**<b>**\n")
    repo.write(WEBHOOK_PATH, "---\ndate: 2027-01-01\n---\n# Old\n\n**<b>**\n")
    monkeypatch.setattr(library, "MAX_RENDERED", 10)

    path, _ = report.write(Repo(str(repo.root)), None)

    new, old = (record["html"] for record in records(path.read_text(encoding="utf-8")).values())
    assert (new, old) == ("<p><strong>&lt;b&gt;</strong></p>\n", '<pre class="source">**&lt;b&gt;**</pre>')


@pytest.mark.parametrize("since", [None, "2027-02-28", "2026-06-01", "0001-01-01", "2999-01-01"])
def test_every_mark_lies_on_the_axis_and_no_labels_collide(since):
    promotions = [{"level": level, "date": since} for level in ("rule", "boot", "guard")]
    receipt = {"since": since, "recurred_on": ["", "2027-03-01", "2027-02-01"], "promotions": promotions}
    timeline = Timeline([receipt], "2027-03-01")

    lane = timeline.lane(receipt)

    labels = [flag.label_x for flag in lane.flags]
    places = [lane.stored, *labels, *(mark.x for mark in [*lane.crosses, *lane.flags]), *dict(timeline.ticks())]
    assert all(0 <= place <= 100 for place in places)
    assert labels[1] - labels[0] > 9 and labels[2] - labels[1] > 9
    assert sum(bar.total for bar in timeline.bars([receipt])) == sum(len(cross.days) for cross in lane.crosses) == 3
