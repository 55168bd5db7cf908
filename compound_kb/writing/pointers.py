"""The pointer block: for each live record, when to read it and where it is.

It depends on the git index and the plan alone, so every clone writes the same block. Entries are sorted and set
apart by blank lines, with no counts or dates, so that two branches seldom change the same spot.
Past the budget, detail goes before any record does: first whole paths, then hints, and only then file names.
"""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import product

from compound_kb.records import memory
from compound_kb.records.catalog import Catalog
from compound_kb.records.document import Document
from compound_kb.records.record import RETIRED, Record
from compound_kb.repo.layout import Layout
from compound_kb.tables.kinds import POINTED_KINDS
from compound_kb.writing import pointer_forms as forms
from compound_kb.writing.workspace import Workspace

_INTRODUCTION = (
    "## What this repository has learned\n\n"
    "Read the file whose line fits your task or error before you act. `kb sync` writes this list; do not edit it."
)
_CUT_NOTE = "A name that ends in `*` is cut short; use it as a glob."
_CUT_NAME_LENGTHS = (40, 34, 28)
_SHORTEST_LINE = 12
_SHORTEST_TOPIC = 40
_PATH_ON_A_LINE = re.compile(r"→ (`+)(?!`) ?((?:(?!→ `).)+?) ?\1\s*$")
_FOLDER_OF_NAMES = re.compile(r"In (`+) ?(.+/) ?\1:")
_ENDING = r"\.(?:mdc?|rst|adoc|asciidoc)(?:#[\w-]+)?"
_WHOLE_NAME = re.compile(rf"- (?:([\w./-]+{_ENDING})|`([^`]+{_ENDING})`)(?: \(\w+\))?(?::|\s*$)", re.I)
_NAME = re.compile(r"- `?([^`*:\s]+)(\*?)")

Topics = dict[str, list[Record]]


def update(workspace: Workspace) -> None:
    """Add the refreshed block of each memory file to the draft."""
    repo, draft = workspace.repo, workspace.draft
    catalog = Catalog(workspace.staged.records)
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
    """In order of path. Rules and skills are listed only for an agent that would not load them by itself."""
    reader = layout.reader_of(memory_file)
    loaded = (f"{reader.skills}/", f"{reader.rules.folder}/") if reader.rules else f"{reader.skills}/"
    records = catalog.of_kind(*POINTED_KINDS)
    nameable = [r for r in records if r.path.isprintable() and "<!--" not in r.path]
    return [r for r in nameable if r.status not in RETIRED and not r.path.startswith(loaded)]


def render(catalog: Catalog, layout: Layout, memory_file: str, budget: int) -> str:
    """The most telling list that fits the budget."""
    records = listed(catalog, layout, memory_file)
    room = budget - len(f"{memory.BEGIN}\n{_INTRODUCTION}\n{memory.END}".encode())
    folders = {kind: store.folder for kind, store in layout.stores.items()}

    def by_kind(record: Record) -> str:
        return f"{record.kind}s"

    def by_folder(record: Record) -> str:
        below = record.path.rpartition("/")[0].removeprefix(folders["solution"]).strip("/")
        return (record.kind == "solution" and below) or by_kind(record)

    def by_topic(record: Record) -> str:
        return forms.topic_of(record) or by_folder(record)

    def attempts() -> Iterator[list[str] | None]:
        if len(records) * _SHORTEST_LINE <= room:
            topics = _grouped(records, by_topic)
            yield [forms.with_paths(topic, topics[topic]) for topic in topics]
            solutions = [record for record in records if record.kind == "solution"]
            if sum(forms.folder_of(record) == folders["solution"] for record in solutions) * 2 > len(solutions):
                yield _by_name(records, room, forms.topic_of, cuts=())
            yield _by_name(records, room, lambda _: "", _CUT_NAME_LENGTHS)
        for grouping in (by_topic, by_folder, by_kind):
            yield _collapsing(_grouped(records, grouping), room)

    for parts in attempts():
        if parts is not None and _size(*parts) <= room:
            return "\n\n".join([_INTRODUCTION, *parts])
    places = sorted({folders.get(r.kind) or posixpath.dirname(r.path) for r in records})
    return f"Lessons and decisions: {forms.grep('-ril WORD', *places)}" if records else ""


def _grouped(records: list[Record], key: Callable[[Record], str]) -> Topics:
    groups = defaultdict(list)
    for record in records:
        groups[key(record)].append(record)
    return dict(sorted(groups.items()))


def _size(*parts: str) -> int:
    return sum(len(part.encode()) + 2 for part in parts)


def _by_name(records: list[Record], room: int, topic_of: Callable[[Record], str], cuts: tuple[int, ...]) -> list[str]:
    """Each folder once, and its files' names. Lines gain or lose detail singly, so a new record moves few others."""
    lines = {record.path: forms.named(record) for record in records}

    def parts() -> list[str]:
        found = []
        for folder, held in _grouped(records, forms.folder_of).items():
            found.append(f"In {forms.code(f'{folder or posixpath.curdir}/')}:")
            for topic, alike in _grouped(held, topic_of).items():
                if topic:
                    found.append(forms.bold(topic))
                found += [lines[each.path] for each in forms.in_order(alike)]
        return found

    spare = room - _size(*parts())
    if spare >= 0:
        for record in sorted(records, key=forms.need_of_cue):
            line = forms.with_cue(record)
            spare -= _size(line) - _size(lines[record.path])
            if spare < 0:
                break
            lines[record.path] = line
        return parts()
    spare -= _size(_CUT_NOTE)
    for length, record in product(cuts, sorted(records, key=lambda record: -len(lines[record.path]))):
        line = forms.named(record, length)
        if spare < 0 and (saved := _size(lines[record.path]) - _size(line)) > 0:
            lines[record.path], spare = line, spare + saved
    return [_CUT_NOTE, *parts()]


def _collapsing(topics: Topics, room: int) -> list[str] | None:
    """The largest topics give way first, each to one line."""
    if len(topics) * _SHORTEST_TOPIC > room:
        return None
    lines: dict[str, str] = {}
    # Spelling a topic out is slow, and its paths alone mostly show that it is too long.
    least = {topic: sum(len(record.path) for record in held) for topic, held in topics.items()}
    spelled_out = cache(lambda topic: forms.with_paths(topic, topics[topic], symptoms=False))

    def fits() -> bool:
        whole, spare = topics.keys() - lines.keys(), room - _size(*lines.values())
        return sum(least[topic] for topic in whole) <= spare and _size(*map(spelled_out, whole)) <= spare

    for topic in sorted(topics, key=lambda topic: -len(topics[topic])):
        if fits():
            break
        line = forms.collapsed(topic, topics[topic], room // len(topics))
        if _size(line) < least[topic] or _size(line) < _size(spelled_out(topic)):
            lines[topic] = line
    return [lines.get(topic) or spelled_out(topic) for topic in topics] if fits() else None


def targets(block: str) -> dict[str, int]:
    """The path on each line of a block, with the line's offset from the block's first."""
    found, folder = {}, ""
    for offset, line in enumerate(block.split("\n")):
        if heading := _FOLDER_OF_NAMES.match(line[:1000]):
            folder = heading[2]
        elif folder and (name := _WHOLE_NAME.match(line[:1000])):
            found[posixpath.normpath(folder + (name[1] or name[2]))] = offset
        elif not folder and (path := _PATH_ON_A_LINE.search(line[-1000:])):
            found[path[2]] = offset
    return found


def leads_to(line: str, path: str) -> bool:
    """Whether a line of the block gives this file, by its path or by its name, whole or cut short."""
    if forms.code(path) in line:
        return True
    name = _NAME.match(line)
    return bool(name and (f"/{name[1]}" in f"/{path}" if name[2] else f"/{path}".endswith(f"/{name[1]}")))


def block_in(document: Document, name: str) -> tuple[str, int] | None:
    """A memory file's block, and the line on which it starts."""
    span = memory.block_span(document, name)
    return (document.text[slice(*span)], document.line_at(span[0])) if span else None
