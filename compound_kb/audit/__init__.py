"""`kb audit`: what has gone stale in a store, with the evidence. One module for each family of findings."""

from collections.abc import Callable, Iterable, Sequence

from compound_kb.audit import (
    clusters,
    disagreements,
    drift,
    graduation,
    links,
    memory_size,
    open_items,
    outdated,
    repeats,
    supersessions,
)
from compound_kb.audit.advice import Advice
from compound_kb.audit.survey import Survey
from compound_kb.errors import KbError
from compound_kb.repo import gaps
from compound_kb.repo.repository import Repo
from compound_kb.writing.workspace import Workspace

Family = Callable[[Survey], Iterable[Advice]]
FAMILIES: tuple[Family, ...] = (
    outdated.outdated,
    supersessions.half_pairs,
    memory_size.cut_off,
    drift.drift,
    links.dead_links,
    open_items.orphans,
    open_items.lapsed,
    repeats.repeats,
    disagreements.disagreements,
    clusters.clusters,
    memory_size.bloated,
    graduation.long_glossary,
)
PERSONAL_FAMILIES: tuple[Family, ...] = (graduation.proven_preferences,)


def findings(repo: Repo, personal: bool = False) -> list[Advice]:
    """Best evidence first. `personal` adds what quotes the user's own files, which no shared page should show."""
    survey = Survey(repo)
    families = FAMILIES + PERSONAL_FAMILIES if personal else FAMILIES
    found = gaps.around(repo.git, lambda: [advice for family in families for advice in family(survey)])
    return sorted(found, key=lambda advice: -advice.strength)


def repair(workspace: Workspace, found: Sequence[Advice], refused: dict[Advice, str]) -> None:
    """Draft each repair. One that cannot be made goes into `refused` with the reason, and stops no other."""
    for advice in found:
        earlier = dict(workspace.draft.state)
        try:
            if advice.repair:
                advice.repair(workspace)
        except KbError as error:
            workspace.draft.state, refused[advice] = earlier, str(error)
