"""The wording of the pointer block: a record or a topic, at each level of detail."""

import posixpath
import re
import shlex
import textwrap
from collections import Counter, defaultdict
from functools import cache
from heapq import nsmallest
from itertools import chain
from operator import attrgetter
from zlib import crc32

from compound_kb.records import markup, tidy
from compound_kb.records.decisions.names import place_of
from compound_kb.records.record import Record
from compound_kb.repo.layout import Layout
from compound_kb.search.terms import STOP_WORDS, terms
from compound_kb.text import printable, shorten

_WHEN_LENGTH = 120
_SYMPTOM_LENGTH = 70
_CUE_LENGTH = 78
_RECORDS_TO_A_KEYWORD = 8
_NUMBER_OR_DATE = re.compile(r"(?:(?:[A-Za-z]+[-_]){0,3}?\d{2,}[-_. ])(?:\d\d[-_]){0,2}(?!mdc?$)|\d[-_]")
_LIKE_AN_ERROR = re.compile(r"[a-z](Error|Exception)\b|(?i:\b(error|fatal|panic)\b\S{0,80}:)|\bE[A-Z]{4,}\b")
_KEYWORD = re.compile(r"[^\W\d_][\w-]{2,24}")
_TOO_GENERAL = frozenset(
    terms("use add fix make new support issue pattern critical best practice via adopt keep adr decision")
)


def hash_of(record: Record) -> int:
    """Of its name's words alone, so that a decision keeps its place when it is renumbered."""
    return crc32(_parts_of_name(record)[1].encode())


def topic_of(record: Record) -> str:
    return _plain_topic(record.topic) if record.kind in ("solution", "checklist") else ""


@cache
def _plain_topic(written: str) -> str:
    """Without a remark in brackets. A topic with no letter or digit is none."""
    topic = (written.partition(" (")[0] or written).lower()
    return topic if any(map(str.isalnum, topic)) else ""


def in_full(record: Record) -> str:
    when = _scoped(record, shorten(_when(record) or markup.prose(record.title), _WHEN_LENGTH))
    if _symptom(record).lower() not in when.lower():
        when += f" (“{shorten(_symptom(record), _SYMPTOM_LENGTH)}”)"
    return by_path(record) + _below(": ".join(filter(None, [topic_of(record), when])))


def with_cue(record: Record) -> str:
    """The path, and the best hint at when to read the file that its name does not give already."""
    said = set(terms(_parts_of_name(record)[1]))
    cues = [
        shorten(_when(record), _CUE_LENGTH),
        f"“{shorten(_symptom(record), _CUE_LENGTH - 2)}”",
        shorten(markup.prose(record.title), _CUE_LENGTH),
        "" if record.kind == "solution" else shorten(record.gist, _CUE_LENGTH),  # a fix makes no sense out of context
    ]
    return by_path(record) + _below(_scoped(record, next((c for c in cues if len(set(terms(c)) - said) > 1), "")))


def by_path(record: Record) -> str:
    return f"- {record.path}{_caution(record)}"


def by_name(record: Record, length: int | None = None) -> str:
    """The file's name, which says much of what its title does. One that is cut ends in `*`, and works as a glob."""
    mark, words = _parts_of_name(record)
    if length and len(words) > length:
        kept = re.findall(r"[-_]*[^-_]+", words[: length + 1])
        while len(kept) > 1 and (len("".join(kept)) > length or kept[-1].strip("-_") in STOP_WORDS):
            kept.pop()
        words = "".join(kept) + "*"
    return f"- {mark}{words}{_caution(record)}"


def _below(hint: str) -> str:
    lines = textwrap.wrap(markup.memory_line(hint), 78, break_long_words=False, break_on_hyphens=False)
    return "".join(f"\n  {line}" for line in lines)


def need_of_cue(record: Record) -> tuple[bool, bool, int, str]:
    """Lowest first: rules, which are no use without their paths, and then the names that say least."""
    telling_words = len(set(terms(_parts_of_name(record)[1])) - _TOO_GENERAL)
    return record.kind != "rule", bool(_caution(record)), telling_words, record.path


def name_of(path: str) -> str:
    """A decision's own folder is part of its name, and so is the file that an entry is in."""
    folder, _, name = path.rpartition("/")
    own = folder.rpartition("/")[2]
    is_plain = own.isalpha() and "." in name  # most are, and this is asked of every record
    return name if is_plain or not place_of(path).folder else f"{own}/{name}".lstrip("/")


def _parts_of_name(record: Record) -> tuple[str, str]:
    """A skill's own folder is part of its name."""
    name = "/".join(record.path.split("/")[-2:]) if record.kind == "skill" else name_of(record.path)
    mark = _NUMBER_OR_DATE.match(name)
    return (mark[0], name[mark.end() :]) if mark else ("", name)


def _when(record: Record) -> str:
    return "" if record.kind == "decision" else record.when


def _scoped(record: Record, when: str) -> str:
    if record.kind != "rule" or not record.paths:
        return when
    return ": ".join(filter(None, [f"Editing {', '.join(map(code, record.paths[:3]))}", when]))


def _symptom(record: Record) -> str:
    """An agent has the error's own words before it, so those are preferred to a description."""
    if record.source or record.recurred:
        return ""  # harvested from a tool's output, perhaps unread, and a memory file speaks with authority
    return printable(next(filter(_LIKE_AN_ERROR.search, record.symptoms), "".join(record.symptoms[:1])))


def places(records: list[Record], layout: Layout) -> list[str]:
    """The folders that hold these records: one for each decision log, and one for the rest."""
    by_log = defaultdict(set)
    for folder in {record.file if record.is_entry else record.path.rpartition("/")[0] for record in records}:
        by_log[layout.log_of(folder)].add(folder)
    return sorted(posixpath.commonpath(folders) or "." for folders in by_log.values())


def as_a_place(store: str, layout: Layout) -> str:
    return store if layout.is_one_file(store) else f"{store}/"


def summary(topic: str, records: list[Record], keywords: int, layout: Layout, room: int) -> str:
    """What a topic's records are about, and where they lie, which may take `room` bytes. They come oldest first."""
    # Only the oldest count, and their number moves in steps, so that a new record seldom changes the words.
    settled = records[: 1 << max((len(records) - 1).bit_length() - 1, 0)]
    homes = [as_a_place(folder, layout) for folder in places(records, layout)]
    where = ", ".join(homes)
    if len(homes) > 1 and len(where.encode()) > room:
        where = "the decision logs that `kb status` lists"
    caution = "; check a file's status before you follow it" if records[0].kind == "decision" else ""
    words = ", ".join(sorted(_keywords(settled, keywords)))
    return f"+ more in {where}" + _below(f"{topic}: {words}{caution}")


def _caution(record: Record) -> str:
    return f" ({record.status})" if record.status in ("proposed", "stale") else ""


def as_a_search(folders: list[str], room: int) -> str:
    """In place of a list: a command that searches these folders, or all markdown if naming them takes too much room."""
    named = code(f"grep -ril WORD {shlex.join(re.sub('^-', './-', folder) for folder in folders)}")
    line = tidy.after("", f"Lessons and decisions: {named}")
    return line if len(line.encode()) <= room else "Lessons and decisions: `git grep -il WORD '*.md'`"


def _keywords(records: list[Record], count: int) -> list[str]:
    """The words that most titles and tags share, commonest first.

    A large topic is judged by a sample, drawn by fingerprint so that one more record seldom changes it.
    """
    sample = nsmallest(count * _RECORDS_TO_A_KEYWORD, records, key=attrgetter("fingerprint"))
    texts = (" ".join(record.tags or [record.title]).lower() for record in sample)
    tally = Counter(chain.from_iterable(map(set, map(_KEYWORD.findall, texts))))
    chosen: dict[str, str] = {}
    for word in sorted(tally.keys() - STOP_WORDS, key=lambda word: (-tally[word], -len(word), word)):
        if len(chosen) == count:
            break
        if not _TOO_GENERAL.issuperset(terms(word)):
            chosen.setdefault(" ".join(terms(word)), word)
    return list(chosen.values())


def code(text: str) -> str:
    text = re.sub(r"<(?=!--)", "&lt;", text)
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"`{text}`" if fence == "`" else f"{fence} {text} {fence}"
