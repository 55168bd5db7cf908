"""Input past a limit is refused, and input within one is cheap. The system ends a kb that takes more than its cap."""

import json
import sys

import pytest
from conversations import agent, bash, claude, edit, user
from lessons import LOCKED

from compound_kb.records import document, globs, intake

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux holds a process to the cap on its memory")

CAPS = """
import resource
resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
resource.setrlimit(resource.RLIMIT_DATA, (600 << 20, 600 << 20))
"""
ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}  # each thread reserves memory
RECORD = "docs/solutions/big.md"
GIGABYTE = 1 << 30


def capped(repo, *args, **options):
    return repo.kb(*args, prelude=CAPS, **options, **ONE_THREAD)


def grow(path, size):
    """The file takes no room on disk."""
    with path.open("ab") as file:
        file.truncate(size)


def aliased(text, count):
    pairs = ", ".join(f"k{n}: *a" for n in range(count))
    return f"a: &a {text}\nb: &b {{{pairs}}}\nsymptoms: [{', '.join(['*b'] * count)}]"


HEADERS = {
    "deep": ("tags: " + "[" * 400_000, "nesting"),
    "doubling": ("k0: &k0 x\n" + "".join(f"k{n + 1}: &k{n + 1} [*k{n}, *k{n}]\n" for n in range(60)), "50 aliases"),
    "few but long": (aliased("word " * 180_000, 25), "aliases in over"),
}


@pytest.mark.parametrize("name", HEADERS)
def test_frontmatter_that_would_swell_is_refused(repo, name):
    header, says = HEADERS[name]
    repo.write(RECORD, f"---\n{header}\n---\n# Big\n")
    repo.git("add", "-A")

    assert says in capped(repo, "check", "--staged", code=1).stdout


def test_frontmatter_at_the_limits_is_read(repo):
    depth = document.MAX_YAML_DEPTH - 1
    repo.write(RECORD, f"---\n{aliased('word ' * 1900, 25)}\nc: {'[' * depth}{']' * depth}\n---\n# Big\n")

    assert not capped(repo, "list").stderr


@pytest.mark.parametrize("name", [RECORD, "docs/kb/guards/big.md", "CLAUDE.md", ".kb.toml", ".adr-dir"])
def test_a_huge_file_is_never_read_whole(repo, name):
    grow(repo.write(name, "# Big\n"), GIGABYTE)

    done = [
        capped(repo, *command, code=None) for command in (["list"], ["show", "big"], ["sync"], ["check"], ["audit"])
    ]

    assert any("larger than" in each.stderr and name in each.stderr for each in done)


def test_settings_nested_too_deep_are_refused(repo):
    repo.write(".kb.toml", "a = " + "[" * 100_000)

    assert ".kb.toml" in capped(repo, "list", code=2).stderr


def test_an_endless_transcript_line_or_batch_is_refused(repo):
    transcript = claude(repo.home / "chat.jsonl", user("Hello"))
    grow(transcript, GIGABYTE)

    assert "chat.jsonl:2" in capped(repo, "harvest", transcript, code=2).stderr
    assert "larger than" in capped(repo, "harvest", "--candidates", transcript, code=2).stderr


def test_a_batch_past_a_limit_is_refused_whole(repo):
    batches = {
        "more than 1000": json.dumps([LOCKED] * (intake.MAX_BATCH + 1)),
        "longer than": json.dumps([LOCKED, LOCKED | {"fix": "x" * intake.MAX_CANDIDATE_CHARACTERS}]),
        "at most 1000": json.dumps([LOCKED, LOCKED | {"title": "x" * (intake.MAX_TITLE + 1)}]),
        "not valid JSON": "[" * 1_000_000,
    }
    for says, batch in batches.items():
        assert says in capped(repo, "harvest", "--candidates", "-", "--yes", stdin=batch, code=2).stderr
    assert repo.status() == ""


def test_no_glob_backtracks_for_ever(repo):
    slow = ["*a" * 8 + "b", "*" * 30 + "b", "**/*/" * 4 + "b", "{a,b}" * 100_000]
    repo.write(RECORD, f"---\npaths: {json.dumps(slow)}\n---\n# Big\n")
    repo.write("docs/kb/holds/big.md", f"---\nexpires: 2099-01-01\npaths: {json.dumps(slow)}\n---\n# Hold\n")
    repo.commit()
    path = "a/" * 40 + "a" * 200
    repo.write(path, "text\n")
    repo.commit()

    assert RECORD not in capped(repo, "recall", "--path", path).stdout
    assert RECORD in capped(repo, "recall", "--path", f"{path}b").stdout
    for command in (["receipts"], ["review", "HEAD~"], ["audit"]):
        capped(repo, *command)
    assert globs.pattern(slow[-1]) == ""


@pytest.mark.parametrize("piece", ["a", " ", "a,", "(", "`a", "**a", "prefer "])
def test_a_line_of_a_megabyte_is_harvested_checked_and_audited(repo, piece):
    line = piece * (990_000 // len(piece)) + "x"
    repo.write(RECORD, f"---\ntags: '{line}'\n---\n# Big\n")
    repo.write("docs/solutions/long.md", f"# Long\n\n## Fix\n\n{line}\n")
    repo.write("docs/adr/0001-long.md", f"# Long\n\nSupersedes {line}\n")
    repo.write("CLAUDE.md", f"# Notes\n\n## Glossary\n\n- {line}\n")
    repo.git("add", "-A")
    steps = (user(line), bash(f"{line} kb x", line, failed=True), agent(f"{line} because "), edit("a.py"))
    event = {"hook_event_name": "PostToolUseFailure", "tool_name": "Bash", "tool_input": line, "error": line}

    capped(repo, "harvest", claude(repo.home / "chat.jsonl", *steps))
    capped(repo, "hook", stdin=json.dumps(event))
    for command in (["check", "--staged"], ["audit"]):
        capped(repo, *command)
    assert not (repo.root / ".git/kb/faults.log").exists()
