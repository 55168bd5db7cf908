"""A pattern for a command, however its flags are placed and spelled."""

import re
from collections.abc import Sequence
from itertools import permutations, takewhile

END = "( |$)"
ANY_WORDS = "( .*)?"
_OPTIONS = r"( -\S+( [^-]\S*)?)*"  # each perhaps with a value
_MOST_REORDERED = 3
# To these, `-rf` is `-r -f`. To others, such as `go` and `find`, it is one flag.
_JOIN_FLAGS = ("git", "rm", "cp", "mv", "ls", "chmod", "chown", "grep", "sed", "docker", "rsync", "curl")
_SAME = {
    "git push": ["-f --force", "-d --delete"],
    "git add": ["-A --all", "-f --force", "-u --update"],
    "git commit": ["-n --no-verify", "-a --all"],
    "git clean": ["-f --force"],
    "git checkout": ["-f --force"],
    "git rebase": ["-i --interactive"],
    "rm": ["-r -R --recursive", "-f --force"],
    "sed": ["-i --in-place"],
    "npm": ["install i add", "-g --global"],
    "pnpm": ["install i", "-g --global"],
}


def escaped(word: str) -> str:
    return re.sub(r"[\\.^$*+?()\[\]{}|]", r"\\\g<0>", word)


def either(patterns: Sequence[str]) -> str:
    distinct = list(dict.fromkeys(patterns))
    return distinct[0] if len(distinct) == 1 else f"({'|'.join(distinct)})"


def head(words: Sequence[str]) -> list[str]:
    """The program and its subcommands."""
    return [words[0], *takewhile(lambda word: re.fullmatch(r"[a-z][\w:-]*", word), words[1:])]


def opening(words: Sequence[str]) -> str:
    """Matches a call up to the last of these words. Add `END`, or what must follow."""
    program, *subcommands = named = head(words)
    start = f"^{escaped(program.rpartition('/')[2])}"
    if "/" in program or program.endswith(".sh"):
        start = rf"^((ba|z)?sh )?(\S*/)?{escaped(program.removeprefix('./'))}"
    steps = [f"{_OPTIONS} {either(list(map(escaped, _same(named, word))))}" for word in subcommands]
    if program == "git" and steps:
        steps[0] = steps[0].removeprefix(_OPTIONS)  # the shell reader has taken git's own options off
    chain, rest = "".join(steps), _apart(program, words[len(named) :])
    orders = permutations(rest) if len(rest) <= _MOST_REORDERED else [tuple(rest)]
    endings = either([_in_order(named, order) for order in orders])
    if program != "git" and subcommands and len(rest) == 1 and rest[0].startswith("-"):
        return start + either([chain + endings, f"{_OPTIONS} {argument(named, rest[0])}{chain}"])
    return start + chain + endings


def argument(named: Sequence[str], word: str) -> str:
    """One flag or argument of that command, in each of its spellings."""
    spellings = []
    for each in _same(named, word):
        if _is_letter(named[0], each):
            spellings.append(rf"-\w*{each[1]}\w*")
        elif each.startswith("--"):
            spellings.append(escaped(each).replace("=", "[= ]", 1))
        else:
            spellings.append(escaped(each))
    return either(spellings)


def _same(named: Sequence[str], word: str) -> list[str]:
    groups = [*_SAME.get(named[0], []), *_SAME.get(" ".join(named[:2]), [])]
    return next((group.split() for group in groups if word in group.split()), [word])


def _is_letter(program: str, word: str) -> bool:
    return program in _JOIN_FLAGS and bool(re.fullmatch("-[a-zA-Z]", word))


def _apart(program: str, words: Sequence[str]) -> list[str]:
    apart = []
    for word in words:
        is_joined = program in _JOIN_FLAGS and re.fullmatch("-[a-zA-Z]+", word)
        apart += [f"-{letter}" for letter in word[1:]] if is_joined else [word]
    return apart


def _in_order(named: Sequence[str], words: Sequence[str]) -> str:
    pattern, follows_letter = "", False
    for word in words:
        letters = [each[1] for each in _same(named, word) if _is_letter(named[0], each)]
        alone = f"{ANY_WORDS} {argument(named, word)}"
        pattern += either([alone, rf"{either(letters)}\w*"]) if letters and follows_letter else alone
        follows_letter = bool(letters)
    return pattern
