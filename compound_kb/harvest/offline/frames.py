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
    r"|(?!embed|seed)\w+ed|\w{3,}ing|\w+[^su\W]s)\b)"
)
ACTION = rf"{_NO_ACTION}[a-z]+\b.*"
_DONT = r"(?:do not|don'?t)"
_SHOULDNT = r"(?:(?:should|must) not|shouldn'?t|mustn'?t)"
_SUBJECT_AHEAD = r"(?!(?:\S+ )?(?:it|this|that|they|these|those|there|i|we|you|which|what|why|how|maybe|perhaps)\b)"
_SUBJECT = rf"{_SUBJECT_AHEAD}(?:[^\s,]+ ){{1,6}}?"
_TOOL = r"(?!(?:the|an?|this|that|it|my|option|\d+)\b)(?:`[^`]+`|[\w@./+-]+(?: [a-z][\w./+-]*)?)"
_HERE = r"(?: here| in this (?:repo|repository|project|codebase))"

_YOU_MUST = r"(?:(?:you|we) (?:should |must |need to |have to )?|(?:make|be) sure (?:to|you) |let's )"
_KIND = (
    r"(?:(?:all|every|any|new) (?!of\b|the\b)(?:[\w`.-]+ ){1,4}?"
    r"|(?!\w+ly\b)(?:[\w`-]+ |(?=\w+ must))[a-z]{2,}[^sui\W]s )"
)

_STANDING = (
    (rf"{_YOU_MUST}?(always|never) (?:ever )?({ACTION}|(?:think|have|get) .*)", r"\1 \2"),
    (rf"I(?: want|'d like| would like| need| expect) (?:you|us) to (always|never) ({ACTION})", r"\1 \2"),
    (rf"(?:I )?{_DONT} ever (?:want (?:you )?to )?({ACTION})", r"never \1"),
    (rf"{_SUBJECT}(?:(?:should|must) (?:always|never)|{_SHOULDNT} .{{1,40}} ever)\b.*", r"\g<0>"),
    (rf"(?!the\b){_SUBJECT_AHEAD}{_KIND}(?:must|should|needs?|belong|go in|live in)\b.*", r"\g<0>"),
    (rf"(?:remember|remind you) to ((?:always |never )?{ACTION})", r"\1"),
    (r"I want us to be (\w+ing .*)", r"keep \1"),
    (r"(?:our (?:standard|practice)|(?:our|the) (?:convention|rule|policy))(?: here)? is(?: that| to|:) (.*)", r"\1"),
    (r"we (?:only |all )?(use|practi[cs]e|follow|prefer) (.*)", r"\1 \2"),
    (r"this (?:repo|repository|project|codebase|team) (use|follow|require)s (.*)", r"\1 \2"),
    (rf"we {_DONT} (?!do\b|even\b|\w+ly\b)({ACTION})", r"do not \1"),
    (r"(?:(?:can|could|should) (?:we|you) )?use our (?:own |existing )?([\w -]+)\W*$", r"use the project's \1"),
    (rf"{_YOU_MUST}?((?:ask|alert|tell|consult|check with) me\b.*\b(?:before|whenever)\b.*)", r"\1"),
    (r"(?:explain|confirm|discuss|ask)\b.{0,40} before (?:you |\w+ing\b).*", r"\g<0>"),
    (r"you (?:are to|must) ((?:ask|consult) me)\W*$", r"\1 before deciding"),
    (rf"use ({_TOOL}){_HERE}(,? (?:and )?(?:not|never|instead of|rather than) .*)", r"use \1\2"),
    (rf"(?:use|prefer) {_TOOL}{_HERE}\b.*", r"\g<0>"),
)
_GENERIC = (
    (rf"{_DONT} forget to ({ACTION})", r"\1"),
    (r"(?:have to tell|keep telling|(?:already )?told) you (?:not to|to not|never to) (.*)", r"do not \1"),
    (r"I want us to (.*)", r"\1"),
    (r"we (keep|put|store|name|write|pin|deploy|squash|run) (.*)", r"\1 \2"),
    (rf"(?:only )?use {_TOOL}(?: for [\w ]+)?,? (?:and )?(?:not|never|instead of|rather than) {_TOOL}.*", r"\g<0>"),
    (r"(?:I (?:personally |generally |much )?)?prefer (?!to\b|if\b|that\b|not\b)(.*)", r"prefer \1"),
    (r"I (?:personally |generally )?like (\w+ (?:\w+ )?over .*)", r"prefer \1"),
    (r"I (?:hate|dislike|can't stand) (?:all (?:the|these|those) )?(?!when\b|how\b|to\b)(.*)", r"avoid \1"),
    (rf"I {_DONT} (?:like|want) (?!to\b|you\b|how\b|when\b|what\b)(.*)", r"avoid \1"),
    (rf"I {_DONT} want (?:you )?to ({ACTION}|have .*)", r"do not \1"),
    (r"(?:I think )?it'?s (?:better|best|safer) (?:not to|to not) (.*)", r"do not \1"),
    (rf"(?:{_DONT}|(?:you|we) {_SHOULDNT}) ({ACTION}|be \w+ing .*)", r"do not \1"),
    (r"(?:stop \w+ing|avoid) .*", r"\g<0>"),
)
_BACKED = (
    (r"(?:what's with (?:all )?the|why so many) (?:redundant |useless )?((?:\w+ )?\w+s)\W*$", r"avoid needless \1"),
    (rf"(?:(?:you|we) (?:should|must|need to|have to)|(?:make|be) sure (?:to|you)|let's) ({ACTION})", r"\1"),
    (rf"that's why we ({ACTION})", r"\1"),
    (rf"(?:\w+ly |only )?(?:{VERBS}) .*", r"\g<0>"),
    (rf"{_SUBJECT}(?:should|must|belongs?|(?:has|have|needs?) to|go(?:es)? in|lives? in)\b.*", r"\g<0>"),
)
FRAMES = tuple(
    Frame(re.compile(pattern, re.I), wording, reach)
    for reach, table in ((Reach.STANDING, _STANDING), (Reach.GENERIC, _GENERIC), (Reach.BACKED, _BACKED))
    for pattern, wording in table
)

# Most clauses fit no frame, and one pattern tells that faster than thirty.
OPENS_A_FRAME = re.compile("|".join(pattern for pattern, _ in (*_STANDING, *_GENERIC)), re.I)

MEMORY_FILE = r"(?:[`@]?(?:CLAUDE|AGENTS|GEMINI)\.md`?|(?:your|project) memory)"
FUTURE = re.compile(
    r"(?i)\b(?:from (?:now|here) on|going forward|in (?:the )?future(?=,| please|\W*$)|for future reference"
    r"|(?:the )?next time(?! I\b| you\b| we\b)|as a (?:general )?rule|in general(?=,)"
    r"|^in this (?:repo|repository|project|codebase)"
    r"|(?:in|for|across) (?:all|every|any)(?: of)? (?:my )?(?:projects?|repos?))\b"
)
RECURRING = re.compile(
    r"(?i)\b(?:whenever|(?:every|each|next) time|(?:before|after) (?:every|any)|before each|at all times)\b"
)
_ASKS_TO_RECORD = re.compile(
    rf"(?i)\b(?:add|put|note|write|record|save|document|capture)\b(?: \S+){{0,4}} (?:to|in|into) "
    rf"(?:the |our )?{MEMORY_FILE}"
    rf"|\bupdate {MEMORY_FILE}(?: (?:and|or) {MEMORY_FILE})?(?= to | so | with (?:this|that))"
    r"|\bmemori[sz]e\b|\bmake a note\b|(?<!you )\b(?:remember|note) (?:this|that)(?=\W*$| (?:for|also|too)\b|:)"
)
REMINDS = re.compile(
    r"(?i)(?:please )?(?:(?:remember|recall|keep in mind|bear in mind|we learned)(?: that |[:,] ?)"
    r"|(?:(?:new )?(?:rule|convention)|(?:tell|telling) you): )"
)
CITES_A_RULE = re.compile(
    rf"(?i)\b(?:read|in|per|says?) (?:your |our |the )?{MEMORY_FILE} ?[?!]|\bhow many times\b|\bI keep telling\b"
    r"|\b(?:violat\w+|break\w*|broke|ignor\w+) (?:\S+ ){0,3}(?:rule|convention)|\bthat's what \S+ is for\b"
)
FOR_THE_MOMENT = re.compile(
    r"(?i)\b(?:for now|right now|yet|today|this time|at this (?:time|point|stage)|for the moment|temporar\w+|anymore"
    r"|(?:this|that) (?:one|pr|task|branch|commit|change|case|test|file|page|session|step|function)"
    r"|the (?:latter|former)|lines? \d+|(?:option|step|phase) \d+|(?:the|as) (?:above|below))\b|#\d"
)


def request_to_record(sentence: str) -> re.Match[str] | None:
    lowered = sentence.lower()
    return _ASKS_TO_RECORD.search(sentence) if any(clue in lowered for clue in (".md", "mem", "note")) else None
