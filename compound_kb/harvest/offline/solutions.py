"""Writing an episode up as a solution, if there is something to learn from it."""

import re
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

from compound_kb.harvest.echoes import Echoes
from compound_kb.harvest.offline import explanations, prose
from compound_kb.harvest.offline.commands import checks_in
from compound_kb.harvest.offline.episodes import Episode, episodes, error_lines, pasted_errors
from compound_kb.records.candidate import Candidate
from compound_kb.text import one_line, shorten, slugify
from compound_kb.transcripts.events import Event

MAX_SYMPTOMS = 2
MAX_PATHS = 6
COMMAND_CHARACTERS = 160

_SLIP_ERROR = re.compile(
    r"NameError|IndentationError|NotImplementedError|SyntaxError: (?:invalid syntax|.*never closed)|Cannot find name"
    r"|(?:imported|declared) (?:and not used|but (?:unused|never))|\bF(?:401|821|841)\b|[Ww]ould reformat|: undefined: "
)
_TALLY = re.compile(
    r"(?i)\b\d+ (?:failed|errors?|passed|problems?)\b|^\W*FAIL(?:ED|URES)?\W*$|^FAIL\t|exit (?:code|status)"
)
_MESSAGE = re.compile(r"(?i)(?:error|exception|fatal|panic)\S*(?: \w+)?:? +\S+ \S")
_CONTAINERS = frozenset({"src", "lib", "pkg", "app", "apps", "packages", "internal", "cmd", "source", "main", "java"})
_TEST_FOLDERS = frozenset({"test", "tests", "spec", "specs", "__tests__"})


def solutions(events: Sequence[Event], start: int) -> Iterator[Candidate]:
    echoes = Echoes(events)
    for episode in episodes(events):
        if episode.last >= start and (solution := _written_up(episode, echoes)):
            yield solution


def _written_up(episode: Episode, echoes: Echoes) -> Candidate | None:
    symptoms, cause = _symptoms(episode.failure), explanations.worded_cause(episode.cause)
    paths = [path for path in dict.fromkeys(episode.paths) if not re.match(r"[/~]|\.\./|\w:", path)][:MAX_PATHS]
    fix = _fix(episode, paths)
    if not (symptoms and fix) or episode.slip or _SLIP_ERROR.search(symptoms[0]):
        return None
    # A passing remark counts as the cause only once the fix is seen to work.
    if not (episode.passed or episode.announced) or len(prose.content_words(cause)) < 4:
        return None
    check = episode.checks[-1] if episode.checks else ""
    area, title = area_of(paths, check), explanations.headline(cause)
    if echoes.found_in(title) or re.match(r"(?:It|This|That|They|I)\b", title):
        title = f"{f'`{check}` fails' if check else 'A failure'} in {f'`{paths[0]}`' if paths else area}"
    elif check and len(title.split()) < 7:
        title = f"`{check}` fails: {title[0].lower()}{title[1:]}"
    return Candidate(
        "solution",
        title,
        problem=f"{_code(episode.failure.command)} failed." if check else "",
        symptoms=symptoms,
        root_cause=cause,
        fix=fix,
        failed_attempts=list(dict.fromkeys(episode.failed_attempts)),
        verify=f"{_code(episode.passed)} passes." if episode.passed else "",
        basis="observed" if episode.passed else "inferred",
        area=area,
        tags=[slugify(check.split()[0])] if check else [],
        paths=paths,
        evidence=[symptoms[0], *episode.cause],
    )


def _symptoms(failure: Event) -> list[str]:
    if failure.role == "human":
        lines = pasted_errors(failure.text)
    else:
        lines = error_lines(failure.text) or failure.text.strip().split("\n")[:1]
    telling = [re.sub(r"^E {2,}", "", line) for line in lines if line and not _TALLY.search(line)] or lines
    messages = [line for line in telling if _MESSAGE.search(line) and not line.startswith(("raise ", "FAILED "))]
    return [line for line in dict.fromkeys(messages or telling) if line][:MAX_SYMPTOMS]


def _fix(episode: Episode, paths: list[str]) -> str:
    if episode.paths:
        changed = [f"Changed {', '.join(f'`{path}`' for path in paths)}."] if paths else []
        return " ".join([*list(dict.fromkeys(episode.remedies))[:2], *changed])
    if episode.passed and episode.commands:
        return " ".join([*episode.remedies[:1], f"Run {_code(episode.commands[-1])} first."])
    if episode.passed and episode.passed != episode.failure.command:
        return " ".join([*episode.remedies[:1], f"Run it as {_code(episode.passed)}."])
    return ""


def _code(command: str) -> str:
    line = one_line(re.sub(r"\\\n| 2>&1| \| (?:tail|head)\b[^&;|]*$", "", command))
    if len(line) > COMMAND_CHARACTERS:
        line = shorten(
            next((part for part in reversed(line.split(" && ")) if checks_in(part)), line), COMMAND_CHARACTERS
        )
    return f"`` {line} ``" if "`" in line else f"`{line}`"


def area_of(paths: list[str], check: str) -> str:
    sources = [path for path in map(PurePosixPath, paths) if not _TEST_FOLDERS & set(path.parts)]
    if not sources:
        return "testing" if paths else slugify(check.split()[0]) if check else "general"
    folders = [folder for folder in sources[0].parts[:-1] if folder not in _CONTAINERS]
    return slugify(folders[-1] if folders else sources[0].stem)
