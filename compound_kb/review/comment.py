"""A review as markdown: a dozen lines in view however large the branch, and the rest folded away."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import accumulate, chain, zip_longest

from compound_kb.findings import Finding
from compound_kb.records.decisions.names import name_of, place_of
from compound_kb.records.record import Record
from compound_kb.review.model import Entry, Load, Review, clipped, file_name, quoted
from compound_kb.review.quoting import inert
from compound_kb.tables.kinds import ROWS
from compound_kb.text import counted, plain_words

HEADING = "### Knowledge review"
MAX_LINES = 12
_MAX_IN_SECTION = 5  # once some must be folded away
_ROOMY = 5  # with no more entries than this, each has its gist
_MAX_BYTES = 60_000  # GitHub refuses a comment of over 65,536 characters
_LINE_LIMIT = 420
_SHORTEST_GIST = 30

_WARNINGS = "Look at these"
_SECTIONS = {
    "Reversed or removed": ("reversed", "retired", "removed"),
    "New": ("new",),
    "Changed": ("fold", "edited"),
    "This branch's code touches": ("touched",),
}
_NOUNS = {row.name: row.noun for row in sorted(ROWS, key=lambda row: row.review_rank)}
_BASES = ("assumed", "inferred", "", "observed")  # the least certain first
_UNSAID = "no-check"  # most good lessons have no section on verifying, so only `--json` reports it


def render(review: Review) -> str:
    """Empty if there is nothing to say."""
    roomy = len(review.entries) <= _ROOMY
    repeats = {(finding.path, finding.about) for finding in review.findings}
    sections = {_WARNINGS: _warnings(review.findings)}
    for heading, changes in _SECTIONS.items():
        entries = [entry for entry in review.entries if entry.change in changes]
        ordered = entries if changes == ("touched",) else sorted(entries, key=_urgency)
        sections[heading] = [_line(entry, roomy, repeats) for entry in ordered]
    sections = {heading: lines for heading, lines in sections.items() if lines}
    if not sections and not review.loads:
        return ""
    room = _shares({heading: len(lines) for heading, lines in sections.items()})
    folds = sum(map(len, sections.values())) > MAX_LINES
    blocks = [HEADING, _tally(review.entries) if folds else ""]
    for heading, lines in sections.items():
        share = f" ({room[heading]} of {len(lines)})" if lines[room[heading] :] else ""
        blocks += [f"**{heading}**{share}", "\n".join(lines[: room[heading]])]
    blocks += [_loads(review.loads), _folded({heading: lines[room[heading] :] for heading, lines in sections.items()})]
    return "\n\n".join(filter(None, blocks))


def _urgency(entry: Entry) -> tuple[bool, bool, int, int]:
    record = entry.record
    minor = record.kind == "instruction" or not record.live
    return minor, entry.change != "reversed", list(_NOUNS).index(record.kind), _BASES.index(record.basis)


def _shares(sizes: dict[str, int]) -> dict[str, int]:
    """Deal out the lines in turn, so that no section crowds out another."""
    if sum(sizes.values()) <= MAX_LINES:
        return sizes
    turns = [heading for turn in range(_MAX_IN_SECTION) for heading, size in sizes.items() if turn < size]
    return Counter(turns[:MAX_LINES])


def _tally(entries: Sequence[Entry]) -> str:
    new = Counter(entry.record.kind for entry in entries if entry.change == "new")
    bases = Counter(
        entry.record.basis for entry in entries if entry.change == "new" and entry.record.kind == "solution"
    )
    by_basis = ", ".join(f"{bases[basis]} {basis}" for basis in _BASES if basis and bases[basis])
    kinds = [
        counted(new[kind], noun) + (f" ({by_basis})" if kind == "solution" and by_basis else "")
        for kind, noun in _NOUNS.items()
        if new[kind]
    ]
    changes = Counter(entry.change for entry in entries if entry.change not in ("new", "touched"))
    others = ", ".join(f"{number} {'seen again' if name == 'fold' else name}" for name, number in changes.items())
    parts = {"New": ", ".join(kinds), "Older records": others}
    return " ".join(f"{name}: {said}." for name, said in parts.items() if said)


def _warnings(findings: Sequence[Finding]) -> list[str]:
    """The errors, and then each sort of warning in turn. Several lessons that lack a cause share a line."""
    errors, sorts = [], defaultdict(list)
    for finding in findings:
        if finding.severity == "error":
            errors.append(_item("Error", f"{file_name(finding.path)} — {finding.message}"))
        elif finding.code != _UNSAID:
            sorts[finding.code].append(finding.message)
    if len(paths := [finding.path for finding in findings if finding.code == "no-cause"]) > 2:
        sorts["no-cause"] = [f"{len(paths)} new lessons give no cause, such as {file_name(_ref(paths[0]))}."]
    in_turn = chain.from_iterable(zip_longest(*sorts.values()))
    return errors + [_item("Warning", said) for said in in_turn if said]


def _item(label: str, said: str) -> str:
    return f"- **{label}:** {inert(clipped(said, _LINE_LIMIT))}"


def _label(record: Record) -> str:
    name = name_of(record.path) if record.kind == "decision" else None
    return _NOUNS[record.kind].capitalize() + (f" {name.number}" if name and name.number is not None else "")


def _ref(path: str) -> str:
    """Enough for `kb show`, and for GitHub's file finder."""
    place = place_of(path)
    return place.stem if place.ending.startswith("/") else path.rpartition("/")[2].removesuffix(".md")


def _gist(record: Record) -> str:
    sentence = re.split(r"(?<=\S{3}[.:])\s(?=[A-Z`])", record.gist[_SHORTEST_GIST:], maxsplit=1)[0]
    unmarked = re.sub(r"(?<!\S)[*\[](?=\w)|(?<=[\w.])[*\]](?![^\s.,])", "", record.gist[:_SHORTEST_GIST] + sentence)
    return clipped(unmarked, 110).rstrip(".:")


def _line(entry: Entry, roomy: bool, repeats: set[tuple[str, str]]) -> str:
    record, other = entry.record, entry.other
    label, said = _label(record), clipped(record.title, 110).rstrip(".")
    if entry.change in ("removed", "retired"):
        label += f" {entry.change}"
    elif entry.change == "reversed" and other:
        label, said = f"{_label(other)} reversed", f"{clipped(other.title, 80).rstrip('.')} → {said}"
    elif entry.change == "fold":
        label += " seen again"
    elif entry.change == "edited":
        label += " edited"
    if record.basis:
        label += f", {record.basis}"
    has_gist = record.kind == "term" or (roomy and entry.change in ("new", "touched") and record.kind != "guard")
    if has_gist and plain_words(gist := _gist(record)) not in plain_words(record.title):
        said += f" — {gist}"
    if entry.detail:
        said += f" ({entry.detail})"
    if entry.change == "touched":
        said += f" · {file_name(_ref(record.path))}"
    elif entry.change == "new" and other and (record.file, other.path) not in repeats:
        said += f" · nearest: {quoted(other.title, 60)}, {entry.likeness:.0%} alike"
    return _item(label, said)


def _loads(loads: Sequence[Load]) -> str:
    sizes: dict[str, list[str]] = {}
    for agent, before, after in loads:
        sizes.setdefault(f"{after - before:+,} bytes, to {after:,}", []).append(agent)
    said = "; ".join(f"{size} ({' and '.join(agents)})" for size, agents in sizes.items())
    return f"Loaded in every session: {said}." if said else ""


def _folded(rest: dict[str, list[str]]) -> str:
    rest = {heading: lines for heading, lines in rest.items() if lines}
    if not rest:
        return ""
    room = (_MAX_BYTES - MAX_LINES * 2 * _LINE_LIMIT) // len(rest)
    blocks = [f"<details><summary>{sum(map(len, rest.values()))} more</summary>"]
    for heading, lines in rest.items():
        fitting = sum(size <= room for size in accumulate(len(line.encode()) + 1 for line in lines))
        unlisted = [f"- and {len(lines) - fitting} more, which `kb review --json` lists"] if lines[fitting:] else []
        blocks += [f"**{heading}**", "\n".join([*lines[:fitting], *unlisted])]
    return "\n\n".join([*blocks, "</details>"])
