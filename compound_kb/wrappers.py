"""Is this line particular to one fault? A wrapper's is the same whatever went wrong below it.

Light enough for the agent hook.
"""

import re

# A call that was denied never ran. Whatever reason follows is the denier's policy, and no fault of the code.
_DENIAL = (
    r"(?i)\W*(?:error: )?(?:blocked(?::| by (?:an? |the )?(?:\S+ )?hook)|\w+:\w+ hook |hook \S+ denied|kb refused "
    r"|permission (?:to use|for this) |the user doesn.t want to )"
)
_ENDINGS = ("exit", "fail", "err", "lifecycle", "***", "zero")
_TASKS = ("script", "command", "task", "job", "step", "target", "recipe", "goal", "hook", "process", "container")
_TASK = f"(?:{'|'.join(_TASKS)})"
_ENDED = rf"{_TASK} (?:fail|exit)|exited|returned\b.{{0,12}}(?:zero|exit)|failed.{{0,8}}exit"
_QUOTED = r"""(?:"[^"]*"|'[^']*'|`[^`]*`)"""
# The runner's signature is at most the first word, and a code is never a word of small letters.
_SIGNATURE = r"^[^\w[]*(?:[a-z][a-z\d.-]*(?:\[\d+\])? ?(?::| - |(?= ERR| error\b))|ERR_\w+_FAIL\b)"
_CODE = r"(?<!\S)\S*(?:Process|Exec|Command|Exit)\w*(?:Error|Exception)\b|(?<!\S)\W*\d\S*"
# Compiling a pattern costs more than the search, so each comes with clues, one of which any match contains.
_NAMES = (
    (("@",), r"(?<!\S)\S+@\S+ \S+: `.*"),  # a package, its task and that task's command
    (("[",), r"\[(?:[^][]|\[[^][]*\])*\]"),  # a tag, or a list of arguments
    # The command line comes last, unless what stands there says what was wrong.
    (
        (*(f"{task} failed" for task in _TASKS), "error command "),
        rf"(?i)\b(?:{_TASK} failed(?: with exit \w+ \d+)?:|error command )(?!.*\b(?:no|not|cannot|error|E[A-Z]+:)\b).*",
    ),
    (_TASKS, rf"(?i)\b{_TASK}(?: id)?:? (?:{_QUOTED}|\S+(?= (?:fail|exit)))"),
    ((*(f"{task} fail" for task in _TASKS), "exit", "zero"), rf"(?i)(?:{_QUOTED}|(?<!\S)\S+) (?={_ENDED})"),
    (('" fail', "' fail", "` fail"), rf"(?i){_QUOTED} (?=fail)"),
    (("/", "\\", "@"), r"(?<!\S)\S*[/\\@]\S*"),  # a path or a package
    (("found ", "exception", "details"), r"(?i)found \d+|with an exception|for more details"),
)
_SAYS_NOTHING = frozenset(
    """exit exits exited exiting code status signal non zero nonzero returned return completed finished ended terminated
    fail failed failure failures failing error errors err errno fatal lifecycle elifecycle stop aborting aborted
    script command commands task tasks job step target recipe goal hook process subprocess child container program
    build test tests suite suites files check checks lint setup run running execute execution compile compilation
    passed skipped total stopped subcommand push refs a an the this that some one or more with in on of for to at
    due and was has did not successfully unsuccessfully previous above see line""".split()  # noqa: SIM905
)


def is_particular(text: str) -> bool:
    """Whether a word is left once those of exit and failure, and the runner's and the task's names, are taken out."""
    return bool(without_wrappers(text).strip())


def without_wrappers(text: str) -> str:
    return "\n".join(line for line in without_denials(text).split("\n") if not _only_says_it_failed(line))


def without_denials(text: str) -> str:
    """A text that opens with one is nothing else, since its reason may run over several lines."""
    lines = text.lstrip().split("\n")
    return "" if is_denial(lines[0]) else "\n".join(line for line in lines if not is_denial(line))


def is_denial(line: str) -> bool:
    """By a client, by one of its hooks, or by kb."""
    opening = line[:120].lower()
    clues = ("blocked", "hook ", "kb refused", "permission ", "the user")
    return any(clue in opening for clue in clues) and bool(re.match(_DENIAL, opening))


def _only_says_it_failed(line: str) -> bool:
    lowered = line.lower()
    if len(line) > 500 or not any(ending in lowered for ending in _ENDINGS):
        return False
    if _is_plainly_more(line):
        return False
    if not re.search(r"(?<![a-z])(?:exit|fail|err(?:ors?|no)?\b|e?lifecycle|non-?zero)|\*\*\* \[", lowered):
        return False
    line = re.sub(_SIGNATURE, " ", line)
    for clues, name in _NAMES:
        if any(map(line.lower().__contains__, clues)):
            line = re.sub(name, " ", line)
    return _SAYS_NOTHING.issuperset(re.findall(r"[^\W_]{2,}", re.sub(_CODE, " ", line).lower()))


def _is_plainly_more(line: str) -> bool:
    """Whether it has a word that no pattern would take out. Most sentences do, and then none is compiled."""
    lowered = line.lower()
    if any(clue in lowered for clues, _ in _NAMES for clue in clues):
        return False
    words = [word for word in line.split() if len(word) > 1 and word.isalpha() and word.islower()]
    return not _SAYS_NOTHING.issuperset(words[1:])
