"""Links that lead nowhere. One to a file outside the stores counts only if this history knows the file."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from urllib.parse import quote, unquote

from compound_kb.audit.advice import Advice, advise, some
from compound_kb.audit.survey import Survey
from compound_kb.records import markup, memory
from compound_kb.records.common import may_be_record
from compound_kb.records.document import Document
from compound_kb.writing.workspace import Workspace


def dead_links(survey: Survey) -> Iterator[Advice]:
    by_name = defaultdict(list)
    for record in survey.catalog:
        if not record.is_line and record.kind != "skill":
            by_name[posixpath.basename(record.path).lower()].append(record.path)
    files = {record.file for record in survey.catalog if record.live}
    for path in sorted(files):
        text = survey.text(path)
        # Few files have a dead link, and only those are worth parsing.
        if "](" not in text or all(_is_alive(survey, path, found[2]) for found in markup.LINK.finditer(text)):
            continue
        document, unknown = Document(text), {}
        places = {written: start for start, written in reversed(list(_links(document)))}
        for written, start in sorted(places.items(), key=lambda place: place[1]):
            if _is_alive(survey, path, written):
                continue
            target, line = _target(path, written), document.line_at(start)
            fate, namesakes = survey.history.fate(target), by_name.get(posixpath.basename(target).lower(), [])
            if fate and fate.now:
                yield _moved(path, line, written, fate.now, f"it became {fate.now} {survey.history.maker(target)}")
            elif not fate and len(namesakes) == 1 and namesakes != [path]:
                yield _moved(path, line, written, namesakes[0], f"that file is {namesakes[0]}")
            elif _is_in_a_store(survey, target) or (fate and survey.repo.layout.kind_at(path) != "decision"):
                unknown[f"{written} (deleted {survey.history.maker(target)})" if fate else written] = line
        if unknown:
            message = f"It links to {some(list(unknown))}, and nothing is there. Correct the link, or remove it."
            yield advise("update", "dead-link", path, next(iter(unknown.values())), message, 0.9)


def _links(document: Document) -> Iterator[tuple[int, str]]:
    """The offset and text of each target, outside code and the pointer block."""
    block = re.search(f"(?s){memory.BEGIN}.*{memory.END}", document.text)
    for line in document.lines:
        if line.prose and "](" in line.text and not (block and block.start() <= line.start < block.end()):
            yield from ((line.start + found.start(2), found[2]) for found in markup.links(line.text))


def _target(path: str, written: str) -> str:
    name = unquote(re.split("[#?]", written.strip())[0])
    if not name or not name.isprintable() or re.match(r"[A-Za-z][\w+.-]*:|//", name):
        return ""
    return posixpath.normpath(posixpath.join(posixpath.dirname(path), name)).lstrip("/")


def _is_alive(survey: Survey, path: str, written: str) -> bool:
    target = _target(path, written)
    return not target or target.startswith("..") or posixpath.exists(f"{survey.repo.root}/{target}")


def _is_in_a_store(survey: Survey, target: str) -> bool:
    return survey.repo.layout.kind_at(target) not in (None, "memory") and may_be_record(posixpath.basename(target))


def _moved(path: str, line: int, written: str, now: str, evidence: str) -> Advice:
    place = f"/{now}" if written.startswith("/") else posixpath.relpath(now, posixpath.dirname(path) or ".")
    new = (quote(place) if re.search(r"[ ()<>#?%]", place) else place) + "".join(written.partition("#")[1:])
    repair = partial(_relink, path=path, old=written, new=new)
    return advise("update", "dead-link", path, line, f"Its link to {written} is dead: {evidence}.", repair=repair)


def _relink(workspace: Workspace, path: str, old: str, new: str) -> None:
    def relinked(text: str) -> str:
        for start, written in reversed(list(_links(Document(text)))):
            if written == old:
                text = text[:start] + new + text[start + len(old) :]
        return text

    workspace.draft.edit(path, relinked)
