"""`kb merge`: two lessons as one. The kept file only gains, and gains all that the other says and it does not."""

import posixpath
import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from compound_kb.errors import KbError
from compound_kb.records import common, header, markup, roles
from compound_kb.records.catalog import Catalog
from compound_kb.records.document import Document, Line, Section
from compound_kb.records.record import Record
from compound_kb.tables.kinds import names
from compound_kb.text import one_line, plain_words
from compound_kb.writing import relinking
from compound_kb.writing.workspace import Workspace

_KINDS = names(lambda row: row.merges)
# Keys that mean the same, and whose values add up.
_LISTS = (
    common.SYMPTOM_KEYS,
    ("tags", "keywords"),
    common.PATH_KEYS,
    *((key,) for key in ("recurred", "applies_when", "supersedes", "distinct_from", "spec")),
)
_ITEM = re.compile(r"([-*+]|\d+[.)])\s+")
_STEP = re.compile(r"\d+[.)]\s")
_DEFINITION = re.compile(r"^( {0,3}\[[^\]^]+\]:\s*)(\S+)")


def pair(catalog: Catalog, keep_ref: str, drop_ref: str) -> tuple[Record, Record]:
    keep, drop = catalog.find(keep_ref), catalog.find(drop_ref)
    if keep.path == drop.path:
        raise KbError(f"Both names mean {keep.path}. Name the lesson to keep, and then the other.")
    for record in (keep, drop):
        if record.kind not in _KINDS:
            raise KbError(
                f"{record.path} is a {record.kind}, and only solutions and checklists merge. "
                "Supersede it, or retire it with `kb resolve`."
            )
        if not record.live:
            raise KbError(f"{record.path} is {record.status}, so its advice no longer applies. Name a live lesson.")
        if record.flaw:
            raise KbError(f"{record.path} is read only in part: {record.flaw}. Correct that first.")
    if keep.kind != drop.kind:
        raise KbError(f"{keep.path} is a {keep.kind} and {drop.path} a {drop.kind}. Name two of one kind.")
    return keep, drop


def merge(workspace: Workspace, keep_path: str, drop_path: str) -> None:
    keep, drop = pair(workspace.catalog, keep_path, drop_path)
    if not workspace.repo.git.entries([keep.path]) and workspace.repo.git.entries([drop.path]):
        raise KbError(f"{keep.path} is not in git, so only the deletion could be staged. `git add` it first.")
    dropped = Document(_with_links_from(workspace.document(drop), drop.path, keep.path))

    def is_own(written: str) -> bool:
        """Whether this is how one of the two says that it differs from the other."""
        named = (found for record in (keep, drop) for found in workspace.catalog.linked(record, [written]))
        return any(found.path in (keep.path, drop.path) for found in named)

    own = set(filter(is_own, [*keep.distinct_from, *drop.distinct_from]))
    workspace.draft.edit(keep.path, partial(_merged, dropped=dropped, drop=drop, own=own))
    workspace.draft.delete(drop.path)
    relinking.repoint(workspace, drop, keep.path)


def _merged(text: str, dropped: Document, drop: Record, own: set[str]) -> str:
    if own.intersection(apart := Document(text).values("distinct_from")):
        text = header.set_value(text, "distinct_from", [name for name in apart if name not in own])
    text, unplaced = _with_header(text, dropped, drop, own)
    for section in dropped.sections:
        text = _with_section(text, dropped, section)
    if unplaced or plain_words(drop.title) not in plain_words(text):
        facts = header.render(unplaced).removeprefix("---\n").removesuffix("---\n")
        note = f"Merged from “{markup.inline(drop.title)}”"
        note = f"## {note}\n\nIts frontmatter also said:\n\n```yaml\n{facts}```" if facts else f"{note}."
        text = Document(text).appended(note)
    return text


def _with_header(text: str, dropped: Document, drop: Record, own: set[str]) -> tuple[str, dict[str, Any]]:
    """Lists are joined and missing keys added. Returns also the values that the kept file has otherwise."""
    unplaced = {}
    meta = {key: value for key, value in dropped.meta.items() if value and key != "title"}
    if drop.date and drop.source and drop.source not in text:
        # The same lesson was learned in another conversation, and harvesting that one again must add nothing.
        meta["recurred"] = [f"{drop.date} {meta.pop('source')}", *drop.recurred]
    for key, value in meta.items():
        kept = Document(text)
        family = next((keys for keys in _LISTS if key in keys), ())
        kept_key = next((each for each in family if each in kept.meta), key)
        is_plain = isinstance(value, str) or (isinstance(value, list) and all(isinstance(each, str) for each in value))
        try:
            if is_plain and (family or isinstance(value, list)):
                if items := _new_items(kept, family or (key,), [value] if isinstance(value, str) else value, own):
                    text = header.extend_list(text, kept_key, items)
            elif isinstance(value, str) and key not in kept.meta and key not in (*common.DATE_KEYS, "status"):
                text = header.set_value(text, key, value)
            elif kept.meta.get(key) != value:
                unplaced[key] = value
        except header.SpliceError:
            unplaced[key] = value
    return text, unplaced


def _new_items(kept: Document, keys: tuple[str, ...], items: list[str], own: set[str]) -> list[str]:
    present = kept.values(*keys)
    if keys[0] in ("tags", "paths"):
        present, items = common.comma_separated(present), common.comma_separated(items)
    comparable = str.casefold if keys[0] == "tags" else one_line
    known = {"", *map(comparable, present), *(own if keys[0] == "distinct_from" else ())}
    return [item for item in dict.fromkeys(item.strip() for item in items) if comparable(item) not in known]


def _with_section(text: str, dropped: Document, section: Section) -> str:
    kept = Document(text)
    target = _counterpart(kept, dropped, section)
    blocks = _new_blocks(kept, dropped, section, is_placed=target is not None)
    added, last = "", None
    for block in blocks:
        follows = last and (last[-1].number + 1 == block[0].number or _in_one_list(last, block))
        added += ("\n" if follows else "\n\n") + "\n".join(line.text for line in block)
        last = block
    if dropped.unclosed and last and not last[-1].prose and section is dropped.sections[-1]:
        added += f"\n{dropped.unclosed}"
    if target is None:
        is_parent = len(dropped.with_subsections(section)) > 1
        heading = f"{'#' * max(section.level, 2)} {section.heading}"
        return _under_parent(kept, dropped, section, heading + added) if added or is_parent else text
    if not added:
        return text
    ending = list(_blocks(target))[-1:]
    if ending and _in_one_list(ending[0], blocks[0]):
        added = added[1:]
    return _inserted(kept, target, added)


def _new_blocks(kept: Document, dropped: Document, section: Section, is_placed: bool) -> list[list[Line]]:
    """What a section of the dropped file says and the kept file does not."""
    blocks = list(_blocks(section))
    # “Raise the timeout” as a fix is not “Raise the timeout” as a failed attempt.
    places = [each for each in kept.sections if _has_failed(kept, each) == _has_failed(dropped, section)]
    present = {_comparable(block) for each in places for block in _blocks(each)}
    is_new = [_comparable(block) not in present for block in blocks]
    if not is_placed and (any(is_new) or not roles.role_of(section.heading)):
        return blocks  # under “Rollback” or “On macOS” the same words say something else
    for position, block in enumerate(blocks[:-1]):
        if block[-1].text.rstrip("*_ ").endswith(":") and not _ITEM.match(blocks[position + 1][0].text):
            # One makes no sense alone.
            is_new[position] = is_new[position + 1] = is_new[position] or is_new[position + 1]
    return [block for block, new in zip(blocks, is_new, strict=True) if new]


def _parent(document: Document, section: Section) -> Section | None:
    above = document.sections[: document.sections.index(section)]
    parent = next((each for each in reversed(above) if 1 < each.level < section.level), None)
    return None if parent is document.title_section else parent


def _under_parent(kept: Document, dropped: Document, section: Section, new: str) -> str:
    target = _counterpart(kept, dropped, parent) if (parent := _parent(dropped, section)) else None
    return _inserted(kept, kept.with_subsections(target)[-1], f"\n\n{new}") if target else kept.appended(new)


def _inserted(kept: Document, section: Section, added: str) -> str:
    if section is kept.sections[-1] and kept.unclosed:
        return kept.appended(added.strip("\n"))
    position = kept.end_of(section)
    if section.heading_line and not section.text and not section.heading_line.text.lstrip().startswith("#"):
        position = next(line.end for line in kept.lines if line.start > position)  # below its underline
    if position == kept.body_start:
        added = added.lstrip("\n") + "\n\n"
    return kept.replaced(position, position, added)


def _counterpart(kept: Document, dropped: Document, section: Section) -> Section | None:
    """The kept file's section with the same heading, or else with the same role."""
    if not section.level or section is dropped.title_section:
        return kept.title_section or kept.sections[0]
    role, words = roles.role_of(section.heading), plain_words(section.heading)
    peers = [each for each in kept.sections[1:] if each is not kept.title_section]
    if parent := _parent(dropped, section):
        peers = kept.with_subsections(above)[1:] if (above := _counterpart(kept, dropped, parent)) else []
    named = [each for each in peers if plain_words(each.heading) == words]
    # A longer heading says something of its own, so it is kept.
    alike = [each for each in peers if role and roles.role_of(each.heading) == role and words.count(" ") < 3]
    return next((each for each in [*named, *alike] if _depth(kept, each) == _depth(dropped, section)), None)


def _depth(document: Document, section: Section) -> int:
    return section.level - min(each.level for each in document.sections[1:] if each is not document.title_section)


def _has_failed(document: Document, section: Section) -> bool:
    return section is not document.title_section and roles.role_of(section.heading) == "failed_attempts"


def _blocks(section: Section) -> Iterator[list[Line]]:
    """Paragraphs, code blocks, and bullets with all that is indented under them. Numbered steps stay together."""
    block: list[Line] = []
    blanks: list[Line] = []
    for line in section.lines:
        if line.prose and not line.text.strip():
            blanks.append(line)
            continue
        is_next_step = block and line.prose and _STEP.match(line.text) and _STEP.match(block[0].text)
        if block and not is_next_step and not (line.text[:1].isspace() and _ITEM.match(block[0].text)):
            in_code = not line.prose and not block[-1].prose
            if blanks or (not in_code and (line.prose != block[-1].prose or _ITEM.match(line.text))):
                yield block
                block = []
        block += [*blanks, line] if block else [line]
        blanks = []
    if block:
        yield block


def _comparable(block: list[Line]) -> str:
    """Prose may be wrapped and bulleted otherwise; in code every space counts."""
    text = "\n".join(line.text for line in block)
    item = _ITEM.match(text)
    return one_line(text[item.end() if item else 0 :]) if all(line.prose for line in block) else text


def _in_one_list(one: list[Line], other: list[Line]) -> bool:
    mine, theirs = _ITEM.match(one[0].text), _ITEM.match(other[0].text)
    return one[-1].prose and bool(mine and theirs and mine[1] == theirs[1] and mine[1] in "-*+")


def _with_links_from(document: Document, old_file: str, new_file: str) -> str:
    """The text with its relative links as they must read in another folder."""

    def moved(found: re.Match[str]) -> str:
        if not found[2] or re.match(r"[A-Za-z][\w+.-]*:|[/#]", found[2]):
            return found[0]
        target = posixpath.normpath(posixpath.join(posixpath.dirname(old_file), found[2]))
        new = posixpath.relpath(target, posixpath.dirname(new_file))
        return found.string[found.start() : found.start(2)] + new + found.string[found.end(2) : found.end()]

    text = document.text
    if posixpath.dirname(old_file) != posixpath.dirname(new_file):
        for line in reversed([line for line in document.lines if line.prose]):
            for found in reversed([*markup.links(line.text), *_DEFINITION.finditer(line.text)]):
                start, end = line.start + found.start(), line.start + found.end()
                text = text[:start] + moved(found) + text[end:]
    return text
