"""What a decision's status is, and which records it replaces or yields to."""

import re
from collections.abc import Mapping
from functools import lru_cache
from urllib.parse import unquote

from compound_kb.records.decisions import translation
from compound_kb.records.decisions.fields import Field
from compound_kb.records.decisions.languages import ENGLISH, LANGUAGES, Wording
from compound_kb.records.decisions.names import linked_record
from compound_kb.records.decisions.translation import english
from compound_kb.records.document import Document
from compound_kb.records.markup import LINK, prose
from compound_kb.text import plain_words

_WORDS = {
    "superseded": r"super[sc]e+ded|superseed|replaced|obsoleted by",
    "deprecated": r"deprecated|obsolete|retired|outdated|archived|reverted|revoked|no longer \w+",
    "rejected": r"rejected|declined|withdrawn|abandoned|cancell?ed|not (?:accepted|adopted|approved)|won.?t (?:do|fix)",
    "proposed": r"propos(?:ed|al)|draft|pending|(?:in|under) (?:review|discussion|progress|consideration)|wip|rfc|open"
    r"|review|discussing|submitted|planned",
    "accepted": r"accepted|approved|implemented|adopted|done|merged|active|agreed|decided|completed?|final|ratified"
    r"|amended|in (?:effect|use|force)|current|shipped|confirmed|resolved|live",
}
_WORD = re.compile(
    "(?<![a-z])(?:" + "|".join(f"(?P<{status}>{words})" for status, words in _WORDS.items()) + ")(?![a-z])", re.I
)
PARTIAL = re.compile(r"(?i)\bpart(?:ly|ial|ially|s? of)\b|\bin part\b|\bonly\b|\bamend")
_SUPERSEDED_BY = re.compile(
    r"(?i)(?:super[sc]e+ded|replaced|deprecated|obsoleted)(?:[\s*_-]+(?:on )?[\d-]{8,10})?[\s*_-]*by\b[\s:*_|]*"
)
_NUMBER_OR_NAME = re.compile(
    r"(?i)[\s,&\[*`]*(?:and\s+)?#?((?:[a-z]++[- _]?){0,3}?\d+[\w.-]*|[\w./-]+\.(?:md|rst|adoc))[\]*`]*"
)
_ONLY_A_LINK = re.compile(
    r"(?i)\W*(?:part(?:ial)?ly )?(super[sc]edes|replaces|amends|amended by|extend|clarif|relate|see\b|depends|refine)"
)
_KEPT_WORDS = re.compile("|".join([ENGLISH.was, *(language.wording.was.strip() for language in LANGUAGES)]))
_NEGATION = re.compile(r"(?i)\b(?:not|never)( yet)?(?: been)?[ *_]+$")
STATUS_LABELS = ("status", "state", "adr_status", "decision_status", "current_status")


def _masked(value: str) -> str:
    """Struck-out text and link targets do not count."""
    return re.sub(r"~~.*?~~|\]\([^)]*\)", lambda found: " " * len(found[0]), value[:300])


def word_in(value: str) -> re.Match[str] | None:
    """The word that gives the status, as it is written."""
    found = filter(None, (translation.word_in(_masked(value)), _WORD.search(_masked(value))))
    return min(found, key=re.Match.start, default=None)


def _deciding_word(value: str) -> re.Match[str] | None:
    """Of a status in English. The label of a link is a title, and counts only if nothing else does."""
    untitled = LINK.sub(lambda found: " " * len(found[0]), value)
    return _WORD.search(_masked(untitled)) or _WORD.search(_masked(value))


def is_one_word(value: str) -> bool:
    """Whether it says nothing beyond a status."""
    said = english(value)
    found = _deciding_word(said)
    return bool(found and not re.search(r"[^\W_]", said[: found.start()] + said[found.end() :]))


def wording_of(documents: list[Document], statuses: list[str]) -> Wording:
    """The words in which to write beside these statuses."""
    known = [_masked(LINK.sub("", value)) for value in statuses if word_in(value)]
    return translation.wording(known, (section.heading for each in documents for section in each.sections[1:]))


@lru_cache(maxsize=1024)
def meaning(value: str) -> str:
    value = english(value)
    found = _deciding_word(value)
    if not found:
        return "unknown"
    status = str(found.lastgroup)
    if negation := _NEGATION.search(value[: found.start()]):
        if status != "accepted":
            return meaning(value[found.end() : 300])
        return "deprecated" if found[0].lower() == "active" and not negation[1] else "proposed"
    if re.search(r"(?i)\b(part(ly|ially)|mostly)\W*$", value[: found.start()]) or re.match(
        r"(?i)\W*(in part|partially)", value[found.end() :]
    ):
        return "accepted"
    later = _SUPERSEDED_BY.search(value, found.end())
    # "Accepted, superseded by 12" is over; "Accepted (its cache superseded by 12)" is not.
    if later and re.fullmatch(r"(?i)[\W\d]*(?:(?:on|now|later|then|but)[\W\d]+)*", value[found.end() : later.start()]):
        return status if PARTIAL.search(value) else "superseded"
    return status


def places(fields: list[Field]) -> list[Field]:
    """Where the status is kept: one place for each form that holds it."""
    stated = [field for field in fields if field.label in STATUS_LABELS]
    chosen: dict[str, Field] = {}
    for field in stated:
        if field.at_top and not (field.form == "section" and _ONLY_A_LINK.match(english(field.value))):
            earlier = chosen.get(field.form)
            if not earlier or (field.form == "section" and _overrides(field, earlier)):
                chosen[field.form] = field
    return (
        list(chosen.values()) or [field for field in stated if not field.at_top and opens_with_status(field.value)][:1]
    )


def opens_with_status(value: str) -> bool:
    value = english(value)
    found = _deciding_word(value)
    return bool(found and not re.search(r"[^\W\d_]{3}", value[: found.start()]))


def _overrides(later: Field, earlier: Field) -> bool:
    """A status section may be a history, in which a later stage wins."""
    stages = ["unknown", "proposed", "accepted", "rejected", "deprecated", "superseded"]
    wrapped = later.line and earlier.line and later.line.number == earlier.line.number + 1 and len(earlier.value) > 60
    moved_on = stages.index(meaning(later.value)) > stages.index(meaning(earlier.value))
    partial = PARTIAL.search(english(later.value)) and meaning(later.value) == "superseded"
    return moved_on and opens_with_status(later.value) and not wrapped and not partial


def status_of(document: Document, fields: list[Field]) -> str:
    found = [meaning(field.value) for field in places(fields)]
    title = document.title_section.heading if document.title_section else ""
    flag = re.match(r"\W*[\[(【（]\s*([^])】）]*)", title)
    if flag and re.match(r"(?i)super[sc]eded|deprecated|rejected", english(flag[1])):
        found.append(meaning(flag[1]))
    if any(
        field.label in ("superseded_by", "superceded_by") and field.at_top and _whole(field.value) for field in fields
    ):
        found.append("superseded")
    retired = [status for status in found if status in ("superseded", "deprecated", "rejected")]
    return next(iter(retired or [status for status in found if status != "unknown"]), "unknown")


def _whole(value: str) -> bool:
    value = translation.joined(value)
    return (
        bool(references(value)) and not PARTIAL.search(LINK.sub("", value)) and not re.search(r"\) +\(?[a-z]{3}", value)
    )


def references(text: str) -> list[str]:
    """The records that a phrase names: by its links, or else by the numbers and file names that open it."""
    text = _KEPT_WORDS.split(text)[0]
    if files := list(filter(None, (linked_record(unquote(target)) for _, target in LINK.findall(text)))):
        return files
    found, position = [], 0
    while name := _NUMBER_OR_NAME.match(text, position):
        if not re.fullmatch(r"[a-z ]*\d{4}-\d\d-\d\d\W*", name[1]):
            found.append(name[1].rstrip("."))
        position = name.end()
        if aside := re.match(r"\s*\([^()]*\)", text[position:]):
            position += aside.end()
    return found


def successors(document: Document, fields: list[Field]) -> list[str]:
    """For a retired record: whom it names as its replacement."""
    phrases = [
        translation.joined(field.value)
        for field in fields
        if re.fullmatch(r"(super[sc]eded|replaced)_?by", field.label)
    ]
    for written in [*(field.value for field in places(fields)), *(line.text for line in document.lines if line.prose)]:
        text = english(_KEPT_WORDS.split(written)[0])
        if said := _SUPERSEDED_BY.search(text[:1000]):
            wrapped = document.text.partition(written)[2].lstrip()[:300] if said.end() == len(text) else ""
            phrases.append(text[said.end() :] or wrapped)
    phrases += [
        field.value
        for field in fields
        if field.label in STATUS_LABELS and LINK.search(field.value) and not _ONLY_A_LINK.match(english(field.value))
    ]
    return next(filter(None, map(references, phrases)), [])


def mapped(value: str, meanings: Mapping[str, str]) -> str:
    """What the settings make of a status that opens with their words; empty if they do not speak of it."""
    said = plain_words(prose(_masked(value))) if meanings else ""
    fitting = [words for words in meanings if re.match(rf"{re.escape(plain_words(words))}(?![a-z])", said)]
    return meanings[max(fitting, key=len)] if fitting else ""
