"""Guards that a fix commit suggests, the likeliest first. Nothing here is proven yet.

A pattern is a short run of tokens around what the fix changed. The lesson's own words tell the name of an API,
which belongs in the pattern, from a local name, which would tie it to one line.
"""

import posixpath
import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from compound_kb.guards.definition import Facts
from compound_kb.guards.subjects import File

_TOKEN = re.compile(r"(?<![\w-])--?[A-Za-z][\w-]*|\d+(?:\.\d+)*\b|\w+|[=!<>]=+|\S", re.ASCII)
_COMMENT = re.compile(r"\s*(#|//|/\*|\*|<!--|-- |$)")
_IMPORT = re.compile(r"\s*(import|from|use|using)\b")
_ASIDE = re.compile(r"(?i)(^|/)(tests?|specs?|__tests__|docs?)/|(^|/)test_|[._](test|spec)\.|\.(md|rst|lock)$|-lock\.")
_CALL = re.compile(r"(?<!\w)(?:[A-Za-z_]\w*+\.){0,12}[A-Za-z_]\w*+(?=\()")
_COMMON_WORDS = "and as const def false for from if in is let new none not null or return self the this true var with"
_COMMON = frozenset(_COMMON_WORDS.split())
_LONGEST_RUN = 6
_LONGEST_LINE = 240
_MOST_EDITS = 40
_NEARBY = 4


class Idea(NamedTuple):
    score: float
    facts: Facts
    path: str  # the file that it comes from


class Words(NamedTuple):
    """A lesson's words, in lower case."""

    everywhere: frozenset[str]
    advised: frozenset[str]  # those in its fix that its account of the mistake lacks

    @classmethod
    def of(cls, mistake: str, remedy: str, rest: str) -> "Words":
        wrong, right, other = (frozenset(_TOKEN.findall(text.lower())) for text in (mistake, remedy, rest))
        warned = re.findall(r"(?i)\b(?:never|not|instead of|rather than|avoid|replace|remove|drop)\b(.{0,60})", remedy)
        return cls(wrong | right | other, right - wrong - set(_TOKEN.findall(" ".join(warned).lower())))

    def names(self, token: str) -> bool:
        return _is_word(token) and token.lower() in self.everywhere - _COMMON


def ideas(files: Sequence[File], words: Words) -> list[Idea]:
    code = [file for file in files if file.earlier and not _ASIDE.search(file.path)] or files
    found = [idea for file in code[:_MOST_EDITS] if file.earlier for idea in _in_file(file, words)]
    return sorted(found, key=lambda idea: -idea.score)


def scopes(path: str) -> list[str]:
    """From the widest to the file itself."""
    folder, ending = posixpath.dirname(path), posixpath.splitext(path)[1]
    names = f"*{ending}" if ending else posixpath.basename(path)
    folders = [re.sub(r"[*?\[{,!#]", "?", each) for each in (folder.partition("/")[0], folder) if each]
    own = re.sub(r"[*?\[{,!#]", "?", path)
    return list(dict.fromkeys([*([f"{each}/**/{names}" for each in folders] or [names]), own if folder else f"/{own}"]))


def spelled(tokens: Sequence[str]) -> str:
    """A pattern for these tokens that minds neither spacing nor the kind of quote."""
    pattern = ""
    for before, token in zip(["", *tokens], tokens, strict=False):
        if _is_name(before) and (_is_name(token) or token.startswith("-")):
            pattern += r"\s+"
        elif before and not {before, token} & {".", "/"} and before not in "\"'":
            pattern += "" if before == "f" or (token in "\"'" and _is_name(before)) else r"\s*"
        pattern += "[\"']" if token in "\"'" else re.sub(r"[\\.^$*+?()\[\]{}|]", r"\\\g<0>", token)
    return (r"\b" if re.match(r"\w", tokens[0], re.ASCII) else "") + pattern + (r"\b" if _is_name(tokens[-1]) else "")


def _is_name(token: str) -> bool:
    return token[-1:].isascii() and (token[-1:].isalnum() or token[-1:] == "_")


def _is_word(token: str) -> bool:
    return _is_name(token) and bool(re.search("[A-Za-z]{2}", token))


def _in_file(file: File, words: Words) -> Iterator[Idea]:
    old, new = ([line.strip() for line in each.lines] for each in (file.earlier[0], file))
    edits = [edit for edit in SequenceMatcher(None, old, new).get_opcodes() if edit[0] != "equal"]
    for _, start, end, new_start, new_end in edits[:_MOST_EDITS]:
        added = [line for line in new[new_start:new_end] if _is_code(line)][:_MOST_EDITS]
        removed = [line for line in old[start:end] if _is_code(line) and line not in added][:_MOST_EDITS]
        found: list[tuple[float, Facts]] = []
        for line in removed:
            fixed = max(added, key=lambda other: SequenceMatcher(None, line, other).ratio(), default="")
            good = fixed or next(filter(_is_code, [*new[new_end:], *reversed(new[:new_start])]), "")
            examples = {"type": ["forbid"], "bad": [line], "good": [good]}
            scored = [*_taken_out(line, fixed, words), *_put_in(line, fixed, words)]
            penalty = 3 if _IMPORT.match(line) else 0
            found += [(score - penalty, facts | examples) for score, facts in scored]
        near = filter(_is_code, [*reversed(old[max(start - _NEARBY, 0) : start]), *old[start : end + _NEARBY]])
        found += _companions(list(near), added, file.earlier[0], words)
        yield from (Idea(score, facts, file.path) for score, facts in found if score > 0)


def _is_code(line: str) -> bool:
    return len(line) <= _LONGEST_LINE and not _COMMENT.match(line)


def _differing(tokens: list[str], others: list[str]) -> list[int]:
    blocks = SequenceMatcher(None, tokens, others, autojunk=False).get_matching_blocks()
    kept = {index for block in blocks for index in range(block.a, block.a + block.size)}
    return [index for index in range(len(tokens)) if index not in kept]


def _taken_out(line: str, fixed: str, words: Words) -> Iterator[tuple[float, Facts]]:
    """The fix removed something: `datetime.utcnow(`, `verify=False`, `== None`."""
    tokens = _TOKEN.findall(line)
    changed = set(_differing(tokens, _TOKEN.findall(fixed)))
    for start in range(len(tokens)):
        for end in range(start + 1, min(start + _LONGEST_RUN, len(tokens)) + 1):
            run, gone = tokens[start:end], [tokens[index] for index in range(start, end) if index in changed]
            if not gone or not any(map(_is_word, run)) or run[0] in ",()=" or run[-1] in ",.=":
                continue
            if any(words.names(token) and token.lower() in words.advised for token in gone):
                continue  # this commit took the lesson's advice out, so it is the mistake and not the fix
            named = [token for token in run if words.names(token)]
            local = [token for token in run if _is_word(token) and token.lower() not in words.everywhere | _COMMON]
            is_call = run[-1] == "(" and len(run) > 1 and _is_word(run[-2])
            is_setting = len(run) > 1 and run[-2].endswith("=") and end - 1 in changed and _is_name(run[-1])
            is_setting = is_setting and (len(run) > 2 or run[0] != "=") and tokens[end : end + 1] not in (["."], ["("])
            shape = 1.5 if is_call or is_setting or run[-1].startswith("--") else 0
            told = 2 * any(token.lower() in words.everywhere and _is_name(token) for token in gone)
            if (named or shape) and (len(run) > 1 or told):
                score = told + shape + 0.9 * min(len(named), 2) - 0.6 * len(local) - 0.25 * len(run)
                yield score, {"pattern": [spelled(run)]}


def _callee(name: str, words: Words) -> list[str]:
    """A call's tokens. What it is called on stays only if the lesson names it."""
    *owners, method = name.split(".")
    owner = owners[-1:] if owners and words.names(owners[-1]) else []
    return [*owner, *(["."] if owners else []), method, "("]


def _put_in(line: str, fixed: str, words: Words) -> Iterator[tuple[float, Facts]]:
    """The fix added an argument or a flag: `requests.get(url)` gained `timeout=`."""
    before, after = _TOKEN.findall(line), _TOKEN.findall(fixed)
    for index in _differing(after, before):
        token, is_keyword = after[index], after[index + 1 : index + 2] in (["="], [":"])
        if token in before or not (_is_word(token) or token.startswith("-")):
            continue
        if token.lower() not in words.everywhere - _COMMON and not is_keyword:
            continue
        score: float = 3 if token.lower() in words.everywhere else 1
        if is_keyword:
            score += 0.5
        for name in _CALL.findall(line):
            # A call that goes on in the next line may have the argument there.
            callee = _callee(name, words)
            pattern = spelled(callee) + r".*\)"
            yield score + 0.3 * sum(map(words.names, callee)), {"pattern": [pattern], "unless": [spelled([token])]}
        if token.startswith("-") and (program := [each for each in before if words.names(each)][:2]):
            yield score, {"pattern": [spelled(program)], "unless": [spelled([token])]}


def _companions(near: list[str], added: list[str], old: File, words: Words) -> Iterator[tuple[float, Facts]]:
    """The fix added a line that goes with a call: `sqlite3.connect(` gained `busy_timeout`."""
    for line in added:
        for token in dict.fromkeys(_TOKEN.findall(line)):
            if not words.names(token) or token in old.text or _IMPORT.match(line):
                continue
            for distance, neighbour in enumerate(near):
                for callee in (_callee(name, words) for name in _CALL.findall(neighbour)):
                    score = 1.6 + 0.6 * sum(map(words.names, callee)) + min(len(token), 12) / 24 - 0.1 * distance
                    facts = {"type": ["require"], "pattern": [spelled(callee)], "requires": [spelled([token])]}
                    yield score, facts | {"bad": [neighbour], "good": [f"{neighbour}\n{line}"]}
