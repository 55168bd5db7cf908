"""Notes that a person kept, such as a lessons.md. A note counts if it advises, and not if it only describes."""

import re
from collections.abc import Iterator, Sequence

from compound_kb.harvest.offline import explanations
from compound_kb.harvest.offline.declarations import declared_in
from compound_kb.harvest.offline.instructions import MAX_CHARACTERS, instruction_in, stands_alone
from compound_kb.harvest.offline.routing import routed
from compound_kb.records.candidate import Candidate
from compound_kb.text import one_line, shorten
from compound_kb.transcripts import prose
from compound_kb.transcripts.events import Event
from compound_kb.transcripts.plain_text import PART_LABEL

_FIELDS = {
    **dict.fromkeys(("problem", "issue", "mistake"), "problem"),
    **dict.fromkeys(("symptom", "symptoms", "error"), "symptom"),
    **dict.fromkeys(("cause", "root cause", "why"), "cause"),
    **dict.fromkeys(("fix", "solution"), "fix"),
    **dict.fromkeys(("rule", "lesson", "prevention"), "rule"),
}
_DATE = re.compile(r"^[\[(]?\d{4}-\d\d-\d\d[\])]?[\s:—–-]*")
_INLINE_LABEL = re.compile(r"(?<=[.!`]) (?=\**(?:Root cause|Cause|Fix|Solution)\**:)")
_SAYS_CAUSE = re.compile(r"(?i)[;,.] (?:the (?:root )?cause (?:was|is)(?: that)?|caused by) ")
_SAYS_FIX = re.compile(r"(?i)(?:[;,]|(?<=\.)) (?:(?=(?:fixed|solved) by )|the (?:fix|solution) (?:was|is)(?: to)? )")
_QUOTED_ERROR = re.compile(r'(?i)\b(?:fail|crash)\w* with ["“`]([^"”`\n]{12,300})["”`]')
_OBLIGES = re.compile(r"(?i)\b(?:must|should|always|never|only|do not|don'?t|instead of|rather than)\b")
# Other imperatives are as likely to be a to-do, or to describe what the code does.
_ADVISES = re.compile(r"(?i)(?:use|prefer|avoid|keep)\b|\w+ .*\b(?:before|after|unless|because)\b")


def notes(events: Sequence[Event], start: int) -> Iterator[Candidate]:
    for event in events[start:]:
        if event.role == "note" and (lesson := _lesson(event.text)):
            lesson.evidence = [event.text[:400]]
            yield lesson


def _lesson(note: str) -> Candidate | None:
    heading, _, body = note.partition("\n") if note.startswith("#") else ("", "", note)
    heading, body = _DATE.sub("", heading.strip("# ")), _DATE.sub("", body.strip())
    if _SAYS_CAUSE.search(body) and _SAYS_FIX.search(body):  # naming both is as good as labelling them
        body = _SAYS_FIX.sub("\nFix: ", _SAYS_CAUSE.sub("\nCause: ", body, 1), 1)
    lead, *labelled = PART_LABEL.split(_INLINE_LABEL.sub("\n", body))
    names = (_FIELDS.get(label.lower(), label.lower()) for label in labelled[::2])
    parts = dict(zip(names, map(str.strip, labelled[1::2]), strict=True))
    if "fix" in parts and (problem := parts.get("problem") or lead.strip() or parts.get("symptom") or heading):
        return _solution(heading, problem, parts)
    if "decision" in parts:
        title = heading or explanations.headline(prose.as_sentence(parts["decision"]))
        context, consequences = parts.get("context") or parts.get("cause", ""), parts.get("consequences", "")
        return Candidate("decision", title, context=context, decision=parts["decision"], consequences=consequences)
    steps = [prose.without_marker(line).strip() for line in body.split("\n") if prose.LIST_MARKER.match(line)]
    if heading and len(steps) > 1 and not parts:
        return Candidate("checklist" if "checklist" in heading.lower() else "skill", heading, steps=steps)
    if "rule" in parts:
        return _advice(parts["rule"], is_labelled=True)
    return None if steps else _advice(body, is_labelled=False)


def _solution(heading: str, problem: str, parts: dict[str, str]) -> Candidate:
    symptom = parts.get("symptom", "").strip("`\n ")
    errors = _QUOTED_ERROR.findall(problem) or explanations.printed_errors(problem)
    return Candidate(
        "solution",
        heading or explanations.headline(prose.as_sentence(problem.split("\n")[0])),
        problem=problem,
        symptoms=[shorten(symptom, 300)] if symptom else errors[:2],
        root_cause=prose.capitalised(parts.get("cause", "")),
        fix=prose.capitalised(parts["fix"]),
        verify=parts.get("verify", ""),
        prevention=[parts["rule"]] if "rule" in parts else [],
    )


def _advice(note: str, is_labelled: bool) -> Candidate | None:
    said = prose.sentences(one_line(" ".join(prose.own_lines(note))))
    if not said or said[0].endswith("?") or re.match(r"(?i)todo\b|\[[ x]\] ", note):
        return None
    if declared := declared_in(said[0]):
        return declared
    whole = " ".join(said)
    advises = is_labelled or _OBLIGES.search(whole) or (prose.is_order(whole) and _ADVISES.match(whole))
    # The author's own wording is kept wherever it can stand as it is.
    if advises and len(whole) <= MAX_CHARACTERS and stands_alone(said[0]) and not whole.endswith(":"):
        return routed(prose.as_sentence(whole), [whole])
    instruction = instruction_in(said[0])
    return routed(instruction, [whole]) if instruction else None
