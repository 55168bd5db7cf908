"""The records themselves, packed for the page's script, which draws only those in view."""

import base64
import gzip
import json
import posixpath
from html import escape
from typing import Any

from compound_kb.ladder import wording
from compound_kb.ladder.track import LESSON_KINDS
from compound_kb.records.decisions.forms import views
from compound_kb.records.document import MAX_BYTES, Section
from compound_kb.records.record import Record
from compound_kb.report import plain
from compound_kb.report.contents import Contents
from compound_kb.report.prose import Prose
from compound_kb.report.relations import number_of
from compound_kb.search.views import WorkingView
from compound_kb.tables.kinds import status_today
from compound_kb.text import printable
from compound_kb.writing.pointer_forms import topic_of

# Rendering is most of the time that a report takes. Past this many characters, records are shown as they were typed.
MAX_RENDERED = 5_000_000


def packed(contents: Contents) -> str:
    """JSON, gzipped, in base64: small, and with no character that could end its element."""
    view = contents.view
    receipts = {each["path"]: each for each in contents.tested}
    prose = Prose(view.repo, (record.path for record in contents.records))
    entries = []
    room = MAX_RENDERED
    for record in sorted(contents.records, key=_prominence, reverse=True):
        text = _text(view, record)
        room -= len(text)
        body = prose.as_html(text, record.file) if room > 0 else f'<pre class="source">{escape(text)}</pre>'
        entries.append(_entry(contents, record, receipts.get(record.path, {})) | {"html": body})
    return base64.b64encode(gzip.compress(json.dumps(entries).encode(), 6, mtime=0)).decode()


def _prominence(record: Record) -> tuple[bool, bool, str]:
    """Lessons come before what was derived from them and what keeps track of them."""
    return record.live, record.kind in LESSON_KINDS and not record.lesson, record.date


def _entry(contents: Contents, record: Record, receipt: dict[str, Any]) -> dict[str, Any]:
    facts = {
        "In force now": [contents.relations.dead_end(record)],
        "Applies when": [record.when],
        "Symptoms": record.symptoms,
        "Paths": record.paths,
        "Tags": [", ".join(record.tags)],
        **plain.facts(record),
        "Came back": [", ".join(receipt.get("recurred_on", ()))],
        "Read in part": [record.flaw],
    }
    return {
        "path": record.path,
        "kind": plain.kind(record),
        "number": number_of(record),
        "title": record.title,
        "status": plain.status(record),
        "terms": [record.kind, status_today(record.as_fields())],  # as the terminal says them, for the search
        "live": record.live,
        "date": record.date,
        "topic": _topic(contents.view, record),
        "gist": record.gist,
        "verdict": receipt["verdict"] if receipt and wording.outcome(receipt) != "never came back" else "",
        "facts": {label: list(map(printable, said)) for label, said in facts.items() if any(said)},
        "links": {label: [other.path for other in others] for label, others in contents.relations.of(record).items()},
    }


def _topic(view: WorkingView, record: Record) -> str:
    """As in the pointer block: its area, else its folder, else its kind."""
    below = posixpath.dirname(record.path).removeprefix(view.repo.layout.stores["solution"].folder).strip("/")
    return topic_of(record) or (record.kind == "solution" and below) or f"{plain.kind(record)}s"


def _text(view: WorkingView, record: Record) -> str:
    """Without the frontmatter and the title, which the page shows in its own way."""
    if record.is_line:
        return record.gist
    document = views.document(record.path, (view.content(record.file) or b"")[:MAX_BYTES].decode("utf-8", "replace"))
    title = document.title_section
    start = document.body_start
    if title and title.heading_line and not document.sections[0].text and _repeats(title, record):
        last_line = title.heading_line.number
        if not title.heading_line.text.lstrip().startswith("#"):
            last_line += 1  # its underline
        start = document.lines[last_line - document.lines[0].number].end
    return printable(document.text[start:]).strip("\n")


def _repeats(heading: Section, record: Record) -> bool:
    """Under a title in the frontmatter, a lone `## Problem` is no title."""
    return heading.level == 1 or record.title in heading.heading
