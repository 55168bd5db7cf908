"""`kb dismiss`, and deliveries as it and `kb status` show them."""

import re
from typing import Any

from compound_kb import clock
from compound_kb.errors import KbError
from compound_kb.redact import redact
from compound_kb.repo import handover
from compound_kb.repo.lock import locked
from compound_kb.repo.repository import Repo
from compound_kb.search import deliveries, lookup
from compound_kb.search.terms import terms
from compound_kb.search.usage import Usage
from compound_kb.search.views import WorkingView

_LATELY_DAYS = 14
_LISTED = 20


def dismiss(view: WorkingView, ref: str, undo: bool = False) -> list[dict[str, Any]]:
    """Dismiss a lesson's last delivery, or restore all its dismissed ones. Returns them."""
    repo, path = view.repo, lookup.path_of(view, ref)
    with locked(repo):
        given = [each for each in _deliveries(repo) if each["path"] == path]
        if not given and not undo:
            raise KbError(f"The hook has not given {path} lately. `kb status` shows what it gave.")
        chosen = [each for each in given if each["dismissed"]] if undo else given[:1]
        marks = _handed_over(repo) | {each["id"]: not undo for each in chosen}
        if repo.sandboxed:
            handover.save(repo, handover.DISMISSALS, {str(key): dismissed for key, dismissed in marks.items()})
        else:
            _keep(repo, marks)
    return [_described(view, each | {"dismissed": not undo}) for each in chosen]


def given_lately(view: WorkingView) -> list[dict[str, Any]]:
    recent = deliveries.latest(Usage(view.repo))[:_LISTED]
    return [_described(view, each) for each in recent if clock.days_since(each["time"]) <= _LATELY_DAYS]


def take_over(repo: Repo) -> None:
    """On the sandbox's word, only a delivery that the hook noted is dismissed or restored."""
    if not repo.sandboxed:
        _keep(repo, _handed_over(repo))


def _keep(repo: Repo, marks: dict[int, bool]) -> None:
    if marks:
        usage = Usage(repo)
        try:
            deliveries.mark(usage, marks)
        except usage.database().OperationalError as error:
            raise KbError(f"{usage.file} cannot be written ({error}). Put that right, and try again.") from None
    handover.discard(repo, handover.DISMISSALS)


def _handed_over(repo: Repo) -> dict[int, bool]:
    given = handover.load(repo, handover.DISMISSALS)
    if not all(re.fullmatch(r"[0-9]{1,18}", key) and isinstance(value, bool) for key, value in given.items()):
        raise handover.damaged(repo, handover.DISMISSALS)
    return {int(key): dismissed for key, dismissed in given.items()}


def _deliveries(repo: Repo) -> list[dict[str, Any]]:
    marks = _handed_over(repo)
    return [each | {"dismissed": marks.get(each["id"], each["dismissed"])} for each in deliveries.latest(Usage(repo))]


def _described(view: WorkingView, delivery: dict[str, Any]) -> dict[str, Any]:
    path, why = delivery["path"], delivery["why"]
    clues = delivery["clues"][why]
    if why == "words" and view.catalog.get(path):
        clues = _spelled(clues, (view.content(path) or b"").decode("utf-8", "replace"))
    facts = {key: delivery[key] for key in ("path", "time", "why", "dismissed")}
    return facts | {"clues": [redact(clue) for clue in clues]}


def _spelled(stems: list[str], lesson: str) -> list[str]:
    """As the lesson writes them, since the prompt is not kept."""
    spellings: dict[str, str] = {}
    pieces: set[str] = set()
    for word in sorted(set(re.findall(r"\w+", lesson)), key=lambda word: (len(word), word.swapcase())):
        if found := terms(word):
            spellings.setdefault(found[-1], word)
            if found[-1] in stems:
                pieces.update(found[:-1])  # of an identifier that matched whole
    return [spellings.get(stem, stem) for stem in stems if stem in spellings or stem not in pieces]
