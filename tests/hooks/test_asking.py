"""What is no sign of a lesson."""

import pytest
from conversations import agent, claude, user
from hook_events import prompt, send, shell


def test_a_plan_that_the_client_hands_back_is_no_correction(repo):
    assert not prompt(repo, "Implement the following plan:\n\n# Totals\n\nDo not round. Always use cents.")
    assert not prompt(repo, "commit")

    assert not prompt(repo, "Do not round. Always use cents.")
    assert "kb-retro" in prompt(repo, "commit")


@pytest.mark.parametrize(
    ("said", "corrects"),
    [
        ("no just commit and push", False),
        ("Nope, that's all. Thanks!", False),
        ("Don't push yet.", False),
        ("no, skip the slow tests for now", False),
        ("No, the handlers go in the other package.", True),
        ("no, commit messages are lower case", True),
        ("Don't push yet. And never force-push.", True),
    ],
)
def test_an_order_for_this_task_alone_is_no_correction(repo, said, corrects):
    assert ("kb-retro" in prompt(repo, said) + shell(repo, "git commit -m x")) == corrects


@pytest.mark.parametrize(
    ("asked", "said", "corrects"),
    [
        ("Shall I make it blue?", "no, the green one", False),
        ("I made it blue.", "no, the green one", True),
        ("Shall I install it with npm?", "no, we use yarn here", True),
    ],
)
def test_an_answer_to_the_agents_question_is_no_correction(repo, tmp_path, asked, said, corrects):
    transcript = claude(tmp_path / "one.jsonl", user("Add a button"), agent(asked))

    send(repo, "UserPromptSubmit", prompt=said, transcript_path=str(transcript))

    assert ("kb-retro" in shell(repo, "git commit -m x")) == corrects
