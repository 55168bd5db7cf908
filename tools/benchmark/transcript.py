"""One long Claude Code conversation: mostly tool output, some failures that get fixed, and a convention at its end."""

import json
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from random import Random

from benchmark.language import Author

_TURNS = 740  # which make 50 MB
_CONVENTION = "We use uv in this repo, never pip."
LESSONS = ("never pip", "KeyError")  # words that a harvest must show
_FOLDER = "/srv/project"
_CALLS_IN_A_TURN = 14

Line = dict[str, object]


def write(path: Path, failure_every: int) -> Path:
    """Each failure is a lesson."""
    shared = {"sessionId": "long", "timestamp": "2026-06-01T09:00:00.000Z", "cwd": _FOLDER, "gitBranch": "main"}
    with path.open("w", encoding="utf-8") as file:
        lines = (line for turn in range(_TURNS) for line in _turn(turn, turn % failure_every == 0))
        for number, line in enumerate(chain(lines, [_message("user", _CONVENTION)])):
            print(json.dumps(shared | {"isSidechain": False, "uuid": f"line-{number}"} | line), file=file)
    return path


def _turn(turn: int, fails: bool) -> Iterator[Line]:
    random = Random(turn)
    author = Author(random, 3000)
    file, test = f"{_FOLDER}/src/{author.subject[0]}.py", {"command": f"pytest tests/test_{author.subject[0]}.py"}
    edit = {"file_path": file, "old_string": author.code(30), "new_string": author.code(40)}
    yield _message("user", author.paragraphs(40))
    for call in range(_CALLS_IN_A_TURN):
        tool, given = random.choice([("Read", {"file_path": file}), ("Bash", {"command": f"rg {author.subject[1]}"})])
        yield from _call(f"{turn}-{call}", tool, given, author.code(min(int(random.lognormvariate(5, 1)), 4000)))
        if call % 3 == 0:
            yield _agent(author.sentence())
    if fails:
        error = f"Exit code 1\n{author.code(100)}\nE   KeyError: cannot {' '.join(author.subject)}"
        yield from _call(f"{turn}-failure", "Bash", test, error, failed=True)
        # The offline extractor wants a cause that names something in the error, and a cure outside the task's own code.
        cause, cure = f"the {max(author.subject, key=len)} {author.phrase(45)}", "./" + " ".join(author.subject)
        yield _agent(f"The root cause is that {cause}. The fix is to {author.phrase(12)}.")
        yield from _call(f"{turn}-cure", "Bash", {"command": cure}, "Done.")
        yield from _call(f"{turn}-retest", "Bash", test, "12 passed")
    yield from _call(f"{turn}-edit", "Edit", edit, "The file has been updated.")
    yield from _call(f"{turn}-test", "Bash", test, "12 passed")
    yield _agent(author.paragraphs(120))


def _call(name: str, tool: str, given: dict[str, str], output: str, failed: bool = False) -> Iterator[Line]:
    yield _message("assistant", [{"type": "tool_use", "id": name, "name": tool, "input": given}])
    result = {"type": "tool_result", "tool_use_id": name, "content": output, "is_error": failed}
    yield _message("user", [result]) | {"toolUseResult": {"stdout": output}}  # the client stores it twice


def _agent(text: str) -> Line:
    return _message("assistant", [{"type": "text", "text": text}])


def _message(role: str, content: object) -> Line:
    return {"type": role, "message": {"role": role, "content": content}}
