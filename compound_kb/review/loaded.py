"""How much of the repository each agent reads at the start of every session."""

import posixpath
import re

from compound_kb.records.document import Document
from compound_kb.review.model import Load
from compound_kb.search.views import View

CODEX = "Codex"
_IMPORT_HOPS = 4
_IMPORT = re.compile(r"(?<!\S)@([\w./-]*\w)")


def changes(before: View, now: View) -> list[Load]:
    sizes = (("Claude Code", _claude), (CODEX, _codex))
    loads = (Load(agent, size(before), size(now)) for agent, size in sizes)
    return [load for load in loads if load.before != load.after]


def _text(view: View, name: str) -> bytes:
    """With the same line endings in every checkout. A commit does not follow links, so the working tree's are used."""
    target = view.repo.relative(name)
    content = target and view.exists(name) and (view.content(name) or view.content(target))
    return (content or b"").replace(b"\r\n", b"\n")


def _codex(view: View) -> int:
    return len(_text(view, "AGENTS.md"))


def _claude(view: View) -> int:
    rules = [r.path for r in view.catalog.of_kind("rule") if r.path.startswith(".claude/rules/") and not r.paths]
    waiting = ["CLAUDE.md", ".claude/CLAUDE.md", *rules]
    sizes: dict[str, int] = {}
    for _ in range(_IMPORT_HOPS + 1):
        texts = {name: _text(view, name) for name in waiting if name not in sizes}
        sizes |= {name: len(text) for name, text in texts.items()}
        waiting = [target for name, text in texts.items() for target in _imports(name, text)]
    return sum(sizes.values())


def _imports(name: str, text: bytes) -> list[str]:
    lines = (re.sub(r"`[^`]*`", "", line.text) for line in Document(text.decode(errors="replace")).lines if line.prose)
    written = (target for line in lines for target in _IMPORT.findall(line) if not target.startswith("/"))
    targets = (posixpath.normpath(posixpath.join(posixpath.dirname(name), target)) for target in written)
    return [target for target in targets if not target.startswith("../")]
