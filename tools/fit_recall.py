"""Fit the weights of recall, and report how it does on repositories that it was not fitted on.

Usage: python tools/fit_recall.py DATA [--write]

docs/contributing.md describes DATA.
"""

import random
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import click
import public_data
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

from compound_kb.records.common import may_be_record
from compound_kb.search import by_words, fitted
from compound_kb.search.index import Index

# Chosen by hand from the table that this script prints, and kept round so as not to fit the noise.
THRESHOLDS = {"speak": 0.1, "beside": 0.15}
# How much each sort of case counts. A small store seldom holds the answer, so its hits count least.
WEIGHTS = {
    "answered": 2,
    "among 12": 0.25,
    "among 3": 0.08,
    "after chat": 0.5,
    "unanswered": 4,
    "foreign 3": 1,
    "foreign 12": 1,
    "foreign all": 0.5,
}
OVERHEARD = 210  # real messages put to each store


class Case(NamedTuple):
    repository: str
    sort: str
    has_answer: bool
    pairs: list[tuple[dict[str, float], bool]]


def cases_of(corpus: Path, data: Path, real: list[str], scratch: Path) -> Iterator[Case]:
    repository, chance = corpus.name.replace("+", "/"), random.Random(corpus.name)
    files = {name: text for name, text in public_data.files_of(corpus).items() if may_be_record(name)}
    names = [name for name in files if name.startswith("docs/solutions/")]

    def store(place: str, chosen: list[str]) -> Index:
        return public_data.indexed(scratch / place, {name: files[name] for name in chosen})

    def case(sort: str, index: Index, text: str, right: list[str]) -> Case:
        seen = by_words.candidates(index, text)
        return Case(
            repository, sort, bool(right), [(each, index.fields(key)["path"] in right) for key, each, _ in seen]
        )

    whole, chat = store("whole", names), [text for text in real if 40 < len(text) < 200]
    for row in public_data.rows(data / "solutions/recall.jsonl", repository):
        query, right = row["query"], row["expect"]
        yield case("answered" if right else "unanswered", whole, query, right)
        if right:
            yield case("after chat", whole, f"{chance.choice(chat)}\n{query}", right)
        for size in (3, 12):
            small = store("small", [*right[:1], *chance.sample(names, size - 1)])
            yield case(f"among {size}" if right else "unanswered", small, query, right)
    for sort, index in (("3", store("3", names[:3])), ("12", store("12", names[:12])), ("all", whole)):
        yield from (case(f"foreign {sort}", index, text, []) for text in chance.sample(real, OVERHEARD))


def fit(cases: list[Case]) -> fitted.Logistic:
    pairs = [(features, right, WEIGHTS[case.sort]) for case in cases for features, right in case.pairs]
    seen, rights, weights = zip(*pairs, strict=True)
    table = [list(features.values()) for features in seen]
    scaler = StandardScaler().fit(table)
    model = LogisticRegression(C=0.3).fit(scaler.transform(table), rights, weights)
    found = model.coef_[0] / scaler.scale_
    intercept = float(model.intercept_[0] - found @ scaler.mean_)
    return fitted.Logistic(round(intercept, 2), dict(zip(seen[0], found.round(2).tolist(), strict=True)), THRESHOLDS)


def cross_validate(cases: list[Case]) -> None:
    """Score each repository with a model fitted on the others."""
    best: list[tuple[str, float]] = []
    for repository in {case.repository for case in cases}:
        model = fit([case for case in cases if case.repository != repository])
        for case in (case for case in cases if case.repository == repository):
            first = sorted(((model.chance(features), right) for features, right in case.pairs), reverse=True)[:3]
            given = [right for chance, right in first if chance >= first[0][0] * THRESHOLDS["beside"]]
            if given and any(given) == case.has_answer:
                best.append((case.sort, first[0][0]))
    totals = Counter(case.sort for case in cases)
    print("Cases in which the right record is given or, where there is none, any record:")
    print("chance" + "".join(f"{sort:>13}" for sort in WEIGHTS))
    for bar in (0.05, 0.08, 0.1, 0.12, 0.15, 0.2, 0.3):
        reached = Counter(sort for sort, chance in best if chance >= bar)
        print(f"{bar:<6}" + "".join(f"{f'{reached[sort]}/{totals[sort]}':>13}" for sort in WEIGHTS))


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--write", is_flag=True, help="Replace the weights that kb ships.")
def main(data: Path, write: bool) -> None:
    histories = map(public_data.messages, sorted(data.glob("histories/*.jsonl.xz")))
    real = [text for prompts, errors in histories for text in (*prompts, *errors)]
    with tempfile.TemporaryDirectory() as scratch:
        corpora = sorted((data / "solutions/corpus").iterdir())
        cases = [case for corpus in corpora for case in cases_of(corpus, data, real, Path(scratch))]
    cross_validate(cases)
    model = fit(cases)
    print(vars(model))
    if write:
        public_data.ship("recall", model)


if __name__ == "__main__":
    main()
