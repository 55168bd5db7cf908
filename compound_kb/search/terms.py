"""Text as search terms. The index, recall and the gate all see words through this one function."""

import re
from collections.abc import Callable
from functools import cache, lru_cache
from itertools import chain, groupby

from compound_kb.text import composed
from compound_kb.wrappers import is_particular

STOP_WORDS = frozenset(
    """a about above after again against all also am an and another any are aren as at be because been before being
    below between both but by can cannot could couldn d did didn do does doesn doing don down during each either else
    even ever every few for from further get gets got had has hasn have haven having he her here him his how however i
    if in instead into is isn it its itself just let ll m may me might more most much must my no nor not now of off ok
    okay on once one only onto or other our out over own per please rather re s same she should shouldn since so some
    still such t than thanks that the their them then there these they this those though through thus to too under until
    up upon us ve very via was wasn we were weren what when whenever where whether which while who whose why will with
    within without won would wouldn yes yet you your always never use used uses using""".split()  # noqa: SIM905
)

# A store too small to show which words are common is told so.
COMMON_WORDS = """add app bug build call case cause change check code command config create data default error fail file
    find fix give issue keep line make name need new old open pass path problem project put read remove repo
    request result return run set show start step take test thing time try update user value want way work write"""
MIN_RECORDS = 40
_MIN_WORDS_OF_AN_ERROR = 3


def terms(text: str) -> list[str]:
    return list(chain.from_iterable(map(_terms_of, re.findall(r"\w+", composed(text)))))


@cache
def _terms_of(word: str) -> list[str]:
    if not word.isascii():
        return [term for piece in word.split("_") for term in _foreign_terms(piece.casefold())]
    if _is_an_id(word):
        return []
    simple = word.isalnum() and (word[1:].islower() or word.isupper() or word.isdigit())
    pieces = [word] if simple else re.findall(r"[A-Z]+(?![a-z])\d*|[A-Z]?[a-z\d]+", word)
    stem = _stemmer()
    found = [stem(piece) for piece in map(str.lower, pieces) if len(piece) > 1 and piece not in STOP_WORDS]
    # A whole identifier is rarer than its parts, so it is the better clue.
    return [*found, stem("".join(pieces).lower())] if len(pieces) > 1 else found


@cache
def _stemmer() -> Callable[[str], str]:
    from snowballstemmer import stemmer  # the hook on a file has no words to stem

    stem: Callable[[str], str] = stemmer("english").stemWord
    return stem


def _is_an_id(word: str) -> bool:
    """Line numbers, ports and hashes differ between two sightings of one error. Status and exit codes do not."""
    if word.isdigit():
        return len(word) != 3
    return len(word) > 60 or (len(word) >= 7 and not word.isalpha() and not word.lower().strip("0123456789abcdefx"))


def _foreign_terms(word: str) -> list[str]:
    """Chinese, Japanese and Korean have no spaces to split at, so they are searched by pairs of characters."""
    found = []
    for unspaced, group in groupby(word, lambda letter: letter >= "\u2e80"):
        run = "".join(group)
        if unspaced:
            found += [run[start : start + 2] for start in range(max(len(run) - 1, 1))]
        else:
            found += _terms_of(run) if run.isascii() else [run]
    return found


def error_shape(text: str) -> str:
    """An error without what changes between sightings: folders, numbers and ids."""
    if "/" in text or "\\" in text:
        text = re.sub(r"(?<![^\s'\"`(])[^\s'\"`(]*[/\\]", " ", text)
    words = re.findall(r"\w+", composed(text).lower())
    return " ".join(word for word in words if not word.isdigit() and not _is_an_id(word))


def openings(shape: str) -> list[str]:
    """Each run of words with which a stored error that lies in this text could begin."""
    words, length = shape.split(), _MIN_WORDS_OF_AN_ERROR
    return [" ".join(words[start : start + length]) for start in range(len(words) - length + 1)]


def identifying_shapes(symptoms: list[str]) -> dict[str, str]:
    """The symptoms by which a lesson may be known, under their shapes."""
    return {shape: said for said in symptoms if (shape := _shape_if_identifying(said[:1000]))}


@lru_cache(maxsize=4096)  # the gate compares each new error with the same stored ones
def _shape_if_identifying(symptom: str) -> str:
    shape = error_shape(symptom)
    return shape if len(shape.split()) >= _MIN_WORDS_OF_AN_ERROR and is_particular(symptom) else ""
