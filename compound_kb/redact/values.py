"""Telling a value that could be a secret from a placeholder, a reference, code or prose."""

import re
from functools import lru_cache
from typing import NamedTuple

JUDGED_CHARACTERS = 100  # a value is judged by its start, which keeps every search linear


class Secret(NamedTuple):
    start: int
    end: int
    name: str
    certain: bool  # sure enough to refuse a commit


def vocabulary(words: str) -> frozenset[str]:
    return frozenset(words.split())


_STAND_INS = vocabulary(
    "your example placeholder dummy fake mock test sample changeme change replace here todo redacted masked hidden "
    "filtered omitted invalid wrong expired xxx foo"
)
_NAMING = vocabulary(
    "a the my some new old same other current user username db api access refresh auth bearer client app admin github "
    "password passwd passphrase pass pwd pw secret secrets token key apikey credential credentials value jwt pat id"
)
_KEYWORDS = vocabulary(
    "true false null none nil undefined yes no on off empty unset string str text bytes int integer number bool "
    "boolean any unknown object varchar required optional include omit inherit read write await async function lambda"
)


def words_of(name: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[^\W\da-zA-Z_]+", name)]


@lru_cache(maxsize=1024)
def looks_random(value: str, shortest: int) -> bool:
    """Most of it cannot be pronounced, or it turns between letters and digits too often for a name."""
    value = value[:JUDGED_CHARACTERS]
    if len(value) < shortest or re.fullmatch(r"[\d\W_TZ]*|[^0-9A-Za-z]*", value):
        return False
    words = words_of(value)
    spoken = sum(
        len(word)
        for word in words
        if not word.isascii()
        or (2 < len(word) < 20 and re.search("[aeiouy]", word) and not re.search("[^aeiouy]{5}|q[^ul]|[jvz]{2}", word))
    )
    if re.fullmatch(r"[a-z]{1,12}(?:[-_./][a-z]{1,12}|[A-Z][a-z]{1,12}|[-_.]v?\d{1,4})+", value):
        return False
    turns = len(re.findall(r"[A-Za-z]\d+[A-Za-z]", value))
    return spoken < 0.55 * sum(map(len, words)) or turns >= 3 or (len(value) >= 20 and len(words) * 3 > len(value))


def looks_chosen(value: str) -> bool:
    """As people make passwords: letters, with a digit or a sign that no word has."""
    return len(value) >= 6 and bool(re.search(r"[^\W\d_]", value) and re.search(r"\d|[!@#$%^&*+~?]\w|\w[@#$%^]", value))


def is_example(value: str) -> bool:
    """Shaped like a secret, and plainly made up."""
    return bool(re.search(r"(?i)example|x{5}|\.\.\.|…|your[_-]|placeholder|redacted|\*{3}", value))


@lru_cache(maxsize=1024)
def is_placeholder(value: str) -> bool:
    """It stands for a secret, or says where one is kept."""
    value = value[:JUDGED_CHARACTERS]
    if (
        not re.search(r"[^\W_xX]", value)
        or value.lower() in _KEYWORDS
        or re.search(r"\.\.\.$|…|\[redacted|\*{3}", value)
    ):
        return True
    if re.match(
        r"\\?\$\{[{\w]|\$\([a-z<A-Z_]{2}|\{\{|<%|#\{\w+\W|[a-z+]{2,12}://|arn:|ENC[\[(]|!(?:Ref|Sub|vault)", value
    ):
        return True
    if re.fullmatch(
        r"<[\w .:/|'-]+>?|\{[\w.\[\]'\"()]+\}|%\w+%|%(?:\(\w+\))?[a-z]|\\?\$(?:\d|[A-Z_][A-Z\d_]*)\W*", value
    ):
        return True
    if looks_random(value, 8):
        return False
    if re.fullmatch(r"[$:@][A-Za-z_:.>-]+|\[[\w ]+\]|_*[A-Z][A-Z\d]*(?:_+[A-Z\d]+)+_*|(?:[~.]*/|[A-Z]:\\).*", value):
        return True
    if re.search(r"\$\{\w|\{\w+\}|<[\w-]+>|\.\.\.|(?i:x{4})|\$[A-Z_]{3}", value):
        return True
    words = words_of(value)
    return _NAMING.issuperset(words) or (not _STAND_INS.isdisjoint(words) and not re.search(r"[!@#$%^&*]", value))


@lru_cache(maxsize=1024)
def is_code(value: str) -> bool:
    """For a value without quotes: a call, an index, a generic type, or a name of several parts."""
    found = re.match(r"[&*!(\[{]*([A-Za-z_$][\w$]*(?:(?:[?!]?\.|::|->)[A-Za-z_$][\w$]*)*)(!?[(\[<{]|[!?]?\W*$)", value)
    if not found:
        return False
    name, opens = found[1], found[2][-1:] in ("(", "[", "<", "{")
    plain = re.sub(r"(?<=[a-zA-Z]{2})(?:8|16|32|64|256|512)|\d$", "", name)
    is_spelled = re.fullmatch(r"(?:[A-Z]?[a-z]{2,14}+(?![a-z])|[A-Z]{2,14}+(?![A-Za-z])|[\W_]++|[a-z]\.)++", plain)
    if not is_spelled and looks_random(plain, 3):
        return False
    if opens and len(name) < 4 and not re.search("[\"']", value) and looks_random(value, 10):
        return False
    if opens:
        return not re.search(r"[)}\]]\w", value) or "." in name
    if re.search(r"(?<!base)(?<!sha)(?<!int)(?<!\d)\d{2,}$", name, re.IGNORECASE):
        return False
    return bool(re.search(r"[._:>]|[a-z][A-Z]", name)) and (not re.search(r"[A-Za-z]\d+[a-z]", name) or "." in name)


def is_surely_real(value: str, chosen_by_a_person: bool = False) -> bool:
    """Manuals are full of weak passwords and made-up keys, and those must not refuse a commit."""
    value = value[:JUDGED_CHARACTERS]
    if is_example(value) or " " in value or re.search(r"(?i)abcde|12345|abc123|p[a@]ssw|secret|test|fake|dummy", value):
        return False
    kinds = sum(bool(re.search(kind, value)) for kind in ("[a-z]", "[A-Z]", r"\d"))
    if chosen_by_a_person and kinds == 3 and len(value) >= 12:
        return True
    return looks_random(value, 10 if chosen_by_a_person and kinds == 3 else 16)
