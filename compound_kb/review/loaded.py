"""How much of the repository each agent reads at the start of every session."""

import posixpath

from compound_kb.records import imports
from compound_kb.review.model import Load
from compound_kb.search.views import View
from compound_kb.tables.clients import BY_NAME, CLIENTS, Client

CODEX = BY_NAME["codex"].title


def changes(before: View, now: View) -> list[Load]:
    # Of the clients that load the same files, the first stands for all.
    readers: dict[object, Client] = {}
    for client in CLIENTS:
        readers.setdefault((client.memory_files, client.rules), client)
    loads = (Load(client.title, _size(before, client), _size(now, client)) for client in readers.values())
    return [load for load in loads if load.before != load.after]


def _text(view: View, name: str) -> bytes:
    """With the same line endings in every checkout. A commit does not follow links, so the working tree's are used."""
    target = view.repo.relative(name)
    content = target and view.exists(name) and (view.content(name) or view.content(target))
    return (content or b"").replace(b"\r\n", b"\n")


def _size(view: View, client: Client) -> int:
    waiting = list(client.memory_files)
    if client.rules:
        for_every_path = (rule.path for rule in view.catalog.of_kind("rule") if not rule.paths)
        waiting += [path for path in for_every_path if path.startswith(f"{client.rules.folder}/")]
    sizes: dict[str, int] = {}
    for _ in range(imports.HOPS + 1 if client.follows_imports else 1):
        texts = {name: _text(view, name) for name in waiting if name not in sizes}
        sizes |= {name: len(text) for name, text in texts.items()}
        waiting = [target for name, text in texts.items() for target in _imports(name, text)]
    return sum(sizes.values())


def _imports(name: str, text: bytes) -> list[str]:
    written = (target for target in imports.written_in(text.decode(errors="replace")) if not target.startswith("/"))
    targets = (posixpath.normpath(posixpath.join(posixpath.dirname(name), target)) for target in written)
    return [target for target in targets if not target.startswith("../")]
