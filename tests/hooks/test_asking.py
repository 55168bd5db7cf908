"""What is no sign of a lesson."""

from hook_events import prompt


def test_a_plan_that_the_client_hands_back_is_no_correction(repo):
    assert not prompt(repo, "Implement the following plan:\n\n# Totals\n\nDo not round. Always use cents.")
    assert not prompt(repo, "commit")

    assert not prompt(repo, "Do not round. Always use cents.")
    assert "kb-retro" in prompt(repo, "commit")
