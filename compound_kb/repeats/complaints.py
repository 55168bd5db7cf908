"""What a line of complaint says about its command."""

import re

from compound_kb.wrappers import is_denial, is_particular

# These depend on the state of the code, the branch or the network, and not on how the command was written.
_ORDINARY_WORK = re.compile(
    r"(?i)^\W*(?:FAIL|not ok|warn|hint|traceback|panic)|\b\d+ (?:\w+ )?(?:fail|error|problem|issue|pass)"
    r"|assert|expect\b|expected:|\btests? fail|\bTS\d{4}|conflict|\brejected\b|failed to push|uncommitted|unstaged"
    r"|local changes|already (?:exists|in use)|timed? ?out|deadline|connect|network|resolve host|rate limit"
    r"|\b5\d\d\b|\bpending\b|interrupt|killed|\block\b|\t"
)
_BOILERPLATE = re.compile(r"(?i)^usage:|for (?:more|further) |^\W*\w+\W*$")
_NEVER_STARTED = re.compile(
    r"(?i)\b(?:unknown|unrecogni[sz]ed|illegal|invalid|unexpected|no such) (?:\w+ )?(?:option|flag|argument|\w*command)"
    r"|command not found|: not found$|not installed"
)
_HOOK = re.compile(r"(?i)\bhook\b|\bblocked\b")


def is_ordinary(complaint: str) -> bool:
    if _ORDINARY_WORK.search(complaint) or _BOILERPLATE.search(complaint):
        return True
    # A denial identifies no lesson, but it does follow from the command's own text.
    return not (is_particular(complaint) or is_denial(complaint))


def is_about_the_tools(complaint: str) -> bool:
    """A program, one of its options or a hook is at fault, and those differ between machines."""
    return bool(_NEVER_STARTED.search(complaint) or _HOOK.search(complaint))


def shape(complaint: str) -> str:
    """The words that stay when the same fault is met with other files, names and numbers."""
    fixed = re.sub(r"""\S*[/\\*]\S*|\S*\d\S*|"[^"]*"|(?<!\w)'[^']*'""", " ", complaint)
    return " ".join(re.findall(r"[^\W\d]+", fixed.lower())[:12])


def beyond(complaint: str, call: tuple[str, ...]) -> str:
    """Its words that are neither numbers nor the command's own."""
    own = set(re.findall(r"[^\W\d]+", " ".join(call)))
    return " ".join(word for word in re.findall(r"[^\W\d]+", complaint) if word not in own)


def refused_letter(complaint: str) -> str:
    """The option in getopt's "illegal option -- A", or git's "unknown switch `A'"."""
    found = re.search(r"(?:option -- |switch )[`']?([A-Za-z])\b", complaint)
    return found[1] if found else ""


def names(complaint: str, word: str) -> bool:
    """Whether it quotes this word of the command."""
    if letter := refused_letter(complaint):
        return bool(re.fullmatch(f"-[A-Za-z]*{letter}[A-Za-z]*", word))
    # Some programs name a long option with one dash, or in quotation marks with none.
    spelled = rf"""(?:--?|[`'"]){re.escape(word[2:])}""" if re.match(r"--\w", word) else re.escape(word)
    return len(word) > 1 and bool(re.search(rf"(?<![\w.-]){spelled}(?![\w-]|\.\w)", complaint))
