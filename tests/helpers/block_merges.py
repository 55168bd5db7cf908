"""Pairs of branches that each add one record to a store, merged by plain git. For the figures in docs/measurements.md:

[SPACERS=99] python tests/helpers/block_merges.py [FOLDER_THAT_HOLDS_A_STORE ...]
"""

import os
import random
import shutil
import subprocess
import sys
import tempfile
from dataclasses import fields
from itertools import combinations
from pathlib import Path

from sandbox import Sandbox

from compound_kb.records import memory
from compound_kb.records.catalog import Catalog
from compound_kb.records.record import Record
from compound_kb.repo.repository import Repo
from compound_kb.repo.settings import DEFAULTS
from compound_kb.writing import pointers
from compound_kb.writing.workspace import Workspace

SPACERS = int(os.environ.get("SPACERS", DEFAULTS["pointers"]["spacers"]))
SIZES = (0, 1, 3, 10, 20, 30, 40, 50, 60, 70, 80, 90, 100, 120, 140, 160, 180, 200, 300, 1000)
_FIELDS, _TODAY = [field.name for field in fields(Record)], {"date": "2027-03-01"}
_AREAS = ("billing", "build", "deploy", "search", "testing")


def made_up(count, seed=1):
    chance = random.Random(seed)

    def words(count):
        return " ".join("".join(chance.choices("abdeiklmnorstu", k=chance.randint(3, 9))) for _ in range(count))

    titles = [words(chance.randint(4, 8)) for _ in range(count)]
    return [
        Record(
            f"docs/solutions/{title.replace(' ', '-')}.md",
            "solution",
            title,
            date=f"2026-{chance.randint(1, 12):02}-{chance.randint(1, 28):02}",
            topic=chance.choice(_AREAS),
            symptoms=[words(5)][: chance.randint(0, 1)],
            fingerprint=words(1),
        )
        for title in titles
    ]


def merges(sandbox, stored, newcomers, spacers=SPACERS):
    """For each pair of newcomers, the two and the merged memory file, which is None if they conflict."""
    layout = Repo(str(sandbox.root)).layout

    def written(name, *added):
        records = [*stored, *(Record(**{key: getattr(record, key) for key in _FIELDS} | _TODAY) for record in added)]
        block = pointers.render(Catalog(records), layout, "CLAUDE.md", 6000, spacers)
        return sandbox.write(sandbox.home / name, memory.with_block("# Notes\n", "CLAUDE.md", block, 6000))

    base = written("base")
    sides = [(record, written(f"side-{number}", record)) for number, record in enumerate(newcomers)]
    for (one, ours), (other, theirs) in combinations(sides, 2):
        done = subprocess.run(["git", "merge-file", "-p", ours, base, theirs], capture_output=True, env=sandbox.env)
        yield (one, other), None if done.returncode else done.stdout.decode()


def _report(name, results):
    texts = [text for _, text in results]
    print(f"{name}: {100 * texts.count(None) / len(texts):.1f}% of {len(texts)} pairs conflict")


def main(folders):
    for source in folders or [None]:
        with tempfile.TemporaryDirectory() as folder:
            sandbox = Sandbox.create(Path(folder))
            if source is None:
                for size in SIZES:
                    samples = (made_up(size + 10, seed) for seed in range(6))
                    _report(size, [each for some in samples for each in merges(sandbox, some[10:], some[:10])])
                return
            shutil.copytree(source, sandbox.root, dirs_exist_ok=True, copy_function=shutil.copyfile)
            sandbox.commit()
            sandbox.kb("init", "--yes", "--no-hooks")
            repo = Repo(str(sandbox.root))
            records = pointers.listed(Workspace(repo).catalog, repo.layout, "CLAUDE.md")
            samples = (random.Random(seed).sample(records, len(records)) for seed in range(20))
            _report(Path(source).name, [each for some in samples for each in merges(sandbox, some[5:], some[:5])])


if __name__ == "__main__":
    main(sys.argv[1:])
