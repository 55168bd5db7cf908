"""What an audit looks at."""

from functools import cached_property

from compound_kb.audit.history import History
from compound_kb.records.decisions.forms import views
from compound_kb.records.document import MAX_BYTES, Document
from compound_kb.repo.log_files import file_of
from compound_kb.repo.repository import Repo
from compound_kb.search.views import WorkingView


class Survey:
    def __init__(self, repo: Repo) -> None:
        self.repo = repo
        self.view = WorkingView(repo, thorough=True)
        self.catalog = self.view.catalog

    @cached_property
    def history(self) -> History:
        return History(self.repo)

    @cached_property
    def line_files(self) -> list[str]:
        """The memory files, those of packages too, and the glossary. What they import is not ours to tidy."""
        files = {record.file for record in self.catalog if record.is_line}
        return sorted(file for file in files if self.repo.layout.kind_at(file) == "memory")

    def text(self, path: str) -> str:
        """Not cached, nor is `document`: ten thousand parsed files would fill the memory."""
        return (self.view.content(path) or b"")[:MAX_BYTES].decode("utf-8", "replace")

    def document(self, path: str) -> Document:
        return views.document(path, self.text(file_of(path)))
