"""Comparing the working tree with the commit at which the branch began."""

from collections.abc import Iterator

from compound_kb.errors import KbError
from compound_kb.findings import Finding
from compound_kb.records.memory import CODEX_LIMIT
from compound_kb.repo import changes, gaps
from compound_kb.repo.repository import Repo
from compound_kb.review import details, edits, lines, loaded, neighbours, touched, versions
from compound_kb.review.model import Entry, Review, file_name, quoted
from compound_kb.review.versions import Version, Versions
from compound_kb.search.views import GitView, WorkingView
from compound_kb.text import counted


def review(repo: Repo, revision: str | None = None) -> Review:
    base = changes.merge_base(repo.git, revision or _default_base(repo))
    return gaps.around(repo.git, lambda: _since(repo, base))


def _since(repo: Repo, base: str) -> Review:
    changed = changes.since(repo.git, base)
    found = Review(base, {change.path for change in changed})
    if not changed:
        return found
    now = WorkingView(repo)
    before = GitView(now, base)
    records = versions.of(before, now, changed)
    found.entries = [*_files(now, records), *lines.entries(now.catalog, records)]
    for entry in found.entries:
        if entry.change in ("new", "reversed"):
            entry.detail = details.of(now, entry.record)
    found.loads = loaded.changes(before, now)
    found.findings = [
        *(finding for pair in records.kept for finding in _rewritten(*pair)),
        *neighbours.compare(now, found.entries),
        *details.disabled_guards(now, changed),
        *_cut_off(found),
        *(finding for version in records.added for finding in details.gaps(version)),
    ]
    found.entries += touched.entries(now, base, changed, {entry.record.path for entry in found.entries})
    return found


def _default_base(repo: Repo) -> str:
    if not repo.git.commit("HEAD"):
        raise KbError("There is no commit to compare with yet. Make the first one.")
    if base := changes.default_branch(repo.git):
        return base
    if repo.git.value("rev-parse", "--is-shallow-repository") == "true":
        return "origin/HEAD"  # which `merge_base` explains
    raise KbError("No `main` or `master` branch was found. Name the branch that this one started from: kb review BASE")


def _files(view: WorkingView, records: Versions) -> Iterator[Entry]:
    successors = set()
    for old, new in records.kept:
        if old.record.live and not new.record.live:
            following = view.catalog.successors(new.record)
            successors |= {record.path for record in following}
            yield from (Entry("reversed", record, other=new.record) for record in following)
            if not following:
                yield Entry("retired", new.record, f"{old.record.status} → {new.record.status}")
        elif entry := _edited(view, old, new):
            yield entry
    yield from (Entry("new", each.record) for each in records.added if each.record.path not in successors)
    yield from (Entry("removed", each.record, file_name(each.record.path)) for each in records.removed)


def _edited(view: WorkingView, old: Version, new: Version) -> Entry | None:
    record, said = new.record, edits.summary(old, new)
    if set(record.recurred) - set(old.record.recurred):
        # A clone may know of more, which `kb receipts` and `kb repeats` count too.
        recurrences = f"its file lists {counted(len(record.recurred), 'recurrence')}"
        return Entry("fold", record, "; ".join(filter(None, [recurrences, said])))
    if record.kind == "guard" and said:
        return Entry("edited", record, f"{said}; {details.guard_proof(view.repo, record)}")
    return Entry("edited", record, said) if said else None


def _rewritten(old: Version, new: Version) -> Iterator[Finding]:
    if how := edits.rewriting(old, new):
        message = f"The accepted decision {quoted(old.record.title)} was edited: {how}. Supersede or amend it instead."
        yield Finding("edited-decision", "warning", new.record.file, new.record.line, message)


def _cut_off(found: Review) -> Iterator[Finding]:
    if any(load.agent == loaded.CODEX and load.before <= CODEX_LIMIT < load.after for load in found.loads):
        message = f"AGENTS.md grows past {CODEX_LIMIT:,} bytes, so Codex will not read its end."
        yield Finding("cut-off", "warning", "AGENTS.md", 1, message)
