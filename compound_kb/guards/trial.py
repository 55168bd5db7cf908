"""`kb prove`: every test of a stored guard, and what comes of them."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import partial
from typing import Any

from compound_kb.guards import learned, proof, protection, reader, scripts
from compound_kb.guards.definition import BROKEN, PROVEN, UNPROVEN
from compound_kb.guards.types.guard import Guard
from compound_kb.guards.types.script import Script
from compound_kb.records import header
from compound_kb.records.record import Record
from compound_kb.repo.repository import Repo
from compound_kb.search.usage import Usage
from compound_kb.writing import approval
from compound_kb.writing.workspace import Workspace

DEAD, SKIPPED = "dead", "skipped"


@dataclass
class Trial:
    guard: Guard
    status: str = PROVEN
    problem: str = ""
    fix: proof.FixProof | None = None
    tree: proof.Reach | None = None
    history: proof.Reach | None = None
    commands: proof.CommandProof | None = None
    stamp: str | None = None  # for a script that was run: what `proved` should now say
    dormant: str = ""  # why it refuses nothing in this clone

    @property
    def sentences(self) -> list[str]:
        has_passed = self.status in (PROVEN, DEAD) or self.fix or self.history
        account = proof.account(self.guard, self.fix, self.tree, self.history) if has_passed else []
        dormant = self.dormant and f"It refuses nothing in this clone: {self.dormant}."
        return [*filter(None, [self.problem, dormant]), *account, *([str(self.commands)] if self.commands else [])]

    def as_json(self) -> dict[str, Any]:
        parts = {"fix": self.fix, "tree": self.tree, "history": self.history, "commands": self.commands}
        return {
            "path": self.guard.path,
            "status": self.status,
            "message": " ".join(self.sentences),
            **{name: part and asdict(part) for name, part in parts.items()},
        }


def run(repo: Repo, records: Sequence[Record], fix: str, trusting: bool) -> list[Trial]:
    trials = [_tried(repo, reader.guard_of(record, repo.layout), fix, trusting) for record in records]
    sound = [trial.guard for trial in trials if not trial.guard.fault]
    trees, histories = proof.on_tree(repo, sound), proof.on_history(repo, sound)
    for trial in trials:
        trial.tree, trial.history = trees.get(trial.guard.path), histories.get(trial.guard.path)
        trial.dormant = learned.why_dormant(trial.guard, Usage(repo))
    return trials


def record_stamps(repo: Repo, trials: Sequence[Trial]) -> list[str]:
    """Write down each script's proof, since a clone that runs no script must know of it. Returns the staged paths."""
    stamps = {
        trial.guard.path: trial.stamp for trial in trials if trial.stamp not in (None, trial.guard.fact("proved"))
    }

    def revise(workspace: Workspace) -> None:
        for path, stamp in stamps.items():
            workspace.draft.edit(path, partial(header.set_value, key="proved", value=stamp or []))

    return approval.carry_out(repo, revise, (), None)[1] if stamps else []


def _tried(repo: Repo, guard: Guard, fix: str, trusting: bool) -> Trial:
    if guard.fault:
        return Trial(guard, BROKEN, f"Line {guard.fault_line}: {guard.fault}")
    trial, content = Trial(guard), b""
    dead = protection.why_dead(guard, protection.tracked(repo))
    has_examples = guard.fact("bad") and guard.fact("good")
    try:
        if isinstance(guard, Script):
            content = protection.script_content(repo, guard) or b""
            if not content:
                return Trial(guard, DEAD, protection.why_dead(guard, ()))
            if trusting:
                scripts.trust(repo, guard, content)
            if not scripts.is_trusted(repo, guard, content):
                return Trial(guard, SKIPPED, f"{guard.file} is not trusted. Read it, then add --trust.")
            if fault := proof.script_examples(repo, guard, content):
                return Trial(guard, BROKEN, fault.message, stamp="")
        trial.fix = proof.on_fix(repo, guard, fix, content) if fix else None
    except scripts.Unfinished as error:
        return Trial(guard, BROKEN, str(error))
    if dead:
        trial.status, trial.problem = DEAD, dead
    elif not has_examples:
        trial.status, trial.problem = UNPROVEN, "Give it a `bad` and a `good` example."
    elif trial.fix and not trial.fix.passes:
        trial.status, trial.problem = UNPROVEN, "It does not tell the mistake from its fix."
    elif isinstance(guard, Script):
        trial.stamp = guard.stamp(content)
    return trial
