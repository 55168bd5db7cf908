"""The orders in a message: each clause in which the user asks for something, in the user's own words."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from compound_kb.search.terms import terms
from compound_kb.transcripts import prose

NOT = "not"  # the first term of an order that forbids
_MAX_WORDS = 25  # a longer clause describes a task
_OWN_LINES = 8  # what lies beyond is a plan, a review or a log

# These ask for what follows, whatever its verb. "Did you…?" asks for what should not have needed asking.
_REQUEST = re.compile(
    r"(?i)(?:(?:(?:can|could|would|will) (?:you|we)|(?:I think )?(?:let'?s|(?:you|we) (?:should|must|need to|have to))"
    r"|I(?:'d| would)? (?:like|want|need) (?:you )?to|(?:did|have) you|make sure (?:to|you)|ensure you|remember to"
    r"|(?:don'?t|do not) forget to|you forgot to|I told you(?: to)?|please|pl[sz])"
    r"(?: also| just| now| please| then| first)* )+"
)
_FORBIDS = re.compile(r"(?i)(?:never(?! mind)|don'?t|do not|not(?= \w)|avoid|stop(?= \w+ing)|no more) ")
_COMMANDS = re.compile(r"(?i)(?:always|fix|merge|pull|go|do(?! (?:you|we|I|they)\b)) ")
_REMARK = re.compile(r"(?i)(?:I|we|it|th\w+|wh\w+|how|if|because|is|are)\b|(?:\S+ ){1,3}(?:is|are|was|were|has)\b")
_LASTING = re.compile(
    r"(?i)\b(?:always|never(?! mind)|don'?t|do not|instead of|rather than|make sure|ensure|remember|forg[eo]t"
    r"|every time|from now on|told you|did you|yourself|before)\b|, not "
)
_FOR_THE_MOMENT = re.compile(r"(?i)\b(?:yet|for now|this time)\b")
_POINTS_BACK = re.compile(r"(?i)(?:\S+ ){1,2}(?:it|its|them|this|that|these|those)\b")
_JOINT = re.compile(
    r"(?i)`[^`]*`|\"[^\"]*\"|\([^)]*\)"
    r"|(?P<joint>[,;] (?!not |never |instead |rather )| [-–—]+ | (?:and|then|but|also|&|\+) )"
)
_LEAD_IN = re.compile(r"(?i)(?:(?:nice|great|cool|good|perfect|thanks|sure|y|now|first|finally|next)\b(?!-)[\s,.!:]*)+")
_AFTERWORDS = (" please", " pls", " plz", " thanks", " as well", " too")
# A link or a long path says where, and the others say how urgently.
_NOT_THE_GIST = re.compile(r"(?<!\S)(?:[^\s/]*/[^\s/]*/\S*|(?:make sure|ensure|remember|avoid|dont|pl[sz])\b)")


class Order(NamedTuple):
    words: str  # from the verb on
    sentence: str
    terms: tuple[str, ...]
    is_lasting: bool  # it is worded as a rule or as a reproach


def sentences_in(message: str) -> Iterator[str]:
    opening = "\n".join(message.split("\n", _OWN_LINES)[:_OWN_LINES])
    for line in prose.own_lines(opening):
        yield from prose.sentences(line)


def terms_in(text: str) -> list[str]:
    return terms(_NOT_THE_GIST.sub(" ", text.lower()))


def orders_in(sentence: str) -> Iterator[Order]:
    asking, remark = False, ""
    for clause in _clauses(sentence):
        words = _trimmed(clause)
        request = _REQUEST.match(words)
        words = words[request.end() :] if request else words
        forbids = bool(_FORBIDS.match(words))
        # "Commit and push" goes on asking, though its second half has no object to show that it is an order.
        goes_on = asking and not _REMARK.match(words)
        asking = bool(request or forbids or goes_on or _COMMANDS.match(words) or prose.is_order(f"{words} "))
        if not asking:
            remark = words
            continue
        if remark and _POINTS_BACK.match(words):
            words = sentence[sentence.index(remark) : sentence.rindex(words) + len(words)]
        remark = ""
        if 0 < words.count(" ") < _MAX_WORDS and not _FOR_THE_MOMENT.search(words) and (found := terms_in(words)):
            if "use" in words.lower().split()[:3]:  # no term elsewhere, but all that sets "use pnpm" apart
                found = ["use", *found]
            is_lasting = forbids or bool(_LASTING.search(clause))
            yield Order(words, sentence, (NOT, *found) if forbids else tuple(found), is_lasting)


def as_typed(sentence: str, message: str) -> str:
    """With the spaces, asterisks and apostrophes that the splitter evened out."""
    if sentence in message:
        return sentence
    letters = ("['’]" if letter == "'" else re.escape(letter) for letter in re.sub(r"[\s*]", "", sentence))
    typed = re.search(r"[\s*]*".join(letters), message)
    return typed[0] if typed else sentence


def _trimmed(clause: str) -> str:
    words = prose.without_filler(clause.strip())
    if lead_in := _LEAD_IN.match(words):
        words = prose.without_filler(words[lead_in.end() :])
    words = words.rstrip(" .,;:!?")
    if words.endswith(_AFTERWORDS):
        words = words.removesuffix(next(filter(words.endswith, _AFTERWORDS)))
    return words


def _clauses(sentence: str) -> Iterator[str]:
    start = 0
    for joint in _JOINT.finditer(sentence):
        if joint["joint"]:
            yield sentence[start : joint.start()]
            start = joint.end()
    yield sentence[start:]
