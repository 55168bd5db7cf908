"""`require`: a file with a line that matches one pattern must also match others. An example is a file's text."""

from compound_kb import patterns
from compound_kb.guards.subjects import File
from compound_kb.guards.types.guard import Hit
from compound_kb.guards.types.lines import LineGuard


class Require(LineGuard):
    NEEDS = ("pattern", "requires")
    TAKES = ("paths", "unless")
    PATTERNS = ("pattern", "unless", "requires")

    def offending(self, file: File) -> list[int]:
        asking = super().offending(file)
        return asking if asking and self._lacking(file) else []

    def hits(self, file: File, indexes: list[int]) -> list[Hit]:
        return [
            Hit(file.path, index + 1, f"{file.lines[index].strip()} (and nothing matches {self._lacking(file)})")
            for index in indexes[:1]
        ]

    def _lacking(self, file: File) -> str:
        return next((pattern for pattern in self.facts["requires"] if not patterns.found(pattern, file.text)), "")
