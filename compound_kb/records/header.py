"""Writing frontmatter: whole for a new file, and by splicing for one that exists, which keeps every other byte."""

import re
from datetime import date
from typing import Any

import frontmatter
import yaml

from compound_kb.errors import KbError
from compound_kb.records.document import Document, TextHandler, normal_key

_NEVER_WRAP = 1_000_000


class SpliceError(KbError):
    """The frontmatter cannot be edited without touching other bytes."""


class _Dumper(yaml.SafeDumper):
    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, False)

    def represent_str(self, data: str) -> yaml.ScalarNode:
        # One line for every value, and quotes for whatever any YAML version would take as a number.
        ambiguous = "\n" in data or re.fullmatch(r"[-+]?\.?\d[\da-fA-FoxX_.:+-]*|[yYnN]", data)
        return self.represent_scalar("tag:yaml.org,2002:str", data, style='"' if ambiguous else None)

    def choose_scalar_style(self) -> str:
        # Prettier's choice: double quotes, unless they would need escapes.
        style: str = super().choose_scalar_style()
        assert isinstance(self.event, yaml.ScalarEvent)
        if style == "'" and not self.event.style and not re.search(r'["\\]', self.event.value):
            return '"'
        return style

    def ignore_aliases(self, data: Any) -> bool:
        return True


_Dumper.add_representer(str, _Dumper.represent_str)


class _Writer(TextHandler):
    def export(self, metadata: Any, **options: object) -> str:
        return super().export(metadata, Dumper=_Dumper, sort_keys=False, width=_NEVER_WRAP, **options)


_WRITER = _Writer()
_dump = _WRITER.export


def day(text: str) -> date:
    """A date as a value, so that it is written without quotes."""
    return date.fromisoformat(text)


def render(meta: dict[str, Any]) -> str:
    """A new file's frontmatter, without the keys that have no value."""
    post = frontmatter.Post("", _WRITER)
    # Not as keyword arguments, where a key named `content` or `handler` would clash.
    post.metadata = {key: value for key, value in meta.items() if value not in ("", [], None)}
    return f"{frontmatter.dumps(post)}\n" if post.metadata else ""  # kb-allow: a new header has no bytes to keep


def set_value(text: str, key: str, value: str | list[str]) -> str:
    document = Document(text)
    name, node = _find(document, key)
    if name is None or node is None:
        return _verified(document, _add_key(document, key, value), key, _as_list(value))
    assert document.header
    start = document.header[0] + name.end_mark.index
    written = _dump({"k": value})[1:]
    if isinstance(value, str) and isinstance(node, yaml.ScalarNode) and node.value and node.style not in ("|", ">"):
        start = document.header[0] + node.start_mark.index
        written = _dump([value], default_style=node.style)[2:]
    return _verified(document, document.replaced(start, _end(document, node), written), key, _as_list(value))


def extend_list(text: str, key: str, items: list[str]) -> str:
    """Add items to a list in its own style. A single value on one line becomes a list."""
    document = Document(text)
    _, node = _find(document, key)
    expected = document.values(key) + items
    if not isinstance(node, yaml.SequenceNode) or not node.value:
        if node and node.end_mark.line > node.start_mark.line:
            raise SpliceError(f"`{key}` is a block of text, not a list")
        return set_value(text, key, expected)
    last = node.value[-1]
    style = last.style if isinstance(last, yaml.ScalarNode) and last.style == '"' else None
    position = _end(document, last)
    if node.flow_style:
        added = ", " + _dump(items, default_flow_style=True, default_style=style)[1:-1]
    else:
        position += len(re.split(r"\r?\n", text[position:], maxsplit=1)[0])  # past a trailing comment
        indent = " " * node.start_mark.column
        added = "".join(f"\n{indent}{_dump([item], default_style=style)}" for item in items)
    return _verified(document, document.replaced(position, position, added), key, expected)


def _as_list(value: str | list[str]) -> list[str]:
    return [value] if isinstance(value, str) else value


def _find(document: Document, key: str) -> tuple[yaml.Node | None, yaml.Node | None]:
    if document.flaw:
        raise SpliceError(document.flaw.message)
    # The Python loader, because its marks count characters.
    try:
        root = document.header and yaml.compose(document.text[slice(*document.header)], Loader=yaml.BaseLoader)
    except yaml.YAMLError as error:
        raise SpliceError(f"the frontmatter is not plain YAML ({getattr(error, 'problem', error)})") from None
    if not isinstance(root, yaml.MappingNode):
        return None, None
    if root.flow_style:
        raise SpliceError("the frontmatter is written in braces")
    pairs = [(name, node) for name, node in root.value if normal_key(str(name.value)) == key]
    if len(pairs) > 1:
        raise SpliceError(f"the frontmatter has `{key}` twice")
    return pairs[0] if pairs else (None, None)


def _end(document: Document, node: yaml.Node) -> int:
    """The end of a value's own text; a block's mark lies further on, at whatever follows it."""
    while isinstance(node, yaml.CollectionNode) and not node.flow_style:
        node = node.value[-1][1] if isinstance(node, yaml.MappingNode) else node.value[-1]
    assert document.header
    return len(document.text[: document.header[0] + node.end_mark.index].rstrip())


def _add_key(document: Document, key: str, value: str | list[str]) -> str:
    if document.header:
        return document.replaced(document.header[1], document.header[1], f"{_dump({key: value})}\n")
    return document.replaced(document.body_start, document.body_start, f"{render({key: value})}\n")


def _verified(before: Document, text: str, key: str, expected: list[str]) -> str:
    after = Document(text)
    others_kept = {**before.meta, key: None} == {**after.meta, key: None}
    if after.flaw or not others_kept or after.values(key) != [item.strip() for item in expected]:
        raise SpliceError(f"`{key}` is written in a form that cannot be edited in place, such as an anchor")
    return text
