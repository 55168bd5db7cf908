"""The pointer block: for each live record, where it is and when to read it.

It depends on the git index and the plan alone, so every clone writes the same block. It is laid out for git's merge,
which conflicts where two branches change the same or neighbouring lines:

- Entries are spread by a hash among numbered lines that never change, so even an empty list has many places to add one.
  More of them mean fewer conflicts and a longer file, so their number is a setting.
- It has one form at every size. Past the budget, entries lose detail one at a time, in an order that branches share.
- A new entry comes last before its number, after a closing line. That line stays when the entry above it is shortened
  or retired, so the two changes do not touch.

The list is in a code fence, where no formatter moves a line.
"""

from collections import Counter, defaultdict
from collections.abc import Callable
from functools import partial

from compound_kb.records import memory, tidy
from compound_kb.records.catalog import Catalog
from compound_kb.records.document import Document, require_lines
from compound_kb.records.record import RETIRED, Record
from compound_kb.repo.layout import Layout
from compound_kb.tables.kinds import POINTED_KINDS
from compound_kb.writing import pointer_forms as forms
from compound_kb.writing.workspace import Workspace

_HEADING = "## What this repository has learned"
_INTRODUCTION = (
    "Read the file whose entry fits your task or error before you act. For more, or for a name with no folder, look in"
    " {places}. `kb sync` writes this list; do not edit it."
)
_ABOUT_SPACERS = " The numbers let branches merge (`pointers.spacers` in `.kb.toml`)."
_BUDGET_TO_A_SPACER = 40
_CLOSINGS = ("\n", ".\n")
_LEAST_ROOM = 200
_CUT_LENGTHS = (40, 32, 26)
_SHORTEST_ENTRY = 12
_SUMMARY_SIZE = 150
_KEYWORD_SIZE = 12


def update(workspace: Workspace) -> None:
    """Add the refreshed block of each memory file to the draft."""
    repo, draft = workspace.repo, workspace.draft
    catalog = Catalog(workspace.staged.records)
    for edit in draft.edits:
        if edit.stage:
            catalog.replace_file(edit.path, [record for record, _ in workspace.parse(edit.path, edit.text_to_stage)])
    budget, spacers = (repo.settings.get("pointers", key) for key in ("budget", "spacers"))
    for name in repo.layout.memory_files:
        if name not in workspace.memory_files and memory.BEGIN in repo.read(name):
            draft.edit(name, partial(memory.without_block, name=name))  # it now imports the other file
    for name in workspace.memory_files:
        require_lines(repo.read(name), name)
        block = render(catalog, repo.layout, name, budget, spacers)
        draft.edit(name, partial(memory.with_block, name=name, block=block, budget=budget), stands_alone=True)


def listed(catalog: Catalog, layout: Layout, memory_file: str) -> list[Record]:
    """In order of path. Rules and skills are listed only for an agent that would not load them by itself."""
    reader = layout.reader_of(memory_file)
    loaded = (f"{reader.skills}/", f"{reader.rules.folder}/") if reader.rules else f"{reader.skills}/"
    records = catalog.of_kind(*POINTED_KINDS)
    nameable = [r for r in records if r.path.isprintable() and "<!--" not in r.path]
    return [r for r in nameable if r.status not in RETIRED and not r.path.startswith(loaded)]


def render(catalog: Catalog, layout: Layout, memory_file: str, budget: int, spacers: int) -> str:
    """The most telling list that fits the budget."""
    records = listed(catalog, layout, memory_file)
    folders = [store.folder for kind, store in layout.stores.items() if kind in POINTED_KINDS]
    stores = tuple(forms.as_a_place(folder, layout) for folder in folders)
    places = ", ".join(map(forms.code, stores))
    introduction = tidy.wrapped(_INTRODUCTION.format(places=places) + _ABOUT_SPACERS * bool(spacers))
    count = min(spacers, budget // _BUDGET_TO_A_SPACER)

    def block(head: str, slots: list[str]) -> str:
        text = head + "".join(f"{held}{number}\n" for number, held in enumerate(slots, 1))
        fence = tidy.fence_for(text)
        return f"{_HEADING}\n\n{introduction}\n\n{fence}text\n{text}{fence}"

    # Few numbers keep a closing line with no entry, so this also leaves room for the entry that a merge brings.
    room = budget - len(memory.marked(block("", [_CLOSINGS[1]] * count)).encode())
    retired = [record for record in catalog.of_kind(*POINTED_KINDS) if not record.live]
    if room < _LEAST_ROOM:
        logs = sorted({layout.log_of(record.file) for record in records} - {"", *folders})
        return forms.as_a_search([*folders, *logs], budget - len(memory.marked("")))
    entries, summaries = _fitted(records, room, stores, layout)
    head = "".join(f"{summary}\n\n" for _, summary in sorted(summaries.items()))
    if not count:
        return block(head + "".join(f"{entry}\n" for _, entry in sorted(entries.items())) or "Nothing yet.\n", [])
    slots: list[list[str]] = [[] for _ in range(count)]
    for record in sorted([*retired, *records], key=_age):
        slots[forms.hash_of(record) % count].append(entries.get(record.path, ""))
    return block(head, list(map(_closed, slots)))


def _closed(entries: list[str]) -> str:
    """The entries before one number, each with its closing line. That of the last stays when its entry goes.

    Closing lines alternate, or git's diff would slide a new entry up past the line that keeps it apart.
    """
    return "".join(
        (f"{entry}\n" if entry else "") + _CLOSINGS[position % 2]
        for position, entry in enumerate(entries)
        if entry or position == len(entries) - 1
    )


def _age(record: Record) -> tuple[str, str]:
    return record.date, record.path


def _size(*parts: str) -> int:
    return sum(len(part.encode()) + 3 for part in parts)


def _fitted(
    records: list[Record], room: int, stores: tuple[str, ...], layout: Layout
) -> tuple[dict[str, str], dict[str, str]]:
    """The entry for each path, and a summary of each topic that has records without one."""
    oldest_first = sorted(records, key=_age)
    by_worth = sorted(oldest_first, key=lambda record: (not record.path.startswith(stores), len(record.recurred)))
    kept = by_worth[-(room // _SHORTEST_ENTRY) :]  # wording the others would be slow, and in vain
    has_hints = _size(*map(forms.by_path, kept)) <= room
    entries = {record.path: (forms.in_full if has_hints else forms.by_path)(record) for record in kept}
    excess = _size(*entries.values()) - room

    least_in_need = sorted(kept, key=forms.need_of_cue, reverse=True) if has_hints else []
    in_a_store = [record for record in kept if record.path.startswith(stores)]
    longest_first = sorted(in_a_store, key=lambda record: -len(forms.by_name(record)))
    steps: list[tuple[Callable[[Record], str], list[Record]]] = [
        (forms.with_cue, least_in_need),
        (forms.by_path, least_in_need),
        (forms.by_name, sorted(in_a_store, key=lambda record: -record.path.rfind("/"))),
        *((partial(forms.by_name, length=length), longest_first) for length in _CUT_LENGTHS),
    ]
    for form, order in steps:
        for record in order:
            if excess > 0 and (saved := _size(entries[record.path]) - _size(entry := form(record))) > 0:
                entries[record.path], excess = entry, excess - saved

    topics = _topics(oldest_first, room // 3 // _SUMMARY_SIZE)
    topic_at = {record.path: topic for topic, held in topics.items() for record in held}
    summaries: dict[str, str] = {}
    for record in by_worth:
        if record.path in entries:
            if excess <= 0:
                break
            excess -= _size(entries.pop(record.path))
        if (topic := topic_at[record.path]) not in summaries:
            keywords = 8 if len(topics[topic]) < 30 else max(8, room // 3 // len(topics) // _KEYWORD_SIZE // 8 * 8)
            summaries[topic] = forms.summary(topic, topics[topic], keywords, layout, room // 4)
            excess += _size(summaries[topic])
    while excess > 0 and len(summaries) > 1:
        excess -= _size(summaries.popitem()[1])
    return entries, summaries


def _topics(records: list[Record], most: int) -> dict[str, list[Record]]:
    """If there are too many for a summary each, the small ones go by their kind."""

    def topic_of(record: Record) -> str:
        return forms.topic_of(record) or f"{record.kind}s"

    sizes = Counter(map(topic_of, records))
    topics = defaultdict(list)
    for record in records:
        topic = topic_of(record)
        has_room = len(sizes) <= most or sizes[topic] * most >= len(records)
        topics[topic if has_room else f"{record.kind}s"].append(record)
    return topics


def block_in(document: Document, name: str) -> tuple[str, int] | None:
    """A memory file's block, and the line on which it starts."""
    span = memory.block_span(document, name)
    return (document.text[slice(*span)], document.line_at(span[0])) if span else None
