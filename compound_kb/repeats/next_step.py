"""What to do about a lesson whose mistake came back. A step is offered only if kb would take it."""

from compound_kb.ladder import promotion
from compound_kb.ladder.due import Step, ref
from compound_kb.ladder.track import Track
from compound_kb.records.catalog import Catalog


def next_step(track: Track, catalog: Catalog) -> Step:
    """Its command is empty where nothing would help."""
    lesson, rung = ref(track.lesson.path), promotion.next_rung(track)
    if not rung:
        guard = track.latest or track.lesson
        return Step(f"kb prove {ref(guard.path)}", "See what the guard catches, and whether to widen it.")
    has_room = promotion.has_room(track.repo, catalog)
    if rung == "rule" or (rung == "boot" and has_room):
        return Step(f"kb promote {lesson} --to {rung}")
    if _guard_can_be_drafted(track):
        return Step(f"kb promote {lesson} --to guard")
    if track.lesson.is_line:
        return Step("")  # every conversation loads it already, so a boot line would only move it
    if track.level != "boot" and has_room:
        return Step(f"kb promote {lesson} --to boot")
    remark = "No guard can be drafted from it, so write one in your editor."
    return Step(f"kb add guard --lesson {lesson}", remark, needs_editor=True)


def _guard_can_be_drafted(track: Track) -> bool:
    # A conversation's start asks too, and seldom gets this far.
    from compound_kb.guards.drafting import cases
    from compound_kb.repeats.history import History

    return cases.can_draft(track.repo, track.lesson, History(track.repo).transcripts_of(track.lesson.source))
