"""Holds that have lapsed, and records that have lost their lesson."""

from collections.abc import Iterator
from functools import partial

from compound_kb import clock
from compound_kb.audit.advice import Advice, advise
from compound_kb.audit.survey import Survey
from compound_kb.check import open_items
from compound_kb.check.scope import Scope
from compound_kb.records import common, header
from compound_kb.writing.workspace import Workspace


def lapsed(survey: Survey) -> Iterator[Advice]:
    for hold in survey.catalog.of_kind("hold"):
        expires = common.date_in(hold.fact("expires"))
        if hold.status == "active" and expires and expires < clock.today():
            message = f"It lapsed after {expires}, so agents are no longer told of it. Retire it, or move `expires`."
            yield advise("update", "lapsed-hold", hold.path, 1, message, repair=partial(_retire, path=hold.path))


def orphans(survey: Survey) -> Iterator[Advice]:
    """Those of `kb check`, but for a lesson whose fate git knows, which is reported as a cited file."""
    for finding in open_items.orphans(Scope(survey.view, changed=set())):
        record = survey.catalog.find(finding.about)
        if survey.catalog.lesson_of(record):  # it is retired
            yield advise("delete", finding.code, finding.path, finding.line, finding.message)
        elif not survey.history.fate(record.lesson):
            yield advise("update", finding.code, finding.path, finding.line, finding.message, 0.9)


def _retire(workspace: Workspace, path: str) -> None:
    workspace.draft.edit(path, partial(header.set_value, key="status", value="retired"))
