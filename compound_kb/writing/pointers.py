"""The pointer block: for each live record, when to read it and where it is.

It depends on the git index and the plan alone, so every clone writes the same block. Entries are sorted and set
apart by blank lines, with no counts or dates, so that two branches seldom change the same spot.
"""

import posixpath
import re
import shlex
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from functools import partial

from compound_kb.records import markup, memory
from compound_kb.records.catalog import Catalog
from compound_kb.records.document import Document
from compound_kb.records.record import Record
from compound_kb.repo.layout import Layout
from compound_kb.search.terms import STOP_WORDS, terms
from compound_kb.search.views import GitView
from compound_kb.text import shorten
from compound_kb.writing.workspace import Workspace

OWN_SKILL = "kb-retro"
_INTRODUCTION = (
    "## What this repository has learned\n\n"
    "Read the file whose line fits your task or error before you act. `kb sync` writes this list; do not edit it."
)
_WHEN_LENGTH = 120
_TOO_GENERAL = frozenset(
    terms("use add fix make new support issue pattern critical best practice via adopt keep adr decision")
)
_PATH_ON_A_LINE = re.compile(r"→ (`+) ?(.+?) ?\1\s*$")


def update(workspace: Workspace) -> None:
    """Add the refreshed block of each memory file to the draft."""
    repo, draft = workspace.repo, workspace.draft
    catalog = GitView(workspace.view).catalog
    for edit in draft.edits:
        if edit.stage:
            catalog.replace_file(edit.path, [record for record, _ in workspace.parse(edit.path, edit.text_to_stage)])
    budget = repo.settings.get("pointers", "budget")
    for name in repo.layout.memory_files:
        if name not in workspace.memory_files and memory.BEGIN in repo.read(name):
            draft.edit(name, partial(memory.without_block, name=name))  # it now imports the other file
    for name in workspace.memory_files:
        block = render(catalog, repo.layout, name, budget)
        draft.edit(name, partial(memory.with_block, name=name, block=block, budget=budget), stands_alone=True)


def listed(catalog: Catalog, layout: Layout, memory_file: str) -> list[Record]:
    """Rules and skills are listed only for an agent that would not load them by itself."""
    read_by_claude_alone = posixpath.basename(memory_file) == "CLAUDE.md" and "AGENTS.md" in layout.memory_files
    loaded = ".claude/" if read_by_claude_alone else ".agents/"
    records = catalog.of_kind("solution", "decision", "checklist", "rule", "skill")
    return [r for r in records if r.live and not r.path.startswith(loaded) and f"/{OWN_SKILL}/" not in r.path]


def render(catalog: Catalog, layout: Layout, memory_file: str, budget: int) -> str:
    """Name every record if the budget allows; otherwise collapse the largest topics, then group more coarsely."""
    records = listed(catalog, layout, memory_file)
    room = budget - len(f"{memory.BEGIN}\n{_INTRODUCTION}\n{memory.END}".encode())
    folders = {kind: store.folder for kind, store in layout.stores.items()}

    def by_folder(record: Record) -> str:
        if record.kind != "solution":
            return f"{record.kind}s"
        return posixpath.dirname(record.path).removeprefix(folders["solution"]).strip("/") or "solutions"

    groupings: list[Callable[[Record], str]] = [
        lambda record: (record.kind in ("solution", "checklist") and record.topic.lower()) or by_folder(record),
        by_folder,
        lambda record: f"{record.kind}s",
    ]
    for grouping in groupings:
        topics = defaultdict(list)
        for record in records:
            topics[grouping(record)].append(record)
        if (parts := _fitted(topics, room)) is not None:
            return "\n\n".join([_INTRODUCTION, *parts])
    places = " ".join(sorted({shlex.quote(folders.get(r.kind) or posixpath.dirname(r.path)) for r in records}))
    return f"Lessons and decisions: {_code(f'grep -ril WORD {places}')}" if records else ""


def _fitted(topics: dict[str, list[Record]], room: int) -> list[str] | None:
    if len(topics) * 40 > room and topics:
        return None
    parts = {topic: _expanded(topic, records, room) for topic, records in topics.items()}

    def size() -> int:
        return sum(len(part.encode()) + 2 for part in parts.values())

    for topic in sorted(topics, key=lambda topic: (-len(topics[topic]), topic)):
        if size() > room:
            parts[topic] = min(parts[topic], _collapsed(topic, topics[topic], room // len(topics)), key=len)
    return [parts[topic] for topic in sorted(parts)] if size() <= room else None


def _expanded(topic: str, records: list[Record], room: int) -> str:
    # Lines past this many could never fit, so they are not worked out.
    lines = (_line(record) for record in sorted(records, key=lambda record: record.path)[: room // 10 + 1])
    return "\n\n".join([f"**{markup.memory_line(topic)}**", *lines])


def _line(record: Record) -> str:
    title = markup.prose(record.title)
    when = shorten(record.when if record.kind != "decision" and record.when else title, _WHEN_LENGTH)
    if record.kind == "rule" and record.paths:
        when = f"Editing {', '.join(map(_code, record.paths[:3]))}: {when}"
    if record.status in ("proposed", "stale"):
        when += f" ({record.status})"
    return f"- {markup.list_item(markup.memory_line(when))} → {_code(record.path)}"


def _collapsed(topic: str, records: list[Record], share: int) -> str:
    """What the topic is about, and a command that finds its files."""
    words = _keywords(records, min(6 + len(records) // 2, 60, max(share // 18, 4)))
    folder = posixpath.commonpath([posixpath.dirname(record.path) for record in records]) or "."
    by_topic = all(record.topic.lower() == topic for record in records)
    sought = topic if by_topic else next(iter(words), "")
    command = _code(f"grep -rilF -e {shlex.quote(sought)} {shlex.quote(folder)}")
    how = command if by_topic else f"search for your word, as in {command}"
    caution = "; check a file's status before you follow it" if records[0].kind == "decision" else ""
    return f"**{markup.memory_line(topic)}** ({markup.memory_line(', '.join(sorted(words)))}): {how}{caution}"


def _keywords(records: Iterable[Record], count: int) -> list[str]:
    """The words that most titles and tags share, commonest first."""
    tally: Counter[str] = Counter()
    for record in records:
        tally.update(set(re.findall(r"[^\W\d_][\w-]{2,24}", " ".join(record.tags or [record.title]).lower())))
    chosen: dict[str, str] = {}
    for word in sorted(tally.keys() - STOP_WORDS, key=lambda word: (-tally[word], -len(word), word)):
        if len(chosen) < count and not _TOO_GENERAL.issuperset(terms(word)):
            chosen.setdefault(" ".join(terms(word)), word)
    return list(chosen.values())


def _code(text: str) -> str:
    text = re.sub(r"<(?=!--)", "&lt;", text)
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"`{text}`" if fence == "`" else f"{fence} {text} {fence}"


def targets(block: str) -> dict[str, int]:
    """The path on each line of a block, with the line's offset from the block's first."""
    found = ((_PATH_ON_A_LINE.search(line), offset) for offset, line in enumerate(block.splitlines()))
    return {path[2]: offset for path, offset in found if path}


def block_in(document: Document, name: str) -> tuple[str, int] | None:
    """A memory file's block, and the line on which it starts."""
    span = memory.block_span(document, name)
    return (document.text[slice(*span)], document.line_at(span[0])) if span else None
