"""Taking away what was derived from a lesson."""

from functools import partial

from compound_kb.records import header, lineage, memory
from compound_kb.records.lineage import RUNGS
from compound_kb.records.record import Record
from compound_kb.writing.workspace import Workspace
from compound_kb.writing.writers import lines


def retire(workspace: Workspace, lesson: Record, above: str = "lesson") -> None:
    """Remove the rules, boot line and guards that stand on a higher rung than this."""
    linked = lineage.by_lesson(workspace.catalog)
    own = linked.get(lineage.key_of(lesson), [])
    through_failures = [each for record in own if record.kind == "failure" for each in linked.get(record.path, ())]
    for record in [*own, *through_failures]:
        if RUNGS.index(lineage.rung_of(record)) > RUNGS.index(above):
            lines.remove(workspace, record)
    if above == "lesson" and (in_specs := lineage.spec_lines(workspace.repo, lesson)):
        for line in in_specs:
            workspace.draft.edit(line.file, partial(memory.replace_line, title=line.title, line=None))
        workspace.draft.edit(lesson.path, partial(header.set_value, key="promoted_to", value=[]))
