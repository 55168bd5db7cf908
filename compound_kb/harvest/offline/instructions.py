"""Turning one sentence into an instruction that stands alone, if it holds one that is meant to last."""

import re
from collections.abc import Iterator

from compound_kb.harvest.offline import frames, prose
from compound_kb.harvest.offline.frames import Reach

MAX_CHARACTERS = 240

_CLAUSE_START = re.compile(
    r"(?i)`[^`]*`|\"[^\"]*\"|“[^”]*”|(?P<joint>(?:[,;:]|\.\.\.| -+| ?[—–]| \() *|\s(?=(?:but|and|so|please|also) )"
    r"|\bto (?=remind)|\bI (?=told|keep telling|already told|have to tell)|\bthat's why )"
)
_QUOTATION = re.compile(r"(?i)\b(?:says?|said|reads|has|error|warning|wrote|prints?|shows):| # | // ")
_CONDITION = re.compile(
    r"(?i)(?:when(?:ever)?|(?:every|each|any|next) time|before|after|if|unless|in|inside|under|for|on)\b"
)
_AFTERTHOUGHT = re.compile(
    r"(?i)(?:,? (?:and |but )?(?:so )?(?:can|could|would) (?:you|we)\b"
    r"|[,;] (?:and |so )?(?:now|let's|please|right|ok)\b"
    r"| -- | [—–-] (?=(?:I|you|we|and|but|so|remember) )|\.\.\.| \([^)]*$|,? (?:please|plz|thanks)\W*$"
    r"| as (?:I|we|you) (?:\w+ed|said|told|were)|</\w+>).*"
)
_NEXT_CLAUSE = re.compile(r"(?:[,;]| so) (?:and |so )?")
_AT_HAND = re.compile(r"(?i)(?:fix|redo)\b|(?:\S+ ){1,3}(?:it|them|this|these|that|one)\b")
_ABOUT_THE_PRODUCT = re.compile(
    r"(?i)\b(?:show[ns]?(?! me)|display\w*|appears?|(?<!-)visible|click\w*|be able to|pages?|buttons?|when the)\b"
    r"|^users\b"
)
_ROUTINE_MOMENT = re.compile(r"(?i)\bbefore (?:you )?(?:commit|push|merg|releas|deploy)")
_SHOUTED = re.compile(r"\b(?:ALWAYS|NEVER|NOT|ASK ME)\b")
_FRAGMENT = re.compile(r"(?i)^(?:since|because|which|or|maybe|perhaps)\b|\b(?:to|and|or|the|a|of|also)\W*$")
_POINTS_ELSEWHERE = re.compile(
    r"(?i)\b(?:it|them|they|this(?! repo| project| codebase)|these|those|so(?=\W*$)"
    r"|that(?=\W*$| (?:in|to|for|with|on|again|way|kind)\b)|there|the same)\b"
)
_REASON = re.compile(r"(?i),? (?:because|since|so that|otherwise|as it)\b|[;:] |, (?:it|they|these|this|thats?)\b")
_PARTICULAR = re.compile(
    r"(?i)(?:the|this|that|these|those|it|them|my|our|your|other|another|anything|everything|both|more)\b"
)
_THE_WORK_ITSELF = re.compile(r"(?i)(?:any |new )?(?:code )?(?:changes?|edits?|code|files?|tests?|fix(?:es)?)\W*$")
_OPENING = re.compile(
    r"(?i)(?:do not|always|never|avoid(?= \w+ing (?:the|it|th[aie]\w+)\b))? ?\w+ (?:(?:up|out|in|on|to|with|/ \w+) )?"
)


def instruction_in(sentence: str, backed: bool) -> str:
    """`backed` says that something else in the message marks this sentence as lasting."""
    text = prose.without_filler(prose.respelled(_QUOTATION.split(sentence, maxsplit=1)[0]))
    reminder = frames.REMINDS.search(text)
    reminds = reminder and not re.search(r"(?i)(?:\bI|\byou|n't|\bnot) $", text[: reminder.start()])
    if reminder and reminds:
        text, backed = text[reminder.end() :], True
    if future := frames.FUTURE.search(text):
        text, backed = _without_future(text), True
    backed = backed or bool(frames.RECURRING.search(text))
    for before, clause in _clauses(text):
        for frame in frames.FRAMES if backed or frames.OPENS_A_FRAME.match(clause) else ():
            if (backed or frame.reach != Reach.BACKED) and (found := frame.pattern.match(clause)):
                worded = _resolved(_without_afterthought(found.expand(frame.wording)), before)
                asks = worded.endswith("?") and "tell you" not in clause
                if asks or not (backed or _lasts(frame.reach, worded, before, sentence)):
                    continue
                if stands_alone(whole := _in_context(before, worded, frame.reach)):
                    # In "remember that X, so no Y", the fact is the reason for the rule.
                    return (fact_in(text) if reminds and before else "") or prose.as_sentence(_tidied(whole))
    return fact_in(text) if reminds or (future and not future[0].lower().startswith("in ")) else ""


def _lasts(reach: Reach, worded: str, before: str, sentence: str) -> bool:
    if _supposes(before) or _ABOUT_THE_PRODUCT.search(_REASON.split(worded)[0]):
        return False
    if reach == Reach.CORRECTING:
        return bool(frames.CORRECTS.search(sentence))
    return reach == Reach.STANDING or _is_generic(worded)


def _without_afterthought(text: str) -> str:
    """Drop what turns from the rule to the task at hand: "…, fix it", "…, can you redo this"."""
    text = _AFTERTHOUGHT.sub("", text)
    for joint in _NEXT_CLAUSE.finditer(text):
        head, rest = text[: joint.start()], prose.without_filler(text[joint.end() :])
        is_task = _AT_HAND.match(rest) and (prose.is_order(rest) or rest.lower().startswith(("fix", "redo")))
        if is_task and not _CONDITION.match(head.rpartition(", ")[2]) and head.count("`") % 2 == 0:
            return head
    return text


def fact_in(sentence: str) -> str:
    """A statement that someone asked to have remembered, if it can be understood by itself."""
    text = _without_afterthought(prose.without_filler(sentence))
    is_statement = not text.endswith("?") and not re.match(r"(?i)(?:I|you|we've|we \w+[^e]ed|option)\b", text)
    return (
        prose.as_sentence(text) if is_statement and len(prose.content_words(text)) >= 3 and stands_alone(text) else ""
    )


def _supposes(before: str) -> bool:
    """What follows "if the flag is set" or "assuming so" describes a feature, not a way of working."""
    return bool(re.match(r"(?i)(?:if (?!you\b|a\b|an\b)|assuming|suppose|currently|right now)", before))


def _without_future(text: str) -> str:
    return prose.without_filler(re.sub(r"\s+(?=[\s,.!])", "", frames.FUTURE.sub(" ", text)).strip(" ,:"))


def _clauses(text: str) -> Iterator[tuple[str, str]]:
    """Each place where a clause could start: what comes before it, and the sentence from there on."""
    yield "", text
    for start in _CLAUSE_START.finditer(text):
        if start["joint"]:
            yield text[: start.start()], prose.without_filler(text[start.end() :].lstrip())


def _resolved(worded: str, before: str) -> str:
    """Put the last name mentioned in place of a closing "of it" or "in it"."""
    names = prose.NAME.findall(before)
    return re.sub(r"\b(of|in|from|inside) it\W*$", lambda end: f"{end[1]} {names[-1]}", worded) if names else worded


def _in_context(before: str, worded: str, reach: Reach) -> str:
    """Keep the clause before, where it is the condition or names what "them" stands for."""
    lead = before.strip(" ,")
    names_them = reach == Reach.STANDING and re.match(r"(?i)(?:always|never) \w+ (?:it|them)\b", worded)
    if "," not in lead and (_CONDITION.match(lead) or (names_them and re.search(" (?:is|are) ", lead))):
        return f"{lead}, {worded[:1].lower()}{worded[1:]}"
    return worded


def _is_generic(worded: str) -> bool:
    """True where the object or the place is a kind of thing: a bare plural, "any X", or a named tool."""
    advice = _REASON.split(worded)[0]
    opening = _OPENING.match(advice)
    thing = advice[opening.end() :] if opening else ""
    if re.match(r"(?i)do not .* (?:in|for) (?!the|these|those|other|my|our)(?:\w+ )?[a-z]{2,}[^su\W]s\W*$", advice):
        return True
    if re.match(r"(?i)do not .*[,;] (?:just|only) ", advice):  # sets the bounds of one task
        return False
    if _ROUTINE_MOMENT.search(advice):
        return True
    if not thing or _PARTICULAR.match(thing) or (_THE_WORK_ITSELF.match(thing) and "/" not in advice):
        return False
    if re.match(r"(?i)use |do not use |prefer .* (?:over|to) |do not \w+ ?/", advice):
        return True
    head = re.split(r"(?i) (?:the|a|an|this|that|to|in|into|for|with|on|of|from) ", thing)[0]
    return bool(re.search(rf"(?i)^any |\b{frames.PLURAL}\b|\b(?-i:[A-Z]{{2,}}s)\b", head)) or (
        thing.startswith(("a ", "an ")) and bool(re.search(r"\b(?:outside|without|directly|by hand)\b", thing))
    )


def stands_alone(worded: str) -> bool:
    advice = _REASON.split(re.sub(r"`[^`]*`", "code", worded))[0]
    if len(worded) > MAX_CHARACTERS or frames.FOR_THE_MOMENT.search(advice) or worded.count("`") % 2:
        return False
    if _FRAGMENT.search(worded):
        return False
    pronoun = _POINTS_ELSEWHERE.search(advice)
    # A few words in, a pronoun has something in the sentence to point at.
    if pronoun and len(prose.content_words(advice[: pronoun.start()])) < 3:
        return False
    return len(prose.content_words(advice)) >= 2


def _tidied(text: str) -> str:
    text = re.sub(r"(?i)^next time", "when", re.sub(r"(?i)^do not be (?=\w+ing)", "avoid ", text))
    text = re.sub(r"(?i)^(use \S+) (?:here|in this (?:repo|repository|project|codebase))\b(?=, \w)", r"\1", text)
    text = re.sub(r"(?i)^(do not .*) any ?more\b", r"\1", text)
    return text.lower() if text.isupper() else _SHOUTED.sub(lambda word: word[0].lower(), text)
