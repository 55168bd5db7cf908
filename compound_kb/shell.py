"""The programs that a command line would run, without the words that are only text, such as a commit message.

`shlex` cannot serve: it forgets what was quoted, and knows neither substitutions nor here-documents.
"""

from __future__ import annotations

import re

_MAX_DEPTH = 20
_SHELLS = ("sh", "bash", "zsh", "dash", "ksh")
_KEYWORDS = ("if", "then", "elif", "else", "while", "until", "do", "!", "{")
# Programs that run another, each with its options that take a value.
_WRAPPERS = {
    **dict.fromkeys(("time", "nohup", "exec", "command", "builtin", "stdbuf", "corepack"), ""),
    "sudo": "-u -g -C -D -h",
    "env": "-u -C",
    "nice": "-n",
    "timeout": "-s -k",
    "xargs": "-I -n -P -L -d",
}
_PRINTERS = ("echo", "printf", "grep", "egrep", "rg", "ag", "man", "which", "type", "kb")
_WITH_MESSAGES = ("git", "gh", "glab", "hg", "jj")
_MESSAGE_FLAGS = ("--message", "--body", "--title", "--notes", "--description", "--grep")
_PIECE = re.compile(
    r"""(?s)'[^']*'?|\\.|\$\(|<<<|<<-?[ \t]*\\?['"]?[\w.-]+['"]?|\d*[<>]&|&>|&&|\|\||[^\s'"\\$`<>&|;()]+|."""
)


def spellings(line: str) -> list[list[str]]:
    """First the whole line; then each program's call, as written and without what wraps it."""
    reader = _Reader(line, 0)
    reader.read("")
    return [[" ".join(reader.outline)], *reader.programs]


class Word(str):
    """A word as its program gets it. `typed` has its quotes too."""

    typed = ""


def as_typed(words: list[str]) -> str:
    return " ".join(getattr(word, "typed", word) for word in words)


class Program:
    """One call as it was written, unquoted, and without the assignments and wrappers before it."""

    def __init__(self, words: list[str], lead: list[str], operator: str, depth: int) -> None:
        self.name, self.words = _name(words), words
        self.lead = lead  # those assignments and wrappers
        self.operator = operator  # what follows it, such as `|` or `&&`
        self.depth = depth  # how many subshells and substitutions it is in
        self.spellings: list[str] = []

    @property
    def arguments(self) -> list[str]:
        """Those before its first redirection."""
        ends = (at for at, word in enumerate(self.words) if re.fullmatch(r"[<>]+|\d*[<>]&.*|&>.*", word))
        end = next(ends, len(self.words))
        is_descriptor = end < len(self.words) and self.words[end - 1] in ("1", "2")
        return self.words[1 : end - 1 if is_descriptor else end]


def programs(line: str) -> list[Program]:
    """Each with all its words, those that are only text included."""
    reader = _Reader(line, 0)
    reader.read("")
    return reader.written


def main_words(line: str) -> list[str]:
    """The call that the line is there for: the first outermost one that does more than change folder."""
    working = [program for program in programs(line) if program.name != "cd"]
    return min(working, key=lambda program: program.depth).words if working else []


def kb_calls(line: str) -> list[list[str]]:
    """The arguments of each call of kb, whether direct or through a runner such as `uv run` or `uvx`."""
    found = []
    for program in programs(line) if "kb" in line else ():
        words = program.words
        through_runner = program.name == "uvx" or "run" in words[:3]
        for at, word in enumerate(words if through_runner else words[:1]):
            if _name([word]) in ("kb", "compound-kb"):
                found.append(words[at + 1 :])
    return found


class _Reader:
    def __init__(self, text: str, depth: int) -> None:
        self.text, self.at, self.depth = text, 0, depth
        self.programs: list[list[str]] = []
        self.written: list[Program] = []
        self.outline: list[str] = []
        self._documents: list[tuple[str, list[str]]] = []  # the last line of each, and the command that reads it

    def read(self, closer: str) -> None:
        words: list[str] = []
        word: str | None = None
        start = end = 0  # of the word
        while True:
            start, end = self.at if word is None else start, self.at
            piece = self._next()
            if piece[:1] == "#" and word is None:
                self.at += len(self.text[self.at :].partition("\n")[0])
            elif piece[:2] == "<<" and piece != "<<<":
                self._documents.append((piece[2:].lstrip("- \t\\").strip("'\""), words))
            elif piece in ("", closer, "&&", "||", "|", "&", ";", "(", ")", "<<<", "<", ">") or piece.isspace():
                if word is not None:
                    words.append(finished := Word(word))
                    finished.typed = self.text[start:end]
                word = None
                if piece in ("<<<", "<", ">"):
                    words.append(piece)
                elif piece == "\n" or not piece.isspace():
                    self._finish(words, piece)
                    words = []
                    if piece in ("", closer):
                        return
                    if piece == "(":
                        self._nested(")")
            elif piece != "\\\n":
                word = (word or "") + self._meaning(piece)

    def _next(self) -> str:
        found = _PIECE.match(self.text, self.at)
        self.at = found.end() if found else self.at
        return found[0] if found else ""

    def _meaning(self, piece: str) -> str:
        if piece in ("$(", "`"):
            self._nested(")" if piece == "$(" else "`")
            return "$()"
        if piece == '"':
            return self._quoted()
        return piece.strip("'") if piece[0] == "'" else piece.removeprefix("\\")

    def _quoted(self) -> str:
        parts = []
        for_quotes = re.compile(r'(?s)\\.|\$\(|[^"\\$`]+|.')
        while found := for_quotes.match(self.text, self.at):
            self.at, piece = found.end(), found[0]
            if piece == '"':
                break
            parts.append(self._meaning(piece) if piece in ("$(", "`", '\\"', "\\$", "\\`", "\\\\") else piece)
        return "".join(parts)

    def _nested(self, closer: str) -> None:
        if self.depth < _MAX_DEPTH:
            self.depth += 1
            self.read(closer)
            self.depth -= 1

    def _script(self, text: str) -> None:
        inner = _Reader(text, self.depth)
        inner._nested("")
        self.programs += inner.programs
        self.written += inner.written
        self.outline += inner.outline

    def _finish(self, words: list[str], operator: str) -> None:
        *wrapped, call = _unwrapped(words)
        if call:
            self.written.append(Program(call, words[: -len(call)], operator, self.depth))
            arguments = _without_text(call)
            forms = [[*outer[: -len(call)], call[0], *arguments] for outer in wrapped]
            forms += [[call[0], *arguments], [_name(call), *arguments]]
            if _name(call) == "git":
                while arguments[:1] and arguments[0].startswith("-"):
                    arguments = arguments[2 if arguments[0] in ("-C", "-c") else 1 :]
                forms.append(["git", *arguments])
            spelled = [" ".join(form) for form in forms]
            # With its quotes too, so that a pattern can tell whether a word has any.
            self.programs.append(
                list(dict.fromkeys(each.replace("\n", " ") for each in [as_typed(forms[0]), *spelled]))
            )
            self.written[-1].spellings = self.programs[-1]
            self.outline += [spelled[0].replace("\n", " "), *([operator.replace("\n", ";")] if operator else [])]
            if _name(call) == "eval":
                self._script(" ".join(call[1:]))
            elif _name(call) in _SHELLS and (script := _script_in(call)):
                self._script(call[script])
        elif words:
            self.programs.append([" ".join(words)])
        while operator == "\n" and self._documents:
            last_line, reader = self._documents.pop(0)
            end = re.compile(rf"(?m)^\s?[ \t]*{re.escape(last_line)}\r?$").search(self.text, self.at)
            if end:
                body, self.at = self.text[self.at : end.start()], end.end()
                if _name(_unwrapped(reader)[-1]) in _SHELLS:
                    self._script(body)


def _name(call: list[str]) -> str:
    return call[0].rpartition("/")[2].removesuffix(".exe") if call else ""


def _unwrapped(words: list[str]) -> list[list[str]]:
    """The call, and what is left of it as each assignment or wrapper comes off."""
    forms = [words]
    while (call := forms[-1]) and len(forms) < _MAX_DEPTH:
        start = 1
        if _name(call) in _WRAPPERS and call[:2] != ["command", "-v"]:
            while start < len(call) and (call[start].startswith("-") or call[start][:1].isdigit()):
                start += 2 if call[start] in _WRAPPERS[_name(call)].split() else 1
        elif call[0] not in _KEYWORDS and not ("=" in call[0] and call[0].partition("=")[0].isidentifier()):
            break
        forms.append(call[start:])
    return forms


def _script_in(call: list[str]) -> int:
    """Where a shell's call has the text to run; 0 if it does not."""
    flags = enumerate(call[:-1], 1)
    return next((at for at, word in flags if word == "<<<" or re.fullmatch("-[a-z]*c", word)), 0)


def _without_text(call: list[str]) -> list[str]:
    name, arguments = _name(call), call[1:]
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
    if name == "eval" or (name in _SHELLS and _script_in(call)):
        return arguments[: max(_script_in(call) - 1, 0)]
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
