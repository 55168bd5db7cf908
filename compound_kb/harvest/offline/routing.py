"""Which kind of record an instruction is: for everyone, for some paths, or for this person alone."""

import re

from compound_kb.records.candidate import Candidate

_PATH = r"[`@]?(?P<path>[\w.-]+/[\w./*-]*|\*[\w./*-]+)`?"
_SCOPE = re.compile(rf"(?i)\b(?:in|under|inside|within|for|editing|touching|changing) (?:the |any |all )?{_PATH}")
# Advice on where a file goes, or not to open one, must be known before the path is touched.
_ABOUT_PLACE = re.compile(r"(?i)\b(?:put|keep|store|place|move|create|save|go(?:es)?|lives?|belongs?|read|look|edit)\b")
_EVERYWHERE = re.compile(r"(?i)\b(?:personal(?:ly)?|(?:all|every|any)(?: of)? (?:my )?(?:projects?|repos?))\b")
_ABOUT_THE_PERSON = re.compile(
    r"(?i)\b(?:ask|tell|show|call|alert|give|consult|to|with) me\b|\bmy (?:editor|terminal|shell|machine|laptop|name)\b"
    r"|(?-i:\bI\b(?!/))|\b(?:your|short|brief|concise|terse) (?:answers|replies|responses)\b"
    r"|^(?:always )?(?:answer|reply|respond) in "
)


def routed(instruction: str, quotes: list[str]) -> Candidate:
    if _is_personal(instruction, quotes[0]):
        return Candidate("personal", instruction, evidence=quotes)
    shared = re.sub(r"\bmy\b", "the user's", re.sub(r"\bme\b", "the user", instruction))
    paths = _scope(shared)
    return Candidate("rule" if paths else "convention", shared, paths=paths, evidence=quotes)


def _is_personal(instruction: str, said: str) -> bool:
    return bool(_EVERYWHERE.search(said) or (_ABOUT_THE_PERSON.search(instruction) and not _SCOPE.search(instruction)))


def _scope(instruction: str) -> list[str]:
    scope = _SCOPE.search(instruction)
    if not scope or _ABOUT_PLACE.search(instruction, 0, scope.start()):
        return []
    path = scope["path"].rstrip(".").removeprefix("./")
    if ".." in path or not re.search(r"[a-z]", path) or path in ("and/or", "ci/cd"):
        return []
    if "*" in path:
        return [path if "/" in path else f"**/{path}"]
    return [path if re.search(r"\w\.\w+$", path) else f"{path.rstrip('/')}/**"]
