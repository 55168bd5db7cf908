"""What the user said that is meant to last."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from compound_kb.harvest.echoes import Echoes
from compound_kb.harvest.offline import declarations, frames, prose
from compound_kb.harvest.offline.explanations import cause_in
from compound_kb.harvest.offline.instructions import fact_in, instruction_in
from compound_kb.harvest.offline.routing import routed
from compound_kb.records.candidate import Candidate
from compound_kb.transcripts.events import Event

LOOK_BACK = 40  # events searched for what "this" refers to
MAX_LIST_ITEMS = 7  # a longer list is a plan, a review or a memory file that was pasted

_OTHER_TOOL = re.compile(r"(?i)(?:use|run it with) `?([\w-]+)`?(?: instead| here| please)*\W*$")
# Without such a word, an imperative in an earlier message was only a step of the task.
_OBLIGES = re.compile(r"\b(?:must|should|ha(?:s|ve) to|needs to)\b")
_CONTENT_FOLLOWS = re.compile(
    r"(?i)(?: \([^)]*\))?[ ,]*(?:(?:for future reference|too|also)\b)?(?::|that\b|saying\b|to\b|so that\b|[—–-]+) *"
)


def statements(events: Sequence[Event], start: int) -> Iterator[Candidate]:
    for position in range(start, len(events)):
        if events[position].role == "human":
            yield from _in_turn(events[position], events[max(0, position - LOOK_BACK) : position])


def _in_turn(turn: Event, earlier: Sequence[Event]) -> Iterator[Candidate]:
    lines = prose.own_lines(turn.text)
    for procedure, taken in reversed(list(declarations.procedures(lines))):
        yield procedure
        del lines[taken.start : taken.stop]
    if sum(bool(prose.LIST_MARKER.match(line)) for line in lines) > MAX_LIST_ITEMS:
        lines = [line for line in lines if not prose.LIST_MARKER.match(line)]
    said = [sentence for line in lines for sentence in prose.sentences(line)]
    offer = next((event.text for event in reversed(earlier) if event.role == "agent"), "")
    found = [lesson for sentence in said if (lesson := _in_sentence(sentence, offer, turn.command))]
    for lesson in _paired(found):
        yield replace(lesson, tool_calls=[turn.command]) if turn.command else lesson
    if not found and (lesson := _pointed_at(said, earlier)):
        yield lesson


def _paired(found: list[Candidate]) -> list[Candidate]:
    """A ban on one tool and the naming of another, in one message, are one convention."""
    titles = " ".join(sorted(lesson.title for lesson in found))
    pair = re.fullmatch(r"(?:Do not|Never) use (\S+?)(?: here)?\. Use (\S+?)(?: here| instead)?\.", titles)
    if not pair:
        return found
    return [routed(f"Use {pair[2]}, not {pair[1]}.", [quote for lesson in found for quote in lesson.evidence])]


def _in_sentence(sentence: str, offer: str, refused: str) -> Candidate | None:
    if declared := declarations.term(sentence) or declarations.decision(sentence, offer):
        return declared
    request = frames.request_to_record(sentence)
    if request and (joint := _CONTENT_FOLLOWS.match(sentence, request.end())):
        content = sentence[joint.end() :].strip('"“”')
        instruction = instruction_in(content, backed=True) or fact_in(content)
    elif request:
        instruction = instruction_in(sentence[: request.start()].rstrip(" (,-"), backed=False)
    else:
        instruction = instruction_in(sentence, backed=False) or _other_tool(sentence, refused)
    return routed(instruction, [sentence]) if instruction else None


def _other_tool(sentence: str, refused: str) -> str:
    """Two words are a whole convention when they answer a command that used something else."""
    wanted = _OTHER_TOOL.match(prose.without_filler(sentence))
    program = re.match(r"(?:cd \S+ && )?([a-z][\w-]*)", refused)
    if wanted and program and prose.content_words(wanted[1]) and wanted[1] not in refused:
        return f"Use {wanted[1]}, not {program[1]}."
    return ""


def _pointed_at(said: list[str], earlier: Sequence[Event]) -> Candidate | None:
    """The lesson behind "add this to AGENTS.md", or behind a complaint that a rule was broken."""
    for position, sentence in enumerate(said):
        request = frames.request_to_record(sentence)
        cited = frames.CITES_A_RULE.search(sentence)
        if not (request or cited):
            continue
        nearby = [sentence if cited else "", *reversed(said[max(0, position - 2) : position])]
        nearby += said[position + 1 : position + 2] if sentence.endswith(":") or cited else []
        for other in nearby:
            if instruction := instruction_in(other, backed=True):
                return routed(instruction, list(dict.fromkeys([other if other in said else sentence, sentence])))
        if request and (re.search(r"(?i)\b(?:this|that|it)\b", request[0]) or sentence.endswith(":")):
            for other in nearby[1:]:
                if fact := fact_in(other):
                    return routed(fact, [other, sentence])
            is_bare = all(len(prose.content_words(other)) < 3 for other in said[:position])
            return _said_before(sentence, earlier) if is_bare else None
    return None


def _said_before(request: str, earlier: Sequence[Event]) -> Candidate | None:
    spoken = [event for event in earlier if event.role in ("human", "agent")][-2:]
    # The user's own words come first, since the agent's reply mostly repeats them.
    for event in sorted(spoken, key=lambda event: event.role != "human"):
        if event.role == "human":
            for sentence in (each for line in prose.own_lines(event.text) for each in prose.sentences(line)):
                if instruction := instruction_in(sentence, backed=bool(_OBLIGES.search(sentence))):
                    return routed(instruction, [sentence, request])
            continue
        for sentence in prose.reply_sentences(event.text):
            promised = re.sub(r"\bI(?:'ll| will| should) ", "", sentence)
            advice = instruction_in(promised, backed=bool(_OBLIGES.search(sentence))) or fact_in(cause_in(sentence))
            if advice and not Echoes(earlier).found_in(advice):
                return routed(advice, [sentence, request])
    return None
