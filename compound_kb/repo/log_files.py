"""The names of the files that hold decisions."""

import re

ASCIIDOC = (".adoc", ".asciidoc")
SUFFIXES = (".md", ".rst", *ASCIIDOC)
_PAGES = ("readme", "index", "_index", "adr", "decision", "record")  # what a decision is called in a folder of its own
NUMBERED = r"(?:[A-Za-z]+[-_ ]){0,3}?[A-Za-z]{0,4}\d"
_WHOLE_LOGS = ("decisions", "decision-log", "decisionlog", "decisions-log", "adrs", "adr-log", "decision-records")


def file_of(path: str) -> str:
    """`DECISIONS.md#anchor` is an entry in that file. An anchor has no dot, so `c#.md` is a file."""
    file, _, anchor = path.rpartition("#")
    return file if file.lower().endswith(SUFFIXES) and "." not in anchor else path


def is_named_as_a_log(path: str) -> bool:
    """Whether a file's name says that it holds many decisions."""
    name = path.rpartition("/")[2].lower()
    stem = name.rpartition(".")[0].replace("_", "-")
    for word in ("architecture-", "architectural-", "design-", "technical-"):
        stem = stem.removeprefix(word)
    return stem in _WHOLE_LOGS and name.endswith(SUFFIXES)


def reads_as_a_log(path: str, text: str) -> bool:
    """A page called `adrs.md` may only explain or list them. A log has dated or numbered entries, or statuses."""
    labelled = r"(?m)^(?:[#=]+|[-*+|]|)[ *\[(]*(?:\d{4}-\d\d-\d\d|(?:[A-Z]{1,6}-|ADR |Decision )\d+)(?!.*\]\([^#])"
    stated = r"(?im)^[#=*_+: -]*(?:status|decision|rationale)[*_]*(?::|\s*$)|\|\s*decision\s*\||^#{2,3} \d+[.:] "
    is_plain = path.rpartition("/")[2].startswith("DECISION") and not re.search(r"\]\([^:)]*\d[^:)]*\.md\)", text)
    return is_named_as_a_log(path) and (is_plain or bool(re.search(labelled, text) or re.search(stated, text)))


def as_one_file(path: str) -> str:
    """`0007-kafka/README.md` is a decision as `0007-kafka.md` is. Any other path stays as it is."""
    folder, _, name = path.rpartition("/")
    stem, dot, suffix = name.rpartition(".")
    if stem.lower() in _PAGES or folder.endswith(f"/{stem}"):
        own = folder.rpartition("/")[2]
        # A year, a month or a version only groups decisions.
        if re.match(NUMBERED, own) and not re.fullmatch(r"(?i)(19|20)\d\d(-?\d\d|\W?[qh]\d)?|v?\d\d?(\.\w+)*", own):
            return folder + dot + suffix
    return path
