"""Decisions, terms and procedures, as people declare them."""

import re
from collections.abc import Iterator

from compound_kb.harvest.offline import frames, prose
from compound_kb.records.candidate import Candidate
from compound_kb.text import shorten

_NOT_A_CHOICE = (
    r"(?!(?:the|an?|this|that|these|those|it|them|your|my|our|another|option|approach|plan|step|phase|task|next|main"
    r"|master|branch|both|all|one|what|whatever|something|using|\w{1}|\d\S*|\S+/\S+)\b)"
)
_CHOICE = rf"{_NOT_A_CHOICE}(?:`[^`]+`|[\w@+#-]+(?:\.\w+)*(?: (?-i:[A-Z\d])[\w.]*\w)*)"
_WE = (
    r"(?:let'?s(?! also)|we(?:'re| are|'ll| will|'ve| have)?(?: going to| decided to| agreed to)?)"
    r"(?: also| now| just)?"
)
_MOVES = r"(?:switch|migrat|mov)(?:e|ed|ing)?"
_DECISIONS = tuple(
    re.compile(rf"(?i)\b{pattern}")
    for pattern in (
        rf"{_WE} {_MOVES}(?: [\w ]{{1,30}}?)?(?: away)? (?:from|off) (?P<old>{_CHOICE}) (?:over )?(?:to|onto) "
        rf"(?P<new>{_CHOICE})",
        rf"{_WE} (?:replac|drop|ditch|abandon)\w* (?P<old>{_CHOICE}) "
        rf"(?:with|for|in favou?r of|and us(?:e|ing)) (?P<new>{_CHOICE})",
        rf"{_WE} (?:no longer|stop(?:ped)?) us(?:e|ing) (?P<old>{_CHOICE}).{{0,60}}?\b(?:use|switch to) "
        rf"(?P<new>{_CHOICE})",
        rf"{_WE} (?:(?:switch|migrat)(?:e|ed|ing)? (?:over |back )?to|adopt(?:ed|ing)?|standardi[sz]\w+ on) "
        rf"(?P<new>{_CHOICE})",
        rf"(?:{_WE} go(?:ing)? with|(?:we|I)(?:'ve| have)? (?:decided|agreed|settled) (?:on|to use)|we chose) "
        rf"(?P<new>{_CHOICE})",
        rf"(?:{_WE} (?=\S+ \S+ .*\b(?:instead of|because)\b)|decision: (?:we(?:'ll| will)? )?)us(?:e|ing) "
        rf"(?P<new>{_CHOICE})",
    )
)
_DECIDERS = re.compile(r"let'?s |we[ ']|decided|decision|agreed|settled")
_DECLARED = re.compile(r"(?i)(?:decision:|we(?:'ve| have)? (?:decided|agreed)(?: to| that|:)) (?P<what>.{12,})")
_REJECTED = re.compile(
    rf"(?i)\b(?:instead of|rather than|replac(?:es|ing)|(?:no longer|stop) us(?:e|ing)) (?P<old>{_CHOICE})"
)
_PICK = re.compile(rf"(?i)\blet'?s (?:do|use|take) (?P<new>{_CHOICE})\W*$")
_PURPOSE = re.compile(
    r"(?i) (?:for|as) (?!now\b)[\w /-]{3,40}?(?=[,.;:!]|$| (?:because|since|instead|rather|from|and)\b)"
)
_WHY = re.compile(r"(?i)(?:\b(?:because|since)|;| [—–-]+) (.{10,})")
_SUPPOSING = re.compile(r"(?i)\b(?:if|whether|can|should|could|maybe|before|when|why|once|until)\b")

_TERM = r"[\"“`']?(?P<term>[A-Za-z][\w-]*(?: [\w-]+){0,2}?)[\"”`']?"
_DEFINITIONS = tuple(
    re.compile(pattern, re.I)
    for pattern in (
        rf"(?:by|when (?:I|we) say) {_TERM},? (?:I|we) mean (?P<meaning>.+)",
        rf"(?:an? |the (?:term|word) |(?=[\"“'])){_TERM} (?:here )?(?:means|refers to|stands for) (?P<meaning>.+)",
        rf"we call (?P<meaning>(?:an?|the) .+?) (?:an? |(?=[\"“])){_TERM}\W*$",
        rf"{_TERM} (?:==|:=) (?P<meaning>[a-z]+ [a-z]+ [a-z]+ .+)",
    )
)
_NAMED_HERE = re.compile(rf"(?i)(?:an? )?{_TERM} (?:means|refers to) (?P<meaning>.+)")
_SETS_TERMS = re.compile(r"(?i)^(?:terminology|glossary|term|here|in (?:this|our) \w+)[:,] ")

_ROUTINE = re.compile(
    r"(?i)(?:(?:here(?:'s| is)|this is) how (?:we|to)|(?:our|the) (?:process|procedure|steps|checklist) (?:for|to)"
    r"|(?:whenever|every time|each time) (?:you|we)|(?P<gate>before (?:every|each|any))"
    r"|to(?= (?:release|deploy|publish|cut|set up|add an?|create an?)\b)) (?P<task>[^,:]{3,60})[,:]"
)
_THEN = re.compile(r"(?i)[,;]? (?:and )?(?:then|finally),? |[,;] (?:and )?")


def decision(sentence: str, offer: str) -> Candidate | None:
    """`offer` is what the agent said last, which may have named the options."""
    if not _DECIDERS.search(sentence.lower()) or sentence.endswith("?"):
        return None
    if frames.FOR_THE_MOMENT.search(sentence):
        return None
    found = next(filter(None, (pattern.search(sentence) for pattern in _DECISIONS)), None)
    if found and not _SUPPOSING.search(sentence, 0, found.start()):
        rejected = _REJECTED.search(sentence)
        old = found.groupdict().get("old") or (rejected["old"] if rejected else "")
        purpose = _PURPOSE.search(sentence, found.start())
        title = f"Use {found['new']}{purpose[0] if purpose else ''}{f' instead of {old}' if old else ''}"
        # Choosing one thing over another replaces nothing; moving off it does.
        moved = old and re.search(r"(?i)switch|migrat|mov|replac|drop|ditch|abandon|no longer|stop|revers", sentence)
        reverses = f"Use {old}{purpose[0] if purpose else ''}" if moved else ""
        decided = _decided(title, sentence, _case_for(found["new"], offer), reverses)
        # A bare name, with no purpose, rival or reason, tells a later reader nothing.
        return decided if purpose or old or decided.context else None
    if declared := _DECLARED.match(prose.without_filler(sentence)):
        return _decided(prose.as_sentence(_WHY.sub("", declared["what"])).rstrip("."), sentence)
    if pick := _PICK.search(sentence):
        # Only a name is capitalised in the middle of a sentence.
        offered = re.search(rf"(?:[a-z,] |\*\*)((?=[A-Z])(?i:{re.escape(pick['new'])}))\b", offer)
        return _decided(f"Use {offered[1]}", sentence, _case_for(offered[1], offer)) if offered else None
    return None


def _case_for(choice: str, offer: str) -> str:
    """What the agent had said about the option, for a user who gives no reason."""
    about = (
        re.sub(r"^[\w ]{1,25}: ", "", each)
        for each in prose.reply_sentences(offer)
        if choice.strip("`").lower() in each.lower()
    )
    return next((each for each in about if each.endswith(".") and len(prose.content_words(each)) >= 5), "")


def _decided(title: str, sentence: str, case: str = "", reverses: str = "") -> Candidate:
    why = _WHY.search(sentence)
    return Candidate(
        "decision",
        shorten(title, 120),
        context=prose.as_sentence(why[1]) if why else case,
        decision=f"{title}.",
        reverses=reverses,
        evidence=[sentence],
    )


def term(sentence: str) -> Candidate | None:
    if sentence.endswith("?") or not any(clue in sentence for clue in ("mean", "refers", "stands for", "call", "=")):
        return None
    text = prose.without_filler(sentence)
    introduced = _SETS_TERMS.match(text)
    text = text[introduced.end() :] if introduced else text
    for pattern in (*_DEFINITIONS, *([_NAMED_HERE] if introduced else [])):
        found = pattern.match(text)
        if found and prose.content_words(found["term"]) and len(prose.content_words(found["meaning"])) >= 2:
            return Candidate("term", found["term"], text=prose.as_sentence(found["meaning"]), evidence=[sentence])
    return None


def procedures(lines: list[str]) -> Iterator[tuple[Candidate, range]]:
    """Each routine with its steps, and the lines that it takes up."""
    for number, line in enumerate(lines):
        routine = _ROUTINE.search(line)
        if not routine or not re.search(r"(?:^|[.!:,] )$", prose.without_filler(line[: routine.start()])):
            continue
        end = number + 1
        while end < len(lines) and prose.LIST_MARKER.match(lines[end]):
            end += 1
        listed = [prose.without_marker(step) for step in lines[number + 1 : end]]
        rest = "".join(prose.sentences(line[routine.end() :])[:1])
        steps = listed or (_THEN.split(rest) if " then " in rest else [])
        if len(steps) >= (2 if listed else 3):
            task = routine["task"].strip()
            kind, title = ("checklist", f"{routine['gate']} {task}") if routine["gate"] else ("skill", task)
            worded = [prose.as_sentence(re.sub(r"(?i)^(?:first|always),? ", "", step)) for step in steps]
            when = [prose.as_sentence(routine[0])] if routine["gate"] else [f"Asked to {task}"]
            found = Candidate(
                kind, prose.capitalised(title), steps=worded, applies_when=when, evidence=lines[number:end]
            )
            yield found, range(number, end)
