"""Whether an order says what a memory file or a rule says already. If the user had to give it, that line failed."""

import re
from functools import cached_property

from compound_kb.ladder.observation import Observation
from compound_kb.ladder.track import added_in
from compound_kb.records import imports, lineage, loaded, memory
from compound_kb.records.document import Document
from compound_kb.records.record import Facets, Record
from compound_kb.repeats import orders, phrases
from compound_kb.repeats.orders import Order
from compound_kb.repo.repository import Repo
from compound_kb.search.index import Index
from compound_kb.search.similarity import Corpus, Words
from compound_kb.search.stance import Stance
from compound_kb.search.terms import terms
from compound_kb.search.usage import SAID_AGAIN
from compound_kb.search.views import WorkingView
from compound_kb.tables.clients import CLIENTS
from compound_kb.tables.kinds import INSTRUCTIONS
from compound_kb.transcripts import prose
from compound_kb.transcripts.events import Transcript
from compound_kb.writing.plan import shown
from compound_kb.writing.writers import failures

_CLOSER_LOOK = 3
_LEAST_COVERAGE = 0.75  # of the order, by the line
_LEAST_COSINE = 0.4
_OBLIGES = re.compile(r"(?i)\b(?:must|should|always|never)\b")


class WrittenInstructions:
    def __init__(self, repo: Repo, index: Index) -> None:
        self._repo, self._index = repo, index
        self._corpus = Corpus(index, INSTRUCTIONS)
        self._days: dict[str, str] = {}
        self._is_held: dict[str, bool] = {}

    def saying(self, order: Order) -> Record | None:
        """A line that holds most of the order, is mostly about that, and takes the same side."""
        said = set(terms(order.words))
        if not len(self._corpus) or 2 * sum(map(self._is_stored, said)) <= len(said) or not phrases.of(order):
            return None
        words, stance = Words.of(Facets(title=order.words)), Stance.of(order.words)
        for other in self._corpus.nearest(words)[:_CLOSER_LOOK]:
            line = other.record.title
            shared = said.intersection(other.words.title)
            is_close = other.score >= _LEAST_COSINE and self._corpus.coverage(words.title, shared) >= _LEAST_COVERAGE
            is_enough = len(shared) > 1 or order.terms[0] in ("use", orders.NOT)
            is_its_point = order.is_lasting or _has_the_point_of(line, said)
            if is_close and is_enough and is_its_point and instructs(line) and _agree(stance, Stance.of(line)):
                return other.record
        return None

    def personal_file_with(self, order: Order) -> str:
        """The user's own memory file that holds most of the order. Its line is not named, since a report is shared."""
        said, stance = set(terms(order.words)), Stance.of(order.words)
        for line in self._preferences:
            shared = said.intersection(terms(line.title))
            if shared and len(shared) >= _LEAST_COVERAGE * len(said) and _agree(stance, Stance.of(line.title)):
                return line.file
        return ""

    def said_again_in(self, transcript: Transcript) -> set[Observation]:
        """Dates cannot order one day, so only what was said on a later day than the line's counts."""
        found: set[Observation] = set()
        if transcript.automated or not len(self._corpus):
            return found
        for event in (each for each in transcript.events if each.role == "human"):
            given = (order for sentence in orders.sentences_in(event.text) for order in orders.orders_in(sentence))
            for record in filter(None, map(self.saying, given)):
                day = transcript.day_of(event)
                if day > self._day_of(record) and transcript.conversation not in failures.teachers(self._repo, record):
                    found.add(Observation(SAID_AGAIN, lineage.root_of(self._view.catalog, record).path, day))
        return found

    def _is_stored(self, term: str) -> bool:
        """Most orders are about something else altogether, and this spares them the search."""
        if term not in self._is_held:
            self._is_held[term] = self._index.has_term(term)
        return self._is_held[term]

    def _day_of(self, record: Record) -> str:
        """One that has no date and is not committed may be a minute old."""
        if record.path not in self._days:
            self._days[record.path] = record.date or added_in(self._repo, record).partition(" ")[2] or "9999"
        return self._days[record.path]

    @cached_property
    def _preferences(self) -> list[Record]:
        files = dict.fromkeys(file for client in CLIENTS for file in loaded.personal(client))
        lines = (line for file in files for line, _ in memory.read(shown(file), "", Document(imports.text_of(file))))
        return [line for line in lines if line.live and instructs(line.title)]

    @cached_property
    def _view(self) -> WorkingView:
        return WorkingView(self._repo)


def _agree(order: Stance, line: Stance) -> bool:
    """Stricter than the gate, which can ask when it is in doubt."""
    only_opposed = set(line.opposed) - set(line.favoured)
    return not order.contradictions(line) and only_opposed.isdisjoint(order.favoured)


def _has_the_point_of(line: str, said: set[str]) -> bool:
    """Half of one of its clauses. To ask for a thing is not to repeat a line on when or how it is done."""
    sentences = list(prose.sentences(line))
    clauses = [*sentences, *(order.words for sentence in sentences for order in orders.orders_in(sentence))]
    return any(each and 2 * len(each & said) >= len(each) for each in (set(terms(text)) for text in clauses))


def instructs(line: str) -> bool:
    """A memory file also describes the project, and to name a part of it is to repeat nothing."""
    return any(any(orders.orders_in(sentence)) for sentence in prose.sentences(line)) or bool(_OBLIGES.search(line))
