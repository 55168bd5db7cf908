"""Cursor's agent transcripts. They have the turns and the tool calls, but no results, ids or folder."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from compound_kb.tables.clients import BY_NAME
from compound_kb.transcripts import memory_edits, speech
from compound_kb.transcripts.lines import Json, Records, as_object, as_text, blocks, text_in
from compound_kb.transcripts.project import Project
from compound_kb.transcripts.recorder import Recorder


def find(project: Project) -> Iterator[Path]:
    """Only the folder's name tells the project. A longer name may be a sibling's, so subfolders are not looked for."""
    names = {_slug(str(tree)) for tree in (project.root, *project.trees)}
    for folder in (BY_NAME["cursor"].personal_folder() / "projects").glob("*/agent-transcripts"):
        if _slug(folder.parent.name) in names:
            yield from folder.glob("*.jsonl")
            yield from folder.glob("*/*.jsonl")  # those of subagents lie a folder deeper


def _slug(path: str) -> str:
    return re.sub(r"[\W_]+", "-", path).strip("-")


def recognises(opening: list[str]) -> bool:
    return any(
        record.get("role") in ("user", "assistant") and "type" not in record and as_object(record.get("message"))
        for record in Records(opening)
    )


def read(lines: Iterable[str], recorder: Recorder) -> None:
    recorder.identify(recorder.transcript.path.stem)
    records = Records(lines)
    for record in records:
        content = as_object(record.get("message")).get("content")
        if record.get("role") == "user":
            text = text_in(content)
            recorder.user("", speech.between(text, "user_query") or text)
        elif record.get("role") == "assistant":
            recorder.say("agent", "", text_in(content))
            for block in blocks(content):
                _tool(recorder, block)
    recorder.transcript.cut_off = records.cut_off


def _tool(recorder: Recorder, block: Json) -> None:
    """Commands are left out: without its result, one that failed would pass for a fix."""
    name, given = block.get("name"), as_object(block.get("input"))
    path = as_text(given.get("path"))
    if name in ("Read", "ReadFile"):
        recorder.touch("read", "", [path])
    elif name in ("Write", "StrReplace"):
        before, after = as_text(given.get("old_string")), as_text(given.get("new_string") or given.get("contents"))
        recorder.edit("", [path], lambda _: memory_edits.new_lines(before, after))
    elif name == "ApplyPatch":
        diffs = memory_edits.diffs_in_patch(as_text(block.get("input")))
        recorder.edit("", diffs, lambda path: memory_edits.added_by_diff(diffs[path]))
