"""Command guards that a lesson suggests, the likeliest first. Nothing here is proven yet.

That a command failed does not make it wrong: the lesson must warn against it, or give another in its place.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile

from compound_kb import shell
from compound_kb.guards.definition import Facts

_NAMED = r"(?:(?:ever|use|using|run|running|call|plain|bare|with)\s+)*(?:`([^`]+)`|([\w./-]*\w(?: [\w./=-]*\w)*))"
_AGAINST = re.compile(rf"(?i)\b(?:never|not|don['’]t|avoid|instead of|rather than)\s+{_NAMED}")
_FOR = re.compile(rf"(?i)`([^`]+)`|\b(?:use|run|prefer)\s+{_NAMED}")
_PROGRAM_NAMES = (
    "npm npx yarn pnpm bun pip pip3 poetry pipenv conda uv python python3 pytest tox git docker docker-compose kubectl "
    "helm terraform make cargo go mvn gradle bundle rails rake rm sudo curl wget apt apt-get brew psql black jest node"
)
_PROGRAMS = frozenset(_PROGRAM_NAMES.split())
_ALSO_VERBS = frozenset(("make", "go", "bundle"))
_PROSE = re.compile(
    r"(?i) (?:and|or|but|for|in|on|to|here|when|because|instead|rather|never|not|directly|as|with|without|from|it)\b.*"
)


def ideas(advice: str, tool_calls: Sequence[str]) -> Iterator[Facts]:
    calls = [re.sub(r"^(?:(?:Bash|shell):|\$) *", "", call) for call in tool_calls]
    ran = [forms[-1].split() for call in calls for forms in shell.spellings(call)[1:]]
    known = _PROGRAMS | {words[0] for words in ran if words}
    against = _commands(_AGAINST, advice)
    advised = [words for words in _commands(_FOR, advice) if words not in against]
    quoted = set(re.findall(r"`([^`\s]+)", advice))
    for wrong in (words for words in against if words[0] in known - (_ALSO_VERBS - quoted)):
        right = next((words for words in advised if words[0] in known or len(words) > 1), next(iter(advised), []))
        seen = [words for words in ran if words[: len(wrong)] == wrong]
        yield _guard(wrong, right, seen[0] if seen else [*wrong, *(["--version"] if len(wrong) == 1 else [])])
    for wrong in ran:
        for right in advised:
            if wrong not in advised and {word for word in wrong if word[0] != "-"} & set(right) and right[1:]:
                flags = [word for word in wrong if word.startswith("-") and word not in right]
                yield _guard([*_head(wrong), *flags[:1]], right, wrong)


def _commands(phrase: re.Pattern[str], advice: str) -> list[list[str]]:
    said = (found.groups("") for found in phrase.finditer(advice))
    return list(filter(None, (("".join(groups[:-1]) or _PROSE.sub("", groups[-1])).split() for groups in said)))


def _head(words: list[str]) -> list[str]:
    """The program and its subcommand."""
    return [words[0], *takewhile(lambda word: re.fullmatch("[a-z][a-z:-]*", word), words[1:2])]


def _escaped(word: str) -> str:
    return re.sub(r"[\\.^$*+?()\[\]{}|]", r"\\\g<0>", word)


def _guard(wrong: list[str], right: list[str], seen: list[str]) -> Facts:
    later = "".join(rf"\s(.*\s)?{_escaped(word)}" if word[0] == "-" else rf"\s+{_escaped(word)}" for word in wrong[1:])
    facts = {"type": ["command"], "pattern": [rf"^{_escaped(wrong[0])}{later}(\s|$)"], "bad": [" ".join(seen)]}
    extra = [word for word in right if word not in seen]
    # The advice is the same command with more to it.
    if extra and set(wrong) <= set(right) and (right[0] == wrong[0] or "=" in right[0]):
        facts["unless"] = [rf"(^|\s){_escaped(extra[0].partition('=')[0])}\b"]
    harmless = [word for word in wrong if word[0] != "-"] if wrong[-1][0] == "-" else ["echo", *wrong]
    return facts | {"good": [" ".join([*right, *seen[1:]] if len(right) == 1 else right or harmless)]}
