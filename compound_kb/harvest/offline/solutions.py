"""An error becomes a solution only if the agent stated its cause and cure, and the same command then passed."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from compound_kb import shell
from compound_kb.harvest.offline import explanations
from compound_kb.harvest.tool_words import ToolWords
from compound_kb.records.candidate import Candidate
from compound_kb.text import slugify
from compound_kb.transcripts import prose
from compound_kb.transcripts.events import Event
from compound_kb.transcripts.output import is_error_line
from compound_kb.wrappers import is_particular

MAX_SYMPTOMS = 2
MAX_PATHS = 6
MAX_COMMAND_CHARACTERS = 160  # a longer one is a script written for the occasion
PATIENCE = 40  # events, after which a pass says little about a failure

_PLUMBING = re.compile(r" 2>&1| \| tail\b[^&;|]*$")
_RUNNERS = r"(?:(?:npx|uvx|python3? -m|(?:uv|poetry) run) )*"
_PROGRAM = re.compile(rf"{_RUNNERS}(\S*(?: (?:run )?[a-z][a-z:-]*(?!\S))?)")
_ONLY_LOOKS = re.compile(
    r"(?:ls|cat|head|tail|wc|grep|rg|find|which|echo|pwd|sleep|ps|sed -n|git (?:status|diff|log|show))\b"
)
_SAYS_WHAT_IS_WRONG = re.compile(r"(?i)(?:error|exception|fatal|panic)\S*(?: \w+)?: +\S+ \S")
_IN_ANY_FAILURE = frozenset({"error", "errors", "failed", "fails", "test", "tests", "file", "code", "line"})
_CONTAINERS = frozenset({"src", "lib", "pkg", "app", "apps", "packages", "internal", "cmd", "source", "main", "java"})
_TEST_FOLDERS = frozenset({"test", "tests", "spec", "specs", "__tests__"})


@dataclass
class _Attempt:
    """What happened between two runs of a command."""

    said: list[str] = field(default_factory=list)
    edited: list[str] = field(default_factory=list)
    ran: list[str] = field(default_factory=list)

    @property
    def remedy(self) -> str:
        return next(filter(None, map(explanations.remedy_in, reversed(self.said))), "")


def solutions(events: Sequence[Event], start: int) -> Iterator[Candidate]:
    tool_words, written = ToolWords(events), set[str]()
    for position, event in enumerate(events):
        if event.role == "edit":
            written.update(event.paths)
        elif event.role == "command" and event.failed and _is_quotable(event.command):
            attempts, waited = _until_it_passes(event, events[position + 1 : position + 1 + PATIENCE])
            is_new = attempts and position + waited >= start
            if is_new and not _is_own_fault(event, attempts[-1], written):
                yield from _written_up(event, attempts, tool_words)


def _until_it_passes(failure: Event, later: Sequence[Event]) -> tuple[list[_Attempt], int]:
    """Nothing if the user or another error comes between, since a cause may then be about that."""
    attempts = [_Attempt()]
    for waited, event in enumerate(later, 1):
        reruns = event.role == "command" and _bare(event.command) == _bare(failure.command)
        if reruns and not event.failed:
            return attempts, waited
        if reruns and _symptoms(event) == _symptoms(failure):
            attempts.append(_Attempt())
        elif event.role == "human" or event.failed:
            break
        elif event.role == "agent":
            attempts[-1].said += prose.reply_sentences(event.text)
        elif event.role == "edit":
            attempts[-1].edited += event.paths
        elif event.role == "command" and not _ONLY_LOOKS.match(_main_call(event.command)):
            attempts[-1].ran.append(_bare(event.command))
    return [], 0


def _is_own_fault(failure: Event, cure: _Attempt, written: set[str]) -> bool:
    """Whether the error names a file that the task had written, or was cured in a file of the same language."""
    names = map(posixpath.basename, written)
    cured_in = {posixpath.splitext(path)[1] for path in cure.edited}
    return any(name in failure.text or posixpath.splitext(name)[1] in cured_in for name in names)


def _written_up(failure: Event, attempts: list[_Attempt], tool_words: ToolWords) -> Iterator[Candidate]:
    *in_vain, cure = attempts
    command, symptoms = _bare(failure.command), _symptoms(failure)
    stated = next(filter(explanations.cause_in, reversed(cure.said)), "")
    cause = explanations.cause_in(stated)
    paths = [path for path in dict.fromkeys(cure.edited) if not re.match(r"[/~]|\.\./|\w:", path)][:MAX_PATHS]
    fix = _fix(cure, paths)
    if not (symptoms and fix and _telling_words(cause) & _telling_words(" ".join([command, *symptoms]))):
        return
    if explanations.is_slip(" ".join([stated, *symptoms])):
        return
    check = _PROGRAM.findall(_main_call(command))[0]
    title = f"`{check}` fails because {explanations.headline(cause)}"
    if tool_words.has_run(title):  # a title reaches the memory file, and a tool's words must not
        return
    yield Candidate(
        "solution",
        title,
        problem=f"`{command}` failed.",
        symptoms=list(filter(is_particular, symptoms)),
        root_cause=prose.as_sentence(cause),
        fix=fix,
        failed_attempts=[f"{each.remedy} The error remained." for each in in_vain if each.edited and each.remedy],
        verify=f"`{command}` passes.",
        basis="observed",
        area=area_of(paths) if paths else slugify(check.split()[0]),
        tags=[slugify(check.split()[0])],
        paths=paths,
        evidence=[symptoms[0], stated],
    )


def _main_call(command: str) -> str:
    return " ".join(shell.main_words(command)).strip() or command


def _bare(command: str) -> str:
    """As it was typed, since a lesson quotes it, but without what only trims its output."""
    return _PLUMBING.sub("", command.strip())


def _is_quotable(command: str) -> bool:
    return len(command) <= MAX_COMMAND_CHARACTERS and "`" not in command and "\n" not in command


def _symptoms(failure: Event) -> list[str]:
    lines = (re.sub(r"^E {2,}", "", line.strip()) for line in failure.text.split("\n") if is_error_line(line))
    messages = [line for line in lines if _SAYS_WHAT_IS_WRONG.search(line) and not line.startswith("FAILED ")]
    return list(dict.fromkeys(list(filter(is_particular, messages)) or messages))[:MAX_SYMPTOMS]


def _telling_words(text: str) -> set[str]:
    return prose.content_words(" ".join(re.findall(r"[A-Za-z]{4,}", text))) - _IN_ANY_FAILURE


def _fix(cure: _Attempt, paths: list[str]) -> str:
    if paths and cure.remedy:
        return f"{cure.remedy} Changed {', '.join(f'`{path}`' for path in paths)}."
    # Of several commands, nothing tells which one helped.
    if len(cure.ran) == 1 and _is_quotable(cure.ran[0]) and not cure.edited:
        return f"Run `{cure.ran[0]}` first."
    return ""


def area_of(paths: list[str]) -> str:
    sources = [path for path in map(PurePosixPath, paths) if not _TEST_FOLDERS & set(path.parts)]
    if not sources:
        return "testing" if paths else "general"
    folders = [folder for folder in sources[0].parts[:-1] if folder not in _CONTAINERS]
    return slugify(folders[-1] if folders else sources[0].stem)
