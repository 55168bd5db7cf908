from sandbox import PROJECT, SCRIPTS


def run_example(sandbox, name):
    return sandbox.run(PROJECT / "examples" / name, KB_VENV=str(SCRIPTS.parent)).stdout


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
