"""Finding every decision log of a repository, and the one that is nearest to a place.

They are found in git's index, so the tree is never walked, and a clone needs no setting that names them.
"""

import json
import os
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress

from compound_kb.repo import evidence
from compound_kb.repo.location import Location
from compound_kb.repo.log_files import NUMBERED, SUFFIXES, as_one_file, file_of, is_named_as_a_log, reads_as_a_log
from compound_kb.repo.signatures import file_signatures

ADR_DIR = ".adr-dir"
USUAL_FOLDERS = tuple(
    f"{parent}{name}"
    for parent in ("docs/", "doc/", "docs/architecture/", "doc/architecture/", "")
    for name in ("adr", "adrs", "decisions")
)

_CACHE, _VERSION = "logs.json", 2
_ADR = r"(?:.*[-_. ])?m?adrs?"
_LOG_NAME = rf"{_ADR}|(?:.*[-_. ])?(?:{evidence.DECISION})(?:[-_ ]?(?:records?|logs?|d\w?[-_ ]?ar[cq]\w+))?"
_DOCS = r"\.?(?:docs?|[a-z]*umenta\w+|doku|arch|ar[cq]\w+t[eu]\w+|design|github)"
_NOT_OURS = (
    r"(?i)(?:^|/)[._]*(?:node_modules|bower_components|site-packages|vendor(?:ed|s)?|(?:third|3rd)[-_]?party|deps"
    r"|externals?|extern|pods|(?:[^/]*[-_])?(?:fixtures?|templates?|examples?|samples?)|test[-_]?data|tests?|e2e"
    r"|snapshots|mocks|golden|skeletons?|scaffolds?|boilerplates?|cookiecutter[^/]*|[^/]*\{\{[^/]*|skills"
    r"|versioned_docs|i18n|locales|translations|dist)_*(?:/|$)"
)
_OTHER_SERIES = (
    r"_?(?:to-?dos?|tickets?|issues?|tasks?|backlog|bugs|stories|epics|specs?|specifications?|prds?|plans?|planning"
    r"|migrations?|chapters?|posts?|blog|meetings?|minutes|incidents?|post-?mortems?|releases?|brainstorms?)"
)


def found(location: Location) -> list[str]:
    """Those in git, and one that was just begun in the current folder or above it."""
    known = _tracked(location)
    return sorted({*known, *_begun(location, known)})


def current_folder(location: Location) -> str:
    """From the root; empty at the root, and outside the repository."""
    with suppress(OSError):
        return location.relative(os.getcwd()) or ""
    return ""


def holds(folder: str, path: str) -> bool:
    return f"{file_of(path)}/".startswith(f"{folder}/")


def is_one_file(log: str) -> bool:
    return log.lower().endswith(SUFFIXES)


def is_named_so(folder: str) -> bool:
    return _is_called(_LOG_NAME, folder)


def package_of(log: str) -> str:
    """The folder that a log is about: `api` for `api/docs/adr`, and empty for the whole repository."""
    *above, _ = log.split("/")
    docs = (at for at, part in enumerate(above) if _is_called(_DOCS, part) or is_named_so(part))
    return "/".join(above[: next(docs, len(above))])


def nearest(logs: Sequence[str], place: str) -> str:
    """The log that holds this place, or else that of the innermost package around it. Of equals, the first."""
    inside = [log for log in logs if holds(log, place)]
    around = [log for log in logs if (package := package_of(log)) and holds(package, place)]
    return max(inside, key=len, default="") or max(around, key=lambda log: len(package_of(log)), default="")


def files_in(location: Location, folder: str) -> list[str]:
    """Those that may be decisions: directly in it, or each in a folder of its own."""

    def inside(parent: str) -> list[str]:
        with suppress(OSError):
            return [f"{parent}/{name}" for name in sorted(os.listdir(os.path.join(location.root, parent)))]
        return []

    paths = inside(folder)
    own_folders = (path for path in paths if "." not in path[-5:] and re.match(NUMBERED, path[len(folder) + 1 :]))
    paths += [page for own in own_folders for page in inside(own) if as_one_file(page) != page]
    return [path for path in paths if path.lower().endswith(SUFFIXES)]


def holds_work(location: Location, folder: str) -> bool:
    """Whether its files are tickets, plans or the like, and no decisions."""
    if _is_called(_ADR, folder):
        return False
    files = evidence.read(location.root, evidence.sample(files_in(location, folder)))
    return evidence.are_work(files)


def among(location: Location, paths: Iterable[str], verdicts: dict[str, bool]) -> list[str]:
    """The logs that these files make. `verdicts` spares reading what was read before, and is brought up to date."""
    by_folder, whole_logs = defaultdict(list), []
    for path in paths:
        by_folder[as_one_file(path).rpartition("/")[0]].append(path)
        whole_logs += [path] if is_named_as_a_log(path) and path.isprintable() else []
    declared = set()
    by_log: dict[str, list[str]] = defaultdict(list)
    for folder, held in by_folder.items():
        if (pointer := posixpath.join(folder, ADR_DIR)) in held:
            held.remove(pointer)
            declared.add(_declared(location, folder))
        if folder and folder.isprintable():
            by_log[_top(folder)] += held
    earlier, logs = dict(verdicts), declared - {""}
    verdicts.clear()
    for log, held in by_log.items():
        if not is_named_so(log):
            if _is_called(_OTHER_SERIES, log):
                continue
            held = [path for path in held if re.match(NUMBERED, path[len(log) + 1 :])]
        if held:
            sample = evidence.sample(held)
            key = "\n".join([log, *file_signatures(location.root, [], sample)])
            verdicts[key] = earlier[key] if key in earlier else _is_log(location, log, sample)
            logs |= {log} if verdicts[key] else set()
    for file in whole_logs:
        if not any(holds(log, file) and is_named_so(log) for log in logs):
            key = "\n".join([file, *file_signatures(location.root, [], [file])])
            verdicts[key] = earlier[key] if key in earlier else _is_whole_log(location, file)
            logs |= {file} if verdicts[key] else set()
    return _ours(location, sorted(logs))


def _is_whole_log(location: Location, file: str) -> bool:
    return any(reads_as_a_log(file, evidence.decoded(start)) for start in evidence.starts(location.root, [file]))


def _is_called(pattern: str, folder: str) -> bool:
    return bool(re.fullmatch(pattern, evidence.folded(folder.rpartition("/")[2])))


def _top(folder: str) -> str:
    """A log that is split into subfolders is taken whole."""
    above = folder
    while above and not is_named_so(above):
        if _is_called(_DOCS, above):
            return folder  # of a package that happens to be called `decisions`
        above = above.rpartition("/")[0]
    return above or folder


def _is_log(location: Location, folder: str, sample: list[str]) -> bool:
    files = evidence.read(location.root, sample)
    sample = list(map(as_one_file, sample))
    called_so = [path for path in sample if re.search(r"(?i)(?<![a-z])adr[-_ a-z]*\d[^/]*$", path)]
    if evidence.are_decisions(files) or len(called_so) * 2 > len(sample):
        return True
    if not is_named_so(folder) or evidence.are_work(files):
        return False
    # The name says much, so little more is asked. Among source code, it may be a module's name.
    is_among_docs = any(_is_called(_DOCS, part) for part in folder.split("/")[:-1])
    numbered = [path for path in sample if re.match(NUMBERED, path.rpartition("/")[2])]
    if not sample or (len(numbered) * 2 > len(sample) and (is_among_docs or _is_called(_ADR, folder))):
        return is_among_docs or bool(sample)
    return bool(files) and sum(bool(each.roles & {"decision", "status"}) for each in files) * 2 >= len(files)


def _declared(location: Location, package: str) -> str:
    """The log that a package names in adr-tools' file."""
    pointer = location.relative(posixpath.join(package, ADR_DIR))
    with suppress(OSError, ValueError), open(os.path.join(location.root, pointer or ""), encoding="utf-8-sig") as file:
        written = file.read(1000).strip().replace("\\", "/")
        if package and written and written.isprintable():
            return location.relative(posixpath.join(package, written)) or ""
    return ""


def _ours(location: Location, logs: list[str]) -> list[str]:
    """Git's `linguist-vendored` attribute has the last word, either way."""
    if not logs:
        return []
    from compound_kb.repo.git import Git

    asked = os.fsencode("".join(f"{log}\0" if is_one_file(log) else f"{log}/1.md\0" for log in logs))
    said = Git(location.root).output("check-attr", "-z", "--stdin", "linguist-vendored", stdin=asked).split(b"\0")
    return [
        log
        for log, value in zip(logs, said[2::3], strict=True)
        if value in (b"unset", b"false") or (value == b"unspecified" and not re.search(_NOT_OURS, log))
    ]


def listed(location: Location, *options: str) -> list[str]:
    """The files in git that may belong to a log."""
    from compound_kb.repo.git import Git

    wanted = [*(f":(icase)*{suffix}" for suffix in SUFFIXES), f"*/{ADR_DIR}", ":(exclude)docs/solutions/"]
    names = Git(location.root).output("--no-literal-pathspecs", "ls-files", "-z", "--cached", *options, "--", *wanted)
    return list(dict.fromkeys(os.fsdecode(names).split("\0")[:-1]))


def _tracked(location: Location) -> list[str]:
    try:
        stat = os.stat(
            os.path.join(location.root, os.environ.get("GIT_INDEX_FILE") or os.path.join(location.git_dir, "index"))
        )
    except OSError:
        return []
    key, cache = [stat.st_ino, stat.st_size, stat.st_mtime_ns], location.worktree_state(_CACHE)
    verdicts = {}
    with suppress(OSError, ValueError, LookupError, TypeError), open(cache, "rb") as file:
        kept = json.load(file)
        if kept["version"] == _VERSION:
            if kept["key"] == key:
                return list(map(str, kept["logs"]))
            verdicts = dict(kept["verdicts"])
    logs = among(location, listed(location), verdicts)
    with suppress(OSError):  # one that is cut short is no JSON, and so is made again
        os.makedirs(os.path.dirname(cache), exist_ok=True)
        with open(cache, "w", encoding="utf-8") as written:
            json.dump({"version": _VERSION, "key": key, "logs": logs, "verdicts": verdicts}, written)
    return logs


def _begun(location: Location, known: list[str]) -> list[str]:
    paths, package = [], current_folder(location)
    while package:
        usual = (f"{package}/{name}" for name in USUAL_FOLDERS)
        for folder in [package, *usual] if is_named_so(package) else usual:
            paths += [] if folder in known or location.relative(folder) != folder else files_in(location, folder)
        if _declared(location, package) not in ("", *known):
            paths.append(f"{package}/{ADR_DIR}")
        package = package.rpartition("/")[0]
    if not paths:
        return []
    from compound_kb.repo.git import Git

    # Git lists nothing that is ignored or lies in a submodule.
    return among(location, Git(location.root).names("ls-files", "--others", "--exclude-standard", "--", *paths), {})
