"""The files as an editing tool would leave them."""

from __future__ import annotations

import os

from compound_kb.clients.event import Event
from compound_kb.guards.subjects import Change, File, as_text


def planned(event: Event) -> Change:
    if event.patch:
        return Change(_patched(event), event.paths)
    path, given = event.paths[0], event.input
    before = _stored(event, path)
    text = before.text
    if "content" in given:
        text = _text(given["content"])
    elif "new_source" in given:
        text += f"\n{_text(given['new_source'])}"
    elif "new_string" not in given and "edits" not in given:
        return Change([])
    for edit in given.get("edits") or [given]:
        if isinstance(edit, dict) and "new_string" in edit:
            old, new = _text(edit.get("old_string")), _text(edit["new_string"])
            count = -1 if edit.get("replace_all") else 1
            text = text.replace(old, new, count) if old and old in text else _appended(text, old, new)
    return Change([File(path, text, [before])])


def _text(given: object) -> str:
    return str(given or "").removeprefix("\ufeff").replace("\r\n", "\n")


def _with_hunk(text: str, old: str, new: str) -> str:
    """A hunk names whole lines."""
    before, found, after = f"\n{text}\n".partition(f"\n{old}\n")
    return f"{before}\n{new}\n{after}"[1:-1] if old and found else _appended(text, old, new)


def _appended(text: str, old: str, new: str) -> str:
    """Tools match more loosely than we do. If the place is not found, the new lines still have to be judged."""
    kept = set(old.split("\n"))
    added = "\n".join(line for line in new.split("\n") if line not in kept)
    return f"{text}\n{added}" if text else new


def _stored(event: Event, path: str) -> File:
    whole = os.path.join(event.location.root, path)
    if not os.path.isfile(whole):
        return File(path, "")
    with open(whole, "rb") as file:
        return File(path, as_text(file.read()))


def _patched(event: Event) -> list[File]:
    """Codex's format: a `*** Update File: path` line, and then hunks that open with `@@`."""
    files: list[File] = []
    file = None
    for part in f"\n{_text(event.patch)}".split("\n*** "):
        heading, _, body = part.partition("\n")
        verb, _, name = heading.partition(": ")
        path = event.relative(name.strip()) if name else None
        if verb in ("Add File", "Update File") and path:
            before = _stored(event, path)
            file = File(path, before.text if verb == "Update File" else "", [before])
            files.append(file)
        elif verb == "Move to" and file and path:
            file.path = path
        elif verb != "End of File":
            file = None
        for hunk in f"\n{body}".split("\n@@") if file else ():
            lines = hunk.split("\n")[1:]
            old, new = ("\n".join(line[1:] for line in lines if line[:1] != sign) for sign in "+-")
            if file and old != new:
                file.text = _with_hunk(file.text, old, new)
    return files
