"""Finding pieces of code in a tree or a patch by their words alone, so that a move or a reformat changes nothing."""

import re
import string
from collections import defaultdict
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from typing import NamedTuple

from compound_kb.repo.repository import Repo

Phrase = bytes  # words with one space between them and one at each end

_IN_WORDS = (string.ascii_letters + string.digits + "_").encode()
_SPACED = bytes(byte if byte in _IN_WORDS else ord(" ") for byte in range(256))
_COMMENT = re.compile(rb"\n[ \t]*(?:#+[ \n]|//|/\*|\* |-- |<!--)[^\n]*")
_NOT_CODE = "md mdx mdc rst adoc lock sum snap svg map min.js log csv tsv jsonl ipynb patch diff"
_GENERATED = "min.css bundle.js generated.* gen.* pb.go g.dart"
_VENDORED = (
    "node_modules bower_components vendor third_party third-party site-packages Pods dist .next generated __generated__"
)
_ENDINGS = f"{_NOT_CODE} {_GENERATED}".split()
_CODE = [
    *(f":(exclude,icase)*.{ending}" for ending in _ENDINGS),
    *(f":(exclude,glob)**/{folder}/**" for folder in _VENDORED.split()),
    *(":(exclude)*-lock.*", ":(exclude)*_pb2.py"),
]
TEST_FILE = re.compile(r"(?i)(?<![a-z])(?:tests?|specs?|testdata|fixtures?)(?![a-z])")
_NEXT_PART = re.compile(rb"\n(?=\x01|diff --git )")
_REMOVED, _ADDED = re.compile(rb"\n-(.*)"), re.compile(rb"\n\+(.*)")
_CHUNK = 200_000
_OVERLAP = 2000
# Git's own caches would take more memory than the hook may.
_LIMITS = ("bigFileThreshold=1m", "deltaBaseCacheLimit=4m", "packedGitWindowSize=1m", "packedGitLimit=4m")
_FRUGAL = ("--no-literal-pathspecs", *(word for limit in _LIMITS for word in ("-c", f"core.{limit}")))
_PATCHES = (
    *(*_FRUGAL, "log", "--no-show-signature", "--no-color"),
    *("--format=%x01%H", "--patch", "--unified=0", "--find-renames", "--no-ext-diff", "--no-textconv"),
    "--ignore-submodules",
)
MAIN_LINE = ("--first-parent", "-m")  # a merge counts as all that it brought in


class Patch(NamedTuple):
    """What one commit did to one file."""

    commit: str
    heading: str  # git's line that names the file
    removed: list[bytes]
    added: list[bytes]


def phrase(code: bytes) -> Phrase:
    """Comments are left out: one may well tell of code that is gone."""
    return b" ".join([b"", *_COMMENT.sub(b"", b"\n" + code).translate(_SPACED).split(), b""])


class Finder:
    def __init__(self, phrases: Iterable[Phrase]) -> None:
        self._by_word: dict[bytes, dict[Phrase, frozenset[bytes]]] = defaultdict(dict)
        for each in phrases:
            self._by_word[max(each.split(), key=len)][each] = frozenset(each.split())

    def __bool__(self) -> bool:
        return bool(self._by_word)

    def counts(self, code: bytes) -> dict[Phrase, int]:
        text = phrase(code)
        words = set(text.split())
        sought = (item for word in self._by_word.keys() & words for item in self._by_word[word].items())
        return {each: count for each, needed in sought if needed <= words and (count := text.count(each))}

    def forget(self, found: Phrase) -> None:
        word = max(found.split(), key=len)
        del self._by_word[word][found]
        if not self._by_word[word]:
            del self._by_word[word]


def present(repo: Repo, commit: str, phrases: set[Phrase]) -> set[Phrase]:
    """Those that are somewhere in a commit's code."""
    finder, tail = Finder(phrases), b""
    found: set[Phrase] = set()
    if not finder:
        return found
    whole_text = ("grep", "-I", "-h", "--no-color", "--no-line-number", "--no-column", "--no-recurse-submodules")
    with repo.git.stream(*_FRUGAL, *whole_text, "-e", "", commit, "--", *_CODE) as output:
        while finder and (chunk := output.read(_CHUNK) + output.readline(_CHUNK)):
            for each in finder.counts(tail + chunk):
                found.add(each)
                finder.forget(each)
            tail = chunk[-_OVERLAP:].partition(b"\n")[2]
    return found


def is_vendored(path: str) -> bool:
    return not set(_VENDORED.split()).isdisjoint(path.split("/")[:-1])


def is_code(path: str) -> bool:
    return not is_vendored(path) and not any(fnmatchcase(path.lower(), f"*.{ending}") for ending in _ENDINGS)


def holders(repo: Repo, commit: str, name: str) -> list[str]:
    """The files of a commit's code that have this name in them."""
    asked = ("grep", "-I", "-l", "-z", "-w", "-F", "--no-color", "--no-recurse-submodules", "-e", name, commit)
    listed = repo.git.output(*_FRUGAL, *asked, "--", *_CODE, fine=(0, 1)).decode("utf-8", "replace")
    return [each.removeprefix(f"{commit}:") for each in listed.split("\0") if each]


def is_partial(repo: Repo) -> bool:
    """Reading old patches there would fetch them, one commit at a time."""
    return bool(repo.git.value("config", "--get-regexp", r"^remote\..*\.promisor$", "true"))


def only_grew(repo: Repo, head: str) -> bool:
    """Whether no commit has done more to a file of code than add or move it, so that nothing can be gone."""
    asked = ("--no-literal-pathspecs", "log", "-1", "--format=%H", *MAIN_LINE, "--find-renames=100%")
    return not repo.git.output(*asked, "--diff-filter=MDT", head, "--", *_CODE)


def patches(repo: Repo, *selection: str) -> Iterator[Patch]:
    """From one `git log`, read as it comes: GitPython starts a process for each commit."""
    commit = ""
    for part in _parts(repo, selection):
        opening, _, hunks = part.partition(b"\n@@")
        heading = opening.partition(b"\n")[0].decode("utf-8", "replace")
        if heading.startswith("\x01"):
            commit = heading[1:]
        elif hunks:
            yield Patch(commit, heading, _REMOVED.findall(hunks), _ADDED.findall(hunks))


def _parts(repo: Repo, selection: Iterable[str]) -> Iterator[bytes]:
    """Each commit's id, and each file's diff."""
    rest = b""
    with repo.git.stream(*_PATCHES, *selection, "--", *_CODE) as output:
        while chunk := output.read(_CHUNK):
            *whole, rest = _NEXT_PART.split(rest + chunk)
            yield from whole
    yield rest
