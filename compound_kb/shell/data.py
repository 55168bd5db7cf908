"""A call without the words that are only data: what is searched for, edited with, compared or posted."""

from __future__ import annotations

from compound_kb.shell import runners
from compound_kb.shell.program import (
    MAX_DEPTH,
    SHELLS,
    after_options,
    is_assignment,
    name_of,
    redirection_at,
    takes_next,
)
from compound_kb.shell.spelling import without_messages

_ALL_TEXT = """echo printf print : true false test [ [[ for select case read alias tr expr logger say banner cowsay
    figlet notify-send whatis apropos tldr help whereis"""
_SEARCHERS = "grep egrep fgrep zgrep ggrep rg ag ack ugrep pgrep"
_ASSIGNERS = ("export", "local", "declare", "readonly", "typeset")
# Their first operand is a script or a pattern. Each has its options that give one instead, and its others with a value.
_SCRIPTED = {
    **dict.fromkeys(("sed", "gsed"), ("-e --expression", "-l")),
    **dict.fromkeys(("awk", "gawk", "mawk"), ("-e --source", "-F -v")),
    **dict.fromkeys(("jq", "yq", "pkill"), ("", "")),
    "fd": ("", "-e -t -d -E"),
}
_POSTING = "-d -F -H --data --data-raw --data-binary --data-urlencode --data-ascii --json --form --form-string --header"
_FORGE = "-f -F -q -S -c -n --field --raw-field --jq --template --search --comment --subject"
# The options whose value is text.
_TEXT_OPTIONS = {
    "curl": _POSTING,
    "wget": "--post-data --body-data --header",
    "find": "-name -iname -path -ipath -wholename -regex -iregex -printf",
    "perl": "-e -E",
    "mail": "-s",
    "ast-grep": "-p -r --pattern --rewrite",
    "semgrep": "-e --pattern",
}
_GIT_SEARCHES = "-S -G --grep --author --format --pretty"


def without_data(call: list[str], depth: int = 0) -> list[str]:
    if not call:
        return call
    name, within = name_of(call), runners.calls_within(call) if depth < MAX_DEPTH else []
    if not within:
        return [call[0], *map(_outside, _arguments(name, call[1:]))]
    own, end = [], 1
    for _, start, stop in within:
        inner = without_data(call[start:stop], depth + 1)
        own += [*_arguments(name, call[end:start]), inner[0], *without_messages(inner)]
        end = stop
    return [call[0], *map(_outside, [*own, *_arguments(name, call[end:])])]


def without_prose(words: list[str]) -> list[str]:
    """`CI=1` sets a switch, while a value of several words is text."""
    return [
        word.partition("=")[0] + "=" if is_assignment(word) and len(word.split()) > 1 else _outside(word)
        for word in words
    ]


def _outside(word: str) -> str:
    """As typed, a word would show the text within its substitution or its array."""
    return str(word) if "()" in word else word


def _arguments(name: str, words: list[str]) -> list[str]:
    if name in SHELLS:
        return words
    if name in _ALL_TEXT.split():
        return _only(words, [])
    if name in _SEARCHERS.split():
        return _of_search(words)
    if name in _ASSIGNERS or name in ("http", "https", "xh"):
        return without_prose(words)
    if name in _SCRIPTED:
        return _without_script(words, *_SCRIPTED[name])
    if name == "sd":
        return _only(words, [word for word in words if word.startswith("-")])
    if name == "git":
        at = after_options(words, 0, "-C -c")
        verb, rest = words[at : at + 1], words[at + 1 :]
        if verb == ["grep"]:
            return [*words[: at + 1], *_of_search(rest)]
        if verb in (["log"], ["show"], ["diff"], ["rev-list"], ["shortlog"]):
            return _without_values(words, _GIT_SEARCHES)
    if name in ("gh", "glab"):
        if words[:1] == ["search"]:
            return [*words[:2], *_of_search(words[2:])]
        return _without_prose_values(_without_values(words, ""))
    is_program = name == "perl" and not any(word[:1] == "-" and {"p", "n"} & set(word[:4]) for word in words)
    return _without_values(words, "" if is_program else _TEXT_OPTIONS.get(name, ""))


def _only(words: list[str], wanted: list[str]) -> list[str]:
    """Those, and where the output goes."""
    kept, at = list(wanted), 0
    while at < len(words):
        length = redirection_at(words, at)
        if words[at] != "<<<":
            kept += words[at : at + length]
        at += length or 1
    return kept


def _of_search(words: list[str]) -> list[str]:
    options = _without_values(words[: words.index("--")] if "--" in words else words, "-e --regexp --replace")
    return _only(words, [word for word in options if word.startswith("-") and not _is_quoted_phrase(word)])


def _is_quoted_phrase(word: str) -> bool:
    return getattr(word, "typed", word)[0] in "\"'\\" and "=" not in word


def _without_script(words: list[str], giving: str, valued: str) -> list[str]:
    if "--arg" in words:
        words = [word for at, word in enumerate(words) if "--arg" not in words[max(at - 2, 0) : at]]
    kept = _without_values(words, giving)
    options = [*giving.split(), "-f", "--file"] if giving else []
    if any(takes_next(word.partition("=")[0], options) for word in kept):
        return kept
    at = after_options(kept, 0, valued)
    while kept[at : at + 1] == [""]:  # BSD's `sed -i ''`
        at = after_options(kept, at + 1, valued)
    return kept[:at] + kept[at + 1 :]


def _without_prose_values(words: list[str]) -> list[str]:
    """`-f state=closed` says what is done, and `-f body='Some words'` does not."""
    options = _FORGE.split()
    pairs = zip(["", *words], words, strict=False)
    return [word for before, word in pairs if not ({before, word.partition("=")[0]} & set(options) and " " in word)]


def _without_values(words: list[str], text_options: str) -> list[str]:
    """A here-string is such a value too."""
    options = [*text_options.split(), "<<<"]
    kept, remaining = [], iter(words)
    for word in remaining:
        option = word.partition("=")[0] if word.startswith("--") else word[:2]
        if takes_next(word, options):
            next(remaining, None)
            kept.append(word)
        else:
            kept.append(option if option in options else word)
    return kept
