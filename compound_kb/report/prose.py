"""A record's markdown as HTML that runs nothing and loads nothing."""

import os
import posixpath
import re
from collections.abc import Iterable
from urllib.parse import quote, unquote

from linkify_it import LinkifyIt
from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.tasklists import tasklists_plugin

from compound_kb.repo.repository import Repo

_MARKDOWN = MarkdownIt("commonmark", {"html": False, "linkify": True})
_MARKDOWN.enable(["table", "strikethrough", "linkify"]).use(tasklists_plugin)
_MARKDOWN.linkify = LinkifyIt(options={"fuzzy_link": False})  # or `setup.py` would be a site in Paraguay
_EXTERNAL = re.compile(r"(?i)https?://|mailto:")
# What a site generator changes in a file's name: `x.md` is served as `x.html`, `x/` or `x/index.html`.
_PAGE_ENDING = re.compile(r"(?i)(/index|/readme)?\.(html?|md|rst|adoc)$")


def address(path: str) -> str:
    """Where the page shows a record."""
    return f"#record={quote(path, errors='replace')}"


class Prose:
    def __init__(self, repo: Repo, shown: Iterable[str]) -> None:
        """`shown` has the paths of the page's records. A link to any other file is left as its words."""
        self._repo = repo
        self._shown = dict.fromkeys(shown)
        self._pages = {_PAGE_ENDING.sub("", path): path for path in self._shown}

    def as_html(self, text: str, file: str) -> str:
        tokens = _MARKDOWN.parse(text)
        for token in tokens:
            token.attrs.pop("style", None)  # a table's alignment; the page's policy allows no inline style
            if token.type in ("heading_open", "heading_close"):
                token.tag = f"h{min(max(int(token.tag[1]) + 1, 3), 6)}"  # below the record's title
            if token.children:
                token.children = self._tamed(token.children, file)
        return str(_MARKDOWN.renderer.render(tokens, _MARKDOWN.options, {}))

    def _tamed(self, tokens: list[Token], file: str) -> list[Token]:
        kept = []
        linking = False
        for token in tokens:
            if token.type == "image":
                token = Token("text", "", 0, content=f"[image: {token.content or unquote(str(token.attrs['src']))}]")
            elif token.type == "link_open":
                token.attrs = self._link(str(token.attrs["href"]), file)
                linking = bool(token.attrs)
            if linking or token.type not in ("link_open", "link_close"):
                kept.append(token)
        return kept

    def _link(self, target: str, file: str) -> dict[str, str | int | float]:
        if _EXTERNAL.match(target):
            return {"href": target, "title": target, "target": "_blank", "rel": "noopener noreferrer"}
        name, _, entry = map(unquote, target.partition("#"))
        name = name.partition("?")[0]
        if not name:
            return {"href": address(f"{file}#{entry}")} if f"{file}#{entry}" in self._shown else {}
        # From its folder, from the root, and from its own page where that is served as a folder.
        bases = (posixpath.dirname(file), "", file)
        readings = [posixpath.normpath(posixpath.join(base, name)).lstrip("/") for base in bases]
        for path in readings:
            for record in (f"{path}#{entry}", path, self._pages.get(_PAGE_ENDING.sub("", path), "")):
                if record in self._shown:
                    return {"href": address(record)}
        return {"href": address(readings[0]), "class": "gone"} if self._is_gone(name, readings) else {}

    def _is_gone(self, name: str, readings: list[str]) -> bool:
        """Whether a record would lie there, and no file does."""
        files = [re.sub(r"(?i)\.html?$", ".md", path) for path in readings[:2]]
        if ":" in name or self._repo.layout.kind_at(files[0]) in (None, "memory"):
            return False
        inside = (path for path in (*readings, *files) if not path.startswith("../"))
        return not any(os.path.lexists(os.path.join(self._repo.root, path)) for path in inside)
