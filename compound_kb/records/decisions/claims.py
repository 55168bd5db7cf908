"""What a decision says that it does to earlier ones, and what one says was done to a part of it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from compound_kb.records.decisions import translation
from compound_kb.records.decisions.fields import Field
from compound_kb.records.decisions.status import PARTIAL, places, references
from compound_kb.records.document import Document
from compound_kb.records.markup import LINK, shortened
from compound_kb.text import plain_words

_CLAIM = re.compile(
    r"(?i)[\s>*_|+-]*(?:this (?:\w+ )??)?(?P<part>part(?:ial)?ly[ _-])?"
    r"(?:(?P<replaces>super[sc]edes|replaces)|amends)(?P<in_part>[ _-]in[ _-]part)?(?![a-z])[\s:*_|]*"
)
_AMENDED_BY = re.compile(
    r"(?i)(?:amended|part(?:ial)?ly[ _-](?:super[sc]eded|replaced)|(?:super[sc]eded|replaced)[ _-]in[ _-]part)"
    r"[\s*_-]*by\b[\s:*_|]*"
)
_CUES = ("supersede", "supercede", "replace", "amend")
_NUMBERED = re.compile(r"(?i)\b(?:[a-z]{0,2}dr|rfc)[-_ ]?\d+")


class Claims(NamedTuple):
    supersedes: list[str]
    proviso: str  # what those lines say beyond whom
    supersedes_in_part: list[str]
    amends: list[str]  # with those that it supersedes in part
    amended_by: list[str]


def _statements(document: Document, fields: list[Field]) -> Iterator[str]:
    """In English, each field of the frontmatter and each line that opens a paragraph, if it may be a claim."""
    for field in fields:
        if field.form in ("frontmatter", "columns") and any(cue in field.label for cue in _CUES):
            yield f"{field.label}: {translation.joined(field.value)}"
    for place in places(fields):  # "Accepted, supersedes 3"
        yield from re.split(r"[,;(—]\s*(?=[a-zA-Z])", shortened(translation.english(place.value)))[1:]
    is_foreign, previous = translation.is_foreign(document.text), ""
    for line in document.lines:
        opens_paragraph = not previous[-1:].isalnum() or (not line.text[:1].isspace() and not line.text[:1].islower())
        if line.text and line.prose and opens_paragraph:
            yield shortened(translation.english(line.text) if is_foreign else line.text)
        previous = line.text


def _named(phrase: str) -> list[str]:
    """Also where words come first, as in "the cache of ADR-3"."""
    return references(phrase) or _NUMBERED.findall(phrase)[:1]


def read(document: Document, fields: list[Field]) -> Claims:
    whole, provisos, parts, amended, amenders = [], [], [], [], []
    for text in _statements(document, fields):
        if said := _CLAIM.match(text):
            phrase = text[said.end() :]
            words = LINK.sub("", phrase)
            names_first = phrase.startswith("[") or (words == phrase and references(phrase))
            is_partial = said["part"] or said["in_part"] or PARTIAL.search(words) or re.search(r"\)['’]s", phrase)
            if re.match(r"(?i)\W*(none|nothing|n/a)\b", phrase):
                continue
            if not said["replaces"]:
                amended += _named(phrase)
            elif is_partial or not names_first:
                parts += _named(phrase)
            else:
                whole += (names := references(phrase))
                for name in names:
                    words = words.replace(name, "")
                provisos.append(re.split(r"\.\s|;? because\b", words)[0])
        elif (said := _AMENDED_BY.search(text)) and not re.search(r"\w\W+\w", text[: said.start()]):
            amenders += references(text[said.end() :])
    proviso = " ".join(word for word in plain_words(" ".join(provisos)).split() if word.isalpha() and word != "and")
    return Claims(_once(whole), proviso, _once(parts), _once([*parts, *amended]), _once(amenders))


def _once(names: list[str]) -> list[str]:
    return list(dict.fromkeys(names))
