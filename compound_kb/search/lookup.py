"""Records as `kb list` and `kb show` give them."""

import os
from typing import Any

from compound_kb import clock
from compound_kb.records.catalog import Catalog
from compound_kb.records.document import MAX_BYTES
from compound_kb.records.record import Record
from compound_kb.search.usage import READ, Usage
from compound_kb.search.views import WorkingView


def summary(catalog: Catalog, record: Record) -> dict[str, Any]:
    facts = {key: getattr(record, key) for key in ("path", "kind", "title", "status")}
    return facts | {"date": record.date or None, "superseded_by": [other.path for other in catalog.successors(record)]}


def find(view: WorkingView, ref: str) -> Record:
    """A path may also be given as the shell completes it, from the current folder."""
    from_here = view.repo.relative(os.path.abspath(ref)) if os.path.isfile(ref) else None
    return view.catalog.get(ref) or view.catalog.get(from_here or "") or view.catalog.find(ref)


def show(view: WorkingView, ref: str) -> dict[str, Any]:
    record = find(view, ref)
    Usage(view.repo).note(READ, [record.path], f"shown on {clock.today()}")
    if record.is_line:
        text = f"{record.title}: {record.gist}" if record.gist else record.title
    else:
        text = (view.content(record.path) or b"")[:MAX_BYTES].decode("utf-8-sig", "replace")
    return summary(view.catalog, record) | {"text": text}
