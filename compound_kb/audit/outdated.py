"""Lessons whose fix was undone, or whose named code is gone."""

import re
from collections.abc import Iterator

from compound_kb import clock
from compound_kb.audit.advice import Advice, advise
from compound_kb.audit.survey import Survey
from compound_kb.records.document import Document
from compound_kb.staleness import notes, phrases
from compound_kb.staleness.claims import confirming_key
from compound_kb.staleness.lapses import lapses
from compound_kb.tables.kinds import names

_KINDS = names(lambda row: row.cites_code)


def outdated(survey: Survey) -> Iterator[Advice]:
    repo = survey.repo
    mark, head = notes.head_mark(repo), repo.git.commit("HEAD")
    if not head or phrases.is_partial(repo) or phrases.only_grew(repo, head):
        return
    paths = [record.path for record in survey.catalog.of_kind(*_KINDS) if record.live and not record.is_line]
    found = lapses(repo, head, paths, survey.document)
    notes.save(repo, mark, found, is_whole=True)
    for path, lapse in found.items():
        if survey.catalog.find(path).status == "stale":
            continue  # it says so itself
        document = survey.document(path)
        confirmed = f"{confirming_key(document)}: {clock.today()}"
        cure = f"Correct it, or retire it with `kb resolve`. If it is still true, set `{confirmed}`."
        yield advise("update", lapse.code, path, _line_of(document, lapse.shown), f"{lapse.evidence} {cure}")


def _line_of(document: Document, shown: str) -> int:
    """Not that of a longer name which holds it."""
    whole = re.compile(rf"(?<!\w){re.escape(shown)}(?!\w)")
    found = shown and (whole.search(document.text, document.body_start) or whole.search(document.text))
    return document.line_at(found.start()) if found else 1
