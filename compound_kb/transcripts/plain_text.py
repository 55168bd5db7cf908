"""Text that a person saved: a pasted chat, or notes with one lesson to a bullet, section or paragraph."""

import re
from collections.abc import Iterable, Iterator
from io import StringIO
from pathlib import Path

from compound_kb.errors import KbError
from compound_kb.transcripts import speech
from compound_kb.transcripts.recorder import Recorder

SUFFIXES = ("", ".md", ".markdown", ".txt", ".text", ".log", ".rst")
MAX_CHARACTERS = 2_000_000  # only the whole text tells a chat from notes, so it cannot be streamed
_PEOPLE = "user|human|me|you"
_AGENTS = "assistant|agent|ai|claude|codex|chatgpt|gemini|copilot|cursor"
_SPEAKER = re.compile(
    rf"(?im)^(?:#+ )?\**(?:({_PEOPLE})|{_AGENTS})(?:(?: said)?\**:\**[ \t]*|\**[ \t]*$)",
)
_HEADING = re.compile(r"#{1,6} ")
_ITEM = re.compile(r"(?:[-*+•]|\d{1,3}[.)]) +")
_INTRODUCES_LESSONS = re.compile(r"(?i)\b(?:lessons|learn\w+|rules|conventions|gotchas|remember)\b")
_PART_NAMES = (
    "problem|symptoms?|error|issue|mistake|(?:root )?cause|why|fix|solution|verify"
    "|rule|lesson|prevention|context|decision|consequences"
)
PART_LABEL = re.compile(rf"(?im)^(?:[-*+] |#+ )?\**({_PART_NAMES})\**(?::\**[ \t]*|[ \t]*$)")


def recognises(opening: list[str]) -> bool:
    return not opening[0].lstrip().startswith(("{", "[{", '["')) and not any("\0" in line for line in opening)


def read(lines: Iterable[str], recorder: Recorder) -> None:
    text = speech.without_injected(_whole(lines, recorder.transcript.path))
    speakers = list(_SPEAKER.finditer(text))
    if not any(speaker[1] and (":" in speaker[0] or len(speakers) > 1) for speaker in speakers):
        for note in _notes(text):
            recorder.identify(" ".join(note.split()))
            recorder.say("note", "", note)
        return
    ends = [speaker.start() for speaker in speakers[1:]] + [len(text)]
    turns = [(speaker[1], text[speaker.end() : end].strip()) for speaker, end in zip(speakers, ends, strict=True)]
    recorder.identify(" ".join(word for _, said in turns[:2] for word in said.split()))
    for person, said in turns:
        if person:
            recorder.user("", said)
        else:
            recorder.say("agent", "", said)


def _whole(lines: Iterable[str], path: Path) -> str:
    text = StringIO()
    for line in lines:
        if text.tell() + len(line) > MAX_CHARACTERS:
            raise KbError(
                f"{path} has more than {MAX_CHARACTERS:,} characters, the most that kb reads of plain text. "
                "Split it into smaller files."
            )
        text.write(line)
    return text.getvalue()


def _sections(text: str) -> Iterator[tuple[str, list[str]]]:
    heading, body, fenced = "", list[str](), False
    for line in re.sub(r"(?s)\A\s*---\n\w+:.{0,4000}?\n---\n", "", text).split("\n"):
        fenced ^= line.lstrip().startswith("```")
        if not fenced and _HEADING.match(line) and not PART_LABEL.match(line):
            yield heading, body
            heading, body = line, []
        else:
            body.append(line)
    yield heading, body


def _notes(text: str) -> Iterator[str]:
    """A section that has labelled parts or no list is one note, under its heading. Otherwise each item is one."""
    for heading, body in _sections(text):
        whole = "\n".join(body).strip()
        labels = [label.lower() for label in PART_LABEL.findall(whole)]
        has_parts = len(labels) > 1 and len(set(labels)) == len(labels)
        is_prose = heading.startswith("##") and not any(map(_ITEM.match, body))
        is_procedure = (
            heading.startswith("##") and whole.startswith("1.") and re.search(r"(?i)how to|steps|checklist", heading)
        )
        if whole and (has_parts or is_prose or is_procedure):
            yield f"{heading}\n{whole}".strip()
        else:
            yield from _items(body)


def _introduces_points(paragraph: list[str]) -> bool:
    """The items under "For release notes:" mean nothing without that line, so they stay with it."""
    return any(line.rstrip("* ").endswith(":") and not _INTRODUCES_LESSONS.search(line) for line in paragraph)


def _items(lines: list[str]) -> Iterator[str]:
    item, fenced, after_blank, is_paragraph = list[str](), False, False, False
    for line in lines:
        marker = _ITEM.match(line)
        unindented = line[:1].strip() and not line.startswith("```")
        label = PART_LABEL.match(line)
        continues = label and not any(earlier.startswith(label[0]) for earlier in item) and not marker
        is_sub_point = marker and is_paragraph and _introduces_points(item)
        if item and not (fenced or continues or is_sub_point) and (marker or (after_blank and unindented)):
            yield "\n".join(item)
            item = []
        fenced ^= line.lstrip().startswith("```")
        after_blank = not line.strip()
        if not after_blank:
            is_paragraph = is_paragraph if item else not marker
            item.append(line[marker.end() :] if marker and not item else line)
    if item:
        yield "\n".join(item)
