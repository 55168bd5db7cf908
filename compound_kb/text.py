"""Small text helpers that every layer shares."""

import re
from functools import lru_cache

_ESCAPE_SEQUENCE = r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\))"
_CONTROL = "[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufeff\ufffe\uffff]"
_ORDINARY = b"\t\n" + bytes(range(32, 127))
_WINDOWS_DEVICE = r"con|prn|aux|nul|com\d|lpt\d"
_ASCII_WORDS = bytes(ord(chr(code).lower() if chr(code).isalnum() else " ") for code in range(128))
_WORD_BYTES = _ASCII_WORDS + bytes(range(128, 256))
_BEYOND_ASCII = r"[^\x00-\x7f][^!-\x7f]*"
SLUG_BYTES = 64


def printable(text: str) -> str:
    """Drop whatever could drive a terminal or fail to encode; tabs and line feeds stay."""
    unusual = text.encode(errors="surrogatepass").translate(None, _ORDINARY).decode(errors="surrogatepass")
    return text if unusual.isprintable() else re.sub(f"{_ESCAPE_SEQUENCE}|{_CONTROL}", "", text)


def composed(text: str) -> str:
    """In NFC, for comparing: macOS and some editors save `é` as two characters. Never write the result back."""
    if text.isascii():
        return text
    import unicodedata  # a library of its own, which most hook calls do not need

    return unicodedata.normalize("NFC", text)


def unaccented(text: str) -> str:
    if text.isascii():
        return text
    import unicodedata

    return composed(re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text)))


def one_line(text: str) -> str:
    return " ".join(text.split())


def shorten(text: str, limit: int) -> str:
    """One line of at most `limit` characters, cut between words where possible."""
    line = one_line(text)
    if len(line) <= limit:
        return line
    cut = line[: limit - 1]
    return (cut.rpartition(" ")[0] if " " in cut[limit // 2 :] else cut).rstrip(" ,;:") + "…"


def short_hash(text: str) -> str:
    import hashlib  # slow to load, and most hook calls never get here

    return hashlib.sha256(text.encode("utf-8", "replace")).hexdigest()[:8]


def plain_words(text: str) -> str:
    """The text without case or punctuation: equal for a sentence that was retyped."""
    if not text.isascii():
        text = re.sub(_BEYOND_ASCII, lambda run: _folded(run[0]), composed(text))
    # Five times as fast as a pattern, and a harvest puts megabytes through here.
    return b" ".join(text.encode().translate(_WORD_BYTES, b"'").split()).decode()


@lru_cache(maxsize=1024)
def _folded(beyond_ascii: str) -> str:
    return re.sub(r"\W", " ", beyond_ascii.casefold().replace("’", ""))


def slugify(text: str) -> str:
    """A name that is safe as a file's stem on every system."""
    slug = plain_words(unaccented(text)).replace(" ", "-")
    if len(slug.encode()) > SLUG_BYTES:
        cut = slug.encode()[: SLUG_BYTES + 1].decode(errors="ignore")
        slug = cut.rpartition("-")[0] or cut
    if not slug:
        return f"note-{short_hash(text)}"
    return f"{slug}-note" if re.fullmatch(_WINDOWS_DEVICE, slug) else slug


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
