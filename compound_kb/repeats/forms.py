"""The part of a command's text that may predict its failure, and the guard's pattern for it."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from functools import lru_cache, reduce
from typing import NamedTuple

from compound_kb import shell
from compound_kb.repeats import complaints
from compound_kb.repeats.outcomes import is_from_the_shell

Call = tuple[str, ...]  # a program and its arguments

# They set the scene or trim another's output, so they are at fault only where the complaint says so.
_BYSTANDER_NAMES = """cd echo printf head tail grep rg sed awk jq wc sort uniq cut tr tee cat ls find xargs sleep true
    export source set test [ [[ for do done if then else while until fi time read kill pkill lsof ps which rm mkdir cp
    mv date pwd diff"""
_BYSTANDERS = frozenset(_BYSTANDER_NAMES.split())
_SUBCOMMAND = re.compile(r"[a-z][a-z:_-]*")
_NUMBER, _LETTERS, _ANY_VALUE, _GLOB = "<number>", "<letters>", "=<value>", "=<glob>"
_SLASH, _OPERAND, _BRACKETS, _QUERY = "<slash>", "<operand>", "<brackets>", "<query>"
_ITEMS_BEFORE, _ITEMS_AFTER = "<items_before>", "<items_after>"
_MARKS = {
    _NUMBER: {"shown": "N", "pattern": r"\d+", "example": "1"},
    _LETTERS: {"shown": "", "pattern": "[A-Za-z]*", "example": ""},
    _ANY_VALUE: {"shown": "=…", "pattern": r"=\S*", "example": "=x"},
    _GLOB: {"shown": "=*…", "pattern": r"=\S*\*\S*", "example": "=*.txt"},
    _OPERAND: {"shown": " …", "pattern": "", "example": " x"},
    _BRACKETS: {"shown": "…[…]…", "pattern": r"\S*\[\S+\]\S*", "example": "a/[b]"},
    _QUERY: {"shown": "…?…=…", "pattern": r"\S*\?\w+=\S*", "example": "a?b=c"},
    _ITEMS_BEFORE: {"shown": "", "pattern": r"(\S*,)?", "example": ""},
    _ITEMS_AFTER: {"shown": "", "pattern": r"(,\S*)?", "example": ""},
    _SLASH: {"shown": "", "pattern": "[/.]*", "example": ""},
}
# Words that zsh takes for globs, and how each looks once it is quoted.
_QUOTED = {_BRACKETS: r"""["']\S*\[|\\\[""", _QUERY: r"""["']\S*\?|\\\?"""}
_LONGEST_FORM = 6


class Form(NamedTuple):
    words: Call  # in this order, with anything between them, except that a subcommand follows its program at once
    adjacent: int  # how many of the first words stand together
    blamed: bool  # the complaint itself names the last word
    unless: str = ""  # a pattern that marks the calls which work
    lacks: str = ""  # the word that those have

    @property
    def pattern(self) -> str:
        gaps = (r"\s+" if position < self.adjacent else r"\s(.*\s)?" for position in range(1, len(self.words)))
        program, *rest = map(_spelled, self.words)
        return "^" + program + "".join(gap + word for gap, word in zip(gaps, rest, strict=True)) + r"(\s|$)"

    @property
    def literals(self) -> list[str]:
        """Plain texts that every matching command contains."""
        return [max(re.split(r"=?<\w+>", word), key=len) for word in self.words]

    @property
    def is_glob(self) -> bool:
        return self.words[-1].endswith((_GLOB, *_QUOTED))

    @property
    def example(self) -> str:
        """A command of this form that quotes no conversation."""
        return _marked(" ".join(self.words), "example")

    def __str__(self) -> str:
        return _marked(" ".join(self.words), "shown")


@lru_cache(maxsize=20_000)
def programs_in(command: str) -> list[list[str]]:
    """The spellings of each, as a guard sees them."""
    return shell.spellings(command)[1:]


@lru_cache(maxsize=20_000)
def written_in(command: str) -> list[shell.Program]:
    return shell.programs(command)


def calls_in(command: str) -> list[Call]:
    """Each program that it runs, and the outermost wrapper of each."""
    calls = list(map(call_of, written_in(command)))
    leads = ([word for word in program.lead if "=" not in word] for program in written_in(command))
    calls += [(lead[0],) for lead in leads if lead and lead[0] not in _BYSTANDERS]
    return list(dict.fromkeys(call for call in calls if re.fullmatch(r"[\w.-]+", call[0])))


def call_of(program: shell.Program) -> Call:
    """Without its redirections, and without words that are prose or a script."""
    arguments = re.sub(
        r"\0(?:\d\0)?(?:[<>]+|\d?>&\d|&>\S*)(?:\0.*|$)", "", "\0".join(["", *program.words[1:]]), flags=re.S
    )
    return (program.name, *(word for word in arguments.split("\0") if word and not re.search(r"\s|\$", word)))


def is_bystander(call: Call) -> bool:
    return call[0] in _BYSTANDERS


def head_of(call: Call) -> Call:
    """The program and its subcommand."""
    has_subcommand = call[1:] and _SUBCOMMAND.fullmatch(call[1]) and not is_bystander(call)
    return call[: 2 if has_subcommand else 1]


def blamed(call: Call, complaint: str) -> Iterator[Form]:
    """The forms that end in a word which the complaint quotes."""
    head, by_the_shell = head_of(call), is_from_the_shell(complaint)
    signer, _, message = complaint.partition(": ")
    if not by_the_shell and signer != call[0] and (is_bystander(call) or signer in call):
        return  # another program is speaking
    if complaints.is_about_the_tools(complaint) and complaints.names(
        message if signer == call[0] else complaint, call[0]
    ):
        yield Form(call[:1], 1, True)
    for position, word in enumerate(call[1:], 1):
        option, has_value, value = word.partition("=")
        if word.isdigit():
            continue
        if by_the_shell:  # it stumbles on how a word is written, before any program has seen it
            if word[0] == "-" and "*" in value and word in complaint:
                yield Form((call[0], option + _GLOB), 1, True, rf"""{_escaped(option)}=["']|["']{_escaped(option)}=""")
            for mark, quoted in _QUOTED.items():
                if word in complaint and re.fullmatch(_MARKS[mark]["pattern"], word):
                    yield Form((*head[:position], mark), len(head[:position]), True, quoted)
        elif complaints.names(complaint, option if word[0] == "-" else word):
            general = option + _ANY_VALUE if word[0] == "-" and has_value else word
            if letter := complaints.refused_letter(complaint):
                general = f"-{_LETTERS}{letter}{_LETTERS}"
            opening = head[:position]
            yield Form((*opening, general), len(opening) + (position < len(head)), True)
        elif named := [item for item in word.split(",") if complaints.names(complaint, item)]:
            its_option = [each for each in call[position - 1 : position] if each[0] == "-"]
            yield Form((*head, *its_option, _ITEMS_BEFORE + named[0] + _ITEMS_AFTER), len(head), True)


def common_to(calls: Sequence[Call]) -> Form:
    """All that these calls of one program share. With no word to blame, that is the only safe guess."""
    head = head_of(calls[0])
    shared = reduce(_shared, (tuple(map(_general, call[len(head) :])) for call in calls))
    words = [word + _OPERAND if _takes_a_varying_value(word, shared, calls) else word for word in shared]
    return Form((*head, *words)[:_LONGEST_FORM], len(head), False)


def additions(failed: str, retried: str) -> Iterator[tuple[Call, str]]:
    """Each call that was run again with more to it, and the first flag, variable or wrapper that it gained."""
    for program in written_in(failed):
        call = call_of(program)
        typed = [*program.lead, *call]
        for again in written_in(retried) if not is_bystander(call) else ():
            retyped = [*again.lead, *call_of(again)]
            added = [word for word in retyped if word not in typed]
            if added and set(typed) <= set(retyped) and (added[0][0] == "-" or retyped[0] == added[0]):
                yield call, added[0].partition("=")[0]


def lacking(word: str, calls: Sequence[Call]) -> Form:
    """These calls, whatever their other flags, where they lack this word."""
    form = common_to(calls)
    operands = tuple(each for each in form.words if not each.startswith("-") and each != _NUMBER)
    return form._replace(words=operands, unless=rf"(^|\s){_escaped(word)}(\s|=|$)", lacks=word)


def _general(word: str) -> str:
    if word.startswith("-") and "=" in word:
        return word.partition("=")[0] + _ANY_VALUE
    if re.fullmatch(r"\./[\w./-]*\w[/.]*", word):  # `./pkg`, `./pkg/` and `./pkg/...` name one place
        return word.rstrip("/.") + _SLASH
    return re.sub(r"(?<![\w.-])\d+(?![\w.-])", _NUMBER, word)


def _takes_a_varying_value(word: str, shared: Call, calls: Sequence[Call]) -> bool:
    """So that `--filter api test` and `--filter web test` are not shown as `--filter test`."""
    sequels = [call[call.index(word) + 1 :][:1] if word in call else () for call in calls]
    is_option = bool(re.fullmatch(r"--\w.*", word))
    return is_option and all(each and each[0][0] != "-" and _general(each[0]) not in shared for each in sequels)


def _shared(one: Call, other: Call) -> Call:
    blocks = SequenceMatcher(None, one, other, autojunk=False).get_matching_blocks()
    return tuple(word for block in blocks for word in one[block.a : block.a + block.size])


def _spelled(word: str) -> str:
    # A path is written from the root in the record, and the agent may type it whole.
    lead = r"(\S*/)?" if re.fullmatch(r"\w[\w.-]*/[\w./-]*", word) else ""
    return lead + _marked(_escaped(word), "pattern")


def _marked(text: str, use: str) -> str:
    return re.sub("|".join(_MARKS), lambda mark: _MARKS[mark[0]][use], text)


def _escaped(word: str) -> str:
    return re.sub(r"[\\.^$*+?()\[\]{}|]", r"\\\g<0>", word)
