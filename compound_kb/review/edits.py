"""What changed within one record, in a few words. Rewrapping and line endings are no change."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher

from compound_kb.records import markup, roles
from compound_kb.records.decisions.fields import read_fields
from compound_kb.records.document import Document
from compound_kb.review.model import clipped, file_name, quoted
from compound_kb.review.versions import Version
from compound_kb.text import counted

# In the order in which they matter to a reviewer.
_PARTS = {
    "fix": "fix",
    "decision": "decision",
    "root_cause": "cause",
    "steps": "steps",
    "failed_attempts": "did not work",
    "recurrences": "note",
    "verify": "check",
    "prevention": "prevention",
    "problem": "problem",
    "symptoms": "symptoms",
    "context": "context",
    "consequences": "consequences",
    "": "text",
}
_MAY_CHANGE = re.compile(r"status|state$|super[sc]ed|replac|amend|deprecat|date$|(last_)?updated|related")
_SUCCESSION = re.compile(r"(?i)\W*(?:\w+\W+){0,5}?(super[sc]eded|amended|replaced|deprecated)\W+(by|in)\b")
_NOTE = re.compile(r"(?i)super[sc]ed|amend|addendum|deprecat")
_DERIVED_FACTS = {"reason", "cure", "fault", "proved"}  # of a guard: its text and its proof show these
_MAX_WORDS = 4000  # comparing is quadratic
_SHOWN = 3


def summary(old: Version, new: Version) -> str:
    said = list(_differences(old, new))
    more = f"; {counted(len(said) - _SHOWN, 'more change')}" if said[_SHOWN:] else ""
    return "; ".join(said[:_SHOWN]) + more


def _differences(old: Version, new: Version) -> Iterator[str]:
    was, now = old.record, new.record
    if was.status != now.status:
        yield f"{was.status} → {now.status}"
    if was.title != now.title:
        yield f"was titled {quoted(was.title)}"
    if was.basis != now.basis:
        yield f"basis {was.basis or 'not given'} → {now.basis or 'not given'}"
    for key in sorted((was.facts.keys() | now.facts.keys()) - _DERIVED_FACTS):
        before, after = (", ".join(record.facts.get(key, ())) for record in (was, now))
        if before != after:
            yield f"{key.replace('_', ' ')} {quoted(before, 40) + ' → ' if before else ''}{quoted(after, 40)}"
    yield from _listed("symptom", was.symptoms, now.symptoms)
    if now.kind == "decision":
        if not rewriting(old, new):  # which is a warning
            yield from filter(None, [_reworded(_decided(old.document), _decided(new.document))])
        if was.status == now.status:  # superseded in part, or amended
            known = " ".join(_words("\n".join(_notes(old.document))))
            notes = (" ".join(_words(note)) for note in _notes(new.document))
            yield from (f"+ {quoted(note.strip('*_'))}" for note in notes if note not in known)
    else:
        parts, new_parts = roles.text_by_role(old.document), roles.text_by_role(new.document)
        for role, name in _PARTS.items():
            if change := _reworded(parts.get(role, ""), new_parts.get(role, "")):
                yield f"{name} {change}"
    yield from _listed("path", was.paths, now.paths)
    yield from _listed("tag", was.tags, now.tags)
    if was.when != now.when:
        yield f"applies when {quoted(now.when)}"


def _listed(noun: str, before: list[str], after: list[str]) -> Iterator[str]:
    for sign, these, those in (("+", after, before), ("−", before, after)):
        if items := [item for item in these if item not in those]:
            more = f" and {len(items) - 1} more" if items[1:] else ""
            yield f"{noun} {sign} {file_name(clipped(items[0], 60))}{more}"


def rewriting(old: Version, new: Version) -> str:
    """How an accepted decision's own words changed. It may gain a note on what became of it."""
    if old.record.kind != "decision" or old.record.status != "accepted":
        return ""
    spans = _spans(_decided(old.document), _decided(new.document))
    edits = [(gone, come) for gone, come in spans if gone or (new.record.live and not _NOTE.search(come[:80]))]
    return _largest(edits)


def _decided(document: Document) -> str:
    return "\n".join(line for line, is_own in _lines(document) if is_own)


def _notes(document: Document) -> list[str]:
    return [line for line, is_own in _lines(document) if not is_own and _NOTE.search(line)]


def _lines(document: Document) -> Iterator[tuple[str, bool]]:
    """Each line of a decision, and whether it is of its own words, which must not change."""
    labelled = {field.line for field in read_fields(document) if _MAY_CHANGE.match(field.label)}
    for line in (line for section in document.sections for line in section.lines):
        yield line.text, line not in labelled and not _SUCCESSION.match(line.text)


def _words(text: str) -> list[str]:
    bare = re.sub(r"(?m)^[ \t>]*(?:[-*+#]|\d+[.)])?[ \t]+(?:\[.\] )?(?:\d{4}-\d\d-\d\d: )?", "", text)
    return [word for word in markup.prose(bare).split() if re.search(r"[\w<>=]", word)]


def _reworded(old: str, new: str) -> str:
    return _largest(_spans(old, new))


def _spans(old: str, new: str) -> list[tuple[str, str]]:
    """For each change, the words that went and those that came."""
    before, after = _words(old), _words(new)
    keys, new_keys = ([word.strip("*_`.,;:").casefold() for word in words] for words in (before, after))
    pairs = enumerate(zip(keys, new_keys, strict=False))
    start = next((n for n, (key, new_key) in pairs if key != new_key), min(len(keys), len(new_keys)))
    before, after = before[start:], after[start:]
    steps = SequenceMatcher(None, keys[start:][:_MAX_WORDS], new_keys[start:][:_MAX_WORDS]).get_opcodes()
    return [(" ".join(before[a:b]), " ".join(after[c:d])) for step, a, b, c, d in steps if step != "equal"]


def _largest(spans: list[tuple[str, str]]) -> str:
    if not spans:
        return ""
    if len(spans) > _SHOWN and any(gone for gone, _ in spans):
        return f"reworded in {len(spans)} places"
    gone, come = max(spans, key=lambda span: (len(span[0]), len(span[1])))
    more = f" and {len(spans) - 1} more" if spans[1:] else ""
    if gone and come:
        return f"{quoted(gone, 45)} → {quoted(come, 45)}{more}"
    return f"{'−' if gone else '+'} {quoted(gone or come)}{more}"
