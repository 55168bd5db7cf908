"""Invented prose with the word statistics of real lessons. docs/benchmark.md compares the two."""

from itertools import accumulate
from random import Random

_SMALL_WORDS = "the the the a a to to and and is in of that it for not with on when as but from this by or".split()  # noqa: SIM905
_COMMONEST = """file test run fix error change check path code add call build config data set read return request user
    value update name case command default fail keep line new write result step time""".split()  # noqa: SIM905
_SYLLABLES = [start + vowel for start in "b br c d f g l m n p pl r s st t tr v z".split() for vowel in "aeiou"]  # noqa: SIM905
_VOCABULARY = 150_000
_SMALL_SHARE = 0.27
_IDENTIFIER_SHARE = 0.06


def _vocabulary() -> list[str]:
    """Commonest first. The rarer words are the longer ones."""
    random, words = Random(0), dict.fromkeys(_COMMONEST)
    while len(words) < _VOCABULARY:
        words["".join(random.choices(_SYLLABLES, k=2 if len(words) < 3000 else 3)) + random.choice("kmnpx")] = None
    return list(words)


WORDS = _vocabulary()
_RANKS = {word: rank for rank, word in enumerate(WORDS)}
# The Zipf-Mandelbrot law, with a long tail of names that only one record uses.
_FREQUENCIES = list(accumulate((rank + 25) ** -0.7 / (1 + rank / 1500) ** 1.7 for rank in range(_VOCABULARY)))


class Author:
    """Writes one text of about `length` words. Like a person, it keeps returning to the words of its subject."""

    def __init__(self, random: Random, length: int) -> None:
        self.random = random
        drawn = random.choices(WORDS, cum_weights=_FREQUENCIES, k=int(2.05 * length**0.75))
        own = list(dict.fromkeys(drawn))
        # Some usual words and some telling ones, as a title or a query has.
        self.subject = [*own[:3], *sorted(own[3:], key=_RANKS.__getitem__)[-9::3]]
        random.shuffle(self.subject)
        names = [self._identifier(*random.sample(own, 2)) for _ in range(len(own) // 16 + 1)]
        self._words = [*dict.fromkeys([*self.subject, *own]), *names, *_SMALL_WORDS]
        weights = [1 / (rank + 8) for rank in range(len(own))]
        unit = sum(weights) / (1 - _SMALL_SHARE - _IDENTIFIER_SHARE)
        weights += [unit * _IDENTIFIER_SHARE / len(names)] * len(names)
        weights += [unit * _SMALL_SHARE / len(_SMALL_WORDS)] * len(_SMALL_WORDS)
        self._weights = list(accumulate(weights))

    def phrase(self, length: int) -> str:
        return " ".join(self.random.choices(self._words, cum_weights=self._weights, k=length))

    def sentence(self) -> str:
        phrase = self.phrase(self.random.randint(8, 22))
        return f"{phrase[0].upper()}{phrase[1:]}."

    def paragraphs(self, length: int) -> str:
        sentences = [self.sentence() for _ in range(max(length // 16, 1))]
        return "\n\n".join(" ".join(sentences[start : start + 3]) for start in range(0, len(sentences), 3))

    def code(self, length: int) -> str:
        lines = (self.phrase(5).replace("`", "").split() for _ in range(max(length // 5, 1)))
        return "\n".join("    {} = {}.{}({}, {})".format(*words) for words in lines)

    def _identifier(self, first: str, second: str) -> str:
        return self.random.choice((f"`{first}_{second}`", f"`{first}{second.title()}`"))
