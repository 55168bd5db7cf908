"""Moving a lesson up the ladder, or down it."""

import re
from dataclasses import dataclass
from functools import partial

from compound_kb import clock
from compound_kb.errors import KbError
from compound_kb.ladder import wording
from compound_kb.ladder.track import LESSON_KINDS, Track, Tracks
from compound_kb.records import globs, header, lineage, markup, memory, roles
from compound_kb.records.catalog import Catalog
from compound_kb.records.common import summary
from compound_kb.records.lineage import RUNGS
from compound_kb.records.record import Record
from compound_kb.redact import redact
from compound_kb.repo import settings
from compound_kb.repo.repository import Repo
from compound_kb.search.usage import DECLINED, Usage
from compound_kb.text import one_line, plain_words, printable, shorten
from compound_kb.writing.workspace import Workspace
from compound_kb.writing.writers import derived, lines, rules

_BOOT_LINES = "Boot lines stand under “Regressions” in the memory file."
_BOOT_LENGTH = 240
_MAX_CITED = 5


@dataclass
class Move:
    track: Track
    to: str
    paths: tuple[str, ...] = ()
    spec: str = ""
    words: str = ""

    def __post_init__(self) -> None:
        lesson, level = self.track.lesson, self.track.level
        self.words = one_line(redact(printable(self.words)))
        if lesson.kind not in LESSON_KINDS:
            raise KbError(f"{lesson.path} is a {lesson.kind}, which is not on the ladder. Name a lesson.")
        if not lesson.path.isprintable() or "`" in lesson.path:
            raise KbError(f"{lesson.path!r} cannot be written in a link. Give the file a plainer name.")
        if not lesson.live:
            raise KbError(f"{lesson.path} is {lesson.status}. Promote the record that replaced it.")
        self.to = self.to or ("rule" if self.paths or self.spec else next_rung(self.track))
        if not self.to:
            raise KbError(f"{lesson.path} has a guard already. To add another: kb promote {lesson.path} --to guard")
        if self.to != "rule" and (self.paths or self.spec):
            raise KbError("--path and --file say where a rule applies, so they go with --to rule.")
        if self.to == level and not lesson.is_line and (self.paths or self.spec):
            raise KbError(f"{lesson.path} has a rule already. Edit it, or first take it away with --to lesson.")
        if self.to == "lesson" and lineage.rung_of(lesson) != "lesson":
            raise KbError(f"{lesson.path} is an instruction, with no lesson below it. `kb resolve` removes it.")
        if bad := [glob for glob in self.paths if not globs.pattern(glob)]:
            raise KbError(f"`{bad[0]}` names no files. Write it as in .gitignore, such as src/billing/**.")

    @property
    def is_up(self) -> bool:
        """A lesson may have several guards, and a convention may gain a scope."""
        level = self.track.level
        return RUNGS.index(self.to) > RUNGS.index(level) or (
            self.to == level and (level == "guard" or bool(self.paths))
        )

    @property
    def summary(self) -> str:
        title, level = shorten(self.track.lesson.title, 80), wording.rung(self.track.level)
        if self.to == self.track.level and not self.is_up:
            return f"“{title}” stays at {level}. Nothing more is proposed until it recurs."
        said = f"{'Promoting' if self.is_up else 'Demoting'} “{title}”: {level} → {wording.rung(self.to)}."
        return f"{said} {_BOOT_LINES}" if self.to == "boot" else said

    def decline_the_next_rung(self) -> None:
        """Whoever keeps a lesson low has weighed its recurrences so far."""
        for each in self.track.recurrences:
            Usage(self.track.repo).note(DECLINED, [self.track.error_class], each.conversation)

    def draft(self, workspace: Workspace) -> None:
        """Everything but a guard itself, which is a candidate and takes their road."""
        lesson = self.track.lesson
        if not lesson.is_line and workspace.draft.is_untracked(lesson.file):
            raise KbError(f"{lesson.path} is not in git, so nothing can link to it. `git add` it first.")
        if not lesson.is_line:
            workspace.draft.require_no_hidden_edits(lesson.path)
        reached = {lineage.rung_of(record) for record in self.track.promotions}
        if self.to == self.track.level and not self.is_up:
            return
        if self.is_up:
            self._share_recurrences(workspace)
        else:
            derived.retire(workspace, lesson, above=self.to)
        if self.to == "rule" and "rule" not in reached and lesson.kind != "rule":
            self._write_rule(workspace)
        elif self.to == "boot" and "boot" not in reached:
            self._write_boot_line(workspace)

    def _share_recurrences(self, workspace: Workspace) -> None:
        """What only this clone saw is the reason for the promotion, so the reviewer should see it too."""
        lesson = self.track.lesson
        local = [f"{each.day} {each.conversation}" for each in self.track.recurrences if each.local]
        if local and lesson.kind == "solution" and not lesson.flaw:
            workspace.draft.edit(lesson.path, partial(header.extend_list, key="recurred", items=local))

    def _write_rule(self, workspace: Workspace) -> None:
        lesson, paths = self.track.lesson, list(self.paths)
        meta = {"date": header.day(clock.today()), "after_recurrences": len(self.track.recurrences)}
        if self.spec:
            self._write_in_spec(workspace)
        elif lesson.is_line and paths:
            path = rules.write_file(workspace, lesson.title, self.words, paths, meta)
            for linked in lineage.by_lesson(workspace.catalog).get(lineage.key_of(lesson), ()):
                if linked.kind == "failure":
                    workspace.draft.edit(linked.path, partial(header.set_value, key="lesson", value=path))
            lines.remove(workspace, lesson)
        elif lesson.kind == "regression":
            lines.remove(workspace, lesson)
            lines.write(workspace, workspace.memory_files, "Conventions", markup.memory_line(lesson.title), [])
        elif not lesson.is_line:
            if not (paths := paths or scope(self.track)):
                raise KbError(
                    f"{lesson.path} names no files. Say where the rule applies with --path GLOB or --file SPEC."
                )
            text = f"{self.words or _advice(workspace, lesson)}\n\nWhy: `{lesson.path}`".strip()
            rules.write_file(workspace, lesson.title, text, paths, meta | {"lesson": lesson.path})

    def _write_in_spec(self, workspace: Workspace) -> None:
        lesson, spec = self.track.lesson, self.spec
        if lesson.is_line:
            raise KbError(f"{lesson.path} is one line already. Move it to {spec} by hand, or scope it with --path.")
        if not spec.endswith(".md") or workspace.draft.read(spec) is None:
            raise KbError(f"{spec} is not a markdown file in this repository. Create it, or name another.")
        if spec in workspace.repo.layout.memory_files:
            raise KbError(f"{spec} is always loaded, which is the next rung. Use --to boot.")
        if lesson.kind == "decision" and not workspace.document(lesson).header:
            raise KbError(f"{lesson.path} has no frontmatter in which to name {spec}. Use --path instead.")
        line = self._line(workspace)
        workspace.draft.edit(spec, partial(memory.add_line, heading="Rules", line=line), stands_alone=True)
        workspace.draft.edit(lesson.path, partial(header.extend_list, key="promoted_to", items=[spec]))

    def _write_boot_line(self, workspace: Workspace) -> None:
        lesson = self.track.lesson
        _require_room(workspace)
        if lesson.is_line:
            # It is loaded already, so it moves. Its words stay, since failures link to them.
            line = memory.dated_line(clock.today(), len(self.track.recurrences), lesson.title, "")
            lines.remove(workspace, lesson)
        else:
            line = self._line(workspace)
        lines.write(workspace, workspace.memory_files, "Regressions", line, [])

    def _line(self, workspace: Workspace) -> str:
        lesson = self.track.lesson
        advice = re.split(r"(?<=[.!?])\s", _advice(workspace, lesson))[0]
        own = f"{lesson.title.rstrip('.')}. {advice}" if advice else lesson.title
        return memory.dated_line(
            clock.today(), len(self.track.recurrences), self.words or shorten(own, _BOOT_LENGTH), lesson.path
        )


def scope(track: Track) -> list[str]:
    """The files that a lesson is about: those that it declares, or else those that it cites."""
    lesson, repo = track.lesson, track.repo
    declared = [path for record in [*track.lessons, *track.promotions] for path in record.paths]
    cited = (path for path in lesson.cited if not repo.layout.kind_at(path) and repo.relative(path))
    return list(dict.fromkeys(declared)) or [path for path in cited if repo.path(path).is_file()][:_MAX_CITED]


def next_rung(track: Track) -> str:
    """Empty at the top. A lesson about no files cannot be a rule, and a convention is loaded already."""
    if track.level == "lesson":
        return "rule" if scope(track) else "boot"
    if track.level == "rule":
        return "guard" if track.lesson.is_line else "boot"
    return "guard" if track.level == "boot" else ""


def _advice(workspace: Workspace, lesson: Record) -> str:
    """What to do, beyond what the title says. How to prevent it makes a better rule than how it was fixed."""
    parts = roles.text_by_role(workspace.document(lesson))
    advice = summary(parts.get("prevention", "")) or lesson.gist
    advice = re.sub(r"(?<=[.!?] )Changed `.*", "", advice).strip()  # a list of files advises nothing
    return "" if plain_words(advice) == plain_words(lesson.title) else advice


def has_room(repo: Repo, catalog: Catalog) -> bool:
    """For one more boot line."""
    return len(catalog.of_kind("regression")) < int(repo.settings.get("ladder", "boot_lines"))


def _require_room(workspace: Workspace) -> None:
    repo = workspace.repo
    if has_room(repo, workspace.catalog):
        return
    budget = repo.settings.get("ladder", "boot_lines")

    def last_needed(track: Track) -> str:
        return max([each.day for each in track.recurrences] + [each.date for each in track.promotions])

    with_lines = [
        each for each in Tracks(repo, workspace.catalog).all() if any(r.kind == "regression" for r in each.promotions)
    ]
    cure = "Remove one"
    if spare := min(with_lines, key=lambda each: (each.level != "guard", last_needed(each)), default=None):
        line = next(record for record in spare.promotions if record.kind == "regression")
        if spare.level == "guard":
            cure = f"A guard now does the work of one, so remove it: `kb resolve {line.path}`"
        else:
            rung = "rule" if spare.lesson.is_line or scope(spare) else "lesson"
            cure = f"Demote the one that has been quiet longest: `kb promote {spare.lesson.path} --to {rung}`"
    raise KbError(
        f"The memory file has its {budget} boot lines. {cure}; or raise `boot_lines` under [ladder] in {settings.FILE}."
    )
