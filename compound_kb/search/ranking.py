"""`kb search`: the records that best match a query, each with a snippet."""

from __future__ import annotations

import re

from compound_kb.search import advice, relevance
from compound_kb.search.index import Index
from compound_kb.search.recall import by_error
from compound_kb.search.terms import terms
from compound_kb.search.usage import Usage
from compound_kb.tables.kinds import status_today
from compound_kb.text import one_line, printable, shorten

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

MAX_QUERY_TERMS = 40
_SHARE_OF_BEST = 0.4  # below it, a result shares only a word or two with a long query
_DISCOUNT = 0.5
_SNIPPET_LENGTH = 150


def search(index: Index, query: str, kinds: Sequence[str], limit: int) -> list[dict[str, Any]]:
    wanted = list(dict.fromkeys(terms(query)))[:MAX_QUERY_TERMS]
    fits = relevance.ranked(index, wanted, kinds, limit + 10, live_only=False)
    exact = {key for key, _ in by_error(index, query)}
    scored = [(fit.key, fit.depth * (1 + (fit.key in exact))) for fit in fits] or _literally(index, query, kinds, limit)
    usage = Usage(index.location)
    results: dict[str, dict[str, Any]] = {}
    for key, score in scored:
        if score < scored[0][1] * _SHARE_OF_BEST:
            continue
        live, text = index.rows("select live, text from kinds join texts using (id) where id = ?", key)[0]
        fields = index.fields(key)
        fields["status"] = status_today(fields)
        result = {name: fields[name] for name in ("path", "kind", "title", "status", "origin")}
        result["written_status"] = fields["written_status"] or None
        # One line of a memory file is all title, and the agent has loaded it anyway.
        discount = _DISCOUNT if not live or "#" in result["path"] else 1
        result["score"] = round(score * discount * advice.priority(fields, usage), 3)
        same_line_in_two_files = "#" in result["path"] and result["title"]
        results.setdefault(same_line_in_two_files or result["path"], result | {"text": text})
    best = sorted(results.values(), key=lambda result: -result["score"])[:limit]
    for result in best:
        result["snippet"] = _snippet(result.pop("text"), result["title"], query, set(wanted))
    return best


def _literally(index: Index, query: str, kinds: Sequence[str], limit: int) -> list[tuple[int, float]]:
    """For what is no term: a small word, a number, or the middle of a name."""
    if not query.strip() or len(query.split()) > 3:
        return []
    pattern = re.sub("['’]", "_", re.sub(r"[\\%_]", r"\\\g<0>", printable(query).strip()[:200]))
    return index.rows(
        f"""select id, 1.0 from texts join kinds using (id)
            where kind in ({", ".join("?" * len(kinds))}) and text like ? escape '\\' limit ?""",
        *(*kinds, f"%{pattern}%", limit),
    )


def _snippet(text: str, title: str, query: str, wanted: set[str]) -> str:
    """The line that holds most of the query, cut around its first match."""
    clues = [term[:-1] if term.endswith("i") else term for term in wanted] or [query.strip().lower()]
    lines = [line for line in text.splitlines()[:400] if len(line) > 3 and line != title and line[0] != "#"]
    best = max(lines, key=lambda line: sum(map(line.lower().__contains__, clues)), default="")
    line = one_line(printable(best)).lstrip("-*> ")
    first = min((position for position in map(line.lower().find, clues) if position >= 0), default=0)
    if first > _SNIPPET_LENGTH // 2:
        line = "…" + line[line.find(" ", first - _SNIPPET_LENGTH // 3, first) + 1 or first :]
    return shorten(line, _SNIPPET_LENGTH)
