"""What a piece of advice is for and against. Opposite advice shares more words than a rewording does."""

import re
from functools import cache
from typing import NamedTuple

from compound_kb.search.terms import terms
from compound_kb.text import composed

_NEGATION = (
    r"\b(?:never|not|no(?: longer)?|cannot|\w+n['’]t|dont|avoid|stop|without|instead of|rather than"
    r"|forbid(?:s|den|ding)?|disallow\w*|ban(?:ned)?|disable[ds]?|skip)\b"
)
_CLAUSE_END = r"[;:!?]|[.,](?:\s|$)|\s[-–—]+\s|\b(?:but|because|so|since|unless|otherwise)\b"
_FILLER = frozenset(terms("use using prefer make sure ensure remember repo repository project codebase need"))
# Too small to be terms, yet swapping one for its partner turns advice around.
_CONTRARIES = [
    {"before", "after"},
    {"above", "below"},
    {"under", "over"},
    {"on", "off"},
    {"inside", "outside"},
    {"up", "down"},
    {"first", "last"},
    {"more", "less"},
    {"min", "max"},
    {"true", "false"},
    {"add", "remove"},
    {"allow", "deny"},
    {"include", "exclude"},
    {"increase", "decrease"},
    {"raise", "lower"},
    {"sync", "async"},
    {"public", "private"},
    {"required", "optional"},
]
_MEANINGFUL_SMALL_WORDS = frozenset(
    ["before", "after", "above", "below", "under", "over", "off", "up", "down", "more", "only", "all", "some", "or"]
)


class Stance(NamedTuple):
    favoured: list[str]
    opposed: list[str]
    words: list[str]  # as written, in lower case

    @classmethod
    def of(cls, text: str) -> "Stance":
        text = re.sub(r"(?i)(\bprefer\b[^.;]{0,200}?)\b(?:over|to)\b", r"\1 rather than ", text)
        favoured: list[str] = []
        opposed: list[str] = []
        for clause in re.split(_CLAUSE_END, text, flags=re.I):
            # "to avoid a 401" gives a purpose; it opposes nothing.
            positive, *negative = re.split(_NEGATION, re.sub(r"(?i)\bto (?:avoid|stop)\b", "", clause), flags=re.I)
            favoured += _content(positive)
            for position, part in enumerate(negative):
                (favoured if position % 2 else opposed).extend(_content(part))
        return cls(favoured, opposed, re.findall(r"\w+", text.lower()))

    def agrees_exactly(self, other: "Stance") -> bool:
        return bool(self.favoured or self.opposed) and self[:2] == other[:2]

    def contradictions(self, other: "Stance") -> list[str]:
        """The terms that one favours and the other opposes, and the contrary words that they swap."""
        mine, theirs = set(self.favoured), set(other.favoured)
        not_mine, not_theirs = set(self.opposed) - mine, set(other.opposed) - theirs
        flipped = (mine & not_theirs) | (not_mine & theirs)
        agreed = (mine & theirs) | (not_mine & not_theirs)
        swapped_sides = mine & not_theirs and not_mine & theirs
        one_negates = bool(not_mine) != bool(not_theirs)
        found = (
            sorted(flipped)
            if swapped_sides
            or (one_negates and len(flipped) * 2 >= len(not_mine | not_theirs))
            or len(flipped) > len(agreed)
            else []
        )
        for pair in _CONTRARIES:
            here, there = pair.intersection(self.words), pair.intersection(other.words)
            if len(here) == len(there) == 1 and here != there:
                found += [*here, *there]
        return found


def _content(text: str) -> list[str]:
    return [term for word in re.findall(r"\w+[+#]*", text) for term in _content_of_word(word)]


@cache
def _content_of_word(word: str) -> list[str]:
    kept_whole = (
        word.isdigit()
        or word.lower() in _MEANINGFUL_SMALL_WORDS
        or word[-1] in "+#"
        or (len(word) == 1 and word not in "aAIstdm")
    )
    return [word.lower()] if kept_whole else [term for term in terms(word.lower()) if term not in _FILLER]


@cache
def _terms_spelled(word: str) -> tuple[str, ...]:
    return (*terms(word), *terms(word.lower()), word.lower())


def as_written(wanted: list[str], text: str, limit: int = 4) -> str:
    """Terms as the words that they came from, for a reason that a person can check."""
    spelling: dict[str, str] = {}
    for word in dict.fromkeys(re.findall(r"\w+", text)):
        for term in _terms_spelled(word):
            spelling.setdefault(term, word)
    return ", ".join(list(dict.fromkeys(spelling[term] for term in wanted if term in spelling))[:limit])


_ASIDES = (
    r"^(?:(?:please|always|we|you|must|should|remember to|(?:make|be) sure (?:to|that|you)) )+"
    r"|\bin this (?:repo|repository|project|codebase)\b|(?<!\S)(?:the|please)(?!\S)|(?<!\S)an?(?= \w\w\w)"
)


def is_retyped(said: str, stored: str) -> bool:
    """Whether two instructions are the same words in the same order, but for case, punctuation and courtesies."""
    options = [re.findall(r"(?<![\w-])-[A-Za-z]{1,3}\b", text) for text in (said, stored)]
    if options[0] != options[1] and not said[1:].islower():
        return False  # `-d` is not `-D`
    # A comma can end a negation: "If not, retry" and "If not retry".
    return _wording(said) == _wording(stored) != [] and not Stance.of(said).contradictions(Stance.of(stored))


def _wording(text: str) -> list[str]:
    """Signs stay, since `>=`, `C++`, `1.10` and `*.ts` mean something."""
    text = re.sub(r"[`\"“”]|(?<!\S)[-–—,.;:]+(?!\S)|[–—]", " ", composed(text).casefold().replace("’", "'"))
    words = (word.lstrip("('‘").rstrip(".,;:!)'。") or word.strip(".,;:()") for word in text.split())
    text = re.sub(r"\b(?:do not|don'?t|never|instead of|rather than)\b", "not", " ".join(filter(None, words)))
    return re.sub(_ASIDES, " ", text).split()
