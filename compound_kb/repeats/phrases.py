"""What an order asks for, as phrases: two terms that stand close together, or one of a short order."""

from compound_kb.repeats.orders import NOT, Order
from compound_kb.search.terms import COMMON_WORDS, terms

Phrase = tuple[str, ...]

_SHORT = 4  # in an order of so few terms, any one may be its gist
_REACH = 3  # how many terms on the other half of a phrase may stand

# The words in which anyone orders the next step. A phrase of these alone says nothing of how work is done.
_ROUTINE = frozenset(
    terms(
        f"""{COMMON_WORDS} commit push pull merge rebase conflict ship deploy pr branch main master origin review
        comment feedback continue proceed resume go ahead look see try retry implement plan ci failure address resolve
        respond explain tell investigate debug discuss think propose suggest handle help done finish next first last
        option phase task item two three rest current latest state status output log back move delete rename revert
        undo like good sure actually really maybe basically everything something anything right fine properly
        correct better well already know understand mention worry lets md"""
    )
) | {"use", NOT}
# What working rules are about in any project, as against the things that this project builds.
_PRACTICES = frozenset(
    terms(
        """changelog docs documentation docstring todo ticket lint linter formatter typecheck coverage tdd e2e mock
        duplicate duplication reuse hardcode convention subagent worktree squash amend draft emoji concise english
        lockfile"""
    )
)
# Routine words, which together ask for something that could have been done unasked.
_CHORES = frozenset(
    tuple(sorted(terms(each))) for each in ("add test", "write test", "test first", "new branch", "create branch")
)


def of(order: Order) -> set[Phrase]:
    """None for a routine order. One that forbids shares no phrase with one that asks."""
    forbids = order.terms[0] == NOT
    said = order.terms[1:] if forbids else order.terms
    found: set[Phrase] = set()
    if len(said) <= _SHORT or order.is_lasting:
        found = {(term,) for term in said if term not in _ROUTINE}
    for position, term in enumerate(said):
        for other in said[position + 1 : position + 1 + _REACH]:
            pair = (term, other) if term < other else (other, term)
            if term != other and (order.is_lasting or not _ROUTINE.issuperset(pair) or pair in _CHORES):
                found.add(pair)
    return {(NOT, *each) for each in found} if forbids else found


def names_a_practice(phrase: Phrase) -> bool:
    return phrase in _CHORES or not _PRACTICES.isdisjoint(phrase)


def telling_terms(phrase: Phrase) -> Phrase:
    return tuple(term for term in phrase if term not in _ROUTINE) or phrase
