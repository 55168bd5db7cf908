"""Giving a decision the next free number, and with it every mention that means it and not its namesake."""

import posixpath
import re
from functools import cache, partial
from urllib.parse import unquote

from compound_kb.records import markup
from compound_kb.records.decisions import contents
from compound_kb.records.decisions.names import name_of, number_of, series_of
from compound_kb.records.record import Record
from compound_kb.repo import changes
from compound_kb.sync import clashes, history
from compound_kb.sync.clashes import Clash
from compound_kb.writing import relinking
from compound_kb.writing.workspace import Workspace

_NUMBER = re.compile(r"(?<![\w./])(?<!\d-)(?i:adr)?(\d{1,6})(?![\w/-]|[.:]\d|\.md)")
_NAMED_AS_DECISION = re.compile(r"(?i)(?:\b(?:adr|[a-z]dr|decision)s?[-_ #]*|\badr)$")
_RELATION = r"(?i)(?:super[sc]ede[ds]|replace[ds]|amend(?:s|ed)|distinct.from|lesson)(?:.by)?\W*"
_RELATED = re.compile(rf"{_RELATION}(?:(?:[a-z]+-)?\d+\W+(?:and )?)*(?:[a-z]+-)?$")
_OWN_LABEL = re.compile(r"(?i)\W*(?:(?:title|id|number|adr|sidebar_label)\W+)?(?:[a-z]+[-_#])*")


def free_path(workspace: Workspace, path: str) -> str:
    """The decision's path under a number that no known branch has used."""
    folder, name = posixpath.dirname(path), name_of(path)
    assert name
    stored = (record.path for record in workspace.catalog if posixpath.dirname(record.path) == folder)
    taken = [*stored, *workspace.draft.state, *workspace.names_elsewhere(folder)]
    last = max(series[2] for series in map(series_of, taken) if series and series[:2] == (folder, name.prefix.lower()))
    return _numbered(path, last + 1)


def _numbered(path: str, number: int) -> str:
    name = name_of(path)
    assert name
    before, _, after = posixpath.basename(path).partition(name.mark)
    return posixpath.join(posixpath.dirname(path), before + str(number).zfill(len(name.mark)) + after)


def with_own_number(text: str, old_path: str, new_path: str) -> str:
    """The number in a decision's heading, its `title` and its `id`."""

    def renumbered(found: re.Match[str]) -> str:
        before = text[text.rfind("\n", 0, found.start()) + 1 : found.start(1)]
        labelled = re.search(r"(?i)^\W*#\s|^\W*(title|id|number|adr|sidebar_label)\b", before)
        own = labelled and (_OWN_LABEL.fullmatch(before) or _NAMED_AS_DECISION.search(before))
        is_meant = own and int(found[1]) == number_of(old_path) and not _RELATED.search(before)
        return _as_number_of(new_path, found) if is_meant else found[0]

    return _NUMBER.sub(renumbered, text)


def renumber(workspace: Workspace) -> tuple[dict[str, str], list[str]]:
    """Returns each old path with its new one, and the paths that must wait for a rebase to end."""
    repo, draft = workspace.repo, workspace.draft
    found = clashes.find(repo, workspace.catalog)
    newcomers = [record for clash in found for record in clash.newcomers if not draft.is_unmerged(record.path)]
    # Its later commits would go on using the old number, which would then mean the other decision.
    if any(history.rebase_will_name(repo, name.mark) for record in newcomers if (name := name_of(record.path))):
        return {}, [record.path for record in newcomers]
    if not newcomers:
        return {}, []
    earlier, moves = dict(draft.state), {}
    for record in newcomers:
        moves[record.path] = free_path(workspace, record.path)
        draft.create(moves[record.path], "")  # reserves the number
    mentions = _Mentions(workspace, found, moves)
    for clash in found:
        for path, owner in clash.annexes.items():
            new = moves.get(owner or mentions.owner_of(path, clash))
            if new and (annex := workspace.catalog.get(path)) and not draft.is_unmerged(path):
                moves[path] = _numbered(path, number_of(new) or 0)
                draft.create(moves[path], "")
                newcomers.append(annex)
    for file, text in relinking.mentioning(workspace, [str(number_of(path)) for path in moves]):
        if mentions.renumbered(text, file) != text:
            draft.edit(file, partial(mentions.renumbered, file=file))
    for record in newcomers:
        draft.edit(record.path, partial(with_own_number, old_path=record.path, new_path=moves[record.path]))
        relinking.repoint(workspace, record, moves[record.path])
    for old, new in moves.items():
        draft.move(old, new)
    workspace.absorb(earlier)
    return moves, []


def _as_number_of(path: str, found: re.Match[str]) -> str:
    return found[0].removesuffix(found[1]) + str(number_of(path)).zfill(len(found[1]))


class _Mentions:
    """A link says which decision it means. A bare number means the one that its writer could see."""

    def __init__(self, workspace: Workspace, found: list[Clash], moves: dict[str, str]) -> None:
        self._workspace, self._moves = workspace, moves
        self._clashes = [clash for clash in found if any(record.path in moves for record in clash.records)]
        self._trunks = history.trunks(workspace.repo.git)
        self._writers = cache(partial(history.writers, workspace.repo))

    def owner_of(self, annex: str, clash: Clash) -> str:
        """An annex that does not say whose it is belongs to the decision that its writer could see."""
        git, paths = self._workspace.repo.git, [record.path for record in clash.records]
        if any(git.entries([annex], trunk) and not git.entries(paths[-1:], trunk) for trunk in self._trunks):
            return paths[0]
        sides = changes.parents(self._workspace.repo)
        added = git.log("--format=%H", "--no-renames", "--diff-filter=A", *sides, "--", annex).split() if sides else []
        return self._seen_by(added[0], paths) if added else paths[-1]

    def renumbered(self, text: str, file: str) -> str:
        lines, above = text.split("\n"), ""
        for at, line in enumerate(lines):
            lines[at] = _NUMBER.sub(partial(self._number, file=file, above=above), line)
            above = above if re.match(r"\s*- ", line) else line
        text = "\n".join(lines)
        for old, new in self._moves.items():  # kb names a decision by its stem where its number is not unique
            stem, new_stem = (posixpath.basename(path)[:-3] for path in (old, new))
            if (name := name_of(old)) and name.words and not self._has_twin(file, old):
                text = re.sub(rf"(?<![\w/-]){re.escape(stem)}(?![\w-]|\.\w)", new_stem.replace("\\", r"\\"), text)
        return text

    def _number(self, found: re.Match[str], file: str, above: str) -> str:
        for clash in self._clashes:
            if number_of(clash.records[0].path) == int(found[1]):
                meant = self._meant(found, file, above, clash.records)
                if meant in self._moves:
                    return _as_number_of(self._moves[meant], found)
        return found[0]

    def _meant(self, found: re.Match[str], file: str, above: str, records: list[Record]) -> str:
        line, folder = found.string, posixpath.dirname(file)
        before, paths = line[: found.start(1)], [record.path for record in records]
        links = list(markup.LINK.finditer(line))
        around = next((link for link in links if link.start() < found.start() < link.end()), None)
        is_page = posixpath.basename(file) in contents.PAGES
        numbers_row = is_page and links and re.fullmatch(r"(?i)\s*[-*+|]\W*([a-z]+[-_ ])?", before)
        if link := around or (links[0] if numbers_row else None):
            label = line[link.start(1) : found.start(1)]
            opens = found.start() < link.end(1) and (_OWN_LABEL.fullmatch(label) or _NAMED_AS_DECISION.search(label))
            target = posixpath.normpath(posixpath.join(folder, unquote(link[2]).partition("#")[0])).lstrip("/")
            return target if opens and target in [*paths, *self._moves] and number_of(target) == int(found[1]) else ""
        in_log = folder == posixpath.dirname(paths[0])
        if not in_log and self._workspace.repo.layout.kind_at(file) == "decision" and self._has_own(folder, found):
            return ""
        if self._is_about_another_log(file, paths[0], int(found[1])):
            return ""
        listed = re.fullmatch(r"\s*- \W?", before) and re.fullmatch(_RELATION, above)
        padded = in_log and len(found[1]) > 2 and found[1][0] == "0"
        if not (padded or listed or _NAMED_AS_DECISION.search(before) or _RELATED.search(before)):
            return ""
        if file in paths and (listed or _RELATED.search(before)):
            return ""  # no decision replaces itself
        seen = {self._seen_by(commit, paths) for commit in self._writers(file).get(line.strip(), ())}
        if not seen:  # not committed yet, so it is this branch's work
            published = any(self._workspace.repo.git.entries(paths[-1:], trunk) for trunk in self._trunks)
            return "" if published else paths[-1]
        return seen.pop() if len(seen) == 1 else ""

    def _is_about_another_log(self, file: str, decision: str, number: int) -> bool:
        """A number means a decision of the log that is nearest to where it is written, if that log has one."""
        layout = self._workspace.repo.layout
        log = layout.log_near(file) or layout.logs[0]
        if log == layout.log_of(decision):
            return False
        stored = (record.path for record in self._workspace.catalog if number_of(record.path) == number)
        return bool(layout.log_of(file)) or log in map(layout.log_of, stored)

    def _has_twin(self, file: str, decision: str) -> bool:
        """Whether the log that is nearest to a file has another decision of this name."""
        layout = self._workspace.repo.layout
        twin = f"{layout.log_near(file) or layout.logs[0]}/{posixpath.basename(decision)}"
        return twin != decision and bool(self._workspace.catalog.get(twin))

    def _has_own(self, folder: str, found: re.Match[str]) -> bool:
        stored = (record.path for record in self._workspace.catalog if posixpath.dirname(record.path) == folder)
        return int(found[1]) in map(number_of, stored)

    def _seen_by(self, commit: str, paths: list[str]) -> str:
        """After a rebase a commit sees both, and means the one from its own branch."""
        git = self._workspace.repo.git
        present = git.entries(paths, commit)
        seen = [path for path in paths if path in present]
        if len(seen) > 1 and any(history.contains(git, trunk, commit) for trunk in self._trunks):
            return seen[-1] if git.blobs([f"{commit}^:{seen[-1]}"]) == [None] else ""
        return seen[-1] if seen else ""
