"""Proof beyond the examples: on the code before and after the real fix, on today's tree, and on recent history."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from compound_kb.errors import KbError
from compound_kb.guards import definition, diffs, scripts
from compound_kb.guards.subjects import Change, File
from compound_kb.guards.types.guard import Guard
from compound_kb.guards.types.lines import LineGuard
from compound_kb.guards.types.script import Script, example_file
from compound_kb.guards.types.together import Together
from compound_kb.repo.repository import Repo
from compound_kb.text import counted

RECENT_COMMITS = 100


@dataclass
class FixProof:
    commit: str
    fires_before: bool
    passes_after: bool

    @property
    def passes(self) -> bool:
        return self.fires_before and self.passes_after

    def __str__(self) -> str:
        before = "fires" if self.fires_before else "does not fire"
        after = "passes" if self.passes_after else "fires"
        return f"It {before} on the code before {self.commit[:8]}, and {after} on the code after it."


@dataclass
class Reach:
    """How many files or commits it was tried on, and which of them it would have refused."""

    checked: int = 0
    refused: list[str] = field(default_factory=list)


@dataclass
class CommandProof:
    """What a command guard would have done to the commands that were really run."""

    refused_failed: int
    refused_worked: int
    worked: int

    def __str__(self) -> str:
        hindered = f"{self.refused_worked or 'none'} of the {self.worked:,} that worked"
        return f"It would have refused {counted(self.refused_failed, 'command')} that failed, and {hindered}."


def commit_named(repo: Repo, name: str) -> str:
    commit = repo.git.commit(name)
    if not commit:
        raise KbError(f"`{name}` is not a commit here. Give the commit that fixed the mistake.")
    if not repo.git.commit(f"{commit}^"):
        raise KbError(f"`{name}` has no parent here, so there is no code before it. Deepen a shallow clone.")
    return commit


def on_fix(repo: Repo, guard: Guard, commit: str, script: bytes = b"") -> FixProof:
    """`script` is the trusted content of a script guard's script."""
    fix = diffs.of_commit(repo, commit, guard.covers)
    if isinstance(guard, LineGuard):
        before = diffs.tree(repo, f"{commit}^", lambda path: path in fix.paths and guard.reads(path))
        after = [file for file in fix.files if guard.reads(file.path)]
        return FixProof(commit, any(map(guard.offending, before)), not any(map(guard.offending, after)))
    if isinstance(guard, Together):
        # The mistake is the last change to its paths, and the fix brings the half that was missing.
        earlier = (change for _, change in _recent(repo, f"{commit}^", guard.covers))
        mistake = next((change for change in earlier if any(map(guard.covers, change.paths))), Change([]))
        whole = Change(fix.files, [*mistake.paths, *fix.paths])
        return FixProof(commit, bool(guard.on_change(mistake)), not guard.on_change(whole))
    if isinstance(guard, Script):
        paths = list(filter(guard.covers, fix.paths))
        failed = [_fails(repo, guard, script, revision, [], paths) for revision in (f"{commit}^", commit)]
        return FixProof(commit, failed[0], not failed[1])
    raise KbError(f"A {guard.fact('type')} guard reads tool calls, and no commit holds those. Leave out --fix.")


def script_examples(repo: Repo, guard: Script, script: bytes) -> definition.Fault | None:
    for key, wrong in (("bad", False), ("good", True)):
        for item, example in enumerate(guard.facts.get(key, ())):
            file = example_file(example)
            if _fails(repo, guard, script, "", [file], [file.path]) is wrong:
                fault = definition.wrong_example(key, item, example)
                where = " It ran in a copy of the staged files, which must pass as they are." if wrong else ""
                return fault._replace(message=fault.message + where)
    return None


def on_tree(repo: Repo, guards: Sequence[Guard]) -> dict[str, Reach]:
    """By the guard's path. Each file is judged as if it were new."""
    readers = [guard for guard in guards if isinstance(guard, LineGuard)]
    files = diffs.tree(repo, diffs.WORKING, lambda path: any(guard.reads(path) for guard in readers))
    reaches = {}
    for guard in readers:
        read = [file for file in files if guard.reads(file.path)]
        offenders = ((file.path, guard.offending(file)) for file in read)
        reaches[guard.path] = Reach(len(read), [f"{path}:{lines[0] + 1}" for path, lines in offenders if lines])
    return reaches


def on_history(repo: Repo, guards: Sequence[Guard]) -> dict[str, Reach]:
    readers = [guard for guard in guards if isinstance(guard, LineGuard | Together)]
    reaches = {guard.path: Reach() for guard in readers}
    if not readers or not repo.git.commit("HEAD"):
        return reaches
    for commit, change in _recent(repo, "HEAD", lambda path: any(guard.covers(path) for guard in readers)):
        for guard in readers:
            reaches[guard.path].checked += 1
            reaches[guard.path].refused += [commit[:8]] if guard.on_change(change) else []
    return reaches


def account(guard: Guard, fix: FixProof | None, tree: Reach | None, history: Reach | None) -> list[str]:
    """Sentences, for a guard that has passed its examples."""
    bad, good = (counted(len(guard.facts.get(key, ())), f"{key} example") for key in ("bad", "good"))
    sentences = [f"It fires on {bad} and passes {good}."] if guard.fact("bad") and guard.fact("good") else []
    if guard.fact("branches"):
        sentences.append(
            f"It applies only on {', '.join(guard.facts['branches'])}; its proof takes no account of that."
        )
    sentences += [str(fix)] if fix else []
    for reach, opening, noun in (
        (tree, "Today it matches", "file"),
        (history, "It would have refused", "recent commit"),
    ):
        if reach:
            named = ", ".join([*reach.refused[:3], *(["…"] if reach.refused[3:] else [])])
            count = f"{len(reach.refused)} of {counted(reach.checked, noun)}"
            sentences.append(f"{opening} {count}{f' ({named})' if named else ''}.")
    return sentences


def _recent(repo: Repo, tip: str, wanted: diffs.Wanted) -> Iterator[tuple[str, Change]]:
    from compound_kb.repo import history

    for commit in history.commits(repo, tip, RECENT_COMMITS):
        yield commit.id, diffs.of_commit(repo, commit.id, wanted, commit.parent)


def _fails(repo: Repo, guard: Script, script: bytes, revision: str, files: list[File], paths: list[str]) -> bool:
    """Today's script is what is on trial, whichever commit it is run on."""
    with scripts.copy_of(repo, revision, [*files, File(guard.file, "")]) as folder:
        (folder / guard.file).write_bytes(script)
        return bool(scripts.complaint(guard, script, folder, paths))
