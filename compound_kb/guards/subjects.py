"""What a guard is shown: a change to some files, or an agent's tool call."""

from __future__ import annotations

from functools import cached_property

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from compound_kb.repo.location import Location
    from compound_kb.shell.views import View


def as_text(content: bytes | None) -> str:
    """With one kind of line ending and no BOM. A binary file has no text."""
    content = content or b""
    text = content.decode("utf-16" if content[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8", "replace")
    return "" if "\0" in text[:8000] else text.removeprefix("\ufeff").replace("\r\n", "\n")


class File:
    def __init__(self, path: str, text: str, earlier: Sequence[File] = ()) -> None:
        self.path, self.text = path, text
        self.earlier = earlier  # as each parent of the change has it

    @cached_property
    def folded(self) -> str:
        return self.text.casefold()

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")


class Change:
    def __init__(self, files: Sequence[File], paths: Sequence[str] = (), merging: bool = False) -> None:
        self.files = files
        self.paths = paths or [file.path for file in files]  # with those that were deleted or renamed away
        self.merging = merging


class Call:
    def __init__(self, tool: str, command: str = "", paths: Sequence[str] = (), scene: str = "") -> None:
        self.tool, self.command, self.paths = tool, command, paths
        self.scene = scene  # the one that the user has named
        self.change = Change([])  # what the call would write
        self.location: Location | None = None  # an example has none
        self.folder = "."  # where the command starts

    @cached_property
    def programs(self) -> list[list[str]]:
        from compound_kb import shell

        return shell.spellings(self.command)

    @cached_property
    def views(self) -> list[list[View]]:
        """Of each program."""
        from compound_kb.shell.splitter import split
        from compound_kb.shell.views import views

        return list(map(views, split(self.command)))

    @cached_property
    def branches(self) -> list[str | None]:
        """The one on which each program would run."""
        from compound_kb.guards import branches

        return list(branches.along([each[0].program for each in self.views], self.folder, self.location))
