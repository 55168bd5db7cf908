"""Notes that a person kept, such as a lessons.md. Each was written down to last, so it needs no sign of that."""

import re
from collections.abc import Iterator, Sequence

from compound_kb.harvest.offline import declarations, explanations, frames, prose
from compound_kb.harvest.offline.episodes import pasted_errors
from compound_kb.harvest.offline.instructions import MAX_CHARACTERS, instruction_in, stands_alone
from compound_kb.harvest.offline.routing import routed
from compound_kb.records.candidate import Candidate
from compound_kb.text import one_line, shorten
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
_SAYS_CAUSE = re.compile(
    r"(?i)[;,.] (?:the (?:root )?cause (?:was|is)(?: that)?|caused by|it turned out(?: that)?) | because "
)
_SAYS_FIX = re.compile(
    r"(?i)(?:[;,]|(?<=\.)) (?:(?=(?:fixed|solved) (?:it )?by )|the (?:fix|solution) (?:was|is)(?: to)? )"
)
_QUOTED_ERROR = re.compile(r'(?i)\b(?:(?:fail|crash|die)\w* with|error|says|prints):? ["“`]([^"”`\n]{12,300})["”`]')
_ADVISES = re.compile(
    r"(?i)\b(?:must|should|needs?|requires?|only|not|never|always|because|otherwise|unless|instead|before"
    r"|after|\w+n't)\b"
)


def notes(events: Sequence[Event], start: int) -> Iterator[Candidate]:
    for event in events[start:]:
        if event.role == "note" and (lesson := _lesson(event.text)):
            lesson.evidence = [event.text[:400]]
            yield lesson


def _lesson(note: str) -> Candidate | None:
    heading, _, body = note.partition("\n") if note.startswith("#") else ("", "", note)
    heading, body = _DATE.sub("", heading.strip("# ")), _DATE.sub("", body.strip())
    labelled_body = (
        _SAYS_FIX.sub("\nFix: ", _SAYS_CAUSE.sub("\nCause: ", body, 1), 1) if _SAYS_FIX.search(body) else body
    )
    lead, *labelled = PART_LABEL.split(_INLINE_LABEL.sub("\n", labelled_body))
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
    return _advice(parts.get("rule") or body)


def _solution(heading: str, problem: str, parts: dict[str, str]) -> Candidate:
    symptom = parts.get("symptom", "").strip("`\n ")
    return Candidate(
        "solution",
        heading or explanations.headline(prose.as_sentence(problem.split("\n")[0])),
        problem=problem,
        symptoms=[shorten(symptom, 300)] if symptom else (_QUOTED_ERROR.findall(problem) or pasted_errors(problem))[:2],
        root_cause=prose.capitalised(parts.get("cause", "")),
        fix=prose.capitalised(parts["fix"]),
        verify=parts.get("verify", ""),
        prevention=[parts["rule"]] if "rule" in parts else [],
    )


def _advice(note: str) -> Candidate | None:
    said = prose.sentences(one_line(" ".join(prose.own_lines(note))))
    if not said or said[0].endswith(("?", ":")) or re.match(r"(?i)todo\b|\[[ x]\] ", said[0]):
        return None
    if declared := declarations.term(said[0]) or declarations.decision(said[0], offer=""):
        return declared
    whole = " ".join(said)
    instruction = next(filter(None, (instruction_in(sentence, backed=True) for sentence in said)), "")
    if not instruction and not (_ADVISES.search(whole) and len(prose.content_words(whole)) >= 4):
        return None
    # The author's own wording is kept wherever it can stand as it is.
    if len(whole) <= MAX_CHARACTERS and stands_alone(said[0]) and not frames.FUTURE.match(whole):
        return routed(prose.as_sentence(whole), [whole])
    return routed(instruction, [whole]) if instruction else None
