"""What is timed. Each tool has a method for each job that it can do, which checks that the job was done."""

from collections.abc import Callable
from enum import StrEnum
from itertools import count

from benchmark import corpus
from benchmark.project import Outcome


class Job(StrEnum):
    BARE = "`python -c pass`"
    IMPORT = "import of TF-IDF"
    HARVEST_IMPORTS = "imports of a harvest"
    PARSE = "parse of the transcript's JSON"
    SEARCH = "search"
    PROMPT = "hook: prompt"
    EDIT = "hook: edit"
    SHELL = "hook: shell command"
    COMMIT_CODE = "pre-commit: code staged"
    SEARCH_EDITED = "search after an edit"
    COMMIT_BY_HAND = "pre-commit: a hand-written record"
    COMMIT_ADDED = "pre-commit: a record from `add`"
    ADD = "add"
    AUDIT = "audit"
    HARVEST = "harvest: 50 MB, 4 lessons"
    RICH_HARVEST = "harvest: 50 MB, 75 lessons"


QUICK = (Job.BARE, Job.SEARCH, Job.PROMPT, Job.EDIT, Job.SHELL, Job.COMMIT_CODE, Job.COMMIT_BY_HAND, Job.ADD)
NEW_WORD = "quokka"  # in no record until an edit adds it

Trials = dict[Job, Callable[[int], Outcome]]  # each takes the number of the round


class Store:
    """The records that every tool is given. Each round asks about another one."""

    def __init__(self, size: int) -> None:
        self.records = [corpus.record(number) for number in range(size)]
        self.solutions = [record for record in self.records if record.is_solution]
        self.sources = {path: corpus.source_text(path) for path in {record.source for record in self.records}}
        self.files = {record.path: record.text for record in self.records}
        self._unwritten = (record for record in map(corpus.record, count(size)) if record.is_solution)

    def known(self, turn: int) -> corpus.Record:
        return self.solutions[turn * 7919 % len(self.solutions)]

    def new(self) -> corpus.Record:
        """Never the same twice, since kb does not gate again what it has approved."""
        return next(self._unwritten)

    def edited_code(self, turn: int, line: str = "retries = 3") -> dict[str, str]:
        paths = (self.known(turn + step).source for step in range(3))
        return {path: f"{self.sources[path]}    {line}\n" for path in paths}

    def edited_record(self, turn: int) -> dict[str, str]:
        return {self.known(turn).path: f"{self.known(turn).text}- Mind the {NEW_WORD}.\n"}


def expect(outcome: Outcome, *texts: str, status: int = 0) -> Outcome:
    """A fast command that did not do its job must not get into the table."""
    missing = [text for text in texts if text not in outcome.printed]
    if missing or outcome.status != status:
        raise SystemExit(f"Expected exit {status} and {texts}, got exit {outcome.status}:\n{outcome.printed[:2000]}")
    return outcome


def expect_silence(outcome: Outcome) -> Outcome:
    if outcome.printed:
        raise SystemExit(f"Expected no output, got:\n{outcome.printed[:2000]}")
    return expect(outcome)
