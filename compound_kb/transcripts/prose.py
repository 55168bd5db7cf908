"""Sentences: which of a message are its author's own, and how one is made presentable."""

import re

from compound_kb.text import one_line

MAX_MESSAGE_CHARACTERS = 6000  # what lies beyond was pasted
MAX_SENTENCE_CHARACTERS = 500

LIST_MARKER = re.compile(r"\s*(?:[-*+•]|\d{1,2}[.)])\s+(?:\[[ xX]\] )?")
NAME = re.compile(r"`[^`]+`|(?<![\w./-])(?:[\w.@-]*\w[_/][\w./*-]*[\w/*]|[\w-]*\.[a-z]{2,}\b|\w*[a-z][A-Z]\w*)")
_FENCED = re.compile(r"(?s)```.*?(?:```|\Z)")
# From here on, a message is a document, a log or a review that its author pasted.
_PASTED = re.compile(r"(?m)^(?:#{1,4} \w|diff --git |Traceback \(|[-_=─]{10}| *[⏺⎿●] )")
_NOT_PROSE = re.compile(r"\s*(?:[>|$#{}]|//|\[?\d+[:/→-]\d*|kb[: ])|.*(?:[{;]\s*$|\w\.\w+:\d+|</\w+>)")
_BOUNDARY = re.compile(r"`[^`]*`|\"[^\"]*\"|“[^”]*”|\b(?:e\.g|i\.e|vs|etc)\.|(?P<end>(?<=\S)[.!?]+[)*]*\s+)")
_FILLER = re.compile(
    r"(?i)(?:(?:no+(?= ?[,.!:;—–-])|nope|nah|yes|yeah|yep|ok(?:ay)?|well|hm+|oh|wait|actually|also|and|but|so|then"
    r"|please|pl[sz]|just|again|btw)\b(?!-)[\s,.!:;—–-]*)+"
)
_FUNCTION_WORDS = frozenset(
    re.findall(
        r"\w+",
        "a an the this that these those it its them they we us our you your i me my is are was were be been "
        "do does did not no don t s to of in on at for from with by as and or but so if when then there here always "
        "never ever should must can will would have has had please just any all one thing things again now first "
        "what why how",
    )
)
_COMMON_VERBS = (
    "use|run|keep|put|add|write|make|check|ask|tell|show|explain|commit|push|name|prefer|avoid|follow|call|update"
    "|include|store|log|return|wrap|import|read|format|create|start|treat|pin|rebase|squash|open|validate|verify"
    "|document|set|pass|handle|install|deploy|answer|reply|respond|give|wait|stop|leave|let|raise|throw|be|look|remove"
    "|delete|replace|switch|move|skip|ignore|ensure|drop|retry|convert|disable|enable|test|lint|place|prefix"
    "|mock|sign|sort|bump|mention|regenerate|restart|alert|review|poll|catch"
)
_ARTICLE = r"(?:the|an?|all|every|each|any|it|them|its|their|your|our|both)\b"
_FINITE = r"(?:is|are|was|were|has|have|had|does|did|can|could|will|would|should|must|fails?|\w+n't|\w{2,}[^e]ed)\b"
# Any other verb is known by its place: an uninflected word that opens the sentence and takes an object.
_ORDER = re.compile(
    rf"(?i)(?:(?:always|never|only|also|do not|don'?t|\w+ly) )?(?:(?:{_COMMON_VERBS}) (?!of\b|(?:\w+ )?{_FINITE})"
    r"|(?!(?:when\w*|where|while|since|after|before|once|until|unless|with\w*|under|over|inside|although|though|because"
    rf"|however|otherwise|now|today|sometimes|half|\w+(?:ed|ing|ly|[^s]s))\b)(?P<verb>[a-z-]{{3,}}) {_ARTICLE})"
)


def own_lines(message: str) -> list[str]:
    """The lines that the author wrote, without code, quotations, logs, or a document pasted below them."""
    text = _FENCED.sub("\n", message[:MAX_MESSAGE_CHARACTERS]).replace("’", "'")
    if document := _PASTED.search(text):
        text = text[: document.start()]
    unwrapped = re.sub(r"(?<=[\w,])\n {1,4}(?=[a-z])", " ", text)
    return [line for line in unwrapped.split("\n") if line.strip() and not _NOT_PROSE.match(line)]


def sentences(line: str) -> list[str]:
    text = without_marker(line) if "/**" in line or "**/" in line else without_marker(line).replace("**", "")
    ends = [boundary.end() for boundary in _BOUNDARY.finditer(text) if boundary["end"]]
    pieces = (one_line(text[start:end]) for start, end in zip([0, *ends], [*ends, len(text)], strict=True))
    return [piece for piece in pieces if 0 < len(piece) <= MAX_SENTENCE_CHARACTERS]


def reply_sentences(reply: str) -> list[str]:
    """An agent's sentences, without its code, headings and tables."""
    lines = _FENCED.sub("\n", reply[:MAX_MESSAGE_CHARACTERS]).replace("’", "'").split("\n")
    return [sentence for line in lines if line.lstrip()[:1] not in "#|>" for sentence in sentences(line)]


def without_marker(line: str) -> str:
    marker = LIST_MARKER.match(line)
    return line[marker.end() :] if marker else line


def without_filler(sentence: str) -> str:
    filler = _FILLER.match(sentence)
    return sentence[filler.end() :] if filler else sentence


def content_words(text: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", text.lower())) - _FUNCTION_WORDS


def is_order(sentence: str) -> bool:
    """True for a sentence in the imperative."""
    order = _ORDER.match(sentence)
    return bool(order and (order["verb"] or "").lower() not in _FUNCTION_WORDS)


def capitalised(text: str) -> str:
    return text if NAME.match(text) else text[:1].upper() + text[1:]


def as_sentence(text: str) -> str:
    bare = one_line(text).rstrip(" .,;:!?—–-")
    if bare.count(")") > bare.count("("):
        bare = bare.removesuffix(")")
    return f"{capitalised(bare)}." if bare else ""
