"""Statuses, labels and headings put into English, so that one set of rules reads every language."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cache, lru_cache
from unicodedata import normalize

from compound_kb.records.decisions.languages import ENGLISH, LANGUAGES, Language, Wording
from compound_kb.records.markup import shortened
from compound_kb.text import plain_words, unaccented

_LATIN = "a-z\xdf-\u024f\u0300-\u036f"
_TOKEN = rf"[{_LATIN}]+|[^\x00-\u2e7f]"
# What names a record is set aside, so that the words of a title or of a file's name are not translated.
_NAME = (
    r"(?i)\[[^\[\]]{0,400}\]\([^()]{0,400}\)|(?<![\w./-])[\w./-]{1,200}\.md"
    r"|(?P<date>\d{4}(?:[-/]\d\d?[-/]\d\d?|年[\d月日]*)|\d\d?[./]\d\d?[./]\d{2,4})"
    r"|\[?(?<![a-z])(?:[a-z]{2,8}[-_]?|[a-z]{0,2}dr |rfc )?#?\d[a-z\d_-]*\]?"
)
_FIRST_SLOT = 0xF0000  # each name is replaced by one character for private use
_SLOT = "[\U000f0000-\U000fffff]"
_NAMES = rf"(?P<names>{_SLOT}(?:(?:[ ,*]|and)*{_SLOT})*)[ *]*"
_PART = r"(?P<part>partly )?"
_VERB = r"(?P<verb>supersede|amend|deprecate)(?:e?d|s|\?)"
# In order, from the word order of each language to that of English. `?` marks a verb that may be active or passive.
_REORDERINGS = (
    (r"(\w+\??) <(not(?: yet)?)", r"\2 \1"),
    (rf"\bby {_NAMES}{_PART}{_VERB}", r"\g<part>\g<verb>ed by \g<names>"),
    (rf"{_NAMES}<by {_PART}{_VERB}", r"\g<part>\g<verb>ed by \g<names>"),
    (rf"{_NAMES}(?:<object partly|partly(?: <object)?) {_VERB}", r"partly \g<verb>s \g<names>"),
    (rf"{_NAMES}<object {_VERB}", r"\g<verb>s \g<names>"),
    (r"\?(?=[ :*_|]*(?:partly )?by\b)", "ed"),
    (rf"\?(?=[ :*_|]*(?:partly |only )?{_SLOT})", "s"),
    (r"(?<=supersede)\?|(?<=amend)\?", "ed"),
    (r"eed\b", "ed"),
    (r"\b(superseded|amended) partly by\b", r"partly \1 by"),
    (r"<(?:by|object)", ""),
)
_EITHER_VOICE = {"replace": "supersede?", "amend": "amend?"}


def _listed(words: str) -> list[str]:
    return words.split(", ")


def _forms(word: str, endings: tuple[str, ...]) -> Iterator[str]:
    """In each gender and number, and as it may be typed. Without its accent, `retiré` would be an English word."""
    stem = word.removesuffix(endings[0]) if endings else word
    for form in [word] if stem == word else [stem + ending for ending in endings]:
        yield form
        if not form.isascii() or "'" in form:
            yield from (normalize("NFD", form), form.replace("'", "’"))
            if not word.endswith(("é", "ète")):
                yield unaccented(form)


class _Vocabulary:
    def __init__(self, entries: Iterable[tuple[str, str, Language]]) -> None:
        self.english: dict[str, str] = {}
        self.languages: dict[str, list[Language]] = defaultdict(list)
        self._by_opening: dict[str, set[str]] = defaultdict(set)
        opening = re.compile(_TOKEN)
        for form, english, language in entries:
            self.english.setdefault(form, english)
            self.languages[form].append(language)
            self._by_opening[opening.findall(form)[0]].add(form)

    def held_by(self, text: str) -> set[str]:
        lowered = text.lower()
        openings = self._by_opening.keys() & re.findall(_TOKEN, lowered)
        return {form for opening in openings for form in self._by_opening[opening] if form in lowered}


@cache
def _words() -> _Vocabulary:
    return _Vocabulary(
        (form, _EITHER_VOICE.get(english, english), language)
        for language in LANGUAGES
        for english, words in language.words.items()
        for word in _listed(words)
        for form in _forms(word, language.endings)
    )


@cache
def _joints() -> _Vocabulary:
    return _Vocabulary(
        (form, english, language)
        for language in LANGUAGES
        for english, words in language.joints.items()
        for word in _listed(words)
        for form in {word, normalize("NFD", word), unaccented(word), word.replace("'", "’")}
    )


def _any_of(forms: set[str]) -> str:
    """Only the words that a text holds are compiled: all of them would cost more than the command."""
    edge = f"[{_LATIN}]"
    return "(?i)" + "|".join(
        f"(?<!{edge}){re.escape(form)}" + (f"(?!{edge})" if form[-1] not in "'’°" else "") if form < "\u2e80" else form
        for form in sorted(forms, key=lambda form: (-len(form), form))
    )


def word_in(text: str) -> re.Match[str] | None:
    """The first word of a status in another language than English."""
    forms = _words().held_by(text)
    return re.search(_any_of(forms), text) if forms else None


def is_foreign(text: str) -> bool:
    return bool(_words().held_by(text))


@lru_cache(maxsize=1024)
def english(phrase: str) -> str:
    """A status or a claim, in words that the English rules read. Any other text is returned as it is."""
    return _translated(phrase, True) if is_foreign(phrase) else phrase


def joined(names: str) -> str:
    """The value of a field that names records, with its `und` and its `teilweise` in English."""
    return _translated(names, False) if _joints().held_by(names) - {"a", "no", "die", "plus"} else names


def _translated(phrase: str, needs_word: bool) -> str:
    names: list[str] = []

    def set_aside(found: re.Match[str]) -> str:
        names.append(found[0] if "." in found[0] or "(" in found[0] else normalize("NFKC", found[0]))
        return found[0] if found["date"] else f" {chr(_FIRST_SLOT + len(names) - 1)} "

    text = normalize("NFKC", re.sub(_NAME, set_aside, re.sub(_SLOT, "", shortened(phrase))))
    words = _words().held_by(text)
    forms = words | _joints().held_by(text)
    if not (words if needs_word else forms):
        return phrase
    meant = _joints().english | _words().english
    text = re.sub(_any_of(forms), lambda found: f" {meant.get(found[0].lower(), found[0])} ", text)
    text = " ".join(text.replace("、", ",").replace("。", ".").split())
    for pattern, replacement in _REORDERINGS:
        text = re.sub(pattern, replacement, text)
    return re.sub(_SLOT, lambda slot: names[ord(slot[0]) - _FIRST_SLOT], text)


def _key(words: str) -> str:
    return plain_words(unaccented(words))


@cache
def _table(column: Callable[[Language], dict[str, str]]) -> dict[str, list[tuple[str, Language]]]:
    table = defaultdict(list)
    for language in LANGUAGES:
        for meaning, words in column(language).items():
            for word in _listed(words):
                table[_key(word) + "*" * word.endswith("*")].append((meaning, language))
    return table


def _labels(language: Language) -> dict[str, str]:
    return language.labels


def _headings(language: Language) -> dict[str, str]:
    return language.headings | {"status": language.labels["status"]}


@lru_cache(maxsize=1024)
def label(written: str) -> str:
    """The English key for a field's label or a column's name; empty if it is none that we know."""
    return next((meaning for meaning, _ in _table(_labels).get(_key(written), ())), "")


@lru_cache(maxsize=1024)
def _roles(heading: str) -> list[tuple[str, Language]]:
    """A heading may be numbered, and may give a second language after `/` or in brackets."""
    table = _table(_headings)
    for part in re.split(r"[/(（]", heading)[:2]:
        key = re.sub(r"^(?:[\d ]+|[一二三四五六七八九十] )", "", _key(part))
        for opening in (key, *(f"{key[:length]}*" for length in range(min(len(key), 20), 1, -1))):
            if opening in table:
                return table[opening]
    return []


def role(heading: str) -> str:
    return next((meaning for meaning, _ in _roles(heading)), "")


@cache
def _template_words() -> set[str]:
    return {_key(word) for language in LANGUAGES for word in _listed(language.templates)}


@lru_cache(maxsize=1024)
def names_a_template(stem: str) -> bool:
    """Whether a file's name says no more than "template", or "template of a decision"."""
    rest = re.sub(r"m?adrs?|decis[a-z]+|entscheidungs?|\b(?:de?|x+|n+)\b|[\d ]", "", _key(stem))
    return rest in _template_words()


def wording(statuses: Iterable[str], headings: Iterable[str]) -> Wording:
    """That of the language of these statuses. The headings settle a tie, or decide where there is no status."""
    votes: Counter[Wording] = Counter()
    said = [word[0].lower() if (word := word_in(status)) else "" for status in statuses]
    for form in said:
        votes.update({language.wording for language in _words().languages.get(form, ())} or [ENGLISH])
    by_heading: Counter[Wording] = Counter()
    for heading in headings:
        is_english = _key(heading) in ("context", "decision", "consequences") and heading.isascii()
        if _key(heading) != "status":
            by_heading.update([ENGLISH] if is_english else [language.wording for _, language in _roles(heading)])
    choices = [ENGLISH, *(language.wording for language in LANGUAGES)]
    chosen = max(choices, key=lambda each: (votes[each], by_heading[each]))
    is_feminine = sum(bool(re.search("(?:e\u0301e|ée|a)s?$", form)) for form in said) * 2 > len(said)
    agreed = {
        name: getattr(chosen, name).replace("~", chosen.genders[is_feminine])
        for name in ("accepted", "deprecated", "superseded_by")
    }
    return chosen._replace(**agreed)
