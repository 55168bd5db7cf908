"""What a reviewer said outright as a lasting rule. Most of a review is about the lines in front of them."""

import re

from compound_kb.harvest.offline.instructions import instruction_in
from compound_kb.harvest.offline.routing import routed
from compound_kb.records.candidate import Candidate
from compound_kb.transcripts import prose

_LABEL = re.compile(
    r"(?i)^(?:@[\w-]+[,:]? )*(?:\[?(?:nit(?:pick)?|minor|suggestion|issue|note|blocking|reminder|fyi)\]?"
    r"(?: \([\w, -]+\))?: )?"
)
_THE_PROJECT = r"(?:in|across|throughout) (?:this|our|the) (?:repo|repository|project|codebase)"
_AS_A_RULE = re.compile(
    rf"(?i)^(?:as a (?:general )?rule|{_THE_PROJECT}"
    r"|(?:our|the) (?:convention|rule|policy)(?: here)? is(?: to| that)?)[,:]? "
)
_IN_THE_PROJECT = re.compile(rf"(?i),? {_THE_PROJECT}\b")
_ALWAYS = re.compile(r"(?i)(?:always|never) (?P<order>(?P<verb>[\w-]+) .*)")
# What follows a verb is its object. "Always nice to see" and "always a pleasure" have neither.
_NO_OBJECT = re.compile(r"(?i)(?:to|when|that|if|how|idea|practice|thing|enough|than)\b|\w+ing\b(?! \w+s\b)")
_A_REMARK = re.compile(
    r"(?i)(?:good|great|nice|fun|glad|happy|better|best|worth|hard|easy|tricky|love|enjoy|appreciate|wonder|thought"
    r"|knew|saw|felt|found|so|too|very|such|quite|\w+(?:ful|ous|able))$(?<!enable)(?<!disable)"
)
_LASTS = re.compile(r"(?i)\b(?:always|never|from now on|going forward|in (?:the )?future)\b")
_WE = re.compile(r"(?i)^we (?=always |never |do not |don't |use |prefer |avoid )")
_HABIT = re.compile(r"(?i)we (?:always|never) (.*)")
_THESE_LINES = re.compile(
    r"(?i)\b(?:here|above|below|this (?!repo|project|codebase)\w+|(?:never|always) (?:happen|occur|be (?:null|none|nil"
    r"|undefined|true|false|empty|reached|hit|negative|zero)))\b|^(?:`[^`]+`|the \w+|\w+_\w+) (?:should|must)\b"
)
_TAKEN_BACK = re.compile(
    r"(?i)\b(?:never ?mind|nvm|ignore (?:me|this|that|my)|disregard|scratch that|my (?:bad|mistake)|I was wrong"
    r"|you(?:'re| are) right|fair (?:enough|point)|I take (?:it|that) back)\b"
)


def rules_in(comment: str) -> list[Candidate]:
    sentences = (sentence for line in prose.own_lines(comment) for sentence in prose.sentences(line))
    rules = ((sentence, _rule(sentence)) for sentence in sentences if not sentence.endswith("?"))
    return [routed(rule, [sentence]) for sentence, rule in rules if _instructs(rule) and not _THESE_LINES.search(rule)]


def is_taken_back(reply: str) -> bool:
    return bool(_TAKEN_BACK.search(reply.replace("’", "'")))


def _instructs(rule: str) -> bool:
    if not (always := _ALWAYS.match(rule)):
        return bool(rule)
    rest = always["order"].partition(" ")[2]
    return prose.is_order(always["order"]) or not (_A_REMARK.match(always["verb"]) or _NO_OBJECT.match(rest))


def _rule(sentence: str) -> str:
    said = prose.without_filler(_LABEL.sub("", sentence))
    bare = _IN_THE_PROJECT.sub("", _AS_A_RULE.sub("", said))
    # A closing "in this repo" may only say where to look, so it needs a "we", an "always" or a "never".
    if _AS_A_RULE.match(said) or (bare != said and _WE.match(bare)):
        order = _WE.sub("", bare)
        return instruction_in(f"From now on, {order}")
    if habit := _HABIT.match(said):
        # "We never close the file" reports a bug. A habit is about a kind of thing, as a general "do not" is.
        return instruction_in(_WE.sub("", said)) if instruction_in(f"Do not {habit[1]}") else ""
    return instruction_in(bare) if _LASTS.search(said) else ""
