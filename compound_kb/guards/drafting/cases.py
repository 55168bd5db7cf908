"""A guard from a lesson's fix or the command that it forbids. Only a draft that passes its proof is offered."""

import json
import shlex
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from compound_kb.errors import KbError
from compound_kb.guards import definition, diffs, proof, reader
from compound_kb.guards.definition import Facts
from compound_kb.guards.drafting import fix_commits, from_command, from_fix, from_model
from compound_kb.guards.drafting.bans import Conditional, Unsure
from compound_kb.guards.subjects import File
from compound_kb.guards.types.command import Command
from compound_kb.guards.types.lines import LineGuard
from compound_kb.model.client import Model
from compound_kb.records import intake, lineage, readers
from compound_kb.records.candidate import VERBATIM, Answer, Candidate, Submission
from compound_kb.records.record import Facets, Record
from compound_kb.redact import redact
from compound_kb.repo.repository import Repo
from compound_kb.search.views import WorkingView
from compound_kb.text import shorten
from compound_kb.writing.planner import make_plan

_MOST_IDEAS = 25  # for one commit
_MODEL_ATTEMPTS = 2
_SURE = 2.5  # the score that an idea needs unless the user named its commit: a conversation commits other work too
_INSTRUCTIONS = ("convention", "instruction", "regression", "rule")


class Draft(NamedTuple):
    guard: Candidate
    account: str  # a paragraph on its proof


def submitted(repo: Repo, drafts: Sequence[Draft]) -> list[Submission]:
    """Those that the gate would write."""
    submissions = intake.as_batch([(each.guard, Answer()) for each in drafts])
    proposals = make_plan(repo, submissions).proposals
    if not any(proposal.writes for proposal in proposals):
        raise KbError(f"The drafted guard adds nothing. {proposals[0].rationale} Write another with `kb add guard`.")
    return submissions


def draft(
    repo: Repo, lesson: Record, fix: str = "", model: Model | None = None, transcripts: Sequence[Path] = ()
) -> list[Draft]:
    """One guard, or two where a ban is partly limited to branches. `transcripts` are of the lesson's conversation."""
    commits = {proof.commit_named(repo, fix): ""} if fix else fix_commits.find(repo, lesson, transcripts)
    case = _Case(repo, lesson, commits, is_told=bool(fix))
    on_commands: list[Draft] = []
    doubt = None
    try:
        on_commands = [] if fix else case.from_commands()
    except Unsure as error:
        doubt = error
    if on_commands and (case.is_about_commands or not commits):
        return on_commands
    remark = ""
    is_conditional = isinstance(doubt, Conditional) and not commits  # a model's guard could not judge it either
    if model and (commits or case.is_about_commands) and not is_conditional:
        try:
            return [case.by_model(model)]
        except KbError as error:
            remark = f" The model gave no guard: {error}"
    for facts, commit in case.from_commits():
        guard, account = case.offered(facts, commit)
        return [Draft(guard, account + remark)]
    if on_commands:
        return on_commands
    raise KbError(_refusal(case, doubt, remark))


def can_draft(repo: Repo, lesson: Record, transcripts: Sequence[Path]) -> bool:
    """Whether `draft` would give a guard with no model's help. It spares the proof on history, which is slow."""
    case = _Case(repo, lesson, fix_commits.find(repo, lesson, transcripts), is_told=False)
    with suppress(Unsure):
        if case.command_ideas():
            return True
    return any(case.from_commits())


def _refusal(case: "_Case", doubt: Unsure | None, remark: str) -> str:
    path = case.lesson.path
    ref = shlex.quote(path)
    on_command = f"  kb add guard TITLE --type command --pattern REGEX --bad COMMAND --good COMMAND --lesson {ref}"
    on_code = f"  kb add guard TITLE --type forbid --pattern REGEX --path GLOB --bad LINE --good LINE --lesson {ref}"
    if doubt and case.is_about_commands:
        warn = " (with `--action warn` it only reminds)" if isinstance(doubt, Conditional) else ""
        return f"No guard was drafted for {path}: {doubt}.{remark} Write one by hand{warn}:\n{on_command}"
    if case.commits:
        tried = ", ".join(commit[:8] for commit in case.commits)
        cause = f"no pattern tells the mistake from its fix in {tried}"
    else:
        cause = "it forbids no command outright, and neither it nor a conversation kept here names its fix's commit"
    return (
        f"No guard was drafted for {path}: {cause}.{remark} Name the commit that fixed it, or write a guard by hand:\n"
        f"  kb promote {ref} --to guard --fix COMMIT\n{on_code}"
    )


class _Case:
    def __init__(self, repo: Repo, lesson: Record, commits: dict[str, str], is_told: bool) -> None:
        self.repo, self.lesson, self.commits = repo, lesson, commits
        self.is_told = is_told  # the user named the commit
        linked = lineage.by_lesson(WorkingView(repo).catalog).get(lineage.key_of(lesson), [])
        self.records = [lesson, *(record for record in linked if record.kind == "failure")]
        self.calls = [call for record in self.records for call in record.facts.get("tool_calls", ())]
        self.is_about_commands = lesson.kind in _INSTRUCTIONS or bool(lesson.fact("tool_calls"))
        parsed = readers.read_file(repo.layout, lesson.file, repo.read(lesson.file).encode())
        self.facets = next((facets for record, facets in parsed if record.path == lesson.path), Facets(lesson.title))
        self._trees: dict[tuple[str, str], list[File]] = {}

    def fixed(self, commit: str) -> list[File]:
        return list(diffs.of_commit(self.repo, commit, lambda path: not self.repo.layout.kind_at(path)).files)

    def command_ideas(self) -> list[from_command.Idea]:
        """They have passed their proof."""
        lesson = self.lesson
        if lesson.kind in _INSTRUCTIONS:
            # All of it is one order, and a failure's command is only an instance of it.
            ideas = from_command.ideas([". ".join(filter(None, [lesson.title, self.facets.remedy]))], [])
        else:
            ideas = from_command.ideas([*(record.gist for record in self.records), lesson.title], self.calls)
        if ideas and lesson.kind == "rule" and set(lesson.paths) - {"**", "**/*"}:
            raise Conditional(f"the rule is only for {', '.join(lesson.paths)}, and a command guard has no paths")
        for facts, _ in ideas:
            if objection := self.objection(facts, ""):
                raise Unsure(f"the draft failed its proof. {objection.rstrip('.')}")
        return ideas

    def from_commands(self) -> list[Draft]:
        drafts: list[Draft] = []
        for facts, cure in self.command_ideas():
            guard, account = self.offered(facts, "")
            guard.fix = cure
            if drafts:
                guard.title = f"On {', '.join(facts['branches'])}: {guard.title}"
            drafts.append(Draft(guard, account))
        return drafts

    def from_commits(self) -> Iterator[tuple[Facts, str]]:
        """The ideas that pass their proof, the likeliest first, each with its commit."""
        facets = self.facets
        mistake = "\n".join([facets.title, facets.problem, facets.remedy.partition(self.lesson.gist[:20] or "\0")[0]])
        words = from_fix.Words.of(mistake, "" if self.is_told else self.lesson.gist, "\n".join(facets))
        scoped = []
        for commit in self.commits:
            found = [idea for idea in from_fix.ideas(self.fixed(commit), words) if self.is_told or idea.score >= _SURE]
            # A narrower scope costs a little, so a good pattern in one folder beats a poor one everywhere.
            scoped += [
                (idea.score - 0.6 * narrowness, idea.facts | {"paths": [glob]}, commit)
                for idea in found[:_MOST_IDEAS]
                for narrowness, glob in enumerate(from_fix.scopes(idea.path))
            ]
        for _, facts, commit in sorted(scoped, key=lambda each: -each[0]):
            if not self.objection(facts, commit):
                yield facts, commit

    def by_model(self, model: Model) -> Draft:
        with_code = list(filter(self.fixed, self.commits))
        commit = with_code[0] if len(with_code) == 1 else next((each for _, each in self.from_commits()), "")
        rejected = why = ""
        for _ in range(_MODEL_ATTEMPTS):
            fixed = self.fixed(commit) if commit else []
            facts = from_model.idea(model, "\n".join(self.facets), fixed, self.calls, rejected)
            if not facts:
                raise KbError("It sees no mechanical check.")
            is_command = facts["type"] == ["command"]
            if not (is_command or commit or self.lesson.kind in _INSTRUCTIONS):
                raise KbError("Its draft reads code, and no one commit is known to prove it on.")
            proven_on = "" if is_command else commit
            if not (why := self.objection(facts, proven_on)):
                return self.offered(facts, proven_on)
            rejected = f"{json.dumps(facts)}\n{why}"
        raise KbError(why)

    def objection(self, facts: Facts, commit: str) -> str:
        """Why the draft fails its proof; empty if it passes."""
        if any(redact(text) != text for key in VERBATIM for text in facts.get(key, ())):
            return "It quotes a secret, an address or a home folder."
        if fault := definition.first_fault(facts):
            return fault.message
        if definition.status_of(facts) != definition.PROVEN:
            return "It needs a bad and a good example."
        guard = reader.ready(facts, self.repo.layout)
        if isinstance(guard, Command) or not commit:
            return ""
        if isinstance(guard, LineGuard):
            key = (commit, str(facts.get("paths")))
            if key not in self._trees:
                self._trees[key] = diffs.tree(self.repo, commit, guard.reads)
            for file in self._trees[key]:
                if lines := guard.offending(file):
                    return f"It fires on the fixed tree, at {file.path}: {shorten(file.lines[lines[0]], 120)}"
        on_fix = proof.on_fix(self.repo, guard, commit)
        return "" if on_fix.passes else str(on_fix)

    def offered(self, facts: Facts, commit: str) -> Draft:
        repo, lesson = self.repo, self.lesson
        guard = reader.ready(facts, repo.layout)
        said = {"kind": "guard", "title": shorten(lesson.title, 200), "lesson": lesson.path}
        reaches = (measure(repo, [guard]).get(guard.path) for measure in (proof.on_tree, proof.on_history))
        sentences = proof.account(guard, proof.on_fix(repo, guard, commit) if commit else None, *reaches)
        account = " ".join([self.commits.get(commit, ""), *sentences]).strip()
        return Draft(intake.parse(said | facts, "The drafted guard", repo.root)[0], account)
