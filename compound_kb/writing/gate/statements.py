"""Conventions, rules and preferences: one sentence each, so every word counts."""

import math
import re
from dataclasses import replace

from compound_kb.records import markup, memory
from compound_kb.records.candidate import Candidate
from compound_kb.records.record import APPLIES_TO, LEAD, Facets, Record
from compound_kb.search import background, synonyms, weights
from compound_kb.search.similarity import Corpus, Neighbour, Words
from compound_kb.search.stance import Stance, as_written, is_retyped
from compound_kb.search.terms import MIN_RECORDS, terms
from compound_kb.tables import clients
from compound_kb.text import shorten
from compound_kb.writing.gate.verdict import NOTHING_LIKE_IT, Verdict, contradiction, first, shared_words

_CLOSER_LOOK = 8
_FEW_LINES = 10
_USUAL_LENGTH = 6  # in terms
_LONGEST_SENTENCE = 20
_RAREST = 0.001
# In the units of `_evidence`: what a question needs, and what a shared subject and a clash of stances add.
_ENOUGH, _FOR_EACH_SHARED, _FOR_A_CLASH = 2.75, 0.5, 1.0
_FOR_MORE_LINES = 0.6
_MANNER = r"(?i)\b(?:avoid|prefer|keep|need|ensure|make sure|stores?|repo|repository)\b"  # how any instruction is put
_CHOOSES = r"(?i)use|using|run|with|via|through|prefer"
_SAME_SUBJECT = 0.35
_NEAR_COPY = 0.5
_MOST = 0.75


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
    return bool(re.search(memory.PROHIBITION, line.fact(LEAD))) and not Stance.of(line.title).opposed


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
    if re.match(memory.CONDITION, lead) and not is_retyped(markup.prose(candidate.statement), f"{lead} {record.title}"):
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
    best = _on_its_subject(corpus, said, neighbours)
    if best is None:
        return Verdict("new", NOTHING_LIKE_IT, neighbours)
    differing = as_written([term for term in words.title if term not in best.words.everything], said)
    theirs = _subjects(f"{best.record.title}. {best.record.gist}")
    common = shared_words(corpus, words.title, best.words.everything, candidate) or as_written(
        [term for term in words.title if synonyms.subject(term) in theirs], said
    )
    reason = f"It is close to “{shorten(best.record.title, 100)}” in {best.record.file}"
    evidence = f"shared: {common}; new: {differing}" if differing else f"shared: {common}"
    return Verdict("unsure", f"{reason} ({evidence}).", first(best, neighbours), evidence=evidence)


def _rivals(neighbours: list[Neighbour]) -> list[Neighbour]:
    """A line that ends in a colon only leads in to others, and a file of many rules is answered for by its lines."""
    by_lines = {other.record.file for other in neighbours if other.record.is_line}
    return [other for other in neighbours if not other.record.title.endswith(":") and other.record.path not in by_lines]


def _shared(words: Words, other: Neighbour) -> int:
    return len(set(words.title).intersection(other.words.everything))


def _on_its_subject(corpus: Corpus, said: str, neighbours: list[Neighbour]) -> Neighbour | None:
    """The line that has most in common with these words, if that is more than chance gives among so many lines."""
    other_names = [name for term in synonyms.joined_terms(said) for name in synonyms.names(term)]
    in_other_words = (replace(each, score=0) for each in corpus.nearest(Words(other_names, [], [], [], [])))
    found = {each.record.path: each for each in [*in_other_words, *neighbours]}
    weighed = [(_evidence(corpus, said, each), each) for each in _rivals(list(found.values()))]
    evidence, best = max(weighed, key=lambda pair: (pair[0], pair[1].score), default=(0, None))
    needed = _ENOUGH + _FOR_MORE_LINES * math.log(max(len(corpus) / _FEW_LINES, 1))
    return best if evidence >= needed else None


def _subjects(text: str) -> dict[str, set[str]]:
    found: dict[str, set[str]] = {}
    for term in synonyms.joined_terms(re.sub(_MANNER, " ", text)):
        found.setdefault(synonyms.subject(term), set()).add(term)
    return found


def _evidence(corpus: Corpus, said: str, other: Neighbour) -> float:
    """How unlikely it is, as a logarithm, that two unrelated texts of these lengths share these subjects."""
    stored = f"{other.record.title}. {other.record.gist}"
    mine, theirs = _subjects(said), _subjects(stored)
    shared = mine.keys() & theirs.keys()
    if len(shared) == 1 and (_adds_to_a_choice(said, stored, *shared) or _adds_to_a_choice(stored, said, *shared)):
        return 0
    is_part_of_it = len(shared) >= max(_MOST * len(mine), 3) and len(theirs) <= _LONGEST_SENTENCE
    if is_part_of_it or (other.score >= _NEAR_COPY and len(shared) > 1):
        return math.inf
    chances = max(len(mine) * len(theirs) / _USUAL_LENGTH**2, 1)
    evidence = 0.0
    for subject in shared:
        same, either = mine[subject] & theirs[subject], mine[subject] | theirs[subject]
        share = min(map(background.share, same)) if same else sum(map(background.share, either))
        if len(corpus) >= MIN_RECORDS:  # enough to show which words are ordinary in this project
            share = max(share, min(map(weights.share_of_records, corpus.rarity(theirs[subject]).values())))
        evidence += _FOR_EACH_SHARED + max(-math.log(max(share, _RAREST) * chances), 0)
    if shared and Stance.of(said).contradictions(Stance.of(stored)):
        evidence += _FOR_A_CLASH
    return evidence


def _adds_to_a_choice(one: str, choice: str, subject: str) -> bool:
    """Whether one text chooses a tool, and the other is about some part of that tool, such as its version."""
    chosen = re.match(r"(?i)\W*(?:always |only )?(?:use|prefer) `?(\w+)", choice)
    if not chosen or set(_subjects(chosen[1])) != {subject} or Stance.of(one).opposed:
        return False
    qualified = re.search(rf"(?i)\b(\w+) `?{chosen[1]}`?(?:['’]s)? (\w+)", one)
    return bool(qualified and terms(qualified[2]) and not re.fullmatch(_CHOOSES, qualified[1]))
