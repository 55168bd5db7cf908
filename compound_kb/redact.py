"""Taking secrets, e-mail addresses and home folders out of text before it is stored or sent."""

import re
from collections.abc import Iterator
from typing import NamedTuple

MASK = "[redacted]"


class Pattern(NamedTuple):
    name: str
    clues: tuple[str, ...]  # in lower case; text with none of them is not searched
    expression: str  # the group `secret` is masked, or else the whole match
    certain: bool = True  # sure enough to refuse a commit
    outline: str = ""  # a quicker expression that the lower-case text must also match


_VALUE = r"(?P<secret>[^\s\"'`,;&<>(){}\[\]$*][^\s\"'`,;&<>(){}\[\]]{5,400})(?![^\s\"'`,;&)}\]>])"
_SECRET_NAME = (
    r"(?i:passw(?:or)?d|passphrase|pwd|secret(?:[_-]?(?:access[_-]?)?key)?|token|(?:api|access|private|auth)[_-]?key)"
)
_PATTERNS = (
    Pattern(
        "private key",
        ("private key",),
        r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,10}-----(?:\s|\\n)*(?:[\w-]+: .*\s+){0,3}[A-Za-z0-9+/]{20}"
        r"(?:[\w+/=\s]|\\n)*(?:-----END [A-Z ]{0,40}-----)?",
    ),
    Pattern(
        "API key", ("sk-",), r"(?<![\w-])sk-(?=[\w-]{0,200}\d)(?:(?:ant|proj|svcacct|or)-[\w-]{16,}|[A-Za-z0-9]{20,})"
    ),
    Pattern("GitHub token", ("ghp_", "gho_", "ghu_", "ghs_", "ghr_"), r"\bgh[pousr]_[A-Za-z0-9]{20,}"),
    Pattern("GitHub token", ("github_pat_",), r"\bgithub_pat_\w{22,}"),
    Pattern("GitLab token", ("glpat-",), r"\bglpat-[\w-]{20,}"),
    Pattern("AWS key", ("akia", "asia"), r"\bA[KS]IA[A-Z0-9]{16}\b"),
    Pattern("Google key", ("aiza", "ya29."), r"\bAIza[\w-]{35}|\bya29\.[\w-]{30,}"),
    Pattern("Slack token", ("xox", "xapp-"), r"\b(?:xox[abeprs]|xapp)-\d[\w-]{10,}"),
    Pattern("Slack webhook", ("hooks.slack.com",), r"hooks\.slack\.com/services/(?P<secret>T\w+/B\w+/\w{16,})"),
    Pattern("Stripe key", ("k_live_", "k_test_", "whsec_"), r"\b(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{20,}"),
    Pattern(
        "registry token", ("npm_", "pypi-", "hf_"), r"\b(?:npm_[A-Za-z0-9]{36}|pypi-AgE[\w-]{40,}|hf_[A-Za-z0-9]{30,})"
    ),
    Pattern("SendGrid key", ("sg.",), r"\bSG\.[\w-]{20,}\.[\w-]{30,}"),
    Pattern("signed token", ("eyj",), r"(?<![\w-])eyJ[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]{16,}"),
    Pattern(
        "password in a URL", ("://",), r"://[^\s/:@]{0,100}:(?P<secret>[^\s/@$<{*\[][^\s/]{0,200})@(?=[\w\[])", False
    ),
    Pattern(
        "bearer token",
        ("bearer", "basic"),
        r"(?:[Bb]earer|(?i:authorization)\W{1,4}Basic)\s+(?P<secret>[\w.~+/=-]{16,})",
        False,
    ),
    Pattern(
        "password or key",
        ("pass", "pwd", "secret", "token", "key"),
        rf"{_SECRET_NAME}(?:\\?[\"']?[ \t]*(?:=>?|:=?)[ \t]*|[ \t]+is[ \t]+)\\?[\"'`]?{_VALUE}",
        False,
        r"(?:passw(?:or)?d|passphrase|pwd|secret|token|key)(?:\\?[\"']?[ \t]*[:=]|[ \t]+is[ \t])",
    ),
    Pattern("password or key", ("--",), rf"--[\w-]{{0,20}}{_SECRET_NAME}[ \t]+[\"']?{_VALUE}", False),
)
# One character is found many times faster than a word, so a clue is sought only where its rarest character is.
_RAREST_FIRST = "9jzx_-/kwb.ps"
_PLACEHOLDER = r"(?i)example|x{4}|\.\.\.|…|your[_-]|placeholder|redacted"
_EMAIL = (
    r"(?:(?<![\w.+/:-])|(?<=mailto:))(?!git@)[\w.+-]{1,64}@(?!example\.|\dx\.)"
    r"[A-Za-z][\w-]{0,60}(?:\.[\w-]{1,60}){0,4}\.[A-Za-z]{2,12}\b(?![\w.-]*:[\w/~]|/\w)"
)
# In a path, `name@…` is as often a package's version, a variant of a file, a service or the login of a URL.
_EMAIL_IN_PATH = (
    r"(?<![\w.+:-])(?<!://)(?!git@)[\w.+-]{1,64}@(?!example\.|v\d|npm-)[A-Za-z][\w-]{0,60}(?:\.[\w-]{1,60}){0,4}\."
    r"(?!(?:png|jpe?g|gif|svg|webp|[cm]?[jt]sx?|json|s?css|html|svelte|vue|md|txt|ya?ml|toml|conf|log|lock|patch|zip"
    r"|tgz|service|socket|timer|target)\b)[A-Za-z]{2,12}\b(?![\w.-]*:[\w/~])"
)
_HOME = (
    r"(?<![\w.~/-])(?:(?:/mnt/[a-z])?/(?:home|Users)/(?:[\w.-]+|\[email\])|/root(?=/))"
    r"|\b[A-Za-z]:[\\/]{1,2}Users[\\/]{1,2}[\w.-]+"
)


def _clues_by_rarest_character() -> dict[str, list[tuple[str, Pattern]]]:
    groups: dict[str, list[tuple[str, Pattern]]] = {}
    for pattern in _PATTERNS:
        for clue in pattern.clues:
            rarest = next((character for character in _RAREST_FIRST if character in clue), clue[0])
            groups.setdefault(rarest, []).append((clue, pattern))
    return groups


_CLUES = _clues_by_rarest_character()


class Secret(NamedTuple):
    start: int
    end: int
    name: str
    certain: bool


def _secrets(text: str) -> list[Secret]:
    lowered = text.lower()
    suspected = [
        pattern for rare, clues in _CLUES.items() if rare in lowered for clue, pattern in clues if clue in lowered
    ]
    if not suspected:
        return []
    return [
        secret
        for pattern in sorted(set(suspected), key=_PATTERNS.index)
        if not pattern.outline or re.search(pattern.outline, lowered)
        for secret in _matches(pattern, text)
    ]


def _matches(pattern: Pattern, text: str) -> Iterator[Secret]:
    for found in re.finditer(pattern.expression, text):
        start, end = found.span(found.lastgroup or 0)
        value = text[start:end]
        if pattern.certain:
            yield Secret(start, end, pattern.name, not re.search(_PLACEHOLDER, value))
        elif pattern.name == "password in a URL" or _may_be_secret(value, found[0]):
            yield Secret(start, end, pattern.name, _looks_random(value))


def _may_be_secret(value: str, phrase: str) -> bool:
    """False for the code and prose that follow such a name far more often than a secret does."""
    is_reference = re.fullmatch(
        r"[A-Za-z_]\w*(?:[.?!:]+[A-Za-z_]\w*)+[.!]?|[A-Z]+(?:_[A-Z\d]+)+|[~.]*/.*|\w+://.*", value
    )
    if is_reference or re.search(_PLACEHOLDER, value):
        return False
    assigned_password = (
        re.match(r"(?i)(passw(or)?d|passphrase|pwd)(=|\W*[\"'])", phrase) and "pass" not in value.lower()
    )
    return bool(assigned_password or (re.search(r"\d|[!@#%^+]\w", value) and re.search("[A-Za-z]", value)))


def _looks_random(value: str) -> bool:
    changes = len(re.findall(r"[a-z]+|[A-Z]+|\d+", value))
    return len(value) >= 16 and changes * 3 >= len(value) and not re.search(_PLACEHOLDER, value)


def find_secrets(text: str) -> list[Secret]:
    """Only what is almost surely a secret, since a finding refuses a commit."""
    return sorted({secret.start: secret for secret in _secrets(text) if secret.certain}.values())


def redact(text: str) -> str:
    if secrets := _secrets(text):
        pieces, position = [], 0
        for secret in sorted(secrets):
            if secret.start >= position:
                pieces += [text[position : secret.start], MASK]
            position = max(position, secret.end)
        text = "".join([*pieces, text[position:]])
    if "@" in text:
        text = re.sub(_EMAIL, "[email]", text)
    if "@" in text and "/" in text:
        text = re.sub(_EMAIL_IN_PATH, "[email]", text)
    return re.sub(_HOME, "~", text) if "/home/" in text or "Users" in text or "/root/" in text else text
