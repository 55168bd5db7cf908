"""Install, build the stores, and time every tool in turn, so that noise falls on all alike."""

import os
import platform
import shutil
import statistics
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import click

from benchmark import install, ours, peers, table, transcript
from benchmark.jobs import QUICK, Job, Store, Trials
from benchmark.project import Project

_SLOW_EVERY = 5  # rounds
_SMALLEST = 100


def _sizes(context: click.Context, option: click.Parameter, text: str) -> list[int]:
    return [click.IntRange(_SMALLEST).convert(size, option, context) for size in text.split(",")]


@click.command()
@click.option("--sizes", default="1000,10000", callback=_sizes, show_default=True, help="Numbers of records.")
@click.option("--rounds", default=15, type=click.IntRange(1), show_default=True, help="Slow jobs run in every fifth.")
@click.option("--no-peers", is_flag=True, help="Leave out mulch and qmd, which need npm and Linux on x86-64.")
def main(sizes: list[int], rounds: int, no_peers: bool) -> None:
    """Time kb beside bare Python and its peers, and print a markdown table."""
    if not no_peers and not (shutil.which("npm") and (sys.platform, platform.machine()) == ("linux", "x86_64")):
        raise click.UsageError("The peers need npm, and Linux on x86-64. Pass --no-peers.")
    installs = install.PROJECT / ".benchmark"
    _progress(f"Installing in {installs}")
    programs, packages = install.kb(installs), None if no_peers else install.peers(installs)
    click.echo(
        f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}\n"
    )
    by_size = {}
    for size in sizes:
        with tempfile.TemporaryDirectory(prefix="kb-benchmark-") as scratch:
            _progress(f"Building stores of {size:,} records")
            tools = _tools(Path(scratch).resolve(), Store(size), programs, packages)
            by_size[size] = _measured(tools, rounds)
    click.echo(table.markdown(by_size))


def _tools(scratch: Path, store: Store, programs: Path, packages: Path | None) -> dict[str, Trials]:
    quiet, rich = transcript.write(scratch / "quiet.jsonl", 250), transcript.write(scratch / "rich.jsonl", 10)
    plain = ours.Kb(scratch / "kb", store, programs, guarded=False)
    tools = {
        table.PYTHON: ours.baselines(Project(scratch / "python", {}), programs, quiet),
        table.KB: plain.trials() | plain.batch_trials(quiet, rich),
        table.GUARDED: ours.Kb(scratch / "guarded", store, programs, guarded=True).trials(),
    }
    if packages:
        tools[table.MULCH] = peers.Mulch(scratch / "mulch", store, packages).trials()
        tools[table.QMD] = peers.Qmd(scratch / "qmd", store, packages).trials()
    return tools


def _measured(tools: dict[str, Trials], rounds: int) -> table.Figures:
    """Round 0 warms every cache, and does not count."""
    outcomes = defaultdict(list)
    for turn in range(rounds + 1):
        _progress(f"Round {turn} of {rounds}, load {os.getloadavg()[0]:.1f}")
        jobs = [job for job in Job if job in QUICK or turn % _SLOW_EVERY == 1 or not turn]
        for job, tool in ((job, tool) for job in jobs for tool in tools if job in tools[tool]):
            outcomes[job, tool].append(tools[tool][job](turn))
    return {
        key: table.Figure(statistics.median(each.seconds for each in runs), max(each.peak_bytes for each in runs) / 1e6)
        for key, (_, *runs) in outcomes.items()
    }


def _progress(text: str) -> None:
    click.echo(f"{text} ...", err=True)


main(prog_name="tools/benchmark.sh")
