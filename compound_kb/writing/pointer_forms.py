"""The wording of the pointer block: a record or a topic, at each level of detail."""

import posixpath
import re
import shlex
from collections import Counter
from collections.abc import Iterable
from functools import cache
from heapq import nsmallest
from itertools import chain
from operator import attrgetter

from compound_kb.records import markup
from compound_kb.records.decisions.names import place_of
from compound_kb.records.record import Record
from compound_kb.search.terms import STOP_WORDS, terms
from compound_kb.text import printable, shorten

_WHEN_LENGTH = 120
_SYMPTOM_LENGTH = 70
_CUE_LENGTH = 85
_RECORDS_TO_A_KEYWORD = 8
_NUMBER_OR_DATE = re.compile(r"(?:(?:[A-Za-z]+[-_]){0,3}?\d{2,}[-_. ])(?:\d\d[-_]){0,2}(?!mdc?$)|\d[-_]")
_LIKE_AN_ERROR = re.compile(r"[a-z](Error|Exception)\b|(?i:\b(error|fatal|panic)\b\S{0,80}:)|\bE[A-Z]{4,}\b")
_KEYWORD = re.compile(r"[^\W\d_][\w-]{2,24}")
_TOO_GENERAL = frozenset(
    terms("use add fix make new support issue pattern critical best practice via adopt keep adr decision")
)


def in_order(records: Iterable[Record]) -> list[Record]:
    """By the words of their names. By number or date, every branch would add its line at the same spot."""
    return sorted(records, key=lambda record: (_parts_of_name(record)[1].lower(), record.path))


def topic_of(record: Record) -> str:
    return _plain_topic(record.topic) if record.kind in ("solution", "checklist") else ""


@cache
def _plain_topic(written: str) -> str:
    """Without a remark in brackets. A topic with no letter or digit is none."""
    topic = (written.partition(" (")[0] or written).lower()
    return topic if any(map(str.isalnum, topic)) else ""


def folder_of(record: Record) -> str:
    """A skill's or a decision's own folder is part of its name, and so is the file that an entry is in."""
    if record.kind == "decision":
        return posixpath.dirname(place_of(record.path).folder or record.file)
    return record.path.rsplit("/", 2 if record.kind == "skill" else 1)[0]


def with_paths(topic: str, records: list[Record], symptoms: bool = True) -> str:
    return "\n\n".join([bold(topic), *(_line(record, symptoms) for record in in_order(records))])


def _line(record: Record, symptoms: bool) -> str:
    when = _scoped(record, shorten(_when(record) or markup.prose(record.title), _WHEN_LENGTH))
    if symptoms and _symptom(record).lower() not in when.lower():
        when += f" (“{shorten(_symptom(record), _SYMPTOM_LENGTH)}”)"
    return f"- {markup.list_item(markup.memory_line(when + _caution(record)))} → {code(record.path)}"


def named(record: Record, length: int | None = None) -> str:
    """The file's name, which says much of what its title does. One that is cut ends in `*`, and works as a glob."""
    mark, words = _parts_of_name(record)
    if length and len(words) > length:
        kept = re.findall(r"[-_]*[^-_]+", words[: length + 1])
        while len(kept) > 1 and (len("".join(kept)) > length or kept[-1].strip("-_") in STOP_WORDS):
            kept.pop()
        words = "".join(kept) + "*"
    plain = re.fullmatch(r"[^\W_][\w./-]*\*?", mark + words)
    return f"- {mark + words if plain else code(mark + words)}{_caution(record)}"


def with_cue(record: Record) -> str:
    """The name, and the best hint at when to read the file that the name does not give already."""
    said = set(terms(_parts_of_name(record)[1]))
    cues = [
        shorten(_when(record), _CUE_LENGTH),
        f"“{shorten(_symptom(record), _CUE_LENGTH)}”",
        shorten(markup.prose(record.title), _CUE_LENGTH),
        "" if record.kind == "solution" else shorten(record.gist, _CUE_LENGTH),  # a fix makes no sense out of context
    ]
    cue = _scoped(record, next((cue for cue in cues if len(set(terms(cue)) - said) > 1), ""))
    return f"{named(record)}: {markup.memory_line(cue)}" if cue else named(record)


def need_of_cue(record: Record) -> tuple[bool, bool, int, str]:
    """Lowest first: rules, which are no use without their paths, and then the names that say least."""
    telling_words = len(set(terms(_parts_of_name(record)[1])) - _TOO_GENERAL)
    return record.kind != "rule", bool(_caution(record)), telling_words, record.path


def _parts_of_name(record: Record) -> tuple[str, str]:
    name = record.path.removeprefix(f"{folder_of(record)}/")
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


def collapsed(topic: str, records: list[Record], share: int) -> str:
    """What the topic is about, and a command that finds its files."""
    # The count of words moves in steps, so that one more record seldom changes the line.
    words = _keywords(records, min(8 if len(records) < 30 else 120, max(share // 160 * 8, 4)))
    spellings = {(record.kind, record.topic): record for record in records}
    if all(topic_of(record) == topic for record in spellings.values()):
        # Signs may be quoted or escaped in the file, so only letters and digits are sought.
        spelled = re.sub(r"^\W+|\W+$", "", records[0].topic.partition(" (")[0] or topic)
        pattern = re.sub(r"[^\w/-]+", ".*", spelled)
        how = grep(f"-rilE '^\\W*(area|module)?\\W*{pattern}'", _common_folder(records))
    else:
        how = grep("-ril WORD", _common_folder(records))
    caution = "; check a file's status before you follow it" if records[0].kind == "decision" else ""
    return f"{bold(topic)} ({markup.memory_line(', '.join(sorted(words)))}): {how}{caution}"


def bold(topic: str) -> str:
    return f"**{markup.memory_line(topic)}**"


def _caution(record: Record) -> str:
    return f" ({record.status})" if record.status in ("proposed", "stale") else ""


def _common_folder(records: list[Record]) -> str:
    places = {record.file if record.is_entry else record.path.rpartition("/")[0] for record in records}
    return posixpath.commonpath(places) or "."


def grep(arguments: str, *folders: str) -> str:
    return code(f"grep {arguments} {shlex.join(re.sub('^-', './-', folder) for folder in folders)}")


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
