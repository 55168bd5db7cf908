"""The peers' nearest commands, on the same records. Each starts straight on Bun, without its launcher script."""

import json
from pathlib import Path

from benchmark import corpus
from benchmark.jobs import NEW_WORD, Job, Store, Trials, expect
from benchmark.project import Outcome, Project
from compound_kb.text import short_hash

_BUN = "@oven/bun-linux-x64/bin/bun"


class Mulch:
    """It keeps a JSON line for each record. A `pattern` is the type that has a name, a text and files."""

    def __init__(self, folder: Path, store: Store, packages: Path) -> None:
        self._store, self._project = store, Project(folder, store.sources)
        self._mulch = (packages / _BUN, packages / "@os-eco/mulch-cli/src/cli.ts")
        self._project.run(*self._mulch, "init")
        for area in corpus.AREAS:
            self._project.run(*self._mulch, "add", area)
            self._project.write(self._domain(area))
        self._project.commit("Start")

    def trials(self) -> Trials:
        return {
            Job.SEARCH: lambda turn: self._search(self._store.known(turn).query, turn),
            Job.EDIT: self._prime,
            Job.COMMIT_CODE: lambda turn: self._validate(self._store.edited_code(turn), 0),
            Job.SEARCH_EDITED: self._search_edited,
            Job.COMMIT_BY_HAND: self._commit_record,
            Job.COMMIT_ADDED: self._commit_record,
            Job.ADD: self._add,
        }

    def _search(self, query: str, turn: int) -> Outcome:
        """It has no limit on results, so it is asked for its shortest form."""
        return expect(self._undone("search", query, "--format=compact"), _id(self._store.known(turn)))

    def _search_edited(self, turn: int) -> Outcome:
        record = self._store.known(turn)
        ((path, lines),) = self._domain(record.area).items()
        self._project.write({path: lines.replace(record.symptom, f"{record.symptom} {NEW_WORD}")})
        return self._search(NEW_WORD, turn)

    def _prime(self, turn: int) -> Outcome:
        record = self._store.known(turn)
        return expect(self._undone("prime", "--files", record.source), _id(record))

    def _commit_record(self, _: int) -> Outcome:
        record = self._store.new()
        return self._validate(self._domain(record.area, record), 1)

    def _validate(self, files: dict[str, str], added: int) -> Outcome:
        self._project.stage(files)
        return expect(self._undone("validate"), f"{len(self._store.records) + added} records validated, 0 errors")

    def _add(self, _: int) -> Outcome:
        record = self._store.new()
        fields = (f"--name={record.title}", f"--description={record.text}", f"--files={record.source}")
        return expect(self._undone("record", record.area, "--type=pattern", *fields), "Recorded")

    def _undone(self, *arguments: str) -> Outcome:
        outcome = self._project.timed(*self._mulch, *arguments)
        self._project.discard_changes()
        return outcome

    def _domain(self, area: str, *added: corpus.Record) -> dict[str, str]:
        shared = {"type": "pattern", "classification": "foundational", "recorded_at": "2026-06-01T09:00:00.000Z"}
        lines = (
            json.dumps(shared | {"id": _id(each), "name": each.title, "description": each.text, "files": [each.source]})
            for each in (*self._store.records, *added)
            if each.area == area
        )
        return {f".mulch/expertise/{area}.jsonl": "".join(f"{line}\n" for line in lines)}


def _id(record: corpus.Record) -> str:
    return f"mx-{short_hash(record.path)}"


class Qmd:
    """It indexes the same markdown files, and learns of a change only from `qmd update`."""

    def __init__(self, folder: Path, store: Store, packages: Path) -> None:
        self._store, self._project = store, Project(folder, store.files)
        self._qmd = (packages / _BUN, packages / "@tobilu/qmd/src/qmd.ts")
        self._project.commit("Start")
        self._project.run(*self._qmd, "collection", "add", "docs", "--name", "docs", "--mask", "**/*.md")

    def trials(self) -> Trials:
        return {
            Job.SEARCH: lambda turn: self._search(self._store.known(turn).query, turn),
            Job.COMMIT_CODE: lambda _: self._update(f"{len(self._store.records)} unchanged"),
            Job.SEARCH_EDITED: self._search_edited,
            Job.COMMIT_BY_HAND: self._add,
            Job.COMMIT_ADDED: self._add,
            Job.ADD: self._add,
        }

    def _search(self, query: str, turn: int) -> Outcome:
        outcome = self._project.timed(*self._qmd, "search", query, "-n", "10")
        return expect(outcome, self._store.known(turn).path)

    def _search_edited(self, turn: int) -> Outcome:
        self._project.write(self._store.edited_record(turn))
        update, search = self._update("1 updated"), self._search(NEW_WORD, turn)
        self._undo()
        peak = max(update.peak_bytes, search.peak_bytes)
        return search._replace(seconds=update.seconds + search.seconds, peak_bytes=peak)

    def _add(self, _: int) -> Outcome:
        record = self._store.new()
        self._project.write({record.path: record.text})
        outcome = self._update("1 new")
        self._undo()
        return outcome

    def _update(self, report: str) -> Outcome:
        return expect(self._project.timed(*self._qmd, "update"), report)

    def _undo(self) -> None:
        self._project.discard_changes()
        self._project.run(*self._qmd, "update")
