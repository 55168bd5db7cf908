"""Lines that have outgrown their file: a long glossary, and a personal preference that keeps being needed."""

import shlex
from collections.abc import Iterator
from functools import partial
from itertools import groupby
from pathlib import Path

from compound_kb.audit.advice import Advice, advise
from compound_kb.audit.survey import Survey
from compound_kb.records import memory
from compound_kb.records.document import Document
from compound_kb.records.memory import Statement
from compound_kb.repo import files
from compound_kb.repo.layout import GLOSSARY
from compound_kb.search.stance import Stance
from compound_kb.search.usage import Usage
from compound_kb.tables.kinds import INSTRUCTIONS
from compound_kb.text import plain_words, shorten
from compound_kb.writing.plan import shown
from compound_kb.writing.workspace import Workspace
from compound_kb.writing.writers import lines

_LONG_GLOSSARY = 20
_PROVEN = 3  # conversations
_POINTER = f"The project's terms are in `{GLOSSARY}`. Read it when a word is unfamiliar."


def long_glossary(survey: Survey) -> Iterator[Advice]:
    for path in survey.repo.layout.memory_files:
        terms = [each for run in _runs_of_terms(survey.document(path)) for each in run]
        if len(terms) >= _LONG_GLOSSARY:
            message = f"Agents load its {len(terms)} terms whatever the task. Move them to {GLOSSARY}, and point there."
            repair = partial(_graduate, path=path)
            yield advise("consolidate", "long-glossary", path, terms[0].first.number, message, 0.5, repair)


def _runs_of_terms(document: Document) -> list[list[Statement]]:
    """Terms that follow each other, with no other statement and no pointer block between them."""
    block = document.text.find(memory.BEGIN)
    runs = groupby(memory.statements(document), lambda each: (each.kind == "term", each.first.start > block))
    return [list(run) for (is_term, _), run in runs if is_term]


def _graduate(workspace: Workspace, path: str) -> None:
    source = Document(workspace.draft.read(path) or "")
    workspace.draft.edit(GLOSSARY, partial(_with_terms, source=source), stands_alone=True)
    workspace.draft.edit(path, _with_pointer)


def _with_terms(text: str, source: Document) -> str:
    present = {plain_words(each.text) for each in memory.statements(Document(text))}
    passages = []
    for run in _runs_of_terms(source):
        passage = source.text[run[0].first.start : run[-1].last.end]
        for each in reversed(run):
            if plain_words(each.text) in present:
                start, end = (offset - run[0].first.start for offset in (each.first.start, each.last.end))
                passage = passage[:start] + passage[end:].removeprefix(source.newline)
        passages.append(passage.replace("\r\n", "\n").strip("\n"))
    if not any(passages):
        return text
    document = Document(text or f"# Concepts{source.newline}")
    last = list(memory.statements(document))[-1:]
    heading = "" if last and last[0].kind == "term" and not text[last[0].last.end :].strip() else "## Glossary\n\n"
    return document.appended(heading + "\n\n".join(filter(None, passages)))


def _with_pointer(text: str) -> str:
    document = Document(text)
    for position, run in reversed(list(enumerate(_runs_of_terms(document)))):
        text = text[: run[0].first.start] + ("" if position else _POINTER) + text[run[-1].last.end :]
    return text


def proven_preferences(survey: Survey) -> Iterator[Advice]:
    """Only ever offered: what is personal enters the repository by its owner's own command."""
    usage = Usage(survey.repo)
    for file in lines.personal_files():
        text = (files.read_bytes(Path(file)) or b"").decode("utf-8", "replace")
        for record, _ in memory.read(shown(file), "", Document(text)):
            if (count := lines.times_said(usage, record.title)) < _PROVEN:
                continue
            stance = Stance.of(record.title)
            if not any(stance.agrees_exactly(Stance.of(each.title)) for each in survey.catalog.of_kind(*INSTRUCTIONS)):
                message = (
                    f"You said “{shorten(record.title, 100)}” in {count} conversations in this repository. "
                    f"If it should bind everyone here, run: {shlex.join(['kb', 'add', 'convention', record.title])}"
                )
                yield advise("keep", "proven-preference", shown(file), record.line, message, 0.45)
