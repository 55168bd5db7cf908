"""What an agent says about a failure: its cause, its cure, and whether it was only a slip."""

import re

from compound_kb.harvest.offline import prose
from compound_kb.text import shorten

TITLE_CHARACTERS = 120

_NAMES_THE_CAUSE = re.compile(
    r"(?i)(?:\b(?:root cause|cause|(?:the|real|actual) (?:issue|problem|bug|reason|culprit)s?)(?: here)?"
    r"(?: (?:is|was|are):?(?: that| with)?|:)"
    r"|\bturns out(?: that)?|\b(?:fail|break|broke|crash|happen|occur|hang)\w*\b[^,.]{0,40} because(?! of)) (.{15,})"
)
_CAUSE_CLUE = re.compile("cause|issue|problem|bug|reason|culprit|turns out")  # quicker, and rules out most sentences
_DISCOVERY = re.compile(
    r"(?i)(?:(?:now )?I (?:see|found|understand)|found|that explains)"
    r"(?: it| why| the (?:\w+ )?(?:issue|problem|cause|bug))?(?:[.!]$|:| [—–-]+) ?"
)
_REASONS = re.compile(
    r"(?i)\b(?:because|caused by|due to|which (?:means|causes|is why)|instead of)\b|, so (?!I\b|let\b|we\b)"
    r"|, but .*\b(?:not|no|only|never|\w+n't|expects?|requires?|needs?)\b"
)
_UNSURE = re.compile(r"(?i)\b(?:might|maybe|perhaps|possibly|probably|could be|may be|likely|not sure|I suspect)\b|\?$")
_INTENTION = re.compile(
    r"(?i)(?:now,? |next,? |so |first,? )?(?:let me|let's|I(?:'ll| will| need to| should|'m going to)"
    r"|(?:we )?need to) (?:also |now |just |try to )?"
)
_REMEDY = re.compile(
    r"(?i)(?:the )?(?:fix|solution)(?: (?:is|was)(?: to)?|:) |(?:I )?fixed(?: it| this)?(?::| by) |I"
    r"(?:'ve| have)? (?=(?!need)\w+ed |set |made )"
)
_LOOKING = re.compile(
    r"(?i)(?:check|look|see|read|investigate|verify|confirm|examine|inspect|search|find|understand|test|debug"
    r"|restart the test|try|re-?run|run|notic)"
)
_ACTING = re.compile(
    r"(?:Fix|Add|Chang|Replac|Switch|Updat|Us|Mov|Remov|Pinn|Wrapp|Renam|Sett)(?:ed|ing) (?!is\b|was\b)"
)
_TYPO = re.compile(r"(?i)\btypo|misspel|\bspelling")
_SLIP = re.compile(
    r"(?i)\b(?:missing|unused|forgot (?:to|the|an)) (?:\S+ )?"
    r"(?:import|variable|comma|paren|bracket|brace|semicolon)"
    r"|(?:n't|not|never) imported|\bas expected\b|expected (?:failure|behaviou?r|to fail)|\bred phase|\bTDD\b"
    r"|(?:not|n't) (?:\w+ ){1,2}yet\b|not yet \w+ed|wrong (?:directory|folder)|\b(?:pre-?existing|unrelated)\b"
    r"|\bnow (?:expects|takes|returns|requires)\b.*\btests?\b|\btests?\b.*\b(?:now (?:expects|takes|returns)|the old\b)"
)


def cause_in(sentence: str) -> str:
    """The cause, if the sentence says outright that it gives one."""
    named = _CAUSE_CLUE.search(sentence.lower()) and _NAMES_THE_CAUSE.search(sentence)
    return named[1] if named and not _UNSURE.search(sentence) and not _INTENTION.match(sentence) else ""


def explanation(said: list[str]) -> tuple[list[str], bool]:
    """The sentences that explain a failure, and whether the agent announced them as the cause."""
    for position, sentence in enumerate(said):
        if cause_in(sentence):
            return _statements(said[position:]), True
        if discovery := _DISCOVERY.match(sentence):
            following = said[position + (discovery.end() == len(sentence)) :]
            if found := _statements(following):
                return found, True
    for position, sentence in enumerate(said):
        if _REASONS.search(sentence) and (found := _statements(said[position:])):
            return found, False
    return [], False


def _statements(said: list[str]) -> list[str]:
    found = []
    for sentence in said[:3]:
        if _INTENTION.match(sentence) or _REMEDY.match(sentence) or _ACTING.match(sentence) or _UNSURE.search(sentence):
            break
        found.append(sentence)
    return found


def worded_cause(sentences: list[str]) -> str:
    first, *rest = sentences
    opening = _DISCOVERY.match(first)
    first = cause_in(first) or re.sub(r"(?i)^(?:right|ah|good)\W+", "", first[opening.end() if opening else 0 :])
    return " ".join(map(prose.as_sentence, [first, *(cause_in(each) or each for each in rest)]))


def remedy_in(sentence: str) -> str:
    """What the sentence says was or will be done, unless that is only to look, or just "fix it"."""
    opening = _REMEDY.match(sentence) or _INTENTION.match(sentence)
    if not opening and not _ACTING.match(sentence):
        return ""
    action = re.sub(r"^(?:Fixed|Added) [^:]{1,40}: ", "", sentence[opening.end() if opening else 0 :])
    vague = re.match(r"(?i)(?:fix|update)\w* (?!.*(?:\b(?:to|by|so|with)\b|`))|.*\b(?:edits|again)\b", action)
    if vague or _LOOKING.match(action) or len(prose.content_words(action)) < 3:
        return ""
    return prose.as_sentence(re.sub(r"(?i)^fix [\w ]{2,40}? by ", "", action))


def is_typo(text: str) -> bool:
    return bool(_TYPO.search(text))


def is_slip(text: str) -> bool:
    return is_typo(text) or bool(_SLIP.search(text))


def headline(cause: str) -> str:
    """The first sentence, cut back to a whole clause where it is too long."""
    title = "".join(prose.sentences(cause)[:1]).rstrip(".")
    joints = [joint.start() for joint in re.finditer(r"[,;:] (?!but\b)| [—–(-]| (?:when|because|so|which) ", title)]
    fitting = [joint for joint in joints if 30 <= joint <= TITLE_CHARACTERS and title.count("`", 0, joint) % 2 == 0]
    return title[: fitting[-1]] if len(title) > TITLE_CHARACTERS and fitting else shorten(title, TITLE_CHARACTERS + 20)
