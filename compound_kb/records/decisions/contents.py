"""A log's index page: a row for each new decision, and the status column where it has one."""

import posixpath
import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Callable
from urllib.parse import unquote

from compound_kb.records import markup, tidy
from compound_kb.records.decisions import editing, status, translation
from compound_kb.records.decisions.editing import Mention
from compound_kb.records.decisions.fields import LETTER, TABLE_RULE, cells
from compound_kb.records.decisions.names import name_of, number_of, place_of
from compound_kb.records.document import Document, Line
from compound_kb.records.record import Record
from compound_kb.repo.log_files import SUFFIXES, file_of
from compound_kb.text import plain_words

PAGES = ("README.md", "readme.md", "index.md", "INDEX.md")
_SET_APART = re.compile(rf"[(\[*_`:|–—（【：-][^\w]*?({LETTER}+(?: {LETTER}+){{0,2}})[\W_]*$")
_ENTRY = re.compile(r"\s*(\||[-*+]\s|\d+\.\s)")


def _entries(document: Document, page: str) -> list[tuple[Line, str, re.Match[str]]]:
    """Each row or item, with the file that its first link leads to."""
    found = []
    for line in document.lines:
        if line.prose and _ENTRY.match(line.text) and (link := markup.LINK.search(line.text)):
            found.append((line, posixpath.normpath(posixpath.join(posixpath.dirname(page), unquote(link[2]))), link))
    return found


def _columns(document: Document, row: Line) -> list[str]:
    above = [line for line in document.lines if line.number < row.number]
    while above and "|" in above[-1].text:
        if TABLE_RULE.fullmatch(above.pop().text) and above:
            names = [document.text[slice(*span)] for span in cells(above[-1])]
            return [translation.label(name) or plain_words(name) for name in names]
    return []


def _status_cell(text: str, columns: list[str], spans: list[tuple[int, int]]) -> tuple[int, int] | None:
    """A `|` left unescaped in an earlier cell shifts the status to the right, where its word gives it away."""
    column = next((index for index, name in enumerate(columns) if name in ("status", "state")), len(spans))
    possible = spans[column : column + 1 + max(len(spans) - len(columns), 0)]
    if len(possible) > 1:
        possible = [span for span in possible if status.opens_with_status(text[slice(*span)])]
    return next(iter(possible), None)


def _status_after(item: Line, link: re.Match[str]) -> re.Match[str] | None:
    """A status that is set apart at the end of a list item."""
    found = _SET_APART.search(item.text[:1000], link.end())
    return found if found and status.is_one_word(found[1]) else None


def flip(text: str, page: str, path: str, successor: Mention | None, word: str) -> str:
    document = Document(text)
    for line, target, link in reversed(_entries(document, page)):
        if target not in (path, place_of(path).folder):
            continue
        columns = _columns(document, line)
        span = _status_cell(text, columns, cells(line))
        if not columns and (found := _status_after(line, link)):
            span = line.start + found.start(1), line.start + found.end(1)
        if span:
            named = successor._replace(label=successor.short).link_from(page) if successor else ""
            new = editing.flipped(text[slice(*span)], word, named, document)
            text = text[: span[0]] + new + text[span[1] :]
    return tidy.edited(document.text, text)


def add(
    text: str, page: str, new: Record, accepted: str, replaced: list[Mention], known: Callable[[str], Record | None]
) -> str:
    """Add a row like that of the latest record. A page that lists fewer than two records is no index."""
    document = Document(text)
    entries = [(line, record, link) for line, target, link in _entries(document, page) if (record := known(target))]
    if len(entries) < 2 or any(record.path == new.path for _, record, _ in entries):
        return text
    starts = [section.heading_line.start for section in document.sections if section.heading_line]
    lists = defaultdict(list)
    for entry in entries:
        lists[bisect(starts, entry[0].start)].append(entry)
    main = max(lists.values(), key=lambda items: sum(record.live for _, record, _ in items))
    if len({record.path for _, record, _ in main}) * 2 <= len({r.path for _, r, _ in entries if r.live}):
        return text  # sorted by subject, which only its keeper can judge
    entries = main
    line, model, link = max(reversed(entries), key=lambda entry: (_entry_number(entry[1]), entry[1].path))
    names_folder = not file_of(link[2]).lower().endswith(SUFFIXES)
    target = posixpath.relpath((names_folder and place_of(new.path).folder) or new.path, posixpath.dirname(page))
    target = "./" * link[2].startswith("./") + target + "/" * (link[2].endswith("/") and not target.endswith(SUFFIXES))
    own_link = markup.link(_label(link[1], model, new), target)
    title = re.sub(r"[|\\]", r"\\\g<0>", markup.inline(new.title))
    if columns := _columns(document, line):
        links = ", ".join(other._replace(label=other.short).link_from(page) for other in replaced)
        by_column = {
            "title": title,
            "decision": title,
            "name": title,
            "status": accepted,
            "state": accepted,
            "date": new.date,
            "supersedes": links,
        }
        row = []
        for column, span in zip(columns, cells(line), strict=False):
            old = text[slice(*span)]
            numbered = _renumbered(old, model, new) if len(old) < 12 else None
            row.append(
                own_link
                if link[0] in old
                else by_column.get(column) or numbered or ("" if re.search(r"\w", old) else old)
            )
        added = f"| {' | '.join(row)} |"
    else:
        opening = re.sub(r"^(\s*)(\d+)", lambda found: f"{found[1]}{int(found[2]) + 1}", line.text[: link.start()])
        joint = re.match(r"\s*[-–—:]\s+", line.text[link.end() :])
        added = (
            (_renumbered(opening, model, new) or opening)
            + own_link
            + (joint[0] + title if joint and title not in own_link else "")
        )
        if (said := _status_after(line, link)) and line.text[said.start(1) - 1] in "(（":
            added += f" ({accepted})" if line.text[said.start(1) - 1] == "(" else f"（{accepted}）"
    run = [other for other, _, _ in entries if abs(other.number - line.number) == 1]
    if run and all(other.number > line.number for other in run) and len(entries) > 2 and entries[0][0] is line:
        return tidy.edited(text, document.replaced(line.start, line.start, f"{added}\n"))  # newest first
    return tidy.edited(text, document.replaced(line.end, line.end, f"\n{added}"))


def _entry_number(record: Record) -> int:
    """Headings are seldom padded with zeros, so their anchors do not sort."""
    return (number_of(record.path) or 0) if record.is_entry else 0


def _renumbered(text: str, model: Record, new: Record) -> str | None:
    old_name, new_name = name_of(model.path), name_of(new.path)
    if not old_name or not new_name or old_name.number is None or new_name.number is None:
        return None
    found = re.search(rf"(?<!\d)0*{old_name.number}(?!\d|\.\s*$)", text)
    if not found:
        return None
    return text[: found.start()] + str(new_name.number).zfill(len(found[0])) + text[found.end() :]


def _label(old: str, model: Record, new: Record) -> str:
    """The words of the link: the number, the title, or both, as in the model's row."""
    prefix = re.match(r"[A-Za-z #_-]{0,20}\d+(?:\s*[.:–—-]?\s+|$)", old)
    renumbered = _renumbered(prefix[0] + "x", model, new) if prefix else None
    if not prefix or not renumbered:
        return new.title
    return renumbered[:-1] + (new.title if old[prefix.end() :] else "")
