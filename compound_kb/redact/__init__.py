"""Taking secrets, e-mail addresses and home folders out of text before it is stored or sent.

A secret is known by its name, its place or its prefix. Each search starts from plain text that any match contains, so
most texts compile and run no pattern.
"""

import re

from compound_kb.redact import names, places, prefixes
from compound_kb.redact.clues import Clues
from compound_kb.redact.values import Secret

MASK = "[redacted]"
# Text with one of these is redacted before any line is cut from it, since one line can tell what the next holds.
CLUES_ACROSS_LINES = ("PRIVATE KEY", "Private-Lines", "earer", "Basic", " value:", ": |", ": >", "kind: Secret")

_CLUES = Clues(names.CLUES | places.CLUES)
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


def _secrets(text: str) -> list[Secret]:
    lowered = text.replace("İ", "I").lower()  # the one letter that would grow, and shift every position
    found = prefixes.secrets(text)
    if clues := _CLUES.found_in(lowered):
        found += names.secrets(text, lowered, clues)
        found += places.secrets(text, clues)
    return found


def find_secrets(text: str) -> list[Secret]:
    """Only what is almost surely a secret, since a finding refuses a commit."""
    found: list[Secret] = []
    for secret in sorted({secret.start: secret for secret in _secrets(text) if secret.certain}.values()):
        if not found or secret.start >= found[-1].end:
            found.append(secret)
    return found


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
