"""The gate for conventions: what it calls known, and which of an agent's files it reads."""

import pytest

CENTS = "Store money as integer cents."


def outcomes(repo, *titles, kind="convention", **fields):
    proposals = repo.propose(*({"kind": kind, "title": title, **fields} for title in titles))
    return [
        (each["action"], each["matches"][0]["path"].partition("#")[0] if each["action"] != "create" else "")
        for each in proposals
    ]


def actions(repo, *titles, **fields):
    return [action for action, _ in outcomes(repo, *titles, **fields)]


def listed(*lines):
    return "# Notes\n\n## Conventions\n\n" + "".join(f"- {line}\n" for line in lines)


def test_a_small_word_a_sign_or_the_order_makes_another_instruction(repo):
    pairs = {
        "Copy fixtures from staging to production.": "Copy fixtures to staging from production.",
        "Choose composition over inheritance.": "Choose inheritance over composition.",
        "Deploy when the canary is red.": "Deploy unless the canary is red.",
        "Require node >= 20.": "Require node <= 20.",
        "Keep uploads at most 5 MB.": "Keep uploads at most 50 MB.",
        "Delete branches with git branch -d.": "Delete branches with git branch -D.",
        "Format strings with quotes.": "Format strings without quotes.",
        "You may squash fixups.": "You must squash fixups.",
        "Disable the flaky reporter.": "Never use the flaky reporter.",
        "Lint *.ts files.": "Lint **/*.ts files.",
    }
    repo.write("CLAUDE.md", listed(*pairs))

    assert actions(repo, *pairs.values()) == ["ask"] * len(pairs)
    assert actions(repo, *(f"{each.lower()}." for each in pairs)) == ["known"] * len(pairs)


def test_courtesies_and_markup_change_nothing(repo):
    repo.write("CLAUDE.md", listed("Use `pnpm` instead of `npm`.", "**Never** edit the lockfile by hand"))

    said = ["Please always use pnpm, not npm, in this repo!", "Don’t edit the lockfile by hand."]

    assert actions(repo, *said) == ["known", "known"]


def test_an_item_means_what_its_lead_makes_of_it(repo):
    repo.write("CLAUDE.md", "# Notes\n\nIn hotfixes:\n- Skip the changelog\n\n## Don't\n\n- Squash merge commits\n")

    said = [
        "Skip the changelog.",
        "In hotfixes, skip the changelog.",
        "Squash merge commits.",
        "Never squash merge commits.",
    ]

    assert actions(repo, *said) == ["ask", "known", "ask", "known"]


def test_a_new_line_does_not_land_in_a_list_of_what_never_to_do(repo):
    repo.write("CLAUDE.md", "## Conventions\n\nNever:\n- Squash merge commits\n")

    repo.kb("add", "convention", CENTS)

    assert repo.read("CLAUDE.md").startswith(f"## Conventions\n\n- {CENTS}\n\nNever:\n- Squash merge commits\n")
    assert actions(repo, CENTS) == ["known"]


def test_other_words_for_one_subject_are_a_question(repo):
    repo.write("CLAUDE.md", listed("Use tabs.", "Use pnpm, never npm.", "Never edit generated files by hand."))

    said = ["Indent with four spaces.", "Install with pnpm.", "Pin the npm version.", "Regenerate, do not modify."]

    assert actions(repo, *said) == ["ask"] * 4


def test_an_ordinary_word_in_common_is_no_question(repo):
    repo.write("CLAUDE.md", listed("Freeze the clock in billing tests.", "Never edit generated files."))

    said = ["Give each test one assertion.", "Name files in the plural."]

    assert actions(repo, *said) == ["create"] * 2


def test_imports_are_followed_from_the_importing_file_for_four_hops(repo):
    rules = [CENTS, "Sign every tag.", "Spell colour with a u.", "Vendor no fonts.", "Gzip the sitemap."]
    repo.write("CLAUDE.md", "\ufeffSee @docs/0.md, and @missing.md.\r\n")
    for hop, rule in enumerate(rules):
        repo.write(f"docs/{hop}.md", f"- {rule}\n\n@{hop + 1}.md @../CLAUDE.md @./0.md\n")

    assert outcomes(repo, *rules) == [*(("known", f"docs/{hop}.md") for hop in range(4)), ("create", "")]
    assert outcomes(repo, "Never sign a tag.") == [("ask", "docs/1.md")]


def test_what_claude_would_not_load_or_lies_outside_is_not_read(repo):
    outside = repo.write(repo.home / "outside.md", f"- {CENTS}\n")
    repo.write("docs/a.md", f"- {CENTS}\n")
    repo.write("AGENTS.md", "@docs/a.md\n")  # Codex follows no import
    (repo.root / "link.md").symlink_to(outside)
    unloaded = "`see @docs/a.md` me@docs/a.md [a](docs/a.md)\n\n```\n@docs/a.md\n```\n\n<!-- @docs/a.md -->\n"
    repo.write("CLAUDE.md", f"{unloaded}\n@../home/outside.md @{outside} @~/outside.md @link.md @docs @.git/HEAD\n")

    assert actions(repo, CENTS) == ["create"]


def test_an_imported_file_is_seen_as_it_is_now_and_left_alone(repo):
    repo.write("CLAUDE.md", "@docs/our\\ rules.txt\n")
    assert actions(repo, CENTS) == ["create"]

    text = listed(CENTS, "Sign every release tag.", "Sign every release tag.")
    repo.write("docs/our rules.txt", text)
    repo.commit()
    assert "docs/our rules.txt#store-money-as-integer-cents" in repo.kb("list").stdout
    assert outcomes(repo, CENTS) == [("known", "docs/our rules.txt")]

    repo.store({"kind": "convention", "title": "Vendor no fonts."})
    repo.commit()
    repo.kb("audit", "--fix", "--yes", code=None)
    assert repo.read("docs/our rules.txt") == text and "Vendor no fonts." in repo.read("CLAUDE.md")

    repo.write("docs/our rules.txt", listed("Sign every release tag."))
    assert actions(repo, CENTS) == ["create"]


def test_an_imported_line_changes_when_it_is_named(repo):
    repo.write("CLAUDE.md", "@docs/rules.md\n")
    repo.write("docs/rules.md", listed(CENTS, "Use yarn, never pnpm.", "Sign every tag."))
    repo.commit()

    repo.kb("add", "convention", "Use pnpm, never yarn.", "--supersedes", "docs/rules.md#use-yarn-never-pnpm")
    repo.kb("promote", "docs/rules.md#store-money-as-integer-cents", "--path", "billing/**", "--yes")

    assert repo.read("docs/rules.md") == listed("Sign every tag.")
    assert "Use pnpm, never yarn." in repo.read("CLAUDE.md")
    assert outcomes(repo, CENTS, paths=["billing/**"]) == [("known", ".claude/rules/store-money-as-integer-cents.md")]


def test_the_audit_compares_imported_lines_with_the_rest(repo):
    repo.write("CLAUDE.md", listed("Use pnpm, never yarn.") + "\n@docs/rules.md\n")
    repo.write("docs/rules.md", listed("Use yarn, never pnpm."))
    repo.commit()

    found = repo.kb("audit", code=None).stdout

    assert "docs/rules.md" in found and "Use yarn, never pnpm" in found


@pytest.mark.parametrize("file", ["api/CLAUDE.md", "api/AGENTS.override.md", "api/.claude/CLAUDE.md"])
def test_a_new_memory_file_of_a_package_holds_for_that_package(repo, file):
    assert actions(repo, CENTS) == ["create"]
    repo.write(file, listed(CENTS))

    assert outcomes(repo, CENTS, paths=["api/billing/**"]) == [("known", file)]
    assert outcomes(repo, CENTS, paths=["web/**"]) == outcomes(repo, CENTS) == [("ask", file)]


def test_a_local_file_is_known_only_to_its_owner_and_never_quoted(repo):
    repo.write(".gitignore", "CLAUDE.local.md\nnode_modules/\n")
    repo.write("CLAUDE.local.md", listed(CENTS, "Use yarn, never pnpm."))
    repo.write("node_modules/fonts/CLAUDE.md", listed("Vendor no fonts."))
    repo.commit()

    assert outcomes(repo, CENTS, kind="personal") == [("known", "CLAUDE.local.md")]
    assert outcomes(repo, CENTS, "Vendor no fonts.") == [("ask", "CLAUDE.local.md"), ("create", "")]

    repo.kb("add", "convention", "Use pnpm, never yarn.", "--new")
    assert repo.staged() == ["CLAUDE.md"]


def test_a_preference_is_compared_with_what_the_users_own_file_imports(repo):
    repo.write(repo.home / ".claude/CLAUDE.md", "@~/notes/mine.md\n")
    repo.write(repo.home / "notes/mine.md", "- Answer briefly.\n")

    assert outcomes(repo, "Answer briefly.", kind="personal") == [("known", "~/notes/mine.md")]
    assert actions(repo, "Answer briefly.") == ["create"]


@pytest.mark.parametrize(
    "file", [".claude/rules/team/all.md", ".cursor/rules/all.mdc", ".github/copilot-instructions.md"]
)
def test_each_item_of_a_file_of_rules_counts(repo, file):
    repo.write(file, listed("Sign every tag.", CENTS, "Use yarn, never pnpm."))
    repo.commit()

    assert outcomes(repo, CENTS, "Use pnpm, never yarn.") == [("known", file), ("ask", file)]

    repo.kb("add", "convention", "Use pnpm, never yarn.", "--supersedes", f"{file}#use-yarn-never-pnpm")
    assert repo.read(file) == listed("Sign every tag.", CENTS)


def test_an_item_of_a_scoped_file_is_not_known_for_other_paths(repo):
    repo.write(".claude/rules/api.md", "---\npaths: [api/**]\n---\n" + listed("Sign every tag.", CENTS))

    assert actions(repo, CENTS, paths=["api/**"]) == ["known"]
    assert actions(repo, CENTS, paths=["web/**"]) == actions(repo, CENTS) == ["ask"]


def test_a_memory_file_among_test_data_instructs_nobody(repo):
    repo.write("tests/fixtures/shop/AGENTS.md", listed(CENTS))
    repo.commit()

    assert actions(repo, CENTS, kind="rule", paths=["tests/fixtures/shop/**"]) == ["create"]
