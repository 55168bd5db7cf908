"""Which prompts make it worth asking the working agent for lessons."""

import pytest

from compound_kb.harvest.offline.signs import sounds_like_correction


@pytest.mark.parametrize(
    "prompt",
    [
        "No, the handlers go in the other package.",
        "Looks fine, but don’t log the request body",
        "Always run the formatter first.",
        "we use yarn here",
        "Why did you rewrite the lock file?",
        "Put that in AGENTS.md",
    ],
)
def test_a_correction_or_a_lasting_instruction_is_noticed(prompt):
    assert sounds_like_correction(prompt)


@pytest.mark.parametrize("prompt", ["", "Add an export command", "I don't know", "never mind", "it never loads"])
def test_ordinary_work_is_not(prompt):
    assert not sounds_like_correction(prompt)
