"""The working agent's retro, in two calls: one proposes, and one applies the user's answers."""

import json
from dataclasses import replace
from typing import Any

from compound_kb.errors import KbError
from compound_kb.harvest import quality
from compound_kb.records import intake
from compound_kb.records.candidate import Answer, Submission
from compound_kb.repo.repository import Repo
from compound_kb.search.index import Index
from compound_kb.text import one_line, shorten
from compound_kb.writing import approval
from compound_kb.writing.approval import Outcome
from compound_kb.writing.inbox import Inbox
from compound_kb.writing.plan import Proposal
from compound_kb.writing.planner import make_plan

_SHAPE = 'Give {"accept": [{"id": "…"}], "drop": ["…"]}.'
_ANSWERS = tuple(vars(Answer()))
_MATCH_CHARACTERS = 1500


def propose(repo: Repo, content: bytes, name: str) -> tuple[list[Proposal], list[Proposal]]:
    """Put candidates in the inbox. Returns their proposals, and those of what waited there already."""
    inbox = Inbox(repo)
    submissions = [inbox.merged(each) for each in quality.screened(intake.read_batch(content, name, repo.root))]
    given = {each.id for each in submissions}
    earlier = [each for each in inbox.waiting() if each.id not in given]
    planned = approval.queue(repo, make_plan(repo, [*submissions, *earlier]).proposals).proposals
    return planned[: len(submissions)], [each for each in planned[len(submissions) :] if each.waits]


def described(repo: Repo, proposals: list[Proposal]) -> list[dict[str, Any]]:
    """A question has no diff, so it comes with both sides: the candidate's fields, and the words of each match."""
    found = []
    for proposal in proposals:
        facts = proposal.as_json()
        if proposal.waits and not proposal.writes:
            index = Index(repo)
            facts["candidate"] = proposal.submission.candidate.filled()
            for match in facts["matches"]:
                match["text"] = _words(index, match["path"])
        found.append(facts)
    return found


def _words(index: Index, path: str) -> str:
    """From the index, which holds shared records too. Its text starts with the problem, which may be long."""
    for record_id, text in index.rows("select id, text from texts join records using (id) where path = ?", path):
        words, gist = shorten(text, _MATCH_CHARACTERS), one_line(index.fields(record_id)["gist"])
        return words if gist in words else f"{words} In short: {gist}"
    return ""


def answer(repo: Repo, content: bytes, name: str) -> tuple[Outcome, list[Submission]]:
    """Write the accepted and drop the rest. One bad answer changes nothing. Returns the dropped ones too."""
    given, inbox = _answers(content, name), Inbox(repo)
    accepted = [_accepted(repo, inbox, each, f"{name}, answer {number}") for number, each in enumerate(given[0], 1)]
    dropped = [inbox.find(str(each.get("id", "") if isinstance(each, dict) else each)) for each in given[1]]
    ids = [each.id for each in [*accepted, *dropped]]
    if twice := next((each for each in ids if ids.count(each) > 1), None):
        raise KbError(f"{name} answers `{twice}` twice. Give each candidate one answer.")
    outcome = approval.write(repo, accepted, outside=True)
    approval.drop(repo, dropped)
    return outcome, dropped


def _answers(content: bytes, name: str) -> tuple[list[Any], list[Any]]:
    try:
        loaded = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise KbError(f"{name} is not valid JSON: {error}. {_SHAPE}") from None
    lists = {key.lower(): value or [] for key, value in loaded.items()} if isinstance(loaded, dict) else {}
    if not lists or lists.keys() - {"accept", "drop"} or not all(isinstance(each, list) for each in lists.values()):
        raise KbError(f"{name} should hold the lists `accept` and `drop`, and nothing else. {_SHAPE}")
    return lists.get("accept", []), lists.get("drop", [])


def _accepted(repo: Repo, inbox: Inbox, given: object, where: str) -> Submission:
    changes = {key.lower(): value for key, value in given.items()} if isinstance(given, dict) else {"id": given}
    submission = inbox.find(str(changes.pop("id", "")))
    candidate = submission.candidate
    # Parsed whole, so that a mistake is named as it would be in a proposal.
    reworded, said = intake.parse(candidate.filled() | changes, where, repo.root)
    if reworded.kind != candidate.kind:
        fields = {key: value for key, value in changes.items() if key not in _ANSWERS}
        reworded = intake.changed(candidate, fields | {"kind": reworded.kind}, repo.root)
    if reworded != candidate:
        submission = replace(submission, candidate=reworded, answer=Answer(), judgment=None)
    return replace(submission, answer=said or submission.answer)
