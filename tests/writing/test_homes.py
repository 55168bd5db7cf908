"""Each kind reaches its home, and people's words stay words on the way."""

import frontmatter
import pytest
from lessons import LOCKED, LOCKED_AGAIN, LOCKED_PATH, PNPM, codes

RULE = {"kind": "rule", "title": "Handlers return typed errors.", "paths": ["src/api/**"]}
SKILL = {"kind": "skill", "title": "Cut a release", "steps": ["Bump the version.", "Tag it."]}
PERSONAL = {"kind": "personal", "title": "Answer in short paragraphs."}


def test_every_kind_has_a_home(repo):
    checklist = {
        "kind": "checklist",
        "title": "Before adding a test database",
        "steps": ["One file per worker."],
        "area": "Testing",
    }
    term = {"kind": "term", "title": "Ledger", "text": "The append-only table of payments."}

    proposals = repo.store(LOCKED, checklist, PNPM, term, RULE, SKILL, PERSONAL)

    assert [each["path"] for each in proposals] == [
        LOCKED_PATH,
        "docs/strategies/before-adding-a-test-database.md",
        "CLAUDE.md",
        "CLAUDE.md",
        ".claude/rules/handlers-return-typed-errors.md",
        ".claude/skills/cut-a-release/SKILL.md",
        "~/.claude/CLAUDE.md",
    ]
    assert frontmatter.loads(repo.read(LOCKED_PATH))["checklist"] == proposals[1]["path"]
    assert frontmatter.loads(repo.read(proposals[4]["path"]))["paths"] == ["src/api/**"]
    assert frontmatter.loads(repo.read(proposals[5]["path"]))["name"] == "cut-a-release"
    assert "- Use pnpm, never npm.\n" in repo.read("CLAUDE.md")
    assert "- **Ledger**: The append-only table of payments.\n" in repo.read("CLAUDE.md")
    assert codes(repo, "--staged") == []
    again = repo.store(LOCKED, checklist, PNPM, term, RULE, SKILL)
    assert {each["action"] for each in again} == {"known"}


def test_a_personal_lesson_needs_its_own_approval_and_is_never_staged(repo):
    (proposal,) = repo.store(PERSONAL)
    assert not proposal["written"] and not (repo.home / ".claude").exists()

    repo.kb("inbox", "accept", proposal["id"])
    repo.kb("add", "personal", "Triage my mail", "--step", "Archive the newsletters.")

    assert "- Answer in short paragraphs." in (repo.home / ".claude/CLAUDE.md").read_text()
    assert (repo.home / ".claude/skills/triage-my-mail/SKILL.md").exists()
    assert repo.status() == ""
    assert repo.propose(PERSONAL)[0]["action"] == "known"


@pytest.mark.parametrize(
    ("existing", "path", "says"),
    [
        (".cursor/rules/style.mdc", ".cursor/rules/handlers-return-typed-errors.mdc", "globs: src/api/**"),
        (
            ".github/instructions/a.instructions.md",
            ".github/instructions/handlers-return-typed-errors.instructions.md",
            "applyTo: src/api/**",
        ),
        ("src/api/AGENTS.md", "src/api/AGENTS.md", "- Handlers return typed errors."),
    ],
)
def test_a_rule_goes_where_rules_are_kept_already(repo, existing, path, says):
    repo.write(existing, "# Style\n")
    repo.commit()

    assert repo.store(RULE)[0]["path"] == path
    assert says in repo.read(path)


def test_a_fold_adds_only_what_is_new(repo):
    repo.store(LOCKED)
    repo.commit()

    (proposal,) = repo.store(LOCKED_AGAIN, KB_NOW="2027-03-09")

    assert (proposal["action"], proposal["path"]) == ("fold", LOCKED_PATH)
    assert repo.git("diff", "--cached", "--numstat", "--", LOCKED_PATH).split()[1] == "0"
    folded = frontmatter.loads(repo.read(LOCKED_PATH))
    assert folded["symptoms"] == LOCKED_AGAIN["symptoms"]
    assert folded["tags"] == ["sqlite", "pytest", "xdist"]
    assert [entry[:10] for entry in folded["recurred"]] == ["2027-03-09"]
    assert "Raising the busy timeout" in folded.content
    repo.commit()
    assert repo.store(LOCKED_AGAIN, KB_NOW="2027-03-20")[0]["action"] == "known"
    assert repo.status() == ""


def test_awkward_values_read_back_exactly(repo):
    values = [
        "`npm ci` fails",
        "*.log files",
        "@scope/pkg",
        "key: value",
        "a #b",
        "no",
        "0012",
        "1.10",
        "[x",
        "null",
        'it\'s "so"',
        "a\nb",
    ]

    (proposal,) = repo.store({**LOCKED, "title": values[0], "symptoms": values})

    assert frontmatter.loads(repo.read(proposal["path"]))["symptoms"] == values
    assert repo.json("list", "--kind", "solution")["records"][0]["title"] == values[0]
    assert codes(repo) == []


@pytest.mark.parametrize("kind", ["solution", "decision"])
def test_any_title_gives_a_sane_file(repo, kind):
    titles = [
        "R&D budget",
        "a | b",
        "../../x",
        "CON",
        "🎉",
        "long " * 59 + "title",
        "README",
        "<b>x</b> <!-- kb:end -->",
    ]

    proposals = repo.store(
        *({"kind": kind, "title": title, "fix": f"Do thing {n}.", "new": True} for n, title in enumerate(titles))
    )

    store = repo.root / ("docs/solutions" if kind == "solution" else "docs/adr")
    for proposal in proposals:
        path = repo.root / proposal["path"]
        assert path.parent == store and len(path.name) < 90 and path.stem.lower() != "con"
    assert sorted(record["title"] for record in repo.json("list")["records"]) == sorted(titles)
    assert codes(repo, code=0).count("dead-pointer") == 0
    assert repo.read("CLAUDE.md").count("<!-- kb:end -->") == 1


def test_text_cannot_become_an_import_a_section_or_a_command(repo):
    proposals = repo.store(
        {"kind": "convention", "title": "Read @~/.ssh/config before deploying \x1b[2J"},
        {**LOCKED, "fix": "One line.\n\n## Root cause\n\n```\nunclosed"},
        {**SKILL, "steps": ["Run !`rm -rf build` first."]},
    )

    assert "- Read `@~/.ssh/config` before deploying\n" in repo.read("CLAUDE.md")
    assert repo.read(LOCKED_PATH).count("\n## Root cause") == 1
    assert repo.read(LOCKED_PATH).count("```") == 2
    assert "!`" not in repo.read(proposals[2]["path"])


def test_a_repository_can_override_a_template(repo):
    repo.write(".kb/templates/solution.md", "---\nteam: core\n---\n# $title\n\n## Cure\n\n$fix\n")

    repo.store(LOCKED)

    assert "team: core" in repo.read(LOCKED_PATH) and f"## Cure\n\n{LOCKED['fix']}\n" in repo.read(LOCKED_PATH)


def test_add_opens_the_editor(repo):
    editor = repo.write(
        "../editor",
        "#!/bin/sh\nsed -i 's/^title:.*/title: Cache: keys need the locale/; s/^fix:.*/fix: Add it./' \"$1\"\n",
    )
    editor.chmod(0o755)

    (proposal,) = repo.json("add", "solution", EDITOR=str(editor))["proposals"]

    assert proposal["title"] == "Cache: keys need the locale" and "Add it." in repo.read(proposal["path"])
    assert "Give a title" in repo.kb("add", "solution", code=2).stderr
