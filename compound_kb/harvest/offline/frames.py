"""The ways in which people give a standing instruction, each with the instruction that it amounts to."""

import re
from enum import Enum
from typing import NamedTuple

from compound_kb.harvest.offline.prose import COMMON_VERBS


class Reach(Enum):
    """What else must hold before the words count as more than an order for the task at hand."""

    STANDING = "nothing: the words themselves say so"
    GENERIC = "it is about a kind of thing, not a particular one"
    CORRECTING = "it answers a mistake; otherwise the same words report a fault"
    BACKED = "the sentence or its message says that it is meant to last"


class Frame(NamedTuple):
    pattern: re.Pattern[str]
    wording: str  # a template for `Match.expand`
    reach: Reach


# After "never" or "don't", these report a state or are a manner of speaking.
_NO_ACTION = (
    r"(?!(?:mind|worry|bother|know|think|understand|see|seen|care|like|want|need|have|had|get|got|heard|been|was|said"
    r"|saw|did|thought|meant|ran|you|we|i|the|a|an|to|remember|forget|recall|stop|again|true|false|good|happy|are|just"
    r"|(?!embed|seed)\w+ed|\w{3,}ing|\w+[^su\W]s)\b)"
)
_ACTION = rf"{_NO_ACTION}[a-z]+\b.*"
_SUBJECT_AHEAD = r"(?!(?:\S+ )?(?:it|this|that|they|these|those|there|i|we|you|which|what|why|how|maybe|perhaps)\b)"
_SUBJECT = rf"{_SUBJECT_AHEAD}(?:[^\s,]+ ){{1,6}}?"
_TOOL = r"(?!(?:the|an?|this|that|it|my|option|\d+)\b)(?:`[^`]+`|[\w@./+-]+(?: [a-z][\w./+-]*)?)"
_PROJECT = r"(?:this|our) (?:repo|repository|project|codebase|team|company)"
_HERE = rf"(?: here| in {_PROJECT})"
_INSTEAD = r"(?:and )?(?:not|never|instead of|rather than)"
_YOU_MUST = (
    r"(?:(?:you|we) (?:should|must|need to|have to|are to) |(?:make|be) sure (?:to|you) |let's "
    r"|I(?: want|'d like| would like| need| expect) (?:you|us) to )"
)
_REMEMBER = r"(?:do not forget|remember|remind you) to "
PLURAL = r"(?!this\b|\w+[sd]is\b)[a-z]{2,}[^su\W]s"
_THINGS = rf"(?:[\w-]+ ){{0,2}}{PLURAL}"
_EVERY = r"(?:all|every|each|any|new) (?!of\b|the\b)(?:[\w`.-]+ ){1,4}?"
_PLURALS = rf"{_SUBJECT_AHEAD}(?!(?:the|some|both|other|my|your|\d+|\w+ly|always)\b)(?:[\w`-]+ ){{0,2}}?{PLURAL} "
_KIND = rf"(?:{_SUBJECT_AHEAD}{_EVERY}|{_PLURALS})"
_HAS_A_PLACE = r"(?:belongs?|lives? (?:in|under|next)|go(?:es)? (?:in|into|under|next|through))"
_THE_RULE_IS = rf"(?:(?:our|house) (?:standard|practice|style)|(?:our|the) (?:convention|rule|policy)){_HERE}? is"
# What a team does by choice. With any other verb, "we…" mostly describes what the code happens to do.
_PRACTICE = "use|follow|prefer|practi[cs]e|keep|put|store|name|write|pin|deploy|commit|push|merge|squash|rebase"

_STANDING = (
    (rf"(?:{_YOU_MUST}|{_REMEMBER})?(always|never) (?:ever )?({_ACTION}|(?:think|have|get) .*)", r"\1 \2"),
    (rf"we (always|never) (?!\w+ (?:the|this|that|it)\b)({_ACTION})", r"\1 \2"),
    (rf"(?:I )?do not ever (?:want (?:you )?to )?({_ACTION})", r"never \1"),
    (rf"it(?:'s| is) (?:forbidden|prohibited|not allowed) to ({_ACTION})", r"never \1"),
    (rf"{_SUBJECT}(?:should|must) (?:always|never|not .{{1,40}} ever)\b.*", r"\g<0>"),
    (rf"{_KIND}(?:must|{_HAS_A_PLACE}|(?:always|never) go)\b.*", r"\g<0>"),
    # "Should" alone is how a feature is specified.
    (r"(?:all|every|each|any) new (?:\S+ ){1,3}?(?:should|needs?|gets?) .*", r"\g<0>"),
    (r"I want (?:us|you) to be (\w+ing .*)", r"keep \1"),
    (rf"{_THE_RULE_IS}(?: that| to|:) (.*)", r"\1"),
    (rf"(?!\w+ (?:rule|policy)){_THE_RULE_IS} (?!\w+(?:ing|ed)\b|not\b|wrong\b).* (?:for|in) .*", r"\g<0>"),
    (r"we (?:only |all )?(use|practi[cs]e|follow|prefer) (?!a lot|lots|too )(.*)", r"\1 \2"),
    (rf"{_PROJECT} (use|follow|require)s (.*)", r"\1 \2"),
    (rf"our {_PLURALS}follow .*", r"\g<0>"),
    (rf"we do not ((?:{_PRACTICE}) .*)", r"do not \1"),
    (r"(?:(?:can|could|should) (?:we|you) )?use our (?:own |existing )?([\w -]+)\W*$", r"use the project's \1"),
    (rf"{_YOU_MUST}?((?:ask|alert|tell|consult|explain|confirm)\b.{{0,40}} before (?:you |\w+ing\b).*)", r"\1"),
    (rf"use ({_TOOL}){_HERE}(,? {_INSTEAD} .*)", r"use \1\2"),
    (rf"(?:use|prefer) {_TOOL} in {_PROJECT}\b.*", r"\g<0>"),
)
_GENERIC = (
    (rf"(?:{_REMEMBER}|I want us to )({_ACTION})", r"\1"),
    (r"(?:have to tell|keep telling|(?:already )?told) you (?:not to|to not|never to) (.*)", r"do not \1"),
    (rf"we ((?:{_PRACTICE}) (?!\w+ing |a lot|lots|too ).*)", r"\1"),
    (rf"(?:only )?use {_TOOL}(?: for [\w ]+)?,? {_INSTEAD} {_TOOL}.*", r"\g<0>"),
    (r"(?:I (?:\w+ly |much )?)?prefer (?!to\b|if\b|that\b|not\b)(.*)", r"prefer \1"),
    (r"I (?:\w+ly )?(?:like|want) ((?:\w+ ){1,3}(?:over|rather than) .*)", r"prefer \1"),
    (r"I (?:hate|dislike|do not (?:like|want)) (?:all th\w+ )?(?!(?:to|you|how|when|what)\b)(.*)", r"avoid \1"),
    (rf"I do not (?:want (?:you )?to|like (?:it )?when you) ({_ACTION}|have .*)", r"do not \1"),
    (r"(?:I think )?it'?s (?:better|best|safer) (?:not to|to not) (.*)", r"do not \1"),
    (rf"(?:do|(?:you|we) (?:should|must)) not ({_ACTION}|be \w+ing .*)", r"do not \1"),
    (r"(?:(?:stop|quit) (?=\w+ing )|avoid )(.*)", r"avoid \1"),
)
_CORRECTING = ((rf"we do not (?!do\b|even\b|\w+ly\b)({_ACTION})", r"do not \1"),)
_BACKED = (
    (rf"(?:no(?: more)?|what's with (?:all )?the(?= \S+ \S)) ({_THINGS})\W*$", r"avoid \1"),
    (rf"why (?:so many|all the) ({_THINGS})\W*$", r"avoid needless \1"),
    (rf"(?:{_YOU_MUST}|we (?=(?:{COMMON_VERBS}) ))({_ACTION})", r"\1"),
    (r"we are using (.*)", r"use \1"),
    (rf"(?:when(?:ever)?|\w+ time) (?:you|we) (?:\S+ ){{2,}}(?<!the )(?<! a )(?:{COMMON_VERBS}) (?!is\b).*", r"\g<0>"),
    (rf"(?!(?:add|create|make|remove) \S+(?: \S+)?$)(?:\w+ly |only )?(?:{COMMON_VERBS}) .*", r"\g<0>"),
    (rf"{_SUBJECT}(?:should|must|(?:has|have|needs?) to|{_HAS_A_PLACE})\b.*", r"\g<0>"),
    (rf"{_SUBJECT_AHEAD}{_EVERY}(?:is|are|gets?|needs?) .*", r"\g<0>"),
    (rf"{_PLURALS}are (?:always |never )?\w+ed\b.*", r"\g<0>"),
)
_TABLES = {Reach.STANDING: _STANDING, Reach.GENERIC: _GENERIC, Reach.CORRECTING: _CORRECTING, Reach.BACKED: _BACKED}
FRAMES = tuple(
    Frame(re.compile(pattern, re.I), wording, reach) for reach, table in _TABLES.items() for pattern, wording in table
)

# Most clauses fit no frame, and one pattern tells that faster than thirty.
OPENS_A_FRAME = re.compile("|".join(frame.pattern.pattern for frame in FRAMES if frame.reach != Reach.BACKED), re.I)

MEMORY_FILE = r"(?:[`@]?(?:CLAUDE|AGENTS|GEMINI)\.md`?|(?:your|project) memory)"
FUTURE = re.compile(
    r"(?i)\b(?:from (?:now|here) on|going forward|(?:in|for) (?:the )?future(?: reference)?(?=[,:]| please|\W*$)"
    r"|(?:the )?next time(?! (?:I|you|we|it|the|this)\b)|as a (?:general )?rule|^in general|in general(?=,)"
    rf"|^in {_PROJECT}|(?:in|for|across) (?:all|every|any)(?: of)? (?:my )?(?:projects?|repos?))\b"
)
RECURRING = re.compile(
    r"(?i)\b(?:whenever(?! I\b| the\b)|(?:every|each|any) time(?! I\b| the\b)|next time (?:you|we)"
    r"|(?:before|after) (?:every|any)|before each|at all times)\b"
)
CORRECTS = re.compile(r"(?i)^(?:no+|nope|nah)\b|\b(?:wrong|incorrect|not (?:correct|right|how))\b")
_ASKS_TO_RECORD = re.compile(
    rf"(?i)\b(?:add|put|note|write|record|save|document|capture)\b(?: \S+){{0,4}} (?:to|in|into) "
    rf"(?:the |our )?{MEMORY_FILE}"
    rf"|\bupdate {MEMORY_FILE}(?: (?:and|or) {MEMORY_FILE})?(?= to | so | with (?:this|that))"
    r"|\bmemori[sz]e\b|\bmake a note\b|(?<!you )\b(?:remember|note) (?:this|that)(?=\W*$| (?:for|also|too)\b|:)"
)
REMINDS = re.compile(
    r"(?i)(?:please )?(?:(?:remember|recall|keep in mind|bear in mind|we learned)(?: that |[:,] ?)"
    r"|^(?:\w+ )?(?:rule|convention|policy|reminder|note for)(?: \w+){0,2}: |(?:tell|telling) you: )"
)
# A complaint that something was said before, or is written down, shows that it was meant to last.
CITES_A_RULE = re.compile(
    rf"(?i)\b(?:read|in|per|says?) (?:your |our |the )?{MEMORY_FILE} ?[?!]|\bhow many times \w+ I\b"
    r"|\b(?:I keep telling|I(?:'ve)? (?:already told you|told you (?:already|before))|you (?:keep|always) forget)"
    r"|\b(?:violat\w+|break\w*|broke|ignor\w+) (?:\S+ ){0,3}(?:rule|convention)|\bthat'?s what \S+ (?:is|are) for\b"
)
FOR_THE_MOMENT = re.compile(
    r"(?i)\b(?:for now|right now|yet|today|this time|at this (?:time|point|stage)|for the moment|temporar\w+"
    r"|(?:now|for (?:it|this|that))(?=\W*$)|while you|before you (?:start|begin|finish|continue)"
    r"|(?:this|that) (?:one|pr|task|branch|commit|change|case|test|file|page|session|step|function)"
    r"|the (?:latter|former)|lines? \d+|(?:option|step|phase) \d+|(?:the|as) (?:above|below))\b|#\d"
)


def request_to_record(sentence: str) -> re.Match[str] | None:
    lowered = sentence.lower()
    return _ASKS_TO_RECORD.search(sentence) if any(clue in lowered for clue in (".md", "mem", "note")) else None
