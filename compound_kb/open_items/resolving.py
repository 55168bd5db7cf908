"""`kb resolve`: closing a hold, a prediction or a conflict, or retiring any other record."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from compound_kb import clock
from compound_kb.errors import KbError
from compound_kb.records import header, intake, markup, memory, open_items, tidy
from compound_kb.records.candidate import Submission
from compound_kb.records.document import Document
from compound_kb.records.record import Record
from compound_kb.redact import redact
from compound_kb.repo.repository import Repo
from compound_kb.tables.kinds import INSTRUCTIONS, KINDS
from compound_kb.text import plain_words, printable, shorten
from compound_kb.writing.workspace import Workspace
from compound_kb.writing.writers import conflicts, decisions, derived, lines

FLAGS = {"prediction": ("outcome", "delta", "lesson"), "conflict": ("keep",)}


@dataclass
class Resolution:
    record: Record
    outcome: str = ""
    delta: str = ""
    lesson: str = ""
    keep: str = ""

    def __post_init__(self) -> None:
        record, wanted = self.record, FLAGS.get(self.record.kind, ())
        if not record.live or record.status == "resolved":
            raise KbError(f"{record.path} is {record.status} already. To change that, edit the file.")
        if record.kind == "failure":
            raise KbError(f"Only a proven guard closes a failure. Run `kb promote {record.path} --to guard`.")
        given = [name for name in ("outcome", "delta", "lesson", "keep") if getattr(self, name).strip()]
        if stray := [name for name in given if name not in wanted]:
            raise KbError(f"{record.path} is a {record.kind}, which takes no --{stray[0]}. Leave it out.")
        if missing := [f"--{name}" for name in wanted if name not in given]:
            raise KbError(f"Resolving {record.path} needs {', '.join(missing)}. {hint(record)}")
        self.outcome = self.outcome and open_items.outcome(self.outcome)
        self.delta, self.lesson = (redact(printable(text)).strip() for text in (self.delta, self.lesson))

    @property
    def summary(self) -> str:
        title = shorten(self.record.title, 80)
        if self.record.kind == "prediction":
            return f"“{title}” turned out {self.outcome}."
        if self.keep == "both":
            return "No instruction is changed."
        if self.record.kind == "conflict":
            return f"“{shorten(self._sides()[0].words, 80)}” stands."
        return f"{'Releasing' if self.record.kind == 'hold' else 'Retiring'} “{title}”."

    def submissions(self, repo: Repo) -> list[Submission]:
        """What a prediction taught goes through the gate like any other lesson."""
        if not self.lesson:
            return []
        record = self.record
        said = {
            "kind": "solution",
            "title": shorten(self.lesson, 120),
            "problem": f"The prediction “{record.title}” turned out {self.outcome}. {self.delta}",
            "fix": self.lesson,
            "area": record.topic,
        }
        return intake.as_batch([intake.parse(said, "The lesson", repo.root)])

    def draft(self, workspace: Workspace) -> None:
        record = workspace.catalog.get(self.record.path)
        if record is None or record.status != self.record.status:
            raise KbError(f"{self.record.path} changed meanwhile. Nothing was written; look at it again.")
        closers: dict[str, Callable[[Workspace], None]] = {
            "hold": partial(self._set, status="retired", released=clock.today()),
            "prediction": self._close_prediction,
            "conflict": self._close_conflict,
        }
        closers.get(record.kind, self._retire)(workspace)

    def _set(self, workspace: Workspace, **values: str) -> None:
        for key, value in values.items():
            workspace.draft.edit(self.record.path, partial(header.set_value, key=key, value=value))

    def _close_prediction(self, workspace: Workspace) -> None:
        self._set(workspace, status="resolved", outcome=self.outcome, resolved=clock.today())
        delta, lesson = (tidy.blocks(markup.paragraphs(said)) for said in (self.delta, self.lesson))
        told = tidy.finished(f"## Delta\n\n{delta}\n\n## Lesson\n\n{lesson}").rstrip()
        workspace.draft.edit(self.record.path, lambda text: Document(text).appended(told))

    def _close_conflict(self, workspace: Workspace) -> None:
        if self.keep != "both":
            self._edit_the_loser(workspace)
        kept = {"1": "first", "2": "second"}.get(self.keep, self.keep)
        self._set(workspace, status="resolved", kept=kept, resolved=clock.today())

    def _edit_the_loser(self, workspace: Workspace) -> None:
        """The losing words go from wherever they stand now. Winning words that were only said take their place."""
        winner, loser = self._sides()
        winning, losing = (self._stored(workspace, side) for side in (winner, loser))
        line = markup.memory_line(winner.words)
        for old in losing:
            derived.retire(workspace, old)
            if old.is_line:
                # An agent that reads only this file must still be told, unless the winner is for some paths only.
                told = any(not each.is_line or each.file == old.file for each in winning)
                workspace.draft.edit(
                    old.file, partial(memory.replace_line, title=old.title, line=None if told else line)
                )
            elif len(list(memory.statements(workspace.document(old)))) > 2:
                raise KbError(f"{old.path} says more than this. Edit it yourself, then resolve with --keep both.")
            else:
                workspace.draft.delete(old.path)
        if not winning and not any(old.is_line for old in losing):
            lines.write(workspace, workspace.memory_files, "Conventions", line, [])

    def _stored(self, workspace: Workspace, side: conflicts.Side) -> list[Record]:
        instructions = (record for record in workspace.catalog if record.kind in INSTRUCTIONS)
        found = [record for record in instructions if plain_words(record.title) == plain_words(side.words)]
        if not found and side.place != conflicts.UNSTORED:
            raise KbError(
                f"{side.place} no longer says “{side.words}”. If that ends the conflict, resolve with --keep both."
            )
        return found

    def _retire(self, workspace: Workspace) -> None:
        record = self.record
        derived.retire(workspace, record)
        if record.kind == "decision":
            decisions.deprecate(workspace, record)
        elif KINDS[record.kind].keeps_file:
            self._set(workspace, status="deprecated")
        else:
            lines.remove(workspace, record)  # an agent loads it, or it runs, whatever its status says

    def _sides(self) -> tuple[conflicts.Side, conflicts.Side]:
        first, second = conflicts.sides_of(self.record)
        if not first.words or not second.words:
            raise KbError(f"{self.record.path} does not name both sides. Give it `first` and `second`.")
        return (second, first) if self.keep == "2" else (first, second)


def hint(record: Record) -> str:
    """What the answers to a prediction or a conflict mean."""
    if record.kind == "prediction":
        return "Say whether it held (true or false), how reality differed, and what to do next time."
    return " ".join(f"{n} keeps “{shorten(side.words, 80)}”." for n, side in enumerate(conflicts.sides_of(record), 1))
