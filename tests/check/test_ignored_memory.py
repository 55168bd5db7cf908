"""Where git keeps no memory file, the cure that `kb check` names still cures."""

from lessons import decision


def test_an_ignored_memory_file_is_judged_by_its_working_copy(repo):
    repo.git("rm", "-q", "--cached", "CLAUDE.md")
    repo.write(".gitignore", "CLAUDE.md\n")
    repo.commit()

    for number, title in enumerate(("Deploy weekly", "Queue jobs in Redis"), 1):
        repo.write(f"docs/adr/000{number}-x.md", decision(title))
        repo.git("add", "docs")
        (finding,) = repo.json("check", "--staged")["findings"]
        assert finding["code"] == "missing-pointer" and finding["path"] == f"docs/adr/000{number}-x.md"
        repo.kb("sync")
        assert repo.json("check", "--staged")["findings"] == []

    assert repo.json("check")["findings"] == [] and "CLAUDE.md" not in repo.staged()
    repo.git("rm", "-qf", "docs/adr/0001-x.md")
    assert repo.json("check", "--staged")["findings"] == []


def test_a_memory_file_that_leads_outside_gets_another_cure(bare):
    bare.write("../home/notes.md", "# Mine\n")
    (bare.root / "CLAUDE.md").symlink_to(bare.home / "notes.md")
    bare.write("docs/adr/0001-x.md", decision("Deploy weekly"))
    bare.git("add", "docs")

    assert "add an AGENTS.md" in bare.kb("check", "--staged").stdout
    bare.write("AGENTS.md", "")
    bare.kb("sync")
    assert bare.json("check", "--staged")["findings"] == []
