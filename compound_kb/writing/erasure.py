"""Saying so where a generator will erase what we write, and we do not write to its source."""

import re
import sys
from collections.abc import Iterable

from compound_kb.repo import generators, settings
from compound_kb.repo.repository import Repo
from compound_kb.tables.clients import MEMORY_NAMES
from compound_kb.text import printable

_BANNER_LINES = 15
_GENERATED = r"(?:auto(?:matically)?[- ]?|machine[- ])?(?:re)?generated"
_HANDS_OFF = r"(?:do not|don['’]t|never) (?:manually |hand[- ])?(?:edit|modify)"
# A file's word about itself, and not an instruction about other generated files.
_BANNER = re.compile(
    rf"(?i)\bthis (?:file|document) (?:is|was|gets|has been|will be) (?:{_GENERATED}|overwritten|compiled)"
    rf"|\b{_HANDS_OFF} this (?:file|document)"
    rf"|(?:^|[.:!—–|-] )\W*(?:code |file )?{_GENERATED}(?: (?:by|from|with|via)\b| file(?: ?[^\w\s]|$)| ?[,.;—–-])"
    rf"|(?:^|[.:!—–|-] )\W*{_HANDS_OFF}(?: directly| manually| by hand)?(?:\W*$|[.!;]\s| [—–-])"
    r"|@generated\b|<!-- Source: \.?ruler/"
)
_OF_A_PART = re.compile(r"(?i)<!--\W*(?:\S+:)?(?:begin|start)\b|\b(?:this|following) (?:section|block)\b")
# Where a generator keeps its own of a kind; it then owns the agents' folder of them.
_OWN_FOLDERS = {
    "rule": (".rulesync/rules", ".ai-rulez/rules"),
    "skill": (".rulesync/skills", ".ruler/skills", ".ai-rulez/skills"),
}
_OWN_HOOKS = (".rulesync/hooks.json", ".rulesync/hooks.jsonc")


def banner(text: str) -> str:
    """The opening of a file, if that says that the whole of it is generated."""
    lines = []
    for line in [line for line in text.split("\n", 200)[:200] if line.strip()][:_BANNER_LINES]:
        if _OF_A_PART.search(line[:500]) or line.startswith(("## ", "```")):
            break
        if not re.match(r"\s*(?:[-*+]|\d+\.)\s", line):
            lines.append(line[:500].strip())
    return "\n".join(lines) if any(map(_BANNER.search, lines)) else ""


def warnings(repo: Repo, paths: Iterable[str]) -> list[str]:
    """For these files, which kb writes."""
    return list(filter(None, (_warning(repo, path) for path in dict.fromkeys(paths))))


def tell(repo: Repo, paths: Iterable[str]) -> None:
    """For a write with no proposal to carry the warning."""
    for warning in warnings(repo, paths):
        print(printable(f"kb: {warning}."), file=sys.stderr)


def about_hooks(repo: Repo) -> list[str]:
    own = next((name for name in _OWN_HOOKS if repo.path(name).is_file()), "")
    if not own or "kb hook" in generators.head(repo, own):
        return []
    return [f"rulesync replaces the agents' hooks with those of {own}; add kb's there, or run `kb init` after it"]


def _warning(repo: Repo, path: str) -> str:
    layout = repo.layout
    kind = layout.kind_at(path) or ""
    for folder in _OWN_FOLDERS.get(kind, ()):
        if repo.path(folder).is_dir():
            return f"{path} may be erased when the agents' files are next generated; copy it to {folder}"
    is_at_top = path in layout.memory_files
    if kind != "memory" or (is_at_top and layout.memory_sources) or not (said := banner(generators.head(repo, path))):
        return ""
    if is_at_top and any(_is_made_from(repo, said, name) for name in MEMORY_NAMES if repo.relative(name) != path):
        return ""
    cure = (
        f'name a markdown file that it is made from, as `source = "PATH"` under [pointers] in {settings.FILE}'
        if is_at_top
        else "copy the line to its source"
    )
    return f"{path} is generated, so what kb adds there will be erased; {cure}"


def _is_made_from(repo: Repo, said: str, name: str) -> bool:
    """From the other memory file, which gets every line too."""
    text = generators.head(repo, name)
    return bool(text and not banner(text) and re.search(rf"(?<![\w/.-])(?:\./)?{re.escape(name)}(?!\.?\w)", said))
