"""The gate scores without scikit-learn, and gets what scikit-learn would."""

import random
import sys

import pytest
from lessons import LOCKED
from sandbox import KB

from compound_kb.search import weights


@pytest.mark.parametrize("seed", range(20))
def test_weights_and_cosines_agree_with_scikit_learn(seed):
    from sklearn.feature_extraction.text import TfidfVectorizer

    chance, words = random.Random(seed), [f"w{number}" for number in range(60)]
    stored = [chance.choices(words[:45], k=chance.randint(1, 40)) for _ in range(chance.randint(1, 30))]
    asked = [chance.choices(words, k=chance.randint(0, 40)) for _ in range(6)]
    rows = TfidfVectorizer(analyzer=list, vocabulary=words, sublinear_tf=True).fit(stored).transform(asked)

    for ours in (weights.counted(stored), weights.fitted(stored)):
        cosines = [weights.cosine(ours.vector(one), ours.vector(other)) for one in asked for other in asked]
        assert cosines == pytest.approx((rows @ rows.T).toarray().ravel().tolist())


def test_a_large_store_is_fitted_once_until_it_has_changed_much(repo):
    def loads_scikit_learn():
        command = ("add", "solution", LOCKED["title"], "--fix", LOCKED["fix"], "--dry-run")
        return "sklearn" in repo.run(sys.executable, "-X", "importtime", KB, *command).stderr

    def grow_to(size):
        for number in range(size):
            repo.write(f"docs/solutions/n{number}.md", f"# Fault x{number}y\n\n## Fix\n\nTurn knob k{number}z.\n")

    loaded = []
    for size in (3, 200, 210, 260):
        grow_to(size)
        loaded.append(loads_scikit_learn())
    assert loaded == [False, True, False, True]
