"""The pointer block: for each live record, when to read it and where it is.

It depends on the git index and the plan alone, so every clone writes the same block. Entries are sorted and set
apart by blank lines, with no counts or dates, so that two branches seldom change the same spot.
Past the budget, detail goes before any record does: first symptoms, then titles, and only then file names.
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
from compound_kb.text import printable, shorten
from compound_kb.writing.workspace import Workspace

OWN_SKILL = "kb-retro"
_INTRODUCTION = (
    "## What this repository has learned\n\n"
    "Read the file whose line fits your task or error before you act. `kb sync` writes this list; do not edit it."
)
_WHEN_LENGTH = 120
_SYMPTOM_LENGTH = 70
_CUT_NAME_LENGTH = 34
_SHORTEST_LINE = 12
_SHORTEST_TOPIC = 40
_TOO_GENERAL = frozenset(
    terms("use add fix make new support issue pattern critical best practice via adopt keep adr decision")
)
_PATH_ON_A_LINE = re.compile(r"→ (`+)(?!`) ?((?:(?!→ `).)+?) ?\1\s*$")
_FOLDER_OF_NAMES = re.compile(r"\*\*.*\*\* in (`+) ?(.+/) ?\1")
_WHOLE_NAME = re.compile(r"- ([\w./-]+\.mdc?)(?: \(\w+\))?\s*")

Topics = dict[str, list[Record]]
Form = Callable[[str, list[Record]], str]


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
    nameable = (r for r in records if r.path.isprintable() and "<!--" not in r.path)
    return [r for r in nameable if r.live and not r.path.startswith(loaded) and f"/{OWN_SKILL}/" not in r.path]


def render(catalog: Catalog, layout: Layout, memory_file: str, budget: int) -> str:
    """The most telling list that fits the budget."""
    records = sorted(listed(catalog, layout, memory_file), key=lambda record: record.path)
    room = budget - len(f"{memory.BEGIN}\n{_INTRODUCTION}\n{memory.END}".encode())
    folders = {kind: store.folder for kind, store in layout.stores.items()}

    def by_kind(record: Record) -> str:
        return f"{record.kind}s"

    def by_folder(record: Record) -> str:
        below = record.path.rpartition("/")[0].removeprefix(folders["solution"]).strip("/")
        return (record.kind == "solution" and below) or by_kind(record)

    def by_topic(record: Record) -> str:
        return (record.kind in ("solution", "checklist") and _topic(record)) or by_folder(record)

    titled: list[Form] = [partial(_lines, symptoms=True), partial(_lines, symptoms=False)]
    named: list[Form] = [*titled, partial(_names, length=None), partial(_names, length=_CUT_NAME_LENGTH)]
    attempts = [(by_topic, titled), (by_folder, named)] if len(records) * _SHORTEST_LINE <= room else []
    attempts += [(grouping, []) for grouping in (by_topic, by_folder, by_kind)]
    for grouping, forms in attempts:
        topics = defaultdict(list)
        for record in records:
            topics[grouping(record)].append(record)
        if len(topics) * _SHORTEST_TOPIC > room:
            continue
        collapsed = partial(_collapsed, share=room // max(len(topics), 1))
        if (parts := _fitted(topics, forms or [titled[-1], collapsed], room)) is not None:
            return "\n\n".join([_INTRODUCTION, *parts])
    places = sorted({folders.get(r.kind) or posixpath.dirname(r.path) for r in records})
    return f"Lessons and decisions: {_grep('-ril WORD', *places)}" if records else ""


def _topic(record: Record) -> str:
    """Without a remark in brackets. A topic with no letter or digit is none."""
    topic = (record.topic.partition(" (")[0] or record.topic).lower()
    return topic if any(map(str.isalnum, topic)) else ""


def _fitted(topics: Topics, forms: list[Form], room: int) -> list[str] | None:
    """Shorten the largest topics, one form after another, until all fit."""
    parts = dict.fromkeys(topics, "")
    sizes = dict.fromkeys(topics, room + 1)
    largest_first = sorted(topics, key=lambda topic: (-len(topics[topic]), topic))
    for form in forms:
        for topic in largest_first:
            hopeless = form is not forms[-1] and len(topics[topic]) * _SHORTEST_LINE > room
            if sum(sizes.values()) > room and not hopeless:
                part = form(topic, topics[topic])
                if (size := len(part.encode()) + 2) < sizes[topic]:
                    parts[topic], sizes[topic] = part, size
    return [parts[topic] for topic in sorted(parts)] if sum(sizes.values()) <= room else None


def _lines(topic: str, records: list[Record], symptoms: bool) -> str:
    return "\n\n".join([_bold(topic), *(_line(record, symptoms) for record in records)])


def _line(record: Record, symptoms: bool) -> str:
    title = markup.prose(record.title)
    when = shorten(record.when if record.kind != "decision" and record.when else title, _WHEN_LENGTH)
    if record.kind == "rule" and record.paths:
        when = f"Editing {', '.join(map(_code, record.paths[:3]))}: {when}"
    if symptoms and record.symptoms and record.symptoms[0].lower() not in when.lower():
        when += f" (“{shorten(printable(record.symptoms[0]), _SYMPTOM_LENGTH)}”)"
    return f"- {markup.list_item(markup.memory_line(when + _caution(record)))} → {_code(record.path)}"


def _names(topic: str, records: list[Record], length: int | None) -> str:
    """File names alone, which say much of what titles do. One that is cut ends in `*`, and works as a glob."""
    folder, lines = _folder(records), []
    for record in records:
        name = record.path.removeprefix(f"{folder}/")
        if length and len(name) > length:
            start = name.rfind("/") + 1
            name = name[:start] + re.sub(r"[-_][^-_]*$", "", name[start : start + length]) + "*"
        plain = re.fullmatch(r"[^\W_][\w./-]*\*?", name)
        lines.append(f"- {name if plain else _code(name)}{_caution(record)}")
    return "\n".join([f"{_bold(topic)} in {_code(f'{folder}/')}", "", *lines])


def _collapsed(topic: str, records: list[Record], share: int) -> str:
    """What the topic is about, and a command that finds its files."""
    # The count of words moves in steps, so that one more record seldom changes the line.
    words = _keywords(records, min(8 if len(records) < 30 else 120, max(share // 160 * 8, 4)))
    if all(_topic(record) == topic for record in records):
        # Signs may be quoted or escaped in the file, so only letters and digits are sought.
        spelled = re.sub(r"^\W+|\W+$", "", records[0].topic.partition(" (")[0] or topic)
        pattern = re.sub(r"[^\w/-]+", ".*", spelled)
        how = _grep(f"-rilE '^\\W*(area|module)?\\W*{pattern}'", _folder(records))
    else:
        how = _grep("-ril WORD", _folder(records))
    caution = "; check a file's status before you follow it" if records[0].kind == "decision" else ""
    return f"{_bold(topic)} ({markup.memory_line(', '.join(sorted(words)))}): {how}{caution}"


def _bold(topic: str) -> str:
    return f"**{markup.memory_line(topic)}**"


def _caution(record: Record) -> str:
    return f" ({record.status})" if record.status in ("proposed", "stale") else ""


def _folder(records: list[Record]) -> str:
    return posixpath.commonpath({record.path.rpartition("/")[0] for record in records}) or "."


def _grep(arguments: str, *folders: str) -> str:
    return _code(f"grep {arguments} {shlex.join(re.sub('^-', './-', folder) for folder in folders)}")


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
    found, folder = {}, ""
    for offset, line in enumerate(block.split("\n")):
        if heading := _FOLDER_OF_NAMES.match(line[:1000]):
            folder = heading[2]
        elif path := _PATH_ON_A_LINE.search(line[-1000:]):
            found[path[2]] = offset
        elif folder and (name := _WHOLE_NAME.fullmatch(line)):
            found[posixpath.normpath(folder + name[1])] = offset
    return found


def block_in(document: Document, name: str) -> tuple[str, int] | None:
    """A memory file's block, and the line on which it starts."""
    span = memory.block_span(document, name)
    return (document.text[slice(*span)], document.line_at(span[0])) if span else None
