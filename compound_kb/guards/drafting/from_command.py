"""The command guards that a lesson's advice calls for. Nothing here is proven yet.

That a command failed does not make it wrong: the lesson must warn against it, or give it again in a mended form.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from compound_kb import shell
from compound_kb.guards import definition
from compound_kb.guards.definition import Facts
from compound_kb.guards.drafting import bans
from compound_kb.guards.drafting.bans import Advice, Ban, Unsure
from compound_kb.guards.drafting.command_patterns import ANY_WORDS, END, argument, either, escaped, head, opening

Words = tuple[str, ...]

_ONLY_FLAGS = r"( -\S+)*$"
_HARMLESS = r" --(help|dry-run|abort)( |$)"
_ONLY_READS = {"git stash": "list|show"}


class Idea(NamedTuple):
    facts: Facts
    cure: str


class _Check(NamedTuple):
    pattern: str
    bad: list[str]
    good: list[str]
    unless: list[str]
    branches: Words = ()


def ideas(paragraphs: Sequence[str], tool_calls: Sequence[str]) -> list[Idea]:
    """The guards that together enforce the first ban. Raises `Unsure` if there may be one that cannot be drafted."""
    calls = (re.sub(r"^(?:(?:Bash|shell):|\$) *", "", call) for call in tool_calls)
    ran = [tuple(words) for call in calls if (words := shell.main_words(call))]
    read = [bans.read(paragraph, [words[0] for words in ran]) for paragraph in paragraphs]
    advised = [words for advice in read for words in advice.advised]
    advice = next((each for each in read if each.bans), None) or Advice(list(_mended(ran, advised)), advised)
    by_branches: dict[Words, list[_Check]] = {}
    for ban in advice.bans:
        for check in _checks(ban, advice.advised):
            by_branches.setdefault(check.branches, []).append(check)
    return [Idea(_joined(by_branches[branches], advice), advice.cure) for branches in sorted(by_branches)]


def _mended(ran: Sequence[Words], advised: Sequence[Words]) -> Iterator[Ban]:
    """A failed command that the advice repeats with a wrapper, a variable or a flag more, or with one flag less."""
    for wrong in ran:
        named = tuple(head(wrong)[:2])
        for right in (words for words in advised if _position(named, words) is not None):
            dropped, added = ([word for word in a if word not in b] for a, b in ((wrong, right), (right, wrong)))
            if _position(named, right) and added:
                yield Ban(named)
            elif len(dropped) == 1 and dropped[0].startswith("-"):
                yield Ban((*named, dropped[0]))
            elif added and not dropped and added[0].startswith("-"):
                yield Ban(named, needs=added[0])


def _position(part: Words, whole: Words) -> int | None:
    return next((at for at in range(len(whole)) if whole[at : at + len(part)] == part), None)


def _checks(ban: Ban, advised: Sequence[Words]) -> list[_Check]:
    words, said = ban.words, " ".join(ban.words)
    if re.search(r"""[|&;<>$*{}\[\]()"'…]|(^| )\.\.\.|^\w+=""", said):
        raise Unsure(f"`{said}` is more than a program with plain arguments")
    if words in advised:
        raise Unsure(f"it both forbids and recommends `{said}`")
    named, end = head(words), END
    check = _Check("", [said], [], [], ban.on)
    if words[1:]:
        check.unless.append(_HARMLESS)
    if reads := _ONLY_READS.get(said):
        check.unless.append(f"^{said} ({reads}){END}")
    if flags := [word for word in words if word.startswith("-")]:
        check.good.append(" ".join(word for word in words if word not in flags))
    needed = [ban.needs] if ban.needs else []
    for right in advised:
        extra = [word for word in right if word not in words]
        if at := _position(tuple(named), right):
            wrapper = " ".join(escaped(re.sub("=.*", "=", word)) for word in right[: min(at, 2)])
            check.unless.append(f"(^| ){wrapper}{'' if wrapper.endswith('=') else ' '}")
        elif set(words) < set(right) and extra[0].startswith("-"):
            needed.append(extra[0])
        elif set(words) < set(right):
            end = _ONLY_FLAGS  # it lacks a subcommand or an argument, and any may do
    check.unless.extend(f" {argument(named, flag.partition('=')[0])}( |=|$)" for flag in needed)
    check.good.extend([f"{said} {ban.needs}"] if ban.needs else [])
    if ban.towards:
        return _pushes(ban, check)
    return [check._replace(pattern=opening(words) + end)]


def _pushes(ban: Ban, check: _Check) -> list[_Check]:
    """A push reaches a branch by naming it, or by naming none while it is checked out."""
    said, names = " ".join(ban.words), either(list(map(escaped, ban.towards)))
    if ban.words != ("git", "push"):
        raise Unsure(f"a guard cannot always tell which branch `{said}` goes to")
    good = [*check.good, f"{said} origin topic"]
    by_name = rf"^git push{ANY_WORDS} \+?(\S*:)?(refs/heads/)?{names}{END}"
    by_default = r"^git push( -\S+)*( [^-]\S*( -\S+)*( HEAD)?)?" + _ONLY_FLAGS
    return [
        _Check(by_name, [f"{said} origin {ban.towards[0]}"], good, check.unless),
        _Check(by_default, [said], good, [*check.unless, f" --tags{END}"], ban.towards),
    ]


def _joined(checks: Sequence[_Check], advice: Advice) -> Facts:
    facts = {"type": ["command"], "pattern": ["|".join(dict.fromkeys(check.pattern for check in checks))]}
    unless = [pattern for check in checks for pattern in check.unless]
    bad = [example for check in checks for example in check.bad]
    recommended = [words for words in advice.advised if not words[0].startswith("-")]
    # Another spelling of the same program, such as `python3` for `python`.
    bare = definition.built(facts)
    programs = {ban.words[0] for ban in advice.bans}
    respelled = (words for words in recommended if not programs & set(words) and bare.fires_on(" ".join(words)))
    unless += [f"^{escaped(words[0])}{END}" for words in respelled]
    neighbours = (example for check in checks for example in check.good)
    good = [*map(" ".join, recommended), *(example for example in neighbours if example not in bad)]
    facts["unless"] = ["|".join(dict.fromkeys(unless))]
    facts["branches"] = list(checks[0].branches)
    facts["bad"] = list(dict.fromkeys(bad))
    facts["good"] = list(dict.fromkeys(good)) or [f"{bad[0]} --help" if " " in bad[0] else f"which {bad[0]}"]
    return definition.tidied(facts)
