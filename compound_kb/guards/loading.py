"""Guard files as the plain values that the cache holds."""

import os
from typing import Any

from compound_kb.repo.repository import Repo


def parsed(repo: Repo, contents: dict[str, bytes]) -> list[dict[str, Any]]:
    if not contents:
        return []

    from compound_kb.guards import reader
    from compound_kb.records import readers
    from compound_kb.search.views import WorkingView

    records = [
        record for path, content in contents.items() for record, _ in readers.read_file(repo.layout, path, content)
    ]
    # A lesson may be named by its slug or its number, and a refusal must give its path.
    unplaced = [each for each in records if each.lesson and not os.path.isfile(repo.path(each.lesson.split("#")[0]))]
    catalog = WorkingView(repo).catalog if unplaced else None
    for record in unplaced:
        lesson = catalog and catalog.lesson_of(record)
        record.lesson = lesson.path if lesson else record.lesson
    return [vars(reader.guard_of(record, repo.layout)) for record in records if record.live]
