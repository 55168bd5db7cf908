from pathlib import Path

from sandbox import PROJECT


def run_example(sandbox, name):
    return sandbox.run(PROJECT / "examples" / name, KB_VENV=str(Path(sandbox.program()).parents[1])).stdout


def test_the_demo_tells_the_daily_story(bare):
    told = run_example(bare, "demo.sh")

    for moment in (
        "Created docs/solutions/",
        "Folded into docs/solutions/",
        "+recurred:",
        "which supersedes",
        "[half-pair]",
    ):
        assert moment in told
    assert bare.status() == ""


def test_the_readme_shows_what_repeats_in_the_example_and_the_mistake_is_then_denied(bare):
    told = run_example(bare, "repeats.sh")

    shown = (PROJECT / "README.md").read_text(encoding="utf-8").split("```console\n")[1].partition("```")[0]
    assert shown.startswith("$ kb repeats") and f"{shown}\n==" in told
    assert "would have refused 5 commands that failed, and none" in told and '"deny"' in told


def test_the_team_example_reviews_and_merges_two_branches(bare):
    review, _, merge = run_example(bare, "team.sh").partition("$ kb review")[2].partition("$ git merge")

    assert "Queue jobs in Redis" in review and "Queue jobs in Postgres" in review
    for moment in ("CONFLICT", "Resolved CLAUDE.md", "to docs/adr/0003-keep-product-photos", "The store is sound."):
        assert moment in merge


def test_the_ladder_example_makes_a_mistake_stop(bare):
    told = run_example(bare, "ladder.sh")

    for moment in ("recurred once", "lesson → rule", "rule → boot", "boot line → guard", "2 embedded", '"deny"'):
        assert moment in told
    receipt = told.rpartition("$ kb receipts")[2]
    assert "stopped  Prices lose a cent" in receipt and "guard since 2026-11-18: 3 before, 0 after" in receipt
    assert "caught in 1 conversation and 1 change (local)" in receipt
