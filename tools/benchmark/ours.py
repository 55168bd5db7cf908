"""kb's trials, and the Python baselines that its targets are stated in."""

import json
from itertools import count
from pathlib import Path

from benchmark import corpus, transcript
from benchmark.jobs import NEW_WORD, Job, Store, Trials, expect, expect_silence
from benchmark.project import Outcome, Project

_PARSE = "import json, sys; print(sum(len(json.loads(line)) > 0 for line in open(sys.argv[1], 'rb')), 'lines')"
_IMPORT = "import sklearn.feature_extraction.text"
_HARVEST_IMPORTS = "import compound_kb.cli.harvest"
_MOVED = "src/moved.py"


def baselines(project: Project, programs: Path, conversation: Path) -> Trials:
    python = (programs / "python", "-c")
    return {
        Job.BARE: lambda _: expect_silence(project.timed(*python, "pass")),
        Job.IMPORT: lambda _: expect_silence(project.timed(*python, _IMPORT)),
        Job.HARVEST_IMPORTS: lambda _: expect_silence(project.timed(*python, _HARVEST_IMPORTS)),
        Job.PARSE: lambda _: expect(project.timed(*python, _PARSE, conversation), "lines"),
    }


class Kb:
    def __init__(self, folder: Path, store: Store, programs: Path, guarded: bool) -> None:
        self._store, self._kb, self._guarded = store, programs / "kb", guarded
        self._sessions = count()
        self._project = project = Project(folder, store.sources | store.files)
        project.write(corpus.guard_files(store.solutions) if guarded else {})
        project.run("git", "add", "--all")  # the pointer block lists tracked records alone
        project.run(self._kb, "init", "--yes", "--no-hooks")
        project.commit("Start")
        project.run("git", "mv", store.solutions[-1].source, _MOVED)  # for the audit to find
        project.commit("Move a file")
        self._refuse_what_is_wrong()

    def trials(self) -> Trials:
        return {
            Job.SEARCH: self._search,
            Job.PROMPT: self._prompt,
            Job.EDIT: self._edit,
            Job.SHELL: self._shell,
            Job.COMMIT_CODE: lambda turn: expect_silence(self._check(self._store.edited_code(turn))),
            Job.SEARCH_EDITED: self._search_edited,
            Job.COMMIT_BY_HAND: self._commit_by_hand,
            Job.COMMIT_ADDED: self._commit_added,
            Job.ADD: self._add,
        }

    def batch_trials(self, quiet: Path, rich: Path) -> Trials:
        """The jobs that run no guard."""
        return {
            Job.AUDIT: self._audit,
            Job.HARVEST: lambda _: self._harvest(quiet, 4),
            Job.RICH_HARVEST: lambda _: self._harvest(rich, 75),
        }

    def _refuse_what_is_wrong(self) -> None:
        """A check that passes prints nothing, so first see that it can fail."""
        expect(self._check({"docs/solutions/copy.md": self._store.known(0).text}), "[copy]", status=1)
        if self._guarded:
            expect(self._check(self._store.edited_code(0, corpus.FORBIDDEN_LINE)), "[guard]", status=1)
            expect(self._tool_call("Bash", command=corpus.FORBIDDEN_COMMAND), '"deny"')

    def _search(self, turn: int) -> Outcome:
        record = self._store.known(turn)
        return expect(self._project.timed(self._kb, "search", record.query), record.path)

    def _search_edited(self, turn: int) -> Outcome:
        self._project.write(self._store.edited_record(turn))
        return expect(self._undone("search", NEW_WORD), self._store.known(turn).path)

    def _prompt(self, turn: int) -> Outcome:
        record = self._store.known(turn)
        prompt = f"The build fails with `{record.symptom}`. Can you find out why, and add a test for it?"
        return expect(self._hook("UserPromptSubmit", prompt=prompt), record.path)

    def _edit(self, turn: int) -> Outcome:
        record = self._store.known(turn)
        file, line = str(self._project.root / record.source), self._store.sources[record.source].split("\n")[1]
        outcome = self._tool_call("Edit", file_path=file, old_string=line, new_string=f"{line}\n    retries = 3")
        return expect(outcome, "additionalContext", record.path)

    def _shell(self, _: int) -> Outcome:
        return expect_silence(self._tool_call("Bash", command="git status --short && pytest -q -x 2>&1 | tail -20"))

    def _commit_by_hand(self, _: int) -> Outcome:
        record = self._store.new()
        return expect(self._check({record.path: record.text}))

    def _commit_added(self, _: int) -> Outcome:
        self._project.run(self._kb, *self._adding())
        return expect_silence(self._undone("check", "--staged"))

    def _add(self, _: int) -> Outcome:
        return expect(self._undone(*self._adding(), "--json"), '"action": "create"', '"written": true')

    def _adding(self) -> list[str]:
        record = self._store.new()
        fields = {"--area": record.area, "--symptom": record.symptom, "--path": record.source}
        for flag, heading in (("--problem", "Problem"), ("--root-cause", "Root cause"), ("--fix", "Fix")):
            fields[flag] = record.sections[heading]
        return ["add", "solution", record.title, *map("=".join, fields.items())]

    def _audit(self, _: int) -> Outcome:
        return expect(self._project.timed(self._kb, "audit"), self._store.solutions[-1].path, _MOVED)

    def _harvest(self, conversation: Path, lessons: int) -> Outcome:
        outcome = self._project.timed(self._kb, "harvest", conversation, "--extractor=offline", "--dry-run", "--json")
        if (found := expect(outcome, *transcript.LESSONS).printed.count('"action":')) != lessons:
            raise SystemExit(f"Expected {lessons} proposals, got {found}.")
        return outcome

    def _tool_call(self, tool: str, **given: str) -> Outcome:
        return self._hook("PreToolUse", tool_name=tool, tool_input=given)

    def _hook(self, name: str, **fields: object) -> Outcome:
        """Each in a new conversation, since a lesson is told only once in one."""
        event = {"hook_event_name": name, "session_id": f"s{next(self._sessions)}", "cwd": str(self._project.root)}
        outcome = self._project.timed(self._kb, "hook", stdin=json.dumps(event | fields))
        if (faults := self._project.root / ".git/kb/faults.log").exists():  # a hook exits 0 whatever happens
            raise SystemExit(faults.read_text())
        return outcome

    def _check(self, files: dict[str, str]) -> Outcome:
        self._project.stage(files)
        return self._undone("check", "--staged")

    def _undone(self, *arguments: str) -> Outcome:
        """Afterwards the store is as it was, and its index is fresh."""
        outcome = self._project.timed(self._kb, *arguments)
        self._project.discard_changes()
        self._project.run(self._kb, "search", NEW_WORD)
        return outcome
