"""Reading a transcript of any known format."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from compound_kb.errors import KbError
from compound_kb.transcripts import claude_code, codex, plain_text, specstory
from compound_kb.transcripts.events import Transcript
from compound_kb.transcripts.lines import lines_of
from compound_kb.transcripts.recorder import Recorder

OPENING_LINES = 20
OPENING_CHARACTERS = 4_000_000


class Format(NamedTuple):
    name: str
    recognises: Callable[[list[str]], bool]  # given the first lines that are not blank
    read: Callable[[Iterable[str], Recorder], None]
    suffixes: tuple[str, ...] = ()  # for a format that its content cannot prove


FORMATS = (
    Format("codex", codex.recognises, codex.read),
    Format("claude-code", claude_code.recognises, claude_code.read),
    Format("specstory", specstory.recognises, specstory.read),
    Format("text", plain_text.recognises, plain_text.read, plain_text.SUFFIXES),
)


def read(path: Path, root: str) -> Transcript:
    """The conversation in a file, redacted, with paths relative to the project at `root`."""
    format, lines = _recognised(path)
    recorder = Recorder(path, format.name, root)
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
    raise KbError(
        f"{path} is in no format that kb reads. "
        "Name a Claude Code, Codex or SpecStory transcript, or notes in a UTF-8 .md or .txt file."
    )
