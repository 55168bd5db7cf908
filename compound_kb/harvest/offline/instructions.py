"""Turning one sentence into an instruction that stands alone, if it was given outright and is meant to last."""

import re
from collections.abc import Iterator
from functools import cache

from compound_kb.transcripts import prose

MAX_CHARACTERS = 240

_MEMORY_FILE = r"[`@]?(?:CLAUDE|AGENTS|GEMINI)\.md`?"
_PROJECT = r"(?:this|our) (?:repo|repository|project|codebase)"
# After "never" or "don't", these report a state or are a manner of speaking.
_NO_ACTION = (
    r"mind|worry|bother|know|understand|see|seen|care|like|want|need|get|got|heard|been|was|did|forget"
    r"|you|we|i|the|an?|true|false|(?!embed|seed)\w+ed|\w{3,}ing|\w+[^su\W]s"
)
_ACTION = rf"(?!(?:{_NO_ACTION})\b)[a-z]+ .*"

# What follows is to be kept, be it an order or a fact.
_ASKS_TO_KEEP = re.compile(
    r"(?i)(?:^|\bplease )(?:remember|recall)(?::| that) |^(?:rule|convention): "
    rf"|\b(?:(?:add|put|note|write)(?: \w+){{0,2}} (?:to|in)|update) {_MEMORY_FILE}(?: and {_MEMORY_FILE})?"
    r"(?::| that| to) "
)
_FROM_NOW_ON = re.compile(r"(?i),? ?\b(?:from now on|going forward|^in (?:the )?future|^next time(?! I\b))\b,?")
_OBLIGES = re.compile(r"(?i)\b(?:should|must|do not|always|never)\b")

# Each frame is a way to open a clause, and the instruction that it amounts to. These last by their own words.
_LASTING = (
    (rf"(?:(?:you|we) (?:should|must) |remember to |.*\bremind you to )?(always|never) ({_ACTION})", r"\1 \2"),
    (r"(?:[\w`./-]+ ){1,4}(?:should|must) (?:always|never|not .{1,40} ever)\b.*", r"\g<0>"),
    (r"we (use|follow|practi[cs]e) (?!an?\b|the\b)(.*)", r"\1 \2"),
    (rf"use \S+(?:, never| here, not| in {_PROJECT})\b.*", r"\g<0>"),
    (r".*\b(?:told|keep telling|have to tell) you not to ([^?]*)", r"do not \1"),
    (r"ask me (?:first )?before .*", r"\g<0>"),
)
# These are as often said of the task at hand, so they last only when they are about a kind of thing or a method.
_IF_GENERAL = (
    (
        rf"(?:do not|you should not|I do not want (?:you )?to|(?:I think )?it'?s better not to) ({_ACTION})",
        r"do not \1",
    ),
    (rf"(?:remember|do not forget) to ({_ACTION})", r"\1"),
    (r"(?:I )?(prefer (?!to\b).*)", r"\1"),
)

_JOINT = re.compile(r"(?i)`[^`]*`|\"[^\"]*\"|“[^”]*”|(?P<joint>[,;] | -+ | ?[—–] ?| (?=(?:but|please) ))")
_QUOTES_OR_SUPPOSES = re.compile(r"(?i): |^(?:if (?!you\b)|assuming|suppose)")
_CONDITION = re.compile(r"(?i)(?:when(?:ever)?|every time|before|after|if|unless|in|under|for|on)\b")
_AFTERTHOUGHT = re.compile(
    r"(?i)(?:,? (?:and |but |so )?(?:can|could) (?:you|we)\b|[,;] (?:and |so )?(?:now|let's|please|fix|redo)\b"
    r"| -- |\.\.\.| \([^)]*$).*|,? (?:please|pl[sz]|thanks)\b(?=\W*$| \()"
)
_REASON = re.compile(r"(?i),? (?:because|since|so that|otherwise)\b|; |, (?:it|they|these|this)\b")
_FOR_THE_MOMENT = re.compile(
    r"(?i)\b(?:now|yet|today|temporar\w+|(?:the|as) (?:above|below)"
    r"|this (?!repo|project|codebase)\w+|(?:line|option|step|phase) \d+)\b"
)
_ABOUT_THE_PRODUCT = re.compile(r"(?i)\b(?:show[ns]?(?! me)|display\w*|appears?|visible|click\w*|pages?|buttons?)\b")
_PRONOUN = re.compile(r"(?i)\b(?:it|them|they|these|those|th(?:is|at)(?=\W*$| again)|there|so(?=\W*$)|the same)\b")
# "Don't run the slow tests" and "don't touch migrations" set the bounds of one task, whatever their object.
_BOUNDS_A_TASK = re.compile(
    r"(?i)do not (?:run|touch|change|modify|edit|fix|update|make|delete|remove|read|start|wait|write (?:any )?code"
    r"|(?:add|write) (?:any )?tests)\b|.*[,;] (?:just|only) "
)
_A_KIND_OF_THING = re.compile(
    r"(?i)(?:do not )?\w+ (?:any \w+|(?:(?!(?:the|th[aie]\w+|my|your|an?|to|in|for|other|more)\b)[\w-]+ ){0,2}"
    r"(?!this\b)[a-z]{2,}[^su\W]s\b)"
)
_A_METHOD = re.compile(r"(?i)\b(?:directly|by hand|manually|outside of|without (?:asking|my)|and not)\b")


def instruction_in(sentence: str) -> str:
    text = prose.without_filler(re.sub(r"\b([Dd])on'?t\b(?: just\b)?", r"\1o not", sentence))
    if asked := _ASKS_TO_KEEP.search(text):
        return _worded(text[asked.end() :])
    if _FROM_NOW_ON.search(text):
        text = prose.without_filler(_FROM_NOW_ON.sub("", text).strip())
        instructs = prose.is_order(text) or _CONDITION.match(text) or _OBLIGES.search(text)
        if instructs and not _ABOUT_THE_PRODUCT.search(text):
            return _worded(text)
    return next(filter(None, map(_worded, _framed(text))), "")


@cache
def _frames() -> list[tuple[re.Pattern[str], str, bool]]:
    """Each with its wording, and whether it lasts by its own words."""
    frames = (*_LASTING, *_IF_GENERAL)
    return [(re.compile(frame, re.IGNORECASE), wording, (frame, wording) in _LASTING) for frame, wording in frames]


def _framed(text: str) -> Iterator[str]:
    for before, clause in _clauses(text):
        for frame, wording, lasts in _frames():
            if not (found := frame.match(clause)):
                continue
            order = _with_its_object(found.expand(wording), before)
            advice = _REASON.split(order)[0]
            if (lasts or _is_general(advice)) and not _ABOUT_THE_PRODUCT.search(advice):
                yield f"{before}, {order[0].lower()}{order[1:]}" if _CONDITION.match(before) else order


def _clauses(text: str) -> Iterator[tuple[str, str]]:
    """Each place where a clause could start: what comes before it, and the sentence from there on."""
    yield "", text
    for start in _JOINT.finditer(text):
        before = text[: start.start()]
        if _QUOTES_OR_SUPPOSES.search(before):
            return
        if start["joint"]:
            yield before, prose.without_filler(text[start.end() :])


def _with_its_object(order: str, before: str) -> str:
    """Put the last name mentioned in place of a closing "of it" or "in it"."""
    names = prose.NAME.findall(before)
    return re.sub(r"\b(of|in) it\W*$", lambda end: f"{end[1]} {names[-1]}", order) if names else order


def _is_general(advice: str) -> bool:
    return bool(_A_METHOD.search(advice) or (_A_KIND_OF_THING.match(advice) and not _BOUNDS_A_TASK.match(advice)))


def _worded(text: str) -> str:
    text = _AFTERTHOUGHT.sub("", prose.without_filler(text))
    text = re.sub(rf"(?i)^(use \S+) (?:here|in {_PROJECT})\b", r"\1", text)
    if text.endswith("?") or not stands_alone(text):
        return ""
    return prose.as_sentence(re.sub(r"\b(?:ALWAYS|NEVER|NOT)\b", lambda shouted: shouted[0].lower(), text))


def stands_alone(text: str) -> bool:
    """Whether someone who was not in the conversation could follow it next month."""
    advice = _REASON.split(re.sub(r"`[^`]*`", "code", text))[0]
    if len(text) > MAX_CHARACTERS or text.endswith(":") or text.count("`") % 2 or _FOR_THE_MOMENT.search(advice):
        return False
    # A few words in, a pronoun has something in the sentence to point at.
    pronoun = _PRONOUN.search(advice)
    if pronoun and len(prose.content_words(advice[: pronoun.start()])) < 3:
        return False
    return len(prose.content_words(advice)) >= 2
