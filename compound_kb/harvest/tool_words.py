"""Keeping what only a tool printed out of the parts of a lesson that agents are told.

A pointer is made of a title, an area, tags and `applies_when`. A promotion adds the fix, the prevention and the paths.
Symptoms, the problem and the cause may quote a tool freely: they stay in the record.
"""

import os
import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from itertools import filterfalse
from typing import Any

from compound_kb.records.candidate import Candidate
from compound_kb.text import plain_words
from compound_kb.transcripts.events import Event

RUN_WORDS = 6
_SHORTEST_PHRASE = 3  # fewer words are a name
_OUTPUTS_IN_A_BATCH = 30
_ADVICE = ("text", "fix", "decision", "fix_rule")
_LISTED_ADVICE = ("steps", "prevention")
_SENTENCE_END = re.compile(r"(?<=[.!?]\s)|(?<=\n)")
_ADVISES = re.compile(r"(?i)\b(?:use|run|prefer|never|avoid)\b")


class ToolWords:
    """Words are a tool's if it printed them before the agent said them, and no person or command line holds them."""

    def __init__(self, events: Sequence[Event]) -> None:
        self._events = events

    def has_run(self, text: str) -> bool:
        """Whether a sentence's worth of it is a tool's, however much else it says."""
        words = plain_words(text).split()
        runs = (words[start : start + RUN_WORDS] for start in range(len(words) - RUN_WORDS + 1))
        return any(map(self._is_printed, runs))

    def found_in(self, text: str) -> bool:
        """Like `has_run`, and also true of a shorter phrase that is wholly a tool's."""
        words = plain_words(text).split()
        return self._is_printed(words) if _SHORTEST_PHRASE <= len(words) < RUN_WORDS else self.has_run(text)

    def in_advice(self, candidate: Candidate) -> bool:
        return self._advice(candidate) != {name: getattr(candidate, name) for name in (*_ADVICE, *_LISTED_ADVICE)}

    def removed_from(self, candidate: Candidate, root: str) -> Candidate | None:
        """None if the candidate cannot stand without them."""
        paths = [path for path in candidate.paths if not self.found_in(path) or _is_there(root, path)]
        if self.has_run(candidate.title) or (
            candidate.kind in ("rule", "convention") and candidate.paths and not paths
        ):
            return None
        # A guard is drafted from the commands that a cause advises, too.
        cause = _SENTENCE_END.split(candidate.root_cause)
        return replace(
            candidate,
            paths=paths,
            area="" if self.found_in(candidate.area) else candidate.area,
            root_cause="".join(each for each in cause if not (_ADVISES.search(each) and self.found_in(each))).strip(),
            applies_when=list(filterfalse(self.found_in, candidate.applies_when)),
            tags=list(filterfalse(self.found_in, candidate.tags)),
            **self._advice(candidate),
        )

    def _advice(self, candidate: Candidate) -> dict[str, Any]:
        listed = {name: list(filter(None, map(self._own, getattr(candidate, name)))) for name in _LISTED_ADVICE}
        return listed | {name: self._own(getattr(candidate, name)) for name in _ADVICE}

    def _own(self, text: str) -> str:
        kept = "".join(sentence for sentence in _SENTENCE_END.split(text) if not self.found_in(sentence))
        return "" if self.has_run(kept) else kept.strip()  # a run may span sentences

    def _is_printed(self, words: list[str]) -> bool:
        phrase = f" {' '.join(words)} "
        wanted = set(words)
        if not any(phrase in text for held, text in self._outputs if wanted <= held) or phrase in self._typed:
            return False
        return next((role for role, said in self._said if phrase in said), "") == "command"

    @cached_property
    def _said(self) -> list[tuple[str, str]]:
        return [
            (each.role, f" {plain_words(each.text)} ") for each in self._events if each.role in ("command", "agent")
        ]

    @cached_property
    def _outputs(self) -> list[tuple[set[str], str]]:
        return _batches(tuple(dict.fromkeys(event.text for event in self._events if event.role == "command")))

    @cached_property
    def _typed(self) -> str:
        typed = (
            [each.command, *each.paths, each.text if each.role in ("human", "note") else ""] for each in self._events
        )
        return "\n".join(f" {plain_words(' '.join(parts))} " for parts in typed)


@lru_cache(maxsize=1)  # the extractor and then the pipeline ask about the same conversation
def _batches(texts: tuple[str, ...]) -> list[tuple[set[str], str]]:
    """Each batch's words and its plain text, so that a phrase is sought only where all its words are."""
    starts = range(0, len(texts), _OUTPUTS_IN_A_BATCH)
    batches = (plain_words(" ".join(texts[start : start + _OUTPUTS_IN_A_BATCH])) for start in starts)
    return [(set(plain.split()), f" {plain} ") for plain in batches]


def _is_there(root: str, path: str) -> bool:
    return not os.path.isabs(path) and ".." not in path and os.path.exists(os.path.join(root, path.rstrip("/*")))
