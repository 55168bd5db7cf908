"""The commits that are known to belong to a lesson. Nearness in time, or a file in common, is no evidence."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from compound_kb import shell
from compound_kb.clients import reading
from compound_kb.errors import KbError
from compound_kb.records.record import Record
from compound_kb.repo.repository import Repo

_ID = re.compile(r"(?<![\w-])[0-9a-f]{7,64}(?![\w-])")
_BLAMES = re.compile(r"(?i)\b(?:introduc|broke|caus|regress|since|began|started)")
_CREDITS = re.compile(r"(?i)\b(?:fix|resolv|solv|mend)")
_COMMITTED = re.compile(r"(?m)^\[[^\]\n]+ ([0-9a-f]{7,64})\] ")


def find(repo: Repo, lesson: Record, transcripts: Iterable[Path]) -> dict[str, str]:
    """Each with a sentence on how it is known. `transcripts` are those of the conversation that taught the lesson."""
    found: dict[str, str] = {}
    text = lesson.title if lesson.is_line else repo.read(lesson.file)
    for names, evidence in (
        (_named_in(text), "The lesson names"),
        (_made_in(repo, transcripts), "The lesson's conversation made"),
    ):
        for name in dict.fromkeys(names):
            commit = repo.git.commit(name)
            if commit.startswith(name) and repo.git.commit(f"{commit}^"):
                found.setdefault(commit, f"{evidence} the commit {commit[:8]}.")
    return found


def _named_in(text: str) -> Iterator[str]:
    """But not one that is blamed for the mistake, since a guard drafted from it would refuse the cure."""
    for clause in re.split(r"[.;,] |\n| and ", text):
        if _CREDITS.search(clause) or not _BLAMES.search(clause):
            yield from _ID.findall(clause)


def _made_in(repo: Repo, transcripts: Iterable[Path]) -> Iterator[str]:
    for path in transcripts:
        with suppress(KbError):  # its client has deleted it
            for event in reading.read(path, repo.root, prose=False).events:
                if event.role == "command" and (printed := _COMMITTED.findall(event.text)):
                    programs = shell.programs(event.command)
                    if any(program.name == "git" and "commit" in program.words for program in programs):
                        yield from printed
