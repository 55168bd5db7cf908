"""The manual and `--help` say what the program does."""

import re
import shlex
import tomllib

import click
import pytest
from lessons import LOCKED, PNPM
from sandbox import PROJECT

from compound_kb.cli.group import SECTIONS, kb
from compound_kb.repo import settings

PAGES = [PROJECT / "README.md", *sorted((PROJECT / "docs").glob("*.md"))]
COMMANDS = {name: kb.get_command(click.Context(kb), name) for names in SECTIONS.values() for name in names}


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"))


@pytest.mark.parametrize("page", ["daily", "ladder", "open-items"])
def test_a_page_can_be_followed_from_top_to_bottom(repo, page):
    script = "".join(blocks(PROJECT / f"docs/{page}.md", "sh"))

    repo.run("bash", "-ec", script)

    assert repo.json("list")["records"] and repo.json("check")["findings"] == []


def test_the_tutorial_ends_in_a_committed_lesson_and_a_refusal(bare):
    script = "".join(blocks(PROJECT / "docs/tutorial.md", "sh"))
    start = f"cd {shlex.quote(str(PROJECT))}\n"

    told = bare.run("bash", "-ec", f"{start}{script}git status --short >&2", TMPDIR=str(bare.home))

    for moment in ("Fix: Give each worker", "Folded into", '"deny"', "recurring  `pytest`", "stopped  Use uv"):
        assert moment in told.stdout
    assert not re.search(r"(?m)^[ AM?]{2} ", told.stderr)


def test_the_readme_shows_a_real_harvest(repo):
    _, shown = blocks(PAGES[0], "console")
    (diff,) = blocks(PAGES[0], "diff")
    command, _, printed = shown.removeprefix("$ ").partition("\n")

    done = repo.run(*shlex.split(command.replace("examples/", f"{PROJECT}/examples/")))

    assert done.stdout == printed
    staged = repo.git("diff", "--cached").splitlines()
    assert [line for line in diff.splitlines() if line not in staged] == []


def test_every_command_and_flag_that_is_mentioned_exists():
    texts = {page.name: page.read_text(encoding="utf-8") for page in [*PAGES, PROJECT / "templates/retro.md"]}
    texts |= {name: command.help for name, command in COMMANDS.items()}
    unknown = []
    for where, text in texts.items():
        for name, rest in re.findall(r"(?m)(?:^ *(?:\$ )?|`|&& |\| )kb ([a-z]+)([^`|\n]*)", text.replace("\\\n", "")):
            flags = {flag for option in COMMANDS.get(name, kb).params for flag in option.opts} | {"--help"}
            unquoted = re.sub(r"\"[^\"]*\"|'[^']*'|#.*|&&.*", "", rest)
            unknown += [(where, name)] * (name not in COMMANDS)
            unknown += [(where, name, flag) for flag in re.findall(r" (--[a-z-]+)", unquoted) if flag not in flags]
    assert unknown == []


def test_every_command_has_an_example_and_json():
    assert [name for name, command in COMMANDS.items() if "Example" not in command.help] == []
    without = [name for name, command in COMMANDS.items() if not any("--json" in each.opts for each in command.params)]
    assert without == ["hook", "mcp"]


def test_links_lead_somewhere_and_the_readme_reaches_every_page():
    def targets(page):
        prose = re.sub(r"(?ms)^ *```.*?^ *```|`[^`\n]*`", "", page.read_text(encoding="utf-8"))
        return {(page.parent / link).resolve() for link in re.findall(r"\]\((?!https?:|#)([^)#]+)", prose)}

    assert [target for page in PAGES for target in targets(page) if not target.exists()] == []
    assert set(PAGES[1:]) <= targets(PAGES[0])


def test_links_to_a_heading_find_it():
    def headings(page):
        found = re.findall(r"(?m)^#+ (.*)", page.read_text(encoding="utf-8"))
        return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in found}

    links = [
        (page, *link) for page in PAGES for link in re.findall(r"\]\(([\w/.-]*)#([^)]+)\)", page.read_text("utf-8"))
    ]

    assert [link for link in links if link[2] not in headings(link[0].parent / (link[1] or link[0].name))] == []


def test_the_documented_settings_are_the_defaults():
    (text,) = blocks(PROJECT / "docs/settings.md", "toml")
    shown = tomllib.loads(text)

    assert shown.pop("format") == settings.FORMAT and shown.keys() == settings.DEFAULTS.keys()
    assert all(shown[table] == keys for table, keys in settings.DEFAULTS.items() if "path" not in keys)


def test_help_lists_the_flags_of_one_kind(bare):
    told = bare.kb("add", "hold", "--help").stdout

    assert "--expires" in told and "--mode" in told and "--root-cause" not in told


def test_the_shell_completes_commands_refs_and_ids(repo):
    def offered(line):
        words = {"COMP_WORDS": line, "COMP_CWORD": str(line.count(" ")), "_KB_COMPLETE": "bash_complete"}
        return [each.removeprefix("plain,") for each in repo.kb(**words).stdout.split()]

    repo.store(LOCKED)
    (waiting,) = repo.propose(PNPM, flags=())

    assert "complete " in repo.kb(_KB_COMPLETE="bash_source").stdout
    assert offered("kb harv") == ["harvest"]
    assert offered("kb show par") == ["parallel-tests-lock-the-sqlite-database"]
    assert offered("kb inbox accept ") == [waiting["id"]]
