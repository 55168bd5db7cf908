"""A guard from a lesson's fix commit or failing command. Only a draft that passes its proof is offered."""

import json
from collections.abc import Iterator
from functools import cached_property
from itertools import islice

from compound_kb.errors import KbError
from compound_kb.guards import definition, diffs, proof, reader
from compound_kb.guards.definition import Facts
from compound_kb.guards.drafting import from_command, from_fix, from_model
from compound_kb.guards.subjects import File
from compound_kb.guards.types.command import Command
from compound_kb.guards.types.lines import LineGuard
from compound_kb.model.client import Model
from compound_kb.records import globs, intake, lineage, readers
from compound_kb.records.candidate import VERBATIM, Answer, Candidate, Submission
from compound_kb.records.record import Facets, Record
from compound_kb.redact import redact
from compound_kb.repo.repository import Repo
from compound_kb.search.views import WorkingView
from compound_kb.text import shorten
from compound_kb.writing.planner import make_plan

_MOST_COMMITS = 8
_MOST_IDEAS = 25  # for one commit
_MODEL_ATTEMPTS = 2
_SURE = 2.5  # the score that an idea needs if nobody named its commit as the fix


def submitted(repo: Repo, lesson: Record, fix: str, model: Model | None) -> tuple[list[Submission], str]:
    """A proven guard for the lesson that the gate would write, and the account of its proof."""
    guard, account = draft(repo, lesson, fix, model)
    submissions = intake.as_batch([(guard, Answer())])
    (proposal,) = make_plan(repo, submissions).proposals
    if not proposal.writes:
        raise KbError(f"The drafted guard adds nothing. {proposal.rationale} Write another with `kb add guard`.")
    return submissions, account


def draft(repo: Repo, lesson: Record, fix: str = "", model: Model | None = None) -> tuple[Candidate, str]:
    """The guard, and a paragraph on its proof."""
    case = _Case(repo, lesson, proof.commit_named(repo, fix) if fix else "")
    remark = ""
    if model:
        try:
            return case.by_model(model)
        except KbError as error:
            remark = f" The model gave no guard: {error}"
    for facts, commit in case.ideas():
        if not case.objection(facts, commit):
            candidate, account = case.offered(facts, commit)
            return candidate, account + remark
    tried = f"the commit {fix}" if fix else "its history or its commands (name the fix with --fix COMMIT)"
    raise KbError(
        f"No guard for {lesson.path} could be drafted from {tried}.{remark} Write one:\n"
        f"  kb add guard TITLE --type forbid --pattern REGEX --path GLOB --bad LINE --good LINE --lesson {lesson.path}"
    )


class _Case:
    def __init__(self, repo: Repo, lesson: Record, fix: str) -> None:
        self.repo, self.lesson, self.fix = repo, lesson, fix
        linked = lineage.by_lesson(WorkingView(repo).catalog).get(lineage.key_of(lesson), [])
        self.records = [lesson, *(record for record in linked if record.kind == "failure")]
        self.calls = [call for record in self.records for call in record.facts.get("tool_calls", ())]
        parsed = readers.read_file(repo.layout, lesson.file, repo.read(lesson.file).encode())
        self.facets = next((facets for record, facets in parsed if record.path == lesson.path), Facets(lesson.title))
        self._trees: dict[tuple[str, str], list[File]] = {}

    @cached_property
    def commits(self) -> list[str]:
        """Those that may be the fix: they wrote the lesson or a recurrence, touched its files, or came just before."""
        git = self.repo.git
        if self.fix or not git.commit("HEAD"):
            return [self.fix] if self.fix else []

        from compound_kb.repo import history

        files = [record.path for record in self.records if not record.is_line]
        writing = history.commits(self.repo, "HEAD", _MOST_COMMITS, files)[::-1] if files else []
        named = [glob for record in self.records for glob in [*record.paths, *record.cited]]
        expressions = list(filter(None, map(globs.pattern, named)))
        about = [path for path in git.names("ls-files") if any(globs.matches(each, path) for each in expressions)]
        touching = history.commits(self.repo, "HEAD", _MOST_COMMITS, about[:200]) if about else []
        found = [commit.id for commit in [*writing, *touching] if commit.parent]
        before = writing[0].parent if writing else git.commit("HEAD")
        if before and git.commit(f"{before}^"):
            found.append(before)
        return list(dict.fromkeys(found))

    def fixed(self, commit: str) -> list[File]:
        return list(diffs.of_commit(self.repo, commit, lambda path: not self.repo.layout.kind_at(path)).files)

    def ideas(self) -> Iterator[tuple[Facts, str]]:
        """Each with the commit that it must be proven on."""
        facets = self.facets
        advice = "\n".join([facets.title, facets.remedy, *(record.gist for record in self.records)])
        commands = [(facts, "") for facts in islice(from_command.ideas(advice, self.calls), _MOST_IDEAS)]
        is_about_commands = self.lesson.is_line or bool(self.lesson.fact("tool_calls"))
        yield from commands if is_about_commands and not self.fix else ()
        mistake = "\n".join([facets.title, facets.problem, facets.remedy.partition(self.lesson.gist[:20] or "\0")[0]])
        words = from_fix.Words.of(mistake, "" if self.fix else self.lesson.gist, "\n".join(facets))
        for commit in self.commits:
            found = [idea for idea in from_fix.ideas(self.fixed(commit), words) if self.fix or idea.score >= _SURE]
            # A narrower scope costs a little, so a good pattern in one folder beats a poor one everywhere.
            scoped = [
                (idea.score - 0.6 * narrowness, idea.facts | {"paths": [glob]})
                for idea in found[:_MOST_IDEAS]
                for narrowness, glob in enumerate(from_fix.scopes(idea.path))
            ]
            yield from ((facts, commit) for _, facts in sorted(scoped, key=lambda each: -each[0]))
        yield from () if self.fix else commands

    def by_model(self, model: Model) -> tuple[Candidate, str]:
        commit = next(filter(self.fixed, self.commits), "")
        commit = next((each for facts, each in self.ideas() if each and not self.objection(facts, each)), commit)
        rejected = why = ""
        for _ in range(_MODEL_ATTEMPTS):
            fixed = self.fixed(commit) if commit else []
            facts = from_model.idea(model, "\n".join(self.facets), fixed, self.calls, rejected)
            if not facts:
                raise KbError("It sees no mechanical check.")
            proven_on = "" if facts["type"] == ["command"] else commit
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

    def offered(self, facts: Facts, commit: str) -> tuple[Candidate, str]:
        repo, lesson = self.repo, self.lesson
        guard = reader.ready(facts, repo.layout)
        said = {"kind": "guard", "title": shorten(lesson.title, 200), "lesson": lesson.path}
        reaches = (measure(repo, [guard]).get(guard.path) for measure in (proof.on_tree, proof.on_history))
        sentences = proof.account(guard, proof.on_fix(repo, guard, commit) if commit else None, *reaches)
        return intake.parse(said | facts, "The drafted guard", repo.root)[0], " ".join(sentences)
