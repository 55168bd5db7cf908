"""The figures as markdown, each beside its target."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from benchmark.jobs import Job

PYTHON, KB, GUARDED, MULCH, QMD = "Python", "kb", "kb, 100 guards", "mulch", "qmd"


class Figure(NamedTuple):
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds * 1000:,.0f} ms, {self.megabytes:,.0f} MB"


class Target(NamedTuple):
    baseline: Job
    ratios: dict[int, float]  # by the number of records
    megabytes: float = float("inf")


Figures = dict[tuple[Job, str], Figure]

_HOOK = Target(Job.BARE, {1000: 4, 10_000: 8})
_HARVEST = Target(Job.PARSE, {1000: 3}, 400)
_RICH_HARVEST = Target(Job.PARSE, {1000: 6, 10_000: 10}, 400)
_TARGETS = {
    Job.SEARCH: Target(Job.BARE, {1000: 7, 10_000: 12}),
    Job.PROMPT: _HOOK,
    Job.EDIT: _HOOK,
    Job.SHELL: _HOOK,
    Job.COMMIT_CODE: Target(Job.BARE, {1000: 12, 10_000: 15}),
    Job.COMMIT_BY_HAND: Target(Job.BARE, {1000: 18, 10_000: 25}),
    Job.ADD: Target(Job.BARE, {1000: 25, 10_000: 35}, 400),
    Job.AUDIT: Target(Job.IMPORT, {10_000: 20}, 1000),
    Job.HARVEST: _HARVEST,
    Job.RICH_HARVEST: _RICH_HARVEST,
}
_GUARDED_JOBS = (Job.PROMPT, Job.EDIT, Job.SHELL, Job.COMMIT_CODE)
_GUARDS_MAY_COST = 1.5
_UNITS = {Job.BARE: "Python", Job.IMPORT: "import", Job.PARSE: "parse, less imports"}


def markdown(by_size: dict[int, Figures]) -> str:
    """One table, and under it the baselines of each size."""
    rows = [["Job", "Records", KB, MULCH, QMD, "Ratio (target)", "With 100 guards", "Losses"]]
    rows.append(["-"] * len(rows[0]))
    for job in Job:
        for size, figures in by_size.items():
            if (job, KB) in figures:
                cells = [str(figures.get((job, tool), "")) for tool in (KB, MULCH, QMD)]
                rows.append([job, f"{size:,}", *cells, *_verdicts(job, size, figures)])
    return "\n".join([*map(_row, rows), "", *(_baselines(size, figures) for size, figures in by_size.items())])


def _baselines(size: int, figures: Figures) -> str:
    timed = (f"{job} {figures[job, PYTHON].seconds * 1000:,.0f} ms" for job in Job if (job, PYTHON) in figures)
    return f"- Baselines at {size:,} records: {'; '.join(timed)}."


def _verdicts(job: Job, size: int, figures: Figures) -> Iterator[str]:
    ours, target = figures[job, KB], _TARGETS.get(job)
    losses = [f"slower than {peer}" for peer in (MULCH, QMD) if figures.get((job, peer), ours).seconds < ours.seconds]
    if target:
        imports = figures[Job.HARVEST_IMPORTS, PYTHON].seconds if target.baseline == Job.PARSE else 0
        ratio, limit = (ours.seconds - imports) / figures[target.baseline, PYTHON].seconds, target.ratios.get(size)
        if limit and ratio > limit:
            losses.append("misses its ratio")
        if ours.megabytes > target.megabytes:
            losses.append(f"over {target.megabytes:,} MB")
        yield f"{ratio:.1f}× {_UNITS[target.baseline]}" + (f" ({limit}×)" if limit else "")
    else:
        yield ""
    if job in _GUARDED_JOBS:
        growth = figures[job, GUARDED].seconds / ours.seconds
        if growth > _GUARDS_MAY_COST:
            losses.append("guards cost too much")
        yield f"{growth:.2f}×"
    else:
        yield ""
    yield ", ".join(f"**{loss}**" for loss in losses)


def _row(cells: Sequence[str]) -> str:
    return f"| {' | '.join(cells)} |"
