"""What the hook, the transcript readers and the offline extractor ask of a command line."""

import pytest

from compound_kb import shell


def test_programs_keep_their_text_and_lose_their_wrappers():
    found = shell.programs("CI=1 timeout 5 grep 'a; b' \"my notes.md\" | /bin/head -3")
    assert [(each.name, each.words, each.operator) for each in found] == [
        ("grep", ["grep", "a; b", "my notes.md"], "|"),
        ("head", ["/bin/head", "-3"], ""),
    ]


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("cd 'my app' && A=1 npm test | tail", ["npm", "test"]),
        ("TOKEN=$(cat token) make check", ["make", "check"]),
        ("cd app", []),
    ],
)
def test_the_main_call(line, words):
    assert shell.main_words(line) == words


@pytest.mark.parametrize(
    ("line", "calls"),
    [
        ("cd x\n.venv/bin/kb search a", [["search", "a"]]),
        ("uv run kb list && uvx compound-kb check", [["list"], ["check"]]),
        ("bash -lc 'kb status'", [["status"]]),
        ("git commit -m 'run kb sync; kb add x'", []),
        ("cat <<END\nkb add x\nEND", []),
    ],
)
def test_calls_of_kb_are_told_from_talk_about_it(line, calls):
    assert shell.kb_calls(line) == calls
