"""The ways to write one call that a pattern is tried on, without the words of its messages."""

from __future__ import annotations

import re

from compound_kb.shell.program import SHELLS, Program, as_typed, name_of, script_at, starts

_PRINTERS = ("echo", "printf", "grep", "egrep", "rg", "ag", "man", "which", "type", "kb")
_WITH_MESSAGES = ("git", "gh", "glab", "hg", "jj")
_MESSAGE_FLAGS = ("--message", "--body", "--title", "--notes", "--description", "--grep")


def spelled(lead: list[str], call: list[str]) -> list[str]:
    """With its quotes, so that a pattern can tell whether a word has any; then unquoted, and ever barer."""
    if not call:
        return [" ".join(lead).replace("\n", " ")]
    arguments = without_messages(call)
    forms = [[*lead[start:], call[0], *arguments] for start in starts([*lead, *call])]
    forms.append([name_of(call), *arguments])
    if name_of(call) == "git":
        while arguments[:1] and arguments[0].startswith("-"):
            arguments = arguments[2 if arguments[0] in ("-C", "-c") else 1 :]
        forms.append(["git", *arguments])
    return [each.replace("\n", " ") for each in [as_typed(forms[0]), *map(" ".join, forms)]]


def outline(programs: list[Program], spellings: list[list[str]]) -> str:
    """The whole line, with its operators."""
    calls = zip(programs, spellings, strict=True)
    parts = (part for each, forms in calls if each.words for part in (forms[1], each.operator.replace("\n", ";")))
    return " ".join(filter(None, parts))


def without_messages(call: list[str]) -> list[str]:
    name, arguments = name_of(call), call[1:]
    if name in _PRINTERS or call[:2] in (["git", "grep"], ["command", "-v"]):
        # What stays is the subcommand, the options, and where the output goes.
        kept = (
            word
            for before, word in zip(call, arguments, strict=False)
            if ">" in (before, word)
            or re.fullmatch(r"-\w+|--[\w-]+(?:=\S*)?", word)
            or (before in ("git", "kb") and word.isalpha())
        )
        return list(kept)
    if name == "eval" or (name in SHELLS and script_at(call)):
        return arguments[: max(script_at(call) - 1, 0)]
    if name not in _WITH_MESSAGES:
        return arguments
    writes = name != "git" or bool({"commit", "tag", "merge", "stash", "notes"} & set(arguments))
    # To gh, -d and -m are switches: `gh pr merge -d --admin`.
    short = {"git": "-[a-z]*?m", "gh": "-[bt]"}.get(name, "-[mbtd]")
    flag = re.compile(f"({'|'.join([*_MESSAGE_FLAGS, *([short] if writes else [])])})(.*)", re.S)
    words, remaining = [], iter(arguments)
    for word in remaining:
        said = flag.fullmatch(word)
        words.append(said[1] if said else word)
        if said and not said[2]:
            next(remaining, None)
    return words
