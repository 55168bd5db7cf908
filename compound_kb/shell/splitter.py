"""A command line, split into its programs.

`shlex` cannot serve: it forgets what was quoted, and knows neither substitutions nor here-documents.
"""

from __future__ import annotations

import re

from compound_kb.shell.program import KEYWORDS, MAX_DEPTH, SHELLS, Program, Word, script_at

_PIECE = re.compile(
    r"""(?s)'[^']*'?|\$'(?:\\.|[^'\\])*'?|\\.|\$\(|\$\{[^{}$`'"]*\}|<<<"""
    r"""|<<-?[ \t]*(?:'[^'\n]+'|"[^"\n]+"|\\?[^\s'"<>&|;()]+)"""
    r"""|\d*[<>]&|&>|&&|\|\||;;&?|;&|[^\s'"\\$`<>&|;()]+|."""
)
_ARITHMETIC = r"\((?:[^()]|\([^()]*\))*\)\)"  # after its first bracket
_CASE_ENDS = (";;", ";&", ";;&")
_OPERATORS = ("&&", "||", "|", "&", ";", "(", ")", *_CASE_ENDS)
_REDIRECTIONS = ("<<<", "<", ">")


def split(line: str, depth: int = 0) -> list[Program]:
    reader = _Reader(line, depth)
    reader.read("")
    return reader.programs


def scripted(program: Program) -> list[Program]:
    """The programs in the text that `eval` or a shell is given."""
    if program.name == "eval":
        script = " ".join(program.words[1:])
    elif program.name in SHELLS and (at := script_at(program.words)):
        script = program.words[at]
    else:
        script = program.document if program.document and program.runs_its_input else ""
    return split(script, program.depth + 1) if script and program.depth < MAX_DEPTH else []


class _Document:
    def __init__(self, opening: str) -> None:
        marker = opening[2:].removeprefix("-").strip()
        self.last_line = marker.lstrip("\\").strip("'\"")
        self.expands = marker == self.last_line
        self.reader: Program | None = None


class _Reader:
    def __init__(self, text: str, depth: int) -> None:
        self.text, self.at, self.depth = text, 0, depth
        self.programs: list[Program] = []
        self._awaited: list[_Document] = []  # their text starts on the next line

    def read(self, closer: str) -> None:
        piped: list[Program] = []
        group: list[Program] = []  # the subshell or the braces that have just ended
        braces: list[int] = []
        while True:
            first = len(self.programs)
            words, documents, operator = self._command(closer)
            if "{" in words[:2]:
                braces.append(first)
            if words:
                program = Program(words, operator, self.depth)
                program.sources = piped or self.programs[first:]
                for document in documents:
                    document.reader = program
                if words[0] == "}" and braces:
                    group = self.programs[braces.pop() :]
                self.programs += [program, *scripted(program)]
                group = group if words[0] == "}" else [program]
            if operator == "|" or words:
                piped = group if operator == "|" else []
            if operator in ("", closer):
                return
            if operator == "\n":
                self._read_documents()
            elif operator == "(":
                first = len(self.programs)
                self._nested(")")
                group = self.programs[first:]
                if words[-1:] == ["<"]:
                    program.sources = group
            elif operator in _CASE_ENDS:
                self._skip_label()

    def _command(self, closer: str) -> tuple[list[str], list[_Document], str]:
        """Its words, its here-documents, and the operator that ends it."""
        words: list[str] = []
        documents: list[_Document] = []
        word: str | None = None
        start = 0  # of the word
        in_test = False  # between `[[` and `]]`, where operators belong to the condition
        while True:
            start, end = self.at if word is None else start, self.at
            piece = self._next()
            if piece[:1] == "#" and word is None:
                self._skip_comment()
            elif piece[:2] == "<<" and piece != "<<<":
                documents.append(_Document(piece))
                self._awaited.append(documents[-1])
            elif piece == "(" and not in_test and self._opens_data(word):
                word = (word or "") + self._skip_brackets()
            elif piece in ("", closer) or piece in _OPERATORS or piece in _REDIRECTIONS or piece.isspace():
                if word is not None:
                    words.append(finished := Word(word))
                    finished.typed = self.text[start:end]
                    in_test = word != "]]" if in_test else word == "[[" and _opens_with(words, 1) == "[["
                    if word == "in" and _opens_with(words, 3) == "case":
                        self.at = end
                        return words, documents, ";;"
                word = None
                if piece in _REDIRECTIONS or (in_test and piece in _OPERATORS and piece != ";"):
                    words.append(piece)
                elif piece == "(" and words and self.text.startswith(")", self.at):
                    self.at += 1
                    words.clear()  # the name of a function that is being defined
                elif piece == "\n" or not piece.isspace():
                    return words, documents, piece
            elif piece != "\\\n":
                word = (word or "") + self._meaning(piece)

    def _next(self) -> str:
        found = _PIECE.match(self.text, self.at)
        self.at = found.end() if found else self.at
        return found[0] if found else ""

    def _meaning(self, piece: str) -> str:
        if piece == "$(" and self._opens_data(None):
            return "$" + self._skip_brackets()
        if piece in ("$(", "`"):
            self._nested(")" if piece == "$(" else "`")
            return "$()"
        if piece == '"':
            return self._quoted('"')
        if piece[:2] == "$'":
            return piece[2:].removesuffix("'").replace("\\n", "\n").replace("\\'", "'")
        return piece.strip("'") if piece[0] == "'" else piece.removeprefix("\\")

    def _quoted(self, closer: str) -> str:
        parts = []
        for_quotes = re.compile(r'(?s)\\.|\$\(|[^"\\$`]+|.')
        while found := for_quotes.match(self.text, self.at):
            self.at, piece = found.end(), found[0]
            if piece == closer:
                break
            parts.append(self._meaning(piece) if piece in ("$(", "`", '\\"', "\\$", "\\`", "\\\\") else piece)
        return "".join(parts)

    def _nested(self, closer: str) -> None:
        if self.depth < MAX_DEPTH:
            self.depth += 1
            self.read(closer)
            self.depth -= 1

    def _opens_data(self, word: str | None) -> bool:
        """Whether the bracket just read opens an array, a glob's alternatives or arithmetic."""
        if self.depth >= MAX_DEPTH:
            return False
        if word is None:
            return self.text.startswith("(", self.at) and bool(re.compile(_ARITHMETIC).match(self.text, self.at))
        return word != "!" and word.endswith(("=", "@", "!", "+", "*", "?"))

    def _skip_brackets(self) -> str:
        """To the one that closes. Only the substitutions between them run."""
        self.depth += 1
        unclosed, previous = 1, " "
        while unclosed and (piece := self._next()):
            if piece[0] == "#" and previous.isspace():
                self._skip_comment()
            elif piece in ("(", ")"):
                unclosed += 1 if piece == "(" else -1
            else:
                self._meaning(piece)
            previous = piece
        self.depth -= 1
        return "()"

    def _skip_label(self) -> None:
        """Of a `case`, unless that ends here."""
        while True:
            start, piece = self.at, self._next()
            if piece == "\n":
                self._read_documents()
            elif piece[:1] == "#":
                self._skip_comment()
            elif not piece.isspace():
                break
        if piece != "(":
            self.at = start
        if piece != "esac":
            self._skip_brackets()

    def _skip_comment(self) -> None:
        end = self.text.find("\n", self.at)
        self.at = len(self.text) if end < 0 else end

    def _read_documents(self) -> None:
        while self._awaited:
            document = self._awaited.pop(0)
            last_line = rf"(?m)^\s?[ \t]*{re.escape(document.last_line)}(?:\r?$|(?=\)\"?$))|\Z"
            end = re.compile(last_line).search(self.text, self.at)
            assert end
            text, self.at = self.text[self.at : end.start()], end.end()
            if document.reader:
                document.reader.document = text
            if document.reader and document.reader.runs_its_input:
                self.programs += scripted(document.reader)
            elif document.expands and ("$(" in text or "`" in text):
                inner = _Reader(text, self.depth)
                inner._quoted("")
                self.programs += inner.programs


def _opens_with(words: list[str], count: int) -> str:
    """The first of the last `count` words, if only keywords stand before it."""
    return words[-count] if len(words) >= count and all(word in KEYWORDS for word in words[:-count]) else ""
