"""A transcript's lines and JSON records, streamed, and safe access to fields that may hold anything."""

import json
from collections.abc import Iterable, Iterator
from functools import partial
from io import StringIO
from pathlib import Path
from typing import Any

import jiter

from compound_kb.errors import KbError

MAX_LINE_BYTES = 32_000_000  # room for a few pasted screenshots, which are stored inline
_BUFFER_BYTES = 256 * 1024

Json = dict[str, Any]


def lines_of(path: Path) -> Iterator[str]:
    try:
        # Decoding line by line takes half the time of a text stream.
        with path.open("rb", buffering=_BUFFER_BYTES) as stream:
            for number, raw in enumerate(iter(partial(stream.readline, MAX_LINE_BYTES + 1), b""), 1):
                if len(raw) > MAX_LINE_BYTES:
                    raise KbError(
                        f"{path}:{number}: this line has more than {MAX_LINE_BYTES:,} bytes, "
                        "the most that kb reads. Harvest a copy without that line."
                    )
                line = raw.decode("utf-8" if number > 1 else "utf-8-sig", "replace")
                if "\r" in line:
                    yield from StringIO(line, newline=None)
                else:
                    yield line
    except OSError as error:
        raise KbError(f"Cannot read {path}: {error.strerror}. Name a transcript file that you can read.") from None


class Records:
    """The objects of a JSON Lines file. A damaged line is passed over: a killed agent leaves one, then resumes."""

    def __init__(self, lines: Iterable[str]) -> None:
        self.lines = lines
        self.cut_off = False

    def __iter__(self) -> Iterator[Json]:
        for line in self.lines:
            try:
                record = _parsed(line)
            except (ValueError, RecursionError):
                self.cut_off = self.cut_off or not line.isspace()
                continue
            self.cut_off = False
            if isinstance(record, dict):
                yield record


def _parsed(line: str) -> object:
    try:
        return jiter.from_json(line.encode(), cache_mode="keys")  # twice as fast as `json`
    except ValueError:  # it refuses half an emoji, which a client leaves where it cuts an output
        return json.loads(line)


def as_text(value: object) -> str:
    return value if isinstance(value, str) else ""


def as_object(value: object) -> Json:
    return value if isinstance(value, dict) else {}


def decoded(value: object) -> Json:
    """The object in a field that holds JSON as a string."""
    return next(iter(Records([as_text(value)])), {})


def blocks(content: object) -> list[Json]:
    """Message content, which is a string or a list of blocks, as a list of blocks."""
    if isinstance(content, list):
        return [block for block in content if isinstance(block, dict)]
    return [{"type": "text", "text": content}] if isinstance(content, str) else []


def text_in(content: object) -> str:
    if isinstance(content, str):
        return content
    texts = []
    for block in content if isinstance(content, list) else ():
        if isinstance(block, dict) and (text := block.get("text")) and isinstance(text, str):
            texts.append(text)
    return "\n".join(texts)
