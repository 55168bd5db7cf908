"""Path patterns, which mean what they mean in `.gitignore`, plus `{a,b}`. A path always names itself."""

import re

from compound_kb.errors import KbError
from compound_kb.text import composed

_MAX_ALTERNATIVES = 64
_MAX_WILDCARDS = 8
MAX_CHARACTERS = 1000
_BACKTRACKABLE = 3  # wildcards; each multiplies the time that `re` may take by the length of the path
# As routers name files and folders: [slug], [id].tsx, [...all], [[...optional]], [page=number].
_PARAMETER = r"(?<![^/{,])\[\[?(?:\.\.\.)?([A-Za-z_][\w=-]+)\]\]?(?![^/.,}])"
_CLASS = r"(?:\w-\w)+_?|(?i:(\w)\1)|abc?|xyz?"  # what is as likely a choice of one character


def escaped(glob: str) -> str:
    """With a backslash before the brackets that are part of a name, as any other reader of globs needs it."""
    if "[" not in glob:
        return glob
    return re.sub(_PARAMETER, lambda found: found[0] if re.fullmatch(_CLASS, found[1]) else _literal(found[0]), glob)


def unescaped(glob: str) -> str:
    """The reverse of `escaped`, so that a path has one spelling."""
    bare = glob.replace("\\[", "[").replace("\\]", "]")
    return bare if bare != glob and escaped(bare) == glob else glob


def _literal(glob: str) -> str:
    return re.sub(r"\\.|([][])", lambda found: f"\\{found[1]}" if found[1] else found[0], glob)


def _alternatives(glob: str) -> list[str]:
    found = [escaped(glob.strip().removeprefix("./"))]
    while len(found) < _MAX_ALTERNATIVES and (group := re.search(r"\{([^{}]*,[^{}]*)\}", found[0])):
        first = found.pop(0)
        found += [first[: group.start()] + choice + first[group.end() :] for choice in group[1].split(",")]
    return found


def pattern(glob: str) -> str:
    """A regular expression for the paths that a glob names; empty if it names none."""
    glob = composed(glob)
    # Most lessons name plain paths, and loading pathspec would be a tenth of their commit.
    if len(glob) <= MAX_CHARACTERS and re.fullmatch(r"\w[\w.-]*(?:/\w[\w.-]*)+", glob):
        return f"(?:^{re.escape(glob)}(?:/|$))"

    from pathspec.patterns.gitignore.basic import GitIgnoreBasicPattern

    if len(glob) > MAX_CHARACTERS or len(re.findall(r"\*+", glob)) > _MAX_WILDCARDS:
        return ""
    compiled = []
    for choice in _alternatives(glob):
        # Any other bracket may be a class or part of a name, so it is read as both.
        for reading in dict.fromkeys([choice, _literal(choice)] if "]" in choice else [choice]):
            try:
                compiled.append(GitIgnoreBasicPattern(reading))
            except (ValueError, re.error):
                continue
    return "|".join(f"(?:{each.regex.pattern})" for each in compiled if each.regex and each.include)


def matches(expression: str, path: str) -> bool:
    """Whether a path fits what `pattern` gave. RE2 is slow to load, so it gets only what `re` could choke on."""
    path = composed(path)
    if all(choice.count("*") + choice.count("+") <= _BACKTRACKABLE for choice in expression.split("|(?:^")):
        return bool(re.search(expression, path))
    from compound_kb import patterns

    try:
        return patterns.found(expression, path)
    except KbError:
        return False


def fixed_start(glob: str) -> str:
    """The file or folder that holds everything the glob names; empty for the whole repository."""
    glob = escaped(composed(glob).strip().removeprefix("./"))
    if "/" not in glob.rstrip("/"):
        return ""
    plain = re.sub(r"(?s)\\(.)|[*?\[{].*", lambda found: found[1] or "\0", glob)
    return (plain.rpartition("/")[0] if plain.endswith("\0") else plain).strip("/")
