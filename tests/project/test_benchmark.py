"""The benchmark's own checks. Nothing here depends on a time."""

import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="The stopwatch needs wait4.")


@pytest.fixture(autouse=True)
def tools(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "tools")


def test_a_command_is_timed_only_if_it_does_its_job(tmp_path):
    from benchmark import jobs, ours

    store = jobs.Store(100)
    trials = ours.Kb(tmp_path.resolve(), store, Path(sys.executable).parent, guarded=True).trials()
    assert all(trials[job](1).peak_bytes for job in (*jobs.QUICK[1:], jobs.Job.SEARCH_EDITED))

    (tmp_path / "repository" / store.known(1).path).unlink()
    with pytest.raises(SystemExit, match="Expected"):
        trials[jobs.Job.SEARCH](1)


def test_the_table_names_each_loss():
    from benchmark.jobs import Job
    from benchmark.table import KB, MULCH, PYTHON, QMD, Figure, markdown

    seconds = {(Job.BARE, PYTHON): 0.01, (Job.SEARCH, KB): 0.1, (Job.SEARCH, MULCH): 0.2, (Job.SEARCH, QMD): 0.05}
    figures = {key: Figure(each, 20) for key, each in seconds.items()}
    assert "| 10.0× Python (7×) |  | **slower than qmd**, **misses its ratio** |" in markdown({1000: figures})
    assert "| 10.0× Python (12×) |  | **slower than qmd** |" in markdown({10_000: figures})
