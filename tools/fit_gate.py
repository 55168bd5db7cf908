"""Fit the weights of the gate, and report how it does on repositories that it was not fitted on.

Usage: python tools/fit_gate.py DATA [--write]

DATA holds `corpus/<owner+name>/` stores and `duplicates.jsonl`; docs/contributing.md describes them.
"""

import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import click
import public_data
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.preprocessing import StandardScaler

from compound_kb.records.candidate import Candidate
from compound_kb.search import fitted
from compound_kb.search.index import Index
from compound_kb.search.similarity import Corpus, Words
from compound_kb.writing.gate import solutions

# Chosen by hand from the tables that this script prints, and kept round so as not to fit the noise.
THRESHOLDS = {"ask": 0.1, "fold": 0.75, "similar": 0.35}


@dataclass
class Case:
    """A candidate, with what the model sees of each near record and whether that record is right."""

    repository: str
    kind: str
    has_answer: bool
    pairs: list[tuple[dict[str, float], bool]]


def gate_cases(data: Path, repository: str, index: Index) -> Iterator[Case]:
    corpus = Corpus(index, ("solution",))
    for row in public_data.rows(data / "duplicates.jsonl", repository):
        words = Words.of(Candidate("solution", **row["candidate"]).facets)
        near, right = corpus.nearest(words), {row["expect"], *row.get("also", [])}
        seen = zip(solutions.features(corpus, words, near), near, strict=False)
        yield Case(repository, row["kind"], bool(row["expect"]), [(f, n.record.path in right) for f, n in seen])


def fit(cases: list[Case], thresholds: dict[str, float]) -> fitted.Logistic:
    pairs = [pair for case in cases for pair in case.pairs]
    names = list(pairs[0][0])
    table = [[features[name] for name in names] for features, _ in pairs]
    scaler = StandardScaler().fit(table)
    model = LogisticRegression().fit(scaler.transform(table), [right for _, right in pairs])
    weights = model.coef_[0] / scaler.scale_
    intercept = float(model.intercept_[0] - weights @ scaler.mean_)
    return fitted.Logistic(round(intercept, 2), dict(zip(names, weights.round(2).tolist(), strict=True)), thresholds)


def cross_validate(cases: list[Case]) -> None:
    """Score each repository with a model fitted on the others."""
    best: list[tuple[Case, float, bool]] = []
    for repository in sorted({case.repository for case in cases}):
        model = fit([case for case in cases if case.repository != repository], {})
        for case in (case for case in cases if case.repository == repository):
            best.append((case, *max(((model.chance(f), right) for f, right in case.pairs), default=(0, False))))
    auc = roc_auc_score([case.has_answer for case, _, _ in best], [chance for _, chance, _ in best])
    kinds = sorted({case.kind for case in cases})
    print(f"AUC {auc:.2f}. Cases whose best record reaches each chance (and is the wrong one):")
    print("chance " + "".join(f"{f'{kind} ({sum(case.kind == kind for case in cases)})':>18}" for kind in kinds))
    for bar in (0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.4, 0.5, 0.6, 0.7, 0.75, 0.8, 0.9):
        reached = [[right for case, chance, right in best if case.kind == kind and chance >= bar] for kind in kinds]
        print(f"{bar:<7}" + "".join(f"{f'{len(each)} ({each.count(False)})':>18}" for each in reached))


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--write", is_flag=True, help="Replace the weights that kb ships.")
def main(data: Path, write: bool) -> None:
    cases: list[Case] = []
    with tempfile.TemporaryDirectory() as scratch:
        for corpus in sorted((data / "corpus").iterdir()):
            index = public_data.indexed(Path(scratch, corpus.name), public_data.files_of(corpus))
            cases += gate_cases(data, corpus.name.replace("+", "/"), index)
    cross_validate(cases)
    model = fit(cases, THRESHOLDS)
    print(vars(model))
    if write:
        public_data.ship("gate", model)


if __name__ == "__main__":
    main()
