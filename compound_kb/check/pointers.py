"""Whether the pointer block agrees with the records."""

from collections.abc import Iterator

from compound_kb.check.scope import Scope
from compound_kb.errors import KbError
from compound_kb.findings import Finding
from compound_kb.tables.kinds import names
from compound_kb.writing import pointers

_CURE = "Run `kb sync`."


def block(scope: Scope) -> Iterator[Finding]:
    repo, catalog = scope.view.repo, scope.view.catalog
    unlisted: dict[str, str] = {}
    has_block = False
    for name in repo.layout.memory_files:
        try:
            found = pointers.block_in(scope.document(name), name)
        except KbError as error:
            message = str(error).removeprefix(f"{name}: ").replace("keep", "Keep", 1)
            yield Finding("broken-block", "error", name, scope.line_of(name, "kb:begin", "kb:end"), message)
            has_block = True
            continue
        if found is None:
            continue
        has_block, (text, first_line) = True, found
        present = pointers.targets(text)
        for path, offset in present.items():
            record = catalog.get(path)
            if record is None and not scope.view.exists(path):
                message = f"It points to {path}, which is not there. Add that file, or run `kb sync`."
                yield Finding("dead-pointer", "error", name, first_line + offset, message, path)
            elif record and not record.live:
                yield Finding(
                    "stale-pointer",
                    "warning",
                    name,
                    first_line + offset,
                    f"It points to {path}, which is {record.status}. {_CURE}",
                    path,
                )
        expected = pointers.targets(
            pointers.render(catalog, repo.layout, name, repo.settings.get("pointers", "budget"))
        )
        unlisted |= dict.fromkeys(expected.keys() - present.keys() - unlisted.keys(), name)
    if not has_block:
        records = catalog.of_kind(*names(lambda row: row.pointed_to and row.setting))
        paths = [
            record.path for record in records if record.live and (scope.changed is None or record.path in scope.changed)
        ]
        unlisted = dict.fromkeys(paths[:1], "a memory file")
    for path, name in sorted(unlisted.items()):
        yield Finding("missing-pointer", "warning", path, 1, f"No line in {name} points to it. {_CURE}")
