"""What waits for a person: each thing with the command that ends it."""

import re
import shlex
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from compound_kb import clock
from compound_kb.ladder import wording
from compound_kb.ladder.track import Track, Tracks
from compound_kb.open_items import holds
from compound_kb.records.catalog import Catalog
from compound_kb.repo.repository import Repo
from compound_kb.search.usage import DECLINED, OUTLIVED, Usage
from compound_kb.search.views import WorkingView
from compound_kb.text import shorten
from compound_kb.writing.writers import conflicts


class Due(NamedTuple):
    kind: str  # conflict, prediction, hold, retirement or promotion
    path: str
    message: str
    command: str  # complete; in a terminal it asks for whatever else it needs
    rung: str = ""  # that a promotion's lesson is on now
    decline: str = ""  # the command that keeps it there
    needs_editor: bool = False


class Step(NamedTuple):
    command: str
    remark: str = ""
    needs_editor: bool = False


# Whether a guard can be drafted is known only above this package.
NextStep = Callable[[Track, Catalog], Step]


def due(repo: Repo, catalog: Catalog, next_step: NextStep) -> list[Due]:
    recurring = _promotions(repo, catalog, Tracks(repo, catalog).all(), next_step)
    return [*_unresolved(catalog), *retirements(repo, catalog), *recurring]


def _promotions(repo: Repo, catalog: Catalog, among: Iterable[Track], next_step: NextStep) -> Iterator[Due]:
    """Repetition is the signal: a lesson that recurred on its rung belongs on the next."""
    declined = Usage(repo).all_of(DECLINED)
    for track in sorted(among, key=lambda each: -len(each.unanswered)):
        if all(each.conversation in declined.get(track.error_class, ()) for each in track.unanswered):
            continue
        lesson, step = track.lesson, next_step(track, catalog)
        if not step.command:
            continue
        times = f"{len(track.unanswered)} times" if track.unanswered[1:] else "once"
        despite = f" despite its {wording.rung(track.level)}" if track.latest else ""
        message = f"“{shorten(lesson.title, 80)}” recurred {times}{despite}. {step.remark}".rstrip()
        # Naming the top rung would add another guard.
        decline = f"kb promote {ref(lesson.path)} --to {track.level}" if track.level != "guard" else ""
        yield Due("promotion", lesson.path, message, step.command, track.level, decline, step.needs_editor)


def retirements(repo: Repo, catalog: Catalog) -> Iterator[Due]:
    """A learned guard must not outlive its cause."""
    for path in Usage(repo).all_of(OUTLIVED):
        if (guard := catalog.get(path)) and guard.live:
            message = f"The command that “{shorten(guard.title, 80)}” refuses now works, so retire the guard."
            yield Due("retirement", path, message, f"kb resolve {ref(path)}")


def promotions_for(repo: Repo, paths: Iterable[str], next_step: NextStep) -> list[Due]:
    """For the lessons that these records are, or link to."""
    catalog = WorkingView(repo).catalog
    found = map(Tracks(repo, catalog).of, filter(None, map(catalog.get, paths)))
    live = {each.lesson.path: each for each in found if each.lesson.live}
    return list(_promotions(repo, catalog, live.values(), next_step))


def _unresolved(catalog: Catalog) -> Iterator[Due]:
    for record in catalog.of_kind("conflict", "prediction", "hold"):
        resolve, title = f"kb resolve {ref(record.path)}", shorten(record.title, 100)
        if record.kind == "conflict" and record.status == "open":
            sides = [
                f"{n}. “{shorten(side.words, 100)}” ({side.place})"
                for n, side in enumerate(conflicts.sides_of(record), 1)
            ]
            yield Due("conflict", record.path, f"Two instructions disagree: {' '.join(sides)}.", resolve)
        elif record.kind == "prediction" and record.status == "open" and record.fact("due") <= clock.today():
            message = f"The prediction “{title}” fell due on {record.fact('due') or 'no day'}."
            yield Due("prediction", record.path, message, resolve)
        elif holds.status(record.as_fields()) == "expired":
            yield Due("hold", record.path, f"The hold “{title}” lapsed on {record.fact('expires')}.", resolve)


def ref(path: str) -> str:
    return path if re.fullmatch(r"\w[\w./#-]*", path) else shlex.quote(path)
