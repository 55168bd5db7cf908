"""Routers put brackets, parentheses and signs in file names. Such a path names itself everywhere."""

import pytest
from hook_events import touch
from lessons import WEBHOOK

from compound_kb.records import globs
from compound_kb.records.common import cited_in

ROUTES = [
    "app/[slug]/page.tsx",
    "app/(shop)/cart/page.tsx",
    "app/docs/[...all]/page.tsx",
    "app/[[...opt]]/page.tsx",
    "app/[post-id]/[id].tsx",
    "app/@modal/(.)photo/page.tsx",
    "app/routes/posts.$postId.tsx",
    "src/routes/[page=number]/+page.svelte",
    "src/routes/[from]-[to]/+page.server.ts",
    "My App/Order Views/Cart.swift",
]


def names(glob, path):
    return globs.matches(globs.pattern(glob), path)


@pytest.mark.parametrize("path", ROUTES)
def test_a_path_names_itself_and_its_folder_holds_it(path):
    assert names(path, path) and names(globs.escaped(path), path)
    assert names(path.rpartition("/")[0] + "/**/*.{tsx,svelte,ts,swift}", path)
    assert f"{path}/".startswith(globs.fixed_start(path) + "/")
    assert path in cited_in(f"It broke in `{path}`, twice.")
    assert " " in path or cited_in(f"It broke (see {path}), [here]({path}).") == [path]


def test_a_parameter_is_no_class_and_a_class_is_still_one():
    assert not names("app/[slug]/page.tsx", "app/s/page.tsx")
    assert names("src/*.[tj]s", "src/a.js") and names("[Mm]akefile", "makefile") and names("v/[0-9]/x", "v/7/x")
    assert names("src/[ab].py", "src/a.py") and names("src/[a-z]/**", "src/q/x") and not names("*.[ch]", "a.o")
    assert cited_in("Run `python scripts/a.py` or `bin/run -q tests/b.py`.") == ["scripts/a.py", "tests/b.py"]


def test_recall_review_and_audit_follow_a_route(repo):
    declared, cited = "app/[slug]/(draft)/page.tsx", "src/routes/[[lang]]/+page.svelte"
    repo.write(declared, "one\n")
    repo.write(cited, "two\n")
    repo.store(WEBHOOK | {"paths": ["app/[slug]/**/*.tsx"]})
    repo.write("docs/solutions/flash.md", f"# Text flashes\n\n## Fix\n\nPreload the font in `{cited}`.\n")
    repo.commit()

    assert WEBHOOK["title"] in touch(repo, declared) and not touch(repo, "app/s/page.tsx", "two")
    assert "Text flashes" in touch(repo, cited)
    asked = repo.json("recall", f"Please tidy ({declared}).")
    assert WEBHOOK["title"] in str(asked)

    repo.git("switch", "-qc", "work")
    repo.write(declared, "three\n")
    repo.git("mv", "src/routes/[[lang]]", "src/routes/[locale]")
    repo.commit()
    assert {entry["title"] for entry in repo.json("review")["entries"]} == {WEBHOOK["title"], "Text flashes"}
    assert "became src/routes/[locale]/+page.svelte" in repo.kb("audit").stdout


def test_a_guard_covers_a_route(repo):
    guard = {"kind": "guard", "title": "No alerts", "type": "forbid", "pattern": r"alert\(", "bad": ["alert(1)"]}
    repo.store(guard | {"good": ["toast(1)"], "paths": ["app/[[...opt]]/**", "app/[post-id]/page.tsx"]})
    repo.commit()
    for path in ("app/[[...opt]]/a.tsx", "app/[post-id]/page.tsx", "app/p/page.tsx"):
        repo.write(path, "alert(1)\n")
    repo.git("add", "-A")

    said = repo.kb("check", "--staged", code=1).stdout

    assert "app/[[...opt]]/a.tsx" in said and "app/[post-id]/page.tsx" in said and "app/p/" not in said


def test_a_rule_is_written_so_that_the_agent_reads_it_as_a_path(repo):
    rule = {"kind": "rule", "title": "Await the params before reading them", "paths": ["app/[slug]/**"]}
    repo.store(rule)
    (file,) = (repo.root / ".claude/rules").iterdir()
    written = file.read_text()

    repo.store(rule)

    assert r"app/\[slug\]/**" in written and file.read_text() == written
