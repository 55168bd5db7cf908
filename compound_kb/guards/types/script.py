"""`script`: the project's own verify script. An example is a file: its path on one line, and then its text.

Reading a guard never runs anything, so a proof is kept in `proved`, as a digest of what was proven.
"""

from __future__ import annotations

from compound_kb.guards.subjects import File
from compound_kb.guards.types.guard import Guard

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

DEFAULT_SECONDS = 60
MAX_SECONDS = 3600
_SEALED_KEYS = ("script", "paths", "time_limit", "bad", "good")
_STAMP_LENGTH = 12


class Script(Guard):
    NEEDS = ("script",)
    TAKES = ("paths", "time_limit", "proved")

    @property
    def file(self) -> str:
        return self.fact("script").replace("\\", "/").removeprefix("./")

    @property
    def seconds(self) -> int:
        return int(self.fact("time_limit").removesuffix("s") or DEFAULT_SECONDS)

    def faults(self) -> Iterator[tuple[str, str]]:
        if not _is_inside(self.file):
            yield "script", f"`{self.file}` is not inside the repository. Give the script's path from the root."
        limit = self.fact("time_limit").removesuffix("s")
        if self.fact("time_limit") and not (limit.isdecimal() and len(limit) < 9 and 0 < int(limit) <= MAX_SECONDS):
            yield "time_limit", f"`{self.fact('time_limit')}` is not a time limit. Give 1 to {MAX_SECONDS} seconds."
        for key in ("bad", "good"):
            if not all(_is_inside(example_file(example).path) for example in self.facts.get(key, ())):
                yield key, "A script's example starts with a line that holds a path from the root. Add that line."

    def digests(self, content: bytes) -> tuple[str, str]:
        """Of what the guard says, and of the script's content."""
        from hashlib import sha256

        said = ascii([self.facts.get(key) for key in _SEALED_KEYS]).encode()
        return sha256(said).hexdigest(), sha256(content.replace(b"\r\n", b"\n")).hexdigest()

    def stamp(self, content: bytes) -> str:
        return "-".join(digest[:_STAMP_LENGTH] for digest in self.digests(content))

    @property
    def is_stamped(self) -> bool:
        """Whether it was proven as it now reads. Its script may have changed since."""
        return self.fact("proved").startswith(self.stamp(b"")[:_STAMP_LENGTH])


def example_file(example: str) -> File:
    path, _, text = example.lstrip("\n").partition("\n")
    return File(path.strip().replace("\\", "/"), text if text.endswith("\n") else f"{text}\n")


def _is_inside(path: str) -> bool:
    return ":" not in path and not {"", "..", ".git"} & set(path.lower().split("/"))
