"""A decision file as a record."""

import posixpath
import re
from collections.abc import Mapping

from compound_kb.records import common, markup, roles
from compound_kb.records.decisions import claims, status, translation
from compound_kb.records.decisions.fields import Field, read_fields
from compound_kb.records.decisions.names import Name, name_of
from compound_kb.records.document import Document
from compound_kb.records.record import Parsed, Record
from compound_kb.text import plain_words, printable, shorten

DATE_LABELS = (*common.DATE_KEYS, "decision_date", "decided", "last_updated", "updated")
TEMPLATE_WORDS = re.compile(r"(?i)((adr|madr|decision|record)s?[-_ ])*template|title|short[-_]title.*")


def title_prefix(heading: str, path: str) -> str:
    """The part of a heading that only repeats the record's number: `ADR-0007: `, `7. `."""
    name = name_of(path)
    if not name or name.number is None:
        return ""
    found = re.match(r"(?i)\[?(?:[a-z]++[-_ #]*){0,3}?0*(0|[1-9]\d*)\]?(?:\s*[:.–—-]\s+|\s+)", heading)
    if not found or found[1] != str(name.number):
        return ""
    plain_words_first = re.match(r"[A-Za-z]", found[0]) and not re.search(r"(?i)dr|decision|rfc|record", found[0])
    return "" if plain_words_first else found[0]


def _is_a_template(name: Name | None, fields: list[Field]) -> bool:
    """By a status that lists the choices, or by its name. `0007-modelo.md` may well be a decision about a model."""
    choices = {status.meaning(each) for place in status.places(fields) for each in re.split("[|/｜／]", place.value)}
    choices.discard("unknown")
    is_called_so = bool(name and translation.names_a_template(name.words))
    if name and name.number != 0:
        return is_called_so and len(choices) != 1
    return is_called_so or len(choices) > 2


def read(kind: str, path: str, name_in_store: str, document: Document) -> list[Parsed]:
    name = name_of(path)
    fields = read_fields(document)
    if name:
        is_record = not TEMPLATE_WORDS.fullmatch(name.words) and common.may_be_record(
            f"{posixpath.dirname(name_in_store)}/x.md".lstrip("/")
        )
    else:
        states_decision = status.places(fields) or (
            roles.find_section(document, "context") and roles.find_section(document, "decision")
        )
        is_record = (
            bool(states_decision) and common.may_be_record(name_in_store) and "template" not in name_in_store.lower()
        )
    if not is_record or _is_a_template(name, fields):
        return []
    title = re.sub(r"(?i)^\[(super[sc]eded|deprecated|rejected).*\]\s+", "", common.title_of(document, path))
    title = title.removeprefix(title_prefix(title, path)) or title
    parts = roles.text_by_role(document)
    parts.pop("status", None)
    record, facets = common.parse(path, kind, document, parts, title)
    record.status = status.status_of(document, fields)
    dates = [
        markup.prose(field.value) for label in DATE_LABELS for field in fields if field.label == label and field.at_top
    ]
    record.date = common.date_in(*dates) or record.date
    if record.status == "unknown":
        written = (markup.prose(printable(place.value)).strip("*_`. ") for place in status.places(fields))
        record.written_status = shorten(next(filter(plain_words, written), ""), 60)
    said = claims.read(document, fields)
    record.supersedes, record.proviso, record.supersedes_in_part, record.amends, record.amended_by = said
    record.superseded_by = [] if record.live else status.successors(document, fields)
    return [Parsed(record, facets)]


def map_status(record: Record, document: Document, meanings: Mapping[str, str]) -> None:
    """Apply [statuses] of the settings, which outranks our own words but not a flip."""
    fields = read_fields(document)
    meant = next(filter(None, (status.mapped(place.value, meanings) for place in status.places(fields))), "")
    if meant and record.status != "superseded":
        record.status, record.written_status = meant, ""
        record.superseded_by = [] if record.live else status.successors(document, fields)
