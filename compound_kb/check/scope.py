"""What a check looks at."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from compound_kb.records.document import MAX_BYTES, Document
from compound_kb.search.views import View


@dataclass
class Scope:
    view: View
    changed: set[str] | None = None  # the files worth opening; None for all

    @cached_property
    def documents(self) -> dict[str, Document]:
        return dict(self._opened())

    def document(self, path: str) -> Document:
        return self.documents.get(path) or _parsed(self.view.content(path))

    def line_of(self, path: str, *words: str) -> int:
        """The first line with any of these words, for a finding that has no exact place."""
        document = self.document(path)
        lowered = document.text.lower()
        return document.line_at(next((at for word in words if (at := lowered.find(word)) >= 0), 0))

    def _opened(self) -> Iterator[tuple[str, Document]]:
        layout = self.view.repo.layout
        paths = self.changed
        if paths is None:
            paths = {record.file for record in self.view.catalog} | set(layout.memory_files)
        for path in sorted(paths):
            if layout.kind_at(path) and (content := self.view.content(path)) is not None:
                yield path, _parsed(content)


def _parsed(content: bytes | None) -> Document:
    return Document((content or b"")[:MAX_BYTES].decode("utf-8", "replace"))
