"""Finding which of many plain texts occur in a text, in about the time that a dozen searches take."""

import re
from collections.abc import Iterable
from itertools import filterfalse

_LETTERS_ONLY = bytes(code if ord("a") <= code <= ord("z") else ord(" ") for code in range(256))
_REMEMBERED_WORDS = 50_000
_LONGEST_REMEMBERED = 60


class Clues:
    """Texts repeat their words, so each word is searched once and remembered."""

    def __init__(self, clues: Iterable[str]) -> None:
        spellings = [(max(re.findall("[a-z]{2,}", clue), key=len, default=""), clue) for clue in set(clues)]
        self._spelled = [(letters, clue) for letters, clue in spellings if letters]
        self._signs = [clue for letters, clue in spellings if not letters and clue.isascii()]
        self._foreign = [clue for letters, clue in spellings if not letters]
        self._plain: set[bytes] = set()
        self._telling: dict[bytes, list[str]] = {}

    def found_in(self, lowered: str) -> set[str]:
        suspected: Iterable[str] = self._signs if lowered.isascii() else self._foreign
        words = lowered.encode("ascii", "replace").translate(_LETTERS_ONLY).split()
        if others := set(filterfalse(self._plain.__contains__, words)):
            if new := others.difference(self._telling):
                suspected = [*suspected, *self._learn(new)]
            suspected = set(suspected).union(*filter(None, map(self._telling.get, others)))
        return set(filter(lowered.__contains__, suspected))

    def _learn(self, words: set[bytes]) -> list[str]:
        """The clues that these new words may be part of."""
        together = b" ".join(words).decode()
        present = [(letters.encode(), clue) for letters, clue in self._spelled if letters in together]
        if len(self._plain) + len(self._telling) + len(words) <= _REMEMBERED_WORDS:
            for word in words:
                if present and (found := [clue for letters, clue in present if letters in word]):
                    self._telling[word] = found
                elif len(word) <= _LONGEST_REMEMBERED:
                    self._plain.add(word)
        return [clue for _, clue in present]
