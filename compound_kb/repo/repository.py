"""One working tree with its git, settings and layout."""

from functools import cached_property
from pathlib import Path

from compound_kb.errors import KbError
from compound_kb.repo import files, settings, sparse
from compound_kb.repo.git import Git
from compound_kb.repo.layout import Layout
from compound_kb.repo.location import Location


class Repo(Location):
    @cached_property
    def git(self) -> Git:
        if self.sandboxed:
            from compound_kb.repo.handover import DeferringGit

            return DeferringGit(self)
        return Git(self.root)

    @cached_property
    def settings(self) -> settings.Settings:
        return settings.Settings(self.read(settings.FILE))

    @cached_property
    def layout(self) -> Layout:
        return Layout(self, self.settings, self.left_out)

    def path(self, name: str) -> Path:
        return Path(self.root, name)

    @cached_property
    def left_out(self) -> dict[str, str]:
        """The blob of each document and settings file that a sparse checkout lacks."""
        return sparse.left_out(self.git) if sparse.is_sparse(self) else {}

    def has(self, name: str) -> bool:
        """Whether there is such a file, checked out or not."""
        return self.path(name).exists() or name in self.left_out

    def content(self, path: str) -> bytes | None:
        """Of a file whose links are resolved already, checked out or not."""
        content = files.read_capped(self.path(path))
        if content is None and path in self.left_out:
            return sparse.contents(self.git, {path: self.left_out[path]})[path]
        return content

    def decode(self, content: bytes, name: str) -> str:
        try:
            return files.decode(content, name)
        except KbError:
            from compound_kb.repo import filters

            filters.require_faithful(self.git, {name: content})  # then saving it anew would be no cure
            raise

    def read(self, name: str) -> str:
        """A file's text; empty if it is missing, or if a link leads out of the repository."""
        inside = self.relative(name)
        return self.decode(self.content(inside) or b"", name).removeprefix("\ufeff") if inside else ""

    def preference(self, key: str) -> str:
        """A choice of this user, from git config, which no clone brings along."""
        return self.git.value("config", "--get", f"kb.{key}")
