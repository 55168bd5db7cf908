"""Memory files that cost every conversation too much, or that Codex reads only in part."""

import posixpath
import re
from collections.abc import Iterator

from compound_kb.audit.advice import Advice, advise, some
from compound_kb.audit.survey import Survey
from compound_kb.records import markup, memory
from compound_kb.records.document import Document
from compound_kb.repo.layout import GLOSSARY

_MAX_LINES = 200  # what Claude Code's documentation advises; blank ones cost nothing
_MAX_BYTES = 24_000


def cut_off(survey: Survey) -> Iterator[Advice]:
    """Codex joins each AGENTS.md from the root down to where it works, and drops what passes its limit."""
    nested = [path for path in survey.line_files if path.endswith("/AGENTS.md")]
    contents = {path: survey.view.content(path) or b"" for path in ["AGENTS.md", *nested]}
    for path, content in contents.items():
        above = [other for other in contents if other != path and path.startswith(other.removesuffix("AGENTS.md"))]
        room = memory.CODEX_LIMIT - sum(len(contents[other]) for other in above)
        if not 0 <= room < len(content):
            continue
        document, line = survey.document(path), content.count(b"\n", 0, room) + 1
        lost = [each for each in document.sections if each.heading_line and each.heading_line.number >= line]
        top = min((section.level for section in lost), default=0)
        names = [f"“{markup.prose(section.heading)}”" for section in lost if section.level == top]
        if memory.BEGIN.encode() in content[room:]:
            names.append("the pointer block")
        shared_with = f" with {some(above)}" if above else ""
        unseen = f": {some(names)}" if names else ""
        message = (
            f"Codex stops reading here, at {memory.CODEX_LIMIT // 1024} KiB{shared_with}, and never sees the last "
            f"{len(content) - room:,} bytes{unseen}. Shorten the file, or put what matters most first."
        )
        yield advise("update", "cut-off", survey.repo.relative(path) or path, line, message)


def bloated(survey: Survey) -> Iterator[Advice]:
    for path in survey.line_files:
        if posixpath.basename(path) == GLOSSARY:
            continue  # read on demand
        own = re.sub(f"(?s){memory.BEGIN}.*{memory.END}", "", survey.text(path)).replace("\r\n", "\n")
        lines, size = sum(bool(line.strip()) for line in own.split("\n")), len(own.encode())
        if lines > _MAX_LINES or size > _MAX_BYTES:
            sections = sorted(Document(own).sections[1:], key=lambda section: -len(section.text))[:3]
            largest = [f"“{markup.prose(each.heading)}” ({len(each.text.encode()):,} bytes)" for each in sections]
            message = (
                f"Agents load all of its {lines} lines ({size:,} bytes), whatever the task. "
                f"Move what few tasks need to rules or skills{f'; the largest are {some(largest)}' if largest else ''}."
            )
            yield advise("consolidate", "bloated", path, 1, message, 0.5)
