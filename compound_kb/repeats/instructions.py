"""What the user keeps having to say: orders that share a phrase across conversations."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from compound_kb.repeats import orders, phrases
from compound_kb.repeats.history import Turn
from compound_kb.repeats.orders import Order
from compound_kb.repeats.phrases import Phrase
from compound_kb.repeats.repeat import MAX_EVIDENCE
from compound_kb.text import plain_words

MAX_LISTED = 10
_LATEST_TURNS = 10_000  # months of work, and two seconds of reading
_FEWEST_CONVERSATIONS = 3
_FEWEST_FOR_A_WORD = 5  # any word turns up in a few orders by chance
_LEAST_WORTH = 2.0
_PRACTICE_BONUS = 1.5
_USUAL = 0.3  # the share of the other conversations from which a term helps to make a saying clear
_NEEDS_CONTEXT = re.compile(r"(?i)\b(?:it|this|that|these|those|them|above|below|here)\b|\d\b")


class Saying(NamedTuple):
    turn: Turn
    order: Order


class Instruction(NamedTuple):
    phrase: Phrase
    sayings: list[Saying]  # one from each conversation, the clearest first

    @property
    def words(self) -> str:
        return self.sayings[0].order.words

    @property
    def quoted(self) -> list[Saying]:
        """Those that differ, since one sentence five times over shows little."""
        distinct: dict[str, Saying] = {}
        for saying in self.sayings:
            distinct.setdefault(plain_words(saying.order.sentence), saying)
        return list(distinct.values())[:MAX_EVIDENCE]


def find(turns: Sequence[Turn]) -> list[Instruction]:
    """The most worthwhile first."""
    sayings, mentions = _read(turns[-_LATEST_TURNS:])
    by_phrase = _by_phrase(sayings)
    ordered = _conversations_by_term(sayings)
    # A subject of the project comes up in questions and reports too; the words of an instruction, mostly in orders.
    in_orders = {term: min(count / max(mentions[term], 1), 1) for term, count in ordered.items()}
    worth = {phrase: _worth(phrase, said, in_orders) for phrase, said in by_phrase.items()}
    found: list[Instruction] = []
    taken: set[Saying] = set()
    for phrase in sorted(worth, key=lambda each: (-worth[each], each)):
        if worth[phrase] < _LEAST_WORTH or len(found) == MAX_LISTED:
            break
        left = [each for each in by_phrase[phrase] if each not in taken]
        if 2 * len(left) > len(by_phrase[phrase]) and _worth(phrase, left, in_orders) >= _LEAST_WORTH:
            found.append(Instruction(phrase, _clearest_first(left)))
            taken.update(left)
    return found


def _read(turns: Iterable[Turn]) -> tuple[list[Saying], Counter[str]]:
    """Every order, and in how many conversations each term was used at all."""
    sayings: list[Saying] = []
    used: dict[str, set[str]] = defaultdict(set)
    for turn in turns:
        for sentence in orders.sentences_in(turn.text):
            used[turn.conversation].update(orders.terms_in(sentence))
            sayings += [Saying(turn, order) for order in orders.orders_in(sentence)]
    return sayings, Counter(term for each in used.values() for term in each)


def _by_phrase(sayings: Sequence[Saying]) -> dict[Phrase, list[Saying]]:
    times = Counter(phrase for each in sayings for phrase in phrases.of(each.order))
    found = defaultdict(list)
    for saying in sayings:
        for phrase in phrases.of(saying.order):
            if times[phrase] >= _FEWEST_CONVERSATIONS:
                found[phrase].append(saying)
    return found


def _worth(phrase: Phrase, sayings: Sequence[Saying], in_orders: dict[str, float]) -> float:
    """About the number of conversations in which the phrase was the gist of an order."""
    weights: dict[str, float] = defaultdict(float)
    for turn, order in sayings:
        share = min((len(phrase) + 1) / len(order.terms), 1)
        weights[turn.conversation] = max(weights[turn.conversation], share * (2 if order.is_lasting else 1))
    is_practice = phrases.names_a_practice(phrase)
    if len(weights) < (_FEWEST_CONVERSATIONS if is_practice or len(phrase) > 1 else _FEWEST_FOR_A_WORD):
        return 0
    particular = max(in_orders[term] for term in phrases.telling_terms(phrase))
    return sum(weights.values()) * particular * (_PRACTICE_BONUS if is_practice else 1)


def _clearest_first(sayings: Sequence[Saying]) -> list[Saying]:
    """The clearest has the most of what the others say, and the least besides."""
    shared = _conversations_by_term(sayings)
    others = max(len({each.turn.conversation for each in sayings}) - 1, 1)

    def clarity(saying: Saying) -> tuple[float, int]:
        order = saying.order
        score = sum((shared[term] - 1) / others - _USUAL for term in dict.fromkeys(order.terms))
        if order.is_lasting:
            score += _USUAL
        if _NEEDS_CONTEXT.search(order.words):
            score -= _USUAL
        return round(score, 6), -len(order.sentence)

    best: dict[str, Saying] = {}
    for saying in sorted(sayings, key=clarity, reverse=True):
        best.setdefault(saying.turn.conversation, saying)
    return list(best.values())


def _conversations_by_term(sayings: Sequence[Saying]) -> Counter[str]:
    uses = {(each.turn.conversation, term) for each in sayings for term in each.order.terms}
    return Counter(term for _, term in uses)
