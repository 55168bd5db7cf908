"""One call of a program, and the wrappers that stand before it."""

from __future__ import annotations

import re

SHELLS = ("sh", "bash", "zsh", "dash", "ksh")
KEYWORDS = ("if", "then", "elif", "else", "while", "until", "do", "!", "{")
MAX_DEPTH = 20
# Programs that run another, each with its options that take a value.
_WRAPPERS = {
    **dict.fromkeys(("nohup", "command", "builtin", "corepack"), ""),
    "exec": "-a",
    "time": "-f -o --format --output",
    "stdbuf": "-i -o -e --input --output --error",
    "sudo": "-u -g -C -D -h -p -R -r -t -T -U --user --group --close-from --chdir --host --prompt --chroot --role"
    " --type --command-timeout --other-user",
    "env": "-u -C -P --unset --chdir",
    "nice": "-n --adjustment",
    "timeout": "-s -k --signal --kill-after",
    "xargs": "-I -J -n -P -L -d -a -E -s --max-args --max-procs --delimiter --arg-file --max-chars --process-slot-var",
}


class Word(str):
    """A word as its program gets it. `typed` has its quotes too."""

    typed = ""


class Program:
    """One call as it was written, unquoted, and without the assignments and wrappers before it."""

    def __init__(self, written: list[str], operator: str, depth: int) -> None:
        start = starts(written)[-1]
        self.words = written[start:]  # none, if it only assigns
        self.name = name_of(self.words)
        self.lead = written[:start]  # those assignments and wrappers
        self.operator = operator  # what follows it, such as `|` or `&&`
        self.depth = depth  # how many subshells and substitutions it is in
        self.document = ""  # its here-document
        self.sources: list[Program] = []  # those whose output it is given

    @property
    def arguments(self) -> list[str]:
        """Without its redirections."""
        kept, at = [], 1
        while at < len(self.words):
            length = redirection_at(self.words, at)
            if not length:
                kept.append(self.words[at])
            at += length or 1
        return kept

    @property
    def runs_its_input(self) -> bool:
        if self.name not in (*SHELLS, "source", ".") or script_at(self.words):
            return False
        arguments = self.arguments
        operands = arguments[after_options(arguments, 0, "-o -O") :]
        return "-s" in arguments or operands[:1] in ([], ["-"], ["/dev/stdin"])


def as_typed(words: list[str]) -> str:
    return " ".join(getattr(word, "typed", word) for word in words)


def name_of(call: list[str]) -> str:
    return call[0].rpartition("/")[2].removesuffix(".exe") if call else ""


def is_assignment(word: str) -> bool:
    return "=" in word and word.partition("=")[0].removesuffix("+").partition("[")[0].isidentifier()


def starts(words: list[str]) -> list[int]:
    """Where the call begins, and begins again as each assignment, redirection or wrapper comes off."""
    found = [0]
    while (at := found[-1]) < len(words) and len(found) < MAX_DEPTH:
        name, redirection = name_of(words[at : at + 1]), redirection_at(words, at)
        if words[at] in KEYWORDS or is_assignment(words[at]):
            at += 1
        elif name in _WRAPPERS and words[at : at + 2] not in (["command", "-v"], ["command", "-V"]):
            at = after_options(words, at + 1, _WRAPPERS[name])
            while at < len(words) and words[at][:1].isdigit() and not redirection_at(words, at):
                at = after_options(words, at + 1, _WRAPPERS[name])
        elif words[at] == "function":
            at += 2
        elif redirection and at + redirection < len(words):
            at += redirection
        else:
            break
        found.append(min(at, len(words)))
    return found


def after_options(words: list[str], at: int, valued: str) -> int:
    """Where the next operand is. `valued` lists the options that take a value."""
    options = valued.split()
    while at < len(words) and words[at].startswith("-"):
        if words[at] == "--":
            return at + 1
        at += 2 if takes_next(words[at], options) else 1
    return at


def takes_next(word: str, options: list[str]) -> bool:
    """Whether it is one of these options, or a cluster such as `-Eu` that ends in one."""
    if word in options:
        return True
    if word[:1] != "-" or not word[1:].isalpha():
        return False
    return f"-{word[-1]}" in options and not any(f"-{letter}" in options for letter in word[1:-1])


def redirection_at(words: list[str], at: int) -> int:
    """How many words the redirection that starts here has; 0 if none does."""
    end = at + 1 if words[at] in ("0", "1", "2") else at
    if end == at and getattr(words[at], "typed", words[at])[:1] in "\"'\\":
        return 0
    sign = end
    while end < len(words) and words[end] in ("<", ">", "<<<", "&>", ">&"):
        end += 1
    if end > sign:
        return min(end + 1, len(words)) - at
    return 1 if words[at].lstrip("0123456789").startswith((">&", "<&", "&>")) else 0


def script_at(call: list[str]) -> int:
    """Where a shell's call has the text to run; 0 if it does not."""
    for at, word in enumerate(call[:-1], 1):
        if word == "<<<":
            return at
        if re.fullmatch("-[a-z]*c[elux]*", word):
            return min(after_options(call, at, "-o"), len(call) - 1)
    return 0
