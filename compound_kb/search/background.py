"""Which words are ordinary, which a small store cannot show. Light enough for the agent hook.

`ordinary.txt` has the words of software work at large, and `tools/fit_words.py` writes it. A harvest adds those in
which this clone's user and tools usually speak.
"""

from __future__ import annotations

import os
from functools import cache

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

FILE = os.path.join(os.path.dirname(__file__), "ordinary.txt")
LOCAL_FILE = "ordinary.txt"
FOREIGN = "*"
_FOREIGN_SHARE = 0.2
_PARTICLES = "的了是我你他这那个吗呢吧啊请把被在和也都就不有要"


class Table:
    """A line for each term, with its shares in thousandths. A search of the text is faster than loading it."""

    def __init__(self, path: str) -> None:
        self.columns = cache(self._columns)
        try:
            with open(path, "rb") as file:
                self._text = file.read()
        except OSError:
            self._text = b""

    def _columns(self, term: str) -> list[str]:
        start = self._text.find(f"\n{term} ".encode(errors="replace"))
        if start < 0:
            return []
        return self._text[start : self._text.find(b"\n", start + 1)].decode(errors="replace").split()[1:]

    def share(self, term: str, column: int = 0) -> float:
        written = "".join(self.columns(term)[column : column + 1])
        return int(written) / 1000 if written.isdecimal() else 0

    @staticmethod
    def written(heading: str, rows: Iterable[Sequence[str | float]]) -> str:
        lines = (" ".join(each if isinstance(each, str) else str(round(each * 1000)) for each in row) for row in rows)
        return "\n".join([heading, *sorted(lines), ""])


@cache
def _shipped() -> Table:
    return Table(FILE)


def share(term: str) -> float:
    """The share of written lessons and decisions, in any project, that hold a term."""
    return _shipped().share(term)


def share_of_messages(term: str) -> float:
    """The same for prompts, or for the output of failed commands if that is higher."""
    return _shipped().share(term, 1)


def without_small_talk(wanted: Sequence[str]) -> list[str]:
    """Without the commonest words of another language, if the text is in one. In English, `die` may be a clue."""
    common = {term for term in wanted if _is_grammar(term) or _shipped().columns(term) == [FOREIGN]}
    is_foreign = len(common) >= max(len(wanted) * _FOREIGN_SHARE, 2)
    return [term for term in wanted if term not in common or (term.isascii() and not is_foreign)]


def _is_grammar(term: str) -> bool:
    """Of a pair of characters: Japanese writes its endings in hiragana, and Chinese has particles."""
    return not term.isascii() and any("ぁ" <= letter <= "ゟ" or letter in _PARTICLES for letter in term)
