"""The facts that every one-file record has, read in the same way for each kind."""

import posixpath
import re
from contextlib import suppress

from compound_kb import clock
from compound_kb.errors import KbError
from compound_kb.records import globs, markup, roles, tidy
from compound_kb.records.candidate import BASES
from compound_kb.records.decisions import translation
from compound_kb.records.document import Document
from compound_kb.records.record import Facets, Parsed, Record
from compound_kb.text import composed, one_line, plain_words, printable, short_hash, shorten

DATE_KEYS = ("date", "created", "created_date", "date_created", "created_at", "date_solved")
SYMPTOM_KEYS = ("symptoms", "symptom", "errors", "error_messages", "error", "error_message", "error_signature")
PATH_KEYS = ("paths", "globs", "applyto", "files")
GIST_LENGTH = 360
MAX_PATHS = 500

_NOT_A_RECORD = re.compile(
    r"(?i)(^|/)(_?(readme|index|toc|summary|changelog|contributing|critical-patterns|claude|agents)"
    r"|([\w]+[-_.])?_?template)\.mdc?$|(^|/)[._]?templates?/|(^|/)\."
)
_ROUTE_PART = r"\[\[?[\w.=-]{1,40}\]\]?|\([\w.$-]{1,40}\)"  # [slug], [[...optional]], (group)
_NAME = rf"(?:[\w.@$+-]|{_ROUTE_PART}){{1,80}}"
_CITED_FILE = re.compile(
    rf"(?<![\w/.:@~$-])(?:\./)?((?:[\w.@-]{{1,80}}|{_ROUTE_PART})/(?:{_NAME}/){{0,11}}{_NAME}\.[A-Za-z]\w{{0,5}})(?![\w/])"
)
# Only a code span shows where a path with spaces ends. A command opens with a small word, or has a flag or a file.
_SPACED_FILE = re.compile(
    r"`((?=[A-Z]|[\w-]+/)(?:[\w/()\[\]-]{1,200} (?![-/])){1,4}[\w/.()\[\]-]{1,200}\.[A-Za-z]\w{0,5})`"
)
_HEAD_KEYS = ("tags", "keywords", "area", "module", "component", "components", "applies_when", "error_class")
_BOOKKEEPING_KEYS = {
    "recurred",
    "source",
    "basis",
    "status",
    "severity",
    "title",
    "distinct_from",
    "checklist",
    "lesson",
}
_MIN_WORDS_OF_A_COPY = 6


def may_be_record(name_in_store: str) -> bool:
    """False for the indexes, digests and templates that lie among records."""
    *folders, stem = posixpath.splitext(name_in_store)[0].split("/")
    # `modelos/` and `muster/` are as likely to hold lessons about models and patterns.
    names = [stem, *(folder for folder in folders if not folder.lower().startswith(("mod", "muster")))]
    return not _NOT_A_RECORD.search(name_in_store) and not any(map(translation.names_a_template, names))


def title_of(document: Document, path: str) -> str:
    if title := document.value("title"):
        return one_line(printable(title))
    if document.title_section and document.title_section.heading:
        return one_line(printable(markup.literal(tidy.unescaped(document.title_section.heading))))
    return re.sub(r"[-_]+", " ", posixpath.basename(path).partition(".")[0]).capitalize()


def date_in(*spellings: str) -> str:
    for spelling in filter(None, spellings):
        with suppress(KbError):
            return clock.parse_date(spelling)
    return ""


def date_in_name(path: str) -> str:
    found = re.search(r"(?<!\d)20\d\d-?\d\d-?\d\d(?!\d)", posixpath.basename(path))
    return found[0] if found else ""


def comma_separated(values: list[str]) -> list[str]:
    """`a, b` typed as one value means two; a comma inside a glob's braces does not."""
    return [item.strip() for value in values for item in re.findall(r"(?:\{[^{}]*\}|[^,])+", value) if item.strip()]


def cited_in(text: str) -> list[str]:
    """The files that a text names by a path. Most words have no slash, and are spared the pattern."""
    found = _CITED_FILE.findall(" ".join(composed(word) for word in text.split() if "/" in word))
    spaced = [path for path in _SPACED_FILE.findall(text) if "/" in path]
    return sorted({*found, *spaced})[:200]


def summary(text: str) -> str:
    """The opening sentences of a section, without its code."""
    lines = [line.text for line in Document(f"\n.\n{text[:4000]}").lines[2:] if line.prose]
    words = (re.sub(r"^\s*(?:[-*+>]|\d+\.)\s+", "", line) for line in lines if not re.match(r"\s*(#|\||---)", line))
    whole = markup.prose(printable(" ".join(words)))
    short = shorten(whole, GIST_LENGTH)
    sentences = re.match(r".{80,}[.!?](?= )", short) if short != whole else None
    return sentences[0] if sentences else short


def _ladder_facts(document: Document) -> dict[str, list[str]]:
    counts = [count for count in document.values("after_recurrences") if re.fullmatch(r"[0-9]{1,6}", count)]
    facts = {"promoted_to": document.values("promoted_to"), "after_recurrences": counts}
    return {key: values for key, values in facts.items() if values}


def parse(path: str, kind: str, document: Document, parts: dict[str, str], title: str = "") -> Parsed:
    """Read a record whose body is already sorted into `parts` by role."""
    body = plain_words(" ".join(parts.values()))
    remedy = [parts.get(role, "") for role in ("root_cause", "fix", "decision", "steps")]
    symptom_keys = dict.fromkeys([*SYMPTOM_KEYS, *filter(translation.role, roles.keys_of(document, "symptoms"))])
    record = Record(
        path=path,
        kind=kind,
        title=title or title_of(document, path),
        date=date_in(*document.values(*DATE_KEYS), date_in_name(path)),
        topic=shorten(printable(next(iter(comma_separated(document.values("area", "module"))), "")), 60),
        when=one_line(printable(document.value("applies_when", "description"))),
        gist=next(
            filter(None, map(summary, [*remedy[1:], *document.values("summary"), parts.get("", ""), remedy[0]])), ""
        ),
        cause=summary(" ".join(roles.in_frontmatter(document, "root_cause"))),
        basis=next((basis for basis in BASES if basis == document.value("basis").lower()), ""),
        error_class=one_line(printable(document.value("error_class"))),
        source=document.value("source"),
        recurred=document.values("recurred"),
        tags=comma_separated(document.values("tags", "keywords")),
        symptoms=document.values(*symptom_keys),
        paths=[globs.unescaped(glob) for glob in comma_separated(document.values(*PATH_KEYS))[:MAX_PATHS]],
        cited=cited_in(document.text),
        facts=_ladder_facts(document),
        lesson=document.value("lesson"),
        supersedes=document.values("supersedes"),
        superseded_by=document.values("superseded_by"),
        distinct_from=document.values("distinct_from"),
        fingerprint=short_hash(body) + short_hash(body[::-1]) if body.count(" ") >= _MIN_WORDS_OF_A_COPY else "",
    )
    if document.flaw:
        record.flaw_line, record.flaw, record.flaw_cure = document.flaw
    told = (role for role in ("problem", "root_cause", "fix") if roles.in_frontmatter(document, role))
    placed = {*_HEAD_KEYS, *symptom_keys, *DATE_KEYS, *_BOOKKEEPING_KEYS, "summary", "description"}
    placed.update(roles.keys_of(document, *told))
    others = set(parts) - {"problem", "symptoms", "context", "root_cause", "fix", "decision", "steps"}
    facets = Facets(
        title=record.title,
        head="\n".join(document.values(*_HEAD_KEYS, "summary", "description")),
        problem="\n".join([*record.symptoms, *(parts.get(role, "") for role in ("problem", "symptoms", "context"))]),
        remedy="\n".join(remedy),
        rest="\n".join(
            [*(parts[role] for role in sorted(others)), *document.values(*sorted(document.meta.keys() - placed))]
        ),
    )
    return Parsed(record, Facets(*map(composed, facets)))
