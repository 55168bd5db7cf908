"""Records as `kb list` and `kb show` give them."""

import json
import os
from typing import Any

from compound_kb import clock
from compound_kb.records.catalog import AmbiguousRef, Catalog, number_in
from compound_kb.records.decisions.forms import views
from compound_kb.records.document import MAX_BYTES
from compound_kb.records.record import Record
from compound_kb.repo import logs
from compound_kb.repo.layout import Layout
from compound_kb.repo.settings import SharedStore
from compound_kb.search.usage import READ, Usage
from compound_kb.search.views import WorkingView
from compound_kb.shared_stores import records
from compound_kb.tables.kinds import status_today


def summary(catalog: Catalog, record: Record) -> dict[str, Any]:
    facts = {key: getattr(record, key) for key in ("path", "kind", "title")}
    facts["status"] = record.own_status or status_today(record.as_fields())
    facts["written_status"] = record.written_status or None
    facts["amended_by"] = [other.path for other in catalog.amenders(record)]
    return facts | {"date": record.date or None, "superseded_by": [other.path for other in catalog.successors(record)]}


def find(view: WorkingView, ref: str, to_change: bool = True) -> Record:
    """A path may also be given as the shell completes it, from the current folder."""
    records.refuse_change(view.repo, ref)
    from_here = view.repo.relative(os.path.abspath(ref)) if os.path.isfile(ref) else None
    layout = view.repo.layout
    log = layout.log_near(logs.current_folder(view.repo))
    found = view.catalog.get(from_here or "") or view.catalog.get(ref)
    return found or (changeable(view.catalog, layout, ref, log) if to_change else view.catalog.find(ref, log))


def changeable(catalog: Catalog, layout: Layout, ref: str, log: str) -> Record:
    """From one package, a number that only another has may well be a slip."""
    found = catalog.find(ref, log)
    if log and found.kind == "decision" and number_in(ref) is not None:
        theirs = layout.log_of(found.path)
        if theirs not in (log, layout.logs[0]) and not logs.holds(logs.package_of(theirs), log):
            raise AmbiguousRef(ref, [found])
    return found


def path_of(view: WorkingView, ref: str) -> str:
    """Of a record here or in a shared store."""
    store = records.store_of(view.repo, ref)
    return (_shared(view, store, ref)[0] if store else find(view, ref)).path


def _shared(view: WorkingView, store: SharedStore, ref: str) -> tuple[Record, list[str], str]:
    rows = view.index.rows("select fields from records where origin = ?", store.name)
    return records.look_up(view.repo, store, [Record(**json.loads(fields)) for (fields,) in rows], ref)


def show(view: WorkingView, ref: str) -> dict[str, Any]:
    if store := records.store_of(view.repo, ref):
        record, successors, text = _shared(view, store, ref)
        facts = summary(Catalog([]), record) | {"superseded_by": successors}
    else:
        record = find(view, ref, to_change=False)
        facts, text = summary(view.catalog, record), _text(view, record)
    Usage(view.repo).note(READ, [record.path], f"shown on {clock.today()}")
    return facts | {"origin": record.origin, "text": text}


def _text(view: WorkingView, record: Record) -> str:
    if record.is_line:
        return f"{record.title}: {record.gist}" if record.gist else record.title
    return views.source(record.path, (view.content(record.file) or b"")[:MAX_BYTES].decode("utf-8-sig", "replace"))
