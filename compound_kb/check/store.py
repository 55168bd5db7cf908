"""Running the checks, and telling what a change introduces from what was wrong before it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from compound_kb.check import content, duplicates, open_items, pairs, pointers
from compound_kb.check.scope import Scope
from compound_kb.findings import Finding
from compound_kb.guards import soundness
from compound_kb.records import memory
from compound_kb.repo import changes as git_changes
from compound_kb.repo.changes import Change
from compound_kb.repo.repository import Repo
from compound_kb.search.views import GitView, WorkingView
from compound_kb.writing.inbox import Inbox

CHECKS: tuple[Callable[[Scope], Iterable[Finding]], ...] = (
    content.frontmatter,
    content.unknown_statuses,
    content.secrets,
    content.conflict_markers,
    pairs.supersessions,
    pairs.rival_successors,
    pairs.numbers,
    pairs.copies,
    pointers.block,
    open_items.facts,
    open_items.embedding,
    open_items.orphans,
    lambda scope: soundness.soundness(scope.view, scope.documents),
)
_OF_TWO_SIDES = ("copy", "superseded-twice")


def staged(repo: Repo, changes: Sequence[Change], parents: Sequence[str]) -> list[Finding]:
    """What the commit in the making introduces: the findings that none of its parents has."""
    working = WorkingView(repo)
    scope = Scope(GitView(working), {change.path for change in changes})
    found = _run(scope)
    for parent in parents:
        if found:
            since = changes if parent == parents[0] else git_changes.staged(repo.git, parent)
            renamed = {change.path: change.before for change in since}
            opened = {renamed.get(change.path, change.path) for change in changes}
            old = _inherited(found, Scope(GitView(working, parent), opened), since)
            found = [finding for finding in found if finding not in old]
    found = _with_duplicates(found, scope, working, changes)
    return _excused(found, repo, parents) if found and repo.git.commit("MERGE_HEAD") else found


def _excused(found: list[Finding], repo: Repo, parents: Sequence[str]) -> list[Finding]:
    """Whoever merges did not write the records, so what only their meeting spoils is a warning, to mend later.

    A repeated number is the exception: `kb sync` cures it, and it must not be published.
    """
    paths = {finding.path for finding in found}
    staged, sides = repo.git.entries(paths), [repo.git.entries(paths, parent) for parent in parents]

    def is_excused(finding: Finding) -> bool:
        untouched = any(side.get(finding.path) == staged.get(finding.path) for side in sides)
        return finding.code in _OF_TWO_SIDES or (untouched and finding.code != "repeated-number")

    return [replace(finding, severity="warning") if is_excused(finding) else finding for finding in found]


def whole(repo: Repo, changes: Sequence[Change], baseline: str) -> list[Finding]:
    """Everything in the working tree. What was wrong at `baseline` already is only a warning."""
    working = WorkingView(repo)
    scope = Scope(working)
    found = _run(scope)
    errors = [finding for finding in found if finding.severity == "error"]
    if errors and baseline:
        renamed = {change.path: change.before for change in changes}
        earlier = Scope(GitView(working, baseline), {renamed.get(finding.path, finding.path) for finding in errors})
        old = _inherited(errors, earlier, changes)
        found = [replace(finding, severity="warning") if finding in old else finding for finding in found]
    if not baseline:  # then nothing that is committed counts as new, but what branches brought together does
        changes = [*changes, *git_changes.lately_met(repo, memory.BEGIN)]
    return _with_duplicates(found, scope, working, changes)


def _run(scope: Scope) -> list[Finding]:
    return [finding for check in CHECKS for finding in check(scope)]


def _inherited(found: list[Finding], earlier: Scope, changes: Sequence[Change]) -> set[Finding]:
    renamed = {change.path: change.before for change in changes}
    before = _run(earlier)
    known = {(finding.code, finding.path, finding.about) for finding in before}
    # Either of two records may be blamed for a clash, so an old one is known by the other too.
    clashed = {(finding.code, finding.other) for finding in before if finding.other}

    def is_old(finding: Finding) -> bool:
        path = renamed.get(finding.path, finding.path)
        return (finding.code, path) in clashed or (finding.code, path, finding.about) in known

    return set(filter(is_old, found))


def _with_duplicates(
    found: list[Finding], scope: Scope, working: WorkingView, changes: Sequence[Change]
) -> list[Finding]:
    repo = working.repo
    gated = Inbox(repo).approved_files()
    # Once committed, a lesson may meet one that the gate never saw.
    for parent in git_changes.parents(repo) if gated else ():
        gated -= repo.git.entries(gated, parent).keys()
    gated |= {finding.path for finding in found if finding.code == "copy"}
    added = sorted({change.path for change in changes if change.status == "A"} - gated)
    found = [*found, *duplicates.among_new(scope, working.index, added)]
    return sorted(found, key=lambda finding: (finding.severity, finding.path, finding.line))
