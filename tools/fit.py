"""Fit the weights of the gate and of recall, and report how they do on repositories that they were not fitted on.

Usage: python tools/fit.py DATA [--write]

DATA holds `corpus/<owner+name>/` stores, `duplicates.jsonl` and `recall.jsonl`; docs/gate.md describes them.
"""

import json
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import click
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.preprocessing import StandardScaler

from compound_kb.records.candidate import Candidate
from compound_kb.repo.repository import Repo
from compound_kb.search import fitted, recall
from compound_kb.search.index import Index
from compound_kb.search.similarity import Corpus, Words
from compound_kb.search.terms import terms
from compound_kb.writing.gate import solutions

# Chosen by hand from the tables that this script prints, and kept round so as not to fit the noise.
THRESHOLDS = {
    "gate": {"ask": 0.1, "fold": 0.75, "similar": 0.35},
    "recall": {"speak": 0.25, "beside": 0.15},
}


@dataclass
class Case:
    """A query or a candidate, with what the model sees of each near record and whether that record is right."""

    repository: str
    kind: str
    has_answer: bool
    pairs: list[tuple[dict[str, float], bool]]


def stores(data: Path, scratch: Path) -> Iterator[tuple[str, Index]]:
    for corpus in sorted((data / "corpus").iterdir()):
        root = shutil.copytree(corpus, scratch / corpus.name)
        for renamed in root.rglob("*.md.txt"):
            renamed.rename(renamed.with_suffix(""))
        subprocess.run(["git", "init", "--quiet", root], check=True)
        yield corpus.name.replace("+", "/"), Index(Repo(str(root)))


def rows(path: Path, repository: str) -> list[dict]:
    return [row for row in map(json.loads, path.read_text("utf-8").splitlines()) if row["repo"] == repository]


def gate_cases(data: Path, repository: str, index: Index) -> Iterator[Case]:
    corpus = Corpus(index, ("solution",))
    for row in rows(data / "duplicates.jsonl", repository):
        words = Words.of(Candidate("solution", **row["candidate"]).facets)
        near, right = corpus.nearest(words), {row["expect"], *row.get("also", [])}
        seen = zip(solutions.features(corpus, words, near), near, strict=False)
        yield Case(repository, row["kind"], bool(row["expect"]), [(f, n.record.path in right) for f, n in seen])


def recall_cases(data: Path, repository: str, index: Index) -> Iterator[Case]:
    for row in rows(data / "recall.jsonl", repository):
        seen = recall.features(index, list(dict.fromkeys(terms(row["query"]))))
        pairs = [(features, index.fields(key)["path"] in row["expect"]) for key, features in seen]
        yield Case(repository, row["kind"], bool(row["expect"]), pairs)


def fit(cases: list[Case], thresholds: dict[str, float]) -> fitted.Logistic:
    pairs = [pair for case in cases for pair in case.pairs]
    names = list(pairs[0][0])
    table = [[features[name] for name in names] for features, _ in pairs]
    scaler = StandardScaler().fit(table)
    model = LogisticRegression().fit(scaler.transform(table), [right for _, right in pairs])
    weights = model.coef_[0] / scaler.scale_
    intercept = model.intercept_[0] - weights @ scaler.mean_
    return fitted.Logistic(round(intercept, 2), dict(zip(names, weights.round(2).tolist(), strict=True)), thresholds)


def cross_validate(name: str, cases: list[Case]) -> None:
    """Score each repository with a model fitted on the others."""
    best: list[tuple[Case, float, bool]] = []
    for repository in sorted({case.repository for case in cases}):
        model = fit([case for case in cases if case.repository != repository], {})
        for case in (case for case in cases if case.repository == repository):
            best.append((case, *max(((model.chance(f), right) for f, right in case.pairs), default=(0, False))))
    auc = roc_auc_score([case.has_answer for case, _, _ in best], [chance for _, chance, _ in best])
    kinds = sorted({case.kind for case in cases})
    print(f"\n{name}: AUC {auc:.2f}. Cases whose best record reaches each chance (and is the wrong one):")
    print("chance " + "".join(f"{f'{kind} ({sum(case.kind == kind for case in cases)})':>18}" for kind in kinds))
    for bar in (0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.4, 0.5, 0.6, 0.7, 0.75, 0.8, 0.9):
        reached = [[right for case, chance, right in best if case.kind == kind and chance >= bar] for kind in kinds]
        print(f"{bar:<7}" + "".join(f"{f'{len(each)} ({each.count(False)})':>18}" for each in reached))


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--write", is_flag=True, help="Replace the weights that kb ships.")
def main(data: Path, write: bool) -> None:
    sources: dict[str, Callable[[Path, str, Index], Iterator[Case]]] = {"gate": gate_cases, "recall": recall_cases}
    with tempfile.TemporaryDirectory() as scratch:
        opened = list(stores(data, Path(scratch)))
        cases = {name: [case for store in opened for case in read(data, *store)] for name, read in sources.items()}
    for name in cases:
        cross_validate(name, cases[name])
    text = json.dumps({name: vars(fit(cases[name], THRESHOLDS[name])) for name in cases}, indent=2)
    print(text)
    if write:
        Path(fitted.FILE).write_text(f"{text}\n", encoding="utf-8")


if __name__ == "__main__":
    main()
