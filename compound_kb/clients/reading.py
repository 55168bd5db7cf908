"""Reading a transcript of any known format."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from compound_kb.errors import KbError
from compound_kb.tables import load
from compound_kb.tables.clients import CLIENTS, Client
from compound_kb.transcripts import plain_text, specstory
from compound_kb.transcripts.events import Transcript
from compound_kb.transcripts.lines import lines_of
from compound_kb.transcripts.project import Project
from compound_kb.transcripts.recorder import Recorder

OPENING_LINES = 20
OPENING_CHARACTERS = 4_000_000


class Format(NamedTuple):
    name: str
    recognises: Callable[[list[str]], bool]  # given the first lines that are not blank
    read: Callable[[Iterable[str], Recorder], None]
    find: Callable[[Project], Iterable[Path]] = lambda project: ()
    suffixes: tuple[str, ...] = ()  # for a format that its content cannot prove


def _format_of(client: Client) -> Format:
    functions = (load(f"{client.transcripts}:{name}") for name in ("recognises", "read", "find"))
    return Format(client.transcript_format, *functions)


FORMATS = (
    *map(_format_of, reversed(CLIENTS)),
    Format("specstory", specstory.recognises, specstory.read, specstory.find),
    Format("text", plain_text.recognises, plain_text.read, suffixes=plain_text.SUFFIXES),
)


def read(path: Path, root: str, prose: bool = True) -> Transcript:
    """The conversation in a file, redacted, with paths relative to the project at `root`.

    Without `prose`, the agent's own words and the names of files are left out, which is quicker.
    """
    format, lines = _recognised(path)
    recorder = Recorder(path, format.name, root, prose)
    format.read(lines, recorder)
    events = recorder.transcript.events
    recorder.identify(events[0].id if events else path.name)
    return recorder.transcript


def _recognised(path: Path) -> tuple[Format, Iterator[str]]:
    """The format, and every line of the file. It is opened once, since it may be a pipe."""
    lines = lines_of(path)
    seen, opening = deque[str](), list[str]()
    for line in lines:
        seen.append(line)
        if line.strip():
            opening.append(line)
            if len(opening) == OPENING_LINES or sum(map(len, opening)) > OPENING_CHARACTERS:
                break
    if not opening:
        raise KbError(f"{path} is empty. Name a transcript, or a file of notes.")
    for format in FORMATS:
        if (not format.suffixes or path.suffix.lower() in format.suffixes) and format.recognises(opening):
            return format, chain((seen.popleft() for _ in range(len(seen))), lines)
    titles = ", ".join(client.title for client in CLIENTS)
    raise KbError(
        f"{path} is in no format that kb reads. "
        f"Name a {titles} or SpecStory transcript, or notes in a UTF-8 .md or .txt file."
    )
