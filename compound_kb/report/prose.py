"""A record's markdown as HTML that runs nothing and loads nothing."""

import posixpath
import re
from collections.abc import Container
from urllib.parse import quote, unquote

from markdown_it import MarkdownIt
from markdown_it.token import Token

_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
_EXTERNAL = re.compile(r"(?i)https?://|mailto:")


def address(path: str) -> str:
    """Where the page shows a record."""
    return f"#record={quote(path, errors='replace')}"


def as_html(text: str, file: str, shown: Container[str]) -> str:
    """`shown` has the paths of the page's records. A link to any other file is left as its words."""
    tokens = _MARKDOWN.parse(text)
    for token in tokens:
        token.attrs.pop("style", None)  # a table's alignment; the page's policy allows no inline style
        if token.type in ("heading_open", "heading_close"):
            token.tag = f"h{min(max(int(token.tag[1]) + 1, 3), 6)}"  # below the record's title
        if token.children:
            token.children = _tamed(token.children, file, shown)
    return str(_MARKDOWN.renderer.render(tokens, _MARKDOWN.options, {}))


def _tamed(tokens: list[Token], file: str, shown: Container[str]) -> list[Token]:
    kept = []
    linking = False
    for token in tokens:
        if token.type == "image":
            token = Token("text", "", 0, content=f"[image: {token.content or unquote(str(token.attrs['src']))}]")
        elif token.type == "link_open":
            token.attrs = _link(str(token.attrs["href"]), file, shown)
            linking = bool(token.attrs)
        if linking or token.type not in ("link_open", "link_close"):
            kept.append(token)
    return kept


def _link(target: str, file: str, shown: Container[str]) -> dict[str, str | int | float]:
    if _EXTERNAL.match(target):
        return {"href": target, "title": target, "target": "_blank", "rel": "noopener noreferrer"}
    name = unquote(target.partition("#")[0])
    readings = (posixpath.normpath(posixpath.join(posixpath.dirname(file), name)), name.lstrip("/"))
    entries = (f"{each}#{target.partition('#')[2]}" for each in readings)
    return next(({"href": address(path)} for path in (*entries, *readings) if path in shown), {})
