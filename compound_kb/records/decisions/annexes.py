"""Telling an annex from a second decision with the same number. Its form and its ties count for more than its name."""

import posixpath
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple
from urllib.parse import unquote

from compound_kb.records.decisions.names import Name, name_of
from compound_kb.records.record import Record
from compound_kb.repo import evidence

_WORD = (
    r"ann?ex(?:e?s?|os?|a|ure)|app?endi(?:x|ces?|xes|ci)|addend(?:um|a)|adenda|supplement|errata|anh[a]nge?|anlagen?"
    r"|nachtrag|beilage|allegat[oi]|bijlagen?|bilaga?|vedlegg|liite|załacznik|aneks|priloha|melleklet|lampiran"
    r"|приложение|додаток|παραρτημα|付録|別紙|別添|補遺|補足|附属書|附录|附錄|附件|부록|별첨"
)
_MARK = r"(?:[-_ ]?(?:[a-z]|[ivx]+|\d+)(?![a-z]))?"
# "Appendix B: Figures" and "Annex to ADR 7" are labels. "Appendix rendering" and "Use git annex" are subjects.
_LABELLED = (
    rf"^\W*(?:[a-z]*[-_ ]?\d+\W+)?(?:{_WORD})(?:{_MARK}\s*(?:[:.(–—]|- |$)| (?:[a-z]|\d+|to|zu[rm]?|de|del|al|ao|for) )"
    rf"|(?:[(\[:–—]|- )\s*(?:{_WORD}){_MARK}\s*(?:[)\]:]|$)"
)


class Annex(NamedTuple):
    owner: str  # its decision; empty if it could be one of several
    by_form_alone: bool  # nothing ties it to one, so it may be a decision that is merely bare


def find(namesakes: Sequence[Record], near: Sequence[str], signs: Callable[[str], evidence.Signs]) -> dict[str, Annex]:
    """Each annex among records of one number.

    `near` are some other files of the log, which show what a decision looks like there.
    """
    seen = [heading for path in near for heading in signs(path).headings]
    usual = {heading for heading in seen if seen.count(heading) * 2 > len(near)}

    def form(path: str) -> int:
        """2 for a whole decision, 1 for a file with only a status, and 0 for any other."""
        roles, headings = signs(path).roles, signs(path).headings
        if not signs(path).text:  # only planned so far, and kb plans no annex
            return 2
        if "decision" in roles or {"status", "reasons"} <= roles or len(usual & headings) * 2 > len(usual):
            return 2
        return int("status" in roles)

    def is_labelled(record: Record) -> bool:
        words = evidence.folded(_name(record).words)
        by_name = rf"^(?:{_WORD})(?:[-_ ](?:[a-z]|\d+)(?![a-z])|$)"
        if form(record.path) < 2:
            by_name = rf"(?<![a-z])(?:{_WORD})(?![a-z])"
        return bool(re.search(_LABELLED, evidence.folded(record.title)) or re.search(by_name, words))

    def ties(one: Record, other: Record) -> int:
        """Two branches that took one number could know nothing of each other's file."""
        links = evidence.folded(posixpath.basename(other.path)) in unquote(signs(one.path).text)
        return bool(_added_to_name(one, other)) + (links and not one.supersedes and not one.superseded_by)

    def belongs(one: Record, other: Record) -> bool:
        added = _added_to_name(one, other)
        if _is_part(one) != _is_part(other) or is_labelled(one) != is_labelled(other):
            return _is_part(one) or (is_labelled(one) and not _is_part(other))
        if added.startswith(".") or re.match(rf"[-_ ]+(?:{_WORD})", added) or ties(one, other) == 2:
            return True
        if form(one.path) == 2 or _added_to_name(other, one):
            return False
        if ties(one, other):
            return bool(added) or form(one.path) < form(other.path) or not ties(other, one)
        is_formal_log = sum(map(bool, map(form, near))) * 2 >= len(near)
        return is_formal_log and not one.flaw and not form(one.path) and form(other.path) > 0

    annexes = [one for one in namesakes if any(belongs(one, other) for other in namesakes if other is not one)]
    decisions = [record for record in namesakes if record not in annexes]
    found = {}
    for annex in annexes if decisions else ():
        closest = max(ties(annex, each) for each in decisions)
        owners = [each.path for each in decisions if ties(annex, each) == closest]
        found[annex.path] = Annex(
            owners[0] if len(owners) == 1 else "", not (closest or is_labelled(annex) or _is_part(annex))
        )
    return found


def _name(record: Record) -> Name:
    return name_of(record.path) or Name()


def _is_part(record: Record) -> bool:
    """As `0007.1-figures.md` is."""
    return _name(record).joint == "." and bool(re.match(r"(?i)(\d\d?|[a-z])([-_ .]|$)", _name(record).words))


def _added_to_name(one: Record, other: Record) -> str:
    """What this file's name has after all of the other's words."""
    words, theirs = (evidence.folded(_name(record).words) for record in (one, other))
    added = words.removeprefix(theirs) if theirs and words.startswith(theirs) else ""
    return added if re.match(r"[-_ ]|\.\D", added) else ""
