"""Conventions, rules and preferences: one sentence each, so every word counts."""

import math
import re
from collections.abc import Iterable

from compound_kb.records import markup
from compound_kb.records.candidate import Candidate
from compound_kb.records.record import APPLIES_TO, LEAD, Facets, Record
from compound_kb.search.similarity import Corpus, Neighbour, Words
from compound_kb.search.stance import Stance, as_written, is_retyped
from compound_kb.search.terms import COMMON_WORDS, terms
from compound_kb.tables import clients
from compound_kb.text import shorten
from compound_kb.writing.gate.verdict import NOTHING_LIKE_IT, Verdict, contradiction, first, shared_words

_CLOSER_LOOK = 8
_FEW_LINES = 20
_SAME_SUBJECT = 0.35
_NEAR_COPY = 0.5
_CONDITION = r"(?i)\W*(?:when(?:ever)?|if|unless|only|for|in|on|inside|under|during|while|before|after)\b"
_PROHIBITION = r"(?i)\b(?:never|not|don['’]?ts?|avoid|forbidden|prohibited|banned|anti-? ?patterns?|bad|wrong)\b"


def judge(corpus: Corpus, candidate: Candidate) -> Verdict:
    said = markup.prose(candidate.statement)
    words = Words.of(Facets(title=said))
    neighbours = corpus.nearest(words)
    copies = [_of_copy(candidate, other, neighbours) for other in neighbours if _is_copy(said, other.record)]
    verdict = max(copies, key=lambda each: (each.certain, each.answer == "same"), default=None)
    verdict = verdict or _by_likeness(corpus, candidate, words, neighbours)
    # The runners-up may go to a model or into a tracked file, and a private line must not.
    named = verdict.neighbours[:1] if verdict.answer != "new" else []
    return verdict._replace(
        neighbours=[each for each in verdict.neighbours if each in named or not each.record.is_private]
    )


def _is_forbidden_by_its_lead(line: Record) -> bool:
    """Under "Never:" an item means the opposite."""
    return bool(re.search(_PROHIBITION, line.fact(LEAD))) and not Stance.of(line.title).opposed


def _meanings(record: Record) -> list[str]:
    """The sentences that a record may be taken to say."""
    if _is_forbidden_by_its_lead(record):
        return [f"Never {record.title}"]
    return [record.title, record.gist] if record.gist else [record.title]


def _is_copy(said: str, record: Record) -> bool:
    whole = f"{record.fact(LEAD)} {record.title}. {record.gist}"
    return any(is_retyped(said, stored) for stored in [*_meanings(record), whole])


def _of_copy(candidate: Candidate, other: Neighbour, neighbours: list[Neighbour]) -> Verdict:
    """The same words are known only if they hold for everyone, and everywhere, that the candidate is meant for."""
    record, ordered = other.record, first(other, neighbours)
    scope, lead = record.paths or record.facts.get(APPLIES_TO, []), record.fact(LEAD)
    if record.is_private and candidate.kind != "personal":
        return Verdict("unsure", f"{record.file} says so, but only to you.", ordered)
    if re.match(_CONDITION, lead) and not is_retyped(markup.prose(candidate.statement), f"{lead} {record.title}"):
        return Verdict("unsure", f"{record.file} says so under “{shorten(lead, 60)}”.", ordered)
    if scope and not candidate.paths and not {"**", "**/*"}.intersection(scope):
        return Verdict("unsure", f"{record.file} says so for some paths.", ordered)
    if scope and not all(_lies_within(glob, scope) for glob in candidate.paths):
        can_widen = not record.is_line and record.path.startswith(f"{clients.RULES[0].folder}/")
        return Verdict("same" if can_widen else "unsure", f"{record.file} says so for other paths.", ordered)
    return Verdict("same", f"{record.file} says so already.", ordered, certain=True)


def _lies_within(glob: str, scope: list[str]) -> bool:
    folders = (each.removesuffix("/*")[:-2] for each in scope if each.removesuffix("/*").endswith("**"))
    return glob in scope or f"{glob}/".startswith(tuple(folders))


def _by_likeness(corpus: Corpus, candidate: Candidate, words: Words, neighbours: list[Neighbour]) -> Verdict:
    said = markup.prose(candidate.statement)
    stance, rivals = Stance.of(said), _rivals(neighbours)[:_CLOSER_LOOK]
    for other in (other for other in rivals if _shared(words, other) >= min(2, len(set(words.title)))):
        for stored in _meanings(other.record):
            flipped = contradiction(said, stored)
            if not flipped and other.score >= _SAME_SUBJECT:
                flipped = as_written(stance.contradictions(Stance.of(stored)), f"{said} {stored}")
            if flipped:
                evidence = f"on: {flipped}"
                reason = f"It contradicts “{shorten(stored, 100)}” in {other.record.file} ({evidence})."
                return Verdict("opposite", reason, first(other, neighbours), evidence=evidence)
    best = next((other for other in rivals if _worth_asking(words, other, len(corpus))), None)
    if best is None:
        return Verdict("new", NOTHING_LIKE_IT, neighbours)
    differing = as_written([term for term in words.title if term not in best.words.everything], said)
    common = shared_words(corpus, words.title, best.words.everything, candidate)
    reason = f"It is close to “{shorten(best.record.title, 100)}” in {best.record.file}"
    evidence = f"shared: {common}; new: {differing}" if differing else f"shared: {common}"
    return Verdict("unsure", f"{reason} ({evidence}).", first(best, neighbours), evidence=evidence)


def _rivals(neighbours: list[Neighbour]) -> list[Neighbour]:
    """A line that ends in a colon only leads in to others, and a file of many rules is answered for by its lines."""
    by_lines = {other.record.file for other in neighbours if other.record.is_line}
    return [other for other in neighbours if not other.record.title.endswith(":") and other.record.path not in by_lines]


def _shared(words: Words, other: Neighbour, ignored: Iterable[str] = ()) -> int:
    return len(set(words.title).intersection(other.words.everything).difference(ignored))


def _worth_asking(words: Words, other: Neighbour, stored: int) -> bool:
    """The more lines there are, the likelier it is that one shares a word by chance."""
    if other.score >= _NEAR_COPY:
        return _shared(words, other) > 1 or stored <= _FEW_LINES
    enough = _shared(words, other, terms(f"{COMMON_WORDS} avoid prefer store")) >= (1 if stored <= _FEW_LINES else 2)
    return enough and other.score >= 0.1 + 0.03 * math.log2(max(stored / 10, 1))
