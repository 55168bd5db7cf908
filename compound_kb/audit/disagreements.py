"""Instructions that contradict each other: in one memory file, between two, or with a rule."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from compound_kb.audit.advice import Advice, advise
from compound_kb.audit.instructions import instructions
from compound_kb.audit.survey import Survey
from compound_kb.records import markup
from compound_kb.records.document import Document
from compound_kb.records.memory import Statement
from compound_kb.repeats.written import instructs
from compound_kb.search.stance import Stance, as_written
from compound_kb.search.terms import terms
from compound_kb.text import plain_words, shorten
from compound_kb.writing.workspace import Workspace
from compound_kb.writing.writers import conflicts
from compound_kb.writing.writers.conflicts import Side

_SAME_SUBJECT = 0.5  # the share of two sentences' terms that both have
_SAME_SENTENCE = 0.75  # the share where only a small word, such as before or after, turns one around
_SHORT = 4  # terms
_COMMON = 100  # a term in more sentences than this finds no partner
_NEGATIVE_LEAD = re.compile(r"(?i)\b(never|not|don['’]?ts?|avoid|forbidden|anti-?patterns?|bad|wrong|mistakes)\b")
_BAN = re.compile(r"(?i)\W*(?:never|do not|don['’]?t|avoid)\b")
_CHOICE = re.compile(r"(?:always )?(?:use|prefer) (\w+(?: \w+)?) (?:for|to|as) (.+)")
_CONDITION = re.compile(r"(?i)(?:if|when|while|unless|on|with|without|in case)\b[^:,]*[:,]")
_LIMIT = re.compile(r"\b(?:under|below|within|most|least|to|at|is|than|max|maximum|min|minimum|use|with) (\d+)\b")


class Claim(NamedTuple):
    sentence: str
    side: Side
    line: int
    paths: frozenset[str]  # empty for everywhere
    terms: frozenset[str]
    stance: Stance
    condition: str  # under which it holds, from its own opening or from the line that leads its list

    @classmethod
    def each_in(cls, text: str, side: Side, line: int, paths: list[str], lead: str = "") -> Iterator["Claim"]:
        for sentence in re.split(r"(?<=[.!?])\s+", text):
            if " " in sentence:
                # The commas of “never a, b, or c” do not end what is forbidden.
                whole = sentence.replace(",", "") if re.search(r",[^,]*\b(?:or|nor|and)\b", sentence) else sentence
                stated = _CONDITION.match(sentence) or _CONDITION.match(lead)
                condition = plain_words(stated[0]) if stated else ""
                yield cls(
                    sentence, side, line, frozenset(paths), frozenset(terms(sentence)), Stance.of(whole), condition
                )


def disagreements(survey: Survey) -> Iterator[Advice]:
    reported = set()
    for one, other in _sharing_a_term(list(_claims(survey))):
        if one.condition != other.condition or not (words := _disputed(one, other)):
            continue
        sides = frozenset(plain_words(claim.side.words) for claim in (one, other))
        if len(sides) == 1 or sides in reported or (one.paths and other.paths and one.paths.isdisjoint(other.paths)):
            continue
        reported.add(sides)
        known = conflicts.open_between(survey.catalog, one.side, other.side)
        message = (
            f"“{shorten(other.sentence, 120)}” contradicts “{shorten(one.sentence, 120)}” in "
            f"{one.side.place}:{one.line} (on: {as_written(words, f'{one.sentence} {other.sentence}')}). "
            + (f"Decide it with `kb resolve {known.path}`." if known else "Remove one, or say when each applies.")
        )
        can_record = not known and not survey.repo.layout.why_off("conflict")
        repair = partial(_record, first=one.side, second=other.side) if can_record else None
        yield advise("update", "contradiction", other.side.place, other.line, message, 0.8, repair)


def _claims(survey: Survey) -> Iterator[Claim]:
    """A package's own memory file is left out: overriding the root's is what it is for."""
    titles = {(record.file, record.line): record.title for record in survey.catalog if record.is_line}
    everywhere = (path for path, reach in survey.view.reaches.items() if not reach.paths and not reach.is_private)
    for path in (path for path in everywhere if survey.repo.layout.kind_at(path) in ("memory", None)):
        for statement, lead in _plain_statements(survey.document(path)):
            if title := titles.get((path, statement.first.number)):
                yield from Claim.each_in(title, Side(title, path), statement.first.number, [], lead)
    for rule in survey.catalog.of_kind("rule"):
        if rule.live:
            said = {rule.title: 1} | {
                markup.prose(each.text): each.first.number for each, _ in _plain_statements(survey.document(rule.path))
            }
            for text, line in said.items():
                yield from Claim.each_in(text, Side.of(rule), line, rule.paths)


def _plain_statements(document: Document) -> Iterator[tuple[Statement, str]]:
    """Those that mean what they say, each with the line that leads it. Under “Never:” an item means the opposite."""
    for statement, (_, lead), _ in instructions(document):
        is_negated = _NEGATIVE_LEAD.search(lead) and (lead.rstrip("*_ ").endswith(":") or len(lead.split()) <= 4)
        if statement.kind != "term" and not (is_negated and not Stance.of(statement.text).opposed):
            yield statement, markup.prose(lead)


def _sharing_a_term(claims: list[Claim]) -> Iterator[tuple[Claim, Claim]]:
    with_term: dict[str, list[int]] = defaultdict(list)
    for position, claim in enumerate(claims):
        partners = {other for term in claim.terms if len(with_term[term]) <= _COMMON for other in with_term[term]}
        yield from ((claims[other], claim) for other in sorted(partners))
        for term in claim.terms:
            with_term[term].append(position)


def _disputed(one: Claim, other: Claim) -> list[str]:
    """The terms over which two sentences disagree."""
    if _only_describes(one, other) or _only_describes(other, one):
        return []
    overlap = len(one.terms & other.terms) / len(one.terms | other.terms)
    if overlap >= _SAME_SUBJECT or _forbids(one, other) or _forbids(other, one):
        words = one.stance.contradictions(other.stance)
        is_negated = set(words) & {*one.stance.opposed, *other.stance.opposed}
        is_sentence = min(len(one.stance.words), len(other.stance.words)) >= _SHORT
        if words and (is_negated or (overlap >= _SAME_SENTENCE and is_sentence)):
            return words
    return _other_value(one, other) if overlap * 3 >= 1 else []


def _only_describes(claim: Claim, prohibition: Claim) -> bool:
    """To say what a thing does, as the reason for a ban often will, is not to recommend it."""
    is_ban = _BAN.match(prohibition.sentence)
    return bool(is_ban) and not instructs(claim.sentence) and len(claim.terms - prohibition.terms) >= _SHORT


def _forbids(short: Claim, other: Claim) -> bool:
    """“Use pnpm, never npm” shares little with “Use npm to install packages”, but forbids how that one begins."""
    opposed = short.stance.opposed
    is_order = other.stance.words[:1] in (["use"], ["always"], ["prefer"]) and not other.stance.opposed
    return (
        is_order and bool(opposed) and len(short.terms) <= _SHORT and other.stance.favoured[: len(opposed)] == opposed
    )


def _other_value(one: Claim, other: Claim) -> list[str]:
    """The same sentence with another tool for the job, or another limit."""
    mine, theirs = " ".join(one.stance.words), " ".join(other.stance.words)
    if (chosen := _CHOICE.fullmatch(mine)) and (rival := _CHOICE.fullmatch(theirs)) and chosen[2] == rival[2]:
        tools = [chosen[1].split(), rival[1].split()]
        return [] if set(tools[0]) & set(tools[1]) else [*tools[0], *tools[1]]
    if mine != theirs and _LIMIT.sub("", mine) == _LIMIT.sub("", theirs):
        limits = [_LIMIT.findall(mine), _LIMIT.findall(theirs)]
        return sorted(set(limits[0]) ^ set(limits[1])) if all(limits) else []
    return []


def _record(workspace: Workspace, first: Side, second: Side) -> None:
    if not conflicts.open_between(workspace.catalog, first, second):
        conflicts.record(workspace, first, second)
