"""What is said when a guard fires: what was found, the reason, the cure and the lesson."""

from compound_kb.guards.types.guard import EXEMPTION, Guard, Hit
from compound_kb.text import printable, shorten

_LONGEST_LINE = 200
_LONGEST_FINDING = 3000


def to_agent(guard: Guard, hit: Hit) -> str:
    place = f" ({hit.path}:{hit.line})" if hit.path and hit.line and not hit.once else ""
    verdict = "refused this call" if guard.blocks and not hit.advisory else "warns"
    return f"kb {verdict}{place}: " + "\n".join(worded(guard, hit))


def worded(guard: Guard, hit: Hit) -> list[str]:
    what = shorten(hit.what, _LONGEST_LINE) if hit.line else hit.what[:_LONGEST_FINDING]
    good = guard.fact("good") if guard.fact("type") in ("forbid", "require", "command") else ""
    cure = guard.cure or (f"Write it like `{shorten(good, _LONGEST_LINE)}`." if good else "Read the file named below.")
    way_past = f"If this is a real exception, say why in a comment: `{EXEMPTION}: REASON`."
    is_learned = bool(guard.fact("error"))
    if is_learned:
        cure = guard.cure or "Reach the same end with another command."
        way_past = f"If its cause is gone, end the command with a comment that says so: `# {EXEMPTION}: REASON`."
    lines = [
        guard.title,
        f"{'Note' if hit.once else 'Found'}: {what}",
        f"Only on: {', '.join(guard.facts['branches'])}" if guard.fact("branches") else "",
        f"Why: {guard.reason}" if guard.reason else "",
        f"Fix: {cure}" if guard.cure or not hit.once else "",
        f"Lesson: {guard.lesson} (guard: {guard.path})" if guard.lesson else f"Guard: {guard.path}",
        hit.unexcused if not hit.once else "",
        way_past if is_learned or (guard.EXEMPTS and not hit.once) else "",
    ]
    return [printable(line) for line in lines if line]
