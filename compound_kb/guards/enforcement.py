"""Running the guards on what is staged, on a branch, or on the whole tree."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Literal

from compound_kb.findings import Finding
from compound_kb.guards import branches, cache, diffs
from compound_kb.guards.subjects import Change
from compound_kb.guards.types.guard import Guard, Hit
from compound_kb.guards.types.script import Script
from compound_kb.repo import changes
from compound_kb.repo.repository import Repo

_MOST_HITS = 20  # of one guard
_MOST_SIDES = 20


def staged(repo: Repo, changed: Sequence[changes.Change], run_scripts: bool) -> list[Finding]:
    guards = cache.staged(repo)
    touched = {change.path for change in changed}
    # A guard in this commit is judged with the other records.
    others = [guard for guard in guards if guard.path not in touched]
    found = [
        Finding("broken-guard", "warning", guard.path, guard.fault_line, f"This guard checks nothing. {guard.fault}")
        for guard in others
        if guard.fault
    ]
    found += _orphaned(repo, others, [change.before for change in changed if change.status in "DR"])
    parents = changes.parents(repo)
    found += _run(repo, guards, parents, diffs.INDEX, run_scripts)
    return found + _let_through(repo, changed, parents, diffs.INDEX, found)


def since(repo: Repo, baseline: str, run_scripts: bool) -> list[Finding]:
    found = _run(repo, cache.working(repo), [baseline], diffs.WORKING, run_scripts)
    changed = changes.since(repo.git, baseline, [repo.layout.folder_of("guard")])
    return found + _let_through(repo, changed, [baseline], diffs.WORKING, found)


def whole(repo: Repo, run_scripts: bool) -> list[Finding]:
    """Each guard judges what was written since the commit that last changed it."""
    guards = [guard for guard in _on_this_branch(repo, cache.working(repo)) if not guard.fault]
    scripts = [guard for guard in guards if isinstance(guard, Script)]
    found = [finding for guard in scripts for finding in _script(repo, guard, None, diffs.WORKING, run_scripts)]
    by_start = defaultdict(list)
    starts = _starts(repo) if guards else {}
    for guard in guards:
        if guard not in scripts:
            by_start[starts.get(guard.path) or starts[""]].append(guard)
    is_shallow = bool(by_start) and repo.git.value("rev-parse", "--is-shallow-repository") == "true"
    for start, group in by_start.items():
        if is_shallow and not repo.git.commit(f"{start}^"):
            unknown = "This clone is shallow, so the line may be older than the guard. Fetch its history to know."
            found += _as_warnings(_run(repo, group, [], diffs.WORKING, counting=False), unknown)
        else:
            found += _run(repo, group, _unguarded(repo, start), diffs.WORKING)
    return found


def _on_this_branch(repo: Repo, guards: list[Guard]) -> list[Guard]:
    branch = branches.checked_out(repo)
    return [guard for guard in guards if guard.applies_on(branch)]


def _let_through(
    repo: Repo, changed: Sequence[changes.Change], parents: list[str], target: str, found: list[Finding]
) -> list[Finding]:
    """What passes only because the same change alters a guard. That is how a wrong one is mended, so it only warns."""
    altered = [each.before for each in changed if each.status != "A" and repo.layout.kind_at(each.before) == "guard"]
    if not altered:
        return []
    former = [guard for guard in cache.committed(repo, parents[0], altered) if not isinstance(guard, Script)]
    reported = {(each.path, each.line) for each in found}
    refused = _run(repo, former, parents, target, counting=False)
    passing = [each for each in refused if (each.path, each.line) not in reported]
    return _as_warnings(passing, "It passes only because this change also alters or removes the guard.")


def _as_warnings(found: list[Finding], why: str) -> list[Finding]:
    return [replace(each, severity="warning", message=f"{each.message}\n  {why}") for each in found]


def _starts(repo: Repo) -> dict[str, str]:
    """The last commit of each guard's file. One that is new or edited starts at HEAD, which is under ""."""
    folder, head = repo.layout.folder_of("guard"), repo.git.commit("HEAD")
    starts, commit = {"": head}, ""
    if head:
        starts |= dict.fromkeys(repo.git.names("diff", "--name-only", head, "--", folder), head)
        for line in repo.git.log("--format=%H", "--name-only", "--", folder).split("\n"):
            if "/" in line:
                starts.setdefault(line, commit)
            elif line:
                commit = line
    return starts


def _unguarded(repo: Repo, start: str) -> list[str]:
    """The guard's own commit, and the tip of each branch that was written without it and merged since."""
    if not start:
        return []
    rows = [
        row.split() for row in repo.git.value("rev-list", "--ancestry-path", "--parents", f"{start}..HEAD").split("\n")
    ]
    guarded = {start, *(row[0] for row in rows if row)}
    sides = dict.fromkeys(commit for row in rows for commit in row if commit not in guarded)
    return [start, *list(sides)[:_MOST_SIDES]]


def _run(
    repo: Repo, guards: list[Guard], parents: list[str], target: str, run_scripts: bool = False, counting: bool = True
) -> list[Finding]:
    guards = [guard for guard in guards if not guard.fault and guard.fact("type") not in ("command", "scene")]
    guards = _on_this_branch(repo, guards)
    if not guards:
        return []
    readers = {str(guard.facts.get("paths")): guard for guard in guards if guard.EXEMPTS}.values()
    change = diffs.between(repo, parents, target, lambda path: any(guard.covers(path) for guard in readers))
    found: list[Finding] = []
    for guard in guards:
        if isinstance(guard, Script):
            found += _script(repo, guard, change, target, run_scripts)
        elif hits := guard.on_change(change):
            found += _findings(repo, guard, hits, target, counting)
    return found


def _findings(repo: Repo, guard: Guard, hits: list[Hit], target: str, counting: bool = True) -> list[Finding]:
    from compound_kb.guards.refusal import worded
    from compound_kb.search.usage import BEFORE_MERGE, CAUGHT, Usage

    severity: Literal["error", "warning"] = "error" if guard.blocks and not hits[0].advisory else "warning"
    if counting and severity == "error":
        # Trying the same change again is the same catch.
        usage = Usage(repo)
        if usage.note(CAUGHT, [guard.path], hits[0].mark) and target == diffs.WORKING:
            usage.note(BEFORE_MERGE, [guard.path], hits[0].mark)
    found = [Finding("guard", severity, hit.path, hit.line or 1, "\n  ".join(worded(guard, hit))) for hit in hits]
    if more := len(found[_MOST_HITS:]):
        found[_MOST_HITS:] = [replace(found[_MOST_HITS], message=f"{guard.title}: here and in {more - 1} more places.")]
    return found


def _script(repo: Repo, guard: Script, change: Change | None, target: str, run_scripts: bool) -> Iterator[Finding]:
    """With no change to go by, it runs on every file."""
    paths = list(filter(guard.covers, change.paths if change else repo.git.names("ls-files")))
    is_altered = change is None or guard.path in change.paths or guard.file in change.paths
    if not paths and not is_altered:
        return

    from compound_kb.guards import proof, scripts
    from compound_kb.guards.protection import script_content

    content = repo.git.blobs([f":0:{guard.file}"])[0] if target == diffs.INDEX else script_content(repo, guard)
    if content is None:
        if target == diffs.INDEX and not is_altered:
            yield Finding("dead-guard", "warning", guard.path, 1, f"Its script {guard.file} is gone. Restore it.")
        return
    if not (run_scripts or scripts.is_trusted(repo, guard, content)):
        cure = f"Read it, then run `kb prove --trust {guard.path}`. In CI, pass --run-scripts."
        yield Finding("guard-skipped", "warning", guard.path, 1, f"Skipped: {guard.file} is not trusted. {cure}")
        return
    try:
        needs_proof = is_altered and guard.fact("proved") != guard.stamp(content)
        if needs_proof and (fault := proof.script_examples(repo, guard, content)):
            yield Finding("broken-guard", "error", guard.path, 1, fault.message)
            return
        complaint = scripts.on_files(repo, guard, content, paths, staged=target == diffs.INDEX) if paths else ""
    except scripts.Unfinished as error:
        yield Finding("guard-unfinished", "error" if guard.blocks else "warning", guard.path, 1, str(error))
        return
    if complaint:
        # A script cannot tell whose lines it objects to, and whoever merges did not write them.
        hit = Hit(paths[0], 0, complaint, advisory=bool(change and change.merging))
        if target == diffs.INDEX:
            from compound_kb.guards import catches

            catches.note_refused_content(repo, guard, paths, hit)
        yield from _findings(repo, guard, [hit], target)


def _orphaned(repo: Repo, guards: list[Guard], removed: list[str]) -> Iterator[Finding]:
    """The guards whose last file, or whose script, this commit takes away."""
    affected = [
        guard
        for guard in guards
        if (isinstance(guard, Script) and guard.file in removed)
        or (guard.fact("paths") and any(map(guard.covers, removed)))
    ]
    if affected:
        from compound_kb.guards import protection

        for guard in affected:
            if why := protection.why_dead(guard, protection.tracked(repo)):
                yield Finding("dead-guard", "warning", guard.path, 1, why)
