"""Finding the stores that a repository has already, and the settings file that names them."""

import json
import posixpath
import re
from collections import defaultdict

from compound_kb.records import roles
from compound_kb.records.decisions import status
from compound_kb.records.decisions.fields import read_fields
from compound_kb.records.decisions.names import name_of
from compound_kb.records.document import MAX_BYTES, Document
from compound_kb.repo import files, settings
from compound_kb.repo.repository import Repo
from compound_kb.tables.kinds import KINDS

_SAMPLE = 6
_LOG_NAME = re.compile(r"(?i)(^|[/_.-])(adrs?|decisions?)([/_.-]|$)")
_NOT_OURS = re.compile(r"(^|/)(node_modules|vendor|third[_-]party|fixtures|testdata|examples?)/")
_HEAD = f"# Settings for kb. Each has a default.\nformat = {settings.FORMAT}\n"


def settings_text(repo: Repo) -> str:
    """Naming a store turns it on, so one that cantrips has turned off is left out."""
    folders = {kind: store.folder for kind, store in repo.layout.stores.items() if not store.off_by_cantrips}
    if "decision" in folders and not any(repo.path(folders["decision"]).rglob("*.md")):
        folders["decision"] = _decision_log(repo) or folders["decision"]
    tables = (
        f"\n[{KINDS[kind].setting}]\npath = {json.dumps(folder, ensure_ascii=False)}\n"
        for kind, folder in folders.items()
    )
    return _HEAD + "".join(tables)


def is_as_written(text: str) -> bool:
    return bool(re.fullmatch(re.escape(_HEAD) + r'(\n\[\w+\]\npath = ".*"\n)*', text.replace("\r\n", "\n")))


def _decision_log(repo: Repo) -> str:
    """The folder with the most files that read as decisions."""
    folders = defaultdict(list)
    for path in repo.git.names("ls-files", "--cached", "--others", "--exclude-standard"):
        if path.lower().endswith(".md") and "/" in path and not _NOT_OURS.search(path):
            folders[posixpath.dirname(path)].append(path)
    sizes = {}
    for folder, paths in folders.items():
        named_so = bool(_LOG_NAME.search(folder))
        likely = paths if named_so else [path for path in paths if name_of(path)]
        sample = likely[:: len(likely) // _SAMPLE + 1]
        if sample and sum(_is_decision(repo, path, named_so) for path in sample) * 2 >= len(sample):
            sizes[folder] = (named_so, len(likely))
    best = max(sorted(sizes), key=sizes.__getitem__, default="")
    # A log that is split into subfolders is taken whole.
    parent = posixpath.dirname(best)
    return (
        parent
        if _LOG_NAME.search(posixpath.basename(parent)) and not _LOG_NAME.search(posixpath.basename(best))
        else best
    )


def _is_decision(repo: Repo, path: str, in_log_folder: bool) -> bool:
    if repo.relative(path) != path or not repo.path(path).is_file():
        return False
    document = Document((files.read_bytes(repo.path(path), MAX_BYTES) or b"").decode("utf-8", "replace"))
    signs = (status.places(read_fields(document)), roles.find_section(document, "decision"))
    return any(signs) if in_log_folder else all(signs)
