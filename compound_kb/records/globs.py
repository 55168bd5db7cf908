"""Path patterns, which mean what they mean in `.gitignore`, plus `{a,b}`."""

import re

from compound_kb.errors import KbError

_MAX_ALTERNATIVES = 64
_MAX_WILDCARDS = 8
MAX_CHARACTERS = 1000
_BACKTRACKABLE = 3  # wildcards; each multiplies the time that `re` may take by the length of the path


def _alternatives(glob: str) -> list[str]:
    found = [glob.strip().removeprefix("./")]
    while len(found) < _MAX_ALTERNATIVES and (group := re.search(r"\{([^{}]*,[^{}]*)\}", found[0])):
        first = found.pop(0)
        found += [first[: group.start()] + choice + first[group.end() :] for choice in group[1].split(",")]
    return found


def pattern(glob: str) -> str:
    """A regular expression for the paths that a glob names; empty if it names none."""
    # Most lessons name plain paths, and loading pathspec would be a tenth of their commit.
    if len(glob) <= MAX_CHARACTERS and re.fullmatch(r"\w[\w.-]*(?:/\w[\w.-]*)+", glob):
        return f"(?:^{re.escape(glob)}(?:/|$))"

    from pathspec.patterns.gitignore.basic import GitIgnoreBasicPattern

    if len(glob) > MAX_CHARACTERS or len(re.findall(r"\*+", glob)) > _MAX_WILDCARDS:
        return ""
    try:
        compiled = [GitIgnoreBasicPattern(choice) for choice in _alternatives(glob)]
    except (ValueError, re.error):
        return ""
    return "|".join(f"(?:{each.regex.pattern})" for each in compiled if each.regex and each.include)


def matches(expression: str, path: str) -> bool:
    """Whether a path fits what `pattern` gave. RE2 is slow to load, so it gets only what `re` could choke on."""
    if all(choice.count("*") + choice.count("+") <= _BACKTRACKABLE for choice in expression.split("|(?:^")):
        return bool(re.search(expression, path))
    from compound_kb import patterns

    try:
        return patterns.found(expression, path)
    except KbError:
        return False


def fixed_start(glob: str) -> str:
    """The file or folder that holds everything the glob names; empty for the whole repository."""
    glob = glob.strip().removeprefix("./")
    if "/" not in glob.rstrip("/"):
        return ""
    plain = re.split(r"[*?\[{\\]", glob, maxsplit=1)[0]
    return (plain if plain == glob else plain.rpartition("/")[0]).strip("/")
