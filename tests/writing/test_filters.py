"""Files that git stores in another form than it shows."""

import pytest
from lessons import LOCKED, LOCKED_PATH, PNPM, WEBHOOK, codes

ROT13 = "tr a-zA-Z n-za-mN-ZA-M"


def filtered(repo, clean, smudge):
    repo.git("config", "filter.vault.clean", clean)
    repo.git("config", "filter.vault.smudge", smudge)
    repo.write(".gitattributes", "*.md filter=vault\n")
    repo.git("add", "--renormalize", ".")
    repo.commit()


@pytest.mark.parametrize(
    ("clean", "smudge"), [(ROT13, ROT13), ("sh -c 'echo $$; gzip'", "sed 1d | gzip -d")], ids=["text", "salted binary"]
)
def test_filtered_files_stay_whole_with_and_without_unstaged_edits(repo, clean, smudge):
    filtered(repo, clean, smudge)
    repo.store(LOCKED)
    repo.write("CLAUDE.md", (whole := repo.read("CLAUDE.md")) + "\nNot ready.\n")
    repo.write(LOCKED_PATH, repo.read(LOCKED_PATH) + "\nNot ready.\n")
    assert repo.git("cat-file", "--filters", ":CLAUDE.md") == whole

    repo.store(PNPM, WEBHOOK)

    staged = repo.git("cat-file", "--filters", ":CLAUDE.md")
    assert "Use pnpm" in staged and LOCKED_PATH in staged and "Not ready." not in staged
    assert repo.git("grep", "--cached", "pnpm", code=1) == ""
    assert codes(repo, "--staged") == [] and repo.kb("sync").stdout == "Up to date.\n"


def test_nothing_is_staged_in_the_clear_when_the_filter_is_missing_or_fails(repo):
    repo.write(".gitattributes", "docs/** filter=vault\n")
    repo.commit()
    add = ("add", "solution", "Slow build", "--fix", "Cache it.")

    assert "filter.vault.clean" in repo.kb(*add, code=2).stderr
    repo.git("config", "filter.vault.clean", "false")
    assert "does not work in this clone" in repo.kb(*add, code=2).stderr and repo.status() == ""
    repo.git("config", "filter.vault.clean", ROT13)
    repo.kb(*add)


@pytest.mark.parametrize("encoding", ["UTF-16", "ISO-8859-1"])
def test_another_encoding_is_refused_with_a_cure(repo, encoding):
    repo.write(".gitattributes", f"CLAUDE.md working-tree-encoding={encoding}\n")
    repo.write("CLAUDE.md", "# Notes\n".encode(encoding))
    repo.commit()
    add = ("add", "solution", "Slow build in the café", "--fix", "Cache it.", "--applies-when", "Building the café.")

    assert "working-tree-encoding" in repo.kb(*add, code=2).stderr and repo.status() == ""
    repo.write(".gitattributes", "")
    repo.write("CLAUDE.md", "# Notes\n")
    repo.kb(*add)


def test_safecrlf_and_ident_let_the_user_commit_what_kb_wrote(repo):
    repo.write(".gitattributes", "CLAUDE.md ident\n")
    repo.write("CLAUDE.md", "# Notes\n\n$Id$\n")
    repo.commit()
    repo.git("config", "core.autocrlf", "true")
    repo.git("config", "core.safecrlf", "true")
    for name in ("CLAUDE.md", ".gitattributes"):
        (repo.root / name).unlink()
        repo.git("checkout", "--", name)
    repo.write("CLAUDE.md", repo.read("CLAUDE.md") + "\r\nNot ready.\r\n")

    repo.store(LOCKED, PNPM)

    patch = repo.run("sh", "-c", "git diff --cached | cat -v").stdout
    assert "pnpm" in patch and "^M" not in patch and "$Id:" not in patch and "Not ready." not in patch
    repo.commit()
    assert repo.status() == ""
