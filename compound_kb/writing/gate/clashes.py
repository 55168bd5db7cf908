"""Candidates of one batch that contradict each other. Neither came first in any way that counts, so both wait."""

from collections.abc import Iterator, Sequence
from heapq import nlargest
from typing import NamedTuple

from compound_kb.records import globs, markup
from compound_kb.records.candidate import Candidate, Submission
from compound_kb.search.stance import Stance, as_written
from compound_kb.search.terms import terms
from compound_kb.tables.kinds import STATEMENT_KINDS
from compound_kb.text import shorten
from compound_kb.writing.gate import proof
from compound_kb.writing.gate.verdict import contradiction
from compound_kb.writing.plan import Proposal

_CLOSER_LOOK = 5
_SAME_SUBJECT = 0.6  # of the shorter advice's words, the share that the other has
_SHORT = 12  # terms; longer advice is compared sentence by sentence


class Clash(NamedTuple):
    rival: Submission
    evidence: str
    doubt: str = "opposite"  # or unsure

    @property
    def reason(self) -> str:
        other = self.rival.candidate
        words = shorten(_advice(other) if other.kind in STATEMENT_KINDS else other.title, 100)
        verb = "contradicts" if self.doubt == "opposite" else "may contradict"
        return (
            f"It {verb} the {other.kind} “{words}” ({self.rival.id}), which is proposed with it ({self.evidence}). "
            "Drop one of the two, or accept with --new."
        )


Clashes = dict[int, Clash]  # by position in the batch


def in_words(submissions: Sequence[Submission]) -> Clashes:
    """Advice that another candidate turns around, whatever their kinds and whatever the store holds."""
    advice = {place: _advice(each.candidate) for place, each in enumerate(submissions) if not each.objection}
    words = {place: set(terms(text)) for place, text in advice.items() if text}
    found: Clashes = {}
    for place, own in words.items():
        shares = {
            other: len(own & theirs) / (min(len(own), len(theirs)) or 1)
            for other, theirs in words.items()
            if other < place
        }
        for other in nlargest(_CLOSER_LOOK, shares, key=shares.__getitem__):
            one, two = submissions[place], submissions[other]
            if len(own & words[other]) < min(2, len(own), len(words[other])) or _can_both_stand(one, two):
                continue
            flipped = contradiction(advice[place], advice[other])
            if not flipped and shares[other] >= _SAME_SUBJECT and max(len(own), len(words[other])) <= _SHORT:
                opposed = Stance.of(advice[place]).contradictions(Stance.of(advice[other]))
                flipped = as_written(opposed, f"{advice[place]} {advice[other]}")
            if flipped:
                found.setdefault(place, Clash(two, f"on: {flipped}"))
                found.setdefault(other, Clash(one, f"on: {flipped}"))
    return found


def in_plan(proposals: Sequence[Proposal]) -> Iterator[tuple[int, Clash]]:
    """What the gate or a model found against a record that an earlier candidate would only now create."""
    places = {id(proposal): place for place, proposal in enumerate(proposals)}
    for place, proposal in enumerate(proposals):
        if not (author := proposal.builds_on) or proposal.action not in ("ask", "supersede") or proposal.rival:
            continue
        one, two = proposal.submission, author.submission
        doubt = proposal.doubt if proposal.action == "ask" else "opposite"
        evidence = "opposite advice" if doubt == "opposite" else _other_choice(one.candidate, two.candidate)
        if evidence and not one.answer and not _can_both_stand(one, two):
            yield place, Clash(two, evidence, doubt)
            # A repeat of the first would otherwise be written in its place.
            repeats = (each for each in proposals if each.builds_on is author and each.action in ("known", "fold"))
            for each in (author, *repeats):
                yield places[id(each)], Clash(one, evidence, doubt)


def _advice(candidate: Candidate) -> str:
    """A solution's title reports a fault, and advises nothing."""
    if candidate.kind in STATEMENT_KINDS:
        return markup.prose(candidate.statement)
    if candidate.kind == "decision":
        return f"{candidate.title}.\n{candidate.decision or candidate.text}"
    return candidate.fix if candidate.kind == "solution" else ""


def _can_both_stand(one: Submission, other: Submission) -> bool:
    """A decision may say that it replaces another, and two rules may be for separate folders."""
    pair = (one, other)
    if all(each.candidate.kind == "decision" for each in pair):
        return any(each.candidate.reverses or each.answer.supersedes or each.answer.amends for each in pair)
    if not all(each.candidate.paths for each in pair):
        return False
    mine, theirs = ([f"{globs.fixed_start(path)}/".lstrip("/") for path in each.candidate.paths] for each in pair)
    overlap = any(a.startswith(b) or b.startswith(a) for a in mine for b in theirs)
    return not overlap and all(each.candidate.kind in STATEMENT_KINDS for each in pair)


def _other_choice(one: Candidate, other: Candidate) -> str:
    """Two that the gate could not tell apart, and that fill the same blank differently, with no "not" in either."""
    if one.kind == "term":
        return "another meaning" if proof.spelled(one.title) == proof.spelled(other.title) else ""
    texts = [each.fix if each.kind == "solution" else each.title for each in (one, other)]
    mine, theirs = (set(terms(text)) | proof.numbers(text) for text in texts)
    shared, differing = mine & theirs, (mine - theirs, theirs - mine)
    if not _advice(one) or not all(0 < len(words) <= len(shared) for words in differing):
        return ""
    if max(map(len, differing)) > (2 if one.kind == "decision" else 1):
        return ""
    return " or ".join(sorted(as_written(sorted(words), text) for words, text in zip(differing, texts, strict=True)))
