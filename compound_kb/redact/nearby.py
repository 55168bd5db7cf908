"""Words that look like a secret and stand near talk of one, however the sentence or the code is built."""

import re
from collections.abc import Iterator

from compound_kb.redact import values
from compound_kb.redact.values import Secret

_BEFORE, _AFTER = 40, 70
_LETTER = r"""[^\s"'`,;:=()\[\]{}<>|\\]"""
_MIXED = rf"(?<!{_LETTER})(?={_LETTER}{{8}})(?={_LETTER}*?\d)(?={_LETTER}*?[A-Z])(?={_LETTER}*?[a-z]){_LETTER}++"


def secrets(text: str, start: int, end: int, is_password: bool) -> Iterator[Secret]:
    """Around the name at this place. None is certain, since ids look the same."""
    for found in re.compile(_MIXED).finditer(text, max(0, start - _BEFORE), end + _AFTER):
        whole = re.compile(f"{_LETTER}{{1,400}}").match(text, found.start())
        word = whole[0].rstrip(".") if whole else ""
        if found.start() <= start < found.end() or values.is_placeholder(word):
            continue
        if _is_token(word) or (is_password and _is_password(word)):
            yield Secret(found.start(), found.start() + len(word), "password or key", False)


def _is_token(word: str) -> bool:
    is_id = re.match(r"[a-z]{2,10}_|Qm|AAAA|sha\d", word)
    is_unbroken = re.fullmatch(r"[\w+/-]+", word) and re.search(r"[A-Za-z\d]{16}", word) and word.count("/") < 3
    return bool(
        is_unbroken and not is_id and values.looks_random(word, 20) and len(re.findall(r"\d+|[A-Z]+", word)) > 4
    )


def _is_password(word: str) -> bool:
    """As a site demands one: a capital, a digit and a sign."""
    has_sign = re.fullmatch(
        r"[A-Za-z\d]+[!@#$%&*][\w!@#$%&*]*|[A-Z][a-z]+[._][A-Za-z]*\d{2,4}|[A-Z][a-z]*\d[a-z]+-\w+", word
    )
    return bool(has_sign) and len(word) <= 30
