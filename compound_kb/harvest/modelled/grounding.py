"""What a conversation bears out: who said which words, and which commands passed."""

import re

from compound_kb.harvest.modelled.parts import PROSE_ROLES, Part
from compound_kb.harvest.tool_words import ToolWords
from compound_kb.records.candidate import Candidate
from compound_kb.text import plain_words
from compound_kb.transcripts.events import Event

_ELLIPSIS = r"\[… \d+ characters left out …\]|\.{3,}|…"
_SHORTEST_QUOTE_BYTES = 8  # anything shorter occurs in every conversation
_LIFTED_SHARE = 0.7


class Witness:
    """Compares words without case, spacing or punctuation, which a model changes when it quotes."""

    def __init__(self, part: Part, root: str) -> None:
        self._root = root
        self._events = [*part.earlier, *part.new]
        self.tool_words = ToolWords(self._events)
        self._first_new = len(part.earlier)
        self._words = [self._plain(" ".join([each.command, *each.paths, each.text])) for each in self._events]
        written = (each.text if each.role in PROSE_ROLES else each.command for each in self._events)
        self._written = "\n".join(map(self._plain, written))
        self._printed = "\n".join(self._plain(each.text) for each in self._events if each.role not in PROSE_ROLES)

    def contains(self, quote: str) -> bool:
        return bool(self._places(quote))

    def sources(self, quotes: list[str], *, only_new: bool = False) -> list[Event]:
        """The events that contain any of these quotes, leaving out quotes too short to prove anything."""
        return [self._events[index] for index in self._telling(quotes) if not only_new or index >= self._first_new]

    def is_lifted(self, text: str) -> bool:
        """Whether these are mostly words that a tool printed and nobody wrote, or contain an echo of a tool."""
        words = self._plain(text).split()
        runs = [" ".join(words[start : start + 3]) for start in range(len(words) - 2)]
        lifted = sum(run in self._printed and run not in self._written for run in runs)
        return lifted > len(runs) * _LIFTED_SHARE or self.tool_words.found_in(text)

    def saw_it_work(self, solution: Candidate) -> bool:
        """Whether the command that failed, or the one that `verify` names, passed after a change."""
        places = self._telling(solution.symptoms) or self._telling(solution.evidence)
        if not places:
            return False
        trouble = self._events[places[0]]
        failing = self._plain(trouble.command) if trouble.failed else ""
        checks = [failing, *map(self._plain, re.findall("`([^`]+)`", solution.verify))]
        verify = self._plain(solution.verify)
        changed = False
        for event in self._events[places[0] + 1 :]:
            command = self._plain(event.command)
            if event.role == "command" and not event.failed:
                is_the_check = _within(command, verify) or any(_within(check, command) for check in checks)
                # A different command may be the fix itself: a flag, a variable, another tool.
                if is_the_check and (changed or (failing and command != failing)):
                    return True
            changed = changed or event.role in ("edit", "human") or (event.role == "command" and command != failing)
        return False

    def _telling(self, quotes: list[str]) -> list[int]:
        long_enough = [
            quote
            for quote in quotes
            if any(len(piece.encode()) >= _SHORTEST_QUOTE_BYTES for piece in self._pieces(quote))
        ]
        return sorted({index for quote in long_enough for index in self._places(quote)})

    def _places(self, quote: str) -> list[int]:
        pieces = self._pieces(quote)
        return [index for index, words in enumerate(self._words) if pieces and _in_order(pieces, words)]

    def _pieces(self, quote: str) -> list[str]:
        return [piece for piece in map(self._plain, re.split(_ELLIPSIS, quote)) if piece]

    def _plain(self, text: str) -> str:
        # A candidate has lost the root from its paths, and may have kept the JSON escapes that the model read.
        return plain_words(re.sub(r"(?<!\\)\\+[nt]", " ", re.sub('["“”‘`]', "", text.replace(f"{self._root}/", ""))))


def _within(words: str, text: str) -> bool:
    return bool(words) and f" {words} " in f" {text} "


def _in_order(pieces: list[str], words: str) -> bool:
    position = 0
    for piece in pieces:
        position = words.find(piece, position)
        if position < 0:
            return False
        position += len(piece)
    return True
