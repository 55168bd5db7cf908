"""Candidates that wait for an answer, and the answers that must be remembered. Change it under the lock."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, replace
from typing import Any

from compound_kb import clock
from compound_kb.errors import KbError
from compound_kb.records.candidate import PRIVATE_NOTE, Answer, Candidate, Judgment, Sighting, Submission
from compound_kb.repo import files, handover
from compound_kb.repo.repository import Repo
from compound_kb.text import plain_words, short_hash
from compound_kb.writing import takeover
from compound_kb.writing.plan import Proposal

FILE = "inbox.json"
FORMAT = 1
ARCHIVE_AFTER_DAYS = 30
DROPPED = "You dropped it before."
_STEERING_EXAMPLES = 15

Entry = dict[str, Any]


class Inbox:
    def __init__(self, repo: Repo) -> None:
        self.repo = repo
        self._path = repo.shared_state(FILE)
        state = files.load_state(self._path)
        if state.get("format", FORMAT) > FORMAT:
            raise KbError(f"{self._path} was written by a later kb. Upgrade kb.")
        self._stored = state
        state = _with_changes(state, takeover.inbox_changes(repo, state))
        self._waiting: dict[str, Entry] = state.get("waiting", {})
        self._archived: dict[str, Entry] = state.get("archived", {})
        self._approved: dict[str, Entry] = state.get("approved", {})
        self._dropped: list[Entry] = state.get("dropped", [])
        self._reworded: list[list[str]] = state.get("reworded", [])
        for key, entry in list(self._waiting.items()):
            if clock.days_since(entry["added"]) > ARCHIVE_AFTER_DAYS:
                self._archived[key] = self._waiting.pop(key)

    def save(self) -> None:
        parts = {name: getattr(self, f"_{name}") for name in ("waiting", "archived", "approved", "dropped", "reworded")}
        if self.repo.sandboxed:
            handover.save(self.repo, handover.INBOX, _changes(self._stored, parts))
        else:
            files.save_state(self._path, {"format": FORMAT, **parts})
            handover.discard(self.repo, handover.INBOX)

    def waiting(self, everything: bool = False) -> list[Submission]:
        """This branch's, and those of branches that are gone; the most repeated first."""
        self._follow_up_approvals()
        entries = [*self._waiting.values(), *(self._archived.values() if everything else ())]
        if entries and not everything:
            others = set(self.repo.git.value("for-each-ref", "--format=%(refname:short)", "refs/heads").split("\n"))
            others -= {self.repo.git.branch(), ""}
            entries = [entry for entry in entries if entry["branch"] not in others]
        return sorted((_submission(entry) for entry in entries), key=lambda each: -len(each.sightings))

    def count(self) -> int:
        """On every branch."""
        return len(self._waiting)

    def find(self, prefix: str) -> Submission:
        found = [each for each in self.waiting(everything=True) if prefix and each.id.startswith(prefix.lower())]
        if len(found) != 1:
            raise KbError(
                f"{'More than one candidate' if found else 'No candidate'} has the id `{prefix}`. "
                "`kb inbox` lists them."
            )
        return found[0]

    def merged(self, new: Submission) -> Submission:
        """A candidate together with what the inbox knows of it: earlier sightings, or that it was dropped."""
        if any(_marks(new) & set(entry["marks"]) for entry in self._dropped):
            return replace(new, objection=DROPPED)
        entry = self._waiting.get(new.id) or self._archived.get(new.id)
        if entry is None:
            return new
        old = _submission(entry)
        sightings = _joined(old.sightings, new.sightings if new.source else [])
        return replace(new, sightings=sightings, judgment=old.judgment, answer=new.answer or old.answer)

    def put(self, submission: Submission, branch: str = "") -> None:
        old = self._waiting.get(submission.id, {})
        self._archived.pop(submission.id, None)
        seen_again = len(submission.sightings) > len(old.get("sightings", ()))
        self._waiting[submission.id] = asdict(submission) | {
            "branch": branch or old.get("branch") or self.repo.git.branch(),
            "added": clock.today() if seen_again else old["added"],
        }

    def drop(self, submission: Submission) -> None:
        original = self._waiting.get(submission.id)
        marks = _marks(submission) | (_marks(_submission(original)) if original else set())
        self.forget(submission.id)
        self._dropped.append(
            {
                "kind": submission.candidate.kind,
                "title": submission.candidate.title,
                "agent": submission.agent,
                "marks": sorted(marks),
            }
        )

    def forget(self, key: str) -> None:
        self._waiting.pop(key, None)
        self._archived.pop(key, None)

    def update(self, proposals: Sequence[Proposal]) -> None:
        """Keep what still needs an answer, and remember what was written until it is committed."""
        for position, proposal in enumerate(proposals):
            submission = proposal.submission
            if proposal.written:
                self._note_rewording(submission)
                self.forget(submission.id)
                self._remember(proposal)
            elif proposal.waits:
                self.put(submission)
            elif twin := _waiting_twin(proposal, proposals[:position]):
                twin.sightings = _joined(twin.sightings, submission.sightings)
                self.forget(submission.id)
                self.put(twin)
            else:
                self.forget(submission.id)

    def steering(self, agent: str) -> list[str]:
        """Which of this agent's proposals the user turned down or reworded lately, as guidance for a model."""
        own = (entry for entry in self._dropped if entry.get("agent") == agent)
        dropped = [f"Dropped as not worth keeping ({entry['kind']}): {entry['title']}" for entry in own]
        reworded = [f"Reworded: {entry[0]} => {entry[1]}" for entry in self._reworded if entry[2:] == [agent]]
        return dropped[-_STEERING_EXAMPLES:] + reworded[-_STEERING_EXAMPLES:]

    def approved_files(self) -> set[str]:
        return {entry["file"] for entry in self._approved.values()}

    def _note_rewording(self, submission: Submission) -> None:
        if entry := self._waiting.get(submission.id):
            before, after = (
                f"({each.kind}) {each.title}" for each in (_submission(entry).candidate, submission.candidate)
            )
            if before != after:
                self._reworded = [*self._reworded, [before, after, submission.agent]][-_STEERING_EXAMPLES:]

    def _remember(self, proposal: Proposal) -> None:
        git, file = self.repo.git, proposal.path or ""
        if not proposal.personal and git.entries([file]):
            self._approved[proposal.submission.id] = asdict(proposal.submission) | {
                "branch": git.branch(),
                "added": clock.today(),
                "worktree": self.repo.git_dir,
                "head": git.commit("HEAD"),
                "file": file,
                "line": max(proposal.added_lines, key=len, default="")[:200],
            }

    def _follow_up_approvals(self) -> None:
        """Forget an approval once it is committed, and offer it again if a reset destroyed it."""
        git = self.repo.git
        for key, entry in list(self._approved.items()):
            if clock.days_since(entry["added"]) > ARCHIVE_AFTER_DAYS:
                del self._approved[key]
            elif entry["worktree"] == self.repo.git_dir and not git.names("status", "--porcelain", "--", entry["file"]):
                del self._approved[key]
                if not self._was_committed(entry):
                    # The reset may have been meant, so an answer to the gate is asked for again.
                    self.put(replace(_submission(entry), answer=Answer()), entry["branch"])

    def _was_committed(self, entry: Entry) -> bool:
        git, file = self.repo.git, entry["file"]
        if not git.commit("HEAD"):
            return False
        since = [f"^{entry['head']}"] if entry["head"] and git.commit(entry["head"]) else []
        # Its words may have been edited before the commit; on another branch, only they can show it.
        here = git.log("-1", "--format=%h", "HEAD", *since, "--", file)
        return bool(here or git.log("-1", "--format=%h", f"-S{entry['line']}", "--all", *since, "--", file))


def _changes(stored: dict[str, Any], now: dict[str, Any]) -> dict[str, Any]:
    """Only the difference is handed over, since a harvest outside the sandbox may fill the inbox meanwhile."""
    changes: dict[str, Any] = {}
    for name in takeover.KEYED:
        old = stored.get(name, {})
        changes[name] = {key: now[name].get(key) for key in old | now[name] if old.get(key) != now[name].get(key)}
    for name in takeover.LISTED:
        changes[name] = [item for item in now[name] if item not in stored.get(name, [])]
    return changes


def _with_changes(stored: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    state = dict(stored)
    for name in takeover.KEYED:
        state[name] = {key: entry for key, entry in (stored.get(name, {}) | changes[name]).items() if entry}
    for name in takeover.LISTED:
        old = stored.get(name, [])
        state[name] = [*old, *(item for item in changes[name] if item not in old)]
    return state


def _submission(entry: Entry) -> Submission:
    return Submission(
        Candidate(**entry["candidate"]),
        [Sighting(**each) for each in entry["sightings"]],
        entry["source"],
        entry["agent"],
        Answer(**entry["answer"]),
        entry["judgment"] and Judgment(**entry["judgment"]),
        id=entry["id"],
        origin=entry.get("origin", ""),
        folder=entry.get("folder") or "",
    )


def _marks(submission: Submission) -> set[str]:
    """What a dropped candidate is recognised by, even when a model words it anew."""
    candidate = submission.candidate
    marks = {submission.id, short_hash(plain_words(candidate.title) or candidate.title)}
    if candidate.evidence and submission.source:
        quoted = plain_words(" ".join(candidate.evidence))
        marks |= {short_hash(f"{each.conversation} {candidate.kind} {quoted}") for each in submission.sightings}
    if submission.origin == PRIVATE_NOTE:  # an agent keeps rewriting its notes
        marks.add(short_hash(f"{PRIVATE_NOTE} {submission.source}"))
    return marks


def _joined(*groups: Iterable[Sighting]) -> list[Sighting]:
    found: dict[str, Sighting] = {}
    for sighting in (sighting for group in groups for sighting in group):
        found.setdefault(sighting.conversation, sighting)
    return list(found.values())


def _waiting_twin(proposal: Proposal, earlier: Sequence[Proposal]) -> Submission | None:
    """The unwritten candidate that this one merely repeats."""
    if proposal.action != "known" or not proposal.matches:
        return None
    title = plain_words(proposal.matches[0].title)
    unwritten = (other.submission for other in earlier if other.writes and not other.written)
    return next(
        (other for other in unwritten if title in map(plain_words, (other.candidate.title, other.candidate.statement))),
        None,
    )
