"""What kb writes passes Prettier and markdownlint, and what a formatter writes is left alone."""

import re
import shutil

import pytest
from lessons import LOCKED, LOCKED_AGAIN, LOCKED_PATH, POSTGRES, REDIS, REDIS_PATH, WEBHOOK, codes, decision

from compound_kb.records import header, tables, tidy
from compound_kb.tables.clients import CLIENTS

LONG = "The importer keeps every row of the upload in memory until the last one is checked, so large files end it."
SIGNS = (
    "Match src/**/*.ts and *.pyc, not __init__.py or _private; *really* __so__, 2 * 3 is rows[0][1] at"
    " https://example.com/a_b?c=1 or ops@example.com  &  <b>bold</b> in ~/a_b - 1. # + > x = $HOME and C:\\dir (a)[b]."
)
LAID_OUT = f"""{LONG}
Then:
* one {LONG}
    + nested
* two

3) first
4) second
```json
{{"a":1,   "b":[1,2]}}
```
```
$ make\tall
```
Traceback (most recent call last):
  File "<stdin>", line 1, in <module>
KeyError: 'x'

> quoted {LONG}

| a | b |
|--|:-:|
| 日本語 | two |

**Note**

# no heading
`{LONG}` fails"""
TITLE = 'Don\'t: "quote" __init__.py, *.pyc or https://example.com when the importer reads a very large upload!'
INDEX = """# Decisions

| No.                         | Status   |
| --------------------------- | -------- |
| [1](0001-log-as-json.md)    | Accepted |
| [2](0002-vendor-a-font.md)  | Accepted |
"""
AWKWARD = [
    {"kind": "solution", "title": TITLE, "problem": SIGNS, "root_cause": LAID_OUT, "fix": LONG}
    | {"symptoms": [SIGNS, "it's: odd", 'say: "x"', "a: \\d", "007"], "failed_attempts": [SIGNS], "paths": ["*.py"]},
    {"kind": "decision", "title": TITLE, "context": LAID_OUT, "decision": SIGNS, "supersedes": ["1"]},
    {"kind": "convention", "title": SIGNS},
    {"kind": "convention", "title": f"Run `{LONG}` first, and tell @ops."},
    {"kind": "convention", "title": "Keep *.sql files small.", "text": f"{LONG}\n\n{SIGNS}", "paths": ["db/**"]},
    {"kind": "term", "title": "SKU_", "text": LONG},
    {"kind": "skill", "title": "Cut a release: all of it.", "text": LONG, "steps": [SIGNS, *[LONG] * 10]},
    {"kind": "checklist", "title": "Before a deploy:", "steps": [SIGNS, LONG]},
    {"kind": "failure", "title": "Ran *it* twice", "problem": SIGNS, "fix_rule": LONG},
]


@pytest.fixture(scope="module")
def written(module_repo):
    """A repository with a file of every kind that kb writes."""
    repo = module_repo
    (repo.root / "CLAUDE.md").unlink()
    repo.write("docs/adr/0001-log-as-json.md", decision("Log as JSON"))
    repo.write("docs/adr/0002-vendor-a-font.md", decision("Vendor a font"))
    repo.write("docs/adr/README.md", "# Decisions\n\n" + "\n".join(tables.aligned(INDEX.splitlines()[2:])) + "\n")
    repo.commit()
    repo.kb("init", "--yes", *(word for client in CLIENTS for word in ("--agent", client.name)))
    proposals = repo.store(*({**each, "new": "supersedes" not in each} for each in AWKWARD), LOCKED, WEBHOOK, REDIS)
    proposals += repo.store(LOCKED_AGAIN | {"into": LOCKED_PATH, "verify": SIGNS})
    proposals += repo.store(POSTGRES | {"supersedes": [REDIS_PATH.replace("0001", "0004")]})
    assert all(proposal["written"] for proposal in proposals)
    repo.kb("add", "guard", "No force.", "--type", "command", "--pattern", r"push\s+-f", "--text", SIGNS, "--fix", LONG)
    repo.kb("add", "hold", "Freeze *billing*", "--text", SIGNS, "--expires", "2027-04-01")
    repo.git("commit", "-qm", "Records", "--no-verify")
    return repo


def tool(name):
    return shutil.which(name) or pytest.skip(f"{name} is not on PATH")


def assert_left_alone(repo, findings):
    repo.git("commit", "-qam", "Format", "--no-verify")
    assert repo.json("sync")["staged"] == [] and codes(repo) == findings
    repo.kb("init", "--yes")
    assert repo.status() == ""
    repo.kb("init", "--remove", "--yes")
    assert not [path for path in repo.git("ls-files").split() if re.search("kb-retro|plugin", path)]


def test_prettier_and_markdownlint_accept_every_file(written):
    written.run(tool("prettier"), "--check", ".")
    written.run(tool("markdownlint"), "--dot", "--ignore", ".git", ".")


@pytest.mark.parametrize(
    "command",
    [
        "prettier --write --prose-wrap always --print-width 50 --single-quote --no-semi --use-tabs .",
        "prettier --write --prose-wrap never .",
        "mdformat --wrap 60 .",  # with mdformat-frontmatter and mdformat-gfm
    ],
)
def test_a_formatters_work_is_never_undone(written, tmp_path, command):
    name, *flags = command.split()
    program, repo = tool(name), written.copy_to(tmp_path)
    findings, paths = codes(repo), [record["path"] for record in repo.json("list")["records"]]

    repo.run(program, *flags)

    assert [record["path"] for record in repo.json("list")["records"]] == paths
    assert_left_alone(repo, findings)


def test_without_the_tools_lines_are_short_and_a_rewrapped_block_stays(written, tmp_path):
    repo = written.copy_to(tmp_path)
    for path in repo.git("ls-files", "*.md").split():
        text = re.sub(r"(?s)\A---\n.*?\n---\n", "", repo.read(path))
        assert "MD013" in text or not re.search(r"(?m)^.{80,} ", text), path
        assert not re.search(r"(?m) $", text) and re.search(r"[^\n]\n\Z", text), path
    assert TITLE in [record["title"] for record in repo.json("list", "--kind", "decision")["records"]]
    rows = re.findall(r"(?m)^\|.*", repo.read("docs/adr/README.md"))
    assert len(rows) == 7 and len(set(map(len, rows))) == 1

    above, fence, below = repo.read("AGENTS.md").partition("```text")
    above = above.replace(" whose ", "\nwhose ")
    repo.write("AGENTS.md", above + fence + below)
    repo.store({"kind": "solution", "title": "Fonts load late", "fix": "Preload them.", "new": True})
    assert repo.read("AGENTS.md").startswith(above) and "fonts-load-late.md" in repo.read("AGENTS.md")
    assert_left_alone(repo, codes(repo))


@pytest.mark.parametrize(
    ("typed", "laid_out"),
    [
        ("*so*  and **so**, a_b", "_so_ and **so**, a_b"),
        ("See __init__.py, *.pyc.", "See `__init__.py`, `*.pyc`."),
        ("2 * 3 at https://a.example/b_.", "2 \\* 3 at <https://a.example/b_>."),
        ("Do:\n* a\n    + b\n\n* c", "Do:\n\n- a\n  - b\n- c"),
        ("1) a\n1) b", "1. a\n2. b"),
        ("a\n~~~\n* b\n~~~\nc", "a\n\n```text\n* b\n```\n\nc"),
        ("```js\na\n```", "<!-- prettier-ignore -->\n```js\na\n```"),
        ("Error:\n  at main", "```text\nError:\n  at main\n```"),
        (f"{'a' * 79} - b", f"{'a' * 79} -\nb"),
        (f"{'a' * 70} `b c d e f g`", f"{'a' * 70}\n`b c d e f g`"),
    ],
)
def test_layout(typed, laid_out):
    assert tidy.blocks(typed) == laid_out == tidy.blocks(laid_out)


def test_frontmatter_has_prettiers_quotes():
    assert header.render({"a": "it's: so", "b": 'a: "b"'}) == """---\na: "it's: so"\nb: 'a: "b"'\n---\n"""
