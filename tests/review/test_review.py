"""`kb review`, read as a reviewer would read it."""

import json
import random
import re
import shutil
from html.parser import HTMLParser

import cmarkgfm
from cmarkgfm.cmark import Options
from lessons import LOCKED, LOCKED_AGAIN, LOCKED_PATH, PNPM, POSTGRES, REDIS, REDIS_PATH, WEBHOOK, WEBHOOK_PATH

from compound_kb.review.quoting import inert

NO_SLEEP = {"kind": "guard", "title": "No sleeping in billing", "type": "forbid", "pattern": r"time\.sleep"}
NO_SLEEP |= {"paths": ["src/**"], "bad": ["time.sleep(1)"], "good": ["wait_for(paid)"]}


def branch(repo):
    repo.commit("Before")
    repo.git("switch", "-qc", "work")


def in_view(markdown):
    return [line for line in markdown.partition("<details>")[0].splitlines() if line.startswith("- ")]


def line_with(markdown, words):
    (line,) = (line for line in markdown.splitlines() if words in line)
    return line


def lesson(title, body, header=""):
    return f"---\ntitle: {json.dumps(title)}\n{header}---\n\n{body}\n"


def test_every_kind_of_change_has_its_line(repo):
    repo.write("src/billing/hook.py", "pass\n")
    repo.write("docs/strategies/release.md", "# Release steps\n\n- [ ] Tag it.\n")
    repo.store(LOCKED, WEBHOOK, REDIS)
    branch(repo)
    repo.write("src/billing/hook.py", "import json\n")
    repo.git("rm", "-q", "docs/strategies/release.md")
    clock_skew = {
        "kind": "solution",
        "title": "Stripe events expire when the clock drifts",
        "problem": "Stripe webhook events were rejected in production as too old.",
        "root_cause": "The host's clock ran six minutes late.",
        "fix": "Run chrony on every host.",
        "verify": "Look at chronyc tracking.",
        "basis": "assumed",
        "new": True,
    }
    repo.store(
        LOCKED_AGAIN,
        clock_skew,
        POSTGRES | {"supersedes": "1"},
        PNPM,
        NO_SLEEP,
        {"kind": "hold", "title": "Leave the tax tables alone", "expires": "2027-04-01"},
        {"kind": "prediction", "title": "Queue latency halves", "confidence": 0.8, "due": "2027-05-01"},
        KB_NOW="2027-03-02T10:00:00+00:00",
    )
    repo.commit()

    review = repo.at("src").json("review")

    said = review["markdown"]
    assert len(in_view(said)) == 9 and "<details>" not in said and not review["findings"]
    assert "**Decision 1 reversed:** Queue jobs in Redis → Queue jobs in Postgres" in said
    assert re.search("Lesson, assumed.*nearest: “Webhook signatures", line_with(said, "clock drifts"))
    assert re.search("lists 1 recurrence.*gw2 crashed.*did not work.*busy timeout", line_with(said, LOCKED["title"]))
    assert "proven: catches 1 bad example, passes 1 good" in line_with(said, "**Guard:**")
    assert "until 2027-04-01" in line_with(said, "**Hold:**")
    assert "confidence 0.8, due 2027-05-01" in line_with(said, "**Prediction:**")
    assert "**Convention:** Use pnpm, never npm" in said and "**Checklist removed:** Release steps" in said
    assert "`src/billing/hook.py`" in line_with(said.partition("code touches")[2], WEBHOOK["title"])
    before, after = len(repo.git("show", "main:CLAUDE.md").encode()), len(repo.read("CLAUDE.md").encode())
    assert review["loaded"] == [{"agent": "Claude Code", "before": before, "after": after}]


def test_warnings_about_what_was_written_by_hand(repo):
    repo.store(LOCKED, REDIS, PNPM)
    branch(repo)
    repo.write("docs/solutions/again.md", repo.read(LOCKED_PATH).replace("Parallel tests lock", "Workers jam"))
    repo.write("docs/solutions/thin.md", lesson("Fonts flicker", "## Problem\n\nThey flicker.\n\n## Fix\n\nPreload."))
    repo.write(REDIS_PATH, repo.read(REDIS_PATH).replace("are queued in Redis", "are queued in Kafka"))
    repo.write("CLAUDE.md", repo.read("CLAUDE.md").replace("- Use pnpm", "- Use npm, never pnpm.\n- Use pnpm"))

    found = {finding["code"]: finding["message"] for finding in repo.json("review")["findings"]}

    assert "“Redis.” → “Kafka.”" in found.pop("edited-decision")
    assert "may contradict “Use pnpm, never npm.”" in found.pop("contradiction")
    assert found.pop("no-cause").startswith("“Fonts flicker” gives no cause and no check. Add a “Root cause” section")
    (duplicate,) = found.values()
    assert "Workers jam" in duplicate and LOCKED["title"] in duplicate


def test_a_missing_way_to_verify_is_left_out_of_the_comment(repo):
    branch(repo)
    told = "## Problem\n\nIt is slow.\n\n## Root cause\n\nThe cache is cold.\n\n## Fix\n\nPreload."
    repo.write("docs/solutions/fonts.md", lesson("Fonts flicker", told))

    assert [each["code"] for each in repo.json("review")["findings"]] == ["no-check"]
    assert "Warning" not in repo.kb("review").stdout


def test_silent_unless_knowledge_changes(repo):
    repo.store(LOCKED, WEBHOOK, REDIS, PNPM)
    branch(repo)
    repo.git("switch", "-q", "main")
    repo.write("docs/solutions/theirs.md", lesson("Learned on main", "Words."))
    repo.commit()
    repo.git("switch", "-q", "work")
    repo.write("src/search/query.py", "pass\n")
    repo.write(REDIS_PATH, "\ufeff" + repo.read(REDIS_PATH).replace("are queued", "are\nqueued").replace("\n", "\r\n"))
    repo.write("CLAUDE.md", repo.read("CLAUDE.md").replace("\n", "\r\n"))
    (repo.root / LOCKED_PATH).rename(repo.root / "docs/solutions/moved.md")

    done = repo.kb("review")

    assert (done.stdout, done.stderr) == ("", "")


def test_lines_of_memory_files_and_what_is_always_loaded(repo):
    repo.write(
        "AGENTS.md", "## Conventions\n\n- Use pnpm, never npm.\n- Keep functions under 40 lines.\n- Sign tags.\n"
    )
    repo.write("CLAUDE.md", "@AGENTS.md\n@docs/style.md\n")
    repo.write("docs/style.md", "Short.\n")
    branch(repo)
    boot = "## Regressions\n\n- 2027-03-01: Migrations run before deploys\n"
    repo.write("AGENTS.md", f"## Conventions\n\n- Keep functions under 60 lines.\n- Use npm, never pnpm.\n\n{boot}")
    repo.write("docs/style.md", "Short.\n" + "x" * 100)

    review = repo.json("review")

    assert in_view(review["markdown"]) == [
        "- **Convention reversed:** Use pnpm, never npm → Use npm, never pnpm",
        "- **Convention removed:** Sign tags",
        "- **Boot line:** Migrations run before deploys",
        "- **Convention edited:** Keep functions under 60 lines (was “Keep functions under 40 lines.”)",
    ]
    claude, codex = (load["after"] - load["before"] for load in review["loaded"])
    assert claude == codex + 100 and not review["findings"]


def test_code_brings_up_the_lessons_that_speak_of_it(repo):
    for name in ("open_pool", "drain_queue", "flush_cache", "load_plugins", "parse_flags"):
        repo.write(f"docs/solutions/{name}.md", lesson(f"About {name}", f"See `{name}` in src/engine.py."))
    repo.write("docs/solutions/gone.md", lesson("Old loader", "It lies in src/loader.py."))
    repo.write("docs/solutions/retired.md", lesson("Retired", "See src/loader.py.", "status: deprecated\n"))
    repo.write("src/engine.py", "def open_pool():\n    pass\n\n\ndef drain_queue():\n    pass\n")
    repo.write("src/loader.py", "LOADERS = []\n")
    repo.store(WEBHOOK, {"kind": "hold", "title": "Freeze", "expires": "2027-04-01", "paths": ["src/engine.py"]})
    repo.commit()
    repo.store(NO_SLEEP | {"paths": ["src/loader.py"]})
    branch(repo)
    repo.write("src/engine.py", repo.read("src/engine.py") + "    return 1\n")
    repo.git("mv", "src/loader.py", "src/loading.py")
    for number in range(500):
        repo.write(f"src/{'billing' if number < 20 else 'other'}/part{number}.py", "")

    review = repo.json("review")

    assert [(entry["title"], entry["detail"]) for entry in review["entries"]] == [
        ("Freeze", "`src/engine.py`"),
        ("Old loader", "`src/loader.py`, now `src/loading.py`"),
        ("About drain_queue", "`drain_queue` in `src/engine.py`"),
        (WEBHOOK["title"], "`src/billing/part0.py`; 19 more files"),
    ]
    assert [finding["code"] for finding in review["findings"]] == ["disabled-guard"]
    assert repo.json("show", re.search("· `(webhook.*)`", review["markdown"])[1])["path"] == WEBHOOK_PATH


def test_a_guard_without_proof_is_no_protection_and_its_script_is_not_run(repo):
    branch(repo)
    repo.write("verify.sh", "#!/bin/sh\ntouch ran\n").chmod(0o755)
    repo.write("docs/kb/guards/a.md", lesson("Scripted", "Why.", "type: script\nscript: verify.sh\nstatus: proven\n"))
    misses = "type: forbid\npattern: foo\npaths: ['*.sh']\nbad: [bar]\ngood: [baz]\nstatus: proven\n"
    repo.write("docs/kb/guards/b.md", lesson("Misses", "Why.", misses))
    repo.commit()

    lines = in_view(repo.kb("review").stdout)

    assert len(lines) == 2 and all("not to be relied on" in line for line in lines) and repo.status() == ""


def test_a_huge_branch_shows_a_dozen_lines_and_fits_in_a_comment(repo):
    branch(repo)
    body = "## Problem\n\nIt broke.\n\n## Fix\n\nMend it."
    for number in range(50):
        basis = "assumed" if number == 33 else "observed"
        repo.write(f"docs/solutions/l{number}.md", lesson(f"w{number}", body, f"basis: {basis}\n"))
    for number in range(600):
        repo.write(f"docs/kb/failures/f{number}.md", lesson(f"Slip {number} " + "with a long title " * 6, "Words."))

    review = repo.json("review")

    said = review["markdown"]
    assert len(in_view(said)) <= 12 and len(said) < 65_536 and len(review["entries"]) == 650
    assert "New: 50 lessons (1 assumed, 49 observed), 600 failures." in said
    assert "w33" in in_view(said.partition("**New**")[2])[0]
    assert any("50 new lessons give no cause" in line for line in in_view(said))
    assert said.endswith("`kb review --json` lists\n\n</details>")


def test_a_missing_base_is_explained(repo):
    branch(repo)
    repo.commit()
    repo.git("clone", "-q", "--depth=1", repo.root.as_uri(), "../shallow")
    shallow = repo.at("../shallow")
    shallow.git("remote", "set-head", "origin", "--delete")

    assert "fetch-depth: 0" in shallow.kb("review", code=2).stderr
    assert "fetch-depth: 0" in shallow.kb("review", "origin/main", code=2).stderr
    assert "`trunk` is not a commit" in repo.kb("review", "trunk", code=2).stderr


class Rendered(HTMLParser):
    """The tags that GitHub's own parser makes of a text, and the words that it leaves outside code."""

    def __init__(self, markdown):
        super().__init__()
        self.tags, self.outside, self.in_code = [], "", False
        self.feed(cmarkgfm.github_flavored_markdown_to_html(markdown, Options.CMARK_OPT_UNSAFE))

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        self.in_code = tag == "code"

    def handle_endtag(self, tag):
        self.in_code = False

    def handle_comment(self, data):
        self.tags.append("comment")

    def handle_data(self, data):
        self.outside += " " if self.in_code else data


def test_no_text_becomes_markup_a_link_or_a_mention():
    pieces = [
        *"`` \\*_~[]()<>!&;:.\"'$|\n\r",
        "  ",
        "a",
        "``",
        "**",
        "@org/team",
        "&#64;me",
        "&commat;me",
        "#12",
        "GH-3",
    ]
    pieces += ["https://example.com", "www.example.com", "a@example.com", "<img src=x>", "<!--", "</details>", "##[x]"]
    pieces += [":tada:", "[a](b)", "[^1]", "\n# ", "\n::error::"]
    chance = random.Random(6)
    for _ in range(5000):
        text = "".join(chance.choices(pieces, k=chance.randint(1, 9)))
        line = f"- **Lesson:** {inert(text)}"

        page = Rendered(f"{line}\n{line}")

        assert [tag for tag in page.tags if tag != "code"] == ["ul", "li", "strong", "li", "strong"], text
        assert not re.search(r"[@#$]|\bGH-\d|:\w+:", page.outside) and "##[" not in line, text
    assert inert("Don't run `npm ci` in snake_case (R&D), 3 < 4.") == "Don't run `npm ci` in snake_case (R&D), 3 < 4."


def test_a_decision_superseded_in_part_is_shown_with_its_note(repo):
    old = "# Network\n\nDate: 2020-01-01\n\n## Status\n\nAccepted\n\n## Decision\n\nThree subnets.\n"
    repo.write("docs/adr/0001-network.md", old)
    branch(repo)
    repo.write("docs/adr/0001-network.md", old.replace("Accepted", "Partly superseded").replace("2020", "2021"))

    review = repo.json("review")

    assert [(each["change"], each["detail"]) for each in review["entries"]] == [("edited", "+ “Partly superseded”")]
    assert review["findings"] == []


def test_a_real_reversal_is_no_rewriting(bare, data):
    shutil.copytree(
        data / "adr/corpus/ADORSYS-GIS+ai-helm", bare.root, dirs_exist_ok=True, copy_function=shutil.copyfile
    )
    rows = [json.loads(line) for line in (data / "adr/unflip.jsonl").read_text(encoding="utf-8").splitlines()]
    flipped = {row["path"]: row["edits"] for row in rows if row["repo"] == "ADORSYS-GIS/ai-helm"}
    real = {path: bare.read(path) for path in flipped}
    for path, edits in flipped.items():
        lines = real[path].splitlines(keepends=True)
        for edit in reversed(edits):
            lines[edit["start"] : edit["end"]] = edit["lines"]
        bare.write(path, "".join(lines))
    branch(bare)
    for path, text in real.items():
        bare.write(path, text)

    review = bare.json("review")

    assert {entry["other"] for entry in review["entries"]} == set(flipped)
    assert "edited-decision" not in [finding["code"] for finding in review["findings"]]
