"""Of the files that a record declares or cites, those that it is about. This is worked out once, for the index."""

import posixpath
import re
from collections.abc import Iterator

from compound_kb.records import globs
from compound_kb.records.record import Parsed
from compound_kb.search.schema import ABOUT, IN_SCOPE, NAMED, TOPIC
from compound_kb.search.terms import terms

_FEW_FILES = 3
_MANY_DECLARED = 8
_OFTEN = 3  # mentions
_LEADING_SHARE = 0.25  # of all its mentions of files

# Work of every sort passes through these, so touching one says nothing of the task.
_EVERYDAY = re.compile(
    r"(?i)(^|/)((readme|changelog|contributing|license|claude|agents|gemini|todo)(\.\w+)*|[\w.-]*[.-]lock(\.\w+)?"
    r"|(package|composer|deno|tsconfig|settings)(\.\w+)?\.json|(cargo|pyproject|\.?mise)\.toml|go\.(mod|sum)|pom\.xml"
    r"|requirements[\w-]*\.txt|setup\.(py|cfg)|gemfile|makefile|build\.gradle(\.kts)?|pubspec\.yaml|mix\.exs"
    r"|__init__\.py|\.gitignore|\.env(\.\w+)?)$"
)
_PROSE = re.compile(r"(?i)\.(mdx?|rst|adoc|txt)$")
_TEST = re.compile(r"(?i)(^|/)(tests?|__tests__|specs?|testdata|fixtures)/|(^|[/_.-])(tests?|spec)[_.-][^/]*$")
_SOURCE_ENDING = (
    r"[cm]?[jt]sx?|py|rb|go|rs|java|kt|swift|php|cs|[ch]|[ch]pp|cc|exs?|scala|dart|vue|svelte|md|json|ya?ml"
)
# Names that say where code is kept, and not what it does.
_CONTAINERS = """src source lib libs app apps pkg packages crates services modules internal cmd core common shared util
    utils helpers test tests spec doc docs main index mod init page layout route server client backend frontend web api
    components scripts config types"""
_PACKAGE = r"^(?:apps|packages|crates|services|cmd)/[^/]+"


def is_test(path: str) -> bool:
    return bool(_TEST.search(path))


def is_prose(path: str) -> bool:
    return bool(_PROSE.search(path))


def is_everyday(path: str) -> bool:
    return bool(_EVERYDAY.search(path))


def places(parsed: Parsed) -> Iterator[tuple[str, str, bool, int]]:
    """The rows of the index: where a pattern starts, the pattern, whether it is declared, and how close the tie is."""
    record = parsed.record
    if not record.paths and not record.cited:
        return
    headline = f"{record.title}\n{record.when}"
    for glob in record.paths:
        if pattern := globs.pattern(glob):
            yield globs.fixed_start(glob), pattern, True, _declared_tie(glob, headline, len(record.paths))
    for file, tie in _cited_ties(parsed, headline):
        if file not in record.paths:
            yield file, f"^{re.escape(file)}$", False, tie


def _declared_tie(glob: str, headline: str, declared: int) -> int:
    if _spells(headline, glob):
        return NAMED
    if is_everyday(glob):
        return IN_SCOPE
    is_file = "*" not in glob and "." in posixpath.basename(glob)
    own = _own_words(glob) if is_file else _telling(re.sub(_PACKAGE, "", glob))
    if own and own <= set(terms(headline)):
        return TOPIC
    return ABOUT if (own or is_file) and declared <= _MANY_DECLARED else IN_SCOPE


def _cited_ties(parsed: Parsed, headline: str) -> Iterator[tuple[str, int]]:
    record, facets = parsed
    story = f"{facets.problem}\n{facets.remedy}"
    # A note with no sections of its own is all story.
    whole = f"{facets.head}\n{story}\n{facets.rest}"
    story = story if facets.remedy.strip() else whole
    files = [file for file in record.cited if not is_prose(file) and not is_everyday(file)]
    # Beside code, a test is the proof of the fix and not its subject.
    files = [file for file in files if not is_test(file)] or files
    # A path that ends another is the same file, cited from a package's folder.
    files = [file for file in files if not any(other.endswith(f"/{file}") for other in files)]
    names = [posixpath.basename(file) for file in files]
    spelled = {
        file: name if names.count(name) == 1 and _telling(name) else file
        for file, name in zip(files, names, strict=True)
    }
    mentions = {file: whole.count(spelled[file]) for file in files}
    leading = max(_OFTEN, _LEADING_SHARE * sum(mentions.values()))
    headline_terms = set(terms(headline)) if files else set()
    is_focused = len(files) <= _FEW_FILES and not record.paths
    for file in record.cited:
        if _spells(headline, file):
            yield file, NAMED
        elif file in mentions:
            own = _own_words(file)
            # One word in common is chance where a lesson lists every file of a feature.
            if own and own <= headline_terms and (len(own) > 1 or mentions[file] > 1 or is_focused):
                yield file, TOPIC
            elif mentions[file] >= leading or (is_focused and spelled[file] in story):
                yield file, ABOUT


def _spells(headline: str, path: str) -> bool:
    name = posixpath.basename(path)
    return name in headline and bool(re.search(rf"(?<![\w.-]){re.escape(name)}(?![\w-])", headline)) and "." in name


def _own_words(file: str) -> set[str]:
    """What a file is called. One such as `index.ts` goes by its folder's name."""
    folder, name = posixpath.split(file)
    stem = name.lstrip(".").partition(".")[0]
    return _telling(stem) or (
        _telling(posixpath.basename(folder)) if stem in ("index", "mod", "page", "route") else set()
    )


def _telling(glob: str) -> set[str]:
    bare = re.sub(rf"(?<=[.{{,])(?:{_SOURCE_ENDING})(?=$|[,}}])", "", glob)
    return set(terms(bare.replace("_", " "))).difference(terms(_CONTAINERS))
