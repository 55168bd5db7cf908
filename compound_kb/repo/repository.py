"""One working tree with its git, settings and layout."""

from functools import cached_property
from pathlib import Path

from compound_kb.repo import files, settings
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
        return Layout(self, self.settings)

    def path(self, name: str) -> Path:
        return Path(self.root, name)

    def read(self, name: str) -> str:
        """A file's text; empty if it is missing, or if a link leads out of the repository."""
        inside = self.relative(name)
        return files.read_text(self.path(inside), name) if inside else ""

    def preference(self, key: str) -> str:
        """A choice of this user, from git config, which no clone brings along."""
        return self.git.value("config", "--get", f"kb.{key}")
