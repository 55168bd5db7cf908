"""The code that a lesson leans on. What it says to remove, or shows as the wrong way, is left out."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from compound_kb.records import common, markup, roles
from compound_kb.records.document import Document
from compound_kb.staleness.phrases import Phrase, phrase

MIN_WORDS = 3  # a shorter line could be anyone's

_NOTE = 4000  # characters; a longer text without a fix is an essay, whose code is examples
_FIX_ROLES = ("fix", "steps", "decision")
_NAME = re.compile(r"(?<![\w/.-])--[a-z]\w{2,}(?:-\w+)*|(?<![\w/.-])--no-[\w-]+|(?<![\w/-])[A-Za-z_]\w{4,}(?![\w/-])")
_COMPOUND = re.compile(r"[a-z][A-Z]|[^\W_]_[^\W_]|^--")
_TEST = re.compile(r"^(?:test_|Test[A-Z]|test[A-Z])|_test$")
_FILE = re.compile(r"(?<!\S)(?:\S*/\S*|\S+\.(?:[a-z]{1,3}|json|ya?ml|toml|java|html|swift)(?::\d+)?(?![\w(.]))")
_DEFINED = re.compile(r"\b(?:def|fn|func|function|class|struct|enum) (\w+)")
_SPAN = re.compile(r"`([^`]+)`")
_SETTING = re.compile(r"[\w.-]{4,} ?[=:] ?[\"']?[\w.]+[\"']?")
# What follows such a word in its clause is disowned; so is what stands before one of the second kind.
_DISOWNS_THE_REST = re.compile(
    r"(?i)\b(?:remov\w+|delet\w+|drop(?:ped)?|replac\w+|renam\w+|instead of|rather than|avoid|never|not|don['’]t|stop"
    r"|no longer|old|legacy|former\w*|previous\w*|deprecated?|obsolete|retired?|rid of|away from|eliminat\w+"
    r"|(?:migrat|switch|mov|chang|simplif|convert|refactor|rewr)\w+ (?:(?!xxx)\w+ ){0,3}from"
    r"|without|e\.g|for example|such as)\b"
)
_DISOWNS_THE_START = re.compile(
    r"(?i)\b(?:is|are|was|were|be|been) (?:\w+ )?(?:removed|deleted|dropped|replaced|renamed|gone|deprecated|obsolete"
    r"|retired|wrong|unused|dead)\b|\bno longer\b|\bmust go\b|→|->"
)
_TURNS = re.compile(r"(?i)\b(?:with|by|to|use|in favou?r of)\b")
_WRONG_WAY = re.compile(
    r"(?i)❌|✗|\b(?:before(?=\W*$|\W*[:(—-])|wrong|bad|broken|buggy|old|don['’]t|avoid|incorrect|anti-?pattern"
    r"|problem(?:atic)?|previous(?:ly)?|original|removed?|deleted?|instead of)\b"
)
_RIGHT_WAY = re.compile(r"(?i)✅|✓|^\W*(?:after|right|good|correct|fix(?:ed)?|new|now|do)\b(?! not)")
_REMARK = re.compile(r"\s*(?:#+ |//|/\*|-- )")
_COMMIT = re.compile(r"(?<![\w-])[0-9a-f]{7,64}(?![\w-])")
_CONFIRMED_KEYS = (
    *("last_updated", "updated", "updated_date", "date_updated", "updated_at"),
    *("last_refreshed", "last_reviewed", "last_verified"),
)


class Claims(NamedTuple):
    names: dict[Phrase, str]  # each as it is written
    central: set[Phrase]  # the names in its title or the prose of its fix
    quotes: dict[Phrase, str]  # the lines and settings that its fix shows
    wrong: set[Phrase]  # the lines that it shows as the wrong way
    places: set[str]  # its words that may name a file or a folder
    source: str  # the conversation or commit that taught it
    commits: list[str]  # that it credits with the fix
    day: str
    confirmed: str


def confirmed_on(document: Document) -> str:
    """The last day on which someone read the record against the code."""
    return max((common.date_in(said) for said in document.values(*_CONFIRMED_KEYS)), default="")


def confirming_key(document: Document) -> str:
    return next((key for key in _CONFIRMED_KEYS if document.value(key)), _CONFIRMED_KEYS[0])


def claims_of(document: Document) -> Claims:
    parts = roles.text_by_role(document)
    fix = "\n\n".join(parts[role] for role in _FIX_ROLES if parts.get(role))
    if not fix and len(parts.get("", "")) <= _NOTE:
        fix = parts.get("", "")
    fix_prose, shown, wrong = _split(fix)
    cause_prose = _split(f"{parts.get('root_cause', '')}\n\n{parts.get('prevention', '')}")[0]
    advised, disowned = _by_stance(f"{common.title_of(document, '')}\n\n{fix_prose}")
    explained, disowned_in_cause = _by_stance(cause_prose)
    # One sentence such as "`x` was removed" shows that the lesson knows, wherever it stands.
    unwanted = _names(f"{disowned} {disowned_in_cause}").keys() - _names(advised).keys()
    unwanted |= _names(" ".join(wrong)).keys() - _names(" ".join(shown)).keys()
    quoting = "\n\n".join(line.text for line in document.lines if line.prose and "`" in line.text)
    unwanted |= {name for clause in _clauses(quoting) for name in _names(_told_gone(clause))}
    constants = {key: name for key, name in _names(" ".join(shown)).items() if name.isupper()}
    defined = _names(" ".join(_DEFINED.findall("\n".join(shown))))
    names = _names_in_prose(advised) | _names_in_prose(explained) | defined | constants
    spans = [span for span in _SPAN.findall(advised) if not _FILE.fullmatch(span)]
    quotes = {phrase(code.encode()): code.strip() for code in [*spans, *shown]}
    quotes = {key: code for key, code in quotes.items() if is_telling(key) or _SETTING.fullmatch(code)}
    wrong_lines = {phrase(line.encode()) for line in [*wrong, *_split(document.text[document.body_start :])[2]]}
    for key in [*wrong_lines, b"  ", b" "]:
        quotes.pop(key, None)
    credited = " ".join(document.values("source", "commit", "commits", "fix_commit", "fixed_in"))
    return Claims(
        {key: name for key, name in names.items() if key not in unwanted},
        set(_names_in_prose(advised)),
        quotes,
        wrong_lines,
        _places(document.text),
        "".join(_COMMIT.findall(document.value("source"))[:1]),
        _COMMIT.findall(f"{credited} {advised}"),
        common.date_in(*document.values(*common.DATE_KEYS)),
        confirmed_on(document),
    )


def _places(text: str) -> set[str]:
    words = (word for word in re.split(r"[\s`'\",:#]+|\]\(", text) if "/" in word or "." in word)
    return {re.sub(r"^(?:\.*/|[(\[*])+", "", word).partition("*")[0].rstrip("/.;)]") for word in words}


def is_telling(line: Phrase) -> bool:
    return len(line.split()) >= MIN_WORDS and len(line) > 12


def _names(text: str) -> dict[Phrase, str]:
    """Identifiers that are no plain words, and long flags."""
    words = (word for word in text.replace("`", " ").split() if not word.isalpha() or not word[1:].islower())
    found = (name for name in _NAME.findall(_FILE.sub(" ", " ".join(words))) if name.isascii())
    return {phrase(name.encode()): name for name in found if _COMPOUND.search(name) and not _TEST.search(name)}


def _names_in_prose(prose: str) -> dict[Phrase, str]:
    """Outside backticks, a word such as GitHub is no identifier."""
    quoted = _names(" ".join(_SPAN.findall(prose)))
    return {key: name for key, name in _names(prose).items() if key in quoted or "_" in name or not name[0].isupper()}


def _split(text: str) -> tuple[str, list[str], list[str]]:
    """A section's prose, the lines of code that it shows, and those that it shows as the wrong way."""
    prose: list[str] = []
    code: dict[bool, list[str]] = {False: [], True: []}
    lead, is_wrong, is_diff = "", False, False
    for line in Document(f"\n.\n{text}").lines[2:]:
        said = line.text.strip()
        if line.prose:
            prose.append(line.text)
            lead = said or lead
        elif said.startswith(("```", "~~~")):
            prose.append("")
            is_wrong, is_diff, lead = _is_wrong_way(lead), said.endswith("diff"), ""
        elif _REMARK.match(said):
            is_wrong = _is_wrong_way(said) or (is_wrong and not _RIGHT_WAY.search(said))
        elif is_diff:
            code[said.startswith("-")].append(said.lstrip("+-"))
        else:
            code[is_wrong].append(said)
    return markup.LINK.sub("", "\n".join(prose)), code[False], code[True]


def _is_wrong_way(lead: str) -> bool:
    return bool(_WRONG_WAY.search(_SPAN.sub("", lead))) and not _RIGHT_WAY.search(lead)


def _clauses(prose: str) -> Iterator[str]:
    for block in re.split(r"\n\s*\n|\n(?=\s*(?:[-*+#|]|\d+\.))", prose):
        yield from re.split(r"(?<=[.!?;])(?<!e\.g\.) |, (?:and|but|so|then) ", " ".join(block.split()))


def _masked(clause: str) -> str:
    """A word inside code, such as `drop`, says nothing about it."""
    return _SPAN.sub(lambda span: "x" * len(span[0]), clause)


def _told_gone(clause: str) -> str:
    found = "`" in clause and _DISOWNS_THE_START.search(_masked(clause).replace("→", " ").replace("->", "  "))
    return clause[: found.start()] if found else ""


def _by_stance(prose: str) -> tuple[str, str]:
    """The words that advise, and those that disown: "replace `a` with `b`" has one name in each."""
    advised, disowned = [], []
    for clause in _clauses(prose):
        masked = _masked(clause)
        start = end = 0
        if found := _DISOWNS_THE_START.search(masked):
            end = found.end()
        elif found := _DISOWNS_THE_REST.search(masked):
            first = masked.find("xxx", found.end())
            turn = _TURNS.search(masked, first if first >= 0 else found.end() + len(" use "))
            start, end = found.start(), turn.start() if turn else len(clause)
        advised.append(f"{clause[:start]} {clause[end:]}")
        disowned.append(clause[start:end])
    return "\n".join(advised), "\n".join(disowned)
