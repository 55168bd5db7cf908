"""The ways in which people give a standing instruction, each with the instruction that it amounts to."""

import re
from enum import Enum
from typing import NamedTuple


class Reach(Enum):
    """What else must hold before the words count as more than an order for the task at hand."""

    STANDING = "nothing: the words themselves say so"
    GENERIC = "it is about a kind of thing, not a particular one"
    BACKED = "the sentence or its message says that it is meant to last"


class Frame(NamedTuple):
    pattern: re.Pattern[str]
    wording: str  # a template for `Match.expand`
    reach: Reach


VERBS = (
    "use|run|keep|put|add|write|make|check|ask|tell|show|alert|explain|commit|push|test|name|prefer|avoid|follow|call"
    "|update|include|store|log|return|wrap|place|import|read|lint|format|create|start|work|treat|pin|prefix|branch"
    "|rebase|squash|open|validate|verify|document|mock|set|pass|handle|install|build|deploy|answer|reply|respond|give"
    "|wait|stop|leave|sign|sort|bump|raise|throw|go|be|look|search|review|mention|remove|delete|regenerate|restart"
)
# After "never" or "don't", these report a state or are a manner of speaking.
_NO_ACTION = (
    r"(?!(?:mind|worry|bother|know|think|understand|see|seen|care|like|want|need|have|had|get|got|heard|been|was|said"
    r"|saw|did|thought|meant|ran|you|we|i|the|a|an|to|remember|forget|recall|stop|again|true|false|good|happy"
    r"|(?!embed|seed)\w+ed|\w+[^su\W]s)\b)"
)
ACTION = rf"{_NO_ACTION}[a-z]+\b.*"
_DONT = r"(?:do not|don'?t)"
_SHOULDNT = r"(?:(?:should|must) not|shouldn'?t|mustn'?t)"
_SUBJECT = r"(?!(?:it|this|that|they|these|those|there|i|we|you|which|what|why|how)\b)(?:[^\s,]+ ){1,6}?"
_TOOL = r"(?!(?:the|an?|this|that|it|my|option)\b)(?:`[^`]+`|[\w@./+-]+(?: [\w./+-]+)?)"
_HERE = r"(?: here| in this (?:repo|repository|project|codebase))"

_FRAMES = (
    (rf"(?:(?:you|we) (?:should |must |need to |have to )?)?(always|never) (?:ever )?({ACTION})", r"\1 \2", "STANDING"),
    (rf"I(?: want|'d like| would like| need| expect) (?:you|us) to (always|never) ({ACTION})", r"\1 \2", "STANDING"),
    (rf"(?:make|be) sure (?:to|you) (always|never) ({ACTION})", r"\1 \2", "STANDING"),
    (rf"{_DONT} ever ({ACTION})", r"never \1", "STANDING"),
    (rf"{_SUBJECT}(?:(?:should|must) (?:always|never)|{_SHOULDNT} .{{1,40}} ever)\b.*", r"\g<0>", "STANDING"),
    (rf"(?:remember|remind you) to ({ACTION})", r"\1", "STANDING"),
    (rf"{_DONT} forget to ({ACTION})", r"\1", "GENERIC"),
    (r"(?:have to tell|keep telling|(?:already )?told) you (?:not to|to not|never to) (.*)", r"do not \1", "GENERIC"),
    (r"I want us to (?!be\b)(.*)", r"\1", "GENERIC"),
    (r"I want us to be (\w+ing .*)", r"keep \1", "STANDING"),
    (r"(?:our|the) (?:convention|rule|policy|standard)(?: here)? is(?: that| to|:)? (.*)", r"\1", "STANDING"),
    (r"we (?:only |all )?(use|practi[cs]e|follow|prefer) (.*)", r"\1 \2", "STANDING"),
    (r"this (?:repo|repository|project|codebase|team) (use|follow|require)s (.*)", r"\1 \2", "STANDING"),
    (r"we (keep|put|store|name|write|pin|deploy|squash|run) (.*)", r"\1 \2", "GENERIC"),
    (rf"we {_DONT} (?!do\b|even\b|really\b|actually\b|currently\b)({ACTION})", r"do not \1", "STANDING"),
    (
        rf"(?:you (?:are|have) to |you must )?((?:ask|alert|tell|consult|check with) me\b.*\b(?:before|first|whenever)\b.*)",
        r"\1",
        "STANDING",
    ),
    (r"(?:explain|show|confirm|discuss|ask)\b.{0,40} before (?:you |\w+ing\b).*", r"\g<0>", "STANDING"),
    (r"you (?:are to|must) ((?:ask|consult) me)\W*$", r"\1 before deciding", "STANDING"),
    (rf"use ({_TOOL}){_HERE}?(,? (?:and )?(?:not|never|instead of|rather than) {_TOOL}.*)", r"use \1\2", "GENERIC"),
    (rf"(?:use|prefer) {_TOOL}{_HERE}\b.*", r"\g<0>", "STANDING"),
    (r"(?:I (?:personally |generally |much )?)?prefer (?!to\b|if\b|that\b|not\b)(.*)", r"prefer \1", "GENERIC"),
    (
        rf"I (?:hate|dislike|can't stand) (?:all (?:the|these|those) )?(?!it\b|when\b|how\b|to\b)(.*)",
        r"avoid \1",
        "GENERIC",
    ),
    (rf"I {_DONT} (?:ever )?want (?:you )?to ({ACTION}|have .*)", r"do not \1", "GENERIC"),
    (rf"(?:I think )?it'?s (?:better|best|safer) (?:not to|to not) (.*)", r"do not \1", "GENERIC"),
    (rf"(?:{_DONT}|(?:you|we) {_SHOULDNT}) ({ACTION})", r"do not \1", "GENERIC"),
    (r"(?:avoid|stop) \w+ing\b.*|avoid .*", r"\g<0>", "GENERIC"),
    (r"(?:what's with|why) (?:all )?(?:the|these|so many) ((?:\w+ )?\w+s)\W*$", r"avoid unnecessary \1", "BACKED"),
    (rf"(?:(?:you|we) (?:should|must|need to|have to)|(?:make|be) sure (?:to|you)|let's) ({ACTION})", r"\1", "BACKED"),
    (rf"(?:{VERBS}) .*", r"\g<0>", "BACKED"),
    (rf"{_SUBJECT}(?:should|must|belongs?|(?:has|have|needs?) to|go(?:es)? in|lives? in)\b.*", r"\g<0>", "BACKED"),
)
FRAMES = tuple(Frame(re.compile(pattern, re.I), wording, Reach[reach]) for pattern, wording, reach in _FRAMES)

MEMORY_FILE = r"(?:[`@]?(?:CLAUDE|AGENTS|GEMINI)\.md`?|(?:your|project) memory)"
FUTURE = re.compile(
    r"(?i)\b(?:from (?:now|here) on|going forward|in (?:the )?future(?=,| please|\W*$)|for future reference"
    r"|(?:the )?next time|as a (?:general )?rule|in general(?=,)|in this (?:repo|repository|project|codebase)"
    r"|(?:in|for|across) (?:all|every|any)(?: of)? (?:my )?(?:projects?|repos?))\b,?"
)
RECURRING = re.compile(r"(?i)\b(?:whenever|(?:every|each) time|(?:before|after) (?:every|each|any)|at all times)\b")
ASKS_TO_RECORD = re.compile(
    rf"(?i)\b(?:add|put|note|write|record|save|document|capture)\b(?: \S+){{0,4}} (?:to|in|into) (?:the |our )?{MEMORY_FILE}"
    rf"|\bupdate {MEMORY_FILE}(?: (?:and|or) {MEMORY_FILE})?(?= to | so | with (?:this|that))"
    r"|\bmemori[sz]e\b|\bmake a note\b|(?<!you )\b(?:remember|note) (?:this|that)(?=\W*$| (?:for|also|too)\b|:)"
)
REMINDS = re.compile(
    r"(?i)(?:please )?(?:(?:remember|recall|keep in mind|bear in mind)(?: that |[:,] ?)|(?:new )?(?:rule|convention): )"
)
CITES_A_RULE = re.compile(
    rf"(?i)\b(?:read|in|per|says?) (?:your |our |the )?{MEMORY_FILE} ?[?!]|\bhow many times\b|\bI keep telling\b"
    r"|\b(?:violat\w+|break\w*|broke|ignor\w+) (?:\S+ ){0,3}(?:rule|convention)|\bthat's what \S+ is for\b"
)
FOR_THE_MOMENT = re.compile(
    r"(?i)\b(?:for now|right now|yet|today|this time|at this (?:time|point|stage)|for the moment|temporar\w+|anymore"
    r"|(?:this|that) (?:one|pr|task|branch|commit|change|case|test|file|page|session|step|function)|the (?:latter|former)"
    r"|lines? \d+|(?:option|step|phase) \d+|above|below)\b|#\d"
)
