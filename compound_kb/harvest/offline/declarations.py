"""Decisions and terms, as people declare them."""

import re

from compound_kb.records.candidate import Candidate
from compound_kb.transcripts import prose

_NAME = r"(?!(?:the|an?|this|that|it|option|main|master)\b)(?:`[^`]+`|[\w@+#.-]+)"
_DECISION = re.compile(
    r"(?i)(?:let'?s|we(?:'re| are|'ve| have)?)(?: decided to)? "
    rf"(?:(?:switch|migrat|mov)\w* (?:from (?P<old>{_NAME}) )?to|(?<=decided to )use) "
    rf"(?P<new>{_NAME})(?P<purpose> for [\w /-]{{3,40}}?)?,? (?:because|since) (?P<reason>.{{10,}}[^?])$"
)
_TERM = r"[\"“`']?(?P<term>[A-Za-z][\w-]*(?: [\w-]+){0,2}?)[\"”`']?"
# "By the tests I mean the slow ones" only clears up a misunderstanding; a definition names a kind of thing.
_DEFINITIONS = (
    re.compile(rf"(?i)(?:by|when (?:I|we) say) {_TERM},? (?:I|we) mean (?P<meaning>an? \S+ .*[^?])$"),
    re.compile(rf"{_TERM} == (?P<meaning>(?:[a-z]+ ){{3}}.*[^?])$"),
)


def declared_in(sentence: str) -> Candidate | None:
    text = prose.without_filler(sentence)
    for definition in _DEFINITIONS:
        if defined := definition.match(text):
            return Candidate("term", defined["term"], text=prose.as_sentence(defined["meaning"]), evidence=[sentence])
    if not (decided := _DECISION.match(text)):
        return None
    new, old, purpose = decided["new"], decided["old"], decided["purpose"] or ""
    title = f"Use {new}{purpose} instead of {old}" if old else f"Use {new}{purpose}"
    return Candidate(
        "decision",
        title,
        context=prose.as_sentence(decided["reason"]),
        decision=f"{title}.",
        reverses=f"Use {old}{purpose}" if old else "",
        evidence=[sentence],
    )
