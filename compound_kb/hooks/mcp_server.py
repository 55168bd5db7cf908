"""`kb mcp`: the store as tools, for an agent that has no shell or no hooks."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

from compound_kb.errors import KbError
from compound_kb.hooks import retro
from compound_kb.repo.repository import Repo
from compound_kb.search import advice, lookup, ranking
from compound_kb.search.index import Index
from compound_kb.search.views import WorkingView
from compound_kb.tables.kinds import LISTED_KINDS

_MAX_RESULTS = 50
# Without these Codex wants each call approved, which `codex exec` refuses.
_READS = ToolAnnotations(read_only_hint=True, open_world_hint=False)
_ADDS = ToolAnnotations(read_only_hint=False, destructive_hint=False, open_world_hint=False)

server = MCPServer("kb", instructions="The lessons and decisions that this repository has recorded.")


@contextmanager
def _repository() -> Iterator[Repo]:
    """Opened for each call, since files and settings change while the server runs."""
    try:
        yield Repo()
    except (KbError, OSError) as error:
        raise ToolError(str(error)) from None


@server.tool(annotations=_READS)
def search(query: str, kind: str = "", limit: int = 10) -> dict[str, Any]:
    """Find lessons and decisions by words, an error or a file name. Check `status`: superseded ones are history."""
    with _repository() as repo:
        if kind and kind not in LISTED_KINDS:
            raise KbError(f"`{kind}` is no kind. Use one of: {', '.join(LISTED_KINDS)}.")
        kinds = [kind] if kind else LISTED_KINDS
        return {"results": ranking.search(Index(repo, finds_logs=True), query, kinds, min(max(limit, 1), _MAX_RESULTS))}


@server.tool(annotations=_READS)
def show(ref: str) -> dict[str, Any]:
    """Read one record in full, by its path, its slug or a decision's number."""
    with _repository() as repo:
        return lookup.show(WorkingView(repo), ref)


@server.tool(annotations=_READS)
def recall(text: str = "", path: str = "") -> dict[str, Any]:
    """Get the few lessons that fit a task, an error or a file that you are about to change. Usually there are none."""
    with _repository() as repo:
        paths = list(filter(None, [path and repo.relative(path)]))
        return {
            "results": [advice.described(each) for each in advice.chosen(Index(repo, finds_logs=True), text, paths)]
        }


@server.tool(annotations=_ADDS)
def propose(candidates: list[dict[str, Any]]) -> dict[str, Any]:
    """Put lessons in the inbox, for the user to approve. Nothing is written to the repository.

    Each needs `kind` and `title`. A `solution` takes problem, symptoms (errors verbatim), root_cause, fix, verify and
    paths; a `decision` takes context, decision, consequences and reverses; a `convention` is its title alone.
    The reply has their `proposals`, and under `waiting` what was in the inbox already.
    """
    with _repository() as repo:
        proposed, earlier = retro.propose(repo, json.dumps(candidates).encode(), "The list")
        return {"proposals": retro.described(repo, proposed), "waiting": retro.described(repo, earlier)}
